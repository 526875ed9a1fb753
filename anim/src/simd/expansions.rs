//! Tables that deal packed values to a set of eight lanes, for CPUs with no instruction that does.

use bytemuck::cast;

use super::LANES;

/// For each set of eight lanes, which packed value each lane takes. It is negative for a lane outside the set.
pub(super) static EXPANSIONS: [[i32; LANES]; 256] = {
    let mut table = [[-1; LANES]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let lanes = entry / LANES;
        let bit = 1 << (entry % LANES);
        if lanes & bit != 0 {
            // A lane takes the value after those that the lanes below it took.
            table[lanes][entry % LANES] = (lanes & (bit - 1)).count_ones() as i32;
        }
        entry += 1;
    }
    table
};

/// [`EXPANSIONS`] as byte shuffles that put each short in the high half of its lane.
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
pub(super) static SHORT_SHUFFLES: [[u32; LANES]; 256] = byte_shuffles(2);

/// [`EXPANSIONS`] as byte shuffles of floats.
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
pub(super) static FLOAT_SHUFFLES: [[u32; LANES]; 256] = byte_shuffles(4);

/// For values of `size` bytes, each of which goes to the top of its lane.
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
const fn byte_shuffles(size: usize) -> [[u32; LANES]; 256] {
    /// In each CPU's byte shuffle, this index gives a zero.
    const ZERO: u8 = 0x80;

    let mut table = [[0; LANES]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let source = EXPANSIONS[entry / LANES][entry % LANES];
        let mut indices = [ZERO; 4];
        let mut byte = 0;
        while source >= 0 && byte < size {
            indices[4 - size + byte] = (source as usize * size + byte) as u8;
            byte += 1;
        }
        table[entry / LANES][entry % LANES] = u32::from_le_bytes(indices);
        entry += 1;
    }
    table
}

/// Zeroes all but `lanes`.
#[inline(always)]
pub(super) fn keep(values: [f32; LANES], lanes: u8) -> [f32; LANES] {
    let mut bits: [i32; LANES] = cast(values);
    for (bits, source) in bits.iter_mut().zip(&EXPANSIONS[usize::from(lanes)]) {
        // The sign bit, spread over the lane.
        *bits &= !(source >> 31);
    }
    cast(bits)
}
