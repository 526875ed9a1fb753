//! Mirrors channels, key by key.
//!
//! With `M` the reflection and `B` a bone's rest matrix in model space, a bone is to move from its rest as the mirror
//! image of its partner does. Its matrix is then `M G C`, where `G` is the partner's and `C = B(partner)⁻¹ M B(bone)` is
//! constant. Between parent and child `M` cancels, and a local transform `L` becomes `C(parent)⁻¹ L C(bone)`. That is linear
//! in each kind of key, so splines keep their shape.

use glam::{Mat3, Quat, Vec3};
use rigwork_scene::{Channel, ChannelTarget, Interpolation, Mat3x4, NodeId, Nodes, Property, Transform};

use super::pairs::Pairs;
use crate::same_bits::Rotation;

pub(super) struct Mirror<'a> {
    nodes: &'a Nodes,
    pairs: Pairs,
    reflection: Mat3,
}

impl<'a> Mirror<'a> {
    pub fn new(nodes: &'a Nodes, given_pairs: &[[NodeId; 2]]) -> Self {
        let pairs = Pairs::new(nodes, given_pairs);
        let reflection = Mat3::from_diagonal(Vec3::ONE - 2.0 * Vec3::AXES[pairs.axis]);
        Self { nodes, pairs, reflection }
    }

    /// What drives the partner of the node that `channel` does. The channel must have been checked.
    pub fn channel(&self, channel: &Channel) -> Channel {
        let ChannelTarget::Node { node: source, property } = channel.target else { return channel.clone() };
        let Some(&Some(target)) = self.pairs.partners.get(source.index()) else { return channel.clone() };
        let [from, to] = [source, target].map(|node| self.nodes.transforms()[node.index()]);
        let parents = [source, target].map(|node| self.nodes.get(node).ok().and_then(|node| node.parent()));
        let above = self.between(parents[0], parents[1]);

        let values = match property {
            Property::Translation => map_keys(channel, |key, is_tangent| match is_tangent {
                true => (above * Vec3::from(key)).into(),
                false => (to.translation + above * (Vec3::from(key) - from.translation)).into(),
            }),
            Property::Rotation => {
                // The second factor takes rest to rest.
                let before = rotation_of(above);
                let after = before.after(from.rotation).conjugate().after(to.rotation);
                map_keys(channel, |key, _| before.after(Quat::from_array(key)).after(after).to_array())
            }
            Property::Scale => {
                // Each axis takes the growth of the partner's axis that lies along its image.
                let own = self.between(Some(target), Some(source));
                let axes = [0, 1, 2].map(|axis| own.col(axis).abs().max_position());
                let gain = |axis: usize| Some(to.scale[axis] / from.scale[axes[axis]]).filter(|gain| gain.is_finite());
                map_keys(channel, |key: [f32; 3], _| [0, 1, 2].map(|axis| key[axes[axis]] * gain(axis).unwrap_or(1.0)))
            }
            _ => return channel.clone(),
        };
        let mut mirrored = channel.clone();
        mirrored.target = ChannelTarget::Node { node: target, property };
        mirrored.values = values.into();
        mirrored
    }

    /// Takes a vector in one node's space at rest to its mirror image in another's. `None` is the model.
    fn between(&self, from: Option<NodeId>, to: Option<NodeId>) -> Mat3 {
        let global = |node: Option<NodeId>| node.map_or(Mat3x4::IDENTITY, |node| self.nodes.globals()[node.index()]);
        global(to)
            .try_inverse()
            .map_or(self.reflection, |inverse| inverse.linear() * self.reflection * global(from).linear())
    }
}

/// The rotation that does to other rotations what `linear` does. Negating a reflection makes it one.
fn rotation_of(linear: Mat3) -> Quat {
    let proper = linear * linear.determinant().signum();
    Transform::from_matrix_lossy(&Mat3x4::from_linear_translation(proper, Vec3::ZERO)).rotation
}

/// `change` is told whether it has a spline's tangent, and not a value.
fn map_keys<const N: usize>(channel: &Channel, change: impl Fn([f32; N], bool) -> [f32; N]) -> Vec<f32> {
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    let groups = channel.values.as_chunks().0.iter().enumerate();
    groups.flat_map(|(index, &group)| change(group, is_cubic && index % 3 != 1)).collect()
}
