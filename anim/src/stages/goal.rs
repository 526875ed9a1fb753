//! Goals that have been checked against a skeleton, in the form that is solved.
//!
//! Every kind of goal is the same few numbers, so that those of a block's characters can be dealt into the lanes of
//! registers without asking what they mean.

use std::f32::consts::PI;

use glam::Vec3;
use rigwork_scene::NodeId;

use super::{ChainIk, JointLimit, LookAt, TwoBoneIk};
use crate::animator_error::{Result, finite_vector, not_negative, require, unit_weight};
use crate::pose::Tree;
use crate::saved::{Input, check, saved_choice, saved_struct};
use crate::{AnimatorError, Skeleton, same_bits};

/// How many numbers a goal has: a vector, its weight, and four more. Each [`Kind`] says what they are.
pub(super) const NUMBERS: usize = 8;
/// The index of the weight among them.
pub(super) const WEIGHT: usize = 3;

/// A [`TwoBoneIk`], [`ChainIk`], [`LookAt`] or [`JointLimit`] that has been checked against a [`Skeleton`], for
/// [`Poser::solve`](crate::Poser::solve) and [`PoseBatch`](crate::PoseBatch). A bone's id is its joint's index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Goal {
    pub(super) kind: Kind,
    /// The top joint, a limb's middle one, and the one that it is known by. The last stands in for any that it lacks.
    pub(super) joints: [u32; 3],
    pub(super) numbers: [f32; NUMBERS],
    /// For a spread look-at; zero if it has none.
    pub(super) up: [f32; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A target, and then a pole and whether there is one.
    TwoBone { keeps_tip: bool },
    /// A target.
    Chain { keeps_tip: bool },
    /// A target, and then a forward direction and a limit.
    LookAt,
    /// The same, with helping ancestors or an up direction.
    SpreadLookAt,
    /// A direction, and then the one that it is turned to.
    Tilt,
    /// A unit axis, and then the sine and cosine of half the swing, and the sines of half the least and the most twist.
    Limit,
}

saved_choice!(
    Kind,
    [
        Kind::TwoBone { keeps_tip: false },
        Kind::TwoBone { keeps_tip: true },
        Kind::Chain { keeps_tip: false },
        Kind::Chain { keeps_tip: true },
        Kind::LookAt,
        Kind::SpreadLookAt,
        Kind::Tilt,
        Kind::Limit,
    ]
);
saved_struct!(Goal { kind, joints, numbers, up });

/// What a goal is for. A joint has at most one goal for each.
#[derive(PartialEq)]
enum Purpose {
    Reach,
    Look,
    Tilt,
    Limit,
}

#[inline(always)]
fn check_direction(what: &str, direction: Vec3) -> Result<Vec3> {
    let is_direction = direction.length_squared() > 0.0 && direction.length_squared().is_finite();
    require(what, direction, is_direction, "finite and not zero")
}

impl Goal {
    /// A limb that reaches for a point.
    ///
    /// # Errors
    /// A joint does not exist, the three do not descend from one another, or a number is not finite or out of range.
    #[inline(always)]
    pub fn two_bone(skeleton: &Skeleton, ik: TwoBoneIk) -> Result<Self> {
        let TwoBoneIk { tip, joints, target, pole, weight, keeps_tip_rotation } = ik;
        let tree = &skeleton.data.tree;
        let tip_joint = skeleton.data.joint(tip)?;
        let [upper, middle] = match joints {
            Some([upper, middle]) => [skeleton.data.joint(upper)?, skeleton.data.joint(middle)?],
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
            up: [0.0; 3],
        };
        if joints.is_some() {
            goal.check(tree)?;
        }
        Ok(goal)
    }

    /// A chain that reaches for a point. It keeps to any [limits](Self::limit) that are solved with it.
    ///
    /// # Errors
    /// A joint does not exist, the tip is not under the top, or a number is not finite or out of range.
    pub fn chain(skeleton: &Skeleton, ik: ChainIk) -> Result<Self> {
        let ChainIk { top, tip, target, weight, keeps_tip_rotation } = ik;
        let tip = skeleton.data.joint(tip)?;
        let Vec3 { x, y, z } = finite_vector("a target", target)?;
        let goal = Self {
            kind: Kind::Chain { keeps_tip: keeps_tip_rotation },
            joints: [skeleton.data.joint(top)?, tip, tip],
            numbers: [x, y, z, unit_weight(weight)?, 0.0, 0.0, 0.0, 0.0],
            up: [0.0; 3],
        };
        goal.check(&skeleton.data.tree).map(|()| goal)
    }

    /// A bone that faces a point.
    ///
    /// # Errors
    /// A joint does not exist, the bone is not under the one that it is spread from, or a number is not finite or out of
    /// range.
    #[inline(always)]
    pub fn look_at(skeleton: &Skeleton, look_at: LookAt) -> Result<Self> {
        let LookAt { bone, target, forward, up, top, limit, weight } = look_at;
        let joint = skeleton.data.joint(bone)?;
        let Vec3 { x, y, z } = finite_vector("a target", target)?;
        let forward = match forward {
            Some(forward) => check_direction("a forward direction", forward)?,
            None => skeleton.data.fronts[bone.index()],
        };
        let limit = not_negative("an angle limit", limit)?;
        let numbers = [x, y, z, unit_weight(weight)?, forward.x, forward.y, forward.z, limit];
        let mut goal = Self { kind: Kind::LookAt, joints: [joint; 3], numbers, up: [0.0; 3] };
        if up.is_some() || top.is_some() {
            goal.kind = Kind::SpreadLookAt;
            goal.joints[0] = skeleton.data.joint(top.unwrap_or(bone))?;
            goal.up = up.map_or(Ok(Vec3::ZERO), |up| check_direction("an up direction", up))?.into();
            goal.check(&skeleton.data.tree)?;
        }
        Ok(goal)
    }

    /// Brings a joint back within a limit. Solve it after the goals that turn that joint.
    ///
    /// # Errors
    /// The joint does not exist, the axis is no direction, or an angle is out of range.
    pub fn limit(skeleton: &Skeleton, limit: JointLimit) -> Result<Self> {
        let JointLimit { bone, axis, swing, twist } = limit;
        let Vec3 { x, y, z } = check_direction("an axis", axis)?.normalize_or(Vec3::Y);
        require("a swing", swing, (0.0..=PI).contains(&swing), "from 0 to π")?;
        let is_range = -PI <= twist[0] && twist[0] <= twist[1] && twist[1] <= PI;
        require("a twist", format_args!("{twist:?}"), is_range, "a rising range within -π to π")?;
        let (sine, cosine) = same_bits::sin_cos(0.5 * swing);
        let [least, most] = twist.map(|angle| same_bits::sin_cos(0.5 * angle).0);
        let joints = [skeleton.data.joint(bone)?; 3];
        Ok(Self { kind: Kind::Limit, joints, numbers: [x, y, z, 1.0, sine, cosine, least, most], up: [0.0; 3] })
    }

    /// Turns a bone that exists as the least rotation between two directions of the world does.
    pub(crate) fn tilt(bone: NodeId, from: Vec3, to: Vec3, weight: f32) -> Self {
        let numbers = [from.x, from.y, from.z, weight, to.x, to.y, to.z, 0.0];
        Self { kind: Kind::Tilt, joints: [bone.index() as u32; 3], numbers, up: [0.0; 3] }
    }

    pub(crate) fn take_checked(input: &mut Input, skeleton: &Skeleton) -> Result<Self> {
        let goal: Self = input.take()?;
        unit_weight(goal.numbers[WEIGHT])?;

        // Where a kind has no middle or top joint, the last must stand in for it, as the solvers assume.
        let has_joints = goal.joints.iter().all(|&joint| (joint as usize) < skeleton.joint_count());
        let [top, middle, last] = goal.joints;
        let middle_is_valid = middle == last || matches!(goal.kind, Kind::TwoBone { .. });
        let top_is_valid = top == last || goal.purpose() == Purpose::Reach || goal.kind == Kind::SpreadLookAt;
        check(has_joints && middle_is_valid && top_is_valid && goal.fits(&skeleton.data.tree), "a goal's bone")?;
        Ok(goal)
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

    /// Calls `visit` with each joint that it turns. It must fit `tree`.
    #[inline]
    pub(crate) fn visit_turned(&self, tree: &Tree, mut visit: impl FnMut(usize)) {
        let [top, middle, last] = self.joints.map(|joint| joint as usize);
        match self.kind {
            Kind::TwoBone { .. } => {
                visit(top);
                visit(middle);
            }
            Kind::Chain { .. } | Kind::SpreadLookAt => {
                let [bottom, top] = [last, top].map(|joint| tree.branch(joint).start);
                for step in tree.ancestors_up_to(bottom, top).filter(|step| step.is_posed()) {
                    visit(step.joint as usize);
                }
            }
            Kind::LookAt | Kind::Tilt | Kind::Limit => {}
        }

        // A tip is turned only to keep its rotation.
        if !matches!(self.kind, Kind::TwoBone { keeps_tip: false } | Kind::Chain { keeps_tip: false }) {
            visit(last);
        }
    }

    #[inline]
    fn purpose(&self) -> Purpose {
        match self.kind {
            Kind::TwoBone { .. } | Kind::Chain { .. } => Purpose::Reach,
            Kind::LookAt | Kind::SpreadLookAt => Purpose::Look,
            Kind::Tilt => Purpose::Tilt,
            Kind::Limit => Purpose::Limit,
        }
    }

    #[inline]
    pub(crate) fn is_limit(&self) -> bool {
        self.kind == Kind::Limit
    }

    /// Whether it is of a kind that foot placement sets, and for this joint.
    pub(crate) fn places_foot(&self, foot: usize) -> bool {
        self.joint() == foot && matches!(self.purpose(), Purpose::Reach | Purpose::Tilt)
    }

    /// Whether it has any weight.
    #[inline]
    pub(crate) fn counts(&self) -> bool {
        self.numbers[WEIGHT] > 0.0
    }

    #[inline]
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        self.joint() == earlier.joint() && self.purpose() == earlier.purpose()
    }

    /// Whether the two can be solved together, each in its own lane.
    #[inline(always)]
    pub(crate) fn is_solved_like(&self, other: &Self) -> bool {
        let [top, middle, last] = self.joints;
        last == other.joints[2] && top == other.joints[0] && middle == other.joints[1] && self.kind == other.kind
    }

    /// Takes the numbers of one that it is [solved like](Self::is_solved_like).
    #[inline(always)]
    pub(crate) fn aim_like(&mut self, other: &Self) {
        self.numbers = other.numbers;
        self.up = other.up;
    }

    /// Whether `tree` has its joints, and a limb's descend from one another.
    #[inline]
    pub(crate) fn fits(&self, tree: &Tree) -> bool {
        let [upper, middle, tip] = self.joints.map(|joint| joint as usize);
        match self.kind {
            Kind::LookAt | Kind::Tilt | Kind::Limit => tree.step(tip).is_some(),
            Kind::SpreadLookAt => tree.carries(upper, tip),
            Kind::Chain { .. } => upper != tip && tree.carries(upper, tip),
            Kind::TwoBone { .. } => {
                upper != middle && middle != tip && tree.carries(upper, middle) && tree.carries(middle, tip)
            }
        }
    }

    /// Fails for a limb or a chain that has come apart. A goal for one bone that is gone moves nothing, which is no fault.
    pub(crate) fn check(&self, tree: &Tree) -> Result<()> {
        let [upper, middle, tip] = self.joints.map(|joint| NodeId::new(joint as usize));
        match self.kind {
            _ if self.fits(tree) => Ok(()),
            Kind::TwoBone { .. } => Err(AnimatorError::invalid(format_args!(
                "two-bone IK needs {tip} to be under {middle}, and that under {upper}"
            ))),
            Kind::Chain { .. } => Err(AnimatorError::invalid(format_args!("a chain needs {tip} to be under {upper}"))),
            _ if upper != tip => Err(AnimatorError::invalid(format_args!("a look-at needs {tip} to be under {upper}"))),
            _ => Ok(()),
        }
    }
}
