//! Finds how a source stands on the floor, where its rest pose does not show it.
//!
//! A BVH skeleton's rest pose often has its hips at the origin, its legs apart and its feet tilted, and only the motion
//! says where the floor is.

use glam::Vec3;
use rigwork_scene::NodeId;

use super::humanoid::Humanoid;
use super::player::Player;
use super::stance::{Stance, twist_about};
use crate::same_bits::Rotation;
use crate::simd::quaternion::least_single_turn;

/// The heights, in leg lengths, at which the lowest joint of a figure that stands on the ground can be.
const ON_THE_GROUND: std::ops::Range<f32> = -0.1..0.6;
/// A foot that moves less than this many leg lengths a second is planted.
const PLANTED_SPEED: f32 = 0.15;
/// Feet that are planted for less than this share of a clip may be so by chance.
const LEAST_PLANTED: f32 = 0.15;
/// Feet that are planted further than this many leg lengths from where the floor should be are on something else.
const MOST_FLOOR_ERROR: f32 = 0.2;
/// The cosine of 3 degrees, within which a leg hangs straight down.
const STRAIGHT_DOWN: f32 = 0.9986;
/// The cosine of 35 degrees, the most that a flat foot can be tilted from its rest pose.
const NEARLY_FLAT: f32 = 0.82;

pub(super) fn is_on_the_ground(humanoid: &Humanoid, rest: &Stance) -> bool {
    ON_THE_GROUND.contains(&(lowest_height(humanoid, rest) / humanoid.legs[0].length(rest)))
}

/// Brings the legs together. The feet go with them, since a pose that stands on nothing has no reason to keep them flat.
pub(super) fn close_legs(humanoid: &Humanoid, rest: &mut Stance) {
    for leg in &humanoid.legs {
        let down = rest.span(leg.upper, leg.tip());
        rest.turn(leg.upper, least_single_turn(down, down.with_x(0.0)));
    }
}

/// Tilts each foot, and its toes, as the clip has them when they are planted.
pub(super) fn level_feet(humanoid: &Humanoid, rest: &mut Stance, player: &mut Player, times: &[f32]) {
    for leg in &humanoid.legs {
        let Some((foot, toes)) = leg.end.zip(leg.toes) else { continue };

        // The times at which both the ankle and the toes are still, each with the foot's slope.
        let mut planted = Vec::new();
        let mut before: Option<([Vec3; 2], f32)> = None;
        for &time in times {
            let stance = player.seek(time);
            let now = [foot, toes].map(|joint| stance.position(joint));
            let both_are_still = |(was, then): ([Vec3; 2], f32)| {
                (0..2).all(|joint| is_still(now[joint] - was[joint], time - then, leg.length(rest)))
            };
            if before.is_some_and(both_are_still) {
                planted.push((time, stance.span(foot, toes).y));
            }
            before = Some((now, time));
        }
        // Each foot has half of the planted time.
        if planted.is_empty() || (planted.len() as f32) < LEAST_PLANTED / 2.0 * times.len() as f32 {
            continue;
        }

        // Take the moment with the median slope for flat, without the way that the foot then points.
        planted.sort_by(|a, b| a.1.total_cmp(&b.1));
        let typical = player.seek(planted[planted.len() / 2].0);
        let heading = twist_about(typical.turn_since(rest, foot), Vec3::Y);
        // A dancer who stays on tiptoe has not shown what flat is.
        if typical.turn_since(rest, foot).turn(Vec3::Y).y > NEARLY_FLAT {
            for joint in [foot, toes] {
                rest.turn(joint, heading.inverse().after(typical.turn_since(rest, joint)));
            }
        }
    }
}

fn is_still(step: Vec3, seconds: f32, leg_length: f32) -> bool {
    step.length() < PLANTED_SPEED * leg_length * seconds
}

/// How far `rest` has to rise to stand on the floor of the clip.
pub(super) fn rise(humanoid: &Humanoid, rest: &Stance, player: &mut Player, times: &[f32]) -> f32 {
    let leg = humanoid.legs[0].length(rest);

    // At each key, how far the lowest of the feet's joints is above its place at rest.
    let mut lifts = Vec::with_capacity(times.len());
    let mut planted_lifts = Vec::new();
    let mut before: Option<(NodeId, Vec3, f32)> = None;
    for &time in times {
        let stance = player.seek(time);
        let lift = |joint: NodeId| stance.position(joint).y - rest.position(joint).y;
        let Some(lowest) = foot_joints(humanoid).min_by(|&a, &b| lift(a).total_cmp(&lift(b))) else { break };
        lifts.push(lift(lowest));
        if before.is_some_and(|(joint, was, then)| is_still(stance.position(joint) - was, time - then, leg)) {
            planted_lifts.push(lift(lowest));
        }
        before = Some((lowest, stance.position(lowest), time));
    }

    // The floor is either at zero, or where the rest pose has it.
    let first_lift = lifts.first().copied().unwrap_or(0.0);
    let usual_lift = median(&mut lifts);
    let to_zero = -lowest_height(humanoid, rest);
    let rough = if (usual_lift - to_zero).abs() < usual_lift.abs() { to_zero } else { 0.0 };

    // Planted feet say it exactly, and so does a first frame that stands to attention.
    let is_planted = planted_lifts.len() as f32 >= LEAST_PLANTED * times.len() as f32;
    let first = player.seek(0.0);
    let stands = humanoid.legs.iter().all(|leg| first.span(leg.tip(), leg.upper).y > STRAIGHT_DOWN * leg.length(first));
    let exact = [is_planted.then(|| median(&mut planted_lifts)), stands.then_some(first_lift)];
    exact.into_iter().flatten().find(|exact| (exact - rough).abs() < MOST_FLOOR_ERROR * leg).unwrap_or(rough)
}

fn foot_joints(humanoid: &Humanoid) -> impl Iterator<Item = NodeId> {
    humanoid.legs.iter().flat_map(|leg| [Some(leg.tip()), leg.toes]).flatten()
}

fn lowest_height(humanoid: &Humanoid, stance: &Stance) -> f32 {
    foot_joints(humanoid).map(|joint| stance.position(joint).y).fold(f32::MAX, f32::min)
}

fn median(values: &mut [f32]) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
