//! The keys of one rotation, translation, scale or morph weight.

use glam::Vec4;
use rigwork_scene::Interpolation;

use super::timeline::Between;
use super::{Track, slerp};
use crate::Skeleton;
use crate::pose::Property;

pub(super) struct Curve<'a> {
    pub property: Property,
    /// The joint's place, or the morph weight's index.
    pub index: usize,
    pub interpolation: Interpolation,
    pub times: &'a [f32],
    /// Three for each key of a spline. Other rotations have unit length.
    pub values: Vec<Vec4>,
}

/// Whether two values are the same but for an exporter's rounding.
pub(super) fn is_close(value: Vec4, reference: Vec4) -> bool {
    /// A few steps of an `f32`, as a share of the largest component.
    const ROUNDING: f32 = 1e-6;
    /// Far from the origin, a few steps of one axis would hide real motion along another.
    const MOST_NOISE: f32 = 1e-4;
    value.abs_diff_eq(reference, (ROUNDING * reference.abs().max_element()).min(MOST_NOISE))
}

/// The curves of checked `tracks`, sorted by property and index. Of several for one value, the last counts.
pub(super) fn curves<'a>(skeleton: &Skeleton, tracks: &[Track<'a>]) -> Vec<Curve<'a>> {
    // Going backwards puts the last of several first, where the stable sort leaves it and `dedup` keeps it.
    let mut curves = Vec::with_capacity(tracks.len());
    for track in tracks.iter().rev().filter(|track| !track.values.is_empty()) {
        for (position, index) in track.target.indices().enumerate() {
            let index = track.target.joint().map_or(index, |joint| skeleton.place(joint));
            curves.push(Curve::new(track, position, index));
        }
    }
    curves.sort_by_key(|curve| (curve.property, curve.index));
    curves.dedup_by_key(|curve| (curve.property, curve.index));
    curves
}

impl<'a> Curve<'a> {
    /// From the value at `position` in each key of `track`.
    fn new(track: &Track<'a>, position: usize, index: usize) -> Self {
        let property = track.target.property();
        let components = property.components();
        let is_normalised = property == Property::Rotation && track.interpolation != Interpolation::CubicSpline;
        let value = |key: &[f32]| {
            let own = &key[position * components..][..components];
            let padded = Vec4::from_array(std::array::from_fn(|axis| own.get(axis).copied().unwrap_or(0.0)));
            if is_normalised { slerp::unit(padded) } else { padded }
        };
        let values = track.values.chunks_exact(track.width()).map(value).collect();
        Self { property, index, interpolation: track.interpolation, times: track.times, values }
    }

    pub fn is_cubic(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    /// Its one value, if it never changes by more than an exporter's rounding.
    pub fn constant(&self) -> Option<Vec4> {
        if !self.is_cubic() {
            return self.values.iter().all(|&value| is_close(value, self.values[0])).then_some(self.values[0]);
        }

        // A spline's key is a tangent, a value and a tangent. It stands still only if the tangents are zero too.
        let first = self.values[1];
        let is_flat = |&[arriving, value, leaving]: &[Vec4; 3]| {
            arriving == Vec4::ZERO && leaving == Vec4::ZERO && is_close(value, first)
        };
        let holds = self.times.len() == 1 || self.values.as_chunks().0.iter().all(is_flat);
        holds.then(|| if self.property == Property::Rotation { slerp::unit(first) } else { first })
    }

    /// For a step or linear curve.
    pub fn interpolate(&self, Between { from, to, fraction }: Between) -> Vec4 {
        let [from, to] = [self.values[from], self.values[to]];
        if fraction == 0.0 || self.interpolation == Interpolation::Step {
            from
        } else if self.property == Property::Rotation {
            slerp::slerp(from, to, fraction)
        } else {
            from + (to - from) * fraction
        }
    }
}
