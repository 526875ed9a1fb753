//! One pose of a whole tree of nodes, which can be read and changed in model space.

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, NodeId, NodeRef, Nodes, Transform};

use crate::same_bits::{self, Rotation};

#[derive(Debug, Clone)]
pub(super) struct Stance {
    nodes: Nodes,
    /// Turns the whole model, so that two that face differently can be compared.
    facing: Quat,
    locals: Vec<Transform>,
    matrices: Vec<Mat3x4>,
    /// Kept beside the matrices, which would give other rotations under a mirror or an uneven scale.
    rotations: Vec<Quat>,
}

impl Stance {
    /// The pose that the nodes were saved in.
    pub fn saved(nodes: &Nodes) -> Self {
        let count = nodes.id_count();
        let mut stance = Self {
            nodes: nodes.clone(),
            facing: Quat::IDENTITY,
            locals: vec![Transform::IDENTITY; count],
            matrices: vec![Mat3x4::IDENTITY; count],
            rotations: vec![Quat::IDENTITY; count],
        };
        stance.pose(|node, _| node.transform());
        stance
    }

    /// Asks for each node's transform, parents first, so that `local` can read the stance above the node. A node with a
    /// matrix keeps it, as it does under a clip.
    pub fn pose(&mut self, mut local: impl FnMut(&NodeRef, &Self) -> Transform) {
        let nodes = self.nodes.clone();
        for node in nodes.parents_first() {
            self.locals[node.id().index()] = match node.matrix() {
                Some(matrix) => Transform::from_matrix_lossy(&matrix),
                None => local(&node, self),
            };
            self.update(&node);
        }
    }

    pub fn set_facing(&mut self, facing: Quat) {
        self.facing = facing;
        self.pose(|node, stance| stance.local(node.id()));
    }

    pub fn local(&self, node: NodeId) -> Transform {
        self.locals[node.index()]
    }

    pub fn position(&self, node: NodeId) -> Vec3 {
        self.matrices[node.index()].translation()
    }

    /// The way from one node to another.
    pub fn span(&self, from: NodeId, to: NodeId) -> Vec3 {
        self.position(to) - self.position(from)
    }

    pub fn midpoint(&self, [first, second]: [NodeId; 2]) -> Vec3 {
        self.position(first).midpoint(self.position(second))
    }

    /// With `None`, that of the space which the roots are in.
    pub fn matrix(&self, node: impl Into<Option<NodeId>>) -> Mat3x4 {
        node.into().map_or_else(|| Transform::from_rotation(self.facing).into(), |node| self.matrices[node.index()])
    }

    /// With `None`, that of the space which the roots are in.
    pub fn rotation(&self, node: impl Into<Option<NodeId>>) -> Quat {
        node.into().map_or(self.facing, |node| self.rotations[node.index()])
    }

    /// How a node has turned since `rest`.
    pub fn turn_since(&self, rest: &Self, node: NodeId) -> Quat {
        self.rotation(node).after(rest.rotation(node).inverse())
    }

    /// Where a `point` of `rest` is now, if `carrier` has taken it along.
    pub fn carried(&self, rest: &Self, carrier: Option<NodeId>, point: Vec3) -> Option<Vec3> {
        Some(self.matrix(carrier).transform_point(rest.matrix(carrier).try_inverse()?.transform_point(point)))
    }

    /// A model-space vector in the space of `node`; zero if that space is flat.
    pub fn vector_in(&self, node: Option<NodeId>, vector: Vec3) -> Vec3 {
        self.matrix(node).try_inverse().map_or(Vec3::ZERO, |inverse| inverse.transform_vector(vector))
    }

    /// Turns a node in model space, with all that is below it.
    pub fn turn(&mut self, node: NodeId, turn: Quat) {
        self.change(node, |local, parent, stance| {
            local.rotation = stance.rotation(parent).inverse().after(turn).after(stance.rotation(node)).unit();
        });
    }

    /// Moves a node in model space, with all that is below it.
    pub fn shift(&mut self, node: NodeId, shift: Vec3) {
        self.change(node, |local, parent, stance| local.translation += stance.vector_in(parent, shift));
    }

    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Transform, Option<NodeId>, &Self)) {
        let nodes = self.nodes.clone();
        let Some(node) = nodes.get(id).ok().filter(|node| node.matrix().is_none()) else { return };
        let mut local = self.local(id);
        change(&mut local, node.parent(), self);
        // A degenerate skeleton must not put NaN in a clip.
        if local.is_finite() {
            self.locals[id.index()] = local;
        }
        let mut stale = vec![node];
        while let Some(node) = stale.pop() {
            self.update(&node);
            stale.extend(node.children().iter().filter_map(|&child| nodes.get(child).ok()));
        }
    }

    fn update(&mut self, node: &NodeRef) {
        let index = node.id().index();
        let local = self.locals[index];
        self.matrices[index] = self.matrix(node.parent()) * node.matrix().unwrap_or_else(|| local.into());
        self.rotations[index] = self.rotation(node.parent()).after(local.rotation).unit();
    }
}

/// The part of `turn` that is about the unit vector `axis`, the short way round.
pub(super) fn twist_about(turn: Quat, axis: Vec3) -> Quat {
    let twist = (axis * turn.xyz().dot(axis)).extend(turn.w) * turn.w.signum();
    same_bits::try_unit(twist).map_or(Quat::IDENTITY, Quat::from_vec4)
}
