//! Tables for decoding base64 with sixteen-entry look-ups.
//!
//! After W. Muła and D. Lemire, "Faster Base64 Encoding and Decoding Using AVX2 Instructions" (2018): a character's
//! two nibbles look up whether it is valid, and what to add to get its value.

use crate::base64_alphabet::ALPHABET;

/// For each low nibble, a bit for each high nibble that it forms a valid character with.
pub(super) const VALID_HIGH_NIBBLES: [u8; 16] = {
    let mut table = [0; 16];
    let mut value = 0;
    while value < 64 {
        let character = ALPHABET[value];
        table[(character & 15) as usize] |= 1 << (character >> 4);
        value += 1;
    }
    table
};

/// The bit of each high nibble. Those past ASCII have none, and so match nothing.
pub(super) const HIGH_NIBBLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// What to add to a character, by its high nibble. `/` shares a nibble with `+`, so it takes the entry before.
pub(super) const OFFSETS: [u8; 16] = {
    let mut table = [0; 16];
    let mut value = 0;
    while value < 64 {
        let character = ALPHABET[value];
        table[(character >> 4) as usize - (character == b'/') as usize] = (value as u8).wrapping_sub(character);
        value += 1;
    }
    table
};

/// Takes the three bytes of each 32-bit lane, highest first. An index of 128 gives zero.
pub(super) const GATHER: [u8; 16] = [2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 128, 128, 128, 128];
