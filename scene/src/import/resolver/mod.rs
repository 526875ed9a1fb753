//! Where files come from.

mod disk;
#[allow(unsafe_code)]
mod mapping;
mod memory;

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

pub use disk::DiskResolver;
use mapping::Mapping;
pub use memory::MemoryResolver;

/// Gives a [`Loader`](crate::Loader) its files. Implement it to load from an engine's archive.
///
/// ```
/// use rigwork_scene::{FileData, Resolver};
///
/// struct Embedded;
///
/// impl Resolver for Embedded {
///     fn read(&self, path: &std::path::Path) -> std::io::Result<FileData> {
///         match path.to_str() {
///             Some("triangle.obj") => Ok(FileData::new(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")),
///             _ => Err(std::io::ErrorKind::NotFound.into()),
///         }
///     }
/// }
/// ```
pub trait Resolver: Send + Sync {
    /// The whole of a file. For a side file, `path` is the referring file's folder joined with the reference, which has
    /// been decoded and rid of backslashes. It may hold `..`, and its letter case may be wrong.
    ///
    /// # Errors
    /// [`NotFound`](io::ErrorKind::NotFound) when there is no such file. The text of any other error is shown to users.
    fn read(&self, path: &Path) -> io::Result<FileData>;
}

impl<R: Resolver + ?Sized> Resolver for Arc<R> {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        (**self).read(path)
    }
}

/// A file's bytes, held only while loading.
pub struct FileData(Backing);

enum Backing {
    Memory(Box<dyn AsRef<[u8]> + Send + Sync>),
    Mapped(Mapping),
}

impl FileData {
    /// Wraps anything that holds bytes, without copying them.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Backing::Memory(Box::new(bytes)))
    }

    /// Says that `range` will not be read soon, so that a mapped file need not stay in memory whole.
    #[cfg(feature = "obj")]
    pub(crate) fn evict(&self, range: std::ops::Range<usize>) {
        if let Backing::Mapped(mapping) = &self.0 {
            mapping.evict(range);
        }
    }
}

impl Deref for FileData {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Backing::Memory(bytes) => (**bytes).as_ref(),
            Backing::Mapped(mapping) => mapping.bytes(),
        }
    }
}

impl AsRef<[u8]> for FileData {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<Vec<u8>> for FileData {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes)
    }
}

impl fmt::Debug for FileData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileData({} bytes)", self.len())
    }
}
