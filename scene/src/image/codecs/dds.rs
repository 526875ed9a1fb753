//! DirectDraw surfaces: the largest level of the first image.

use super::blocks::BlockFormat;
use super::{Codec, damaged};
use crate::error::ensure;
use crate::{Error, ErrorKind, Result};

pub const CODEC: Codec = Codec { read_size: |bytes| Ok(Surface::new(bytes)?.size), decode };

const HAS_ALPHA: u32 = 0x1;
const HAS_FOUR_CC: u32 = 0x4;
const IS_LUMINANCE: u32 = 0x2_0000;

enum Layout {
    Blocks(BlockFormat),
    /// Little-endian pixels, with a bit mask for each of red, green, blue and alpha.
    Packed {
        bytes: usize,
        masks: [u32; 4],
    },
}

struct Surface<'a> {
    size: [u32; 2],
    layout: Layout,
    data: &'a [u8],
}

impl<'a> Surface<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self> {
        let field = |at: usize| {
            let field = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| damaged("the DDS is truncated"))?;
            Ok::<_, Error>(u32::from_le_bytes(*field))
        };
        let flags = field(80)?;
        let four_cc = field(84)?.to_le_bytes();
        let bits = field(88)?;
        let (layout, start) = if flags & HAS_FOUR_CC == 0 {
            ensure!(matches!(bits, 8 | 16 | 24 | 32), "a DDS of {bits} bits a pixel is not supported");
            let [red, green, blue] = if flags & IS_LUMINANCE == 0 { [92, 96, 100] } else { [92; 3] }.map(field);
            let alpha = if flags & HAS_ALPHA == 0 { 0 } else { field(104)? };
            (Layout::Packed { bytes: bits as usize / 8, masks: [red?, green?, blue?, alpha] }, 128)
        } else if &four_cc == b"DX10" {
            (dxgi_layout(field(128)?)?, 148)
        } else {
            (Layout::Blocks(four_cc_format(four_cc)?), 128)
        };
        Ok(Self { size: [field(16)?, field(12)?], layout, data: bytes.get(start..).unwrap_or_default() })
    }
}

fn unsupported(format: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the DDS format {format} is not supported"))
}

fn four_cc_format(code: [u8; 4]) -> Result<BlockFormat> {
    Ok(match &code {
        b"DXT1" => BlockFormat::Bc1,
        b"DXT2" | b"DXT3" => BlockFormat::Bc2,
        b"DXT4" | b"DXT5" => BlockFormat::Bc3,
        b"ATI1" | b"BC4U" => BlockFormat::Bc4,
        b"ATI2" | b"BC5U" => BlockFormat::Bc5,
        _ => return Err(unsupported(code.escape_ascii())),
    })
}

fn dxgi_layout(format: u32) -> Result<Layout> {
    Ok(match format {
        27..=29 => Layout::Packed { bytes: 4, masks: [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000] },
        87 | 90 | 91 => Layout::Packed { bytes: 4, masks: [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000] },
        88 | 92 | 93 => Layout::Packed { bytes: 4, masks: [0xFF_0000, 0xFF00, 0xFF, 0] },
        61 => Layout::Packed { bytes: 1, masks: [0xFF, 0xFF, 0xFF, 0] },
        70..=72 => Layout::Blocks(BlockFormat::Bc1),
        73..=75 => Layout::Blocks(BlockFormat::Bc2),
        76..=78 => Layout::Blocks(BlockFormat::Bc3),
        79 | 80 => Layout::Blocks(BlockFormat::Bc4),
        82 | 83 => Layout::Blocks(BlockFormat::Bc5),
        97..=99 => Layout::Blocks(BlockFormat::Bc7),
        _ => return Err(unsupported(format_args!("DXGI {format}"))),
    })
}

fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Vec<u8>> {
    let Surface { layout, data, .. } = Surface::new(bytes)?;
    let (bytes, masks) = match layout {
        Layout::Blocks(format) => return format.to_rgba(data, size),
        Layout::Packed { bytes, masks } => (bytes, masks),
    };
    let count = size[0] as usize * size[1] as usize;
    ensure!(data.len() / bytes >= count, "its pixel data is truncated");
    let unpack = |pixel: &[u8]| {
        let bits = pixel.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let channel = |mask: u32| (u64::from(bits & mask) * 255 + u64::from(mask / 2)).checked_div(mask.into());
        let [red, green, blue, alpha] = masks.map(channel);
        [red.unwrap_or(0), green.unwrap_or(0), blue.unwrap_or(0), alpha.unwrap_or(255)].map(|value| value as u8)
    };
    Ok(data.chunks_exact(bytes).take(count).flat_map(unpack).collect())
}
