//! What can be wrong with the slices that skeletons, clips and meshes are built from.

use std::fmt;

/// Data that does not fit together, such as a track for a missing joint or an output slice that is too short.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataError {
    kind: DataErrorKind,
    message: Box<str>,
}

/// The sort of fault behind a [`DataError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataErrorKind {
    /// An index names something that does not exist, or a weight is not from 0 to 1.
    OutOfRange,
    /// A slice has the wrong length.
    Length,
    /// A number is NaN or infinite.
    NotFinite,
    /// Key times or a list of vertices go backwards.
    Order,
    /// A joint is its own ancestor.
    Cycle,
    /// A clip, pose, mask or goal was made for another skeleton.
    OtherSkeleton,
}

impl DataError {
    /// The sort of fault. The message says where it is.
    pub fn kind(&self) -> DataErrorKind {
        self.kind
    }

    #[cold]
    pub(crate) fn new(kind: DataErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string().into() }
    }

    /// Names the item of a list that the fault is in.
    #[cold]
    pub(crate) fn within(self, item: &str, index: usize) -> Self {
        Self::new(self.kind, format_args!("{item} {index}: {}", self.message))
    }

    #[inline]
    pub(crate) fn check_index(what: &str, index: usize, count: usize) -> Result<(), Self> {
        if index < count {
            return Ok(());
        }
        Err(Self::new(DataErrorKind::OutOfRange, format_args!("{what} {index} does not exist; there are {count}")))
    }

    #[inline]
    pub(crate) fn check_length(what: &str, length: usize, needed: usize) -> Result<(), Self> {
        if length == needed {
            return Ok(());
        }
        Err(Self::new(DataErrorKind::Length, format_args!("{what}: {length} given, {needed} needed")))
    }

    #[inline]
    pub(crate) fn check_at_least(what: &str, length: usize, needed: usize) -> Result<(), Self> {
        Self::check_length(what, length.min(needed), needed)
    }

    pub(crate) fn check_weight(weight: f32) -> Result<(), Self> {
        if (0.0..=1.0).contains(&weight) {
            return Ok(());
        }
        Err(Self::new(DataErrorKind::OutOfRange, format_args!("a weight must be from 0 to 1, not {weight}")))
    }

    pub(crate) fn check_finite(what: &str, values: &[f32]) -> Result<(), Self> {
        match values.iter().position(|value| !value.is_finite()) {
            None => Ok(()),
            Some(index) => {
                Err(Self::new(DataErrorKind::NotFinite, format_args!("{what}: number {index} is {}", values[index])))
            }
        }
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for DataError {}
