//! Pixels to the bytes of an image file.

use crate::{Error, Pixels, Result};

/// As a PNG, which has no alpha channel if every pixel is opaque.
pub(crate) fn encode_png(pixels: &Pixels) -> Result<Vec<u8>> {
    let texels = pixels.rgba().as_chunks::<4>().0;
    let is_opaque = texels.iter().all(|texel| texel[3] == u8::MAX);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(if is_opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
    let written = encoder.write_header().and_then(|mut writer| {
        if is_opaque {
            let colors: Vec<[u8; 3]> = texels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
            writer.write_image_data(colors.as_flattened())?;
        } else {
            writer.write_image_data(pixels.rgba())?;
        }
        writer.finish()
    });
    written.map_err(|error| Error::invalid(error.to_string()))?;
    Ok(bytes)
}

/// As a JPEG with colour at full resolution, since the channels of a normal or a roughness map are not colours.
#[cfg(feature = "resize")]
pub(crate) fn encode_jpeg(pixels: &Pixels) -> Result<Vec<u8>> {
    const QUALITY: u8 = 90;
    let side = |side: u32| u16::try_from(side).map_err(|_| Error::invalid("it is too large for a JPEG"));
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, QUALITY);
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_1_1);
    encoder
        .encode(pixels.rgba(), side(pixels.width())?, side(pixels.height())?, jpeg_encoder::ColorType::Rgba)
        .map_err(|error| Error::invalid(error.to_string()))?;
    Ok(bytes)
}
