//! Goals for inverse kinematics, as a game describes them.

use std::f32::consts::PI;
use std::ops::RangeInclusive;

use glam::Vec3;
use rigwork_scene::NodeId;

/// A goal for [`Animator::set_two_bone_ik`](crate::Animator::set_two_bone_ik): a foot on the ground, a hand on a lever.
///
/// Bones keep their lengths, so a limb points straight at a target that it cannot reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TwoBoneIk {
    pub(crate) tip: NodeId,
    pub(crate) joints: Option<[NodeId; 2]>,
    pub(super) target: Vec3,
    pub(super) pole: Option<Vec3>,
    pub(super) weight: f32,
    pub(super) keeps_tip_rotation: bool,
}

impl TwoBoneIk {
    /// Brings the origin of `tip` to `target`, which is in world space, by turning its parent and grandparent.
    pub fn new(tip: NodeId, target: Vec3) -> Self {
        Self { tip, joints: None, target, pole: None, weight: 1.0, keeps_tip_rotation: false }
    }

    /// Turns these two ancestors instead, for a limb with twist bones in between.
    #[must_use]
    pub fn with_bones(self, upper: NodeId, middle: NodeId) -> Self {
        Self { joints: Some([upper, middle]), ..self }
    }

    /// Points the knee or elbow toward `pole`, which is in world space. Without one it bends the way the clips bend it.
    #[must_use]
    pub fn with_pole(self, pole: Vec3) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// Turns the bones only this much of the way, from 0 to 1.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Keeps the tip facing as the clips have it, so that a foot stays flat. By default it turns with its parent.
    #[must_use]
    pub fn keeping_tip_rotation(self) -> Self {
        Self { keeps_tip_rotation: true, ..self }
    }
}

/// A goal for [`Animator::set_look_at`](crate::Animator::set_look_at): a head, an eye or a turret that faces a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LookAt {
    pub(crate) bone: NodeId,
    pub(super) target: Vec3,
    pub(super) forward: Option<Vec3>,
    pub(super) up: Option<Vec3>,
    pub(crate) top: Option<NodeId>,
    pub(super) limit: f32,
    pub(super) weight: f32,
}

impl LookAt {
    /// Turns `bone` the shortest way to face `target`, which is in world space.
    pub fn new(bone: NodeId, target: Vec3) -> Self {
        Self { bone, target, forward: None, up: None, top: None, limit: PI, weight: 1.0 }
    }

    /// Sets the direction in the bone's own space that faces the target. By default it is the one that points along
    /// the model's +Z in the rest pose, which is the way that glTF models face.
    #[must_use]
    pub fn with_forward(self, forward: Vec3) -> Self {
        Self { forward: Some(forward), ..self }
    }

    /// Also rolls it about its line of sight, until what is up in the rest pose lies toward `up`, which is in world space.
    /// Without this, a head that looks both up and aside is tipped to one side.
    #[must_use]
    pub fn with_up(self, up: Vec3) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Shares the turn equally among the bone and its ancestors up to `top`, such as a head, a neck and a spine.
    #[must_use]
    pub fn spread_from(self, top: NodeId) -> Self {
        Self { top: Some(top), ..self }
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
}

/// A goal for [`Animator::set_chain_ik`](crate::Animator::set_chain_ik): a tail, a spine or a tentacle that reaches for a
/// point.
///
/// It bends as little as it can from the pose that the clips give it, and within its [`JointLimit`]s.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChainIk {
    pub(crate) top: NodeId,
    pub(crate) tip: NodeId,
    pub(super) target: Vec3,
    pub(super) weight: f32,
    pub(super) keeps_tip_rotation: bool,
}

impl ChainIk {
    /// Brings the origin of `tip` to `target`, which is in world space, by turning its ancestors up to `top`.
    pub fn new(top: NodeId, tip: NodeId, target: Vec3) -> Self {
        Self { top, tip, target, weight: 1.0, keeps_tip_rotation: false }
    }

    /// Brings the tip only this much of the way, from 0 to 1.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// As [`TwoBoneIk::keeping_tip_rotation`].
    #[must_use]
    pub fn keeping_tip_rotation(self) -> Self {
        Self { keeps_tip_rotation: true, ..self }
    }
}

/// How far a bone may turn from its rest pose, for [`Animator::set_joint_limit`](crate::Animator::set_joint_limit).
///
/// Axes are in the bone's own space, and angles in radians, from -π to π.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct JointLimit {
    pub(crate) bone: NodeId,
    pub(super) axis: Vec3,
    pub(super) swing: f32,
    pub(super) twist: [f32; 2],
}

impl JointLimit {
    /// A ball joint, whose `axis` leans at most `swing` in any direction. It twists freely.
    pub fn cone(bone: NodeId, axis: Vec3, swing: f32) -> Self {
        Self { bone, axis, swing, twist: [-PI, PI] }
    }

    /// A knee or a door, which only turns about `axis`.
    pub fn hinge(bone: NodeId, axis: Vec3, angles: RangeInclusive<f32>) -> Self {
        Self::cone(bone, axis, 0.0).with_twist(angles)
    }

    /// Keeps its turning about the axis within `angles`.
    #[must_use]
    pub fn with_twist(self, angles: RangeInclusive<f32>) -> Self {
        Self { twist: [*angles.start(), *angles.end()], ..self }
    }
}
