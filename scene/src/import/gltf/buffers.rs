//! Fetches the buffers that this build will read, and decompresses views.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rigwork_glb::{BufferIndex, Buffers, Document};

use super::glb_error;
use crate::import::Context;
use crate::{FileData, Result};

/// By path, so that buffers which name one file share it.
pub(super) type SideFiles = HashMap<String, FileData>;

pub(super) fn read_side_files(document: &Document<'_>, context: &Context<'_>) -> Result<SideFiles> {
    // A meshopt fallback is often not shipped, and is not needed with the decoder.
    let mut needed = vec![false; document.buffers.len()];
    for view in &document.buffer_views {
        let stream = view.meshopt.as_ref().filter(|_| cfg!(feature = "meshopt"));
        needed[stream.map_or(view.buffer, |stream| stream.buffer).get()] = true;
    }
    let mut files = SideFiles::new();
    for (index, buffer) in document.buffers.iter().enumerate().filter(|&(index, _)| needed[index]) {
        let Some(path) = buffer.uri.as_ref().and_then(|uri| uri.path()) else { continue };
        if let Entry::Vacant(entry) = files.entry(path.into_owned()) {
            let file = context.read_side_file(context.folder(), entry.key());
            entry.insert(file.map_err(|error| error.at(format_args!("/buffers/{index}")))?.data);
        }
    }
    Ok(files)
}

pub(super) fn assemble<'d>(
    document: &'d Document<'d>,
    files: &'d SideFiles,
    context: &Context<'_>,
) -> Result<Buffers<'d>> {
    let mut buffers = Buffers::embedded(document).map_err(glb_error)?;
    for (index, buffer) in document.buffers.iter().enumerate() {
        if let Some(file) = buffer.uri.as_ref().and_then(|uri| files.get(&*uri.path()?)) {
            buffers.set_buffer(BufferIndex::new(index), &**file).map_err(glb_error)?;
        }
    }
    for (index, view) in document.buffer_views.iter().enumerate() {
        if let Some(stream) = &view.meshopt {
            let view = rigwork_glb::BufferViewIndex::new(index);
            decompress(view, stream, &mut buffers, context)
                .map_err(|error| error.at(format_args!("/bufferViews/{index}")))?;
        }
    }
    Ok(buffers)
}

#[cfg(feature = "meshopt")]
use super::meshopt::decompress;

/// Without the decoder, a view must have its fallback.
#[cfg(not(feature = "meshopt"))]
fn decompress(
    view: rigwork_glb::BufferViewIndex,
    _: &rigwork_glb::Meshopt<'_>,
    buffers: &mut Buffers<'_>,
    _: &Context<'_>,
) -> Result<()> {
    buffers.view(view).map(drop).map_err(|_| super::feature_needed("meshopt compression", "meshopt"))
}
