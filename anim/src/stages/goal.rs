//! Goals for inverse kinematics: as a game describes them, and checked against a skeleton.

use std::f32::consts::PI;

use glam::Vec3;
use rigwork_scene::NodeId;

use crate::animator_error::{Result, finite_vector, not_negative, require, unit_weight};
use crate::pose::Tree;
use crate::{AnimatorError, Skeleton};

/// A goal for [`Animator::set_two_bone_ik`](crate::Animator::set_two_bone_ik): a foot on the ground, a hand on a lever.
///
/// Bones keep their lengths, so a limb points straight at a target that it cannot reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TwoBoneIk {
    pub(crate) tip: NodeId,
    pub(crate) joints: Option<[NodeId; 2]>,
    target: Vec3,
    pole: Option<Vec3>,
    weight: f32,
    keeps_tip_rotation: bool,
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
}

/// How many numbers a goal has. They are its target and its weight, and then a pole and whether there is one, or a
/// forward direction and a limit.
pub(super) const NUMBERS: usize = 8;
const WEIGHT: usize = 3;

/// A [`TwoBoneIk`] or a [`LookAt`] that has been checked against a [`Skeleton`], for
/// [`Poser::solve`](crate::Poser::solve) and [`PoseBatch`](crate::PoseBatch). A bone's id is its joint's index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Goal {
    pub(super) kind: Kind,
    /// The upper bone, the middle one and the tip. A look-at has its bone in each place.
    pub(super) joints: [u32; 3],
    pub(super) numbers: [f32; NUMBERS],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    TwoBone { keeps_tip: bool },
    LookAt,
}

impl Goal {
    /// A limb that reaches for a point.
    ///
    /// # Errors
    /// A joint does not exist, the three do not descend from one another, or a number is not finite or out of range.
    #[inline]
    pub fn two_bone(skeleton: &Skeleton, ik: TwoBoneIk) -> Result<Self> {
        let TwoBoneIk { tip, joints, target, pole, weight, keeps_tip_rotation } = ik;
        let tree = &skeleton.data.tree;
        let tip_joint = skeleton.data.joint_step(tip)?.joint;
        let [upper, middle] = match joints {
            Some([upper, middle]) => [skeleton.data.joint_step(upper)?.joint, skeleton.data.joint_step(middle)?.joint],
            None => {
                let too_high = || AnimatorError::invalid(format_args!("two-bone IK needs two bones above {tip}"));
                let middle = tree.parent(tip.index()).ok_or_else(too_high)?;
                [tree.parent(middle).ok_or_else(too_high)? as u32, middle as u32]
            }
        };
        let Vec3 { x, y, z } = finite_vector("a target", target)?;
        let toward = finite_vector("a pole", pole.unwrap_or_default())?;
        let goal = Self {
            kind: Kind::TwoBone { keeps_tip: keeps_tip_rotation },
            joints: [upper, middle, tip_joint],
            numbers: [x, y, z, unit_weight(weight)?, toward.x, toward.y, toward.z, f32::from(pole.is_some())],
        };
        if joints.is_some() {
            goal.check(tree)?;
        }
        Ok(goal)
    }

    /// A bone that faces a point.
    ///
    /// # Errors
    /// The joint does not exist, or a number is not finite or out of range.
    #[inline]
    pub fn look_at(skeleton: &Skeleton, look_at: LookAt) -> Result<Self> {
        let LookAt { bone, target, forward, limit, weight } = look_at;
        let joint = skeleton.data.joint_step(bone)?.joint;
        let Vec3 { x, y, z } = finite_vector("a target", target)?;
        let forward = forward.unwrap_or(skeleton.data.fronts[bone.index()]);
        let is_direction = forward.length_squared() > 0.0 && forward.length_squared().is_finite();
        let forward = require("a forward direction", forward, is_direction, "finite and not zero")?;
        let limit = not_negative("an angle limit", limit)?;
        let numbers = [x, y, z, unit_weight(weight)?, forward.x, forward.y, forward.z, limit];
        Ok(Self { kind: Kind::LookAt, joints: [joint; 3], numbers })
    }

    /// The joint that it is known by: the tip, or the one that looks.
    #[inline]
    pub(crate) fn joint(&self) -> usize {
        self.joints[2] as usize
    }

    /// The highest joint that it turns.
    #[inline]
    pub(crate) fn top_joint(&self) -> usize {
        self.joints[0] as usize
    }

    #[inline]
    pub(crate) fn turned_joints(&self) -> &[u32] {
        match self.kind {
            Kind::TwoBone { keeps_tip: true } => &self.joints,
            Kind::TwoBone { keeps_tip: false } => &self.joints[..2],
            Kind::LookAt => &self.joints[..1],
        }
    }

    #[inline]
    pub(crate) fn counts(&self) -> bool {
        self.numbers[WEIGHT] > 0.0
    }

    #[inline]
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        self.joint() == earlier.joint() && (self.kind == Kind::LookAt) == (earlier.kind == Kind::LookAt)
    }

    #[inline(always)]
    pub(super) fn is_solved_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.joints == other.joints
    }

    /// Whether `tree` has its joints, and a limb's descend from one another.
    #[inline]
    pub(crate) fn fits(&self, tree: &Tree) -> bool {
        let [upper, middle, tip] = self.joints.map(|joint| joint as usize);
        match self.kind {
            Kind::LookAt => tree.step(tip).is_some(),
            Kind::TwoBone { .. } => {
                upper != middle && middle != tip && tree.carries(upper, middle) && tree.carries(middle, tip)
            }
        }
    }

    /// Fails for a limb that has come apart. A look-at whose bone is gone moves nothing, which is no fault.
    pub(crate) fn check(&self, tree: &Tree) -> Result<()> {
        if self.kind == Kind::LookAt || self.fits(tree) {
            return Ok(());
        }
        let [upper, middle, tip] = self.joints.map(|joint| NodeId::new(joint as usize));
        Err(AnimatorError::invalid(format_args!(
            "two-bone IK needs {tip} to be under {middle}, and that under {upper}"
        )))
    }
}
