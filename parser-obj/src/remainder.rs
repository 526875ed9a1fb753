//! What rounding to `f32` takes from a position far from the origin, such as one in survey coordinates.
//!
//! Nearly every file has no such position, and pays one comparison a line.

/// Below this, a coordinate is within 2^-13 of what was written: a tenth of a millimetre, if it is in metres.
pub const FAR: f32 = 4096.0;

#[inline(always)]
pub fn is_far(position: [f32; 3]) -> bool {
    position.iter().any(|coordinate| coordinate.abs() >= FAR)
}

/// What must be added to `rounded` to give `written`. Zero where either is not finite.
#[inline]
pub fn between(written: [f64; 3], rounded: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| {
        let remainder = (written[axis] - f64::from(rounded[axis])) as f32;
        if remainder.is_finite() { remainder } else { 0.0 }
    })
}

/// The position at `index` with its remainder, if it has one.
#[inline]
pub fn restore(positions: &[[f32; 3]], remainders: &[[f32; 3]], index: usize) -> [f64; 3] {
    let rounded = positions[index].map(f64::from);
    match remainders.get(index) {
        Some(remainder) => std::array::from_fn(|axis| rounded[axis] + f64::from(remainder[axis])),
        None => rounded,
    }
}
