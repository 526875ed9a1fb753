//! A pose that is being worked on, seen through an instance's own parents and matrices.

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};

use crate::rig::lineage;

pub(crate) struct PosedTree<'a> {
    pub nodes: &'a Nodes,
    /// By node id. These replace the nodes' transforms.
    pub locals: &'a mut [Transform],
}

impl PosedTree<'_> {
    /// The transform in force, relative to the parent.
    pub fn transform(&self, bone: NodeId) -> Transform {
        self.matrix(bone).map_or(self.locals[bone.index()], |matrix| Transform::from_matrix_lossy(&matrix))
    }

    /// From a bone's space to the model's.
    pub fn global(&self, bone: NodeId) -> Mat3x4 {
        self.product(lineage(self.nodes, bone))
    }

    /// From the world to the space of a bone's parent, unless that is flat.
    pub(super) fn world_to_parent(&self, bone: NodeId, placement: &Mat3x4) -> Option<Mat3x4> {
        (*placement * self.product(lineage(self.nodes, bone).skip(1))).try_inverse()
    }

    /// `bone` and its ancestors up to and including `top`.
    pub(super) fn path(&self, bone: NodeId, top: NodeId) -> impl Iterator<Item = NodeId> {
        lineage(self.nodes, bone).take_while(move |&above| above != top).chain([top])
    }

    /// The local matrices of `bones`, each the parent of the one before, applied in turn.
    pub(super) fn product(&self, bones: impl Iterator<Item = NodeId>) -> Mat3x4 {
        let local = |bone: NodeId| self.matrix(bone).unwrap_or_else(|| self.locals[bone.index()].into());
        bones.map(local).reduce(|below, above| above * below).unwrap_or(Mat3x4::IDENTITY)
    }

    /// Turns a bone about its own origin, by a rotation in its parent's space.
    pub(super) fn turn(&mut self, bone: NodeId, by: Quat) {
        let rotation = &mut self.locals[bone.index()].rotation;
        *rotation = Some((by * *rotation).normalize()).filter(|turned| turned.is_finite()).unwrap_or(*rotation);
    }

    fn matrix(&self, bone: NodeId) -> Option<Mat3x4> {
        self.nodes.get(bone).ok()?.matrix()
    }
}

/// The axis and angle of the least turn from one direction to another. Unlike glam's, it keeps the smallest angles.
pub(super) fn arc(from: Vec3, to: Vec3) -> (Vec3, f32) {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return (Vec3::Y, 0.0) };
    let normal = from.cross(to);
    let axis = normal.reject_from_normalized(from).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    (axis, normal.length().atan2(from.dot(to)))
}

/// The least turn from one direction to another.
pub(crate) fn least_turn(from: Vec3, to: Vec3) -> Quat {
    let (axis, angle) = arc(from, to);
    Quat::from_axis_angle(axis, angle)
}
