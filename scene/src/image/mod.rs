//! Images, kept as encoded and decoded when first needed.

mod bytes;
mod codecs;
#[cfg(any(feature = "export", feature = "resize"))]
pub(crate) mod encode;
mod format;
mod pixels;

use std::fmt;
use std::sync::{Arc, OnceLock};

use self::codecs::Header;
pub use self::format::ImageFormat;
pub use self::pixels::{MipLevel, Pixels, TexelFormat};
use crate::{Error, ErrorKind, Extras, ImageId, Result, Stamp, Warning, WarningKind};

/// An image. Its content never changes, and a clone shares it.
#[derive(Debug, Clone)]
pub struct Image {
    /// Need not be unique.
    pub name: String,
    /// Application data.
    pub extras: Extras,
    stamp: Stamp,
    size: [u32; 2],
    content: Option<Arc<Content>>,
}

enum Content {
    Pixels(Pixels),
    Encoded { header: Header, bytes: Box<[u8]>, decoded: OnceLock<Result<Pixels>> },
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pixels(pixels) => pixels.fmt(f),
            Self::Encoded { header, .. } => header.fmt(f),
        }
    }
}

impl Image {
    pub(crate) const DEFAULT_MAX_SIDE: u32 = 16_384;

    /// An image made in memory.
    pub fn from_pixels(name: impl Into<String>, pixels: Pixels) -> Self {
        Self::new(name.into(), [pixels.width(), pixels.height()], Content::Pixels(pixels))
    }

    /// An image file, of which only the header is read now.
    ///
    /// # Errors
    /// When its format is unknown or its feature is off, its header is damaged, or a side is over 16,384 pixels.
    pub fn from_encoded(name: impl Into<String>, bytes: impl Into<Box<[u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        Ok(Self::with_header(name.into(), Self::read_header(&bytes, Self::DEFAULT_MAX_SIDE)?, bytes))
    }

    pub(crate) fn read_header(bytes: &[u8], max_side: u32) -> Result<Header> {
        let header = codecs::read_header(bytes)?;
        let [width, height] = header.size;
        if width.max(height) > max_side {
            let message = format!("{width}x{height} pixels is past the limit max_image_side of {max_side}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(header)
    }

    pub(crate) fn with_header(name: String, header: Header, bytes: Box<[u8]>) -> Self {
        Self::new(name, header.size, Content::Encoded { header, bytes, decoded: OnceLock::new() })
    }

    fn new(name: String, size: [u32; 2], content: Content) -> Self {
        Self { name, extras: Extras::default(), stamp: Stamp::fresh(), size, content: Some(Arc::new(content)) }
    }

    /// Tells this image's content from every other; clones share it.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// In pixels. Known without decoding.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// In pixels. Known without decoding.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The file that it came from, byte for byte. `None` for an image made from pixels, or one that was released.
    pub fn encoded(&self) -> Option<(ImageFormat, &[u8])> {
        self.header().map(|(header, bytes)| (header.format, bytes))
    }

    /// Whether it is Basis Universal in KTX2, top row first and not swizzled: the only kind of KTX2 that glTF allows.
    pub fn is_basis(&self) -> bool {
        self.header().is_some_and(|(header, _)| header.is_basis)
    }

    /// False where the header alone shows that it is opaque.
    #[cfg(feature = "obj")]
    pub(crate) fn may_have_alpha(&self) -> bool {
        self.header().is_none_or(|(header, bytes)| codecs::may_have_alpha(header, bytes))
    }

    fn header(&self) -> Option<(&Header, &[u8])> {
        match self.content.as_deref()? {
            Content::Encoded { header, bytes, .. } => Some((header, bytes)),
            Content::Pixels(_) => None,
        }
    }

    /// The pixels, decoded on the first call. Grey becomes RGB, 16 bits become 8, and colour profiles are ignored.
    ///
    /// # Errors
    /// When the image cannot be decoded, or after [`Model::release_cpu_copies`](crate::Model::release_cpu_copies).
    pub fn pixels(&self) -> Result<&Pixels> {
        let released = || Error::new(ErrorKind::Disposed, "the model has released its CPU copy of this image");
        match self.content.as_deref().ok_or_else(released)? {
            Content::Pixels(pixels) => Ok(pixels),
            Content::Encoded { header, bytes, decoded } => {
                let decoded = decoded.get_or_init(|| codecs::decode(header, bytes));
                decoded.as_ref().map_err(|error| Error::new(error.kind(), error.message()))
            }
        }
    }

    /// The mip levels of a KTX2 image, largest first, decoded afresh. The chain may stop short of 1x1.
    ///
    /// `None` means that [`pixels`](Self::pixels) is the thing to upload: the image is of another format or was
    /// released, or BC7 was asked of one that is neither Basis Universal nor BC7, or that has an orientation or a
    /// swizzle to undo.
    ///
    /// # Errors
    /// When the image cannot be decoded.
    pub fn mip_levels(&self, format: TexelFormat) -> Result<Option<Vec<MipLevel>>> {
        self.header().map_or(Ok(None), |(header, bytes)| codecs::mip_levels(header, bytes, format))
    }

    pub(crate) fn release(&mut self) {
        self.content = None;
    }

    pub(crate) fn warning(name: &str, error: &Error) -> Warning {
        let name = if name.is_empty() { String::new() } else { format!(" {name}") };
        Warning::new(WarningKind::BadImage, format!("image{name} cannot be decoded: {}", error.message()))
    }
}

/// Gives the images that failed, in order.
pub(crate) fn decode_all(images: &[Image]) -> Vec<(ImageId, Warning)> {
    #[cfg(feature = "rayon")]
    {
        use rayon::iter::{ParallelBridge, ParallelIterator};

        // Largest first, so that no core is left with a long one at the end. Clones would only wait for each other.
        let mut order: Vec<&Image> = images.iter().collect();
        let mut seen = std::collections::HashSet::new();
        order.retain(|image| seen.insert(image.stamp));
        order.sort_by_key(|image| std::cmp::Reverse(u64::from(image.width()) * u64::from(image.height())));
        order.into_iter().par_bridge().for_each(|image| _ = image.pixels());
    }
    let failure = |(index, image): (usize, &Image)| {
        let error = image.pixels().err().filter(|error| error.kind() != ErrorKind::Disposed)?;
        Some((ImageId::new(index), Image::warning(&image.name, &error).at(ImageId::new(index))))
    };
    images.iter().enumerate().filter_map(failure).collect()
}
