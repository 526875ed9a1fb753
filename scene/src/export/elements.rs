//! The bytes of one accessor: what they are made from, and what it takes to read them.

use std::borrow::Cow;

use crate::Geometry;
use crate::asset::attribute::{Component, Storage};

// The targets of views, which are OpenGL's numbers.
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What the elements of an accessor are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Vertices,
    /// The indices of a triangle list.
    Triangles,
    /// The indices of any other primitive.
    Indices,
    /// Which elements of a sparse accessor are given.
    SparseIndices,
    Keys,
    Other,
}

impl Usage {
    pub fn target(self) -> Option<u32> {
        match self {
            Self::Vertices => Some(ARRAY_BUFFER),
            Self::Triangles | Self::Indices => Some(ELEMENT_ARRAY_BUFFER),
            Self::SparseIndices | Self::Keys | Self::Other => None,
        }
    }
}

/// What the numbers of a vertex attribute, or of its morph offsets, mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Position,
    /// A normal or a tangent.
    Direction,
    Uv,
    Color,
    /// Unknown, and so never rounded. It has the type that its file gave it.
    Other(Storage),
}

/// A mesh as it is to be written.
pub(super) struct Prepared<'a> {
    pub geometry: Cow<'a, Geometry>,
    /// The triangles of the levels that were given with it.
    pub levels: Vec<Cow<'a, [u32]>>,
}

/// A filter of `EXT_meshopt_compression`, which turns the stored bytes into those that the accessor describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "compress"), expect(dead_code))]
pub(super) enum Filter {
    Octahedral,
    Quaternion,
    Exponential,
}

pub(super) struct Elements {
    pub bytes: Vec<u8>,
    /// From one element to the next.
    pub stride: usize,
    pub storage: Storage,
    /// The numbers in one element.
    pub width: usize,
    pub filter: Option<Filter>,
}

impl Component {
    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The least and the most that it holds; for floats, without a gap between whole numbers.
    fn range(self) -> [f32; 2] {
        match self {
            Self::I8 => [-128.0, 127.0],
            Self::U8 => [0.0, 255.0],
            Self::I16 => [-32_768.0, 32_767.0],
            Self::U16 => [0.0, 65_535.0],
            Self::U32 | Self::F32 => [0.0, 16_777_216.0],
        }
    }
}

impl Storage {
    pub(super) const fn whole(component: Component) -> Self {
        Self { component, normalized: false }
    }

    pub(super) const fn unit(component: Component) -> Self {
        Self { component, normalized: true }
    }

    /// The integer that stands for one.
    pub(super) fn one(self) -> f32 {
        if self.normalized { self.component.range()[1] } else { 1.0 }
    }

    /// Whether this type of integer holds every one of `values` exactly.
    pub(super) fn holds(self, values: &[f32]) -> bool {
        let [least, most] = self.component.range();
        // Normalised, the least integer stands for minus one, as the next does.
        let least = if self.normalized { least.max(-most) } else { least };
        let is_exact = |&value: &f32| (value * self.one()).round().clamp(least, most) / self.one() == value;
        self.component.size() < 4 && values.iter().all(is_exact)
    }
}

impl Elements {
    pub fn floats(values: &[f32], width: usize) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { bytes, stride: 4 * width, storage: Storage::FLOAT, width, filter: None }
    }

    /// `values` rounded to a type of integer.
    pub fn rounded(values: &[f32], width: usize, storage: Storage) -> Self {
        Self::integers(values.iter().map(|value| (value * storage.one()).round() as i64), width, storage)
    }

    /// In the first of `choices` that loses nothing, or else as floats.
    pub fn narrowest(values: &[f32], width: usize, choices: &[Storage]) -> Self {
        match choices.iter().find(|storage| storage.holds(values)) {
            Some(&storage) => Self::rounded(values, width, storage),
            None => Self::floats(values, width),
        }
    }

    /// Indices into `count` things. The highest value of each width restarts a strip, and so is not allowed.
    pub fn indices(indices: &[u32], count: usize) -> Self {
        let component = if count <= usize::from(u16::MAX) { Component::U16 } else { Component::U32 };
        Self::integers(indices.iter().copied().map(i64::from), 1, Storage::whole(component))
    }

    pub fn integers(values: impl Iterator<Item = i64>, width: usize, storage: Storage) -> Self {
        let bytes = match storage.component.size() {
            1 => values.map(|value| value as u8).collect(),
            2 => values.flat_map(|value| (value as u16).to_le_bytes()).collect(),
            _ => values.flat_map(|value| (value as u32).to_le_bytes()).collect(),
        };
        Self { bytes, stride: width * storage.component.size(), storage, width, filter: None }
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.stride
    }

    /// With each element at a multiple of four bytes, as vertices must be.
    pub fn aligned(self) -> Self {
        let stride = self.stride.next_multiple_of(4);
        if stride == self.stride {
            return self;
        }
        let mut bytes = vec![0; self.count() * stride];
        for (padded, element) in bytes.chunks_exact_mut(stride).zip(self.bytes.chunks_exact(self.stride)) {
            padded[..self.stride].copy_from_slice(element);
        }
        Self { bytes, stride, ..self }
    }
}

/// The type of an element of `width` numbers.
pub(super) fn element_type(width: usize) -> Option<&'static str> {
    let types = [(1, "SCALAR"), (2, "VEC2"), (3, "VEC3"), (4, "VEC4"), (16, "MAT4")];
    types.into_iter().find(|&(numbers, _)| numbers == width).map(|(_, name)| name)
}

/// The least and the most of each of `width` columns.
pub(super) fn bounds(values: &[f32], width: usize) -> [Vec<f32>; 2] {
    let column = |axis: usize| values.iter().skip(axis).step_by(width).copied();
    [f32::min, f32::max].map(|pick| (0..width).map(|axis| column(axis).reduce(pick).unwrap_or(0.0)).collect())
}
