//! The keys of one property, as a caller gives them.

use std::ops::Range;

use rigwork_scene::Interpolation;

use crate::pose::Property;
use crate::{DataError, DataErrorKind, Skeleton};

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

    pub(super) fn property(self) -> Property {
        match self {
            Self::Translation(_) => Property::Translation,
            Self::Rotation(_) => Property::Rotation,
            Self::Scale(_) => Property::Scale,
            Self::MorphWeights { .. } => Property::MorphWeight,
        }
    }

    /// The joint, or the run of morph weights.
    pub(super) fn indices(self) -> Range<usize> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => joint..joint.saturating_add(1),
            Self::MorphWeights { first, count } => first..first.saturating_add(count),
        }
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

impl<'a> Track<'a> {
    /// Keys at `times`, in seconds. They are checked when a [clip](crate::PreparedClip::new) is made of them.
    pub fn new(target: TrackTarget, interpolation: Interpolation, times: &'a [f32], values: &'a [f32]) -> Self {
        Self { target, interpolation, times, values }
    }

    pub(super) fn check(&self, skeleton: &Skeleton) -> Result<(), DataError> {
        let range = self.target.indices();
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

    /// The numbers in one value or tangent.
    pub(super) fn width(&self) -> usize {
        self.target.indices().len() * self.target.property().components()
    }

    fn key_len(&self) -> usize {
        self.width() * if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }
}
