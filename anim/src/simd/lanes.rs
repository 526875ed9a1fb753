//! The operations on eight floats that the wide kernels are written in.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};

pub(crate) const LANES: usize = 8;

/// Eight floats in memory, aligned so that they never straddle a cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Floats8(pub [f32; LANES]);

/// Eight floats in registers, as two halves of four.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn splat(value: f32) -> Self;
    fn from_array(values: &[f32; LANES]) -> Self;
    fn to_array(self) -> [f32; LANES];
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self;
    fn to_halves(self) -> [[f32; 4]; 2];

    /// `self * factor + addend`.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    /// Negates the lanes where `sign` has its sign bit set.
    fn flip_sign(self, sign: Self) -> Self;

    /// The low halves of both, then the high halves of both.
    fn zip_halves(self, other: Self) -> [Self; 2];
    /// In each half, lanes `A` and `B` of `self`, then lanes `C` and `D` of `other`, for a `MASK` of `0bDD_CC_BB_AA`.
    fn shuffle<const MASK: i32>(self, other: Self) -> Self;

    #[inline(always)]
    fn load(values: &Floats8) -> Self {
        Self::from_array(&values.0)
    }

    #[inline(always)]
    fn store(self) -> Floats8 {
        Floats8(self.to_array())
    }

    #[inline(always)]
    fn load_all<const N: usize>(values: &[Floats8; N]) -> [Self; N] {
        let mut loaded = [Self::splat(0.0); N];
        for index in 0..N {
            loaded[index] = Self::load(&values[index]);
        }
        loaded
    }

    #[inline(always)]
    fn store_all<const N: usize>(values: [Self; N], out: &mut [Floats8; N]) {
        for index in 0..N {
            out[index] = values[index].store();
        }
    }

    /// Each lane of a half, copied across that half.
    #[inline(always)]
    fn spread(self) -> [Self; 4] {
        [self.shuffle::<0x00>(self), self.shuffle::<0x55>(self), self.shuffle::<0xAA>(self), self.shuffle::<0xFF>(self)]
    }

    /// Transposes the 4x4 matrix in the low halves, and the one in the high halves.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (front_ab, back_ab) = (a.shuffle::<0x44>(b), a.shuffle::<0xEE>(b));
        let (front_cd, back_cd) = (c.shuffle::<0x44>(d), c.shuffle::<0xEE>(d));
        [
            front_ab.shuffle::<0x88>(front_cd),
            front_ab.shuffle::<0xDD>(front_cd),
            back_ab.shuffle::<0x88>(back_cd),
            back_ab.shuffle::<0xDD>(back_cd),
        ]
    }

    /// Transposes an 8x8 matrix.
    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let mut halves = [[rows[0]; 4]; 2];
        for row in 0..4 {
            [halves[0][row], halves[1][row]] = rows[row].zip_halves(rows[row + 4]);
        }
        let [a, b, c, d] = Self::transpose_halves(halves[0]);
        let [e, f, g, h] = Self::transpose_halves(halves[1]);
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn dot<const N: usize>(a: &[Self; N], b: &[Self; N]) -> Self {
        let mut sum = a[0] * b[0];
        for index in 1..N {
            sum = a[index].mul_add(b[index], sum);
        }
        sum
    }

    /// The squared length, nudged so that dividing by it is finite for a zero vector too.
    #[inline(always)]
    fn nonzero_length_squared<const N: usize>(vector: &[Self; N]) -> Self {
        let mut sum = Self::splat(f32::MIN_POSITIVE);
        for &component in vector {
            sum = component.mul_add(component, sum);
        }
        sum
    }

    /// Scales to unit length. A zero vector stays zero.
    #[inline(always)]
    fn normalize<const N: usize>(mut vector: [Self; N]) -> [Self; N] {
        let scale = Self::splat(1.0) / Self::nonzero_length_squared(&vector).sqrt();
        for component in &mut vector {
            *component = *component * scale;
        }
        vector
    }
}
