//! Base64 at sixteen characters a step. This module is compiled only when a WebAssembly build has SIMD128 on.

use std::arch::wasm32::*;

use super::base64_nibbles::{GATHER, HIGH_NIBBLE_BITS, OFFSETS, VALID_HIGH_NIBBLES};

#[inline(always)]
fn load(bytes: &[u8; 16]) -> v128 {
    // SAFETY: the reference covers the sixteen bytes that are read, and the load needs no alignment.
    unsafe { v128_load(bytes.as_ptr().cast()) }
}

/// The twelve bytes of sixteen characters, then four zeros.
#[inline(always)]
fn decode_block(block: &[u8; 16]) -> Option<v128> {
    let characters = load(block);
    let look_up = |table, indices| u8x16_swizzle(load(table), indices);

    // A character is valid if its high nibble is among those that its low nibble allows.
    let high = u8x16_shr(characters, 4);
    let low = v128_and(characters, u8x16_splat(15));
    if !u8x16_all_true(v128_and(look_up(&VALID_HIGH_NIBBLES, low), look_up(&HIGH_NIBBLE_BITS, high))) {
        return None;
    }

    // Characters to values. A true comparison is -1, which moves `/` to its own offset.
    let is_slash = u8x16_eq(characters, u8x16_splat(b'/'));
    let values = u8x16_add(characters, look_up(&OFFSETS, u8x16_add(high, is_slash)));

    // Join six bits to twelve, and twelve to 24, and close the gaps.
    let pairs = v128_or(u16x8_shl(v128_and(values, u16x8_splat(0xFF)), 6), u16x8_shr(values, 8));
    let triples = i32x4_dot_i16x8(pairs, i32x4_splat(1 << 16 | 1 << 12));
    Some(u8x16_swizzle(triples, load(&GATHER)))
}

pub(super) fn decode_prefix(text: &[u8], output: &mut Vec<u8>) -> usize {
    let spare = output.spare_capacity_mut();
    let mut blocks = 0;
    for block in text.as_chunks().0 {
        let Some(room) = spare.get_mut(12 * blocks..12 * blocks + 16) else { break };
        let Some(bytes) = decode_block(block) else { break };
        // SAFETY: `room` covers the sixteen bytes that are written, and the store needs no alignment.
        unsafe { v128_store(room.as_mut_ptr().cast(), bytes) };
        blocks += 1;
    }
    // SAFETY: the loop has written the first `12 * blocks` bytes of the spare capacity.
    unsafe { output.set_len(output.len() + 12 * blocks) };
    16 * blocks
}
