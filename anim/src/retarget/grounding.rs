//! Places a humanoid whose bones have been turned: its hips, the bones that hang from nothing, and its feet.
//!
//! The source's world is scaled by the ratio of the legs' lengths, with the floor kept on the floor. The hips go where
//! that puts them. Turning the bones alone would let the feet slide, since thighs, shins, feet and the hips' width do not
//! all scale alike, so a foot near the floor is then bent to its own place in that world. This is the simplest form of
//! Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture Editing" (2002), with no memory between frames.

use glam::{Quat, Vec3};
use rigwork_scene::NodeId;

use super::fit::Link;
use super::humanoid::{Humanoid, Limb, roots};
use super::matching::Matching;
use super::stance::{Stance, twist_about};
use crate::rig::lineage;
use crate::same_bits::Rotation;
use crate::simd::quaternion::least_single_turn;

/// The heights, in leg lengths, between which a foot goes from planted to free.
const LIFT_OFF: [f32; 2] = [0.05, 0.3];
/// The most that the hips sink for a foot to reach its place, in leg lengths.
const MOST_SINKING: f32 = 0.1;
/// A foot this near to its place, in leg lengths, is there but for rounding.
const CLOSE_ENOUGH: f32 = 1e-4;
/// A knee that sticks out less than this share of its leg does not show which way it bends.
const NEARLY_STRAIGHT: f32 = 0.03;

pub(super) struct Grounding {
    source: Humanoid,
    target: Humanoid,
    /// The target's size over the source's.
    pub size_ratio: f32,
    /// A point under the hips at the ankles' height, in the source's world and in the target's.
    origins: [Vec3; 2],
    /// How far the source's rest pose is below the floor.
    rise: f32,
    /// Bones that are not below the bone that should carry them, as an IK rig's feet are not. Each with that bone.
    loose: Vec<(NodeId, NodeId)>,
    /// For each foot that can be planted, how far it stands beside the source's in the scaled world.
    foot_offsets: [Option<Vec3>; 2],
}

impl Grounding {
    /// Both `rests` face +Z, and `links` is by target node.
    pub fn new(
        matching: &Matching,
        [source, target]: [Humanoid; 2],
        rests: [&Stance; 2],
        links: &[Option<Link>],
        rise: f32,
    ) -> Self {
        let [source_rest, target_rest] = rests;
        // Where a leg of the target reaches once it points as the source's does.
        let aligned = |bone: NodeId, next| {
            links[bone.index()].map_or(Quat::IDENTITY, |link| link.alignment).turn(target_rest.span(bone, next))
        };
        let reach = |leg: &Limb| aligned(leg.upper, leg.lower) + aligned(leg.lower, leg.tip());
        let source_height: f32 = source.legs.iter().map(|leg| source_rest.span(leg.upper, leg.tip()).y).sum();
        let target_height: f32 = target.legs.iter().map(|leg| reach(leg).y).sum();
        let size_ratio = Some(target_height / source_height).filter(|ratio| ratio.is_normal()).map_or(1.0, f32::abs);

        // The two worlds are laid over each other at the point under the hips.
        let origin = |humanoid: &Humanoid, rest: &Stance| {
            rest.midpoint(roots(&humanoid.legs)).with_y(rest.midpoint(humanoid.legs.map(|leg| leg.tip())).y)
        };
        let origins = [origin(&source, source_rest) + Vec3::Y * rise, origin(&target, target_rest)];

        // Find the bones that will have to be carried along by hand.
        let is_below =
            |bone: NodeId, carrier: NodeId| lineage(&matching.target.nodes, bone).any(|above| above == carrier);
        // A bone that is just as loose in the source is already moved by its leader.
        let is_led = |bone: NodeId, carrier: NodeId| {
            let Some((link, carrier)) = links[bone.index()].zip(matching.leader(carrier)) else { return false };
            link.stretches && lineage(&matching.source.nodes, link.leader).all(|above| above != carrier)
        };
        let loose: Vec<_> =
            joints(&target).filter(|&(bone, carrier)| !is_below(bone, carrier) && !is_led(bone, carrier)).collect();

        // A target with wider hips stands wider than the scaled source, and should go on doing so.
        let mut grounding = Self { source, target, size_ratio, origins, rise, loose, foot_offsets: [None; 2] };
        grounding.foot_offsets = [0, 1].map(|side| {
            let leg = &grounding.target.legs[side];
            leg.end.filter(|&foot| !is_led(foot, leg.lower))?;
            let scaled = grounding.scaled(source_rest.position(grounding.source.legs[side].tip()));
            Some((target_rest.position(leg.upper) + reach(leg) - scaled).with_y(0.0))
        });
        grounding
    }

    /// A point of the source's world, in the target's.
    fn scaled(&self, point: Vec3) -> Vec3 {
        self.origins[1] + (point - self.origins[0]) * self.size_ratio
    }

    pub fn place(&self, rests: [&Stance; 2], source: &Stance, target: &mut Stance) {
        // Riggers put the hips' own joint anywhere, so it is the point between the thighs that is matched.
        let hips = self.target.trunk.hips;
        self.carry_loose_bones(rests[1], target);
        let thighs = self.scaled(source.midpoint(roots(&self.source.legs)));
        target.shift(hips, thighs - target.midpoint(roots(&self.target.legs)));
        self.carry_loose_bones(rests[1], target);

        // Sink the hips until both legs can reach, and then bend the legs.
        let goals = [0, 1].map(|side| self.foot_goal(side, rests, source, target));
        let planted = || self.target.legs.iter().zip(goals).filter_map(|(leg, goal)| Some((leg, goal?)));
        let sinking = planted().map(|(leg, (goal, weight))| weight * sinking(leg, goal, target)).fold(0.0, f32::max);
        target.shift(hips, Vec3::NEG_Y * sinking);
        self.carry_loose_bones(rests[1], target);
        for (leg, (goal, weight)) in planted() {
            let goal = target.position(leg.tip()).lerp(goal, weight);
            self.bend(leg, goal, rests[1], target);
        }
    }

    fn carry_loose_bones(&self, rest: &Stance, stance: &mut Stance) {
        for &(bone, carrier) in &self.loose {
            if let Some(position) = stance.carried(rest, Some(carrier), rest.position(bone)) {
                stance.shift(bone, position - stance.position(bone));
            }
        }
    }

    /// Where an ankle belongs, and how firmly, from 0 to 1.
    fn foot_goal(
        &self,
        side: usize,
        [source_rest, target_rest]: [&Stance; 2],
        source: &Stance,
        target: &Stance,
    ) -> Option<(Vec3, f32)> {
        let offset = self.foot_offsets[side]?;
        let leader = &self.source.legs[side];
        let leg = &self.target.legs[side];
        let lift = |joint: NodeId| {
            (source.position(joint).y - source_rest.position(joint).y - self.rise) / leader.length(source_rest)
        };
        let heel_lift = lift(leader.tip());
        let toe_lift = leader.toes.map_or(heel_lift, lift);

        // The offset turns with the foot, and so stands still while the foot does.
        let turn = target.turn_since(target_rest, leg.tip());
        let heading = twist_about(turn, Vec3::Y);
        let mut goal = self.scaled(source.position(leader.tip())) + heading.turn(offset);
        // With the heel raised it is the toes that stand still, and a longer foot has to lift its ankle further.
        if let Some((leader_toes, toes)) = leader.toes.zip(leg.toes).filter(|_| toe_lift < heel_lift) {
            let longer =
                target_rest.span(leg.tip(), toes) - source_rest.span(leader.tip(), leader_toes) * self.size_ratio;
            goal += heading.turn(longer) - turn.turn(longer);
        }

        // The goal lets go as the foot lifts, by a smoothstep.
        let [planted, free] = LIFT_OFF;
        let freedom = ((heel_lift.min(toe_lift) - planted) / (free - planted)).clamp(0.0, 1.0);
        (freedom < 1.0).then_some((goal, 1.0 - freedom * freedom * (3.0 - 2.0 * freedom)))
    }

    /// Two-bone IK, by the law of cosines. The foot stays turned as it is.
    fn bend(&self, leg: &Limb, goal: Vec3, rest: &Stance, stance: &mut Stance) {
        let length = leg.length(stance);
        let foot = leg.tip();
        if stance.position(foot).distance(goal) <= CLOSE_ENOUGH * length {
            return;
        }
        let thigh = stance.span(leg.upper, leg.lower);
        let shin = stance.span(leg.lower, foot);
        let to_goal = goal - stance.position(leg.upper);
        let Some(along) = to_goal.try_normalize() else { return };

        // The knee goes on bending the way that it does, and a straight one bends forward.
        let bulge = thigh.reject_from_normalized((thigh + shin).normalize_or_zero());
        let forward = stance.turn_since(rest, leg.upper).turn(Vec3::Z);
        let bulge = bulge + forward * 2.0 * (NEARLY_STRAIGHT * length - bulge.length()).max(0.0);
        let outward =
            least_single_turn(thigh + shin, along).turn(bulge).reject_from_normalized(along).normalize_or_zero();

        // The knee's corner of the triangle. The two-bone stage has the same law in a form that rounds otherwise, and lockstep
        // peers must go on getting the same clips.
        let span = to_goal.length().min(length);
        let ahead = ((thigh.length_squared() - shin.length_squared() + span * span) / (2.0 * span)).min(thigh.length());
        let aside = (thigh.length_squared() - ahead * ahead).max(0.0).sqrt();

        // Point the thigh at that corner, and the shin at the goal.
        let foot_rotation = stance.rotation(foot);
        stance.turn(leg.upper, least_single_turn(thigh, along * ahead + outward * aside));
        self.carry_loose_bones(rest, stance);
        stance.turn(leg.lower, least_single_turn(stance.span(leg.lower, foot), goal - stance.position(leg.lower)));
        self.carry_loose_bones(rest, stance);
        stance.turn(foot, foot_rotation.after(stance.rotation(foot).inverse()));
    }
}

/// How far the hips have to sink for `leg` to reach `goal`; negative if it has slack.
fn sinking(leg: &Limb, goal: Vec3, stance: &Stance) -> f32 {
    let length = leg.length(stance);
    let from_goal = stance.position(leg.upper) - goal;
    let highest = (length * length - from_goal.with_y(0.0).length_squared()).max(0.0).sqrt();
    (from_goal.y - highest).min(MOST_SINKING * length)
}

/// Each bone of the limbs with the bone that should carry it, carriers first.
fn joints(humanoid: &Humanoid) -> impl Iterator<Item = (NodeId, NodeId)> {
    let arms = humanoid.arms.iter().map(|arm| (arm, humanoid.trunk.chest()));
    arms.chain(humanoid.legs.iter().map(|leg| (leg, humanoid.trunk.hips))).flat_map(|(limb, root)| {
        limb.bones().into_iter().flatten().scan(root, |carrier, bone| Some((bone, std::mem::replace(carrier, bone))))
    })
}
