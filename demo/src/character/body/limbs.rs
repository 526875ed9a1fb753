//! One side's arm, hand, leg and shoe.

use glam::{Vec3, vec2, vec3};

use crate::character::atlas;
use crate::character::skeleton::{
    ANKLE, ARM_DIRECTION, BALL_OF_FOOT, ELBOW, FINGERS, HEEL, HIP, KNEE, PALM_DIRECTION, SHOULDER, Side, Skeleton,
    WRIST,
};
use crate::character::surface::{Binding, Sample, Solid, Spindle, Surface};

pub fn add(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    add_sleeve(surface, skeleton, side);
    add_hand(surface, skeleton, side);
    add_leg(surface, skeleton, side);
    add_shoe(surface, skeleton, side);
}

/// A spindle on the arm or hand, whose front is the palm's side.
fn arm_spindle(side: Side, origin: Vec3, axis: Vec3, depth: f32) -> Spindle {
    Spindle { origin: side.point(origin), axis: side.point(axis), front: side.point(PALM_DIRECTION), depth }
}

fn add_sleeve(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    let [shoulder, upper_arm, lower_arm, _] = skeleton.limbs(side).arm;
    let upper = [(-0.055, 0.0), (-0.035, 0.042), (0.01, 0.062), (0.07, 0.064), (0.13, 0.063), (ELBOW, 0.063)];
    let lower = [(0.22, 0.064), (0.272, 0.064), (0.294, 0.049), (0.33, 0.047), (0.332, 0.0)];
    let binding = Binding::to(shoulder).then(upper_arm, -0.03, 0.06).then(lower_arm, ELBOW, 0.06);
    let solid = Solid { around: 12, tile: &atlas::SLEEVE, binding };
    surface.add_spindle(&solid, &arm_spindle(side, SHOULDER, ARM_DIRECTION, 1.0), &[&upper[..], &lower].concat());
}

fn add_hand(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    let limbs = skeleton.limbs(side);
    let [.., lower_arm, hand] = limbs.arm;
    let palm = [(-0.03, 0.0), (-0.012, 0.036), (0.022, 0.05), (0.055, 0.056), (0.085, 0.044), (0.098, 0.0)];
    let solid = Solid { around: 10, tile: &atlas::DARK_FUR, binding: Binding::to(lower_arm).then(hand, 0.0, 0.02) };
    surface.add_spindle(&solid, &arm_spindle(side, SHOULDER + ARM_DIRECTION * WRIST, ARM_DIRECTION, 0.64), &palm);

    for (finger, [first, second, third]) in FINGERS.iter().zip(limbs.fingers) {
        let length = finger.length;
        let bone = finger.length / 3.0;
        let profile = [(-0.012, 0.0), (0.0, 0.021), (length - 0.022, 0.0205), (length - 0.006, 0.014), (length, 0.0)];
        let binding = Binding::to(first).then(second, bone, bone).then(third, 2.0 * bone, bone);
        let solid = Solid { around: 7, tile: &atlas::DARK_FUR, binding };
        surface.add_spindle(&solid, &arm_spindle(side, finger.root(), finger.direction(), 1.08), &profile);
    }
}

fn add_leg(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    let [upper_leg, lower_leg, foot, _] = skeleton.limbs(side).leg;
    let shin = [(0.08, 0.0), (0.1, 0.046), (0.16, 0.047), (0.22, 0.05)];
    let turn_up = [(0.224, 0.076), (0.258, 0.079), (0.268, 0.073)];
    let thigh = [(KNEE.y, 0.076), (0.37, 0.081), (0.44, 0.087), (0.51, 0.085), (0.58, 0.0)];
    let binding =
        Binding::to(foot).then(lower_leg, 0.13, 0.04).then(upper_leg, KNEE.y, 0.07).then(skeleton.hips(), HIP.y, 0.09);
    let spindle = Spindle { origin: side.point(HIP.with_y(0.0)), axis: Vec3::Y, front: Vec3::Z, depth: 1.05 };
    let solid = Solid { around: 12, tile: &atlas::LEG, binding };
    surface.add_spindle(&solid, &spindle, &[&shin[..], &turn_up, &thigh].concat());
}

fn add_shoe(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    // Level slices: the height, half the width, and how far back and forward each reaches.
    let slices = [
        (0.0, 0.0, 0.05, 0.05),
        (0.0, 0.07, HEEL.z + 0.004, 0.174),
        (0.01, 0.076, HEEL.z, 0.182),
        (0.033, 0.074, HEEL.z, 0.18),
        (0.066, 0.07, -0.075, 0.168),
        (0.092, 0.062, -0.07, 0.128),
        (0.112, 0.056, -0.064, 0.076),
        (0.134, 0.054, -0.06, 0.06),
        (0.136, 0.0, 0.0, 0.0),
    ];
    let [.., foot, toes] = skeleton.limbs(side).leg;
    // The bend ends at the ball, so nothing ahead of it dips into the ground when the heel lifts.
    let binding = Binding::to(foot).then(toes, BALL_OF_FOOT.z - 0.03, 0.03);
    surface.add(&Solid { around: 16, tile: &atlas::SHOE, binding }, slices.len(), |row, angle| {
        let (height, half_width, back, front) = slices[row];
        let forward = back + (front - back) * (0.5 + 0.5 * angle.cos());
        let sideways = half_width * angle.sin() * (1.0 + 0.3 * angle.cos().powi(2) + 0.1 * angle.cos());
        let position = side.point(vec3(ANKLE.x + sideways, height, forward));
        Sample { position, paint_at: vec2(angle.abs(), height), along: forward }
    });
}
