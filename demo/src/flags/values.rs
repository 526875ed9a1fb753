//! Parsers for the values of flags. Each error says what was expected.

use glam::Vec3;

type Parsed<T> = Result<T, String>;

pub fn finite(text: &str) -> Parsed<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| "expected a number".into())
}

pub fn positive(text: &str) -> Parsed<f32> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or_else(|| "expected a number above 0".into())
}

pub fn not_negative(text: &str) -> Parsed<f32> {
    finite(text).ok().filter(|&number| number >= 0.0).ok_or_else(|| "expected a number that is not negative".into())
}

pub fn share(text: &str) -> Parsed<f32> {
    finite(text)
        .ok()
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or_else(|| "expected a number from 0 to 1".into())
}

/// Degrees, giving radians.
pub fn field_of_view(text: &str) -> Parsed<f32> {
    let degrees = positive(text).ok().filter(|&degrees| degrees < 180.0);
    degrees.map(f32::to_radians).ok_or_else(|| "expected degrees, above 0 and below 180".into())
}

pub fn point(text: &str) -> Parsed<Vec3> {
    match text.split(',').map(finite).collect::<Parsed<Vec<_>>>().as_deref() {
        Ok(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err("expected three numbers, as in 0,1.5,-4".into()),
    }
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.parse().ok().filter(|&side: &u32| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height in pixels, as in 1280x720".into())
}

/// sRGB-encoded.
pub fn color(text: &str) -> Parsed<[u8; 3]> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let well_formed = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, red, green, blue]) if well_formed => Ok([red, green, blue]),
        _ => Err("expected six hexadecimal digits, as in ff8000".into()),
    }
}

/// The name may hold `=` itself.
pub fn named_weight(text: &str) -> Parsed<(String, f32)> {
    let pair = text.rsplit_once('=').and_then(|(name, weight)| Some((name.to_owned(), finite(weight).ok()?)));
    pair.ok_or_else(|| "expected NAME=WEIGHT, as in Smile=0.5".into())
}
