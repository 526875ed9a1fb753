//! The masks and conversions of common lines, on NEON. This module is compiled only when the target has it.

use std::arch::aarch64::*;
use std::mem::transmute;

use crate::parse::chunk::{RawCorner, Summary};
use crate::remainder;

/// Calls intrinsics that take no pointer.
macro_rules! intrinsic {
    ($call:expr) => {
        // SAFETY: these need only NEON, which the target has.
        unsafe { $call }
    };
}

pub fn is_supported() -> bool {
    true
}

pub fn summarize(corners: &[RawCorner]) -> Summary {
    let mut largest = intrinsic!(vdupq_n_u32(0));
    let mut difference = largest;
    for corner in corners {
        // SAFETY: the target has NEON, and the reference covers the four integers that are read.
        let corner = unsafe { vld1q_u32(corner.as_ptr()) };
        largest = intrinsic!(vmaxq_u32(largest, corner));
        difference = intrinsic!(vorrq_u32(difference, veorq_u32(corner, vdupq_laneq_u32::<0>(corner))));
    }
    Summary { largest: lanes(largest), difference: lanes(difference) }
}

#[inline(always)]
fn lanes(vector: uint32x4_t) -> [u32; 4] {
    // SAFETY: both types are four integers.
    unsafe { transmute(vector) }
}

/// The 64 bytes of a window, with every fourth in one register. Each mask has a bit for each, in the order of the text.
#[derive(Clone, Copy)]
pub struct Bytes(uint8x16x4_t);

impl Bytes {
    #[inline(always)]
    pub fn new(bytes: &[u8; 64]) -> Self {
        // SAFETY: the target has NEON, and the reference covers the 64 bytes that are read.
        Self(unsafe { vld4q_u8(bytes.as_ptr()) })
    }

    #[inline(always)]
    fn mask(self, test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
        let uint8x16x4_t(a, b, c, d) = self.0;
        // Gather the marks of four neighbours in the high nibble of one byte.
        let front = intrinsic!(vsriq_n_u8::<1>(test(b), test(a)));
        let back = intrinsic!(vsriq_n_u8::<1>(test(d), test(c)));
        let high = intrinsic!(vsriq_n_u8::<2>(back, front));
        // Copy that to the low nibble, and keep the middle of each pair of bytes.
        let both = intrinsic!(vreinterpretq_u16_u8(vsriq_n_u8::<4>(high, high)));
        intrinsic!(vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(both))))
    }

    #[inline(always)]
    pub fn places_of(self, byte: u8) -> u64 {
        self.mask(|bytes| equal(bytes, byte))
    }

    #[inline(always)]
    pub fn blanks(self) -> u64 {
        self.mask(|bytes| intrinsic!(vorrq_u8(equal(bytes, b' '), equal(bytes, b'\t'))))
    }

    #[inline(always)]
    pub fn digits(self) -> u64 {
        self.mask(|bytes| intrinsic!(vcltq_u8(vsubq_u8(bytes, vdupq_n_u8(b'0')), vdupq_n_u8(10))))
    }
}

#[inline(always)]
fn equal(bytes: uint8x16_t, byte: u8) -> uint8x16_t {
    intrinsic!(vceqq_u8(bytes, vdupq_n_u8(byte)))
}

/// Three fields of eight bytes and an empty one, two to a register.
#[inline(always)]
fn load([first, second, third]: [i64; 3]) -> [uint8x16_t; 2] {
    // SAFETY: both types have 32 bytes, and any bits are a valid vector.
    unsafe { transmute([first, second, third, 0]) }
}

/// Reverses each field, so that a number that ends there comes first, with its units in front.
#[inline(always)]
fn reverse(fields: uint8x16_t) -> uint8x16_t {
    intrinsic!(vrev64q_u8(fields))
}

/// The values of the digits that each field starts with, and the lowest bit of the byte after them.
///
/// The bytes are digits, blanks and the punctuation below `0` as far as that one.
#[inline(always)]
fn leading_digits(fields: uint8x16_t) -> (uint8x16_t, uint8x16_t) {
    let others = intrinsic!(vcltq_s8(vreinterpretq_s8_u8(fields), vdupq_n_s8(b'0' as i8)));
    let borrowed = intrinsic!(vreinterpretq_u8_u64(vsubq_u64(vreinterpretq_u64_u8(others), vdupq_n_u64(1))));
    intrinsic!((vandq_u8(vandq_u8(fields, vdupq_n_u8(0x0F)), vbicq_u8(borrowed, others)), vbicq_u8(others, borrowed)))
}

/// The number in each of four fields of digits, units first.
#[inline(always)]
fn digit_values(low: uint8x16_t, high: uint8x16_t) -> uint32x4_t {
    let pairs = intrinsic!(vreinterpretq_u16_u8(vmlaq_u8(vuzp1q_u8(low, high), vuzp2q_u8(low, high), vdupq_n_u8(10))));
    // A lane's upper half counts for a power of two, and should for a power of ten. Take off the difference.
    let fours = intrinsic!(vreinterpretq_u32_u16(vmlsq_n_u16(pairs, vshrq_n_u16::<8>(pairs), (1 << 8) - 100)));
    intrinsic!(vmlsq_n_u32(fours, vshrq_n_u32::<16>(fours), (1 << 16) - 10_000))
}

/// The corner whose indices end where each of `fields`, eight bytes of text, does.
#[inline(always)]
pub fn corner(fields: [i64; 3], line: u32) -> RawCorner {
    let [low, high] = load(fields);
    let indices = digit_values(leading_digits(reverse(low)).0, leading_digits(reverse(high)).0);
    lanes(intrinsic!(vsetq_lane_u32::<3>(line, indices)))
}

/// Three numbers, as `f64`.
#[derive(Clone, Copy)]
pub struct Numbers([float64x2_t; 2]);

impl Numbers {
    /// From the eight bytes of text before the point of each, and the eight after it.
    #[inline(always)]
    pub fn new(wholes: [i64; 3], fractions: [i64; 3]) -> Self {
        const SCALE: u32 = 100_000_000;

        let [low, high] = load(wholes);
        let (low_digits, low_signs) = whole_parts(low);
        let (high_digits, high_signs) = whole_parts(high);
        let whole = digit_values(low_digits, high_digits);
        let [low, high] = load(fractions);
        let fraction = digit_values(reverse(leading_digits(low).0), reverse(leading_digits(high).0));

        let low = intrinsic!(vmlal_n_u32(vmovl_u32(vget_low_u32(fraction)), vget_low_u32(whole), SCALE));
        let high = intrinsic!(vmlal_high_n_u32(vmovl_high_u32(fraction), whole, SCALE));
        let finish = |numerators, is_negative| {
            let magnitudes = intrinsic!(vdivq_f64(vcvtq_f64_u64(numerators), vdupq_n_f64(SCALE.into())));
            intrinsic!(vbslq_f64(is_negative, vnegq_f64(magnitudes), magnitudes))
        };
        Self([finish(low, low_signs), finish(high, high_signs)])
    }

    #[inline(always)]
    pub fn exact(self) -> [f64; 3] {
        // SAFETY: both types are four floats.
        let [x, y, z, _]: [f64; 4] = unsafe { transmute(self.0) };
        [x, y, z]
    }

    #[inline(always)]
    fn singles(self) -> float32x4_t {
        intrinsic!(vcvt_high_f32_f64(vcvt_f32_f64(self.0[0]), self.0[1]))
    }

    #[inline(always)]
    pub fn rounded(self) -> [f32; 3] {
        let [x, y, z, _] = lanes(intrinsic!(vreinterpretq_u32_f32(self.singles())));
        [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
    }

    #[inline(always)]
    pub fn is_far(self) -> bool {
        intrinsic!(vmaxvq_f32(vabsq_f32(self.singles()))) >= remainder::FAR
    }
}

/// The digits that two fields end with, units first, and whether a minus stands before them.
#[inline(always)]
fn whole_parts(fields: uint8x16_t) -> (uint8x16_t, uint64x2_t) {
    let reversed = reverse(fields);
    let (digits, first_other) = leading_digits(reversed);
    (digits, intrinsic!(vtstq_u64(vreinterpretq_u64_u8(equal(reversed, b'-')), vreinterpretq_u64_u8(first_other))))
}
