//! Scanning sixteen bytes at a time, and all of the crate's `unsafe` code.
//!
//! SSE2 is part of x86-64 and NEON of aarch64, and WebAssembly's SIMD128 is chosen by the build, so nothing is detected
//! at run time. Other CPUs use 64-bit words.

#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), path = "sse2.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"), path = "neon.rs")]
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
#[cfg_attr(
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
        all(target_arch = "wasm32", target_feature = "simd128")
    )),
    path = "portable.rs"
)]
mod chosen;
#[cfg(test)]
#[allow(clippy::duplicate_mod, reason = "it is tested on every CPU, and chosen on some")]
mod portable;

pub(crate) use chosen::{blank_prefix, digit_mask, fraction_prefix};

/// How many bytes one step looks at.
pub(crate) const BLOCK: usize = 16;

/// The longest prefix of `bytes` that a string holds as it is: ASCII with no quote, backslash or control character.
#[inline(always)]
pub(crate) fn plain_text(bytes: &[u8]) -> &str {
    let length = match bytes.first_chunk().map(chosen::plain_prefix) {
        Some(length) if length < BLOCK => length,
        _ => long_plain_prefix(bytes),
    };
    // SAFETY: `length` counts leading bytes of `bytes` that are ASCII, so the range is in bounds and is UTF-8.
    unsafe { std::str::from_utf8_unchecked(bytes.get_unchecked(..length)) }
}

fn long_plain_prefix(bytes: &[u8]) -> usize {
    let (blocks, tail) = bytes.as_chunks::<BLOCK>();
    // Names end within a few blocks; only data URIs go on, and they are worth wider steps.
    let mut index = 0;
    while let Some(block) = blocks.get(index) {
        let length = chosen::plain_prefix(block);
        if length < BLOCK {
            return index * BLOCK + length;
        }
        index += 1;
        if index == 4 {
            index += 4 * blocks[4..].as_chunks().0.iter().take_while(|group| chosen::all_plain(group)).count();
        }
    }
    blocks.len() * BLOCK + tail.iter().take_while(|&&byte| is_plain(byte)).count()
}

fn is_plain(byte: u8) -> bool {
    (0x20..0x80).contains(&byte) && byte != b'"' && byte != b'\\'
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::is_blank;

    /// Every byte value at every place in a block of `filler`.
    fn blocks(filler: [u8; BLOCK]) -> impl Iterator<Item = [u8; BLOCK]> {
        (0..BLOCK * 256).map(move |case| {
            let mut block = filler;
            block[case / 256] = case as u8;
            block
        })
    }

    #[test]
    fn plain_prefixes_match_a_byte_loop() {
        for block in blocks(*b"abc !#[]~\x7f012345") {
            let expected = block.iter().take_while(|&&byte| is_plain(byte)).count();
            assert_eq!((chosen::plain_prefix(&block), portable::plain_prefix(&block)), (expected, expected));
            let group = [[b'a'; BLOCK], [b'b'; BLOCK], block, [b'c'; BLOCK]];
            assert_eq!(chosen::all_plain(&group), expected == BLOCK);
            assert_eq!(portable::all_plain(&group), expected == BLOCK);
        }
    }

    #[test]
    fn long_text_ends_at_the_right_byte() {
        for length in 0..300 {
            let mut bytes = vec![b'x'; 300];
            assert_eq!(plain_text(&bytes[..length]).len(), length);
            bytes[length] = 0xC3;
            assert_eq!(plain_text(&bytes).len(), length);
        }
    }

    #[test]
    fn blank_prefixes_match_a_byte_loop() {
        for block in blocks(*b"\r\n\t\t    \r\n\t\t    ") {
            let expected = block.iter().take_while(|&&byte| is_blank(byte)).count();
            assert_eq!((chosen::blank_prefix(&block), portable::blank_prefix(&block)), (expected, expected));
        }
    }

    #[test]
    fn fractions_match_a_byte_loop() {
        for block in blocks(*b"9876543210918273") {
            let count = block.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let digit = |place: usize| if place < count { u64::from(block[place] - b'0') } else { 0 };
            let expected = ((0..BLOCK).fold(0, |value, place| value * 10 + digit(place)), count);
            let mask = (0..BLOCK).fold(0, |mask, place| mask | u32::from(block[place].is_ascii_digit()) << place);
            assert_eq!((chosen::digit_mask(&block), portable::digit_mask(&block)), (mask, mask));
            assert_eq!((chosen::fraction_prefix(&block), portable::fraction_prefix(&block)), (expected, expected));
        }
    }
}
