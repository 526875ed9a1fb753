//! DirectDraw surfaces: the largest level of the first image.

use super::blocks::BlockFormat;
use super::{Codec, ImageBytes, damaged};
use crate::error::ensure;
use crate::{Error, ErrorKind, Result};

pub const CODEC: Codec = Codec { read_size: |bytes| Ok(Dds::new(bytes)?.size), decode };

// Where the header's fields lie, counted from the start of the file.
const HEIGHT: usize = 12;
const WIDTH: usize = 16;
const FLAGS: usize = 80;
const FOUR_CC: usize = 84;
const BITS_A_PIXEL: usize = 88;
const COLOR_MASKS: [usize; 3] = [92, 96, 100];
const ALPHA_MASK: usize = 104;
const HEADER_END: usize = 128;
/// A second header may follow, which starts with a `DXGI_FORMAT`.
const DX10_HEADER_END: usize = 148;

// The bits of the pixel format's flags.
const HAS_ALPHA: u32 = 0x1;
const HAS_FOUR_CC: u32 = 0x4;
const IS_LUMINANCE: u32 = 0x2_0000;

enum Encoding {
    Blocks(BlockFormat),
    /// Little-endian pixels, with a bit mask for each of red, green, blue and alpha.
    Packed {
        bytes: usize,
        masks: [u32; 4],
    },
}

struct Dds<'a> {
    size: [u32; 2],
    encoding: Encoding,
    data: &'a [u8],
}

impl<'a> Dds<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self> {
        let field = |at: usize| {
            let field = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| damaged("the DDS is truncated"))?;
            Ok::<_, Error>(u32::from_le_bytes(*field))
        };
        let flags = field(FLAGS)?;
        let four_cc = field(FOUR_CC)?.to_le_bytes();
        let bits = field(BITS_A_PIXEL)?;
        let (encoding, start) = if flags & HAS_FOUR_CC == 0 {
            ensure!(matches!(bits, 8 | 16 | 24 | 32), "a DDS of {bits} bits a pixel is not supported");
            let [red, green, blue] =
                if flags & IS_LUMINANCE == 0 { COLOR_MASKS } else { [COLOR_MASKS[0]; 3] }.map(field);
            let alpha = if flags & HAS_ALPHA == 0 { 0 } else { field(ALPHA_MASK)? };
            (Encoding::Packed { bytes: bits as usize / 8, masks: [red?, green?, blue?, alpha] }, HEADER_END)
        } else if &four_cc == b"DX10" {
            (dxgi_encoding(field(HEADER_END)?)?, DX10_HEADER_END)
        } else {
            (Encoding::Blocks(four_cc_format(four_cc)?), HEADER_END)
        };
        Ok(Self { size: [field(WIDTH)?, field(HEIGHT)?], encoding, data: bytes.get(start..).unwrap_or_default() })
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

/// `format` is a `DXGI_FORMAT`, where the typeless, linear and sRGB forms of one encoding have a number each.
fn dxgi_encoding(format: u32) -> Result<Encoding> {
    Ok(match format {
        // R8G8B8A8
        27..=29 => Encoding::Packed { bytes: 4, masks: [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000] },
        // B8G8R8A8
        87 | 90 | 91 => Encoding::Packed { bytes: 4, masks: [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000] },
        // B8G8R8X8
        88 | 92 | 93 => Encoding::Packed { bytes: 4, masks: [0xFF_0000, 0xFF00, 0xFF, 0] },
        // R8
        61 => Encoding::Packed { bytes: 1, masks: [0xFF, 0xFF, 0xFF, 0] },
        70..=72 => Encoding::Blocks(BlockFormat::Bc1),
        73..=75 => Encoding::Blocks(BlockFormat::Bc2),
        76..=78 => Encoding::Blocks(BlockFormat::Bc3),
        79 | 80 => Encoding::Blocks(BlockFormat::Bc4),
        82 | 83 => Encoding::Blocks(BlockFormat::Bc5),
        97..=99 => Encoding::Blocks(BlockFormat::Bc7),
        _ => return Err(unsupported(format_args!("DXGI {format}"))),
    })
}

fn decode(bytes: &[u8], size: [u32; 2]) -> Result<ImageBytes> {
    let Dds { encoding, data, .. } = Dds::new(bytes)?;
    let (bytes, masks) = match encoding {
        Encoding::Blocks(format) => return format.to_rgba(data, size),
        Encoding::Packed { bytes, masks } => (bytes, masks),
    };
    let count = size[0] as usize * size[1] as usize;
    ensure!(data.len() / bytes >= count, "its pixel data is truncated");
    let unpack = |pixel: &[u8]| {
        let bits = pixel.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));

        // A channel's bits over its mask are its share of full, rounded to a byte. An empty mask gives `None`.
        let channel = |mask: u32| (u64::from(bits & mask) * 255 + u64::from(mask / 2)).checked_div(mask.into());
        let [red, green, blue, alpha] = masks.map(channel);
        [red.unwrap_or(0), green.unwrap_or(0), blue.unwrap_or(0), alpha.unwrap_or(255)].map(|value| value as u8)
    };
    Ok(data.chunks_exact(bytes).take(count).flat_map(unpack).collect::<Vec<_>>().into())
}
