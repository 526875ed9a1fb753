//! The binary chunk, with its views and accessors. Equal accessors are written once.

use std::collections::HashMap;
use std::hash::BuildHasher;

use rigwork_json::ObjectWriter;
use rustc_hash::FxBuildHasher;

use super::elements::{Elements, Filter, Usage, element_type};
use super::table::{Table, object, unless};
use crate::Result;
use crate::asset::attribute::Storage;
use crate::model::source::SourceAccessor;

/// What an accessor says beside its layout.
#[derive(Default)]
pub(super) struct Notes {
    pub bounds: Option<[Vec<f32>; 2]>,
    /// The text of an object with its name, extensions and extras; empty if it has none.
    pub label: String,
}

/// What the accessors in one compressed view agree on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub usage: Usage,
    pub stride: usize,
    pub filter: Option<Filter>,
}

struct View {
    index: usize,
    bytes: Vec<u8>,
    target: Option<u32>,
    /// Stated for vertices, whose accessors may not share a view without it.
    stride: Option<usize>,
    stream: Option<Stream>,
}

/// Where some bytes lie.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    /// In the list of views, which is not in the order of their indices.
    view: usize,
    offset: usize,
}

/// The bytes that a hash was made from.
struct Stored {
    layout: Stream,
    place: Place,
    length: usize,
}

#[derive(Default)]
pub(super) struct Buffer<'a> {
    is_compressed: bool,
    views: Vec<View>,
    view_table: Table,
    accessors: Table,
    streams: HashMap<Stream, usize>,
    stored: HashMap<u64, Stored>,
    written_accessors: HashMap<String, usize>,
    /// The file's accessors that keep their indices, by a hash of their bytes, until something takes their place.
    held: HashMap<u64, Vec<(usize, &'a SourceAccessor, Notes)>>,
}

impl<'a> Buffer<'a> {
    pub fn new(is_compressed: bool) -> Self {
        Self { is_compressed, ..Self::default() }
    }

    /// Gives `bytes` the view with this index. Nothing else may have been added.
    pub fn hold_view(&mut self, index: usize, bytes: &[u8]) {
        self.view_table.hold(index);
        self.views.push(View { index, bytes: bytes.to_vec(), target: None, stride: None, stream: None });
    }

    /// Gives `accessor` this index. Nothing else may have been added.
    pub fn hold_accessor(&mut self, index: usize, accessor: &'a SourceAccessor, label: String) {
        self.accessors.hold(index);
        let bounds = Some(accessor.bounds.clone()).filter(|bounds| bounds.iter().all(|bound| !bound.is_empty()));
        self.held.entry(hash(&accessor.bytes)).or_default().push((index, accessor, Notes { bounds, label }));
    }

    /// Returns the index of a view of its own for `bytes`, which are not compressed.
    pub fn add_view(&mut self, bytes: Vec<u8>) -> usize {
        let view = self.push_view(bytes, None, None, None);
        self.views[view].index
    }

    /// Returns the index of an accessor of `elements`.
    pub fn add(&mut self, elements: Elements, usage: Usage, notes: &Notes) -> usize {
        let heir_of = self.take_held(&elements);
        let Elements { storage, width, .. } = elements;
        let count = elements.count();
        let place = self.store(if usage == Usage::Vertices { elements.aligned() } else { elements }, usage);
        let entry = self.describe(storage, element_type(width), count, notes, |accessor| self.locate(accessor, place));
        match heir_of {
            Some(index) => {
                self.accessors.set(index, entry);
                index
            }
            None => self.push_accessor(entry),
        }
    }

    /// Adds an accessor of `count` elements that are zero but for `values` at `indices`.
    pub fn add_sparse(&mut self, count: usize, indices: &[u32], values: Elements, notes: &Notes) -> usize {
        let Elements { storage, width, .. } = values;
        let given = (!indices.is_empty()).then(|| {
            let indices = Elements::indices(indices, count);
            (indices.storage, self.store(indices, Usage::SparseIndices), self.store(values, Usage::Other))
        });
        let entry = self.describe(storage, element_type(width), count, notes, |accessor| {
            let Some((index_storage, index_place, value_place)) = given else { return };
            accessor.object("sparse", |sparse| {
                sparse.member("count", indices.len());
                sparse.object("indices", |at| {
                    self.locate(at.member("componentType", index_storage.component as u32), index_place);
                });
                sparse.object("values", |at| self.locate(at, value_place));
            });
        });
        self.push_accessor(entry)
    }

    /// The index of a held accessor with these very elements, which then need not be written twice.
    fn take_held(&mut self, elements: &Elements) -> Option<usize> {
        if self.held.is_empty() || elements.filter.is_some() {
            return None;
        }
        let rivals = self.held.get_mut(&hash(&elements.bytes))?;
        let equal = rivals.iter().position(|(_, held, _)| {
            held.storage == elements.storage
                && element_type(elements.width) == Some(&held.shape)
                && held.bytes == elements.bytes
        });
        Some(rivals.remove(equal?).0)
    }

    fn push_accessor(&mut self, entry: String) -> usize {
        *self.written_accessors.entry(entry).or_insert_with_key(|entry| self.accessors.push(entry.clone()))
    }

    fn store(&mut self, elements: Elements, usage: Usage) -> Place {
        let Elements { bytes, stride, filter, storage, width } = elements;
        let layout = Stream { usage, stride, filter };
        let key = FxBuildHasher.hash_one((layout, storage, width, &bytes));
        if let Some(&Stored { place, length, .. }) = self.stored.get(&key).filter(|stored| stored.layout == layout)
            && self.views[place.view].bytes[place.offset..][..length] == bytes
        {
            return place;
        }

        let length = bytes.len();
        let is_vertices = usage == Usage::Vertices;
        let is_indices = matches!(usage, Usage::Triangles | Usage::Indices | Usage::SparseIndices);
        let place = if !(self.is_compressed && (is_indices || stride.is_multiple_of(4))) {
            Place { view: self.push_view(bytes, usage.target(), is_vertices.then_some(stride), None), offset: 0 }
        } else if let Some(&view) = self.streams.get(&layout) {
            self.views[view].bytes.extend(bytes);
            Place { view, offset: self.views[view].bytes.len() - length }
        } else {
            let view = self.push_view(bytes, usage.target(), is_vertices.then_some(stride), Some(layout));
            self.streams.insert(layout, view);
            Place { view, offset: 0 }
        };
        self.stored.insert(key, Stored { layout, place, length });
        place
    }

    fn push_view(
        &mut self,
        bytes: Vec<u8>,
        target: Option<u32>,
        stride: Option<usize>,
        stream: Option<Stream>,
    ) -> usize {
        let index = self.view_table.push(String::new());
        self.views.push(View { index, bytes, target, stride, stream });
        self.views.len() - 1
    }

    fn locate(&self, to: &mut ObjectWriter<'_>, Place { view, offset }: Place) {
        to.member("bufferView", self.views[view].index).optional("byteOffset", unless(offset, 0));
    }

    fn describe(
        &self,
        storage: Storage,
        shape: Option<&str>,
        count: usize,
        notes: &Notes,
        data: impl FnOnce(&mut ObjectWriter<'_>),
    ) -> String {
        let mut entry = object(|accessor| {
            data(accessor);
            accessor.member("componentType", storage.component as u32).member("count", count).member("type", shape);
            accessor.optional("normalized", unless(storage.normalized, false));
            for (key, bound) in ["min", "max"].into_iter().zip(notes.bounds.iter().flatten()) {
                if self.is_compressed {
                    accessor.member(key, bound);
                } else {
                    // As `f64`, each bound is exactly one of the stored numbers, however a reader rounds.
                    accessor.values(key, bound.iter().copied().map(f64::from));
                }
            }
        });
        if let Some(members) = notes.label.strip_prefix('{').filter(|&members| members != "}") {
            entry.pop();
            entry.extend([",", members]);
        }
        entry
    }

    /// Lays the views out.
    pub fn finish(mut self) -> Result<Chunk> {
        let mut held: Vec<_> = std::mem::take(&mut self.held).into_values().flatten().collect();
        held.sort_by_key(|&(index, ..)| index);
        for (index, accessor, notes) in held {
            let place = Place { view: self.push_view(accessor.bytes.clone(), None, None, None), offset: 0 };
            let entry = self
                .describe(accessor.storage, Some(&accessor.shape), accessor.count, &notes, |to| self.locate(to, place));
            self.accessors.set(index, entry);
        }
        // What stood in the gaps is stored elsewhere now.
        self.accessors.fill_gaps(r#"{"componentType":5126,"count":1,"type":"SCALAR"}"#);
        self.view_table.fill_gaps(r#"{"buffer":0,"byteLength":1}"#);

        let mut chunk =
            Chunk { bytes: Vec::new(), decoded_length: 0, views: self.view_table, accessors: self.accessors };
        for view in self.views {
            chunk.add(view)?;
        }
        Ok(chunk)
    }
}

fn hash(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}

/// The finished buffer.
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    /// Of the second buffer, which has no data and only gives the compressed views their places once decoded.
    pub decoded_length: usize,
    views: Table,
    accessors: Table,
}

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

impl Chunk {
    fn add(&mut self, view: View) -> Result<()> {
        let offset = self.bytes.len().next_multiple_of(4);
        self.bytes.resize(offset, 0);
        let encoded = view.stream.map(|stream| encode(stream, &view.bytes)).transpose()?;
        let stored = encoded.as_ref().map_or(&view.bytes, |(_, bytes)| bytes);
        self.bytes.extend_from_slice(stored);
        let write_stored = |to: &mut ObjectWriter<'_>| {
            to.member("buffer", 0).optional("byteOffset", unless(offset, 0)).member("byteLength", stored.len());
        };
        let entry = object(|entry| {
            entry.optional("byteStride", view.stride).optional("target", view.target);
            let Some((stream, (mode, _))) = view.stream.zip(encoded.as_ref()) else { return write_stored(entry) };
            let decoded_offset = self.decoded_length.next_multiple_of(4);
            self.decoded_length = decoded_offset + view.bytes.len();
            entry
                .member("buffer", 1)
                .optional("byteOffset", unless(decoded_offset, 0))
                .member("byteLength", view.bytes.len());
            entry.object("extensions", |all| {
                all.object(MESHOPT, |meshopt| {
                    write_stored(meshopt);
                    meshopt.member("byteStride", stream.stride).member("count", view.bytes.len() / stream.stride);
                    meshopt.member("mode", mode).optional("filter", stream.filter.map(filter_name));
                });
            });
        });
        self.views.set(view.index, entry);
        Ok(())
    }

    pub fn write(&self, root: &mut ObjectWriter<'_>) {
        self.accessors.write(root, "accessors");
        self.views.write(root, "bufferViews");
        if self.bytes.is_empty() {
            return;
        }
        root.array("buffers", |buffers| {
            buffers.object(|buffer| buffer.member("byteLength", self.bytes.len()).end());
            if self.decoded_length > 0 {
                buffers.object(|buffer| {
                    buffer.member("byteLength", self.decoded_length);
                    buffer.object("extensions", |all| all.object(MESHOPT, |own| own.member("fallback", true).end()));
                });
            }
        });
    }
}

fn filter_name(filter: Filter) -> &'static str {
    match filter {
        Filter::Octahedral => "OCTAHEDRAL",
        Filter::Quaternion => "QUATERNION",
        Filter::Exponential => "EXPONENTIAL",
    }
}

/// The name of the codec's mode, and the encoded bytes.
#[cfg(feature = "compress")]
fn encode(Stream { usage, stride, .. }: Stream, bytes: &[u8]) -> Result<(&'static str, Vec<u8>)> {
    use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};

    use crate::process::order::{failure, workspace};

    let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
    let indices = || bytes.chunks_exact(stride).map(index).collect::<Vec<u32>>();
    let workspace = &mut workspace();
    let (mode, encoded) = match usage {
        Usage::Triangles => ("TRIANGLES", codec::encode_index_buffer(&indices(), IndexEncoding::DEFAULT, workspace)),
        Usage::Indices | Usage::SparseIndices => {
            ("INDICES", codec::encode_index_sequence(&indices(), IndexEncoding::DEFAULT, workspace))
        }
        _ => {
            // Version 0 is the only one that the EXT form of the extension allows.
            let encoding = VertexEncoding::new(0, VertexEncoding::DEFAULT.level()).map_err(failure)?;
            ("ATTRIBUTES", codec::encode_vertex_buffer(bytes, bytes.len() / stride, stride, encoding, workspace))
        }
    };
    Ok((mode, encoded.map_err(failure)?))
}

#[cfg(not(feature = "compress"))]
fn encode(_: Stream, _: &[u8]) -> Result<(&'static str, Vec<u8>)> {
    Err(crate::Error::new(crate::ErrorKind::Unsupported, "compression needs the `compress` feature of rigwork-scene"))
}
