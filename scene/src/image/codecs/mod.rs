//! One module, behind one feature, for each image format.

#[cfg(any(feature = "ktx2", feature = "legacy-images"))]
mod blocks;
#[cfg(any(feature = "png", feature = "jpeg", feature = "webp", feature = "ktx2"))]
mod channels;
#[cfg(feature = "legacy-images")]
mod dds;
#[cfg(feature = "jpeg")]
mod jpeg;
#[cfg(feature = "ktx2")]
mod ktx;
#[cfg(feature = "png")]
mod png;
#[cfg(feature = "legacy-images")]
mod tga_bmp;
#[cfg(feature = "webp")]
mod webp;

use std::panic::{UnwindSafe, catch_unwind};

use super::bytes::ImageBytes;
use crate::error::ensure;
use crate::{Error, ErrorKind, ImageFormat, MipLevel, Pixels, Result, TexelFormat};

/// What is known of an image without decoding it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Header {
    pub format: ImageFormat,
    pub size: [u32; 2],
    pub is_basis: bool,
}

impl Header {
    #[cfg(any(feature = "gltf", feature = "obj"))]
    pub fn decoded_bytes(&self) -> u64 {
        (u64::from(self.size[0]) * u64::from(self.size[1])).saturating_mul(4)
    }
}

/// The two things that every format's module does.
struct Codec {
    /// Must not allocate for the pixels.
    read_size: fn(&[u8]) -> Result<[u32; 2]>,
    /// Gives RGBA. It is called only once the size has passed the limits.
    decode: fn(&[u8], [u32; 2]) -> Result<ImageBytes>,
}

fn codec(format: ImageFormat) -> Result<Codec> {
    let feature = match format {
        ImageFormat::Png => "png",
        ImageFormat::Jpeg => "jpeg",
        ImageFormat::WebP => "webp",
        ImageFormat::Ktx2 => "ktx2",
        ImageFormat::Tga | ImageFormat::Bmp | ImageFormat::Dds => "legacy-images",
    };
    match format {
        #[cfg(feature = "png")]
        ImageFormat::Png => Ok(png::CODEC),
        #[cfg(feature = "jpeg")]
        ImageFormat::Jpeg => Ok(jpeg::CODEC),
        #[cfg(feature = "webp")]
        ImageFormat::WebP => Ok(webp::CODEC),
        #[cfg(feature = "ktx2")]
        ImageFormat::Ktx2 => Ok(ktx::CODEC),
        #[cfg(feature = "legacy-images")]
        ImageFormat::Tga | ImageFormat::Bmp => Ok(tga_bmp::CODEC),
        #[cfg(feature = "legacy-images")]
        ImageFormat::Dds => Ok(dds::CODEC),
        #[allow(unreachable_patterns, reason = "which arms exist depends on the features")]
        _ => Err(needs_feature(feature)),
    }
}

fn needs_feature(feature: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("it needs the `{feature}` feature of rigwork-scene"))
}

pub(super) fn read_header(bytes: &[u8]) -> Result<Header> {
    let format = ImageFormat::detect(bytes).ok_or_else(|| unknown_format(bytes))?;
    let read_size = codec(format)?.read_size;
    let size = contain_panics(|| read_size(bytes))?;
    ensure!(!size.contains(&0), "it has no pixels");
    #[cfg(feature = "ktx2")]
    let is_basis = format == ImageFormat::Ktx2 && ktx::is_gltf_basis(bytes);
    #[cfg(not(feature = "ktx2"))]
    let is_basis = false;
    Ok(Header { format, size, is_basis })
}

pub(super) fn decode(header: &Header, bytes: &[u8]) -> Result<Pixels> {
    let decode = codec(header.format)?.decode;
    Pixels::with_bytes(header.size, contain_panics(|| decode(bytes, header.size))?)
}

#[cfg_attr(not(feature = "ktx2"), expect(unused_variables))]
pub(super) fn mip_levels(header: &Header, bytes: &[u8], format: TexelFormat) -> Result<Option<Vec<MipLevel>>> {
    match header.format {
        #[cfg(feature = "ktx2")]
        ImageFormat::Ktx2 => contain_panics(|| ktx::mip_levels(bytes, format, usize::MAX)),
        _ => Ok(None),
    }
}

#[cfg(feature = "obj")]
#[cfg_attr(not(feature = "png"), expect(unused_variables))]
pub(super) fn may_have_alpha(header: &Header, bytes: &[u8]) -> bool {
    match header.format {
        #[cfg(feature = "png")]
        ImageFormat::Png => contain_panics(|| png::has_alpha(bytes)).unwrap_or(false),
        format => format != ImageFormat::Jpeg,
    }
}

fn unknown_format(bytes: &[u8]) -> Error {
    let name = match bytes {
        [] => return Error::invalid("it is empty"),
        [b'G', b'I', b'F', b'8', ..] => "GIF",
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => "TIFF",
        [b'8', b'B', b'P', b'S', ..] => "Photoshop",
        [0x76, 0x2F, 0x31, 0x01, ..] => "OpenEXR",
        [0xAB, b'K', b'T', b'X', ..] => "KTX 1",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => "AVIF or HEIF",
        _ => return Error::invalid("it is not PNG, JPEG, WebP, KTX2, TGA, BMP or DDS"),
    };
    Error::new(ErrorKind::Unsupported, format!("{name} images are not supported; save it as PNG"))
}

/// The decoders are other people's, and some are young: a fault in one must cost an image, not the program.
fn contain_panics<T>(work: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    catch_unwind(work).unwrap_or_else(|_| Err(Error::invalid("its decoder failed on damaged data")))
}

#[cfg(any(feature = "png", feature = "jpeg", feature = "webp", feature = "ktx2", feature = "legacy-images"))]
fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(cause.to_string())
}
