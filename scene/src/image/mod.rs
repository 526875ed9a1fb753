//! Images, kept as encoded and decoded when first needed.

use std::sync::Arc;

use crate::error::ensure;
use crate::{Error, ErrorKind, Extras, Result, Stamp};

/// The file format of an encoded image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// WebP.
    WebP,
    /// KTX2: plain, Zstandard or Basis Universal.
    Ktx2,
    /// Truevision TGA.
    Tga,
    /// Windows bitmap.
    Bmp,
    /// DirectDraw surface.
    Dds,
}

/// Decoded 8-bit RGBA pixels, top row first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pixels {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Pixels {
    /// Wraps `width * height * 4` bytes.
    ///
    /// # Errors
    /// When a side is zero or `rgba` has another length.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        let (given, needed) = (rgba.len() as u128, u128::from(width) * u128::from(height) * 4);
        ensure!(needed > 0, "an image of {width}x{height} has no pixels");
        ensure!(given == needed, "an image of {width}x{height} needs {needed} bytes, not {given}");
        Ok(Self { width, height, rgba })
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes a pixel.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

/// An image. Its content never changes, and a clone shares it.
#[derive(Debug, Clone)]
pub struct Image {
    /// Need not be unique.
    pub name: String,
    /// Application data.
    pub extras: Extras,
    stamp: Stamp,
    pixels: Option<Arc<Pixels>>,
}

impl Image {
    /// An image made in memory.
    pub fn from_pixels(name: impl Into<String>, pixels: Pixels) -> Self {
        Self { name: name.into(), extras: Extras::default(), stamp: Stamp::fresh(), pixels: Some(Arc::new(pixels)) }
    }

    /// Tells this image's content from every other; clones share it.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// The pixels, decoded on the first call.
    ///
    /// # Errors
    /// When the image cannot be decoded, or after [`Model::release_cpu_copies`](crate::Model::release_cpu_copies).
    pub fn pixels(&self) -> Result<&Pixels> {
        let released = || Error::new(ErrorKind::Disposed, "the model has released its CPU copy of this image");
        self.pixels.as_deref().ok_or_else(released)
    }

    pub(crate) fn release(&mut self) {
        self.pixels = None;
    }
}
