//! What a reader accepts.

/// Limits and tolerances for reading. The default is strict RFC 8259, nested at most 128 deep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    pub(crate) max_depth: usize,
    pub(crate) non_finite: bool,
    pub(crate) half_surrogates: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_depth: 128, non_finite: false, half_surrogates: false }
    }
}

impl Options {
    /// Sets how many arrays and objects may be open at once.
    #[must_use]
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Accepts `NaN`, `Infinity` and `inf`, in any letter case and with an optional minus, as numbers.
    ///
    /// They are not JSON, but Python and C programs write them.
    #[must_use]
    pub fn allow_non_finite(self, non_finite: bool) -> Self {
        Self { non_finite, ..self }
    }

    /// Reads an escape for half of a surrogate pair as U+FFFD.
    ///
    /// It is no character, but the grammar allows it, and JavaScript writes one where a string was cut inside an emoji.
    #[must_use]
    pub fn allow_half_surrogates(self, half_surrogates: bool) -> Self {
        Self { half_surrogates, ..self }
    }
}
