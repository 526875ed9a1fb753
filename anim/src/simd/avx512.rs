//! [`Register`] on AVX-512.
//!
//! `Avx512` is private, and is named only by `Detected::run_stage`. So its methods run only after the extensions have
//! been seen. They touch memory through references alone.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};
use rigwork_scene::Mat3x4;

use super::lanes::{BACK, EVEN, FRONT, ODD};
use super::register::pairs_of_half;
use super::{Floats16, Register, Stage, TILE, align_stack};

/// Proof that this CPU has AVX-512F, which brings AVX2 and FMA, and POPCNT.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt")).then_some(Self(()))
    }

    #[inline]
    pub(super) fn run_stage(self, stage: impl Stage) {
        Avx512::apart(
            #[inline(always)]
            || {
                align_stack::<Floats16>();
                stage.run::<Avx512>();
            },
        );
    }
}

/// The first CPUs with AVX-512 slow the whole core down when it is used. None of those has VBMI2.
pub(super) fn keeps_its_clock() -> bool {
    is_x86_feature_detected!("avx512vbmi2")
}

#[inline]
#[target_feature(enable = "avx512f,popcnt")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Avx512(__m512);

// SAFETY: it is sixteen floats and no padding, so all zeros are a value.
unsafe impl Zeroable for Avx512 {}
// SAFETY: likewise, any bits are a value.
unsafe impl Pod for Avx512 {}

/// Calls what needs the extensions, and takes no pointer.
macro_rules! intrinsic {
    ($call:expr) => {
        // SAFETY: these need only AVX-512F and POPCNT, and `Avx512` is used only once they have been detected.
        unsafe { $call }
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx512 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(intrinsic!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(Add, add, _mm512_add_ps);
operator!(Sub, sub, _mm512_sub_ps);
operator!(Mul, mul, _mm512_mul_ps);
operator!(Div, div, _mm512_div_ps);

/// Defines the transposition of a 4x4 matrix, given a shuffle that takes two items from each of two rows.
macro_rules! transposition {
    ($name:ident, $shuffle:ident) => {
        #[inline(always)]
        fn $name([a, b, c, d]: [Avx512; 4]) -> [Avx512; 4] {
            let front_ab = intrinsic!($shuffle::<FRONT>(a.0, b.0));
            let back_ab = intrinsic!($shuffle::<BACK>(a.0, b.0));
            let front_cd = intrinsic!($shuffle::<FRONT>(c.0, d.0));
            let back_cd = intrinsic!($shuffle::<BACK>(c.0, d.0));
            [
                Avx512(intrinsic!($shuffle::<EVEN>(front_ab, front_cd))),
                Avx512(intrinsic!($shuffle::<ODD>(front_ab, front_cd))),
                Avx512(intrinsic!($shuffle::<EVEN>(back_ab, back_cd))),
                Avx512(intrinsic!($shuffle::<ODD>(back_ab, back_cd))),
            ]
        }
    };
}

transposition!(transpose_within_quarters, _mm512_shuffle_ps);
transposition!(transpose_quarters, _mm512_shuffle_f32x4);

/// Hands over the matrices of lane `LANE` of each quarter, given their rows quarter by quarter.
#[inline(always)]
fn hand_over<const LANE: usize>(rows: [Avx512; 3], receive: &mut impl FnMut(usize, Mat3x4)) {
    receive(LANE, matrix_in_quarter::<0>(rows));
    receive(LANE + 4, matrix_in_quarter::<1>(rows));
    receive(LANE + 8, matrix_in_quarter::<2>(rows));
    receive(LANE + 12, matrix_in_quarter::<3>(rows));
}

#[inline(always)]
fn matrix_in_quarter<const QUARTER: i32>([x, y, z]: [Avx512; 3]) -> Mat3x4 {
    let x = intrinsic!(_mm512_extractf32x4_ps::<QUARTER>(x.0));
    let y = intrinsic!(_mm512_extractf32x4_ps::<QUARTER>(y.0));
    let z = intrinsic!(_mm512_extractf32x4_ps::<QUARTER>(z.0));
    Mat3x4 { rows: [cast(x), cast(y), cast(z)] }
}

impl Register for Avx512 {
    const WIDTH: usize = TILE;
    const IS_FUSED: bool = true;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsic!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(intrinsic!(_mm512_fmadd_ps(self.0, factor.0, addend.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(intrinsic!(_mm512_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        let sign_bits = intrinsic!(_mm512_and_si512(_mm512_castps_si512(sign.0), _mm512_set1_epi32(i32::MIN)));
        Self(intrinsic!(_mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(self.0), sign_bits))))
    }

    #[inline(always)]
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(intrinsic!(_mm512_mask_blend_ps(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0), otherwise.0, then.0)))
    }

    #[inline(always)]
    fn keep(self, lanes: u16) -> Self {
        Self(intrinsic!(_mm512_maskz_mov_ps(lanes, self.0)))
    }

    #[inline(always)]
    fn expand_floats(values: &[f32; TILE], lanes: u16) -> Self {
        Self(intrinsic!(_mm512_maskz_expand_ps(lanes, cast::<_, Self>(*values).0)))
    }

    #[inline(always)]
    fn expand_shorts(values: &[i16; TILE], lanes: u16) -> Self {
        let widened = intrinsic!(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(cast(*values))));
        Self(intrinsic!(_mm512_cvtepi32_ps(_mm512_maskz_expand_epi32(lanes, widened))))
    }

    #[inline(always)]
    fn convert_pairs(shorts: &[i16; TILE + 1], _: usize) -> Self {
        let [low, high] = [cast(pairs_of_half(shorts, 0)), cast(pairs_of_half(shorts, 1))];
        Self(intrinsic!(_mm512_cvtepi32_ps(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high))))
    }

    #[inline(always)]
    fn transpose_square(rows: &mut [Self; TILE]) {
        // The square is four by four small ones. Transpose each of those, then move each to its mirror image.
        for band in rows.as_chunks_mut().0 {
            *band = transpose_within_quarters(*band);
        }
        for row in 0..4 {
            [rows[row], rows[row + 4], rows[row + 8], rows[row + 12]] =
                transpose_quarters([rows[row], rows[row + 4], rows[row + 8], rows[row + 12]]);
        }
    }

    #[inline(always)]
    fn split_matrices(rows: &[[Self; 4]; 3], mut receive: impl FnMut(usize, Mat3x4)) {
        let [x, y, z] = [
            transpose_within_quarters(rows[0]),
            transpose_within_quarters(rows[1]),
            transpose_within_quarters(rows[2]),
        ];
        // Spelled out, since a loop is not unrolled, and then takes each matrix through the stack twice.
        hand_over::<0>([x[0], y[0], z[0]], &mut receive);
        hand_over::<1>([x[1], y[1], z[1]], &mut receive);
        hand_over::<2>([x[2], y[2], z[2]], &mut receive);
        hand_over::<3>([x[3], y[3], z[3]], &mut receive);
    }

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        intrinsic!(with_avx512(work))
    }
}
