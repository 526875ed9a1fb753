//! The memory of a decoded image.
//!
//! Faulting in a texture one small page at a time takes a fifth as long as decoding it. On Linux a large image
//! therefore gets a map of its own, which asks for huge pages.

use std::ops::{Deref, DerefMut};

pub enum ImageBytes {
    Heap(Vec<u8>),
    #[cfg(all(target_os = "linux", feature = "png"))]
    Mapped(memmap2::MmapMut),
}

impl ImageBytes {
    #[cfg(any(feature = "png", feature = "jpeg", feature = "webp", feature = "ktx2", feature = "legacy-images"))]
    pub fn zeroed(length: usize) -> crate::Result<Self> {
        #[cfg(all(target_os = "linux", feature = "png"))]
        {
            const HUGE_PAGE_BYTES: usize = 2 << 20;
            if length >= HUGE_PAGE_BYTES {
                let no_memory =
                    |error| crate::Error::new(crate::ErrorKind::Limit, format!("no memory for it: {error}"));
                let map = memmap2::MmapMut::map_anon(length).map_err(no_memory)?;
                // Only advice: a kernel without huge pages refuses it, and gives small ones.
                _ = map.advise(memmap2::Advice::HugePage);
                return Ok(Self::Mapped(map));
            }
        }
        Ok(Self::Heap(vec![0; length]))
    }
}

impl From<Vec<u8>> for ImageBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Heap(bytes)
    }
}

impl Deref for ImageBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(all(target_os = "linux", feature = "png"))]
            Self::Mapped(map) => map,
        }
    }
}

impl DerefMut for ImageBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(all(target_os = "linux", feature = "png"))]
            Self::Mapped(map) => map,
        }
    }
}

impl Clone for ImageBytes {
    fn clone(&self) -> Self {
        Self::Heap(self.to_vec())
    }
}

impl PartialEq for ImageBytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for ImageBytes {}
