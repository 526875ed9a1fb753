//! Decimal fractions to the nearest `f64` with one wide multiplication.
//!
//! After D. Lemire, "Number Parsing at a Gigabyte per Second" (2021), cut down to negative powers of ten. The rare
//! product that lies too near a rounding boundary is left to the standard library.

/// 10^-n lies in `mantissa..mantissa + 1`, times 2^-shift. The mantissa's top bit is set.
#[derive(Clone, Copy)]
struct Reciprocal {
    mantissa: u64,
    shift: u64,
}

/// The long division below doubles a remainder under 5^places, which must fit 128 bits.
const MOST_PLACES: usize = 53;
/// The bits of a 64-bit product that the 53 of an `f64` leave out.
const ROUNDED_BITS: u32 = 11;
/// How far below the exact product the computed one may lie, in its last place.
const DOUBT: u64 = 3;
const EXPONENT_BIAS: u64 = 1023;
const FRACTION_BITS: u32 = 52;

/// By the number of decimal places.
static RECIPROCALS: [Reciprocal; MOST_PLACES + 1] = {
    let mut table = [Reciprocal { mantissa: 1 << 63, shift: 63 }; MOST_PLACES + 1];
    let mut places = 1;
    while places < table.len() {
        // Long division of one by 5^places; the factor 2^places only shifts.
        let divisor = 5_u128.pow(places as u32);
        let mut mantissa = 0_u64;
        let mut remainder = 1_u128;
        let mut shift = places as u64;
        while mantissa >> 63 == 0 {
            remainder *= 2;
            mantissa = mantissa << 1 | (remainder / divisor) as u64;
            remainder %= divisor;
            shift += 1;
        }
        table[places] = Reciprocal { mantissa, shift };
        places += 1;
    }
    table
};

/// The `f64` nearest to `digits / 10^places`, unless it takes more precision to tell.
#[inline(always)]
pub(super) fn nearest(digits: u64, places: usize, negative: bool) -> Option<f64> {
    let sign = u64::from(negative) << 63;
    if digits == 0 {
        return Some(f64::from_bits(sign));
    }
    let reciprocal = RECIPROCALS.get(places)?;

    // Multiply with both top bits set, and keep the upper half. The exact product is less than two above that.
    let zeros = digits.leading_zeros();
    let product = ((u128::from(digits << zeros) * u128::from(reciprocal.mantissa)) >> 64) as u64;

    // Set its top bit too, which may double the doubt.
    let top = product >> 63;
    let product = product << (1 - top);

    // Give up if the doubt reaches across the halfway point of the bits that are rounded away.
    let rounded_away = product & ((1 << ROUNDED_BITS) - 1);
    let halfway = 1 << (ROUNDED_BITS - 1);
    if rounded_away.wrapping_sub(halfway - DOUBT) <= DOUBT {
        return None;
    }
    let mantissa = ((product >> (ROUNDED_BITS - 1)) + 1) >> 1;

    // The two top bits make bit 126 or 127 of the whole product. The mantissa's leading one adds one to the exponent
    // field, as does a carry out of the rounding.
    let exponent = (EXPONENT_BIAS - 1) + 126 + top - u64::from(zeros) - reciprocal.shift;
    Some(f64::from_bits(sign | ((exponent << FRACTION_BITS) + mantissa)))
}
