//! Gathers accessors and the views that hold their bytes. Equal accessors are written once.
//!
//! Written exactly, each accessor has a view of its own. Compressed, accessors of one kind share a view, which is
//! encoded as one *stream*. An accessor or a view that a foreign extension may name is *held*: its index is reserved
//! before any other is given out.

use std::collections::HashMap;
use std::hash::BuildHasher;

use rigwork_json::ObjectWriter;
use rustc_hash::FxBuildHasher;

use super::chunk::{Chunk, Stream, View};
use super::elements::{Elements, Usage, element_type};
use super::table::{Table, object, unless, with_label};
use crate::Result;
use crate::asset::attribute::Storage;
use crate::model::source::SourceAccessor;

/// What an accessor says beside its layout.
#[derive(Default)]
pub(super) struct AccessorNotes {
    pub bounds: Option<[Vec<f32>; 2]>,
    /// The text of an object with its name, extensions and extras; empty if it has none.
    pub label: String,
    /// Likewise for its view.
    pub view_label: String,
}

/// Where some bytes lie.
#[derive(Clone, Copy, PartialEq)]
struct Location {
    /// In the list of views, which is not in the order of their indices.
    view: usize,
    offset: usize,
}

/// The bytes that a hash was made from.
struct Stored {
    stream: Stream,
    location: Location,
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
    /// The file's accessors that keep their indices, by a hash of their bytes, until equal elements are added.
    held: HashMap<u64, Vec<(usize, &'a SourceAccessor, AccessorNotes)>>,
}

impl<'a> Buffer<'a> {
    pub fn new(is_compressed: bool) -> Self {
        Self { is_compressed, ..Self::default() }
    }

    /// Gives `bytes` the view with this index. Nothing else may have been added.
    pub fn hold_view(&mut self, index: usize, bytes: &[u8], label: String) {
        self.view_table.hold(index);
        self.views.push(View { index, bytes: bytes.to_vec(), target: None, stride: None, stream: None, label });
    }

    /// Gives `accessor` this index. Nothing else may have been added.
    pub fn hold_accessor(&mut self, index: usize, accessor: &'a SourceAccessor, notes: AccessorNotes) {
        self.accessors.hold(index);
        let bounds = Some(accessor.bounds.clone()).filter(|bounds| bounds.iter().all(|bound| !bound.is_empty()));
        self.held.entry(hash(&accessor.bytes)).or_default().push((index, accessor, AccessorNotes { bounds, ..notes }));
    }

    /// Returns the index of a view of its own for `bytes`, which are not compressed.
    pub fn add_view(&mut self, bytes: Vec<u8>, label: String) -> usize {
        let view = self.push_view(bytes, None, None, None);
        self.views[view].label = label;
        self.views[view].index
    }

    /// Returns the index of an accessor of `elements`.
    pub fn add(&mut self, elements: Elements, usage: Usage, notes: &AccessorNotes) -> usize {
        let held_index = self.take_held(&elements);
        let Elements { storage, width, .. } = elements;
        let count = elements.count();
        let elements = if usage == Usage::Vertices { elements.aligned() } else { elements };
        let location = self.store(elements, usage, &notes.view_label);
        let entry =
            self.describe(storage, element_type(width), count, notes, |accessor| self.locate(accessor, location));
        match held_index {
            Some(index) => {
                self.accessors.set(index, entry);
                index
            }
            None => self.push_accessor(entry),
        }
    }

    /// Adds an accessor of `count` elements that are zero but for `values` at `indices`.
    pub fn add_sparse(&mut self, count: usize, indices: &[u32], values: Elements, notes: &AccessorNotes) -> usize {
        let Elements { storage, width, .. } = values;
        let given = (!indices.is_empty()).then(|| {
            let indices = Elements::indices(indices, count);
            let index_storage = indices.storage;
            let index_location = self.store(indices, Usage::SparseIndices, "");
            (index_storage, index_location, self.store(values, Usage::Other, &notes.view_label))
        });
        let entry = self.describe(storage, element_type(width), count, notes, |accessor| {
            let Some((index_storage, index_location, value_location)) = given else { return };
            accessor.object("sparse", |sparse| {
                sparse.member("count", indices.len());
                sparse.object("indices", |at| {
                    self.locate(at.member("componentType", index_storage.component as u32), index_location);
                });
                sparse.object("values", |at| self.locate(at, value_location));
            });
        });
        self.push_accessor(entry)
    }

    /// The index of a held accessor with these very elements, which then need not be written twice.
    fn take_held(&mut self, elements: &Elements) -> Option<usize> {
        if self.held.is_empty() || elements.filter.is_some() {
            return None;
        }
        let candidates = self.held.get_mut(&hash(&elements.bytes))?;
        let equal = candidates.iter().position(|(_, held, _)| {
            held.storage == elements.storage
                && element_type(elements.width) == Some(&held.shape)
                && held.bytes == elements.bytes
        });
        Some(candidates.remove(equal?).0)
    }

    fn push_accessor(&mut self, entry: String) -> usize {
        *self.written_accessors.entry(entry).or_insert_with_key(|entry| self.accessors.push(entry.clone()))
    }

    fn store(&mut self, elements: Elements, usage: Usage, label: &str) -> Location {
        let Elements { bytes, stride, filter, storage, width } = elements;
        let stream = Stream { usage, stride, filter };

        // Equal bytes are stored once, unless their views have different labels.
        let key = FxBuildHasher.hash_one((stream, storage, width, &bytes));
        if let Some(&Stored { location, length, .. }) = self.stored.get(&key).filter(|stored| stored.stream == stream)
            && self.views[location.view].bytes[location.offset..][..length] == bytes
            && self.label_view(location.view, label)
        {
            return location;
        }

        // New ones get a view of their own, or join the stream of their kind. The vertex codec takes only strides of
        // whole words.
        let length = bytes.len();
        let stated_stride = (usage == Usage::Vertices).then_some(stride);
        let is_indices = matches!(usage, Usage::Triangles | Usage::Indices | Usage::SparseIndices);
        let is_encoded = self.is_compressed && (is_indices || stride.is_multiple_of(4));
        let location = if !is_encoded {
            Location { view: self.push_view(bytes, usage.target(), stated_stride, None), offset: 0 }
        } else if let Some(&view) = self.streams.get(&stream) {
            self.views[view].bytes.extend(bytes);
            Location { view, offset: self.views[view].bytes.len() - length }
        } else {
            let view = self.push_view(bytes, usage.target(), stated_stride, Some(stream));
            self.streams.insert(stream, view);
            Location { view, offset: 0 }
        };
        self.label_view(location.view, label);
        self.stored.insert(key, Stored { stream, location, length });
        location
    }

    /// Gives `label` to a view that has none and is no stream. False if the view has another.
    fn label_view(&mut self, view: usize, label: &str) -> bool {
        let view = &mut self.views[view];
        if label.is_empty() || view.stream.is_some() {
            return true;
        }
        if view.label.is_empty() {
            view.label = label.to_owned();
        }
        view.label == label
    }

    fn push_view(
        &mut self,
        bytes: Vec<u8>,
        target: Option<u32>,
        stride: Option<usize>,
        stream: Option<Stream>,
    ) -> usize {
        let index = self.view_table.push(String::new());
        self.views.push(View { index, bytes, target, stride, stream, label: String::new() });
        self.views.len() - 1
    }

    fn locate(&self, to: &mut ObjectWriter<'_>, Location { view, offset }: Location) {
        to.member("bufferView", self.views[view].index).optional("byteOffset", unless(offset, 0));
    }

    /// The text of an accessor. `data` writes where its bytes are.
    fn describe(
        &self,
        storage: Storage,
        shape: Option<&str>,
        count: usize,
        notes: &AccessorNotes,
        data: impl FnOnce(&mut ObjectWriter<'_>),
    ) -> String {
        let entry = object(|accessor| {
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
        with_label(entry, &notes.label)
    }

    /// Lays the views out.
    pub fn finish(mut self) -> Result<Chunk> {
        // Write the held accessors that nothing has taken over.
        let mut held: Vec<_> = std::mem::take(&mut self.held).into_values().flatten().collect();
        held.sort_by_key(|&(index, ..)| index);
        for (index, accessor, notes) in held {
            let location = Location { view: self.push_view(accessor.bytes.clone(), None, None, None), offset: 0 };
            self.label_view(location.view, &notes.view_label);
            let entry = self.describe(accessor.storage, Some(&accessor.shape), accessor.count, &notes, |to| {
                self.locate(to, location)
            });
            self.accessors.set(index, entry);
        }

        // What stood between the held ones is stored elsewhere now, and the least that is valid takes its index.
        self.accessors.fill_gaps(r#"{"componentType":5126,"count":1,"type":"SCALAR"}"#);
        self.view_table.fill_gaps(r#"{"buffer":0,"byteLength":1}"#);

        let mut chunk = Chunk::new(self.view_table, self.accessors);
        for view in self.views {
            chunk.add(view)?;
        }
        Ok(chunk)
    }
}

fn hash(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}
