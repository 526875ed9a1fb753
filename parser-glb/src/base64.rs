//! Base64 (RFC 4648). Line breaks, missing padding and the URL-safe alphabet are accepted, as browsers do.
//!
//! Three decoders take turns, fastest first: the CPU's wide one for as long as the text is clean, one for groups of four
//! characters, and one that takes a character at a time past whatever stopped the others.

use crate::arch::decode_base64_prefix;
use crate::base64_alphabet::{INVALID, VALUES};

/// The decoded bytes, or the offset of the first character that does not belong.
pub(crate) fn decode(text: &[u8]) -> Result<Vec<u8>, usize> {
    let mut output = Vec::with_capacity(text.len() / 4 * 3 + 3);
    let done = decode_base64_prefix(text, &mut output);
    decode_from(text, done, output)
}

fn decode_from(text: &[u8], mut at: usize, mut output: Vec<u8>) -> Result<Vec<u8>, usize> {
    // The lowest `pending` of `bits` have been read and not yet written.
    let mut bits = 0_u32;
    let mut pending = 0;
    loop {
        // Between groups, take as many whole ones as there are.
        if pending == 0 {
            at += decode_groups(&text[at..], &mut output);
        }

        // Take one character.
        match text.get(at).map(|&character| (character, VALUES[usize::from(character)])) {
            None | Some((b'=', _)) => break,
            Some((character, INVALID)) if character.is_ascii_whitespace() => {}
            Some((_, INVALID)) => return Err(at),
            Some((_, value)) => {
                bits = bits << 6 | u32::from(value);
                pending += 6;
            }
        }
        if pending >= 8 {
            pending -= 8;
            output.push((bits >> pending) as u8);
        }
        at += 1;
    }

    // Only padding may follow. A group of one character holds no whole byte.
    match text[at..].iter().position(|&character| character != b'=' && !character.is_ascii_whitespace()) {
        Some(stray) => Err(at + stray),
        None if pending == 6 => Err(at),
        None => Ok(output),
    }
}

/// Appends the leading groups of four valid characters, and returns the characters used.
fn decode_groups(text: &[u8], output: &mut Vec<u8>) -> usize {
    let mut used = 0;
    for group in text.as_chunks::<4>().0 {
        let [a, b, c, d] = group.map(|character| VALUES[usize::from(character)]);
        if a | b | c | d == INVALID {
            break;
        }
        output.extend_from_slice(&[a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d]);
        used += 4;
    }
    used
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base64_alphabet::ALPHABET;

    #[test]
    fn decodes_the_forms_that_browsers_accept() {
        for text in ["+/8AQQ==", "+/8AQQ", "-_8AQQ=", "+/\r\n8A QQ==\n"] {
            assert_eq!(decode(text.as_bytes()), Ok(vec![0xFB, 0xFF, 0, b'A']), "{text}");
        }
        assert_eq!([decode(b"QUJD*"), decode(b"QUJDQ"), decode(b"QQ==QQ==")], [Err(4), Err(5), Err(4)]);
    }

    #[test]
    fn wide_steps_agree_with_single_ones() {
        let clean = ALPHABET.repeat(2);
        for length in 0..clean.len() {
            assert_eq!(decode(&clean[..length]), decode_from(&clean[..length], 0, Vec::new()));
        }
        for case in 0..64 * 256 {
            let mut text = clean.clone();
            text[case / 256] = case as u8;
            assert_eq!(decode(&text), decode_from(&text, 0, Vec::new()));
        }
    }
}
