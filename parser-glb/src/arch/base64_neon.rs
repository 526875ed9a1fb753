//! Base64 at 64 characters a step. This module is compiled only when the target has NEON.
//!
//! NEON loads every fourth character into a register of its own and looks up 64 entries at once, so the plain algorithm
//! runs as it is on sixteen groups.

use std::arch::aarch64::*;

use crate::base64_alphabet::VALUES;

/// The 48 bytes of 64 characters, with every third in one register. `values` are those of the two halves of ASCII.
#[inline(always)]
fn decode_block(block: &[u8; 64], values: [uint8x16x4_t; 2]) -> Option<uint8x16x3_t> {
    // SAFETY: the target has NEON, and the reference covers the 64 bytes that are read.
    unsafe {
        // What lies past ASCII is in neither table, and stays as it is. So a fault is a set top bit.
        let value = |characters| {
            let low = vqtbx4q_u8(characters, values[0], characters);
            vqtbx4q_u8(low, values[1], vsubq_u8(characters, vdupq_n_u8(64)))
        };
        let characters = vld4q_u8(block.as_ptr());
        let [a, b, c, d] = [value(characters.0), value(characters.1), value(characters.2), value(characters.3)];
        if vmaxvq_u8(vorrq_u8(vorrq_u8(a, b), vorrq_u8(c, d))) >= 0x80 {
            return None;
        }
        // Four values of six bits to three bytes: each is one value shifted up, over the top of the next.
        let first = vsliq_n_u8::<2>(vshrq_n_u8::<4>(b), a);
        let second = vsliq_n_u8::<4>(vshrq_n_u8::<2>(c), b);
        Some(uint8x16x3_t(first, second, vsliq_n_u8::<6>(d, c)))
    }
}

pub(super) fn decode_prefix(text: &[u8], output: &mut Vec<u8>) -> usize {
    // SAFETY: the target has NEON, and each load reads 64 of the first 128 bytes of a table of 256.
    let values = unsafe { [vld1q_u8_x4(VALUES.as_ptr()), vld1q_u8_x4(VALUES[64..].as_ptr())] };
    let mut blocks = 0;
    for (block, room) in text.as_chunks().0.iter().zip(output.spare_capacity_mut().as_chunks_mut::<48>().0) {
        let Some(bytes) = decode_block(block, values) else { break };
        // SAFETY: the target has NEON, and `room` covers the 48 bytes that are written.
        unsafe { vst3q_u8(room.as_mut_ptr().cast(), bytes) };
        blocks += 1;
    }
    // SAFETY: the loop has written the first `48 * blocks` bytes of the spare capacity.
    unsafe { output.set_len(output.len() + 48 * blocks) };
    64 * blocks
}
