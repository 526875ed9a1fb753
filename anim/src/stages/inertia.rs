//! The stage that hides a sudden change of clips by adding the difference that it made, and letting that die away.
//!
//! After David Bollo, "Inertialization: High-Performance Animation Transitions in Gears of War" (GDC 2018). Here the
//! offset is a fixed mix of its first value and its first rate, so the stage is a few multiplications for any value.
//! A rotation's offset is its axis times the tangent of a quarter of its angle, which needs no trigonometry.

use super::Staging;
use crate::SimdPath;
use crate::pose::{Coverage, Extent, Planes, Property, Selection, SkeletonData};
use crate::reuse::clone_by_field;
use crate::simd::{Register, Stage, quaternion};

/// The seconds between the poses that rates are measured from.
pub(crate) const MOMENT: f32 = 1.0 / 240.0;
/// The greatest value of `x * (1 - x)^4`, which is what a rate is multiplied by.
const MOST_OF_RATE: f32 = 0.082;

/// One pose now, a [`MOMENT`] later, and another later.
pub(crate) type Moments = [Planes; 3];

/// How far the pose before a switch was from the pose after it, and how fast that was changing.
#[derive(Debug, Default)]
pub(crate) struct Offsets {
    /// Its extent is that of both.
    pub values: Planes,
    /// How far each value would go over the whole time, at its first rate.
    pub rates: Planes,
}

clone_by_field!(Offsets { values, rates });

impl Offsets {
    pub fn new(skeleton: &SkeletonData) -> Self {
        let mut offsets = Self::default();
        offsets.values.make_room(skeleton.whole());
        offsets.rates.make_room(skeleton.whole());
        offsets
    }

    /// Becomes what leads from `after` back to `before`, for a decay of so many `seconds`.
    pub fn measure(&mut self, path: SimdPath, skeleton: &SkeletonData, moments: &mut [Moments; 2], seconds: f32) {
        let extent = moments.as_flattened().iter().fold(Extent::NOTHING, |all, pose| all.max(pose.extent));
        for pose in moments.as_flattened_mut() {
            pose.cover(&skeleton.rest, extent);
        }
        self.values.extent = extent.min(skeleton.whole());
        let [before, after] = moments;
        path.run_stage(Measure { before, after, moment_count: seconds / MOMENT, offsets: self });
    }

    /// Calls `visit` with each value that it moves: its property, its place or index, and a bound on the distance.
    pub fn visit_moved(&self, mut visit: impl FnMut(Property, usize, f32)) {
        self.visit_plane::<4>(Property::Rotation, &mut visit);
        self.visit_plane::<3>(Property::Translation, &mut visit);
        self.visit_plane::<3>(Property::Scale, &mut visit);
        self.visit_plane::<1>(Property::MorphWeight, &mut visit);
    }

    fn visit_plane<const N: usize>(&self, property: Property, visit: &mut impl FnMut(Property, usize, f32)) {
        for index in 0..self.values.extent[property] as usize {
            let length = |planes: &Planes| planes.value::<N>(property, index).map(f32::abs).iter().sum::<f32>();
            let distance = length(&self.values) + MOST_OF_RATE * length(&self.rates);
            if distance > 0.0 {
                visit(property, index, distance);
            }
        }
    }
}

impl Staging<'_> {
    /// Adds what is left of `offsets` when this `share` of their time has passed.
    pub fn add_offsets(&mut self, offsets: &Offsets, share: f32) {
        // Two quintics in the share. That for the value starts at one with no slope, and that for the rate at zero with a
        // slope of one. Both end flat at zero.
        let left = 1.0 - share.min(1.0);
        let cubed = left * left * left;
        let of_value = cubed * (1.0 + share * (3.0 + 6.0 * share));
        let of_rate = cubed * left * share;
        let gains = [of_value, of_rate];
        let extent = self.extent_for(offsets.values.extent);
        self.cover(extent);
        self.path.run_stage(Add { offsets, gains, extent, selection: self.scope.selection, pose: self.pose });
    }

    /// Copies the pose as it is so far.
    pub fn copy_to(&self, out: &mut Planes) {
        out.make_room(self.skeleton.whole());
        out.extent = Extent::NOTHING;
        out.cover(self.pose, self.pose.extent);
    }
}

struct Measure<'a> {
    before: &'a Moments,
    after: &'a Moments,
    /// How many moments the decay lasts.
    moment_count: f32,
    offsets: &'a mut Offsets,
}

impl Stage for Measure<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.measure_plane::<R, 4>(Property::Rotation);
        self.measure_plane::<R, 3>(Property::Translation);
        self.measure_plane::<R, 3>(Property::Scale);
        self.measure_plane::<R, 1>(Property::MorphWeight);
    }
}

impl Measure<'_> {
    #[inline(always)]
    fn measure_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.offsets.values.extent, Selection::ALL);
        for tile in 0..coverage.tile_count() {
            for register in 0..R::PER_TILE {
                // The offset at each of the three moments.
                let mut gaps = [[R::zeroed(); N]; 3];
                for (moment, gap) in gaps.iter_mut().enumerate().filter(|_| coverage.has::<R>(tile, register)) {
                    let before = R::read_all(&self.before[moment].tiles(property)[tile], register);
                    *gap = between(R::read_all(&self.after[moment].tiles(property)[tile], register), before);
                }

                // Those give two slopes, a moment apart, so that a jump in one of the clips can be told from a speed.
                let mut rate = [R::zeroed(); N];
                for (axis, rate) in rate.iter_mut().enumerate() {
                    let slope = gentler(gaps[1][axis] - gaps[0][axis], gaps[2][axis] - gaps[1][axis]);
                    *rate = finite_or_zero(slope * R::splat(self.moment_count));
                }
                R::write_all(gaps[0], &mut self.offsets.values.tiles_mut(property)[tile], register);
                R::write_all(rate, &mut self.offsets.rates.tiles_mut(property)[tile], register);
            }
        }
    }
}

/// The offset that leads from one value to another. Four components are a rotation, whose offset has three.
#[inline(always)]
fn between<R: Register, const N: usize>(from: [R; N], to: [R; N]) -> [R; N] {
    let mut gap = R::subtract_all(to, from);
    if let (Ok(from), Ok(to)) = (<[R; 4]>::try_from(&from[..]), <[R; 4]>::try_from(&to[..])) {
        let [x, y, z, _] = quaternion::Turn::new(quaternion::multiply(to, quaternion::opposite(from))).0;
        gap.copy_from_slice(&[x, y, z, R::zeroed()]);
    }
    for component in &mut gap {
        *component = finite_or_zero(*component);
    }
    gap
}

/// The one of two slopes that is nearer to zero, or zero if they disagree. A clip that steps has no speed to keep.
#[inline(always)]
fn gentler<R: Register>(first: R, second: R) -> R {
    first.min(second).max(R::zeroed()) + first.max(second).min(R::zeroed())
}

/// Zero has no sign here, so a saved animator can leave it out.
#[inline(always)]
fn finite_or_zero<R: Register>(value: R) -> R {
    value.abs().if_less(R::splat(f32::INFINITY), value + R::zeroed(), R::zeroed())
}

struct Add<'a> {
    offsets: &'a Offsets,
    /// On the values and on the rates.
    gains: [f32; 2],
    extent: Extent,
    selection: Selection,
    pose: &'a mut Planes,
}

impl Stage for Add<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.add_plane::<R, 4>(Property::Rotation);
        self.add_plane::<R, 3>(Property::Translation);
        self.add_plane::<R, 3>(Property::Scale);
        self.add_plane::<R, 1>(Property::MorphWeight);
    }
}

impl Add<'_> {
    #[inline(always)]
    fn add_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.extent, self.selection);
        let sources = self.offsets.values.tiles::<N>(property).iter().zip(self.offsets.rates.tiles::<N>(property));
        let tiles = coverage.tiles_mut::<N>(self.pose.plane_mut(property));
        for (index, (tile, (values, rates))) in tiles.iter_mut().zip(sources).enumerate() {
            for register in (0..R::PER_TILE).filter(|&register| coverage.has::<R>(index, register)) {
                let moving = R::scale_all(R::read_all(rates, register), R::splat(self.gains[1]));
                let offset = R::mul_add_all(R::read_all(values, register), R::splat(self.gains[0]), moving);
                R::write_all(offset_by(R::read_all(tile, register), offset), tile, register);
            }
        }
    }
}

/// The inverse of [`between`].
#[inline(always)]
fn offset_by<R: Register, const N: usize>(value: [R; N], offset: [R; N]) -> [R; N] {
    let mut sum = R::mul_add_all(offset, R::splat(1.0), value);
    if let (Ok(value), &[x, y, z, _]) = (<[R; 4]>::try_from(&value[..]), &offset[..]) {
        // The sine and cosine of half the angle are as `2 tan` to `1 - tan²` of a quarter of it.
        let turn = [x + x, y + y, z + z, R::splat(1.0) - R::dot(&[x, y, z], &[x, y, z])];
        sum.copy_from_slice(&quaternion::multiply(turn, value));
    }
    sum
}
