//! The stage that adds to a pose how far clips are from a reference pose.
//!
//! The change from the reference to a sample is applied to the pose in part: a translation or a morph weight is added, a
//! rotation follows in the joint's own space, and a scale multiplies.

use super::mixing::{Mixing, Terms};
use crate::pose::Property;
use crate::simd::Register;
use crate::simd::quaternion::{self, Quaternion, Share};

pub(super) struct OnTop;

impl Mixing for OnTop {
    const IS_RELATIVE: bool = true;

    #[inline(always)]
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, register: usize, mut pose: [R; N], to: [R; N]) -> [R; N] {
        let from = R::read_all(terms.reference, register);
        // Most layers count alike for every value.
        let share = match terms.factors {
            None => *terms.share,
            Some(factors) => Share::new((R::read(factors, register) * terms.share.amount()).min(R::splat(1.0))),
        };
        match (pose.as_mut_array(), from.as_array(), to.as_array()) {
            (Some(rotation), Some(&from), Some(&to)) => *rotation = turned(*rotation, from, to, &share),
            _ if terms.property == Property::Scale => pose = grown(pose, from, to, share.amount()),
            _ => pose = R::mul_add_all(R::subtract_all(to, from), share.amount(), pose),
        }
        pose
    }
}

#[inline(always)]
fn turned<R: Register>(
    below: Quaternion<R>,
    from: Quaternion<R>,
    to: Quaternion<R>,
    share: &Share<R>,
) -> Quaternion<R> {
    quaternion::multiply(below, share.of(quaternion::multiply(quaternion::opposite(from), to)))
}

#[inline(always)]
fn grown<R: Register, const N: usize>(mut below: [R; N], from: [R; N], to: [R; N], amount: R) -> [R; N] {
    for axis in 0..N {
        // Nothing leads from a scale of zero to another.
        let gain = (to[axis] - from[axis]) / from[axis];
        let gain = gain.abs().if_less(R::splat(f32::INFINITY), gain, R::zeroed());
        below[axis] = (gain * amount).mul_add(below[axis], below[axis]);
    }
    below
}
