//! A [`Register`] of one lane: the scalar path, and the way to work on a single joint on any path.

use rigwork_scene::Mat3x4;

use super::{Register, SHORT_FACTOR, Stage, TILE, paired_position};

#[inline(never)]
pub(super) fn run_stage(stage: impl Stage) {
    stage.run::<f32>();
}

impl Register for f32 {
    const WIDTH: usize = 1;
    const IS_FUSED: bool = false;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    /// Rounds twice on every CPU, so that all of them agree.
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        Self::from_bits(self.to_bits() ^ sign.to_bits() & (-0.0_f32).to_bits())
    }

    #[inline(always)]
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self < limit { then } else { otherwise }
    }

    #[inline(always)]
    fn keep(self, lanes: u16) -> Self {
        if lanes != 0 { self } else { 0.0 }
    }

    #[inline(always)]
    fn expand_floats(values: &[f32; TILE], lanes: u16) -> Self {
        values[0].keep(lanes)
    }

    #[inline(always)]
    fn expand_shorts(values: &[i16; TILE], lanes: u16) -> Self {
        (f32::from(values[0]) * SHORT_FACTOR).keep(lanes)
    }

    #[inline(always)]
    fn convert_pairs(shorts: &[i16; TILE + 1], lane: usize) -> Self {
        let position = paired_position(lane);
        (i32::from(shorts[position]) << 16 | i32::from(shorts[position - 1] as u16)) as Self
    }

    #[inline(always)]
    fn transpose_square(_rows: &mut [Self; TILE]) {}

    #[inline(always)]
    fn split_matrices(rows: &[[Self; 4]; 3], mut receive: impl FnMut(usize, Mat3x4)) {
        receive(0, Mat3x4 { rows: *rows });
    }

    #[inline]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
