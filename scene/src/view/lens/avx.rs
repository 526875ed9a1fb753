//! Eight lanes, for x86-64 CPUs that have AVX.
//!
//! [`Eight`] is private to this module and is used only below [`measure`]'s check, so wherever one of its methods runs,
//! the CPU has AVX.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use super::{BlockRanges, Lanes, Lens, Measures};
use crate::digest::BlockSpheres;

/// `None` when the CPU has no AVX.
#[inline]
pub(super) fn measure(lens: &Lens, spheres: &BlockSpheres, ranges: &BlockRanges) -> Option<Measures> {
    #[target_feature(enable = "avx")]
    fn with_avx(lens: &Lens, spheres: &BlockSpheres, ranges: &BlockRanges) -> Measures {
        lens.measure_with::<Eight>(spheres, ranges)
    }
    // SAFETY: the CPU has AVX, as was just checked.
    is_x86_feature_detected!("avx").then(|| unsafe { with_avx(lens, spheres, ranges) })
}

#[derive(Clone, Copy)]
struct Eight(__m256);

macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident;)*) => {$(
        impl $operator for Eight {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the CPU has AVX; see the module's comment.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}

operators! {
    Add add _mm256_add_ps;
    Sub sub _mm256_sub_ps;
    Mul mul _mm256_mul_ps;
    Div div _mm256_div_ps;
}

impl Lanes for Eight {
    const WIDTH: usize = 8;

    #[inline(always)]
    fn splat(number: f32) -> Self {
        // SAFETY: the CPU has AVX; see the module's comment.
        Self(unsafe { _mm256_set1_ps(number) })
    }

    #[inline(always)]
    fn load(numbers: &[f32]) -> Self {
        Self(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&numbers[..Self::WIDTH])))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: the CPU has AVX; see the module's comment.
        Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: the CPU has AVX; see the module's comment.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // SAFETY: the CPU has AVX; see the module's comment.
        Self(unsafe { _mm256_max_ps(self.0, other.0) })
    }

    #[inline(always)]
    fn less(self, other: Self) -> u64 {
        // SAFETY: the CPU has AVX; see the module's comment.
        u64::from(unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) } as u8)
    }
}
