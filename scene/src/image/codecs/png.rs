//! PNG.

use std::io::Cursor;

use png::{Decoder, Limits, Transformations};

use super::channels::to_rgba;
use super::{Codec, ImageBytes, damaged};
use crate::Result;
use crate::error::ensure;

pub const CODEC: Codec = Codec { read_size, decode };

const SIGNATURE_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 4;

fn decoder(bytes: &[u8]) -> Decoder<Cursor<&[u8]>> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits::default());
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder
}

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    let size = decoder(bytes).read_header_info().map_err(damaged)?.size();
    // A size past any limit should be reported as that, whatever follows the header.
    ensure!(size.0.max(size.1) > crate::Image::DEFAULT_MAX_SIDE || has_whole_data(bytes), "the PNG is truncated");
    Ok(size.into())
}

/// Walks the chunks without reading them, which finds an interrupted download at next to no cost.
fn has_whole_data(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(SIGNATURE_BYTES..).unwrap_or_default();
    let mut has_data = false;

    // A chunk is its length, its kind, its data and a checksum.
    while let Some((&[a, b, c, d, kind @ ..], body)) = rest.split_first_chunk::<8>() {
        let is_data = &kind == b"IDAT";
        if has_data && !is_data {
            break;
        }
        let Some(after) = body.get((u32::from_be_bytes([a, b, c, d]) as usize).saturating_add(CHECKSUM_BYTES)..) else {
            return false;
        };
        rest = after;
        has_data = is_data;
    }
    has_data
}

/// Whether it has an alpha channel or a transparent colour.
#[cfg(feature = "obj")]
pub fn has_alpha(bytes: &[u8]) -> Result<bool> {
    let (color_type, _) = decoder(bytes).read_info().map_err(damaged)?.output_color_type();
    Ok(matches!(color_type, png::ColorType::GrayscaleAlpha | png::ColorType::Rgba))
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<ImageBytes> {
    let mut reader = decoder(bytes).read_info().map_err(damaged)?;
    let length = reader.output_buffer_size().ok_or_else(|| damaged("it is too large for this machine"))?;
    let mut samples = ImageBytes::zeroed(length)?;
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    to_rgba(samples, frame.color_type.samples())
}
