//! OBJ text to an [`Obj`].
//!
//! The text is cut at statement boundaries into pieces that fit a core's cache (`split`). Each is read on its own into
//! a `chunk`, by `common` for the usual lines and by `statement` for any line. `merge` joins the chunks in order, and
//! `schedule` lets several threads share that work.

mod chunk;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
#[allow(unsafe_code)]
mod common;
mod merge;
mod schedule;
mod split;
mod statement;

use std::fmt;
use std::mem::take;

use self::chunk::{Chunk, MOST_ELEMENTS};
use self::merge::Merger;
use crate::text::encoding::{DETECTION_BYTES, Utf16};
use crate::{Error, Obj};

/// Parses a file that arrives in blocks, so that it need never be in memory whole, on one thread or several.
///
/// The result does not depend on where the blocks are cut or on the number of threads.
///
/// ```
/// let mut parser = rigwork_obj::Parser::new().max_elements(1_000_000);
/// parser.feed(b"v 0 0 0\nv 1 0")?;
/// parser.feed(b" 0\nv 0 1 0\nf 1 2 3\n")?;
/// assert_eq!(parser.finish()?.positions()[1], [1.0, 0.0, 0.0]);
/// # Ok::<(), rigwork_obj::Error>(())
/// ```
pub struct Parser {
    merger: Merger,
    /// Buffers to reuse.
    spare_chunks: Vec<Chunk>,
    /// The start of a statement whose end has not arrived. UTF-16 text waits here whole.
    pending: Vec<u8>,
    is_known_to_be_bytes: bool,
    failure: Option<Error>,
}

impl Parser {
    /// A parser at the start of a file.
    pub fn new() -> Self {
        Self {
            merger: Merger::new(MOST_ELEMENTS),
            spare_chunks: Vec::new(),
            pending: Vec::new(),
            is_known_to_be_bytes: false,
            failure: None,
        }
    }

    /// Refuses a file with more than `limit` positions, texture coordinates, normals, or corners of one kind.
    ///
    /// The default, which is also the largest, is 2<sup>30</sup>.
    #[must_use]
    pub fn max_elements(mut self, limit: usize) -> Self {
        self.merger.limit = limit.min(MOST_ELEMENTS);
        self
    }

    /// Parses the next block of the file, which may end anywhere.
    ///
    /// # Errors
    /// As [`Obj::parse`]. Some faults show only in [`finish`](Self::finish). After an error, every call repeats it.
    pub fn feed(&mut self, block: &[u8]) -> Result<(), Error> {
        self.feed_parallel(block, |_| {})
    }

    /// As [`feed`](Self::feed), on the caller's threads. Blocks of a megabyte or more per thread make this worthwhile.
    ///
    /// `spread` is given a function to call once on each thread that should help; it returns when no work is left.
    ///
    /// ```
    /// # let bytes = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    /// let mut parser = rigwork_obj::Parser::new();
    /// parser.feed_parallel(bytes, |work| {
    ///     std::thread::scope(|scope| {
    ///         scope.spawn(work);
    ///         work();
    ///     })
    /// })?;
    /// assert_eq!(parser.finish()?.triangles().len(), 3);
    /// # Ok::<(), rigwork_obj::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`feed`](Self::feed).
    pub fn feed_parallel(&mut self, block: &[u8], spread: impl FnOnce(&(dyn Fn() + Sync))) -> Result<(), Error> {
        if self.failure.is_none() {
            self.failure = self.parse_complete_statements(block, spread).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Ends the file, checks its indices and triangulates its polygons.
    ///
    /// # Errors
    /// As [`Obj::parse`].
    pub fn finish(mut self) -> Result<Obj, Error> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let mut text = take(&mut self.pending);
        if let Some(encoding) = Utf16::detect(&text).filter(|_| !self.is_known_to_be_bytes) {
            text = encoding.to_utf8(&text);
        }
        let (mut pieces, last) = split::into_pieces(&text);
        pieces.push(last);
        schedule::parse(&pieces, &mut self.merger, &mut self.spare_chunks, |_| {})?;
        self.merger.finish()
    }

    fn parse_complete_statements(
        &mut self,
        mut block: &[u8],
        spread: impl FnOnce(&(dyn Fn() + Sync)),
    ) -> Result<(), Error> {
        if !self.is_known_to_be_bytes {
            let start: Vec<u8> = self.pending.iter().chain(block).take(DETECTION_BYTES).copied().collect();
            self.is_known_to_be_bytes = start.len() == DETECTION_BYTES && Utf16::detect(&start).is_none();
        }
        let Some(first_end) = split::next_boundary(block, 0).filter(|_| self.is_known_to_be_bytes) else {
            self.pending.extend_from_slice(block);
            return Ok(());
        };
        if !self.pending.is_empty() {
            self.pending.extend_from_slice(&block[..first_end]);
            block = &block[first_end..];
        }
        let (mut pieces, unfinished) = split::into_pieces(block);
        if !self.pending.is_empty() {
            pieces.insert(0, &self.pending);
        }
        schedule::parse(&pieces, &mut self.merger, &mut self.spare_chunks, spread)?;
        self.pending = unfinished.to_vec();
        Ok(())
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("max_elements", &self.merger.limit).finish_non_exhaustive()
    }
}
