//! KTX2: plain or Zstandard levels of a Vulkan format, and Basis Universal.

mod arrangement;
mod container;

use std::borrow::Cow;
use std::io::Read;

use ktx2::{Format, Header, Level, SupercompressionScheme};
use ruzstd::decoding::StreamingDecoder;

use self::arrangement::Arrangement;
use self::container::Container;
use super::blocks::BlockFormat;
use super::channels::{to_rgba, widen};
use super::{Codec, ImageBytes, damaged};
use crate::error::ensure;
use crate::{Error, ErrorKind, MipLevel, Result, TexelFormat};

/// The side of the largest block of any format, which is the most that padding adds to an image.
const LARGEST_BLOCK: u64 = 12;

pub const CODEC: Codec = Codec { read_size, decode };

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// This many bytes: grey, red and green, RGB or RGBA.
    Channels(usize),
    Bgra,
    Blocks(BlockFormat),
    #[cfg(feature = "basisu")]
    Basis,
}

fn encoding(header: &Header) -> Result<Encoding> {
    let unsupported = |what| Err(Error::new(ErrorKind::Unsupported, format!("KTX2 {what} is not supported")));
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count > 1 {
        return unsupported("with a cube map, an array or a volume".to_owned());
    }
    Ok(match header.format {
        #[cfg(feature = "basisu")]
        None => Encoding::Basis,
        #[cfg(not(feature = "basisu"))]
        None => return Err(super::needs_feature("basisu")),
        Some(Format::R8_UNORM | Format::R8_SRGB) => Encoding::Channels(1),
        Some(Format::R8G8_UNORM | Format::R8G8_SRGB) => Encoding::Channels(2),
        Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB) => Encoding::Channels(3),
        Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB) => Encoding::Channels(4),
        Some(Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB) => Encoding::Bgra,
        Some(Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK)
        | Some(Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK) => Encoding::Blocks(BlockFormat::Bc1),
        Some(Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK) => Encoding::Blocks(BlockFormat::Bc2),
        Some(Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK) => Encoding::Blocks(BlockFormat::Bc3),
        Some(Format::BC4_UNORM_BLOCK) => Encoding::Blocks(BlockFormat::Bc4),
        Some(Format::BC5_UNORM_BLOCK) => Encoding::Blocks(BlockFormat::Bc5),
        Some(Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK) => Encoding::Blocks(BlockFormat::Bc7),
        Some(other) => return unsupported(format!("in the format {other:?}")),
    })
}

fn level_size(header: &Header, level: usize) -> [u32; 2] {
    [header.pixel_width, header.pixel_height].map(|side| (side >> level).max(1))
}

fn read_size(bytes: &[u8]) -> Result<[u32; 2]> {
    let Container { header, levels, .. } = Container::new(bytes)?;
    encoding(&header)?;
    let size = level_size(&header, 0);
    // Checked here for the Basis transcoder too, which would allocate whatever a level claims.
    let most =
        (u64::from(size[0]) + LARGEST_BLOCK).saturating_mul(u64::from(size[1]) + LARGEST_BLOCK).saturating_mul(4);
    ensure!(levels.iter().all(|level| level.uncompressed_byte_length <= most), "a level is too long for its size");
    Ok(size)
}

fn decode(bytes: &[u8], _size: [u32; 2]) -> Result<ImageBytes> {
    let largest = mip_levels(bytes, TexelFormat::Rgba8, 1)?.and_then(|mut levels| levels.pop());
    Ok(largest.ok_or_else(|| damaged("it has no level"))?.bytes)
}

/// The first `count` levels, or `None` if they cannot be had in `format`.
pub fn mip_levels(bytes: &[u8], format: TexelFormat, count: usize) -> Result<Option<Vec<MipLevel>>> {
    let file = Container::new(bytes)?;
    let arrangement = Arrangement::of(&file);
    // Compressed blocks cannot be rearranged.
    if format != TexelFormat::Rgba8 && arrangement != Arrangement::USUAL {
        return Ok(None);
    }
    let mut levels = stored_levels(bytes, &file, format, count)?;
    for level in levels.iter_mut().flatten() {
        arrangement.undo(&mut level.bytes, level.size[0]);
    }
    Ok(levels)
}

/// Whether it is what `KHR_texture_basisu` allows. Basis Universal is the KTX2 that names no Vulkan format.
pub fn is_gltf_basis(bytes: &[u8]) -> bool {
    Container::new(bytes).is_ok_and(|file| file.header.format.is_none() && Arrangement::of(&file) == Arrangement::USUAL)
}

#[cfg_attr(not(feature = "basisu"), expect(unused_variables))]
fn stored_levels(
    bytes: &[u8],
    file: &Container<'_>,
    format: TexelFormat,
    count: usize,
) -> Result<Option<Vec<MipLevel>>> {
    let header = file.header;
    let encoding = encoding(&header)?;
    #[cfg(feature = "basisu")]
    if encoding == Encoding::Basis {
        return transcode(bytes, &header, format, count).map(Some);
    }
    if format == TexelFormat::Bc7 && encoding != Encoding::Blocks(BlockFormat::Bc7) {
        return Ok(None);
    }
    let read_level = |(index, level): (usize, &Level<'_>)| {
        let size = level_size(&header, index);
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let data = |length| inflate(level.data, header.supercompression_scheme, length);
        let bytes = match encoding {
            Encoding::Blocks(blocks) if format == TexelFormat::Bc7 => {
                data(blocks.image_bytes(size))?.into_owned().into()
            }
            Encoding::Blocks(blocks) => blocks.to_rgba(&data(blocks.image_bytes(size))?, size)?,
            Encoding::Channels(2) => widen(&data(2 * pixels)?, |[red, green]| [red, green, 0, u8::MAX])?,
            Encoding::Channels(count) => to_rgba(data(count as u64 * pixels)?.into_owned().into(), count)?,
            _ => widen(&data(4 * pixels)?, |[blue, green, red, alpha]| [red, green, blue, alpha])?,
        };
        Ok(MipLevel { size, bytes })
    };
    file.levels.iter().take(count).enumerate().map(read_level).collect::<Result<_>>().map(Some)
}

/// Exactly `length` bytes.
fn inflate(data: &[u8], scheme: Option<SupercompressionScheme>, length: u64) -> Result<Cow<'_, [u8]>> {
    let inflated = match scheme {
        None => Cow::Borrowed(data),
        Some(SupercompressionScheme::Zstandard) => {
            let mut inflated = Vec::new();
            StreamingDecoder::new(data).map_err(damaged)?.take(length).read_to_end(&mut inflated).map_err(damaged)?;
            Cow::Owned(inflated)
        }
        Some(other) => return Err(Error::new(ErrorKind::Unsupported, format!("KTX2 with {other:?} is not supported"))),
    };
    ensure!(inflated.len() as u64 == length, "a level has {} bytes, and its size needs {length}", inflated.len());
    Ok(inflated)
}

#[cfg(feature = "basisu")]
fn transcode(bytes: &[u8], header: &Header, format: TexelFormat, count: usize) -> Result<Vec<MipLevel>> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    let failed = |error| Error::invalid(format!("its Basis Universal data cannot be transcoded ({error:?})"));
    let (target, flags) = match format {
        TexelFormat::Rgba8 => (TargetFormat::Rgba32, DecodeFlags::NONE),
        // The filter mixes channels, which harms normal maps and packed ones.
        TexelFormat::Bc7 => (TargetFormat::Bc7Rgba, DecodeFlags::NO_ETC1S_CHROMA_FILTERING),
    };
    let transcoder = Transcoder::new(bytes).map_err(failed)?;
    let read_level = |level| {
        let size = level_size(header, level as usize);
        let bytes = transcoder.transcode(level, target, flags).map_err(failed)?;
        let expected = match format {
            TexelFormat::Rgba8 => 4 * u64::from(size[0]) * u64::from(size[1]),
            TexelFormat::Bc7 => BlockFormat::Bc7.image_bytes(size),
        };
        ensure!(bytes.len() as u64 == expected, "level {level} does not have the size that the header gives");
        Ok(MipLevel { size, bytes: bytes.into() })
    };
    (0..header.level_count.max(1)).take(count).map(read_level).collect()
}
