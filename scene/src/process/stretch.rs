//! How much larger a mesh is in the posed model than in its own units, so that errors can be stated for the model.

use crate::{ChannelTarget, Mesh, Model, NodeId, NodePart, NodeRef, Property};

/// For each node, the most that it stretches a length on the way to the model, at rest or in any clip.
pub(crate) struct Stretches<'a> {
    model: &'a Model,
    /// By node id; `None` where no clip scales the node or an ancestor, so that its rest pose says it all.
    animated: Vec<Option<f32>>,
}

impl<'a> Stretches<'a> {
    pub fn new(model: &'a Model) -> Self {
        // Find each node's largest scale key.
        let mut keyed = vec![None::<f32>; model.nodes().id_count()];
        for channel in model.assets().clips().iter().flat_map(|clip| &clip.channels) {
            let ChannelTarget::Node { node, property: Property::Scale } = channel.target else { continue };
            let (first, step) = channel.interpolation.first_value_and_step();
            let scales = channel.values.chunks_exact(3).skip(first).step_by(step).flatten();
            keyed[node.index()] =
                Some(scales.fold(keyed[node.index()].unwrap_or(0.0), |most, scale| most.max(scale.abs())));
        }
        // Multiply down the tree.
        let mut stretches = Self { model, animated: vec![None; keyed.len()] };
        for node in model.nodes().parents_first() {
            let own = keyed[node.id().index()];
            if own.is_some() || node.parent().is_some_and(|parent| stretches.animated[parent.index()].is_some()) {
                let above = node.parent().map_or(1.0, |parent| stretches.of_node(parent));
                stretches.animated[node.id().index()] =
                    Some(above * node.local().max_stretch().max(own.unwrap_or(0.0)));
            }
        }
        stretches
    }

    pub fn of_node(&self, node: NodeId) -> f32 {
        self.animated[node.index()].unwrap_or_else(|| self.model.nodes().globals()[node.index()].max_stretch())
    }

    /// For `mesh`, as `part` of `node` draws it.
    pub fn of_part(&self, node: NodeRef<'_>, part: &NodePart, mesh: &Mesh) -> f32 {
        // A skinned mesh is stretched by the joints that move it.
        let skin = part.skin.map(|skin| &self.model.assets().skins()[skin.index()]);
        let joints = skin.into_iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        let moving = joints.zip(mesh.joint_bounds()).filter(|(_, bounds)| !bounds.is_empty());
        let by_joint = moving.map(|((&joint, &inverse_bind), _)| match self.animated[joint.index()] {
            Some(stretch) => stretch * inverse_bind.max_stretch(),
            None => (self.model.nodes().globals()[joint.index()] * inverse_bind).max_stretch(),
        });

        // Any other is stretched by its node and its largest copy.
        by_joint.reduce(f32::max).unwrap_or_else(|| {
            let by_copy = node.copies().iter().map(|copy| copy.scale.abs().max_element());
            self.of_node(node.id()) * by_copy.reduce(f32::max).unwrap_or(1.0)
        })
    }
}
