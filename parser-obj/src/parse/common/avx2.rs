//! The masks and conversions of common lines, on AVX2.

use std::arch::x86_64::*;

use crate::parse::chunk::{RawCorner, Summary};
use crate::remainder;

/// The grammar is compiled with the instructions for bit masks too.
pub fn is_supported() -> bool {
    let has_bit_tricks = is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    is_x86_feature_detected!("avx2") && has_bit_tricks
}

#[target_feature(enable = "avx2")]
pub fn summarize(corners: &[RawCorner]) -> Summary {
    let mut largest = _mm_setzero_si128();
    let mut difference = _mm_setzero_si128();
    for &[position, texcoord, normal, line] in corners {
        let corner = _mm_setr_epi32(position as i32, texcoord as i32, normal as i32, line as i32);
        largest = _mm_max_epu32(largest, corner);
        difference = _mm_or_si128(difference, _mm_xor_si128(corner, _mm_broadcastd_epi32(corner)));
    }
    Summary { largest: lanes(largest), difference: lanes(difference) }
}

#[inline]
fn lanes(vector: __m128i) -> [u32; 4] {
    // SAFETY: both types have 16 bytes, and any bits are a valid array of integers.
    unsafe { std::mem::transmute(vector) }
}

/// The 64 bytes of a window. Each mask has a bit for each.
#[derive(Clone, Copy)]
pub struct Bytes {
    halves: [__m256i; 2],
}

impl Bytes {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn new(bytes: &[u8; 64]) -> Self {
        // SAFETY: the reference covers the 64 bytes that are read, and the read needs no alignment.
        Self { halves: unsafe { bytes.as_ptr().cast::<[__m256i; 2]>().read_unaligned() } }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn mask(self, test: impl Fn(__m256i) -> __m256i) -> u64 {
        let low = _mm256_movemask_epi8(test(self.halves[0])) as u32;
        let high = _mm256_movemask_epi8(test(self.halves[1])) as u32;
        u64::from(low) | u64::from(high) << 32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn places_of(self, byte: u8) -> u64 {
        self.mask(|half| equal(half, byte))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn blanks(self) -> u64 {
        self.mask(|half| _mm256_or_si256(equal(half, b' '), equal(half, b'\t')))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn digits(self) -> u64 {
        self.mask(|half| is_digit(half))
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn equal(bytes: __m256i, byte: u8) -> __m256i {
    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8))
}

#[inline]
#[target_feature(enable = "avx2")]
fn is_digit(bytes: __m256i) -> __m256i {
    // Moves the digits to the bottom of the signed range.
    _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + 10), _mm256_add_epi8(bytes, _mm256_set1_epi8(0x50)))
}

/// In each 64-bit lane, all bits before the first byte that is no digit, and the lowest bit of that byte.
///
/// The bytes are digits, blanks and the punctuation below `0` as far as that first one.
#[inline]
#[target_feature(enable = "avx2")]
fn leading_digits(bytes: __m256i) -> (__m256i, __m256i) {
    let others = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), bytes);
    let borrowed = _mm256_add_epi64(others, _mm256_set1_epi64x(-1));
    (_mm256_andnot_si256(others, borrowed), _mm256_andnot_si256(borrowed, others))
}

/// Reverses each 64-bit lane, so that a number that ends there comes first, with its units in front.
#[inline]
#[target_feature(enable = "avx2")]
fn reverse(bytes: __m256i) -> __m256i {
    let low = 0x0001_0203_0405_0607;
    let high = 0x0809_0A0B_0C0D_0E0F;
    _mm256_shuffle_epi8(bytes, _mm256_setr_epi64x(low, high, low, high))
}

/// The value of each 64-bit lane's digits within `keep`, units first.
#[inline]
#[target_feature(enable = "avx2")]
fn digit_values(bytes: __m256i, keep: __m256i) -> __m128i {
    let digits = _mm256_and_si256(_mm256_and_si256(bytes, _mm256_set1_epi8(0x0F)), keep);
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
    let quads = _mm256_madd_epi16(pairs, _mm256_set1_epi32(100 << 16 | 1));
    let packed = _mm_packus_epi32(_mm256_castsi256_si128(quads), _mm256_extracti128_si256::<1>(quads));
    _mm_madd_epi16(packed, _mm_set1_epi32(10_000 << 16 | 1))
}

/// The corner whose indices end where each of `fields`, eight bytes of text, does.
#[inline]
#[target_feature(enable = "avx2")]
pub fn corner(fields: [i64; 3], line: u32) -> RawCorner {
    let bytes = reverse(_mm256_setr_epi64x(fields[0], fields[1], fields[2], 0));
    let indices = digit_values(bytes, leading_digits(bytes).0);
    lanes(_mm_insert_epi32::<3>(indices, line as i32))
}

/// Three numbers, as `f64`.
#[derive(Clone, Copy)]
pub struct Numbers(__m256d);

impl Numbers {
    /// From the eight bytes of text before the point of each, and the eight after it.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn new(wholes: [i64; 3], fractions: [i64; 3]) -> Self {
        let wholes = reverse(_mm256_setr_epi64x(wholes[0], wholes[1], wholes[2], 0));
        let fractions = _mm256_setr_epi64x(fractions[0], fractions[1], fractions[2], 0);
        let (whole_digits, first_other) = leading_digits(wholes);
        let whole = _mm256_cvtepi32_pd(digit_values(wholes, whole_digits));
        let fraction = _mm256_cvtepi32_pd(digit_values(reverse(fractions), reverse(leading_digits(fractions).0)));
        let scale = _mm256_set1_pd(1e8);
        let magnitude = _mm256_div_pd(_mm256_add_pd(_mm256_mul_pd(whole, scale), fraction), scale);
        let minus = _mm256_and_si256(equal(wholes, b'-'), first_other);
        let sign = _mm256_and_si256(_mm256_sub_epi64(_mm256_setzero_si256(), minus), _mm256_set1_epi64x(i64::MIN));
        Self(_mm256_or_pd(magnitude, _mm256_castsi256_pd(sign)))
    }

    #[inline]
    pub fn exact(self) -> [f64; 3] {
        // SAFETY: both types have 32 bytes, and any bits are a valid array of floats.
        let [x, y, z, _]: [f64; 4] = unsafe { std::mem::transmute(self.0) };
        [x, y, z]
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn rounded(self) -> [f32; 3] {
        let [x, y, z, _] = lanes(_mm_castps_si128(_mm256_cvtpd_ps(self.0)));
        [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn is_far(self) -> bool {
        let magnitudes = _mm_andnot_ps(_mm_set1_ps(-0.0), _mm256_cvtpd_ps(self.0));
        _mm_movemask_ps(_mm_cmpge_ps(magnitudes, _mm_set1_ps(remainder::FAR))) != 0
    }
}
