//! Decimal numbers, rounded exactly as `std` rounds them.
//!
//! Eight digits at a time: Lemire, "Number Parsing at a Gigabyte per Second" (2021).
//! One division by an exact power of ten: Clinger, "How to Read Floating Point Numbers Accurately" (1990).

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The most digits that always fit a `u64`.
const MOST_DIGITS: usize = 19;
/// The bits of an `f64` that rounding to `f32` removes, and what they hold exactly halfway between two.
const NARROWED_BITS: u64 = (1 << 29) - 1;
const HALFWAY: u64 = 1 << 28;
/// Twice the most that a quotient is off by, in its last place.
const DOUBT: u64 = 4;

const fn in_every_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The value and count of the digits, eight at most, that `text` starts with.
#[inline(always)]
fn eight_digits(text: &[u8]) -> (u64, usize) {
    let bytes = text.first_chunk().copied().unwrap_or_else(|| padded(text));
    // Turn the digits into the bytes 0 to 9, and everything else into larger ones.
    let values = u64::from_le_bytes(bytes) ^ in_every_byte(b'0');
    // Set the top bit of each byte above 9. A carry can only spoil bytes after the first of those.
    let others = (values.wrapping_add(in_every_byte(0x80 - 10)) | values) & in_every_byte(0x80);
    let count = others.trailing_zeros() / 8;
    // Pad the digits to eight with leading zeros.
    let values = values.unbounded_shl(64 - 8 * count);
    // Each multiplication joins every two neighbours: digits into pairs, pairs into fours, and fours into the whole.
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

#[cold]
fn padded(text: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| text.get(at).copied().unwrap_or(0))
}

/// The value and count of the digits that `text` starts with. The value saturates.
#[inline(always)]
pub fn digits(text: &[u8]) -> (u64, usize) {
    match eight_digits(text) {
        (first_eight, 8) => more_digits(text, first_eight),
        short => short,
    }
}

#[inline(never)]
fn more_digits(text: &[u8], mut value: u64) -> (u64, usize) {
    let mut count = 8;
    let mut last_count = 8;
    while last_count == 8 {
        let more;
        (more, last_count) = eight_digits(&text[count..]);
        value = value.saturating_mul(POWERS_OF_TEN[last_count]).saturating_add(more);
        count += last_count;
    }
    (value, count)
}

/// The value and length of the `-12.345` that `text` starts with, or `None` where that takes more care.
#[inline(always)]
pub fn plain_decimal(text: &[u8]) -> Option<(f32, usize)> {
    // The sign, the whole part, and a fraction after a point or a comma.
    let is_negative = text.first() == Some(&b'-');
    let mut length = usize::from(is_negative);
    let (whole, whole_digits) = digits(&text[length..]);
    length += whole_digits;
    let mut fraction = 0;
    let mut decimals = 0;
    if let Some(b'.' | b',') = text.get(length) {
        (fraction, decimals) = digits(&text[length + 1..]);
        length += 1 + decimals;
    }
    if !(1..=MOST_DIGITS).contains(&(whole_digits + decimals)) {
        return None;
    }

    // All the digits as one integer, over a power of ten.
    let scale = POWERS_OF_TEN[decimals];
    let value = (whole * scale + fraction) as f64 / scale as f64;
    // The quotient is off by under two units in its last place. That changes the f32 only beside a tie between two.
    if (value.to_bits() & NARROWED_BITS).abs_diff(HALFWAY) <= DOUBT {
        return None;
    }
    Some((f32::from_bits((value as f32).to_bits() | u32::from(is_negative) << 31), length))
}

/// Reads a finite number, which [`any_decimal`] has accepted, with all the precision of an `f64`.
pub fn wide_decimal(word: &[u8]) -> Option<f64> {
    let text = str::from_utf8(word).ok()?;
    text.parse().or_else(|_| respell(text).parse()).ok()
}

/// Without a decimal comma, typographic minus signs or capitals.
fn respell(text: &str) -> String {
    text.replacen(',', ".", 1).replacen('\u{2212}', "-", 2).to_ascii_lowercase()
}

/// Reads a whole word in any spelling that exporters use.
#[cold]
pub fn any_decimal(word: &[u8]) -> Option<f32> {
    let text = str::from_utf8(word).ok()?;
    text.parse().ok().or_else(|| {
        let text = respell(text);
        let magnitude = text.strip_prefix(['-', '+']).unwrap_or(&text);
        if magnitude.starts_with("1.#inf") {
            Some(if text.starts_with('-') { f32::NEG_INFINITY } else { f32::INFINITY })
        } else if ["nan(", "1.#ind", "1.#qnan", "1.#snan"].iter().any(|start| magnitude.starts_with(start)) {
            Some(f32::NAN)
        } else {
            text.parse().ok()
        }
    })
}
