//! Decoded images.

use std::fmt;

use super::bytes::ImageBytes;
use crate::Result;
use crate::error::ensure;

/// Decoded 8-bit RGBA pixels, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    width: u32,
    height: u32,
    rgba: ImageBytes,
}

impl Pixels {
    /// Wraps `width * height * 4` bytes.
    ///
    /// # Errors
    /// When a side is zero or `rgba` has another length.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        Self::with_bytes([width, height], rgba.into())
    }

    pub(super) fn with_bytes([width, height]: [u32; 2], rgba: ImageBytes) -> Result<Self> {
        let given = rgba.len() as u128;
        let needed = u128::from(width) * u128::from(height) * 4;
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

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pixels({}x{})", self.width, self.height)
    }
}

/// How the bytes of a [`MipLevel`] are laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexelFormat {
    /// Four bytes a pixel.
    Rgba8,
    /// Sixteen bytes for each block of 4x4 pixels.
    Bc7,
}

/// One level of a mip chain that came with an image, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct MipLevel {
    pub(super) size: [u32; 2],
    pub(super) bytes: ImageBytes,
}

impl MipLevel {
    /// In pixels.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// Tightly packed, in the format that was asked for.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for MipLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MipLevel({}x{})", self.width(), self.height())
    }
}
