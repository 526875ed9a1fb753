//! Tells image formats apart by content.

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

impl ImageFormat {
    /// The format of an encoded image, from its leading bytes. It need not be one that this build can decode.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [0xAB, b'K', b'T', b'X', b' ', b'2', b'0', 0xBB, ..] => Self::Ktx2,
            [b'D', b'D', b'S', b' ', ..] => Self::Dds,
            [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, _, 0, 0, 0, ..] => Self::Bmp,
            // TGA has no signature: this is its colour map type, image type and bits per pixel.
            [_, 0 | 1, 1..=3 | 9..=11, _, _, _, _, _, _, _, _, _, _, _, _, _, 8 | 15 | 16 | 24 | 32, _, ..] => {
                Self::Tga
            }
            _ => return None,
        })
    }

    /// Its media type, such as `image/png`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::WebP => "image/webp",
            Self::Ktx2 => "image/ktx2",
            Self::Tga => "image/x-tga",
            Self::Bmp => "image/bmp",
            Self::Dds => "image/vnd-ms.dds",
        }
    }
}
