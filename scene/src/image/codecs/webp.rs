//! WebP. An animation gives its first frame.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::channels::to_rgba;
use super::{Codec, damaged};
use crate::Result;

pub const CODEC: Codec = Codec { read_size, decode };

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    Ok(WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?.dimensions().into())
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<Vec<u8>> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let length = decoder.output_buffer_size().ok_or_else(|| damaged("it is too large for this machine"))?;
    decoder.set_memory_limit(length.saturating_add(bytes.len()));
    let mut samples = vec![0; length];
    decoder.read_image(&mut samples).map_err(damaged)?;
    Ok(to_rgba(samples, if decoder.has_alpha() { 4 } else { 3 }))
}
