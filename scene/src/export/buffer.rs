//! The binary chunk, with its views and accessors.

use std::collections::HashMap;

use rigwork_json::ObjectWriter;

use super::document::{Table, object};

/// What the elements of an accessor are for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    /// Vertex positions, or their morph offsets.
    Positions,
    Vertices,
    Indices,
    Times,
    Other,
}

impl Usage {
    fn target(self) -> Option<u32> {
        match self {
            Self::Positions | Self::Vertices => Some(34962),
            Self::Indices => Some(34963),
            Self::Times | Self::Other => None,
        }
    }

    fn needs_bounds(self) -> bool {
        matches!(self, Self::Positions | Self::Times)
    }
}

/// A number that an accessor can hold.
pub(super) trait Component: Copy + Into<f64> {
    const CODE: u32;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! components {
    ($($number:ty = $code:literal),*) => {$(
        impl Component for $number {
            const CODE: u32 = $code;
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )*};
}

components!(u8 = 5121, u16 = 5123, u32 = 5125, f32 = 5126);

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    views: Table,
    accessors: Table,
    written_times: HashMap<Vec<u32>, usize>,
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn write(&self, root: &mut ObjectWriter<'_>) {
        self.accessors.write(root, "accessors");
        self.views.write(root, "bufferViews");
        if !self.bytes.is_empty() {
            root.objects("buffers", [self.bytes.len()], |buffer, length| buffer.member("byteLength", length).end());
        }
    }

    /// Returns the index of a view of `values`.
    pub fn add_view<T: Component>(&mut self, values: &[T], usage: Usage) -> usize {
        let (offset, length) = (self.bytes.len().next_multiple_of(4), size_of_val(values));
        self.bytes.resize(offset, 0);
        self.bytes.extend(values.iter().flat_map(|value| value.bytes()));
        self.views.push(object(|view| {
            view.member("buffer", 0).member("byteOffset", offset).member("byteLength", length);
            view.optional("target", usage.target());
        }))
    }

    /// Returns the index of an accessor whose elements are each `width` of `values`.
    pub fn add<T: Component>(&mut self, values: &[T], width: usize, usage: Usage) -> usize {
        let view = self.add_view(values, usage);
        self.accessors.push(object(|accessor| {
            describe(accessor.member("bufferView", view), values, width, values.len() / width, usage);
        }))
    }

    /// Adds an accessor of `count` elements that are zero but for those at `indices`.
    pub fn add_sparse(&mut self, count: usize, indices: &[u32], values: &[f32], width: usize, usage: Usage) -> usize {
        let views =
            (!indices.is_empty()).then(|| [self.add_view(indices, Usage::Other), self.add_view(values, Usage::Other)]);
        self.accessors.push(object(|accessor| {
            describe(accessor, values, width, count, usage);
            if let Some([index_view, value_view]) = views {
                accessor.object("sparse", |sparse| {
                    sparse.member("count", indices.len());
                    sparse.object("indices", |at| {
                        at.member("bufferView", index_view).member("componentType", u32::CODE).end()
                    });
                    sparse.object("values", |at| at.member("bufferView", value_view).end());
                });
            }
        }))
    }

    /// Channels with the same times share one accessor.
    pub fn add_times(&mut self, times: &[f32]) -> usize {
        let key: Vec<u32> = times.iter().map(|time| time.to_bits()).collect();
        let accessor = self.written_times.get(&key).copied().unwrap_or_else(|| self.add(times, 1, Usage::Times));
        self.written_times.insert(key, accessor);
        accessor
    }
}

/// The type of an element of `width` numbers.
pub(super) fn element_type(width: usize) -> Option<&'static str> {
    let types = [(1, "SCALAR"), (2, "VEC2"), (3, "VEC3"), (4, "VEC4"), (16, "MAT4")];
    types.into_iter().find(|&(numbers, _)| numbers == width).map(|(_, name)| name)
}

/// Elements that `values` leaves out are zero.
fn describe<T: Component>(accessor: &mut ObjectWriter<'_>, values: &[T], width: usize, count: usize, usage: Usage) {
    accessor.member("componentType", T::CODE).member("count", count).member("type", element_type(width));
    if usage.needs_bounds() {
        let zero = (values.len() < count * width).then_some(0.0);
        let column = |axis: usize| values.iter().skip(axis).step_by(width).map(|&value| value.into()).chain(zero);
        // As `f64`, each bound is exactly one of the stored numbers, however a reader rounds.
        accessor.values("min", (0..width).map(|axis| column(axis).fold(f64::INFINITY, f64::min)));
        accessor.values("max", (0..width).map(|axis| column(axis).fold(f64::NEG_INFINITY, f64::max)));
    }
}
