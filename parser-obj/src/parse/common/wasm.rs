//! The masks and conversions of common lines, on WebAssembly. This module is compiled only when the build has SIMD128 on.

use std::arch::wasm32::*;
use std::mem::transmute;

use crate::parse::chunk::{RawCorner, Summary};
use crate::remainder;

pub fn is_supported() -> bool {
    true
}

pub fn summarize(corners: &[RawCorner]) -> Summary {
    let mut largest = u32x4_splat(0);
    let mut difference = largest;
    for &[position, texcoord, normal, line] in corners {
        let corner = u32x4(position, texcoord, normal, line);
        largest = u32x4_max(largest, corner);
        difference = v128_or(difference, v128_xor(corner, u32x4_splat(position)));
    }
    Summary { largest: lanes(largest), difference: lanes(difference) }
}

#[inline(always)]
fn lanes(vector: v128) -> [u32; 4] {
    // SAFETY: both types have 16 bytes, and any bits are a valid array of integers.
    unsafe { transmute(vector) }
}

/// The 64 bytes of a window. Each mask has a bit for each.
#[derive(Clone, Copy)]
pub struct Bytes([v128; 4]);

impl Bytes {
    #[inline(always)]
    pub fn new(bytes: &[u8; 64]) -> Self {
        // SAFETY: the reference covers the 64 bytes that are read, and the read needs no alignment.
        Self(unsafe { bytes.as_ptr().cast::<[v128; 4]>().read_unaligned() })
    }

    #[inline(always)]
    fn mask(self, test: impl Fn(v128) -> v128) -> u64 {
        let quarter = |index: usize| u64::from(u8x16_bitmask(test(self.0[index]))) << (16 * index);
        quarter(0) | quarter(1) | quarter(2) | quarter(3)
    }

    #[inline(always)]
    pub fn places_of(self, byte: u8) -> u64 {
        self.mask(|bytes| equal(bytes, byte))
    }

    #[inline(always)]
    pub fn blanks(self) -> u64 {
        self.mask(|bytes| v128_or(equal(bytes, b' '), equal(bytes, b'\t')))
    }

    #[inline(always)]
    pub fn digits(self) -> u64 {
        // Moves the digits to the bottom of the signed range.
        self.mask(|bytes| i8x16_lt(u8x16_add(bytes, u8x16_splat(0x50)), i8x16_splat(-128 + 10)))
    }
}

#[inline(always)]
fn equal(bytes: v128, byte: u8) -> v128 {
    u8x16_eq(bytes, u8x16_splat(byte))
}

/// Three fields of eight bytes and an empty one, two to a register.
#[inline(always)]
fn load([first, second, third]: [i64; 3]) -> [v128; 2] {
    [i64x2(first, second), i64x2(third, 0)]
}

/// Reverses each field, so that a number that ends there comes first, with its units in front.
#[inline(always)]
fn reverse(fields: v128) -> v128 {
    u8x16_swizzle(fields, u8x16(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8))
}

/// The values of the digits that each field starts with, and the lowest bit of the byte after them.
///
/// The bytes are digits, blanks and the punctuation below `0` as far as that one.
#[inline(always)]
fn leading_digits(fields: v128) -> (v128, v128) {
    let others = i8x16_lt(fields, u8x16_splat(b'0'));
    let borrowed = i64x2_sub(others, i64x2_splat(1));
    (v128_and(v128_and(fields, u8x16_splat(0x0F)), v128_andnot(borrowed, others)), v128_andnot(others, borrowed))
}

/// The number in each of four fields of digits, units first.
#[inline(always)]
fn digit_values(low: v128, high: v128) -> v128 {
    let fours = |digits| {
        // The product's high byte is the units and ten times the tens.
        let pairs = u16x8_shr(i16x8_mul(digits, i16x8_splat(1 << 8 | 10)), 8);
        i32x4_dot_i16x8(pairs, i32x4_splat(100 << 16 | 1))
    };
    i32x4_dot_i16x8(i16x8_narrow_i32x4(fours(low), fours(high)), i32x4_splat(10_000 << 16 | 1))
}

/// The corner whose indices end where each of `fields`, eight bytes of text, does.
#[inline(always)]
pub fn corner(fields: [i64; 3], line: u32) -> RawCorner {
    let [low, high] = load(fields);
    let indices = digit_values(leading_digits(reverse(low)).0, leading_digits(reverse(high)).0);
    lanes(u32x4_replace_lane::<3>(indices, line))
}

/// Three numbers, as `f64`.
#[derive(Clone, Copy)]
pub struct Numbers([v128; 2]);

impl Numbers {
    /// From the eight bytes of text before the point of each, and the eight after it.
    #[inline(always)]
    pub fn new(wholes: [i64; 3], fractions: [i64; 3]) -> Self {
        let [wholes, fractions] = [load(wholes), load(fractions)];
        Self([convert_two(wholes[0], fractions[0]), convert_two(wholes[1], fractions[1])])
    }

    #[inline(always)]
    pub fn exact(self) -> [f64; 3] {
        let [low, high] = self.0;
        [f64x2_extract_lane::<0>(low), f64x2_extract_lane::<1>(low), f64x2_extract_lane::<0>(high)]
    }

    #[inline(always)]
    fn singles(self) -> v128 {
        i64x2_shuffle::<0, 2>(f32x4_demote_f64x2_zero(self.0[0]), f32x4_demote_f64x2_zero(self.0[1]))
    }

    #[inline(always)]
    pub fn rounded(self) -> [f32; 3] {
        let [x, y, z, _] = lanes(self.singles());
        [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
    }

    #[inline(always)]
    pub fn is_far(self) -> bool {
        v128_any_true(f32x4_ge(f32x4_abs(self.singles()), f32x4_splat(remainder::FAR)))
    }
}

#[inline(always)]
fn convert_two(wholes: v128, fractions: v128) -> v128 {
    let wholes = reverse(wholes);
    let (whole_digits, first_other) = leading_digits(wholes);
    let values = digit_values(whole_digits, reverse(leading_digits(fractions).0));
    let whole = f64x2_convert_low_i32x4(values);
    let fraction = f64x2_convert_low_i32x4(i64x2_shuffle::<1, 1>(values, values));
    let scale = f64x2_splat(1e8);
    let magnitude = f64x2_div(f64x2_add(f64x2_mul(whole, scale), fraction), scale);
    // Negating a single bit sets all those above it.
    let minus = v128_and(equal(wholes, b'-'), first_other);
    v128_or(magnitude, v128_and(i64x2_neg(minus), i64x2_splat(i64::MIN)))
}
