//! Measures bounding spheres against a camera.
//!
//! The spheres are moved into the camera's space, which keeps the test exact far from the origin. There the frustum is
//! symmetric, so one test serves each pair of sides. The arithmetic is written once, for any width of vector, and gives
//! the same bits at each.

#[cfg(target_arch = "x86_64")]
mod avx;
mod lanes;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod pair;

use std::ops::Range;

#[cfg(not(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
use glam::Vec4 as Baseline;
use glam::{Mat3, Vec3};

use self::lanes::Lanes;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
use self::pair::Pair as Baseline;
use super::View;
use crate::Projection;
use crate::digest::{BlockSpheres, OCTET, ROUNDING};
use crate::mask::BLOCK;

/// A pair of opposite sides of the frustum. A point is `|across| * cosine - depth * sine - offset` outside the nearer.
#[derive(Debug, Clone, Copy)]
struct Sides {
    cosine: f32,
    sine: f32,
    offset: f32,
}

impl Sides {
    /// `half_extent` is half of what is shown one metre from the eye. The sides are moved out by `slack`.
    fn new(half_extent: f32, is_perspective: bool, slack: f32) -> Self {
        // A perspective's sides meet at the eye and lean outward. An orthographic view's are parallel.
        let slope = if is_perspective { half_extent } else { 0.0 };
        let distance = if is_perspective { 0.0 } else { half_extent };
        let cosine = slope.hypot(1.0).recip();
        Self { cosine, sine: slope * cosine, offset: slack + distance }
    }

    #[inline(always)]
    fn outside<L: Lanes>(&self, across: L, depth: L) -> L {
        across.abs() * L::splat(self.cosine) - depth * L::splat(self.sine) - L::splat(self.offset)
    }
}

/// For each slot of a block, the screen sizes at which it keeps its level: each octet's starts, and then its ends.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct BlockRanges([[[f32; OCTET]; 2]; BLOCK / OCTET]);

impl BlockRanges {
    #[inline]
    pub fn set(&mut self, lane: usize, range: Range<f32>) {
        let [starts, ends] = &mut self.0[lane / OCTET];
        starts[lane % OCTET] = range.start;
        ends[lane % OCTET] = range.end;
    }
}

/// What a lens makes of one block. Each mask has a bit for each slot.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Measures {
    /// Surely out of view.
    pub outside: u64,
    pub too_small: u64,
    /// Its screen size is within its range.
    pub in_range: u64,
}

/// A camera, as culling needs it.
#[derive(Debug, Clone)]
pub(crate) struct Lens {
    eye: [f32; 3],
    /// Right, up and forward.
    axes: [[f32; 3]; 3],
    horizontal: Sides,
    vertical: Sides,
    near: f32,
    far: f32,
    is_perspective: bool,
    /// One over half the height shown a metre from the eye, which turns a radius into a screen size.
    zoom: f32,
    min_screen_size: f32,
}

#[inline(always)]
fn dot<L: Lanes>(a: [L; 3], b: [L; 3]) -> L {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn splat<L: Lanes>([x, y, z]: [f32; 3]) -> [L; 3] {
    [L::splat(x), L::splat(y), L::splat(z)]
}

impl Lens {
    pub(super) fn new(view: &View, aspect: f32) -> Self {
        let turn = Mat3::from_quat(view.rotation);
        let depths = match view.projection {
            Projection::Perspective { near, far, .. } => [near, far.unwrap_or(f32::INFINITY)],
            Projection::Orthographic { near, far, .. } => [near, far],
        };
        // What is near the eye is rounded about as much as the eye is.
        let slack = view.eye.abs().element_sum() * ROUNDING;
        let half_height = view.half_height().abs();
        Self {
            eye: view.eye.into(),
            axes: [turn.x_axis, turn.y_axis, -turn.z_axis].map(Vec3::into),
            horizontal: Sides::new(half_height * aspect.abs(), view.is_perspective(), slack),
            vertical: Sides::new(half_height, view.is_perspective(), slack),
            near: depths[0].min(depths[1]) - slack,
            far: depths[0].max(depths[1]) + slack,
            is_perspective: view.is_perspective(),
            zoom: half_height.recip(),
            min_screen_size: view.lod.min_screen_size,
        }
    }

    /// The same, but it sees every way, as far as `reach` along each axis.
    pub(super) fn all_round(self, reach: f32) -> Self {
        let sides = Sides::new(reach, false, 0.0);
        Self { horizontal: sides, vertical: sides, near: -reach, far: reach, ..self }
    }

    /// The screen size of one slot of a block.
    #[inline]
    pub fn screen_size(&self, spheres: &BlockSpheres, lane: usize) -> f32 {
        self.screen_size_at((spheres.sphere(lane).center - Vec3::from(self.eye)).into(), spheres.size(lane))
    }

    /// `offset` is from the eye.
    #[inline(always)]
    fn screen_size_at<L: Lanes>(&self, offset: [L; 3], radius: L) -> L {
        let size = radius * L::splat(self.zoom);
        if self.is_perspective { size / dot(offset, offset).sqrt().max(L::splat(f32::MIN_POSITIVE)) } else { size }
    }

    /// With the widest vectors that the CPU has.
    #[inline]
    pub(super) fn measure(&self, spheres: &BlockSpheres, ranges: &BlockRanges) -> Measures {
        #[cfg(target_arch = "x86_64")]
        if let Some(measures) = avx::measure(self, spheres, ranges) {
            return measures;
        }
        self.measure_with::<Baseline>(spheres, ranges)
    }

    #[inline(always)]
    fn measure_with<L: Lanes>(&self, spheres: &BlockSpheres, ranges: &BlockRanges) -> Measures {
        let mut measures = Measures::default();
        let eye = splat::<L>(self.eye);
        for step in 0..BLOCK / L::WIDTH {
            // Load the next few centres, counted from the eye.
            let lane = step * L::WIDTH;
            let octet = &spheres.0[lane / OCTET];
            let [starts, ends] = &ranges.0[lane / OCTET];
            let first = lane % OCTET;
            let [x, y, z] = &octet.centers;
            let offset = [L::load(&x[first..]) - eye[0], L::load(&y[first..]) - eye[1], L::load(&z[first..]) - eye[2]];

            // How far the centre is outside the plane that it is furthest outside of.
            let depth = dot(splat(self.axes[2]), offset);
            let beside = self.horizontal.outside(dot(splat(self.axes[0]), offset), depth);
            let above = self.vertical.outside(dot(splat(self.axes[1]), offset), depth);
            let beyond = (L::splat(self.near) - depth).max(depth - L::splat(self.far));
            let radius = L::load(&octet.radii[first..]);
            measures.outside |= radius.less(beside.max(above).max(beyond)) << lane;

            // Compare the screen size with the least that is drawn, and with the range of the slot's level.
            let size = self.screen_size_at(offset, L::load(&octet.sizes[first..]));
            measures.too_small |= size.less(L::splat(self.min_screen_size)) << lane;
            let in_range = !size.less(L::load(&starts[first..])) & size.less(L::load(&ends[first..]));
            measures.in_range |= in_range << lane;
        }
        measures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_measures_alike() {
        let mut view = View::looking_at(Vec3::new(1.0, 2.0, 9.0), Vec3::ZERO);
        view.lod.min_screen_size = 0.1;
        let lens = Lens::new(&view, 1.5);
        let mut spheres = BlockSpheres::default();
        let mut ranges = BlockRanges::default();
        for lane in 0..BLOCK {
            let wave = |rate: f32| (lane as f32 * rate).sin();
            let octet = &mut spheres.0[lane / OCTET];
            for (axis, rate) in [1.3, 0.7, 2.9].into_iter().enumerate() {
                octet.centers[axis][lane % OCTET] = wave(rate) * 6.0;
            }
            octet.radii[lane % OCTET] = wave(5.1).abs();
            octet.sizes[lane % OCTET] = wave(3.3).abs();
            ranges.set(lane, 0.1..0.2);
        }
        let scalar = lens.measure_with::<f32>(&spheres, &ranges);
        assert_eq!(lens.measure_with::<Baseline>(&spheres, &ranges), scalar);
        assert_eq!(lens.measure(&spheres, &ranges), scalar);
        for mask in [scalar.outside, scalar.too_small, scalar.in_range] {
            assert!((4..60).contains(&mask.count_ones()), "{scalar:?}");
        }
    }
}
