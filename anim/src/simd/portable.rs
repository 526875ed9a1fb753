//! [`Lanes`] on two of glam's 128-bit vectors.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;
use glam::{UVec4, Vec4};

use super::{Kernel, LANES, Lanes};

#[inline(never)]
pub(super) fn run(kernel: impl Kernel) {
    kernel.wide::<Portable>();
}

#[derive(Clone, Copy)]
struct Portable(Vec4, Vec4);

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl Lanes for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(Vec4::splat(value), Vec4::splat(value))
    }

    #[inline(always)]
    fn from_array(values: &[f32; LANES]) -> Self {
        Self(Vec4::from_slice(&values[..4]), Vec4::from_slice(&values[4..]))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        cast([self.0, self.1])
    }

    #[inline(always)]
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self {
        Self(Vec4::from_array(*low), Vec4::from_array(*high))
    }

    #[inline(always)]
    fn to_halves(self) -> [[f32; 4]; 2] {
        [self.0.to_array(), self.1.to_array()]
    }

    /// Rounds twice on every CPU, so that all of them agree.
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.map(f32::sqrt), self.1.map(f32::sqrt))
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        let flip = |value: Vec4, sign: Vec4| cast(cast::<_, UVec4>(value) ^ (cast::<_, UVec4>(sign) & (1 << 31)));
        Self(flip(self.0, sign.0), flip(self.1, sign.1))
    }

    #[inline(always)]
    fn zip_halves(self, other: Self) -> [Self; 2] {
        [Self(self.0, other.0), Self(self.1, other.1)]
    }

    #[inline(always)]
    fn shuffle<const MASK: i32>(self, other: Self) -> Self {
        let mask = MASK as usize;
        let pick = |a: Vec4, b: Vec4| Vec4::new(a[mask & 3], a[mask >> 2 & 3], b[mask >> 4 & 3], b[mask >> 6 & 3]);
        Self(pick(self.0, other.0), pick(self.1, other.1))
    }
}
