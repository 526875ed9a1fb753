//! A read-only map of a file.

use std::fs::File;
use std::io;

use memmap2::{Mmap, MmapOptions};

/// A file of up to this size gets all its pages in one call. A larger one may be read in pieces, to save memory.
const LARGEST_POPULATED: u64 = 32 << 20;

pub(super) struct Mapping(Mmap);

impl Mapping {
    pub fn new(file: &File, size: u64) -> io::Result<Self> {
        let mut options = MmapOptions::new();
        if size <= LARGEST_POPULATED {
            options.populate();
        }
        // SAFETY: the map is read-only and lives only while a model loads. No process can rule out that another
        // changes the file meanwhile; `DiskResolver` states that condition, and offers `without_mapping`.
        unsafe { options.map(file) }.map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Only advice: it does nothing where the system takes none.
    #[cfg(feature = "obj")]
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn evict(&self, range: std::ops::Range<usize>) {
        #[cfg(unix)]
        if range.start < range.end && range.end <= self.0.len() {
            // SAFETY: the range lies within a shared map of a file, whose pages read the same after being dropped.
            _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
        }
    }
}
