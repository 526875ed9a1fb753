//! What can go wrong when driving a character.

use std::fmt::{self, Write};

/// A request that an [`Animator`](crate::Animator) cannot meet. The call that gave it changed nothing, unless its
/// documentation says otherwise.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AnimatorError {
    kind: AnimatorErrorKind,
    message: Box<str>,
}

/// The sort of fault behind an [`AnimatorError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnimatorErrorKind {
    /// A name, index or id names nothing. The message lists what does exist.
    NotFound,
    /// The clip has to be playing for this.
    NotPlaying,
    /// A number is not finite or out of range, or the arguments do not fit together.
    Invalid,
    /// The instance or saved state belongs to another model or rig.
    OtherRig,
}

pub(crate) type Result<T, E = AnimatorError> = std::result::Result<T, E>;

/// More names than this would bury the message.
const NAMES_LISTED: usize = 200;

impl AnimatorError {
    /// The sort of fault.
    pub fn kind(&self) -> AnimatorErrorKind {
        self.kind
    }

    #[cold]
    pub(crate) fn new(kind: AnimatorErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string().into() }
    }

    #[cold]
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(AnimatorErrorKind::Invalid, message)
    }

    /// Says where the fault is.
    #[cold]
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }

    /// Says that there is no `noun` called `wanted`, and lists the `names` with their indices.
    #[cold]
    pub(crate) fn not_found<'a>(
        noun: &str,
        wanted: impl fmt::Display,
        mut names: impl Iterator<Item = (usize, &'a str)>,
    ) -> Self {
        let mut listed = String::new();
        for (index, name) in names.by_ref().take(NAMES_LISTED) {
            let separator = if listed.is_empty() { "" } else { ", " };
            // Debug formatting keeps a file's control characters out of the terminal.
            let _ = write!(listed, "{separator}{index} {name:?}");
        }
        let message = match names.count() {
            0 if listed.is_empty() => format!("there is no {noun} {wanted}; there are no {noun}s"),
            0 => format!("there is no {noun} {wanted}; the {noun}s are {listed}"),
            more => format!("there is no {noun} {wanted}; the {noun}s are {listed} and {more} more"),
        };
        Self::new(AnimatorErrorKind::NotFound, message)
    }
}

impl fmt::Display for AnimatorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for AnimatorError {}

/// Passes on `value` if it `is_valid`, which means being what `rule` says.
#[inline]
pub(crate) fn require<T: fmt::Display>(what: &str, value: T, is_valid: bool, rule: &str) -> Result<T> {
    if is_valid { Ok(value) } else { Err(broken_rule(what, value, rule)) }
}

/// Out of line, so that a valid value need not be put on the stack for formatting.
#[cold]
#[inline(never)]
fn broken_rule(what: &str, value: impl fmt::Display, rule: &str) -> AnimatorError {
    AnimatorError::invalid(format_args!("{what} must be {rule}, not {value}"))
}

#[inline]
pub(crate) fn finite(what: &str, value: f32) -> Result<f32> {
    require(what, value, value.is_finite(), "finite")
}

#[inline]
pub(crate) fn finite_vector(what: &str, value: glam::Vec3) -> Result<glam::Vec3> {
    // Zero times an infinity is NaN. One test of the sum is quicker than one for each axis.
    let glam::Vec3 { x, y, z } = value;
    if (x * 0.0 + y * 0.0 + z * 0.0).is_nan() { Err(not_finite(what, x, y, z)) } else { Ok(value) }
}

/// Takes the axes one by one, so that a valid vector need not be put together on the stack.
#[cold]
#[inline(never)]
fn not_finite(what: &str, x: f32, y: f32, z: f32) -> AnimatorError {
    broken_rule(what, glam::Vec3::new(x, y, z), "finite")
}

#[inline]
pub(crate) fn not_negative(what: &str, value: f32) -> Result<f32> {
    require(what, value, value.is_finite() && value >= 0.0, "finite and zero or more")
}

#[inline]
pub(crate) fn fade_time(seconds: f32) -> Result<f32> {
    not_negative("a fade time", seconds)
}

#[inline]
pub(crate) fn unit_weight(value: f32) -> Result<f32> {
    require("a weight", value, (0.0..=1.0).contains(&value), "from 0 to 1")
}
