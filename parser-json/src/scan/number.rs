//! Numbers: a path without loops for the usual shapes, and a general one for the rest.

use super::digits::{POWERS_OF_TEN, digits_value, leading_digits};
use super::{LOWER_CASE, byte_at, float};
use crate::arch::{BLOCK, digit_mask, fraction_prefix};
use crate::{Error, Number};

/// Enough for a sign, eight digits, a point, 24 more digits and the byte after them.
const WINDOW: usize = 40;

/// The bits of an `f64` that rounding to `f32` removes, and what they hold exactly halfway between two.
pub(crate) const NARROWED_BITS: u64 = (1 << 29) - 1;
pub(crate) const HALFWAY: u64 = 1 << 28;

/// The number at `at`, and its end.
#[inline(always)]
pub(crate) fn number(input: &[u8], at: usize, non_finite: bool) -> Result<(Number, usize), Error> {
    match input[at..].first_chunk().and_then(usual_number) {
        Some((number, length)) => Ok((number, at + length)),
        None => any_number(input, at, non_finite),
    }
}

/// The value and length of a number with under eight whole digits and no exponent, unless its digits overflow.
#[inline(always)]
fn usual_number(window: &[u8; WINDOW]) -> Option<(Number, usize)> {
    // The sign and the whole part.
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let (whole, count) = leading_digits(*window[start..].first_chunk()?);
    if count == 8 || !is_canonical(whole, count) {
        return None;
    }

    // Without a point it is an integer, except that only a float can hold minus zero.
    let point = start + count;
    if window[point] != b'.' {
        let number = match window[point] | LOWER_CASE {
            b'e' => return None,
            _ if !negative => Number::from(whole),
            _ if whole == 0 => Number::from(-0.0),
            _ => Number::from(-(whole as i64)),
        };
        return Some((number, point));
    }

    // One block of places, padded with zeros. Up to seven more count only if that block was full.
    let (fraction, count) = fraction_prefix(window[point + 1..].first_chunk()?);
    let rest = u64::from_le_bytes(*window[point + 1 + BLOCK..].first_chunk()?);
    let (rest, rest_count) = leading_digits(std::hint::select_unpredictable(count == BLOCK, rest, 0).to_le_bytes());
    let end = point + 1 + count + rest_count;
    if count == 0 || rest_count == 8 || window[end] | LOWER_CASE == b'e' {
        return None;
    }

    // All the digits as one integer, over a power of ten.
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
            return (is_canonical(value, count) && byte != b'.' && byte | LOWER_CASE != b'e').then_some((value, count));
        }
        value = value * 10 + digit;
    }
    None
}

/// Whether `count` digits that make `value` are at least one, with no leading zero.
#[inline(always)]
fn is_canonical(value: u64, count: usize) -> bool {
    /// By count: nothing for no digit, zero for one, and then 10, 100 and so on.
    const LEAST: [u64; 12] = {
        let mut least = *POWERS_OF_TEN.first_chunk().unwrap();
        least.rotate_right(1);
        least[0] = u64::MAX;
        least[1] = 0;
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
    /// The bytes whose digits are looked for at once.
    const SEARCHED: usize = 2 * BLOCK;
    /// What a block of places is worth.
    const BLOCK_SCALE: f64 = 1e-16;
    /// From this size on, leaving out the places after one block makes an error below 1e-11 of the value.
    const LEAST_WITH_MORE_PLACES: f64 = 1e-5;
    /// That error is 2^17 of the steps that rounding to `f32` removes, and this leaves room to spare.
    const DOUBT: u64 = 1 << 18;

    // Set a bit for each byte that is no digit and not the sign. Two more stand for a point and an end out of sight.
    let window: &[u8; WINDOW] = text.first_chunk()?;
    let negative = window[0] == b'-';
    let start = usize::from(negative);
    let blocks = window.as_chunks().0;
    let digits_and_sign = digit_mask(&blocks[0]) | digit_mask(&blocks[1]) << BLOCK | start as u32;
    let others = u64::from(!digits_and_sign) | 0b11 << SEARCHED;

    // The whole part ends at the first of those bytes.
    let point = others.trailing_zeros() as usize;
    let count = point.wrapping_sub(start);
    if count > 8 {
        return None;
    }
    let whole = digits_value(*window[start..].first_chunk()?, count);
    if !is_canonical(whole, count) {
        return None;
    }
    // Signed integers convert in one instruction.
    let mut value = whole as i64 as f64;
    let mut end = point;

    // After a point, the fraction ends at the second.
    if window[point] == b'.' {
        end = ((others & (others - 1)) | 1 << SEARCHED).trailing_zeros() as usize;
        let places = end - point - 1;
        value += fraction_prefix(window[point + 1..].first_chunk()?).0 as i64 as f64 * BLOCK_SCALE;
        // In a small number, the places that are left out could matter.
        let least = std::hint::select_unpredictable(places > BLOCK, LEAST_WITH_MORE_PLACES.to_bits(), 0);
        if places == 0 || end == SEARCHED || value.to_bits() < least {
            return None;
        }
    }

    // Round, unless the error could decide which way.
    let near_halfway = (value.to_bits() & NARROWED_BITS).wrapping_sub(HALFWAY - DOUBT) < 2 * DOUBT;
    if near_halfway || window[end] | LOWER_CASE == b'e' {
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

/// The whole grammar of a number, a byte at a time.
#[inline(never)]
fn any_number(input: &[u8], start: usize, non_finite: bool) -> Result<(Number, usize), Error> {
    // The sign and the whole part, or a word.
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

    // The fraction and the exponent move the point. `places` becomes `None` if that ends up right of the digits.
    let mut places = Some(0);
    if byte_at(input, end) == b'.' {
        (digits, end) = digit_run(input, end + 1, digits)?;
        places = Some(end - whole_end - 1);
    }
    if byte_at(input, end) | LOWER_CASE == b'e' {
        let sign = byte_at(input, end + 1);
        let exponent;
        (exponent, end) = digit_run(input, end + 1 + usize::from(sign == b'-' || sign == b'+'), Some(0))?;
        let apply = if sign == b'-' { usize::checked_add } else { usize::checked_sub };
        places = places.zip(exponent).and_then(|(places, exponent)| apply(places, exponent.try_into().ok()?));
    }

    // Integers stay exact. What the quick conversion cannot tell goes to the standard library.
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
