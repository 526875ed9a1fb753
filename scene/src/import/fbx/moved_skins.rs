//! Skinned meshes whose nodes were moved after binding.
//!
//! In glTF a skinned mesh follows its bones alone. Maya applies such a move on top of the skinning, which is how it shows
//! one skinned mesh in several places. To get the same, the mesh follows copies of its bones, which hang under its own
//! node and are keyed as the originals are.

use std::collections::{HashMap, HashSet};

use super::{Importer, convert, place};
use crate::{Channel, ChannelTarget, Mat3x4, Node, NodeId, Property, Result, WarningKind};

/// A difference between two matrices that an exporter's rounding explains.
const ROUNDING: f32 = 1e-3;

/// The ids of the elements whose transform changes in some take.
pub(super) fn moving_elements(scene: &ufbx::Scene) -> HashSet<u32> {
    let varies = |curve: &ufbx::Ref<ufbx::AnimCurve>| curve.max_value - curve.min_value > f64::from(ROUNDING);
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let transforms = properties.filter(|property| property.prop_name.starts_with("Lcl "));
    let moving = transforms.filter(|property| property.anim_value.curves.iter().flatten().any(varies));
    moving.map(|property| property.element.element_id).collect()
}

/// From `node` up, without the file's root.
fn lineage(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref()).filter(|node| !node.is_root)
}

/// The world matrix of `node` when it was bound.
fn bound_at(node: &ufbx::Node) -> Option<Mat3x4> {
    Some(convert::matrix(&ufbx::get_bone_pose(node.bind_pose.as_deref()?, node)?.bone_to_world))
}

/// Where a mesh was bound. Of several nodes that carry it, only one may say.
pub(super) fn binding(owner: &ufbx::Element) -> Option<Mat3x4> {
    owner.instances.iter().find_map(|node| bound_at(node))
}

impl Importer<'_, '_> {
    /// The joints for the mesh on `node` to follow: `bones`, or copies of them if it has left its `binding`.
    pub(super) fn joints_for(
        &mut self,
        node: &ufbx::Node,
        binding: Option<Mat3x4>,
        bones: &[&ufbx::Node],
    ) -> Result<Vec<NodeId>> {
        let originals = || bones.iter().map(|bone| convert::node_id(bone)).collect();
        let Some(bound) = bound_at(node).or(binding).filter(|_| self.is_from_maya()) else { return Ok(originals()) };
        let now = convert::matrix(&node.node_to_world);
        let is_elsewhere = !bound.abs_diff_eq(&now, ROUNDING * now.max_stretch().max(1.0));
        let is_keyed = lineage(node).any(|node| self.moving.contains(&node.element.element_id));
        let Some(unbind) = bound.try_inverse().filter(|_| is_elsewhere || is_keyed) else { return Ok(originals()) };

        // A group that holds both has moved the bones too. Maya then moves the mesh twice, which nobody means.
        let top = |node| lineage(node).last().map(convert::node_id);
        let own_top = top(node);
        if bones.iter().any(|bone| top(bone) == own_top) {
            return Ok(originals());
        }
        let message =
            "it was moved after binding, so it follows copies of its bones, which only this file's clips move";
        self.warn(WarningKind::Approximated, place("mesh", &node.element), message);

        // Under the mesh's node, undo the binding and repeat the tree from the root down to each bone.
        let mut space = Node::new(format!("{} (bind helper)", node.element.name)).with_parent(convert::node_id(node));
        space.matrix = Some(unbind * convert::matrix(&self.scene.root_node.node_to_world));
        let mut copies = HashMap::from([(convert::node_id(&self.scene.root_node), self.builder.add_node(space))]);
        let mut joints = Vec::new();
        for bone in bones {
            let missing = lineage(bone).map(convert::node_id).take_while(|id| !copies.contains_key(id));
            for id in missing.collect::<Vec<_>>().into_iter().rev() {
                self.spend(1, size_of::<[Node; 2]>(), "nodes")?;
                let original = &self.builder.nodes[id.index()];
                let mut copy = Node::new(format!("{} (for {})", original.name, node.element.name));
                copy.parent = original.parent.map(|parent| copies[&parent]);
                copy.transform = original.transform;
                let copy = self.builder.add_node(copy);
                copies.insert(id, copy);
                self.bone_copies.entry(id).or_default().push(copy);
            }
            joints.push(copies[&convert::node_id(bone)]);
        }
        Ok(joints)
    }

    /// Adds to `channels` those that move the copies of bones.
    pub(super) fn key_bone_copies(&self, channels: &mut Vec<Channel>) -> Result<()> {
        for index in 0..channels.len() {
            let ChannelTarget::Node { node, property } = channels[index].target else { continue };
            let Some(copies) = self.bone_copies.get(&node).filter(|_| property != Property::MorphWeights) else {
                continue;
            };
            self.spend(copies.len(), size_of::<Channel>() + size_of_val(&*channels[index].values), "channels")?;
            for &node in copies {
                channels.push(Channel { target: ChannelTarget::Node { node, property }, ..channels[index].clone() });
            }
        }
        Ok(())
    }
}
