//! Eight decimal digits at a time, in a 64-bit word.

pub(crate) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The value and the count of the digits that `bytes` starts with. It does not branch, as lengths are hard to predict.
#[inline(always)]
pub(crate) fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    let word = u64::from_le_bytes(bytes) ^ 0x3030_3030_3030_3030;
    // A carry leaves only a byte that is no digit, and what follows such a byte is ignored.
    let others = (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080;
    let count = others.trailing_zeros() as usize / 8;
    (digits_value(bytes, count), count)
}

/// The value of the first `count` of `bytes`, which are digits.
#[inline(always)]
pub(crate) fn digits_value(bytes: [u8; 8], count: usize) -> u64 {
    /// Multiplying moves the digits to the top of the word. Unlike a shift, it can also clear the whole word.
    const TO_TOP: [u64; 9] = [0, 1 << 56, 1 << 48, 1 << 40, 1 << 32, 1 << 24, 1 << 16, 1 << 8, 1];
    let digits = (u64::from_le_bytes(bytes) & 0x0F0F_0F0F_0F0F_0F0F).wrapping_mul(TO_TOP[count]);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
