//! [`Register`] and [`Lanes`] on two of glam's 128-bit vectors.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};
use glam::{UVec4, Vec4};
use rigwork_scene::Mat3x4;

use super::lanes::EXPANSIONS;
use super::{Kernel, LANES, Lanes, Register, STORED, Stage, matrix};

#[inline(never)]
pub(super) fn run(kernel: impl Kernel) {
    kernel.wide::<Portable>();
}

#[inline(never)]
pub(super) fn run_stage(stage: impl Stage) {
    stage.run::<Portable>();
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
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

impl Register for Portable {
    const WIDTH: usize = LANES;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(Vec4::splat(value), Vec4::splat(value))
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
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let low = Vec4::select(self.0.cmplt(limit.0), then.0, otherwise.0);
        let high = Vec4::select(self.1.cmplt(limit.1), then.1, otherwise.1);
        Self(low, high)
    }

    #[inline(always)]
    fn keep(self, lanes: u16) -> Self {
        let mut bits: [i32; LANES] = cast(self);
        for (bits, source) in bits.iter_mut().zip(&EXPANSIONS[usize::from(lanes as u8)]) {
            // The sign bit, spread over the lane.
            *bits &= !(source >> 31);
        }
        cast(bits)
    }

    #[inline(always)]
    fn expand_floats(values: &[f32; STORED], lanes: u16) -> Self {
        Self::from_array(&deal(values, lanes)).keep(lanes)
    }

    #[inline(always)]
    fn expand_shorts(values: &[i16; STORED], lanes: u16) -> Self {
        let mut floats = [0.0; LANES];
        for (float, short) in floats.iter_mut().zip(deal(values, lanes)) {
            *float = (i32::from(short) << 16) as f32;
        }
        Self::from_array(&floats).keep(lanes)
    }

    #[inline(always)]
    fn transpose_square(rows: &mut [Self; STORED]) {
        Self::transpose(rows);
    }

    #[inline(always)]
    fn split_matrices(rows: &[[Self; 4]; 3], receive: impl FnMut(usize, Mat3x4)) {
        matrix::split(rows, receive);
    }

    #[inline]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// The first of `values`, dealt to `lanes` in turn. The other lanes get any of them.
#[inline(always)]
fn deal<T: Copy>(values: &[T; STORED], lanes: u16) -> [T; LANES] {
    let mut dealt = [values[0]; LANES];
    for (dealt, &source) in dealt.iter_mut().zip(&EXPANSIONS[usize::from(lanes as u8)]) {
        *dealt = values[source as usize % STORED];
    }
    dealt
}

impl Lanes for Portable {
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
