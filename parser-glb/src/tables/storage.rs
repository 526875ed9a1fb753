//! Buffers, views and accessors. Lengths and offsets are in bytes.

use std::borrow::Cow;
use std::ops::Deref;

use rigwork_json::{Reader, ValueKind};

use super::{BufferIndex, BufferViewIndex};
use crate::field::{Context, Field, json_enum, json_object};
use crate::{Error, Uri};

json_object! {
    /// A block of binary data.
    Buffer requires ["byteLength"] {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The least length that the data has.
        "byteLength" => byte_length: u64,
        /// A file or embedded data. Without it, the first buffer of a GLB is the binary chunk.
        "uri" => uri: Option<Uri<'a>>,
    }
    extensions {
        /// Whether only readers that cannot decode meshopt need this buffer.
        "EXT_meshopt_compression" | "KHR_meshopt_compression" / "fallback" => meshopt_fallback: bool,
    }
}

json_object! {
    /// A range that lies within its buffer.
    BufferView requires ["buffer", "byteLength"] {
        /// The buffer.
        "buffer" => buffer: BufferIndex,
        /// The length of the range.
        "byteLength" => byte_length: u64,
        /// The start of the range.
        "byteOffset" => byte_offset: u64,
        /// The distance between elements, or zero if they are tightly packed.
        "byteStride" => byte_stride: u32,
        /// A hint: 34962 for vertex data, 34963 for indices, or zero.
        "target" => target: u32,
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
    }
    extensions {
        /// The compressed form of `EXT_meshopt_compression` or `KHR_meshopt_compression`.
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => meshopt: Option<Box<Meshopt<'a>>>,
    }
}

json_object! {
    /// A view's meshopt stream. It lies within its buffer, and its stride suits its mode and filter.
    Meshopt requires ["buffer", "byteLength", "byteStride", "count", "mode"] {
        /// The buffer that holds the stream.
        "buffer" => buffer: BufferIndex,
        /// The start of the stream.
        "byteOffset" => byte_offset: u64,
        /// The length of the stream.
        "byteLength" => byte_length: u64,
        /// The size of a decoded element.
        "byteStride" => byte_stride: u32,
        /// The number of decoded elements.
        "count" => count: u32,
        /// The codec.
        "mode" => mode: MeshoptMode,
        /// What to apply after decoding.
        "filter" => filter: MeshoptFilter,
    }
}

json_enum! {
    /// The meshopt codecs.
    MeshoptMode from str or fail {
        /// Vertex or animation data.
        "ATTRIBUTES" => Attributes,
        /// The indices of a triangle list.
        "TRIANGLES" => Triangles,
        /// Any other indices.
        "INDICES" => Indices,
    }
}

json_enum! {
    /// The meshopt filters.
    MeshoptFilter from str or fail {
        /// The decoded bytes are final.
        "NONE" => None,
        /// Unit vectors.
        "OCTAHEDRAL" => Octahedral,
        /// Unit quaternions.
        "QUATERNION" => Quaternion,
        /// Floats with a separate exponent.
        "EXPONENTIAL" => Exponential,
        /// Colours as luma and chroma.
        "COLOR" => Color,
    }
}

json_object! {
    /// A typed array that lies within its view. Read it with [`Buffers::read`](crate::Buffers::read).
    Accessor requires ["componentType", "count", "type"] {
        /// The data. Without it, all is zero unless `sparse` or an extension says otherwise.
        "bufferView" => buffer_view: Option<BufferViewIndex>,
        /// How each number is stored.
        "componentType" => component_type: ComponentType,
        /// The number of elements.
        "count" => count: u32,
        /// The shape of an element.
        "type" => shape: Shape,
        /// The start within the view.
        "byteOffset" => byte_offset: u64,
        /// The stated least value of each component.
        "min" => min: Bound,
        /// The stated greatest value of each component.
        "max" => max: Bound,
        /// Whether integers stand for 0 to 1, or for -1 to 1 if signed.
        "normalized" => normalized: bool,
        /// Elements that replace some of the view's.
        "sparse" => sparse: Option<Box<Sparse<'a>>>,
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
    }
}

impl Accessor<'_> {
    /// The size of one element, with each matrix column padded to four bytes.
    #[inline]
    pub fn element_size(&self) -> usize {
        self.shape.columns() * self.column_size()
    }

    /// The bytes that `count` elements cover. The last needs neither a whole stride nor its last column's padding.
    #[inline]
    pub(crate) fn span(&self, count: u32, stride: u32) -> u64 {
        let size = self.element_size() as u64;
        let last = size - self.column_padding() as u64;
        u64::from(count).checked_sub(1).map_or(0, |steps| steps * size.max(stride.into()) + last)
    }

    #[inline]
    pub(crate) fn column_padding(&self) -> usize {
        self.column_size() - self.shape.rows() * self.component_type.size()
    }

    #[inline]
    fn column_size(&self) -> usize {
        let size = self.shape.rows() * self.component_type.size();
        if self.shape.columns() > 1 { size.next_multiple_of(4) } else { size }
    }
}

json_enum! {
    /// How one number is stored, in little-endian order.
    ComponentType from u64 or fail {
        /// `f32`.
        5126 => F32,
        /// `i8`.
        5120 => I8,
        /// `u8`.
        5121 => U8,
        /// `i16`.
        5122 => I16,
        /// `u16`.
        5123 => U16,
        /// `i32`, which glTF does not allow and some exporters use for indices.
        5124 => I32,
        /// `u32`.
        5125 => U32,
    }
}

impl ComponentType {
    /// The size in bytes.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }
}

json_enum! {
    /// The shape of an accessor's elements. Matrices are column-major.
    Shape from str or fail {
        /// One number.
        "SCALAR" => Scalar,
        /// Two numbers.
        "VEC2" => Vec2,
        /// Three numbers.
        "VEC3" => Vec3,
        /// Four numbers.
        "VEC4" => Vec4,
        /// Two by two.
        "MAT2" => Mat2,
        /// Three by three.
        "MAT3" => Mat3,
        /// Four by four.
        "MAT4" => Mat4,
    }
}

impl Shape {
    /// How many numbers an element has.
    #[inline]
    pub fn components(self) -> usize {
        self.rows() * self.columns()
    }

    #[inline]
    pub(crate) fn rows(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vec2 | Self::Mat2 => 2,
            Self::Vec3 | Self::Mat3 => 3,
            Self::Vec4 | Self::Mat4 => 4,
        }
    }

    #[inline]
    fn columns(self) -> usize {
        if matches!(self, Self::Mat2 | Self::Mat3 | Self::Mat4) { self.rows() } else { 1 }
    }
}

json_object! {
    /// The elements that differ from an accessor's view, or from zero.
    Sparse requires ["count", "indices", "values"] {
        /// How many elements differ.
        "count" => count: u32,
        /// Which they are.
        "indices" => indices: SparseIndices<'a>,
        /// Their values, tightly packed in the accessor's type.
        "values" => values: SparseData<'a>,
    }
}

json_object! {
    /// Where the element numbers of a [`Sparse`] are.
    SparseIndices requires ["bufferView", "componentType"] {
        /// The data.
        "bufferView" => buffer_view: BufferViewIndex,
        /// The start within the view.
        "byteOffset" => byte_offset: u64,
        /// How each number is stored.
        "componentType" => component_type: ComponentType,
    }
}

json_object! {
    /// Where the values of a [`Sparse`] are.
    SparseData requires ["bufferView"] {
        /// The data.
        "bufferView" => buffer_view: BufferViewIndex,
        /// The start within the view.
        "byteOffset" => byte_offset: u64,
    }
}

/// An accessor's `min` or `max`, before normalisation. It dereferences to a slice, empty if absent or invalid.
///
/// Exporters often get these wrong, and they are not compared with the data.
#[derive(Debug, Clone, PartialEq)]
pub struct Bound(BoundValues);

#[derive(Debug, Clone, PartialEq)]
enum BoundValues {
    Vector(u32, [f32; 4]),
    Matrix(Box<[f32]>),
}

impl Default for Bound {
    #[inline]
    fn default() -> Self {
        Self(BoundValues::Vector(0, [0.0; 4]))
    }
}

impl Deref for Bound {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match &self.0 {
            BoundValues::Vector(count, values) => &values[..*count as usize],
            BoundValues::Matrix(values) => values,
        }
    }
}

impl<'a> Field<'a> for Bound {
    #[inline]
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        let mut values = [0.0; 16];
        let mut count = 0;
        let mut valid = reader.peek()? == ValueKind::Array;
        if valid {
            reader.array(|reader| {
                let value = if reader.peek()? == ValueKind::Number { reader.f32()? } else { f32::NAN };
                valid &= value.is_finite() && count < values.len();
                // Too many numbers wrap around, and are never used.
                values[count % values.len()] = value;
                count += 1;
                Ok::<(), Error>(())
            })?;
        } else {
            reader.skip()?;
        }
        Ok(match values {
            _ if !valid => {
                context.ignore(reader, "is not an array of finite numbers, and is ignored");
                Self::default()
            }
            [x, y, z, w, ..] if count <= 4 => Self(BoundValues::Vector(count as u32, [x, y, z, w])),
            _ => Self(BoundValues::Matrix(values[..count].into())),
        })
    }
}
