//! The multiples of a power of two, which the exponential filter stores as small whole numbers.

use crate::asset::attribute::Storage;
use crate::export::elements::{Elements, Filter};

/// The filter's exponents.
const EXPONENTS: std::ops::RangeInclusive<i32> = -100..=100;
/// A word of the filter has a signed multiple in this many bits, and the exponent above it.
const MULTIPLE_BITS: i32 = 24;
const LARGEST_MULTIPLE: f32 = ((1 << (MULTIPLE_BITS - 1)) - 1) as f32;

// Where an `f32` keeps its exponent, and what is added to that.
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: i32 = f32::MAX_EXP - 1;

/// A finer grid is less than a coarser one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Grid {
    exponent: i32,
}

impl Grid {
    /// The coarsest grid that has at least two to the power of `bits` steps across `length`. A length that says
    /// nothing, such as zero, gives the coarsest of all, so that any other is chosen over it.
    pub fn across(length: f32, bits: u32) -> Self {
        let exponent = if length.is_normal() { floor_log2(length) - bits as i32 } else { *EXPONENTS.end() };
        Self { exponent: exponent.clamp(*EXPONENTS.start(), *EXPONENTS.end()) }
    }

    pub fn step(self) -> f32 {
        self.or_finest().power_of_two()
    }

    /// Where no length has said anything, nothing may be lost.
    fn or_finest(self) -> Self {
        if self.exponent == *EXPONENTS.end() { Self { exponent: *EXPONENTS.start() } } else { self }
    }

    fn power_of_two(self) -> f32 {
        f32::from_bits(((self.exponent + EXPONENT_BIAS) as u32) << FRACTION_BITS)
    }

    /// The grid for one number. One that is too large for this grid is kept almost as the float that it is.
    fn for_number(self, number: f32) -> Self {
        let mut grid = self.or_finest();
        if number.abs() > LARGEST_MULTIPLE * grid.power_of_two() {
            // One bit is the sign, one the leading digit, and one is room to round up.
            grid.exponent = (floor_log2(number) - (MULTIPLE_BITS - 3)).min(*EXPONENTS.end());
        }
        grid
    }

    fn multiple(self, number: f32) -> (f32, Self) {
        let grid = self.for_number(number);
        ((number / grid.power_of_two()).round().clamp(-LARGEST_MULTIPLE, LARGEST_MULTIPLE), grid)
    }

    pub fn round(self, numbers: &mut [f32]) {
        for number in numbers {
            let (multiple, grid) = self.multiple(*number);
            *number = multiple * grid.power_of_two() + 0.0;
        }
    }

    /// `numbers`, rounded, in the filter's form: an exponent in the top byte, and a signed multiple below.
    pub fn elements(self, numbers: &[f32], width: usize) -> Elements {
        let word = |&number: &f32| {
            let (multiple, grid) = self.multiple(number);
            (multiple as i32 & ((1 << MULTIPLE_BITS) - 1) | grid.exponent << MULTIPLE_BITS).to_le_bytes()
        };
        let bytes = numbers.iter().flat_map(word).collect();
        Elements { bytes, stride: 4 * width, storage: Storage::FLOAT, width, filter: Some(Filter::Exponential) }
    }
}

fn floor_log2(number: f32) -> i32 {
    (number.abs().to_bits() >> FRACTION_BITS) as i32 - EXPONENT_BIAS
}
