//! [`Lanes`] on AVX2 and FMA.
//!
//! `Avx2` is private, and is named only by `run_with_avx2`. So its methods run only after `Detected` has seen both
//! extensions. They touch memory through references alone.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::MaybeUninit;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;

use super::{Floats8, Kernel, LANES, Lanes};

/// Proof that this CPU has AVX2 and FMA.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    #[inline]
    pub(super) fn run(self, kernel: impl Kernel) {
        // SAFETY: `self` exists, so `new` found both extensions.
        unsafe { run_with_avx2(kernel) }
    }
}

#[target_feature(enable = "avx2,fma")]
fn run_with_avx2(kernel: impl Kernel) {
    // An aligned local makes the compiler align the stack. Otherwise a spilled register straddles two pages in some
    // runs of a program, and the kernel takes twice as long in those.
    std::hint::black_box(&mut MaybeUninit::<Floats8>::uninit());
    kernel.wide::<Avx2>();
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Calls intrinsics that work on registers only.
macro_rules! intrinsic {
    ($call:expr) => {
        // SAFETY: these need only AVX2 and FMA, and `Avx2` is used only once they have been detected.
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

impl Lanes for Avx2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsic!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn from_array(values: &[f32; LANES]) -> Self {
        Self(cast(*values))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        cast(self.0)
    }

    #[inline(always)]
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self {
        let (low, high) = (cast(*low), cast(*high));
        Self(intrinsic!(_mm256_set_m128(high, low)))
    }

    #[inline(always)]
    fn to_halves(self) -> [[f32; 4]; 2] {
        [cast(intrinsic!(_mm256_castps256_ps128(self.0))), cast(intrinsic!(_mm256_extractf128_ps::<1>(self.0)))]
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
    fn zip_halves(self, other: Self) -> [Self; 2] {
        let low = intrinsic!(_mm256_permute2f128_ps::<0x20>(self.0, other.0));
        let high = intrinsic!(_mm256_permute2f128_ps::<0x31>(self.0, other.0));
        [Self(low), Self(high)]
    }

    #[inline(always)]
    fn shuffle<const MASK: i32>(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_shuffle_ps::<MASK>(self.0, other.0)))
    }
}
