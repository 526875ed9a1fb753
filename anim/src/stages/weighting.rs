//! How much of a sample goes into each value. This is all that the base blend and the layers differ in.

use crate::JointMask;
use crate::clip::ClipPlane;
use crate::pose::{PerProperty, Property, Selection};
use crate::simd::{Floats16, Register, TILE};

pub(super) trait Weighting: Copy {
    /// Whether the sums hold nothing yet.
    const STARTS: bool = false;
    /// Whether the sums are a whole pose, which must first be thinned out to the weight that the sample leaves.
    const THINS: bool = false;
    /// Whether values without a track count, as the rest pose.
    const FILLS: bool = false;

    /// The values of a plane that are sampled at all.
    #[inline(always)]
    fn selection(self, _plane: &ClipPlane) -> Selection {
        Selection::ALL
    }

    /// A factor for each value of a plane. Past the last, they are [`ONES`].
    #[inline(always)]
    fn factors(&self, _property: Property) -> &[Floats16] {
        &[]
    }

    /// The weights for one register of a tile, whose `driven` lanes have tracks.
    fn of_register<R: Register>(self, factors: &Floats16, register: usize, driven: u16) -> R;

    /// For a joint whose translation has a track.
    #[inline(always)]
    fn of_translation(self, place: usize) -> f32 {
        self.of_register(self.factors(Property::Translation).get(place / TILE).unwrap_or(&ONES), place, u16::MAX)
    }
}

pub(super) const ONES: Floats16 = Floats16([1.0; TILE]);

/// One weight for all values, as in the base blend. Where the clip has no track, it adds the rest pose.
#[derive(Clone, Copy)]
pub(super) struct Everywhere<const STARTS: bool>(pub f32);

impl<const STARTS: bool> Weighting for Everywhere<STARTS> {
    const STARTS: bool = STARTS;
    const FILLS: bool = true;

    #[inline(always)]
    fn of_register<R: Register>(self, _: &Floats16, _: usize, _: u16) -> R {
        R::splat(self.0)
    }
}

/// The clip alone, where it [moves](ClipPlane::moving). It leaves the other values unspecified.
#[derive(Clone, Copy)]
pub(super) struct Moving;

impl Weighting for Moving {
    const STARTS: bool = true;
    // A selection may take in tiles that the clip has nothing for.
    const FILLS: bool = true;

    #[inline(always)]
    fn selection(self, plane: &ClipPlane) -> Selection {
        plane.moving
    }

    #[inline(always)]
    fn of_register<R: Register>(self, _: &Floats16, _: usize, _: u16) -> R {
        R::splat(1.0)
    }
}

/// For one of a layer's several clips: its weight times each value's amount, where it has a track.
#[derive(Clone, Copy)]
pub(super) struct WhereDriven<'a> {
    pub weight: f32,
    pub amounts: &'a PerProperty<Vec<Floats16>>,
}

impl Weighting for WhereDriven<'_> {
    #[inline(always)]
    fn factors(&self, property: Property) -> &[Floats16] {
        &self.amounts[property]
    }

    #[inline(always)]
    fn of_register<R: Register>(self, factors: &Floats16, register: usize, driven: u16) -> R {
        where_driven(self.weight, factors, register, driven)
    }
}

/// For a layer's only clip: its weight and the layer's, times the mask's, where it has a track.
#[derive(Clone, Copy)]
pub(super) struct Alone<'a> {
    pub weight: f32,
    pub mask: Option<&'a JointMask>,
}

impl Weighting for Alone<'_> {
    const THINS: bool = true;

    #[inline(always)]
    fn factors(&self, property: Property) -> &[Floats16] {
        self.mask.map_or(&[], |mask| mask.tiles(property))
    }

    #[inline(always)]
    fn of_register<R: Register>(self, factors: &Floats16, register: usize, driven: u16) -> R {
        where_driven(self.weight, factors, register, driven)
    }
}

#[inline(always)]
fn where_driven<R: Register>(weight: f32, factors: &Floats16, register: usize, driven: u16) -> R {
    R::read(factors, register) * R::splat(weight).keep(R::lanes_of_register(driven, register))
}

/// Four components are a rotation.
#[inline(always)]
pub(super) fn add_weighted<R: Register, W: Weighting, const N: usize>(sum: [R; N], value: [R; N], weight: R) -> [R; N] {
    if W::STARTS {
        return R::scale_all(value, weight);
    }
    let kept = if W::THINS { R::scale_all(sum, R::splat(1.0) - weight) } else { sum };
    // A rotation's length is its weight in a mean. Bringing the sample to that of the pose takes no division.
    let weight = if W::THINS && N == 4 { weight * length(sum) } else { weight };
    // A rotation and its negative are the same, so add the one on the near side of the sum.
    let weight = if N == 4 { weight.flip_sign(R::dot(&value, &sum)) } else { weight };
    R::mul_add_all(value, weight, kept)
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
