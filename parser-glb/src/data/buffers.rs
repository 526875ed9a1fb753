//! The bytes behind a document's buffers and views.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::{fmt, io};

use crate::{BufferIndex, BufferViewIndex, Document, Error, ErrorKind};

/// A document's binary data, from which views and accessors are read.
///
/// [`load`](Self::load) gets all of it in one call. To map files, fetch them in parallel or decompress views, start
/// from [`embedded`](Self::embedded) and set the rest. The methods may panic on an index from another document.
pub struct Buffers<'d> {
    pub(super) document: &'d Document<'d>,
    buffers: Vec<Option<Cow<'d, [u8]>>>,
    decoded_views: BTreeMap<BufferViewIndex, Vec<u8>>,
}

impl<'d> Buffers<'d> {
    /// Takes the embedded buffers, and calls `fetch` with the [path](crate::Uri::path) of each other one.
    ///
    /// # Errors
    /// Fails if `fetch` does, or as [`embedded`](Self::embedded) and [`set_buffer`](Self::set_buffer) do.
    pub fn load(document: &'d Document<'d>, mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self, Error> {
        let mut buffers = Self::embedded(document)?;
        for (index, buffer) in document.buffers.iter().enumerate() {
            let Some(path) = buffer.uri.as_ref().and_then(|uri| uri.path()) else { continue };
            let bytes = fetch(&path).map_err(|error| {
                let cause = format_args!("cannot read {path}: {error}");
                Error::new(ErrorKind::MissingData, format_args!("/buffers/{index}"), cause).with_source(error)
            })?;
            buffers.set_buffer(BufferIndex::new(index), bytes)?;
        }
        Ok(buffers)
    }

    /// Borrows a GLB's binary chunk and decodes data URIs. Buffers in other files stay missing.
    ///
    /// # Errors
    /// Fails if a data URI is malformed or shorter than its buffer.
    pub fn embedded(document: &'d Document<'d>) -> Result<Self, Error> {
        let mut buffers =
            Self { document, buffers: vec![None; document.buffers.len()], decoded_views: BTreeMap::new() };
        for (index, buffer) in document.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, document.binary) {
                (None, Some(chunk)) if index == 0 && !buffer.meshopt_fallback => Cow::Borrowed(chunk),
                (Some(uri), _) if uri.path().is_none() => {
                    Cow::Owned(uri.data().map_err(|error| error.with_pointer(format_args!("/buffers/{index}/uri")))?)
                }
                _ => continue,
            };
            buffers.set_buffer(BufferIndex::new(index), bytes)?;
        }
        Ok(buffers)
    }

    /// Provides a buffer's bytes, owned or borrowed.
    ///
    /// # Errors
    /// Fails if they are fewer than the buffer's `byteLength`.
    pub fn set_buffer(&mut self, index: BufferIndex, bytes: impl Into<Cow<'d, [u8]>>) -> Result<(), Error> {
        let bytes = bytes.into();
        let buffer = &self.document[index];
        let name = buffer.uri.as_ref().and_then(|uri| uri.path()).unwrap_or("the data".into());
        long_enough(bytes.len(), buffer.byte_length, &name, format_args!("/buffers/{index}"))?;
        self.buffers[index.get()] = Some(bytes);
        Ok(())
    }

    /// Provides a view's bytes apart from its buffer, as after decoding meshopt.
    ///
    /// # Errors
    /// Fails if they are fewer than the view's `byteLength`.
    pub fn set_view(&mut self, index: BufferViewIndex, bytes: Vec<u8>) -> Result<(), Error> {
        long_enough(bytes.len(), self.document[index].byte_length, "the data", format_args!("/bufferViews/{index}"))?;
        self.decoded_views.insert(index, bytes);
        Ok(())
    }

    /// A buffer's bytes, cut to its `byteLength`.
    ///
    /// # Errors
    /// Fails if the buffer is missing.
    #[inline]
    pub fn buffer(&self, index: BufferIndex) -> Result<&[u8], Error> {
        match &self.buffers[index.get()] {
            Some(bytes) => Ok(&bytes[..self.document[index].byte_length as usize]),
            None => Err(self.missing(index)),
        }
    }

    /// A view's bytes.
    ///
    /// # Errors
    /// Fails if its buffer is missing.
    #[inline]
    pub fn view(&self, index: BufferViewIndex) -> Result<&[u8], Error> {
        let view = &self.document[index];
        let from_start = match self.decoded_views.get(&index) {
            Some(bytes) => bytes,
            None => &self.buffer(view.buffer)?[view.byte_offset as usize..],
        };
        Ok(&from_start[..view.byte_length as usize])
    }

    #[cold]
    fn missing(&self, index: BufferIndex) -> Error {
        let cause = match &self.document[index] {
            buffer if buffer.uri.is_some() => "has not been loaded",
            buffer if buffer.meshopt_fallback => "has no data, as its views need meshopt decoding",
            _ => "has no uri, and is not the binary chunk of a GLB",
        };
        Error::new(ErrorKind::MissingData, format_args!("/buffers/{index}"), cause)
    }
}

fn long_enough(length: usize, needed: u64, name: &str, pointer: fmt::Arguments<'_>) -> Result<(), Error> {
    if (length as u64) < needed {
        let cause = format_args!("{name} is truncated: it needs {needed} bytes and has {length}");
        return Err(Error::new(ErrorKind::Truncated, pointer, cause));
    }
    Ok(())
}

impl fmt::Debug for Buffers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths: Vec<_> = self.buffers.iter().map(|bytes| bytes.as_ref().map(|bytes| bytes.len())).collect();
        f.debug_struct("Buffers").field("lengths", &lengths).finish_non_exhaustive()
    }
}
