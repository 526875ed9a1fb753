//! Bends an arm or a leg to a point, in closed form by the law of cosines.

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, NodeId, Nodes};

use super::posed_tree::least_turn;
use super::{Constraint, PosedTree};
use crate::animator_error::{Result, finite_vector, unit_weight};
use crate::rig::lineage;
use crate::{AnimatorError, Rig};

/// A limb bent by less than this part of its upper bone hardly says which way it faces, so it is hardly twisted.
const NEARLY_STRAIGHT: f32 = 0.1;

/// A goal for [`Animator::set_two_bone_ik`](crate::Animator::set_two_bone_ik): a foot on the ground, a hand on a lever.
///
/// Bones keep their lengths, so a limb points straight at a target that it cannot reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TwoBoneIk {
    tip: NodeId,
    joints: Option<[NodeId; 2]>,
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

    pub(crate) fn bind(self, rig: &Rig) -> Result<Constraint> {
        let tip = rig.bone(self.tip)?;
        let above = |steps| lineage(rig.nodes(), tip).nth(steps);
        let Some([upper, middle]) = self.joints.or_else(|| Some([above(2)?, above(1)?])) else {
            return Err(AnimatorError::invalid(format_args!("two-bone IK needs two bones above {tip}")));
        };
        finite_vector("a target", self.target)?;
        finite_vector("a pole", self.pole.unwrap_or_default())?;
        unit_weight(self.weight)?;
        let limb = Limb { bones: [rig.bone(upper)?, rig.bone(middle)?, tip], goal: self };
        limb.check(rig.nodes()).map(|()| Constraint::TwoBone(limb))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limb {
    /// The upper bone, the middle one and the tip.
    pub(super) bones: [NodeId; 3],
    goal: TwoBoneIk,
}

impl Limb {
    pub(super) fn turned_bones(&self) -> &[NodeId] {
        &self.bones[..if self.goal.keeps_tip_rotation { 3 } else { 2 }]
    }

    fn check(&self, nodes: &Nodes) -> Result<()> {
        let [upper, middle, tip] = self.bones;
        let mut ancestors = lineage(nodes, tip).skip(1);
        if ancestors.any(|bone| bone == middle) && ancestors.any(|bone| bone == upper) {
            return Ok(());
        }
        Err(AnimatorError::invalid(format_args!(
            "two-bone IK needs {tip} to be under {middle}, and that under {upper}"
        )))
    }

    pub(super) fn solve(&self, tree: &mut PosedTree, placement: &Mat3x4) -> Result<()> {
        self.check(tree.nodes)?;
        let [upper, middle, tip] = self.bones;
        // In the space of the upper bone's parent, no scale or mirror further up can distort the triangle.
        let Some(to_limb) = tree.world_to_parent(upper, placement) else { return Ok(()) };
        let (animated, tip_before) =
            ([upper, middle].map(|bone| tree.locals[bone.index()].rotation), self.carrier(tree));
        self.reach(
            tree,
            to_limb.transform_point(self.goal.target),
            self.goal.pole.map(|at| to_limb.transform_point(at)),
        );
        for (bone, animated) in [upper, middle].into_iter().zip(animated) {
            let rotation = &mut tree.locals[bone.index()].rotation;
            *rotation = animated.slerp(*rotation, self.goal.weight);
        }
        if self.goal.keeps_tip_rotation {
            tree.turn(tip, self.carrier(tree).inverse() * tip_before);
        }
        Ok(())
    }

    /// The rotation that the limb gives to the space of the tip's parent.
    fn carrier(&self, tree: &PosedTree) -> Quat {
        let [upper, _, tip] = self.bones;
        tree.path(tip, upper).skip(1).fold(Quat::IDENTITY, |below, bone| tree.transform(bone).rotation * below)
    }

    fn reach(&self, tree: &mut PosedTree, target: Vec3, pole: Option<Vec3>) {
        let [upper, middle, tip] = self.bones;
        let origin = tree.locals[upper.index()].translation;
        let position = |tree: &PosedTree, bone| tree.product(tree.path(bone, upper)).translation() - origin;
        let (knee, foot, target) = (position(tree, middle), position(tree, tip), target - origin);
        let Some(along) = target.try_normalize().or(foot.try_normalize()) else { return };

        // Swing the limb as it is onto the line to the target, and twist it about that line to face the pole.
        let swing = least_turn(foot, along);
        let bent = (swing * knee).reject_from_normalized(along);
        let side = pole.and_then(|pole| across(pole - origin, along));
        let side = side.or_else(|| across(swing * knee, along)).unwrap_or_else(|| along.any_orthonormal_vector());
        let facing = bent + side * (NEARLY_STRAIGHT * knee.length());
        let twist = Quat::from_axis_angle(along, facing.cross(side).dot(along).atan2(facing.dot(side)));

        let (ahead, aside, span) = triangle(knee.length(), knee.distance(foot), target.length());
        tree.turn(upper, least_turn(twist * swing * knee, along * ahead + side * aside) * twist * swing);
        if let Some(to_parent) = tree.product(tree.path(middle, upper).skip(1)).try_inverse() {
            let pivot = tree.locals[middle.index()].translation;
            let [from, to] =
                [position(tree, tip), along * span].map(|at| to_parent.transform_point(at + origin) - pivot);
            tree.turn(middle, least_turn(from, to));
        }
    }
}

/// The direction of `offset` away from the line `along`, unless it is on that line but for rounding.
fn across(offset: Vec3, along: Vec3) -> Option<Vec3> {
    let away = offset.try_normalize()?.reject_from_normalized(along);
    (away.length() > 1e-4).then(|| away.normalize().reject_from_normalized(along).normalize())
}

/// For bones of these lengths, how far the middle joint lies along and beside the line to a target at `distance`, and
/// how far along it the tip gets.
fn triangle(upper: f32, lower: f32, distance: f32) -> (f32, f32, f32) {
    let span = distance.min(upper + lower).max((upper - lower).abs());
    let ahead = if span > 0.0 { ((upper - lower) * (upper + lower) + span * span) / (2.0 * span) } else { 0.0 };
    (ahead, ((upper - ahead) * (upper + ahead)).max(0.0).sqrt(), span)
}
