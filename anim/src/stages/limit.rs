//! Keeps a joint within a cone about an axis, and its twist about that axis within a range.
//!
//! The rotation from rest is split into a twist and then a swing. Angles are compared by the sines and cosines of their
//! halves, which is what a quaternion holds.

use super::goal::{Kind, NUMBERS};
use super::solve::set_lane;
use super::transposed::Transposed;
use crate::pose::{Property, Step};
use crate::simd::quaternion::{Quaternion, multiply, opposite, unit};
use crate::simd::vector::{direction, length};
use crate::simd::{Floats16, Register};

#[inline(always)]
pub(super) fn solve<R: Register>(posed: &mut Transposed<R>, joint: &Step, numbers: [R; NUMBERS]) {
    let [x, y, z, weight, swing_sine, swing_cosine, least_twist, most_twist] = numbers;
    if !joint.is_posed() {
        return;
    }
    R::apart(
        #[inline(always)]
        || {
            // How the joint has turned from rest, in its own space.
            let axis = [x, y, z];
            let rest = R::splat_all(posed.rest.value(Property::Rotation, joint.place()));
            let rotation = posed.rotation(joint);
            let from_rest @ [x, y, z, w] = the_short_way(unit(multiply(opposite(rest), rotation)));

            // The twist is the part of that about the axis.
            let [sine, cosine] = R::normalize_or([R::dot(&[x, y, z], &axis), w], [R::zeroed(), R::splat(1.0)]);

            // The swing is what remains. Past the cone, it keeps its direction and takes the cone's angle.
            let [x, y, z, w] = the_short_way(multiply(from_rest, opposite(about(axis, sine, cosine))));
            let at_most = about(direction([x, y, z]), swing_sine, swing_cosine);
            let swing = swing_sine.all_if_less(length([x, y, z]), at_most, [x, y, z, w]);

            // Clamp the twist's sine, and where that changes it, take the cosine that goes with it.
            let allowed = sine.max(least_twist).min(most_twist);
            let at_limit = allowed.mul_subtract(allowed, R::splat(1.0)).max(R::zeroed()).sqrt();
            let twist = about(axis, allowed, R::zeroed().if_less((allowed - sine).abs(), at_limit, cosine));

            // Turn the joint from where it is to the two put together again.
            posed.turn(joint, multiply(multiply(rest, multiply(swing, twist)), opposite(rotation)), weight);
        },
    );
}

/// Applies any limit that a character has for `joint`, in the lanes whose `weight` is above zero.
#[inline(always)]
pub(super) fn enforce<R: Register>(posed: &mut Transposed<R>, joint: &Step, weight: R) {
    let mut numbers = [Floats16::default(); NUMBERS];
    let mut has_limit = false;
    for (lane, goals) in posed.goals.iter().enumerate() {
        if let Some(goal) = goals.iter().find(|goal| goal.kind == Kind::Limit && goal.joints[0] == joint.joint) {
            set_lane(&mut numbers, lane, &goal.numbers);
            has_limit = true;
        }
    }
    if has_limit {
        let mut numbers = R::read_all(&numbers, 0);
        numbers[super::goal::WEIGHT] = numbers[super::goal::WEIGHT] * weight;
        solve(posed, joint, numbers);
    }
}

/// The rotation about a unit axis by the angle whose half has this sine and cosine.
#[inline(always)]
fn about<R: Register>([x, y, z]: [R; 3], half_sine: R, half_cosine: R) -> Quaternion<R> {
    [x * half_sine, y * half_sine, z * half_sine, half_cosine]
}

#[inline(always)]
fn the_short_way<R: Register>([x, y, z, w]: Quaternion<R>) -> Quaternion<R> {
    [x.flip_sign(w), y.flip_sign(w), z.flip_sign(w), w.abs()]
}
