//! A converted JSON number.

/// A JSON number: exact if it was written as an integer that fits 64 bits, else the nearest `f64`.
///
/// A number too large for `f64` is an infinity, as in [`str::parse`]. Numbers compare by value, so `1` equals `1.0`.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub(crate) Repr);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Repr {
    Unsigned(u64),
    Negative(i64),
    Float(f64),
}

/// Above this an `f64` may be a rounded form of what was written.
const EXACT_INTEGER_LIMIT: f64 = (1_u64 << 53) as f64;

impl Number {
    /// The nearest `f64`.
    #[inline]
    pub fn as_f64(self) -> f64 {
        match self.0 {
            Repr::Unsigned(value) => value as f64,
            Repr::Negative(value) => value as f64,
            Repr::Float(value) => value,
        }
    }

    /// The value, if it is a whole number that fits. `100.0` and `1e2` count, below 2^53.
    #[inline]
    pub fn as_u64(self) -> Option<u64> {
        match self.0 {
            Repr::Unsigned(value) => Some(value),
            _ => self.as_i64()?.try_into().ok(),
        }
    }

    /// The value, if it is a whole number that fits. `-100.0` and `-1e2` count, below 2^53 in size.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match self.0 {
            Repr::Unsigned(value) => value.try_into().ok(),
            Repr::Negative(value) => Some(value),
            Repr::Float(value) => {
                (value.abs() < EXACT_INTEGER_LIMIT && value as i64 as f64 == value).then_some(value as i64)
            }
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Repr::Unsigned(left), Repr::Unsigned(right)) => left == right,
            (Repr::Negative(left), Repr::Negative(right)) => left == right,
            (Repr::Float(float), Repr::Unsigned(whole)) | (Repr::Unsigned(whole), Repr::Float(float)) => {
                float == whole as f64 && float as i128 == i128::from(whole)
            }
            (Repr::Float(float), Repr::Negative(whole)) | (Repr::Negative(whole), Repr::Float(float)) => {
                float == whole as f64 && float as i128 == i128::from(whole)
            }
            _ => self.as_f64() == other.as_f64(),
        }
    }
}

impl From<u64> for Number {
    #[inline]
    fn from(value: u64) -> Self {
        Self(Repr::Unsigned(value))
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(value: i64) -> Self {
        Self(u64::try_from(value).map_or(Repr::Negative(value), Repr::Unsigned))
    }
}

impl From<f64> for Number {
    #[inline]
    fn from(value: f64) -> Self {
        Self(Repr::Float(value))
    }
}
