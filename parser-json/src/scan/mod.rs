//! The lexical layer: each function takes the input and an offset, and returns what stands there and where it ends.

pub(crate) mod digits;
mod float;
pub(crate) mod number;
pub(crate) mod string;

use crate::Error;
use crate::arch::{BLOCK, blank_prefix};

/// Or-ing this into an ASCII letter gives its lower case.
pub(crate) const LOWER_CASE: u8 = 0x20;

#[inline(always)]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The byte at `at`, or zero past the end. Zero starts no token, so the end needs no test of its own.
#[inline(always)]
pub(crate) fn byte_at(input: &[u8], at: usize) -> u8 {
    input.get(at).copied().unwrap_or(0)
}

/// The first offset from `at` that is not white space.
#[inline(always)]
pub(crate) fn skip_blanks(input: &[u8], at: usize) -> usize {
    match input.get(at..).and_then(<[u8]>::first_chunk).map(blank_prefix) {
        Some(count) if count < BLOCK => at + count,
        _ => skip_many_blanks(input, at),
    }
}

#[cold]
#[inline(never)]
fn skip_many_blanks(input: &[u8], mut at: usize) -> usize {
    while let Some(block) = input.get(at..).and_then(<[u8]>::first_chunk) {
        let count = blank_prefix(block);
        at += count;
        if count < BLOCK {
            return at;
        }
    }
    while is_blank(byte_at(input, at)) {
        at += 1;
    }
    at
}

/// The end of `word`, which must stand at `at`.
#[inline(always)]
pub(crate) fn literal(input: &[u8], at: usize, word: &'static str) -> Result<usize, Error> {
    if input[at..].starts_with(word.as_bytes()) { Ok(at + word.len()) } else { Err(misspelt(input, at, word)) }
}

#[cold]
fn misspelt(input: &[u8], at: usize, word: &str) -> Error {
    let matching = input[at..].iter().zip(word.bytes()).take_while(|(found, wanted)| *found == wanted).count();
    Error::expected(&format!("`{word}`"), input, at + matching)
}
