//! The block scans for x86-64. This module is compiled only when the target has SSE2.

use std::arch::x86_64::*;

use super::BLOCK;

#[inline(always)]
fn load(block: &[u8; BLOCK]) -> __m128i {
    // SAFETY: the reference covers the sixteen bytes that are read, and the load needs no alignment.
    unsafe { _mm_loadu_si128(block.as_ptr().cast()) }
}

/// The number of bytes before the first whose bit is set in `mask`.
#[inline(always)]
fn count_before(mask: i32) -> usize {
    (mask | 1 << BLOCK).trailing_zeros() as usize
}

#[inline(always)]
fn special_bytes(block: &[u8; BLOCK]) -> __m128i {
    let bytes = load(block);
    // SAFETY: the target has SSE2.
    unsafe {
        // Flipping bit 1 puts the quote just above the control characters. Compared as signed, bytes past ASCII
        // fall below both.
        let quote_or_odd = _mm_cmplt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(2)), _mm_set1_epi8(0x21));
        _mm_or_si128(quote_or_odd, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'\\' as i8)))
    }
}

#[inline(always)]
pub(crate) fn plain_prefix(block: &[u8; BLOCK]) -> usize {
    // SAFETY: the target has SSE2.
    count_before(unsafe { _mm_movemask_epi8(special_bytes(block)) })
}

#[inline(always)]
pub(crate) fn all_plain([first, second, third, fourth]: &[[u8; BLOCK]; 4]) -> bool {
    // SAFETY: the target has SSE2.
    unsafe {
        let front = _mm_or_si128(special_bytes(first), special_bytes(second));
        let back = _mm_or_si128(special_bytes(third), special_bytes(fourth));
        _mm_movemask_epi8(_mm_or_si128(front, back)) == 0
    }
}

#[inline(always)]
pub(crate) fn blank_prefix(block: &[u8; BLOCK]) -> usize {
    let bytes = load(block);
    // SAFETY: the target has SSE2.
    unsafe {
        let equal = |byte: u8| _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8));
        let blank = _mm_or_si128(_mm_or_si128(equal(b' '), equal(b'\t')), _mm_or_si128(equal(b'\n'), equal(b'\r')));
        count_before(!_mm_movemask_epi8(blank))
    }
}

/// A bit for each byte that is a digit.
#[inline(always)]
pub(crate) fn digit_mask(block: &[u8; BLOCK]) -> u32 {
    // SAFETY: the target has SSE2.
    unsafe {
        // Adding 0x46 moves the digits to the top ten signed values.
        _mm_movemask_epi8(_mm_cmpgt_epi8(_mm_add_epi8(load(block), _mm_set1_epi8(0x46)), _mm_set1_epi8(0x75))) as u32
    }
}

/// The leading digits, padded with zeros to sixteen, and their count.
#[inline(always)]
pub(crate) fn fraction_prefix(block: &[u8; BLOCK]) -> (u64, usize) {
    /// Sixteen bytes from place `16 - n` keep the first `n` of a block.
    static KEEP: [[u8; BLOCK]; 2] = [[0xFF; BLOCK], [0; BLOCK]];
    let bytes = load(block);
    let count = count_before(!digit_mask(block) as i32);
    // SAFETY: the target has SSE2. `count` is at most 16, so the load from `KEEP` stays within its 32 bytes.
    unsafe {
        let keep = _mm_loadu_si128(KEEP.as_ptr().cast::<u8>().add(BLOCK - count).cast());
        let digits = _mm_and_si128(_mm_and_si128(bytes, _mm_set1_epi8(0x0F)), keep);
        let pairs = _mm_srli_epi16::<8>(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)));
        let fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
        let eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10_000));
        let both = _mm_cvtsi128_si64(eights) as u64;
        ((both & 0xFFFF_FFFF) * 100_000_000 + (both >> 32), count)
    }
}
