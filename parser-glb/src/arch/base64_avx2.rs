//! Base64 at 32 characters a step, on AVX2.

use std::arch::x86_64::*;

use super::base64_nibbles::{GATHER, HIGH_NIBBLE_BITS, OFFSETS, VALID_HIGH_NIBBLES};

#[target_feature(enable = "avx2")]
fn in_both_halves(table: &[u8; 16]) -> __m256i {
    // SAFETY: the reference covers the sixteen bytes that are read, and the load needs no alignment.
    _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(table.as_ptr().cast()) })
}

/// The 24 bytes of 32 characters, then eight more of no meaning.
#[target_feature(enable = "avx2")]
#[inline]
fn decode_block(block: &[u8; 32]) -> Option<__m256i> {
    // SAFETY: the reference covers the 32 bytes that are read, and the load needs no alignment.
    let characters = unsafe { _mm256_loadu_si256(block.as_ptr().cast()) };
    let look_up = |table, indices| _mm256_shuffle_epi8(in_both_halves(table), indices);

    // A character is valid if its high nibble is among those that its low nibble allows.
    let high = _mm256_and_si256(_mm256_srli_epi16::<4>(characters), _mm256_set1_epi8(15));
    // The shuffle uses only the low nibble of an ASCII byte, and gives zero for the others.
    let valid = _mm256_and_si256(look_up(&VALID_HIGH_NIBBLES, characters), look_up(&HIGH_NIBBLE_BITS, high));
    if _mm256_movemask_epi8(_mm256_cmpeq_epi8(valid, _mm256_setzero_si256())) != 0 {
        return None;
    }

    // Characters to values. A true comparison is -1, which moves `/` to its own offset.
    let is_slash = _mm256_cmpeq_epi8(characters, _mm256_set1_epi8(b'/' as i8));
    let values = _mm256_add_epi8(characters, look_up(&OFFSETS, _mm256_add_epi8(high, is_slash)));

    // Join six bits to twelve, and twelve to 24, by multiplying and adding neighbours.
    let pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(1 << 8 | 1 << 6));
    let triples = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 1 << 12));

    // Close the gaps within each half of the register, and then the one between them.
    let halves = _mm256_shuffle_epi8(triples, in_both_halves(&GATHER));
    Some(_mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7)))
}

#[target_feature(enable = "avx2")]
pub(super) fn decode_prefix(text: &[u8], output: &mut Vec<u8>) -> usize {
    let spare = output.spare_capacity_mut();
    let mut blocks = 0;
    for block in text.as_chunks().0 {
        let Some(room) = spare.get_mut(24 * blocks..24 * blocks + 32) else { break };
        let Some(bytes) = decode_block(block) else { break };
        // SAFETY: `room` covers the 32 bytes that are written, and the store needs no alignment.
        unsafe { _mm256_storeu_si256(room.as_mut_ptr().cast(), bytes) };
        blocks += 1;
    }
    // SAFETY: the loop has written the first `24 * blocks` bytes of the spare capacity.
    unsafe { output.set_len(output.len() + 24 * blocks) };
    32 * blocks
}
