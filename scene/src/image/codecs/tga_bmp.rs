//! TGA and BMP.

use std::io::Cursor;

use image::{ImageReader, Limits};

use super::{Codec, ImageBytes, damaged};
use crate::{ImageFormat, Result};

pub const CODEC: Codec = Codec { read_size, decode };

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    let is_bmp = ImageFormat::detect(bytes) == Some(ImageFormat::Bmp);
    let format = if is_bmp { image::ImageFormat::Bmp } else { image::ImageFormat::Tga };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // The loader's own limits apply.
    reader.limits(Limits::no_limits());
    reader
}

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    Ok(reader(bytes).into_dimensions().map_err(damaged)?.into())
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<ImageBytes> {
    Ok(reader(bytes).decode().map_err(damaged)?.into_rgba8().into_raw().into())
}
