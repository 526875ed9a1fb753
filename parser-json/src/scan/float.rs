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

static RECIPROCALS: [Reciprocal; 54] = {
    let mut table = [Reciprocal { mantissa: 1 << 63, shift: 63 }; 54];
    let mut places = 1;
    while places < table.len() {
        // Long division of one by 5^places; the factor 2^places only shifts.
        let divisor = 5_u128.pow(places as u32);
        let (mut mantissa, mut remainder, mut shift) = (0_u64, 1_u128, places as u64);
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
    let zeros = digits.leading_zeros();
    // The exact product is at least this, and less than this plus two.
    let product = ((u128::from(digits << zeros) * u128::from(reciprocal.mantissa)) >> 64) as u64;
    let top = product >> 63;
    let product = product << (1 - top);
    // Eleven bits are rounded away, and the doubt, now below four, must not reach across their half.
    if (product & 0x7FF).wrapping_sub(0x400 - 3) <= 3 {
        return None;
    }
    let mantissa = ((product >> 10) + 1) >> 1;
    // The mantissa's leading one adds to the exponent field, as does a carry out of the rounding.
    let exponent = 1022 + 126 + top - u64::from(zeros) - reciprocal.shift;
    Some(f64::from_bits(sign | ((exponent << 52) + mantissa)))
}
