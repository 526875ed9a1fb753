//! The shuffles on exactly eight floats that the kernels for vertices and single matrices are written in.

use bytemuck::{Pod, Zeroable, cast, cast_ref};

use super::Register;

pub(crate) const LANES: usize = 8;

/// Eight floats in memory, aligned so that they never straddle a cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Floats8(pub [f32; LANES]);

// Masks for `Lanes::shuffle`, by the two lanes that each takes from both of its sources.
pub(super) const FRONT: i32 = 0b01_00_01_00;
pub(super) const BACK: i32 = 0b11_10_11_10;
pub(super) const EVEN: i32 = 0b10_00_10_00;
pub(super) const ODD: i32 = 0b11_01_11_01;

/// The methods of [`Register`] that every type with [`Lanes`] has alike.
macro_rules! transposes_by_lanes {
    () => {
        #[inline(always)]
        fn transpose_square(rows: &mut [Self; $crate::simd::TILE]) {
            Self::transpose(rows);
        }

        #[inline(always)]
        fn split_matrices(rows: &[[Self; 4]; 3], receive: impl FnMut(usize, rigwork_scene::Mat3x4)) {
            $crate::simd::matrix::split(rows, receive);
        }
    };
}

pub(super) use transposes_by_lanes;

/// Eight floats in registers, as two halves of four.
pub(crate) trait Lanes: Register {
    fn load(values: &Floats8) -> Self;
    fn from_halves(low: &[f32; 4], high: &[f32; 4]) -> Self;
    fn to_halves(self) -> [[f32; 4]; 2];

    /// The low halves of both, then the high halves of both.
    fn zip_halves(self, other: Self) -> [Self; 2];
    /// In each half, lanes `A` and `B` of `self`, then lanes `C` and `D` of `other`, for a `MASK` of `0bDD_CC_BB_AA`.
    fn shuffle<const MASK: i32>(self, other: Self) -> Self;

    /// Each lane of a half, copied across that half.
    #[inline(always)]
    fn spread(self) -> [Self; 4] {
        [self.shuffle::<0x00>(self), self.shuffle::<0x55>(self), self.shuffle::<0xAA>(self), self.shuffle::<0xFF>(self)]
    }

    /// Transposes the 4x4 matrix in the low halves, and the one in the high halves.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // Gather the four 2x2 corners, and then deal each corner's columns to two rows.
        let front_ab = a.shuffle::<FRONT>(b);
        let back_ab = a.shuffle::<BACK>(b);
        let front_cd = c.shuffle::<FRONT>(d);
        let back_cd = c.shuffle::<BACK>(d);
        [
            front_ab.shuffle::<EVEN>(front_cd),
            front_ab.shuffle::<ODD>(front_cd),
            back_ab.shuffle::<EVEN>(back_cd),
            back_ab.shuffle::<ODD>(back_cd),
        ]
    }

    /// Transposes an 8x8 matrix.
    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let mut halves = [[rows[0]; 4]; 2];
        for row in 0..4 {
            [halves[0][row], halves[1][row]] = rows[row].zip_halves(rows[row + 4]);
        }
        [rows[0], rows[1], rows[2], rows[3]] = Self::transpose_halves(halves[0]);
        [rows[4], rows[5], rows[6], rows[7]] = Self::transpose_halves(halves[1]);
    }

    /// From eight vectors to their `x`s, `y`s and `z`s. Each half of a register handles four of them.
    #[inline(always)]
    fn split_vectors(vectors: &[[f32; 3]; LANES]) -> [Self; 3] {
        // Each name spells the components in the four lanes of a half.
        let quarters: &[[f32; 4]; 6] = cast_ref(vectors);
        let xyzx = Self::from_halves(&quarters[0], &quarters[3]);
        let yzxy = Self::from_halves(&quarters[1], &quarters[4]);
        let zxyz = Self::from_halves(&quarters[2], &quarters[5]);
        let yzyz = xyzx.shuffle::<0b01_00_10_01>(yzxy);
        let xyxy = yzxy.shuffle::<0b10_01_11_10>(zxyz);
        [xyzx.shuffle::<0b10_00_11_00>(xyxy), yzyz.shuffle::<0b11_01_10_00>(xyxy), yzyz.shuffle::<0b11_00_11_01>(zxyz)]
    }

    /// Undoes [`split_vectors`](Self::split_vectors).
    #[inline(always)]
    fn join_vectors([x, y, z]: [Self; 3], out: &mut [[f32; 3]; LANES]) {
        let xxyy = x.shuffle::<0b10_00_10_00>(y);
        let yyzz = y.shuffle::<0b11_01_11_01>(z);
        let zzxx = z.shuffle::<0b11_01_10_00>(x);
        let xyzx = xxyy.shuffle::<0b10_00_10_00>(zzxx).to_halves();
        let yzxy = yyzz.shuffle::<0b11_01_10_00>(xxyy).to_halves();
        let zxyz = zzxx.shuffle::<0b11_01_11_01>(yyzz).to_halves();
        *out = cast([xyzx[0], yzxy[0], zxyz[0], xyzx[1], yzxy[1], zxyz[1]]);
    }
}
