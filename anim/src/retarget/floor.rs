//! Finds the height at which a source stands, where its rest pose does not show it.
//!
//! A BVH skeleton's rest pose often has its hips at the origin and its legs apart, and only the motion says where the
//! floor is.

use glam::Vec3;
use rigwork_scene::NodeId;

use super::humanoid::Humanoid;
use super::player::Player;
use super::stance::{Stance, swing};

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

pub(super) fn is_on_the_ground(humanoid: &Humanoid, rest: &Stance) -> bool {
    ON_THE_GROUND.contains(&(lowest_height(humanoid, rest) / humanoid.legs[0].length(rest)))
}

/// Brings the legs together. The feet go with them, since a pose that stands on nothing has no reason to keep them flat.
pub(super) fn close_legs(humanoid: &Humanoid, rest: &mut Stance) {
    for leg in &humanoid.legs {
        let down = rest.span(leg.upper, leg.tip());
        rest.turn(leg.upper, swing(down, down.with_x(0.0)));
    }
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
        if before.is_some_and(|(joint, was, then)| {
            stance.position(joint).distance(was) < PLANTED_SPEED * leg * (time - then)
        }) {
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
