//! What the portable path needs beyond glam, for CPUs that have no module of their own.

use bytemuck::cast;
use glam::Vec4;

use crate::simd::expansions::{EXPANSIONS, keep};
use crate::simd::{LANES, TILE};

#[inline(always)]
pub(super) fn sqrt(values: Vec4) -> Vec4 {
    values.map(f32::sqrt)
}

#[inline(always)]
pub(super) fn expand_floats(values: &[f32; TILE], lanes: u8) -> [Vec4; 2] {
    cast(keep(deal(values, lanes), lanes))
}

#[inline(always)]
pub(super) fn expand_shorts(values: &[i16; TILE], lanes: u8) -> [Vec4; 2] {
    let mut floats = [0.0; LANES];
    for (float, short) in floats.iter_mut().zip(deal(values, lanes)) {
        *float = (i32::from(short) << 16) as f32;
    }
    cast(keep(floats, lanes))
}

/// The first of `values`, dealt to `lanes` in turn. The other lanes get any of them.
#[inline(always)]
fn deal<T: Copy>(values: &[T; TILE], lanes: u8) -> [T; LANES] {
    let mut dealt = [values[0]; LANES];
    for (dealt, &source) in dealt.iter_mut().zip(&EXPANSIONS[usize::from(lanes)]) {
        *dealt = values[source as usize % TILE];
    }
    dealt
}
