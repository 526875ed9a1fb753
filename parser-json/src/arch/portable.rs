//! The block scans for any CPU, on 64-bit words.

use super::BLOCK;
use crate::scan::digits::{POWERS_OF_TEN, leading_digits};
use crate::scan::is_blank;

const ONES: u64 = 0x0101_0101_0101_0101;

/// Sets the top bit of the first byte that is not plain. Borrows may also mark bytes after that one.
#[inline(always)]
fn special_bytes(bytes: [u8; 8]) -> u64 {
    let word = u64::from_le_bytes(bytes);
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    (word | below(word, 0x20) | equal(b'"') | equal(b'\\')) & (ONES * 0x80)
}

#[inline(always)]
pub(crate) fn plain_prefix(block: &[u8; BLOCK]) -> usize {
    let words = block.as_chunks::<8>().0;
    let special = u128::from(special_bytes(words[0])) | u128::from(special_bytes(words[1])) << 64;
    special.trailing_zeros() as usize / 8
}

#[inline(always)]
pub(crate) fn all_plain(group: &[[u8; BLOCK]; 4]) -> bool {
    group.as_flattened().as_chunks::<8>().0.iter().fold(0, |special, &word| special | special_bytes(word)) == 0
}

#[inline(always)]
pub(crate) fn blank_prefix(block: &[u8; BLOCK]) -> usize {
    block.iter().take_while(|&&byte| is_blank(byte)).count()
}

/// A bit for each byte that is a digit.
#[inline(always)]
pub(crate) fn digit_mask(block: &[u8; BLOCK]) -> u32 {
    let half = |bytes: [u8; 8]| {
        let word = u64::from_le_bytes(bytes) ^ (ONES * 0x30);
        let digits = !(((word & (ONES * 0x7F)) + ONES * 0x76) | word) & (ONES * 0x80);
        ((digits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    };
    let words = block.as_chunks::<8>().0;
    half(words[0]) | half(words[1]) << 8
}

/// The leading digits, padded with zeros to sixteen, and their count.
#[inline(always)]
pub(crate) fn fraction_prefix(block: &[u8; BLOCK]) -> (u64, usize) {
    let words = block.as_chunks::<8>().0;
    let (high, high_count) = leading_digits(words[0]);
    let (low, low_count) = if high_count == 8 { leading_digits(words[1]) } else { (0, 0) };
    let count = high_count + low_count;
    ((high * POWERS_OF_TEN[low_count] + low) * POWERS_OF_TEN[BLOCK - count], count)
}
