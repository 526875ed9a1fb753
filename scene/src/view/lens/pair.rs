//! Eight lanes in two 128-bit vectors, for NEON and for WebAssembly's SIMD128.
//!
//! On these, turning a comparison into bits is the slow step, so two vectors are narrowed into one before it.

#![allow(unsafe_code)]

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;

use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Pair(Vec4, Vec4);

macro_rules! operators {
    ($($operator:ident $method:ident;)*) => {$(
        impl $operator for Pair {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

operators! {
    Add add;
    Sub sub;
    Mul mul;
    Div div;
}

impl Lanes for Pair {
    const WIDTH: usize = 8;

    #[inline(always)]
    fn splat(number: f32) -> Self {
        Self(Vec4::splat(number), Vec4::splat(number))
    }

    #[inline(always)]
    fn load(numbers: &[f32]) -> Self {
        Self(Vec4::from_slice(numbers), Vec4::from_slice(&numbers[4..]))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn sqrt(self) -> Self {
        use std::arch::aarch64::vsqrtq_f32;
        let [low, high] = self.vectors();
        // SAFETY: the target has NEON.
        Self::from_vectors(unsafe { [vsqrtq_f32(low), vsqrtq_f32(high)] })
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn less(self, other: Self) -> u64 {
        use std::arch::aarch64::*;
        const BITS: [u16; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
        let [ours, theirs] = [self.vectors(), other.vectors()];
        // SAFETY: the target has NEON, and `BITS` has the eight values that are read.
        unsafe {
            let low = vreinterpretq_u16_u32(vcltq_f32(ours[0], theirs[0]));
            let high = vreinterpretq_u16_u32(vcltq_f32(ours[1], theirs[1]));
            vaddvq_u16(vandq_u16(vuzp1q_u16(low, high), vld1q_u16(BITS.as_ptr()))).into()
        }
    }

    #[cfg(target_arch = "wasm32")]
    #[inline(always)]
    fn sqrt(self) -> Self {
        use std::arch::wasm32::f32x4_sqrt;
        let [low, high] = self.vectors();
        Self::from_vectors([f32x4_sqrt(low), f32x4_sqrt(high)])
    }

    #[cfg(target_arch = "wasm32")]
    #[inline(always)]
    fn less(self, other: Self) -> u64 {
        use std::arch::wasm32::*;
        let [ours, theirs] = [self.vectors(), other.vectors()];
        i16x8_bitmask(i16x8_narrow_i32x4(f32x4_lt(ours[0], theirs[0]), f32x4_lt(ours[1], theirs[1]))).into()
    }
}

#[cfg(target_arch = "aarch64")]
type Vector = std::arch::aarch64::float32x4_t;
#[cfg(target_arch = "wasm32")]
type Vector = std::arch::wasm32::v128;

impl Pair {
    #[inline(always)]
    fn vectors(self) -> [Vector; 2] {
        // SAFETY: both types are eight floats.
        unsafe { std::mem::transmute([self.0, self.1]) }
    }

    #[inline(always)]
    fn from_vectors(vectors: [Vector; 2]) -> Self {
        // SAFETY: both types are eight floats.
        let [low, high]: [Vec4; 2] = unsafe { std::mem::transmute(vectors) };
        Self(low, high)
    }
}
