//! Lays views out in the GLB's binary chunk, and encodes those that are streams of `EXT_meshopt_compression`.

use rigwork_json::ObjectWriter;

use super::elements::{Filter, Usage};
use super::table::{Table, object, unless, with_label};
use crate::Result;

/// What the accessors in one compressed view agree on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub usage: Usage,
    pub stride: usize,
    pub filter: Option<Filter>,
}

/// A buffer view that is not yet laid out.
pub(super) struct View {
    pub index: usize,
    pub bytes: Vec<u8>,
    pub target: Option<u32>,
    /// Stated for vertices, whose accessors may not share a view without it.
    pub stride: Option<usize>,
    pub stream: Option<Stream>,
    /// The text of an object with its name and extras, or empty. A stream has none, since it joins many views.
    pub label: String,
}

/// The finished buffer.
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    /// Of the second buffer, which has no data and only gives the compressed views their offsets once decoded.
    pub decoded_length: usize,
    views: Table,
    accessors: Table,
}

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

impl Chunk {
    pub fn new(views: Table, accessors: Table) -> Self {
        Self { bytes: Vec::new(), decoded_length: 0, views, accessors }
    }

    pub fn add(&mut self, view: View) -> Result<()> {
        // Append its bytes, encoded if it is a stream.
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

            // An encoded view lies in the second buffer, and its extension says where the stored bytes are.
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
        self.views.set(view.index, with_label(entry, &view.label));
        Ok(())
    }

    /// `label` is the buffer's, in the same form as a view's.
    pub fn write(&self, root: &mut ObjectWriter<'_>, label: &str) {
        self.accessors.write(root, "accessors");
        self.views.write(root, "bufferViews");
        if self.bytes.is_empty() {
            return;
        }
        let mut buffers = Table::default();
        buffers.push(with_label(object(|buffer| buffer.member("byteLength", self.bytes.len()).end()), label));
        if self.decoded_length > 0 {
            buffers.push(object(|buffer| {
                buffer.member("byteLength", self.decoded_length);
                buffer.object("extensions", |all| all.object(MESHOPT, |own| own.member("fallback", true).end()));
            }));
        }
        buffers.write(root, "buffers");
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
