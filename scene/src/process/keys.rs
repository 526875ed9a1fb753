//! Finds the keys that interpolation between their neighbours reproduces.
//!
//! It is greedy: from each key that is kept, the next is as far on as a search finds a straight line, or arc, to fit
//! all those between.

use glam::{Quat, Vec4};

use crate::math::unit_rotation;
use crate::{Channel, ChannelTarget, Interpolation, Property};

/// The keys of a channel that is not cubic.
#[derive(Clone, Copy)]
pub(crate) struct Curve<'a> {
    pub times: &'a [f32],
    pub values: &'a [f32],
    pub is_step: bool,
    pub is_rotation: bool,
}

impl Curve<'_> {
    pub fn value(&self, key: usize) -> &[f32] {
        let width = self.values.len() / self.times.len();
        &self.values[key * width..][..width]
    }

    /// The keys to keep, the first and the last among them, so that no other is missed by more than `tolerance`.
    pub fn needed_keys(&self, tolerance: f32) -> Vec<usize> {
        let last = self.times.len() - 1;
        let mut kept = vec![0];
        let mut from = 0;
        while from < last {
            // Double the span while it fits, and then bisect, so that a long straight run is not checked key by key.
            let mut fitting = from + 1;
            let mut failing = last + 1;
            while fitting + 1 < failing {
                let to = if failing > last { (2 * fitting - from).min(last) } else { fitting.midpoint(failing) };
                if (from + 1..to).all(|key| self.miss(from, to, key) <= tolerance) {
                    fitting = to;
                } else {
                    failing = to;
                }
            }
            kept.push(fitting);
            from = fitting;
        }
        kept
    }

    /// The largest difference between the numbers of two values. A quaternion equals its negative.
    pub fn distance(&self, first: &[f32], second: &[f32]) -> f32 {
        let with_sign = |sign: f32| first.iter().zip(second).map(|(a, b)| (a - sign * b).abs()).fold(0.0, f32::max);
        if self.is_rotation { with_sign(1.0).min(with_sign(-1.0)) } else { with_sign(1.0) }
    }

    /// How far `key` lies from the curve that has no key between `from` and `to`.
    fn miss(&self, from: usize, to: usize, key: usize) -> f32 {
        let [start, end, own] = [from, to, key].map(|key| self.value(key));
        let share = (self.times[key] - self.times[from]) / (self.times[to] - self.times[from]);
        if self.is_step {
            self.distance(start, own)
        } else if !share.is_finite() {
            f32::INFINITY
        } else if self.is_rotation {
            let [start, end, own] = [start, end, own].map(|value| unit_rotation(Vec4::from_slice(value).into()));
            self.distance(Quat::slerp(start, end, share).as_ref(), own.as_ref())
        } else {
            let misses = start.iter().zip(end).zip(own).map(|((start, end), own)| start + (end - start) * share - own);
            misses.fold(0.0, |most, miss| most.max(miss.abs()))
        }
    }
}

impl Channel {
    /// Drops the keys that interpolation reproduces to within `tolerance` in each number. For a rotation that is about
    /// half the error in radians. The first and last keys stay, and a cubic channel is left as it is.
    pub fn drop_redundant_keys(&mut self, tolerance: f32) {
        let is_rotation = matches!(self.target, ChannelTarget::Node { property: Property::Rotation, .. });
        let is_usable = if is_rotation { self.width() == 4 } else { self.width() > 0 };
        if self.interpolation == Interpolation::CubicSpline || !is_usable {
            return;
        }
        let is_step = self.interpolation == Interpolation::Step;
        let curve = Curve { times: &self.times, values: &self.values, is_step, is_rotation };
        let kept = curve.needed_keys(tolerance);
        if kept.len() < self.times.len() {
            let values = kept.iter().flat_map(|&key| curve.value(key)).copied().collect();
            self.times = kept.iter().map(|&key| self.times[key]).collect();
            self.values = values;
        }
    }
}
