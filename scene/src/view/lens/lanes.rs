//! The few operations that measuring needs, on one number or on a vector of them.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;

pub(super) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const WIDTH: usize;

    fn splat(number: f32) -> Self;
    /// The first [`WIDTH`](Self::WIDTH) of `numbers`.
    fn load(numbers: &[f32]) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn max(self, other: Self) -> Self;
    /// A bit for each lane that is less than `other`'s.
    fn less(self, other: Self) -> u64;
}

impl Lanes for f32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(number: f32) -> Self {
        number
    }

    #[inline(always)]
    fn load(numbers: &[f32]) -> Self {
        numbers[0]
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn less(self, other: Self) -> u64 {
        u64::from(self < other)
    }
}

impl Lanes for Vec4 {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn splat(number: f32) -> Self {
        Self::splat(number)
    }

    #[inline(always)]
    fn load(numbers: &[f32]) -> Self {
        Self::from_slice(numbers)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.map(f32::sqrt)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn less(self, other: Self) -> u64 {
        self.cmplt(other).bitmask().into()
    }
}
