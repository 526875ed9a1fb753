//! Spring bones as `VRMC_springBone` describes them. `rigwork-anim` moves them.

use glam::Vec3;

use crate::NodeId;

/// A chain of bones that swings, as hair does.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AvatarSpring {
    /// Need not be unique.
    pub name: String,
    /// The bones that turn, one at least, each below the one before. Each points at the next.
    pub joints: Vec<AvatarSpringJoint>,
    /// What the last joint points at. With `None` it is a leaf, which VRM 0.x gives a tail of 7 cm along its own bone.
    pub tail: Option<NodeId>,
    /// Indices into [`Avatar::colliders`](crate::Avatar::colliders), rising.
    pub colliders: Vec<usize>,
    /// The node whose own motion does not swing the chain; `None` for the world.
    pub center: Option<NodeId>,
}

/// One bone of an [`AvatarSpring`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AvatarSpringJoint {
    /// The bone.
    pub node: NodeId,
    /// How hard it pulls back to its animated direction; never negative.
    pub stiffness: f32,
    /// The share of its speed that it loses in each step, from 0 to 1.
    pub drag: f32,
    /// The direction of gravity in the world, times its power.
    pub gravity: Vec3,
    /// The radius of its tip against colliders, in metres.
    pub radius: f32,
}

/// A capsule that a node carries. It is a sphere where its ends are the same.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AvatarCollider {
    /// The node that carries it.
    pub node: NodeId,
    /// The centres of its two ends, relative to that node.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}
