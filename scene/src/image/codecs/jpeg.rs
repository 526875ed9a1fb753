//! JPEG.

use jpeg_decoder::{Decoder, ImageInfo, PixelFormat};

use super::channels::{to_rgba, widen};
use super::{Codec, ImageBytes, damaged};
use crate::Result;
use crate::error::ensure;

pub const CODEC: Codec = Codec { read_size, decode };

const END_MARKER: [u8; 2] = [0xFF, 0xD9];

fn read_info(decoder: &mut Decoder<&[u8]>) -> Result<ImageInfo> {
    decoder.read_info().map_err(damaged)?;
    decoder.info().ok_or_else(|| damaged("the JPEG has no frame"))
}

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    let info = read_info(&mut Decoder::new(bytes))?;
    // The end marker is nearly always the last two bytes, so this finds an interrupted download at next to no cost.
    ensure!(bytes.windows(2).rev().any(|pair| pair == END_MARKER), "the JPEG is truncated");
    Ok([info.width.into(), info.height.into()])
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<ImageBytes> {
    let mut decoder = Decoder::new(bytes);
    let info = read_info(&mut decoder)?;
    let samples = decoder.decode().map_err(damaged)?;
    match info.pixel_format {
        PixelFormat::L8 => to_rgba(samples.into(), 1),
        PixelFormat::RGB24 => to_rgba(samples.into(), 3),
        PixelFormat::L16 => widen(&samples, |sample| {
            let grey = (u16::from_ne_bytes(sample) >> 8) as u8;
            [grey, grey, grey, u8::MAX]
        }),
        PixelFormat::CMYK32 => widen(&samples, |[cyan, magenta, yellow, black]| {
            let light = |ink: u8| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8;
            [light(cyan), light(magenta), light(yellow), u8::MAX]
        }),
    }
}
