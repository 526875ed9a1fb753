//! The clips in which the feet stay planted.

use glam::{Quat, Vec3, vec3};

use super::cycle;
use super::pose::{Footing, Pose, turn};
use crate::character::ramp;
use crate::character::skeleton::{ARM_DIRECTION, Side, Skeleton};

/// Breathes, shifts its weight, looks about and swishes its tail.
pub fn idle(skeleton: &Skeleton, phase: f32) -> Pose<'_> {
    stand(skeleton, phase, 0.0)
}

/// Raises its right hand from the idle pose, waves it, and lowers it again.
pub fn wave(skeleton: &Skeleton, phase: f32) -> Pose<'_> {
    let raised = ramp(0.0, 0.2, phase) * ramp(1.0, 0.8, phase);
    let mut pose = stand(skeleton, phase, raised);
    // Each joint takes a part of the twist that brings the palm to the front.
    let aim = |toward: Vec3, twist: f32| {
        Quat::from_rotation_arc(ARM_DIRECTION, toward.normalize()) * Quat::from_axis_angle(ARM_DIRECTION, -twist)
    };
    let swing = cycle(4.0 * phase, 0.0);
    let flick = cycle(4.0 * phase, 0.14);
    let relative_to_chest = [
        turn(0.0, 0.0, 0.2),
        aim(vec3(1.0, -0.02 - 0.06 * swing, 0.4), 0.6),
        aim(vec3(0.8 + 0.4 * swing, 0.9, 0.45), 1.4),
        aim(vec3(0.6 + 0.6 * flick, 1.0, 0.2), 1.7),
    ];
    let mut above = Quat::IDENTITY;
    for (joint, rotation) in skeleton.limbs(Side::Right).arm.into_iter().zip(relative_to_chest) {
        pose.rotations[joint] = pose.rotations[joint].slerp(Side::Right.rotation(above.inverse() * rotation), raised);
        above = rotation;
    }
    pose.curl_fingers(Side::Right, RELAXED_FINGERS * (1.0 - raised));
    pose
}

const RELAXED_FINGERS: f32 = 0.22;

/// `greeting`, from 0 to 1, leans it away from its right hand and makes it look straight ahead.
fn stand(skeleton: &Skeleton, phase: f32, greeting: f32) -> Pose<'_> {
    let breath = cycle(2.0 * phase, 0.3);
    let shift = cycle(phase, 0.25) * (1.0 - greeting);
    let glance = cycle(phase, 0.3) * (1.0 - greeting);
    let mut pose = Pose::new(skeleton, vec3(0.012 * shift - 0.012 * greeting, 0.003 * breath - 0.009, 0.0));
    pose.set_trunk(
        turn(0.03 * shift, 0.0, 0.025 * shift - 0.02 * greeting),
        turn(0.05 * glance, -0.02 * breath, -0.02 * shift - 0.09 * greeting),
        turn(0.2 * glance, 0.015 * cycle(2.0 * phase, 0.9) - 0.03, -0.05 * glance - 0.17 * greeting),
    );
    let twitch = ramp(0.08, 0.0, (phase - 0.61).abs());
    for side in Side::BOTH {
        pose.set_leg(side, Footing { offset: vec3(0.018, 0.0, 0.0), ..Footing::default() });
        pose.set_arm(side, 0.04 * shift * side.sign(), 0.15 - 0.025 * cycle(2.0 * phase, 0.4), 0.32);
        pose.curl_fingers(side, RELAXED_FINGERS);
        pose.set_ear(side, 0.02 * breath + if side == Side::Left { 0.2 * twitch } else { 0.0 }, 0.0);
    }
    pose.set_tail(|lag| (0.26 * cycle(phase, 0.4 + 0.3 * lag), 0.02 * cycle(2.0 * phase, lag)));
    pose
}
