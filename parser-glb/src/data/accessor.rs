//! Reading accessors, in the cheapest of three ways that will do: borrowing the file's bytes, copying whole elements out
//! from between others, or converting number by number.

use std::borrow::Cow;

use super::element::{Number, Parts};
use super::{Buffers, Element};
use crate::arch::{cast_slice, copy_to_vec};
use crate::{Accessor, AccessorIndex, ComponentType, Error, ErrorKind, Shape};

/// The elements of a sparse accessor that differ from its base.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SparseValues<'b, T: Element> {
    /// The element numbers, each below the accessor's count. They should ascend, but that is not checked.
    pub indices: Cow<'b, [u32]>,
    /// One value for each index.
    pub values: Cow<'b, [T]>,
}

impl Buffers<'_> {
    /// An accessor's elements as `T`, such as `[f32; 3]` for positions, `u32` for indices or `[f32; 16]` for matrices.
    ///
    /// The data is borrowed if it is stored as `T`, tightly packed, aligned and not sparse. Otherwise it is converted.
    ///
    /// # Errors
    /// Fails if `T` has another number of components, a value does not fit, a sparse index is out of range, a buffer is
    /// missing, or memory runs out.
    pub fn read<T: Element>(&self, index: AccessorIndex) -> Result<Cow<'_, [T]>, Error> {
        let accessor = self.accessor_of::<T>(index)?;
        let mut values = match accessor.buffer_view {
            Some(view) => {
                let bytes = &self.view(view)?[accessor.byte_offset as usize..];
                Stored::of(accessor, bytes, accessor.count, self.document[view].byte_stride).read(index)?
            }
            None => {
                let mut zeros = with_capacity(accessor.count as usize, index)?;
                zeros.resize(accessor.count as usize, T::from_fn(|_| Default::default()));
                Cow::Owned(zeros)
            }
        };

        if let Some(sparse) = self.read_sparse::<T>(index)? {
            let values = values.to_mut();
            for (&element, &value) in sparse.indices.iter().zip(&*sparse.values) {
                values[element as usize] = value;
            }
        }
        Ok(values)
    }

    /// An accessor of any shape as a flat run of floats.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    #[inline]
    pub fn read_floats(&self, index: AccessorIndex) -> Result<Cow<'_, [f32]>, Error> {
        match self.packed_floats(&self.document[index]) {
            Some(numbers) => Ok(Cow::Borrowed(numbers)),
            None => self.read_floats_by_shape(index),
        }
    }

    /// A character's clips are thousands of accessors of a few floats each, which are found here whatever their shape.
    #[inline]
    fn packed_floats(&self, accessor: &Accessor<'_>) -> Option<&[f32]> {
        let view = accessor.buffer_view.filter(|&view| self.document[view].byte_stride == 0)?;
        if accessor.component_type != ComponentType::F32 || accessor.sparse.is_some() {
            return None;
        }
        let length = accessor.count as usize * accessor.shape.components() * size_of::<f32>();
        cast_slice(&self.view(view).ok()?[accessor.byte_offset as usize..][..length])
    }

    fn read_floats_by_shape(&self, index: AccessorIndex) -> Result<Cow<'_, [f32]>, Error> {
        fn flatten<const N: usize>(elements: Cow<'_, [[f32; N]]>) -> Cow<'_, [f32]> {
            match elements {
                Cow::Borrowed(elements) => Cow::Borrowed(elements.as_flattened()),
                Cow::Owned(elements) => Cow::Owned(elements.into_flattened()),
            }
        }
        match self.document[index].shape {
            Shape::Scalar => self.read(index),
            Shape::Vec2 => self.read(index).map(flatten::<2>),
            Shape::Vec3 => self.read(index).map(flatten::<3>),
            Shape::Vec4 | Shape::Mat2 => self.read(index).map(flatten::<4>),
            Shape::Mat3 => self.read(index).map(flatten::<9>),
            Shape::Mat4 => self.read(index).map(flatten::<16>),
        }
    }

    /// Only the replaced elements of a sparse accessor, or `None` if it is not sparse.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_sparse<T: Element>(&self, index: AccessorIndex) -> Result<Option<SparseValues<'_, T>>, Error> {
        let accessor = self.accessor_of::<T>(index)?;
        let Some(sparse) = &accessor.sparse else { return Ok(None) };
        let bytes = &self.view(sparse.indices.buffer_view)?[sparse.indices.byte_offset as usize..];
        let scalars = Accessor { component_type: sparse.indices.component_type, ..Accessor::default() };
        let indices = Stored::of(&scalars, bytes, sparse.count, 0).read::<u32>(index)?;
        if let Some(element) = indices.iter().find(|&&element| element >= accessor.count) {
            let cause = format_args!("refers to element {element}, and there are {}", accessor.count);
            return Err(Error::invalid(format_args!("/accessors/{index}/sparse/indices"), cause));
        }
        let bytes = &self.view(sparse.values.buffer_view)?[sparse.values.byte_offset as usize..];
        Ok(Some(SparseValues { indices, values: Stored::of(accessor, bytes, sparse.count, 0).read(index)? }))
    }

    fn accessor_of<T: Element>(&self, index: AccessorIndex) -> Result<&Accessor<'_>, Error> {
        let accessor = &self.document[index];
        if accessor.shape.components() != T::COUNT {
            let cause = format!("is {}, but {} components are needed", accessor.shape, T::COUNT);
            return Err(Error::invalid(format_args!("/accessors/{index}"), cause));
        }
        Ok(accessor)
    }
}

fn with_capacity<T>(count: usize, index: AccessorIndex) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|error| {
        let cause = format_args!("{count} elements are past the limit of this machine's memory");
        Error::new(ErrorKind::Limit, format_args!("/accessors/{index}"), cause).with_source(error)
    })?;
    Ok(values)
}

/// Elements as a file stores them.
struct Stored<'b> {
    /// From the first element's start to the last one's end.
    bytes: &'b [u8],
    count: usize,
    stride: usize,
    component_type: ComponentType,
    normalized: bool,
    rows: usize,
    /// The unused bytes after each matrix column.
    column_padding: usize,
}

impl<'b> Stored<'b> {
    /// Validation has shown that `bytes` is long enough.
    #[inline]
    fn of(accessor: &Accessor<'_>, bytes: &'b [u8], count: u32, stride: u32) -> Self {
        Self {
            bytes: &bytes[..accessor.span(count, stride) as usize],
            count: count as usize,
            stride: accessor.element_size().max(stride as usize),
            component_type: accessor.component_type,
            normalized: accessor.normalized,
            rows: accessor.shape.rows(),
            column_padding: accessor.column_padding(),
        }
    }

    fn read<T: Parts>(&self, index: AccessorIndex) -> Result<Cow<'b, [T]>, Error> {
        let same_type = self.component_type == T::Number::STORED && self.column_padding == 0;
        if let Some(values) = cast_slice(self.bytes).filter(|_| same_type && self.stride == size_of::<T>()) {
            return Ok(Cow::Borrowed(values));
        }
        let mut values = with_capacity(self.count, index)?;
        if (same_type && copy_to_vec(self.bytes, self.stride, &mut values)) || self.convert(&mut values) {
            return Ok(Cow::Owned(values));
        }
        let cause = format_args!("holds a value that does not fit {}", std::any::type_name::<T::Number>());
        Err(Error::invalid(format_args!("/accessors/{index}"), cause))
    }

    /// Appends the converted elements, and says whether all of them fit.
    fn convert<T: Parts>(&self, values: &mut Vec<T>) -> bool {
        // In a normalised accessor, the type's greatest value stands for one.
        let integer = |value: i64, one: f32| T::Number::from_integer(value, self.normalized.then_some(one));
        match self.component_type {
            ComponentType::I8 => self.map(values, |bytes| integer(i8::from_le_bytes(bytes).into(), 127.0)),
            ComponentType::U8 => self.map(values, |bytes| integer(u8::from_le_bytes(bytes).into(), 255.0)),
            ComponentType::I16 => self.map(values, |bytes| integer(i16::from_le_bytes(bytes).into(), 32_767.0)),
            ComponentType::U16 => self.map(values, |bytes| integer(u16::from_le_bytes(bytes).into(), 65_535.0)),
            ComponentType::I32 => self.map(values, |bytes| integer(i32::from_le_bytes(bytes).into(), i32::MAX as f32)),
            ComponentType::U32 => self.map(values, |bytes| integer(u32::from_le_bytes(bytes).into(), u32::MAX as f32)),
            ComponentType::F32 => self.map(values, |bytes| T::Number::from_float(f32::from_le_bytes(bytes))),
        }
    }

    fn map<T: Parts, const SIZE: usize>(
        &self,
        values: &mut Vec<T>,
        convert: impl Fn([u8; SIZE]) -> Option<T::Number>,
    ) -> bool {
        // A value that does not fit is only noted, since a loop with no early exit can be vectorised.
        let mut fits = true;
        let mut number = |bytes| {
            let number = convert(bytes);
            fits &= number.is_some();
            number.unwrap_or_default()
        };
        if self.stride == SIZE * T::COUNT {
            // With a constant stride the compiler can convert several elements at once.
            let elements = T::split(self.bytes.as_chunks::<SIZE>().0);
            values.extend(elements.map(|components| T::from_fn(|at| number(components[at]))));
        } else {
            // Only matrices of three by three, and of two by two bytes, have padding.
            let padding = if matches!(T::COUNT, 4 | 9) { self.column_padding / SIZE } else { 0 };
            values.extend(self.bytes.chunks(self.stride).map(|element| {
                let components = element.as_chunks::<SIZE>().0;
                let skipped = |at: usize| if padding == 0 { 0 } else { at / self.rows * padding };
                T::from_fn(|at| number(components[at + skipped(at)]))
            }));
        }
        fits
    }
}
