//! Widens pixels to RGBA.

/// `samples` has one to four `channels` a pixel: grey, grey and alpha, RGB, or RGBA.
pub fn to_rgba(samples: Vec<u8>, channels: usize) -> Vec<u8> {
    match channels {
        1 => widen(&samples, |[grey]| [grey, grey, grey, u8::MAX]),
        2 => widen(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(&samples, |[red, green, blue]| [red, green, blue, u8::MAX]),
        _ => samples,
    }
}

pub fn widen<const N: usize>(samples: &[u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
    samples.as_chunks().0.iter().map(|&pixel| to_rgba(pixel)).collect::<Vec<_>>().into_flattened()
}
