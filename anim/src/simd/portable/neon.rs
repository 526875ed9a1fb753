//! What the portable path needs beyond glam, on NEON. This module is compiled only when the target has it.

#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::mem::transmute;

use glam::Vec4;

use crate::simd::TILE;
use crate::simd::expansions::{FLOAT_SHUFFLES, SHORT_SHUFFLES};

#[inline(always)]
fn from_glam(values: Vec4) -> float32x4_t {
    // SAFETY: both types are four floats.
    unsafe { transmute(values) }
}

#[inline(always)]
fn to_glam(values: float32x4_t) -> Vec4 {
    // SAFETY: both types are four floats.
    unsafe { transmute(values) }
}

#[inline(always)]
pub(super) fn sqrt(values: Vec4) -> Vec4 {
    // SAFETY: the target has NEON.
    to_glam(unsafe { vsqrtq_f32(from_glam(values)) })
}

#[inline(always)]
pub(super) fn expand_floats(values: &[f32; TILE], lanes: u8) -> [Vec4; 2] {
    // SAFETY: the target has NEON. Each load reads 32 bytes, of the 64 of `values` and of the 32 of a shuffle.
    unsafe {
        let first = vld1q_u8_x2(values.as_ptr().cast());
        let shuffle = vld1q_u8_x2(FLOAT_SHUFFLES[usize::from(lanes)].as_ptr().cast());
        let low = vreinterpretq_f32_u8(vqtbl2q_u8(first, shuffle.0));
        let high = vreinterpretq_f32_u8(vqtbl2q_u8(first, shuffle.1));
        [to_glam(low), to_glam(high)]
    }
}

#[inline(always)]
pub(super) fn expand_shorts(values: &[i16; TILE], lanes: u8) -> [Vec4; 2] {
    // SAFETY: the target has NEON. The loads read 16 of the 32 bytes of `values`, and the 32 of a shuffle.
    unsafe {
        let first = vld1q_u8(values.as_ptr().cast());
        let shuffle = vld1q_u8_x2(SHORT_SHUFFLES[usize::from(lanes)].as_ptr().cast());
        let low = vreinterpretq_s32_u8(vqtbl1q_u8(first, shuffle.0));
        let high = vreinterpretq_s32_u8(vqtbl1q_u8(first, shuffle.1));
        [to_glam(vcvtq_f32_s32(low)), to_glam(vcvtq_f32_s32(high))]
    }
}

/// From four vectors to their `x`s, `y`s and `z`s, in one load.
#[inline(always)]
pub(super) fn split_vectors(vectors: &[f32; 12]) -> [Vec4; 3] {
    // SAFETY: the target has NEON, and the reference covers the twelve floats that are read.
    let split = unsafe { vld3q_f32(vectors.as_ptr()) };
    [to_glam(split.0), to_glam(split.1), to_glam(split.2)]
}

/// Undoes [`split_vectors`], in one store.
#[inline(always)]
pub(super) fn join_vectors([x, y, z]: [Vec4; 3], out: &mut [f32; 12]) {
    // SAFETY: the target has NEON, and the reference covers the twelve floats that are written.
    unsafe { vst3q_f32(out.as_mut_ptr(), float32x4x3_t(from_glam(x), from_glam(y), from_glam(z))) }
}
