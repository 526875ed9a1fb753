//! The block scans for aarch64. This module is compiled only when the target has NEON.

use std::arch::aarch64::*;

use super::BLOCK;

#[inline(always)]
fn load(block: &[u8; BLOCK]) -> uint8x16_t {
    // SAFETY: the target has NEON, and the reference covers the sixteen bytes that are read.
    unsafe { vld1q_u8(block.as_ptr()) }
}

/// Four bits for each byte of a comparison's result. NEON has no instruction that gives one.
#[inline(always)]
fn nibbles(marks: uint8x16_t) -> u64 {
    // SAFETY: the target has NEON.
    unsafe { vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(vreinterpretq_u16_u8(marks)))) }
}

#[inline(always)]
fn special_bytes(block: &[u8; BLOCK]) -> uint8x16_t {
    let bytes = load(block);
    // SAFETY: the target has NEON.
    unsafe {
        // Flipping bit 1 puts the quote just above the control characters. Compared as signed, bytes past ASCII
        // fall below both.
        let quote_or_odd = vcltq_s8(vreinterpretq_s8_u8(veorq_u8(bytes, vdupq_n_u8(2))), vdupq_n_s8(0x21));
        vorrq_u8(quote_or_odd, vceqq_u8(bytes, vdupq_n_u8(b'\\')))
    }
}

#[inline(always)]
pub(crate) fn plain_prefix(block: &[u8; BLOCK]) -> usize {
    nibbles(special_bytes(block)).trailing_zeros() as usize / 4
}

#[inline(always)]
pub(crate) fn all_plain([first, second, third, fourth]: &[[u8; BLOCK]; 4]) -> bool {
    // SAFETY: the target has NEON.
    unsafe {
        let front = vorrq_u8(special_bytes(first), special_bytes(second));
        let back = vorrq_u8(special_bytes(third), special_bytes(fourth));
        nibbles(vorrq_u8(front, back)) == 0
    }
}

#[inline(always)]
pub(crate) fn blank_prefix(block: &[u8; BLOCK]) -> usize {
    /// Marks tab, line feed and carriage return. A look-up past its end gives zero.
    const CONTROLS: [u8; BLOCK] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 0, 0, 0xFF, 0, 0];
    let bytes = load(block);
    // SAFETY: the target has NEON.
    let blank = unsafe { vorrq_u8(vqtbl1q_u8(load(&CONTROLS), bytes), vceqq_u8(bytes, vdupq_n_u8(b' '))) };
    nibbles(blank).trailing_ones() as usize / 4
}

/// Each byte's value as a digit, and whether it is one.
#[inline(always)]
fn digits(block: &[u8; BLOCK]) -> (uint8x16_t, uint8x16_t) {
    // SAFETY: the target has NEON.
    unsafe {
        let values = vsubq_u8(load(block), vdupq_n_u8(b'0'));
        (values, vcltq_u8(values, vdupq_n_u8(10)))
    }
}

/// A bit for each byte that is a digit.
#[inline(always)]
pub(crate) fn digit_mask(block: &[u8; BLOCK]) -> u32 {
    const BITS: [u8; BLOCK] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
    // SAFETY: the target has NEON.
    unsafe {
        // With the two halves interleaved, one sum gives the low byte of the mask and the high one.
        let bits = vandq_u8(digits(block).1, load(&BITS));
        vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8::<8>(bits, bits)))).into()
    }
}

/// The leading digits, padded with zeros to sixteen, and their count.
#[inline(always)]
pub(crate) fn fraction_prefix(block: &[u8; BLOCK]) -> (u64, usize) {
    const PLACES: [u8; BLOCK] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let (values, is_digit) = digits(block);
    let count = nibbles(is_digit).trailing_ones() as usize / 4;
    // SAFETY: the target has NEON.
    unsafe {
        let kept = vandq_u8(values, vcltq_u8(load(&PLACES), vdupq_n_u8(count as u8)));
        // Each product adds a lane's low half, times a power of ten, to its high half.
        let pairs = vshrq_n_u16::<8>(vmulq_n_u16(vreinterpretq_u16_u8(kept), 10 << 8 | 1));
        let fours = vshrn_n_u32::<16>(vmulq_n_u32(vreinterpretq_u32_u16(pairs), 100 << 16 | 1));
        let fours = vreinterpret_u32_u16(fours);
        let eights = vmla_n_u32(vshr_n_u32::<16>(fours), vand_u32(fours, vdup_n_u32(0xFFFF)), 10_000);
        (u64::from(vget_lane_u32::<0>(eights)) * 100_000_000 + u64::from(vget_lane_u32::<1>(eights)), count)
    }
}
