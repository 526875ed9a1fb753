//! Numbers: a path without loops for the usual shapes, and a general one for the rest.

use super::digits::{POWERS_OF_TEN, digits_value, leading_digits};
use super::{byte_at, float};
use crate::arch::{BLOCK, digit_mask, fraction_prefix};
use crate::{Error, Number};

/// Enough for a sign, eight digits, a point, 24 more digits and the byte after them.
const WINDOW: usize = 40;

/// The number at `at`, and its end.
#[inline(always)]
pub(crate) fn number(input: &[u8], at: usize, non_finite: bool) -> Result<(Number, usize), Error> {
    match input[at..].first_chunk().and_then(usual_number) {
        Some((number, length)) => Ok((number, at + length)),
        None => any_number(input, at, non_finite),
    }
}

#[inline(always)]
fn usual_number(window: &[u8; WINDOW]) -> Option<(Number, usize)> {
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let (whole, count) = leading_digits(*window[start..].first_chunk()?);
    if count == 8 || !is_canonical(whole, count) {
        return None;
    }
    let point = start + count;
    if window[point] != b'.' {
        let number = match window[point] | 0x20 {
            b'e' => return None,
            _ if !negative => Number::from(whole),
            _ if whole == 0 => Number::from(-0.0),
            _ => Number::from(-(whole as i64)),
        };
        return Some((number, point));
    }
    let (fraction, count) = fraction_prefix(window[point + 1..].first_chunk()?);
    let rest = u64::from_le_bytes(*window[point + 1 + BLOCK..].first_chunk()?);
    let (rest, rest_count) = leading_digits(std::hint::select_unpredictable(count == BLOCK, rest, 0).to_le_bytes());
    let end = point + 1 + count + rest_count;
    if count == 0 || rest_count == 8 || window[end] | 0x20 == b'e' {
        return None;
    }
    let digits = whole.checked_mul(POWERS_OF_TEN[BLOCK])?.checked_add(fraction)?;
    let digits = digits.checked_mul(POWERS_OF_TEN[rest_count])?.checked_add(rest)?;
    Some((float::nearest(digits, BLOCK + rest_count, negative)?.into(), end))
}

/// The value and length of the number that `text` starts with, if that is a few digits and nothing else.
///
/// A caller that expects an integer reads one field at a time, whose length varies little. There a loop whose exit the
/// CPU predicts is faster than working the length out.
#[inline(always)]
pub(crate) fn short_integer(text: &[u8]) -> Option<(u64, usize)> {
    let window: &[u8; 12] = text.first_chunk()?;
    let mut value = 0;
    for (count, &byte) in window.iter().enumerate() {
        let digit = u64::from(byte).wrapping_sub(b'0'.into());
        if digit > 9 {
            return (is_canonical(value, count) && byte != b'.' && byte | 0x20 != b'e').then_some((value, count));
        }
        value = value * 10 + digit;
    }
    None
}

/// Whether `count` digits that make `value` are at least one, with no leading zero.
#[inline(always)]
fn is_canonical(value: u64, count: usize) -> bool {
    const LEAST: [u64; 12] = {
        let mut least = *POWERS_OF_TEN.first_chunk().unwrap();
        least.rotate_right(1);
        (least[0], least[1]) = (u64::MAX, 0);
        least
    };
    value >= LEAST[count]
}

/// The nearest `f32` to the plain decimal that `text` starts with, and its length.
///
/// Sixteen places in `f64` arithmetic are far more than an `f32` holds, so they decide all but the numbers that lie
/// almost halfway between two. Those, and other forms, give `None`.
#[inline(always)]
pub(crate) fn short_single(text: &[u8]) -> Option<(f32, usize)> {
    let window: &[u8; WINDOW] = text.first_chunk()?;
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let blocks = window.as_chunks().0;
    let others = u64::from(!(digit_mask(&blocks[0]) | digit_mask(&blocks[1]) << BLOCK | start as u32)) | 3 << 32;
    let point = others.trailing_zeros() as usize;
    let count = point.wrapping_sub(start);
    if count > 8 {
        return None;
    }
    let whole = digits_value(*window[start..].first_chunk()?, count);
    if !is_canonical(whole, count) {
        return None;
    }
    let (mut value, mut end) = (whole as i64 as f64, point);
    if window[point] == b'.' {
        end = ((others & (others - 1)) | 1 << 32).trailing_zeros() as usize;
        let places = end - point - 1;
        value += fraction_prefix(window[point + 1..].first_chunk()?).0 as i64 as f64 * 1e-16;
        // In a small number, the places that are left out could matter.
        let least = std::hint::select_unpredictable(places > BLOCK, 1e-5_f64.to_bits(), 0);
        if places == 0 || end == 32 || value.to_bits() < least {
            return None;
        }
    }
    // The error is below 1e-11 of the value, which is 2^17 of the 2^29 steps that rounding to `f32` removes.
    let near_halfway = (value.to_bits() & ((1 << 29) - 1)).wrapping_sub((1 << 28) - (1 << 18)) < 1 << 19;
    if near_halfway || window[end] | 0x20 == b'e' {
        return None;
    }
    Some((f32::from_bits((value as f32).to_bits() | u32::from(negative) << 31), end))
}

/// A run of digits, added to those before it. The value is `None` once it has overflowed.
fn digit_run(input: &[u8], start: usize, mut value: Option<u64>) -> Result<(Option<u64>, usize), Error> {
    let mut at = start;
    while let digit @ b'0'..=b'9' = byte_at(input, at) {
        value = value.and_then(|value| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
        at += 1;
    }
    if at == start { Err(Error::expected("a digit", input, at)) } else { Ok((value, at)) }
}

#[inline(never)]
fn any_number(input: &[u8], start: usize, non_finite: bool) -> Result<(Number, usize), Error> {
    let negative = byte_at(input, start) == b'-';
    let first = start + usize::from(negative);
    let (mut digits, mut end) = match byte_at(input, first) {
        b'0' => (Some(0), first + 1),
        b'1'..=b'9' => digit_run(input, first, Some(0))?,
        _ => {
            let word = non_finite_word(&input[first..]).filter(|_| non_finite);
            let (value, length) = word.ok_or_else(|| Error::expected("a number", input, first))?;
            return Ok((Number::from(if negative { -value } else { value }), first + length));
        }
    };
    let whole_end = end;
    let mut places = Some(0);
    if byte_at(input, end) == b'.' {
        (digits, end) = digit_run(input, end + 1, digits)?;
        places = Some(end - whole_end - 1);
    }
    if byte_at(input, end) | 0x20 == b'e' {
        let sign = byte_at(input, end + 1);
        let exponent;
        (exponent, end) = digit_run(input, end + 1 + usize::from(sign == b'-' || sign == b'+'), Some(0))?;
        let apply = if sign == b'-' { usize::checked_add } else { usize::checked_sub };
        places = places.zip(exponent).and_then(|(places, exponent)| apply(places, exponent.try_into().ok()?));
    }
    let quick = match digits {
        Some(digits) if end == whole_end && !negative => Some(Number::from(digits)),
        Some(digits @ 1..) if end == whole_end => 0_i64.checked_sub_unsigned(digits).map(Number::from),
        _ => digits.zip(places).and_then(|(digits, places)| float::nearest(digits, places, negative)).map(Number::from),
    };
    let number = quick.or_else(|| parse::<f64>(&input[start..end]).map(Number::from));
    number.map(|number| (number, end)).ok_or_else(|| Error::expected("a number", input, start))
}

/// Converts number text with the standard library, which is exact and slower.
#[cold]
pub(crate) fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

/// The value and length of the word for NaN or infinity that `text` starts with.
fn non_finite_word(text: &[u8]) -> Option<(f64, usize)> {
    [("nan(ind)", f64::NAN), ("nan", f64::NAN), ("infinity", f64::INFINITY), ("inf", f64::INFINITY)]
        .into_iter()
        .find(|(word, _)| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())))
        .map(|(word, value)| (value, word.len()))
}
