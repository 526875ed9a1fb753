//! The types that accessors can be read as.

use crate::ComponentType;
use crate::arch::Plain;

/// `f32`, `u8`, `u16` or `u32`, or an array of one of them. It cannot be implemented elsewhere.
///
/// Integers become `f32` by normalising if the accessor says so, and else by their value. Reading as an integer gives
/// the stored value, and fails for one that does not fit.
pub trait Element: Parts {}

impl<T: Parts> Element for T {}

/// An element as numbers.
pub trait Parts: Plain {
    /// The type of each number.
    type Number: Number;
    /// How many there are.
    const COUNT: usize;
    /// Makes an element from the number at each index.
    fn from_fn(number: impl FnMut(usize) -> Self::Number) -> Self;
    /// Cuts packed components into those of each element. Unlike `chunks_exact`, it has their count as a constant.
    fn split<C>(components: &[C]) -> impl Iterator<Item = &[C]>;
}

/// A number that stored components convert to.
pub trait Number: Plain + Default {
    /// The stored type that needs no conversion.
    const STORED: ComponentType;
    /// Converts an integer. If `one` is given, the accessor is normalised and that integer stands for 1.
    fn from_integer(value: i64, one: Option<f32>) -> Option<Self>;
    /// Converts a float.
    fn from_float(value: f32) -> Option<Self>;
}

impl<T: Number> Parts for T {
    type Number = T;
    const COUNT: usize = 1;

    #[inline(always)]
    fn from_fn(mut number: impl FnMut(usize) -> T) -> T {
        number(0)
    }

    #[inline(always)]
    fn split<C>(components: &[C]) -> impl Iterator<Item = &[C]> {
        components.iter().map(std::slice::from_ref)
    }
}

impl<T: Number, const N: usize> Parts for [T; N] {
    type Number = T;
    const COUNT: usize = N;

    #[inline(always)]
    fn from_fn(number: impl FnMut(usize) -> T) -> Self {
        std::array::from_fn(number)
    }

    #[inline(always)]
    fn split<C>(components: &[C]) -> impl Iterator<Item = &[C]> {
        components.as_chunks::<N>().0.iter().map(|element| element.as_slice())
    }
}

impl Number for f32 {
    const STORED: ComponentType = ComponentType::F32;

    #[inline(always)]
    fn from_integer(value: i64, one: Option<f32>) -> Option<Self> {
        // A signed type has one more step below zero than above it.
        Some(one.map_or(value as f32, |one| (value as f32 / one).max(-1.0)))
    }

    #[inline(always)]
    fn from_float(value: f32) -> Option<Self> {
        Some(value)
    }
}

macro_rules! integers {
    ($($integer:ty => $stored:ident),+) => {$(
        impl Number for $integer {
            const STORED: ComponentType = ComponentType::$stored;

            #[inline(always)]
            fn from_integer(value: i64, _: Option<f32>) -> Option<Self> {
                value.try_into().ok()
            }

            #[inline(always)]
            fn from_float(value: f32) -> Option<Self> {
                Self::from_integer(value as i64, None).filter(|&whole| whole as f32 == value)
            }
        }
    )+};
}

integers!(u8 => U8, u16 => U16, u32 => U32);
