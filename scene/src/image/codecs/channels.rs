//! Widens pixels to RGBA.

use super::ImageBytes;
use crate::Result;

/// `samples` has one to four `channels` a pixel: grey, grey and alpha, RGB, or RGBA.
pub fn to_rgba(samples: ImageBytes, channels: usize) -> Result<ImageBytes> {
    match channels {
        1 => widen(&samples, |[grey]| [grey, grey, grey, u8::MAX]),
        2 => widen(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen(&samples, |[red, green, blue]| [red, green, blue, u8::MAX]),
        _ => Ok(samples),
    }
}

pub fn widen<const N: usize>(samples: &[u8], to_rgba: impl Fn([u8; N]) -> [u8; 4]) -> Result<ImageBytes> {
    let pixels = samples.as_chunks().0;
    let mut rgba = ImageBytes::zeroed(pixels.len().saturating_mul(4))?;
    for (widened, &pixel) in rgba.as_chunks_mut().0.iter_mut().zip(pixels) {
        *widened = to_rgba(pixel);
    }
    Ok(rgba)
}
