//! The multiples of a power of two, which the exponential filter stores as small whole numbers.

use crate::asset::attribute::Storage;
use crate::export::elements::{Elements, Filter};

/// The filter's exponents.
const EXPONENTS: std::ops::RangeInclusive<i32> = -100..=100;
/// The largest whole number that fits beside an exponent, with its sign.
const LARGEST_MULTIPLE: f32 = ((1 << 23) - 1) as f32;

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
        self.or_finest().exponent_of_two()
    }

    /// Where no length has said anything, nothing may be lost.
    fn or_finest(self) -> Self {
        if self.exponent == *EXPONENTS.end() { Self { exponent: *EXPONENTS.start() } } else { self }
    }

    fn exponent_of_two(self) -> f32 {
        f32::from_bits(((self.exponent + 127) as u32) << 23)
    }

    /// The grid for one number. One that is too large for this grid is kept almost as the float that it is.
    fn for_number(self, number: f32) -> Self {
        let mut grid = self.or_finest();
        if number.abs() > LARGEST_MULTIPLE * grid.exponent_of_two() {
            grid.exponent = (floor_log2(number) - 21).min(*EXPONENTS.end());
        }
        grid
    }

    fn multiple(self, number: f32) -> (f32, Self) {
        let grid = self.for_number(number);
        ((number / grid.exponent_of_two()).round().clamp(-LARGEST_MULTIPLE, LARGEST_MULTIPLE), grid)
    }

    pub fn round(self, numbers: &mut [f32]) {
        for number in numbers {
            let (multiple, grid) = self.multiple(*number);
            *number = multiple * grid.exponent_of_two() + 0.0;
        }
    }

    /// `numbers`, rounded, in the filter's form: an exponent in the top byte, and a signed multiple below.
    pub fn elements(self, numbers: &[f32], width: usize) -> Elements {
        let word = |&number: &f32| {
            let (multiple, grid) = self.multiple(number);
            (multiple as i32 & 0x00FF_FFFF | grid.exponent << 24).to_le_bytes()
        };
        let bytes = numbers.iter().flat_map(word).collect();
        Elements { bytes, stride: 4 * width, storage: Storage::FLOAT, width, filter: Some(Filter::Exponential) }
    }
}

fn floor_log2(number: f32) -> i32 {
    (number.abs().to_bits() >> 23) as i32 - 127
}
