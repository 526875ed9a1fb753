//! Strings: borrowed unless they hold an escape.

use std::borrow::Cow;
use std::ops::Range;

use super::byte_at;
use crate::arch::plain_text;
use crate::{Error, ErrorKind, Options};

/// The length of `\uXXXX`.
const UNICODE_ESCAPE: usize = 6;
/// UTF-16 spells a character from [`FIRST_PAIRED`] on as one of each, with ten bits in either.
const HIGH_SURROGATES: Range<u32> = 0xD800..0xDC00;
const LOW_SURROGATES: Range<u32> = 0xDC00..0xE000;
const FIRST_PAIRED: u32 = 0x1_0000;

/// The string whose opening quote is at `at`, and its end.
#[inline(always)]
pub(crate) fn string<'a>(input: &'a [u8], at: usize, options: &Options) -> Result<(Cow<'a, str>, usize), Error> {
    let text = plain_text(&input[at + 1..]);
    let end = at + 1 + text.len();
    if byte_at(input, end) == b'"' {
        Ok((Cow::Borrowed(text), end + 1))
    } else {
        any_string(input, at + 1, end, options.half_surrogates)
    }
}

/// Goes on from `at`, where the plain text that began at `start` stopped.
#[cold]
#[inline(never)]
fn any_string(
    input: &[u8],
    mut start: usize,
    mut at: usize,
    half_surrogates: bool,
) -> Result<(Cow<'_, str>, usize), Error> {
    let mut decoded = String::new();
    loop {
        match input.get(at) {
            Some(b'"') if decoded.is_empty() => return Ok((Cow::Borrowed(utf8(input, start, at)?), at + 1)),
            Some(b'"') => return Ok((Cow::Owned(decoded + utf8(input, start, at)?), at + 1)),
            Some(b'\\') => {
                decoded.push_str(utf8(input, start, at)?);
                let character;
                (character, at) = escape(input, at, half_surrogates)?;
                decoded.push(character);
                start = at;
            }
            Some(0x80..) => at += input[at..].iter().take_while(|byte| !byte.is_ascii()).count(),
            _ => return Err(Error::expected("the rest of a string", input, at)),
        }
        at += plain_text(&input[at..]).len();
    }
}

fn utf8(input: &[u8], start: usize, end: usize) -> Result<&str, Error> {
    std::str::from_utf8(&input[start..end])
        .map_err(|error| Error::new(ErrorKind::InvalidUtf8, "invalid UTF-8", input, start + error.valid_up_to()))
}

/// The character that the backslash at `at` stands for, and the escape's end.
fn escape(input: &[u8], at: usize, half_surrogates: bool) -> Result<(char, usize), Error> {
    let character = match input.get(at + 1) {
        Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
        Some(b'b') => '\x08',
        Some(b'f') => '\x0C',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'u') => return unicode_escape(input, at, half_surrogates),
        Some(_) => return Err(Error::new(ErrorKind::InvalidEscape, "invalid escape", input, at)),
        None => return Err(Error::expected("an escape", input, at + 1)),
    };
    Ok((character, at + 2))
}

fn unicode_escape(input: &[u8], at: usize, half_surrogates: bool) -> Result<(char, usize), Error> {
    let mut code = code_unit(input, at)?;
    let mut end = at + UNICODE_ESCAPE;
    // A text that is cut off where the second half would stand is truncated, and not unpaired.
    if HIGH_SURROGATES.contains(&code) && b"\\u".starts_with(&input[end..input.len().min(end + 2)]) {
        let low = code_unit(input, end)?;
        if LOW_SURROGATES.contains(&low) {
            code = FIRST_PAIRED + ((code - HIGH_SURROGATES.start) << 10) + (low - LOW_SURROGATES.start);
            end += UNICODE_ESCAPE;
        }
    }
    let unpaired = || Error::new(ErrorKind::InvalidEscape, "half of a surrogate pair", input, at);
    let character = char::from_u32(code).or(half_surrogates.then_some(char::REPLACEMENT_CHARACTER));
    Ok((character.ok_or_else(unpaired)?, end))
}

/// The value of the `\uXXXX` at `at`.
fn code_unit(input: &[u8], at: usize) -> Result<u32, Error> {
    (at + 2..at + UNICODE_ESCAPE).try_fold(0, |code, offset| {
        let &byte = input.get(offset).ok_or_else(|| Error::expected("a hexadecimal digit", input, offset))?;
        let invalid = || Error::new(ErrorKind::InvalidEscape, "invalid escape", input, at);
        Ok(code << 4 | char::from(byte).to_digit(16).ok_or_else(invalid)?)
    })
}
