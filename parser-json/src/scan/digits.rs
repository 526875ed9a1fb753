//! Eight decimal digits at a time, in a 64-bit word whose lowest byte is the first digit.
//!
//! After D. Lemire, "Number Parsing at a Gigabyte per Second" (2021).

pub(crate) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

const fn in_every_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The value and the count of the digits that `bytes` starts with. It does not branch, as lengths are hard to predict.
#[inline(always)]
pub(crate) fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    // Turn the digits into the bytes 0 to 9, and everything else into larger ones.
    let word = u64::from_le_bytes(bytes) ^ in_every_byte(b'0');
    // Set the top bit of each byte above 9. A carry leaves only such a byte, and what follows one is ignored.
    let others = (word.wrapping_add(in_every_byte(0x80 - 10)) | word) & in_every_byte(0x80);
    let count = others.trailing_zeros() as usize / 8;
    (digits_value(bytes, count), count)
}

/// The value of the first `count` of `bytes`, which are digits.
#[inline(always)]
pub(crate) fn digits_value(bytes: [u8; 8], count: usize) -> u64 {
    /// Multiplying moves the digits to the top of the word. Unlike a shift, it can also clear the whole word.
    const TO_TOP: [u64; 9] = [0, 1 << 56, 1 << 48, 1 << 40, 1 << 32, 1 << 24, 1 << 16, 1 << 8, 1];
    // Pad them to eight with leading zeros.
    let digits = (u64::from_le_bytes(bytes) & in_every_byte(0x0F)).wrapping_mul(TO_TOP[count]);
    // Each multiplication joins every two neighbours: digits into pairs, pairs into fours, and fours into the whole.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
