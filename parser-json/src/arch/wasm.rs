//! The block scans for WebAssembly. This module is compiled only when the build has SIMD128 on.

use std::arch::wasm32::*;

use super::BLOCK;

#[inline(always)]
fn load(block: &[u8; BLOCK]) -> v128 {
    // SAFETY: the reference covers the sixteen bytes that are read, and the load needs no alignment.
    unsafe { v128_load(block.as_ptr().cast()) }
}

#[inline(always)]
fn special_bytes(block: &[u8; BLOCK]) -> v128 {
    let bytes = load(block);
    // Flipping bit 1 puts the quote just above the control characters. Compared as signed, bytes past ASCII fall
    // below both.
    let quote_or_odd = i8x16_lt(v128_xor(bytes, u8x16_splat(2)), i8x16_splat(0x21));
    v128_or(quote_or_odd, u8x16_eq(bytes, u8x16_splat(b'\\')))
}

#[inline(always)]
pub(crate) fn plain_prefix(block: &[u8; BLOCK]) -> usize {
    u8x16_bitmask(special_bytes(block)).trailing_zeros() as usize
}

#[inline(always)]
pub(crate) fn all_plain([first, second, third, fourth]: &[[u8; BLOCK]; 4]) -> bool {
    let front = v128_or(special_bytes(first), special_bytes(second));
    let back = v128_or(special_bytes(third), special_bytes(fourth));
    !v128_any_true(v128_or(front, back))
}

#[inline(always)]
pub(crate) fn blank_prefix(block: &[u8; BLOCK]) -> usize {
    let bytes = load(block);
    let equal = |byte: u8| u8x16_eq(bytes, u8x16_splat(byte));
    let blank = v128_or(v128_or(equal(b' '), equal(b'\t')), v128_or(equal(b'\n'), equal(b'\r')));
    u8x16_bitmask(blank).trailing_ones() as usize
}

/// A bit for each byte that is a digit.
#[inline(always)]
pub(crate) fn digit_mask(block: &[u8; BLOCK]) -> u32 {
    // Adding 0x46 moves the digits to the top ten signed values.
    u8x16_bitmask(i8x16_gt(u8x16_add(load(block), u8x16_splat(0x46)), i8x16_splat(0x75))).into()
}

/// The leading digits, padded with zeros to sixteen, and their count.
#[inline(always)]
pub(crate) fn fraction_prefix(block: &[u8; BLOCK]) -> (u64, usize) {
    const PLACES: v128 = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let count = digit_mask(block).trailing_ones() as usize;
    let digits = v128_and(v128_and(load(block), u8x16_splat(0x0F)), i8x16_lt(PLACES, i8x16_splat(count as i8)));
    let pairs = u16x8_shr(i16x8_mul(digits, i16x8_splat(10 << 8 | 1)), 8);
    let fours = i32x4_dot_i16x8(pairs, i32x4_splat(1 << 16 | 100));
    let eights = i32x4_dot_i16x8(i16x8_narrow_i32x4(fours, fours), i32x4_splat(1 << 16 | 10_000));
    let both = u64x2_extract_lane::<0>(eights);
    ((both & 0xFFFF_FFFF) * 100_000_000 + (both >> 32), count)
}
