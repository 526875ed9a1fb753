//! How a sample's values go into a pose. This is all that the base blend and the layers differ in.

use crate::pose::{Property, Tile};
use crate::simd::quaternion::Share;
use crate::simd::{Floats16, Register, TILE};

pub(super) trait Mixing {
    /// Whether values without a track count, as the rest pose.
    const FILLS: bool = false;
    /// Whether it takes a sample's difference from a [reference](Terms::reference).
    const IS_RELATIVE: bool = false;

    /// What becomes of one register of a pose, given the sample's `value` there. Four components are a rotation.
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, register: usize, pose: [R; N], value: [R; N]) -> [R; N];
}

/// How much a sample counts in one tile.
pub(super) struct Terms<'a, R, const N: usize> {
    pub property: Property,
    /// The sample's weight, in every lane.
    pub share: &'a Share<R>,
    /// On that weight, for each value. Without any, they are one.
    pub factors: Option<&'a Floats16>,
    /// The lanes that have tracks.
    pub driven: u16,
    pub reference: &'a Tile<N>,
}

impl<R: Register, const N: usize> Terms<'_, R, N> {
    #[inline(always)]
    fn weight_where_driven(&self, register: usize) -> R {
        const ONES: Floats16 = Floats16([1.0; TILE]);
        let weight = self.share.amount().keep(R::lanes_of_register(self.driven, register));
        R::read(self.factors.unwrap_or(&ONES), register) * weight
    }
}

/// The first sample of the base blend replaces whatever the planes hold, which saves clearing them.
pub(super) struct First;

impl Mixing for First {
    const FILLS: bool = true;

    #[inline(always)]
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, _: usize, _: [R; N], value: [R; N]) -> [R; N] {
        R::scale_all(value, terms.share.amount())
    }
}

/// The base blend's other samples.
pub(super) struct Further;

impl Mixing for Further {
    const FILLS: bool = true;

    #[inline(always)]
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, _: usize, sum: [R; N], value: [R; N]) -> [R; N] {
        R::mul_add_all(value, on_near_side(terms.share.amount(), &sum, &value), sum)
    }
}

/// One of an override layer's several clips, for which the pose has been thinned out.
pub(super) struct WhereDriven;

impl Mixing for WhereDriven {
    #[inline(always)]
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, register: usize, sum: [R; N], value: [R; N]) -> [R; N] {
        R::mul_add_all(value, on_near_side(terms.weight_where_driven(register), &sum, &value), sum)
    }
}

/// An override layer's only clip, which thins the pose out as it goes.
pub(super) struct Alone;

impl Mixing for Alone {
    #[inline(always)]
    fn mix<R: Register, const N: usize>(terms: &Terms<R, N>, register: usize, pose: [R; N], value: [R; N]) -> [R; N] {
        let weight = terms.weight_where_driven(register);
        let kept = R::scale_all(pose, R::splat(1.0) - weight);
        // A rotation's length is its weight in a mean. Bringing the sample to that of the pose takes no division.
        let weight = if N == 4 { weight * length(pose) } else { weight };
        R::mul_add_all(value, on_near_side(weight, &pose, &value), kept)
    }
}

/// A rotation and its negative are the same, so this gives the weight that adds the one nearer to `sum`.
#[inline(always)]
fn on_near_side<R: Register, const N: usize>(weight: R, sum: &[R; N], value: &[R; N]) -> R {
    if N == 4 { weight.flip_sign(R::dot(value, sum)) } else { weight }
}

/// A rotation of no length, which a caller may set, gets a little, so that the sample is not lost with it.
#[inline(always)]
fn length<R: Register, const N: usize>(rotation: [R; N]) -> R {
    const LEAST_SQUARED: f32 = 1e-12;
    let mut squared = R::splat(LEAST_SQUARED);
    for component in rotation {
        squared = component.mul_add(component, squared);
    }
    squared.sqrt()
}
