//! Every range lies within what holds it, and within the limits.

use std::fmt::Arguments;

use crate::container::MOST_PADDING;
use crate::error::Warnings;
use crate::{
    Accessor, BufferIndex, BufferViewIndex, Container, Error, ErrorKind, Meshopt, MeshoptFilter, MeshoptMode, Options,
    Tables, WarningKind,
};

pub(crate) fn storage(
    tables: &Tables<'_>,
    container: &Container<'_>,
    options: &Options,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    binary_chunk(tables, container, warnings)?;
    for (index, view) in tables.buffer_views.iter().enumerate() {
        let pointer = format_args!("/bufferViews/{index}");
        within_buffer(tables, view.buffer, view.byte_offset.saturating_add(view.byte_length), pointer)?;
        if let Some(stream) = &view.meshopt {
            within_buffer(tables, stream.buffer, stream.byte_offset.saturating_add(stream.byte_length), pointer)?;
            within_limits(stream.count, stream.byte_stride.into(), options, pointer)?;
            meshopt_layout(stream, view.byte_length).map_err(|cause| Error::invalid(pointer, cause))?;
        }
    }
    for (index, accessor) in tables.accessors.iter().enumerate() {
        let pointer = format_args!("/accessors/{index}");
        // However it is stored, it may be read as floats.
        within_limits(accessor.count, (size_of::<f32>() * accessor.shape.components()) as u64, options, pointer)?;
        accessor_ranges(tables, accessor, pointer)?;
        if accessor.buffer_view.is_none() && accessor.byte_offset != 0 {
            warnings.add(WarningKind::IgnoredValue, pointer, "has a byteOffset but no bufferView");
        }
    }
    Ok(())
}

fn binary_chunk(tables: &Tables<'_>, container: &Container<'_>, warnings: &mut Warnings) -> Result<(), Error> {
    let first = tables.buffers.first();
    let Some(buffer) = first.filter(|buffer| container.is_glb && buffer.uri.is_none() && !buffer.meshopt_fallback)
    else {
        return Ok(());
    };
    let needed = buffer.byte_length;
    let length = container.binary().map_or(0, <[u8]>::len) as u64;
    if length < needed {
        let cause = format_args!("the GLB is truncated: the buffer needs {needed} bytes, the BIN chunk has {length}");
        return Err(Error::new(ErrorKind::Truncated, "/buffers/0", cause));
    }
    if length - needed > MOST_PADDING as u64 {
        let cause = format_args!("the BIN chunk has {} more bytes than the buffer", length - needed);
        warnings.add(WarningKind::Container, "/buffers/0", cause);
    }
    Ok(())
}

#[inline]
fn within_buffer(tables: &Tables<'_>, buffer: BufferIndex, end: u64, pointer: Arguments<'_>) -> Result<(), Error> {
    let length = tables[buffer].byte_length;
    // The greatest end is one that overflowed.
    if end > length || end == u64::MAX {
        return Err(Error::invalid(pointer, format!("needs {end} bytes, buffer {buffer} has {length}")));
    }
    Ok(())
}

#[inline]
fn within_view(tables: &Tables<'_>, view: BufferViewIndex, end: u64, pointer: Arguments<'_>) -> Result<(), Error> {
    let length = tables[view].byte_length;
    if end > length {
        return Err(Error::invalid(pointer, format!("needs {end} bytes, bufferView {view} has {length}")));
    }
    Ok(())
}

#[inline]
fn within_limits(count: u32, element_size: u64, options: &Options, pointer: Arguments<'_>) -> Result<(), Error> {
    let bytes = u64::from(count) * element_size;
    let cause = if u64::from(count) > options.max_elements {
        format!("has {count} elements, past the limit max_elements of {}", options.max_elements)
    } else if bytes > options.max_decoded_bytes {
        format!("decodes to {bytes} bytes, past the limit max_decoded_bytes of {}", options.max_decoded_bytes)
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Limit, pointer, cause))
}

#[inline]
fn accessor_ranges(tables: &Tables<'_>, accessor: &Accessor<'_>, pointer: Arguments<'_>) -> Result<(), Error> {
    let size = accessor.element_size() as u64;
    if let Some(view) = accessor.buffer_view {
        let stride = tables[view].byte_stride;
        if stride != 0 && u64::from(stride) < size {
            let cause = format!("has elements of {size} bytes, but bufferView {view} has a stride of {stride}");
            return Err(Error::invalid(pointer, cause));
        }
        let span = accessor.span(accessor.count, stride);
        within_view(tables, view, accessor.byte_offset.saturating_add(span), pointer)?;
    }
    let Some(sparse) = &accessor.sparse else { return Ok(()) };
    if sparse.count > accessor.count {
        let cause = format!("replaces {} of {} elements", sparse.count, accessor.count);
        return Err(Error::invalid(format_args!("{pointer}/sparse"), cause));
    }
    let indices_size = u64::from(sparse.count) * sparse.indices.component_type.size() as u64;
    let indices_end = sparse.indices.byte_offset.saturating_add(indices_size);
    within_view(tables, sparse.indices.buffer_view, indices_end, format_args!("{pointer}/sparse/indices"))?;
    let values_end = sparse.values.byte_offset.saturating_add(accessor.span(sparse.count, 0));
    within_view(tables, sparse.values.buffer_view, values_end, format_args!("{pointer}/sparse/values"))
}

/// The strides are those that `EXT_meshopt_compression` and `KHR_meshopt_compression` allow.
fn meshopt_layout(stream: &Meshopt<'_>, view_length: u64) -> Result<(), String> {
    let Meshopt { byte_stride: stride, count, mode, filter, .. } = *stream;
    let suits = match (mode, filter) {
        (MeshoptMode::Attributes, MeshoptFilter::Octahedral | MeshoptFilter::Color) => matches!(stride, 4 | 8),
        (MeshoptMode::Attributes, MeshoptFilter::Quaternion) => stride == 8,
        (MeshoptMode::Attributes, _) => stride % 4 == 0 && (4..=256).contains(&stride),
        (MeshoptMode::Triangles, MeshoptFilter::None) => matches!(stride, 2 | 4) && count % 3 == 0,
        (MeshoptMode::Indices, MeshoptFilter::None) => matches!(stride, 2 | 4),
        _ => false,
    };
    let decoded = u64::from(count) * u64::from(stride);
    if !suits {
        Err(format!("{count} elements of {stride} bytes do not suit meshopt mode {mode} with filter {filter}"))
    } else if decoded < view_length {
        Err(format!("has {view_length} bytes, but its meshopt stream decodes to {decoded}"))
    } else {
        Ok(())
    }
}
