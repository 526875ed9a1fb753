//! Turns one bone toward a point.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, NodeId};

use super::posed_tree::arc;
use super::{Constraint, PosedTree};
use crate::Rig;
use crate::animator_error::{Result, finite_vector, not_negative, require, unit_weight};

/// A goal for [`Animator::set_look_at`](crate::Animator::set_look_at): a head, an eye or a turret that faces a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LookAt {
    bone: NodeId,
    target: Vec3,
    forward: Option<Vec3>,
    limit: f32,
    weight: f32,
}

impl LookAt {
    /// Turns `bone` the shortest way to face `target`, which is in world space.
    pub fn new(bone: NodeId, target: Vec3) -> Self {
        Self { bone, target, forward: None, limit: PI, weight: 1.0 }
    }

    /// Sets the direction in the bone's own space that faces the target. By default it is the one that points along
    /// the model's +Z in the rest pose, which is the way that glTF models face.
    #[must_use]
    pub fn with_forward(self, forward: Vec3) -> Self {
        Self { forward: Some(forward), ..self }
    }

    /// Turns it no more than `radians` from where the clips have it.
    #[must_use]
    pub fn with_limit(self, radians: f32) -> Self {
        Self { limit: radians, ..self }
    }

    /// Turns it only this much of the way, from 0 to 1.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    pub(crate) fn bind(self, rig: &Rig) -> Result<Constraint> {
        let bone = rig.bone(self.bone)?;
        let from_model = || rig.nodes().globals()[bone.index()].try_inverse().unwrap_or_default();
        let forward = self.forward.unwrap_or_else(|| from_model().transform_vector(Vec3::Z));
        let is_direction = forward.try_normalize().is_some();
        Ok(Constraint::LookAt(Aim {
            bone,
            target: finite_vector("a target", self.target)?,
            forward: require("a forward direction", forward, is_direction, "finite and not zero")?,
            limit: not_negative("an angle limit", self.limit)?,
            weight: unit_weight(self.weight)?,
        }))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Aim {
    pub(super) bone: NodeId,
    target: Vec3,
    forward: Vec3,
    limit: f32,
    weight: f32,
}

impl Aim {
    /// A bone that the instance has lost moves nothing, so it is left alone.
    pub(super) fn solve(&self, tree: &mut PosedTree, placement: &Mat3x4) {
        let Some(to_parent) = tree.world_to_parent(self.bone, placement) else { return };
        let local = tree.locals[self.bone.index()];
        let facing = local.rotation * (local.scale * self.forward);
        let (axis, angle) = arc(facing, to_parent.transform_point(self.target) - local.translation);
        tree.turn(self.bone, Quat::from_axis_angle(axis, angle.min(self.limit) * self.weight));
    }
}
