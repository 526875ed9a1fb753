//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Workspace, codec};
use rigwork_glb::{BufferViewIndex, Buffers, Meshopt, MeshoptFilter, MeshoptMode};

use super::glb_error;
use crate::import::Context;
use crate::{Error, Result};

pub(super) fn decompress(
    view: BufferViewIndex,
    stream: &Meshopt<'_>,
    buffers: &mut Buffers<'_>,
    context: &Context<'_>,
) -> Result<()> {
    context.spend(u64::from(stream.count) * u64::from(stream.byte_stride))?;
    let buffer = buffers.buffer(stream.buffer).map_err(glb_error)?;
    let source = &buffer[stream.byte_offset as usize..][..stream.byte_length as usize];
    let decoded = decode(stream, source)
        .map_err(|error| Error::invalid(format!("the meshopt stream cannot be decoded: {error}")))?;
    buffers.set_view(view, decoded).map_err(glb_error)
}

/// Calls the codec and the filter apart, because the crate's one call for both knows only the EXT form.
fn decode(stream: &Meshopt<'_>, source: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
    let count = stream.count as usize;
    let stride = stream.byte_stride as usize;
    let workspace = &mut Workspace::default();
    let mut bytes = match stream.mode {
        MeshoptMode::Triangles => codec::decode_index_buffer(count, stride, source, workspace)?,
        MeshoptMode::Indices => codec::decode_index_sequence(count, stride, source, workspace)?,
        _ => codec::decode_vertex_buffer(count, stride, source, workspace)?,
    };
    match stream.filter {
        MeshoptFilter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
        MeshoptFilter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
        MeshoptFilter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
        MeshoptFilter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace)?,
        _ => {}
    }
    Ok(bytes)
}
