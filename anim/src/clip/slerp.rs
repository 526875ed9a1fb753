//! Spherical interpolation between keys, without trigonometry, so that every platform gives the same bits.
//!
//! The series is from David Eberly, "A Fast and Accurate Algorithm for Computing SLERP" (2011). It is cut after three
//! terms, which is enough for a short arc, and a long arc is halved until it is short.

use glam::Vec4;

use crate::same_bits;
use crate::simd::Register;

/// One minus the cosine of the longest arc that the series is used on: a turn of 46 degrees.
pub(crate) const SHORT_ARC: f32 = 0.08;

/// Outside the kernels there is time to halve an arc once more, which makes the series exact to a float.
const EXACT_ARC: f32 = SHORT_ARC / 4.0;

/// The weights of the two ends, each as a polynomial in [`arc`], lowest power first. The first two terms are for ends
/// and an arc that are counted in this `unit`.
#[inline(always)]
pub(super) fn weight_series<R: Register>(fraction: R, unit: f32) -> [[R; 3]; 2] {
    // For a nearness `t`, the terms are `t`, that times `(1 - t²) / 3`, and that times `(4 - t²) / 10`.
    let remaining = R::splat(1.0) - fraction;
    let shared = fraction * R::splat(unit * unit / 3.0) * remaining;
    let mut series = [[remaining; 3], [fraction; 3]];
    for terms in &mut series {
        let [nearness, ..] = *terms;
        let linear = shared.mul_add(nearness, shared);
        let square = linear * (nearness * nearness).mul_add(R::splat(-0.1), R::splat(0.4));
        *terms = [nearness * R::splat(unit), linear, square];
    }
    series
}

/// One minus the cosine of the short way between two unit quaternions.
pub(crate) fn arc(from: Vec4, to: Vec4) -> f32 {
    let chord = from - on_side_of(from, to);
    0.5 * same_bits::dot(chord, chord)
}

/// The one of `rotation` and its negative that is nearer to `reference`.
pub(crate) fn on_side_of(reference: Vec4, rotation: Vec4) -> Vec4 {
    if same_bits::dot(reference, rotation) < 0.0 { -rotation } else { rotation }
}

/// A unit quaternion. One too short to have a direction becomes the identity.
pub(crate) fn unit(rotation: Vec4) -> Vec4 {
    same_bits::try_unit(rotation).unwrap_or(Vec4::W)
}

/// Interpolates unit quaternions the short way, at constant speed.
pub(crate) fn slerp(mut from: Vec4, to: Vec4, mut fraction: f32) -> Vec4 {
    let mut to = on_side_of(from, to);
    let mut span = arc(from, to);

    // Go on in the half of the arc that the fraction lies in.
    while span > EXACT_ARC {
        let middle = unit(from + to);
        fraction *= 2.0;
        if fraction < 1.0 {
            to = middle;
        } else {
            from = middle;
            fraction -= 1.0;
        }
        span = arc(from, to);
    }
    let weight = |[constant, linear, square]: [f32; 3]| constant + span * (linear + span * square);
    let [from_weight, to_weight] = weight_series(fraction, 1.0).map(weight);
    from * from_weight + to * to_weight
}
