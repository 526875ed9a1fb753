//! The keys of one property, and their value at a time.

use std::ops::Range;

use glam::Vec4;
use rigwork_scene::Interpolation;

use super::{Skeleton, block, slerp};
use crate::{DataError, DataErrorKind};

/// What a [`Track`] drives. Joints are given by index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TrackTarget {
    /// A joint's translation: three numbers a key.
    Translation(usize),
    /// A joint's rotation: a quaternion's `x, y, z, w` for each key. It need not have unit length.
    Rotation(usize),
    /// A joint's scale: three numbers a key.
    Scale(usize),
    /// A run of the skeleton's morph weights: `count` numbers a key.
    MorphWeights {
        /// The index of the first weight.
        first: usize,
        /// How many weights follow from there.
        count: usize,
    },
}

impl TrackTarget {
    /// The joint that is driven, or `None` for morph weights.
    pub fn joint(self) -> Option<usize> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::MorphWeights { .. } => None,
        }
    }

    /// What is written, among a joint's components or among the morph weights.
    pub(super) fn range(self) -> Range<usize> {
        match self {
            Self::Translation(_) => block::TRANSLATION,
            Self::Rotation(_) => block::ROTATION,
            Self::Scale(_) => block::SCALE,
            Self::MorphWeights { first, count } => first..first.saturating_add(count),
        }
    }

    pub(super) fn is_rotation(self) -> bool {
        matches!(self, Self::Rotation(_))
    }
}

/// The keys of one property, laid out as in glTF.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Track<'a> {
    /// What the keys drive.
    pub target: TrackTarget,
    /// How values between keys are found. Linear rotations are slerped the short way.
    pub interpolation: Interpolation,
    /// Each key's time in seconds, in order. Two keys at one time make a jump. The end keys hold outside them.
    pub times: &'a [f32],
    /// Each key's value. A cubic spline's key is an in-tangent, a value and an out-tangent, with tangents per second.
    pub values: &'a [f32],
}

/// A moment between two keys, or on one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Between {
    pub from: usize,
    pub to: usize,
    pub fraction: f32,
}

impl Between {
    /// Finds `time` among at least one key. At a jump it takes the later key, and NaN takes the first.
    #[inline(always)]
    pub(super) fn at(times: &[f32], time: f32) -> Self {
        Self::after_keys(times.partition_point(|&key| key <= time), times, time)
    }

    /// The limit as `time` is approached from below.
    pub(super) fn just_before(times: &[f32], time: f32) -> Self {
        Self::after_keys(times.partition_point(|&key| key < time), times, time)
    }

    /// When `passed` keys lie before `time`.
    #[inline(always)]
    pub(super) fn after_keys(passed: usize, times: &[f32], time: f32) -> Self {
        let (from, to) = (passed.saturating_sub(1), passed.min(times.len() - 1));
        let fraction = if from == to { 0.0 } else { (time - times[from]) / (times[to] - times[from]) };
        Self { from, to, fraction }
    }
}

/// Whether two values are the same but for an exporter's rounding.
pub(super) fn is_close(value: &[f32], reference: &[f32]) -> bool {
    let noise = 1e-6 * reference.iter().fold(0.0, |largest: f32, number| largest.max(number.abs()));
    value.iter().zip(reference).all(|(number, reference)| (number - reference).abs() <= noise)
}

impl<'a> Track<'a> {
    /// Keys at `times`, in seconds. They are checked when a [clip](crate::PreparedClip::new) is made of them.
    pub fn new(target: TrackTarget, interpolation: Interpolation, times: &'a [f32], values: &'a [f32]) -> Self {
        Self { target, interpolation, times, values }
    }

    pub(super) fn check(&self, skeleton: &Skeleton) -> Result<(), DataError> {
        let range = self.target.range();
        match self.target.joint() {
            Some(joint) => DataError::check_index("joint", joint, skeleton.joint_count())?,
            None if range.is_empty() => {}
            None => DataError::check_index("morph weight", range.end - 1, skeleton.rest_morph_weights().len())?,
        }
        DataError::check_length("values", self.values.len(), self.times.len().saturating_mul(self.key_len()))?;
        DataError::check_finite("times", self.times)?;
        DataError::check_finite("values", self.values)?;
        match self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            None => Ok(()),
            Some(key) => {
                Err(DataError::new(DataErrorKind::Order, format_args!("key {} is earlier than key {key}", key + 1)))
            }
        }
    }

    pub(super) fn is_cubic(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    pub(super) fn width(&self) -> usize {
        self.target.range().len()
    }

    fn key_len(&self) -> usize {
        self.width() * if self.is_cubic() { 3 } else { 1 }
    }

    /// The value of `key`, without tangents.
    pub(super) fn value(&self, key: usize) -> &'a [f32] {
        self.element(if self.is_cubic() { key * 3 + 1 } else { key })
    }

    fn element(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.width()..][..self.width()]
    }

    /// Whether the value never changes by more than an exporter's rounding.
    pub(super) fn is_constant(&self) -> bool {
        let holds = |key| is_close(self.value(key), self.value(0));
        let is_flat = |index| self.element(index).iter().all(|&slope| slope == 0.0);
        (0..self.times.len()).all(|key| holds(key) && (!self.is_cubic() || is_flat(key * 3) && is_flat(key * 3 + 2)))
    }

    /// Writes the value at `time` over `out`, which is as long as one value.
    pub(super) fn sample(&self, time: f32, out: &mut [f32]) {
        self.interpolate(Between::at(self.times, time), out);
    }

    /// Rotation keys must have unit length already, except in a spline.
    pub(super) fn interpolate(&self, between: Between, out: &mut [f32]) {
        let (from, to) = (self.value(between.from), self.value(between.to));
        if self.is_cubic() {
            self.interpolate_spline(between, out);
        } else if between.fraction == 0.0 || self.interpolation == Interpolation::Step {
            out.copy_from_slice(from);
        } else if self.target.is_rotation() {
            slerp::slerp(Vec4::from_slice(from), Vec4::from_slice(to), between.fraction).write_to_slice(out);
        } else {
            for ((out, from), to) in out.iter_mut().zip(from).zip(to) {
                *out = from + (to - from) * between.fraction;
            }
        }
    }

    fn interpolate_spline(&self, Between { from, to, fraction }: Between, out: &mut [f32]) {
        let interval = self.times[to] - self.times[from];
        let remaining = 1.0 - fraction;
        let ease = fraction * fraction * (3.0 - 2.0 * fraction);
        let leaving = interval * fraction * remaining * remaining;
        let arriving = -interval * fraction * fraction * remaining;
        let values = self.value(from).iter().zip(self.value(to));
        let tangents = self.element(from * 3 + 2).iter().zip(self.element(to * 3));
        for ((out, (start, end)), (out_tangent, in_tangent)) in out.iter_mut().zip(values).zip(tangents) {
            *out = start + (end - start) * ease + out_tangent * leaving + in_tangent * arriving;
        }
        if self.target.is_rotation() {
            slerp::unit(Vec4::from_slice(out)).write_to_slice(out);
        }
    }
}
