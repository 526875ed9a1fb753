//! [`Register`] and [`Lanes`] on two of glam's 128-bit vectors.
//!
//! Only glam's arithmetic on single lanes is used, which rounds alike on every CPU. Moving values between lanes rounds
//! nothing, so `arch` does that with each CPU's own instructions.

#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"), path = "neon.rs")]
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
mod arch;

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};
use glam::{IVec4, UVec4, Vec4};

use super::lanes::transposes_by_lanes;
use super::register::pairs_of_half;
use super::{Floats8, Kernel, LANES, Lanes, Register, Stage, TILE, expansions};

#[inline(never)]
pub(super) fn run<const FUSED: bool>(kernel: impl Kernel) {
    kernel.wide::<Portable<FUSED>>();
}

#[inline(never)]
pub(super) fn run_stage<const FUSED: bool>(stage: impl Stage) {
    stage.run::<Portable<FUSED>>();
}

/// With `FUSED` a product and a sum round once, and the bits are no longer those of other CPUs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Portable<const FUSED: bool>([Vec4; 2]);

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<const FUSED: bool> $name for Portable<FUSED> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl<const FUSED: bool> Register for Portable<FUSED> {
    const WIDTH: usize = LANES;
    const IS_FUSED: bool = FUSED;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([Vec4::splat(value), Vec4::splat(value)])
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        if FUSED {
            Self([self.0[0].mul_add(factor.0[0], addend.0[0]), self.0[1].mul_add(factor.0[1], addend.0[1])])
        } else {
            self * factor + addend
        }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self([arch::sqrt(self.0[0]), arch::sqrt(self.0[1])])
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        let flip = |value: Vec4, sign: Vec4| cast(cast::<_, UVec4>(value) ^ (cast::<_, UVec4>(sign) & (1 << 31)));
        Self([flip(self.0[0], sign.0[0]), flip(self.0[1], sign.0[1])])
    }

    #[inline(always)]
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let low = Vec4::select(self.0[0].cmplt(limit.0[0]), then.0[0], otherwise.0[0]);
        let high = Vec4::select(self.0[1].cmplt(limit.0[1]), then.0[1], otherwise.0[1]);
        Self([low, high])
    }

    /// One instruction here, with the same rule for NaN.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self([arch::min(self.0[0], other.0[0]), arch::min(self.0[1], other.0[1])])
    }

    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self([arch::max(self.0[0], other.0[0]), arch::max(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn keep(self, lanes: u16) -> Self {
        cast(expansions::keep(cast(self), lanes as u8))
    }

    #[inline(always)]
    fn expand_floats(values: &[f32; TILE], lanes: u16) -> Self {
        Self(arch::expand_floats(values, lanes as u8))
    }

    #[inline(always)]
    fn expand_shorts(values: &[i16; TILE], lanes: u16) -> Self {
        Self(arch::expand_shorts(values, lanes as u8))
    }

    #[inline(always)]
    fn convert_pairs(shorts: &[i16; TILE + 1], register: usize) -> Self {
        let [low, high]: [IVec4; 2] = cast(pairs_of_half(shorts, register));
        Self([low.as_vec4(), high.as_vec4()])
    }

    transposes_by_lanes!();

    #[inline]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl<const FUSED: bool> Lanes for Portable<FUSED> {
    #[inline(always)]
    fn load(Floats8(values): &Floats8) -> Self {
        Self([Vec4::from_slice(&values[..4]), Vec4::from_slice(&values[4..])])
    }

    #[inline(always)]
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self {
        Self([Vec4::from_array(*low), Vec4::from_array(*high)])
    }

    #[inline(always)]
    fn to_halves(self) -> [[f32; 4]; 2] {
        [self.0[0].to_array(), self.0[1].to_array()]
    }

    #[inline(always)]
    fn zip_halves(self, other: Self) -> [Self; 2] {
        [Self([self.0[0], other.0[0]]), Self([self.0[1], other.0[1]])]
    }

    #[inline(always)]
    fn shuffle<const MASK: i32>(self, other: Self) -> Self {
        let mask = MASK as usize;
        let pick = |a: Vec4, b: Vec4| Vec4::new(a[mask & 3], a[mask >> 2 & 3], b[mask >> 4 & 3], b[mask >> 6 & 3]);
        Self([pick(self.0[0], other.0[0]), pick(self.0[1], other.0[1])])
    }

    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    #[inline(always)]
    fn split_vectors(vectors: &[[f32; 3]; LANES]) -> [Self; 3] {
        let [low, high]: &[_; 2] = bytemuck::cast_ref(vectors);
        let [low, high] = [arch::split_vectors(low), arch::split_vectors(high)];
        [Self([low[0], high[0]]), Self([low[1], high[1]]), Self([low[2], high[2]])]
    }

    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    #[inline(always)]
    fn join_vectors([x, y, z]: [Self; 3], out: &mut [[f32; 3]; LANES]) {
        let [low, high]: &mut [_; 2] = bytemuck::cast_mut(out);
        arch::join_vectors([x.0[0], y.0[0], z.0[0]], low);
        arch::join_vectors([x.0[1], y.0[1], z.0[1]], high);
    }
}
