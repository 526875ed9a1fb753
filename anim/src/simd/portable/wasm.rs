//! What the portable path needs beyond glam, on WebAssembly's SIMD128. This module is compiled only when that is on.

#![allow(unsafe_code)]

use std::arch::wasm32::*;
use std::mem::transmute;

use bytemuck::{Pod, cast, cast_ref};
use glam::Vec4;

use crate::simd::TILE;
use crate::simd::expansions::{FLOAT_SHUFFLES, SHORT_SHUFFLES};

#[inline(always)]
fn vector(values: impl Pod) -> v128 {
    // SAFETY: both types have sixteen bytes, and any bits are a valid vector.
    unsafe { transmute::<[u32; 4], v128>(cast(values)) }
}

#[inline(always)]
fn to_glam(values: v128) -> Vec4 {
    // SAFETY: both types have sixteen bytes, and any bits are four valid floats.
    unsafe { transmute(values) }
}

#[inline(always)]
pub(super) fn sqrt(values: Vec4) -> Vec4 {
    to_glam(f32x4_sqrt(vector(values)))
}

/// `second` unless `first` is less.
#[inline(always)]
pub(super) fn min(first: Vec4, second: Vec4) -> Vec4 {
    to_glam(f32x4_pmin(vector(second), vector(first)))
}

/// `second` unless `first` is greater.
#[inline(always)]
pub(super) fn max(first: Vec4, second: Vec4) -> Vec4 {
    to_glam(f32x4_pmax(vector(second), vector(first)))
}

/// A swizzle reaches over only four floats, so the high half starts from the first that the low half leaves.
#[inline(always)]
pub(super) fn expand_floats(values: &[f32; TILE], lanes: u8) -> [Vec4; 2] {
    let low_lanes = lanes & 15;
    [expand_four(values, 0, low_lanes), expand_four(values, low_lanes.count_ones() as usize, lanes >> 4)]
}

#[inline(always)]
fn expand_four(values: &[f32; TILE], first: usize, lanes: u8) -> Vec4 {
    let [shuffle, _]: [[u32; 4]; 2] = cast(FLOAT_SHUFFLES[usize::from(lanes)]);
    to_glam(i8x16_swizzle(vector(Vec4::from_slice(&values[first..])), vector(shuffle)))
}

#[inline(always)]
pub(super) fn expand_shorts(values: &[i16; TILE], lanes: u8) -> [Vec4; 2] {
    let first = vector(cast_ref::<_, [[i16; 8]; 2]>(values)[0]);
    let [low, high]: [[u32; 4]; 2] = cast(SHORT_SHUFFLES[usize::from(lanes)]);
    [
        to_glam(f32x4_convert_i32x4(i8x16_swizzle(first, vector(low)))),
        to_glam(f32x4_convert_i32x4(i8x16_swizzle(first, vector(high)))),
    ]
}
