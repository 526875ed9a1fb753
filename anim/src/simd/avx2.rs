//! [`Register`] and [`Lanes`] on AVX2 and FMA.
//!
//! `Avx2` is private, and is named only by the methods of `Detected`. So its methods run only after the extensions have
//! been seen. They touch memory through references alone.

#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast, cast_ref};

use super::expansions::{EXPANSIONS, SHORT_SHUFFLES};
use super::lanes::transposes_by_lanes;
use super::register::pairs_of_half;
use super::{Floats8, Kernel, LANES, Lanes, Register, Stage, TILE, align_stack};

/// Proof that this CPU has AVX2, FMA, POPCNT, BMI1 and BMI2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        has_all.then_some(Self(()))
    }

    #[inline]
    pub(super) fn run(self, kernel: impl Kernel) {
        Avx2::apart(
            #[inline(always)]
            || {
                align_stack::<Floats8>();
                kernel.wide::<Avx2>();
            },
        );
    }

    #[inline]
    pub(super) fn run_stage(self, stage: impl Stage) {
        Avx2::apart(
            #[inline(always)]
            || {
                align_stack::<Floats8>();
                stage.run::<Avx2>();
            },
        );
    }
}

/// By a number of bytes, the shuffle that shifts each word so far to the left.
const WORD_SHIFTS: [[u8; 32]; 4] = {
    /// This index gives a zero.
    const ZERO: u8 = 0x80;
    let mut table = [[ZERO; 32]; 4];
    let mut entry = 0;
    while entry < 4 * 32 {
        let (shift, byte) = (entry / 32, entry % 32);
        if byte % 4 >= shift {
            // Each half of a register is shuffled by itself.
            table[shift][byte] = ((byte - shift) % 16) as u8;
        }
        entry += 1;
    }
    table
};

#[inline]
#[target_feature(enable = "avx2,fma,popcnt,bmi1,bmi2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// `_mm256_shuffle_epi8`, which the compiler cannot turn into another instruction.
#[inline]
#[target_feature(enable = "avx2")]
fn shuffle_bytes(bytes: __m256i, sources: __m256i) -> __m256i {
    let shuffled;
    // SAFETY: the instruction is part of AVX2, and touches only the registers named.
    unsafe {
        asm!(
            "vpshufb {}, {}, {}",
            lateout(ymm_reg) shuffled,
            in(ymm_reg) bytes,
            in(ymm_reg) sources,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    shuffled
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2(__m256);

/// Calls what needs the extensions, and takes no pointer.
macro_rules! intrinsic {
    ($call:expr) => {
        // SAFETY: these need only AVX2, FMA, POPCNT, BMI1 and BMI2, and `Avx2` is used only once they have been detected.
        unsafe { $call }
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(intrinsic!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(Add, add, _mm256_add_ps);
operator!(Sub, sub, _mm256_sub_ps);
operator!(Mul, mul, _mm256_mul_ps);
operator!(Div, div, _mm256_div_ps);

impl Register for Avx2 {
    const WIDTH: usize = LANES;
    const IS_FUSED: bool = true;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsic!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(intrinsic!(_mm256_fmadd_ps(self.0, factor.0, addend.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(intrinsic!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        Self(intrinsic!(_mm256_xor_ps(self.0, _mm256_and_ps(sign.0, _mm256_set1_ps(-0.0)))))
    }

    #[inline(always)]
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(intrinsic!(_mm256_blendv_ps(otherwise.0, then.0, _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0))))
    }

    #[inline(always)]
    fn keep(self, lanes: u16) -> Self {
        // The table is negative outside the set, and a blend looks only at sign bits.
        let outside = cast(EXPANSIONS[usize::from(lanes as u8)]);
        Self(intrinsic!(_mm256_blendv_ps(self.0, _mm256_setzero_ps(), outside)))
    }

    #[inline(always)]
    fn expand_floats(values: &[f32; TILE], lanes: u16) -> Self {
        let first = cast(cast_ref::<_, [[f32; LANES]; 2]>(values)[0]);
        let sources = cast(EXPANSIONS[usize::from(lanes as u8)]);
        Self(intrinsic!(_mm256_permutevar8x32_ps(first, sources))).keep(lanes)
    }

    #[inline(always)]
    fn expand_shorts(values: &[i16; TILE], lanes: u16) -> Self {
        let first = cast(cast_ref::<_, [[i16; LANES]; 2]>(values)[0]);
        let sources = cast(SHORT_SHUFFLES[usize::from(lanes as u8)]);
        Self(intrinsic!(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(first), sources))))
    }

    #[inline(always)]
    fn convert_pairs(shorts: &[i16; TILE + 1], register: usize) -> Self {
        let pairs = cast(pairs_of_half(shorts, register));
        Self(intrinsic!(_mm256_cvtepi32_ps(pairs)))
    }

    /// A shift would compete with the conversions and products around it for the same units of the CPU.
    #[inline(always)]
    fn convert_shifted(words: &[i32; TILE], register: usize, bytes: usize) -> Self {
        let words = cast(cast_ref::<_, [[i32; LANES]; 2]>(words)[register % 2]);
        let shifted = if bytes == 0 { words } else { intrinsic!(shuffle_bytes(words, cast(WORD_SHIFTS[bytes]))) };
        Self(intrinsic!(_mm256_cvtepi32_ps(shifted)))
    }

    transposes_by_lanes!();

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        intrinsic!(with_avx2(work))
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn load(Floats8(values): &Floats8) -> Self {
        Self(cast(*values))
    }

    #[inline(always)]
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self {
        let low = cast(*low);
        let high = cast(*high);
        Self(intrinsic!(_mm256_set_m128(high, low)))
    }

    #[inline(always)]
    fn to_halves(self) -> [[f32; 4]; 2] {
        [cast(intrinsic!(_mm256_castps256_ps128(self.0))), cast(intrinsic!(_mm256_extractf128_ps::<1>(self.0)))]
    }

    #[inline(always)]
    fn zip_halves(self, other: Self) -> [Self; 2] {
        // Each digit of the mask picks a half: 0 and 1 are those of `self`, and 2 and 3 those of `other`.
        let low = intrinsic!(_mm256_permute2f128_ps::<0x20>(self.0, other.0));
        let high = intrinsic!(_mm256_permute2f128_ps::<0x31>(self.0, other.0));
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn shuffle<const MASK: i32>(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_shuffle_ps::<MASK>(self.0, other.0)))
    }
}
