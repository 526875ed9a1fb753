//! WebP. An animation gives its first frame.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::channels::to_rgba;
use super::{Codec, ImageBytes, damaged};
use crate::Result;
use crate::error::ensure;

pub const CODEC: Codec = Codec { read_size, decode };

const RIFF_HEADER_BYTES: usize = 12;

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    let size = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?.dimensions().into();
    let outer = chunks(bytes.get(RIFF_HEADER_BYTES..).unwrap_or_default());
    check_lossy_sizes(outer.clone(), size)?;
    if let Some((_, frame)) = outer.clone().find(|(kind, _)| kind == b"ANMF") {
        check_frame(frame, size)?;
    }
    Ok(size)
}

/// The kind and content of each chunk. The last may be cut short.
fn chunks(mut rest: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (&[kind @ .., a, b, c, d], after) = rest.split_first_chunk::<8>()?;
        let length = (u32::from_le_bytes([a, b, c, d]) as usize).min(after.len());
        rest = after.get(length.next_multiple_of(2)..).unwrap_or_default();
        Some((kind, &after[..length]))
    })
}

/// A lossy bitstream states its size again. The decoder allocates by that one, and would index past its buffers.
fn check_lossy_sizes<'a>(chunks: impl Iterator<Item = ([u8; 4], &'a [u8])>, size: [u32; 2]) -> Result<()> {
    for (_, stream) in chunks.filter(|(kind, _)| kind == b"VP8 ") {
        // Its header ends with the width and the height.
        let &[.., a, b, c, d] = stream.first_chunk::<10>().ok_or_else(|| damaged("the WebP is truncated"))?;
        // The top two bits of each side are a hint for scaling.
        let stated = [[a, b], [c, d]].map(|side| u32::from(u16::from_le_bytes(side) & 0x3FFF));
        ensure!(stated == size, "its picture does not have the size that the header gives");
    }
    Ok(())
}

/// A frame of an animation is its place and size, its timing, and then chunks of its own.
fn check_frame(frame: &[u8], canvas: [u32; 2]) -> Result<()> {
    let (header, inner) = frame.split_first_chunk::<16>().ok_or_else(|| damaged("the WebP is truncated"))?;

    // The width and the height, each less one and in three bytes, follow the two offsets.
    let size = [6, 9].map(|at| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], 0]) + 1);
    ensure!(size[0] <= canvas[0] && size[1] <= canvas[1], "its first frame is larger than its canvas");
    let kinds: Vec<_> = chunks(inner).take(2).map(|(kind, _)| kind).collect();
    ensure!(
        kinds.first() != Some(b"ALPH") || kinds.last() == Some(b"VP8 "),
        "its first frame has alpha and no picture"
    );
    check_lossy_sizes(chunks(inner), size)
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<ImageBytes> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let length = decoder.output_buffer_size().ok_or_else(|| damaged("it is too large for this machine"))?;
    decoder.set_memory_limit(length.saturating_add(bytes.len()));
    let mut samples = ImageBytes::zeroed(length)?;
    decoder.read_image(&mut samples).map_err(damaged)?;
    to_rgba(samples, if decoder.has_alpha() { 4 } else { 3 })
}
