//! Keeps, for export, what the model has no place for.

use std::collections::BTreeSet;

use rigwork_glb::{self as glb, AccessorIndex, BufferViewIndex};

use super::accessors::storage_of;
use super::labels::storage_label;
use super::meshes::MeshParts;
use super::{Importer, extras, glb_error, json_tree};
use crate::Result;
use crate::asset::attribute::Storage;
use crate::asset::foreign::{may_name_storage, possible_indices};
use crate::model::source::{SourceAccessor, SourceMesh, SourceView};

impl Importer<'_, '_> {
    pub(super) fn keep_source(&mut self, meshes: Vec<MeshParts>) -> Result<()> {
        let document = self.document;
        let source = &mut self.source;
        let kept = |(read, mesh): (MeshParts, &glb::Mesh<'_>)| SourceMesh {
            parts: self.builder.part_table.share(read.range),
            weights: mesh.weights.clone(),
            was_drawn: false,
        };
        source.meshes = meshes.into_iter().zip(&document.meshes).map(kept).collect();
        source.node_meshes = document.nodes.iter().map(|node| node.mesh.map(|mesh| mesh.get() as u32)).collect();
        for &mesh in source.node_meshes.iter().flatten() {
            source.meshes[mesh as usize].was_drawn = true;
        }
        if let Some(buffer) = document.buffers.first() {
            source.buffer = storage_label(&buffer.name, &buffer.extra);
        }
        source.variant_extras = document.variants.iter().map(|variant| extras(&variant.extra)).collect();
        source.required_extensions = document.extensions_required.iter().map(|name| name.to_string()).collect();

        // Find the numbers in foreign extensions that may be indices.
        let mut storage_indices = BTreeSet::new();
        for (name, json) in objects_with_extras(document).into_iter().flat_map(glb::Extra::extensions) {
            // Its one index is read and written again.
            if name != super::textures::DDS_EXTENSION {
                let indices = possible_indices(name, &json_tree(json));
                source.has_foreign_indices |= !indices.is_empty();
                storage_indices.extend(indices.into_iter().filter(|_| may_name_storage(name)));
            }
        }
        self.keep_storage(&storage_indices)
    }

    /// Copies the accessors, and the otherwise unused views, that have one of these indices.
    fn keep_storage(&mut self, indices: &BTreeSet<usize>) -> Result<()> {
        let document = self.document;
        for &index in indices.range(..document.accessors.len()) {
            let accessor = self.copy_accessor(AccessorIndex::new(index))?;
            self.source.accessors.extend(accessor.map(|accessor| (index, accessor)));
        }
        if indices.is_empty() {
            return Ok(());
        }
        let used = used_views(document);
        for &index in indices.range(..document.buffer_views.len()).filter(|&&index| !used[index]) {
            let view = BufferViewIndex::new(index);
            let Ok(bytes) = self.accessors.buffers.view(view) else { continue };
            self.context.spend(bytes.len() as u64)?;
            if !bytes.is_empty() {
                let label = self.view_labels.remove(&view).unwrap_or_default();
                self.source.views.push(SourceView { index, label, bytes: bytes.into() });
            }
        }
        Ok(())
    }

    /// `None` for one that has no elements.
    fn copy_accessor(&mut self, index: AccessorIndex) -> Result<Option<SourceAccessor>> {
        let accessor = &self.document[index];
        let count = accessor.count as usize;
        let size = accessor.element_size();

        // Plain elements are copied without the gaps between them. Sparse ones, and zeros, become floats.
        let (storage, bytes) = match accessor.buffer_view.filter(|_| accessor.sparse.is_none()) {
            _ if count == 0 => return Ok(None),
            Some(view) => {
                self.context.spend(count as u64 * size as u64)?;
                let stored = &self.accessors.buffers.view(view).map_err(glb_error)?[accessor.byte_offset as usize..];
                let elements = stored.chunks(size.max(self.document[view].byte_stride as usize)).take(count);
                let mut bytes: Vec<u8> = elements.flat_map(|element| element.iter().take(size)).copied().collect();
                bytes.resize(count * size, 0);
                (storage_of(accessor), bytes)
            }
            None => {
                let numbers = self.accessors.read_floats(index, self.context)?;
                (Storage::FLOAT, numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
            }
        };
        let is_as_stored = storage == storage_of(accessor);
        let bounds = [&accessor.min, &accessor.max].map(|bound| if is_as_stored { bound.to_vec() } else { Vec::new() });
        let label = self.accessor_label(accessor);
        let shape = accessor.shape.to_string();
        Ok(Some(SourceAccessor { label, storage, shape, count, bytes, bounds }))
    }
}

fn objects_with_extras<'d>(document: &'d glb::Document<'d>) -> Vec<&'d glb::Extra<'d>> {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    let samplers = document.animations.iter().flat_map(|animation| &animation.samplers);
    // `for_each` runs each table in a loop of its own, where `next` would go through the whole chain for each object.
    let mut found = Vec::new();
    [&document.extra, &document.asset.extra]
        .into_iter()
        .chain(document.scenes.iter().map(|scene| &scene.extra))
        .chain(document.nodes.iter().map(|node| &node.extra))
        .chain(document.meshes.iter().map(|mesh| &mesh.extra))
        .chain(primitives.map(|primitive| &primitive.extra))
        .chain(document.skins.iter().map(|skin| &skin.extra))
        .chain(document.cameras.iter().map(|camera| &camera.extra))
        .chain(document.lights.iter().map(|light| &light.extra))
        .chain(document.materials.iter().flat_map(|material| [&material.extra, &material.pbr.extra]))
        .chain(document.textures.iter().map(|texture| &texture.extra))
        .chain(document.samplers.iter().map(|sampler| &sampler.extra))
        .chain(document.images.iter().map(|image| &image.extra))
        .chain(document.accessors.iter().map(|accessor| &accessor.extra))
        .chain(document.animations.iter().map(|animation| &animation.extra))
        .chain(channels.flat_map(|channel| [&channel.extra, &channel.target.extra]))
        .chain(samplers.map(|sampler| &sampler.extra))
        .filter(|extra| !extra.is_empty())
        .for_each(|extra| found.push(extra));
    found
}

/// For each view, whether glTF itself refers to it.
fn used_views(document: &glb::Document<'_>) -> Vec<bool> {
    let sparse = document.accessors.iter().filter_map(|accessor| accessor.sparse.as_ref());
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let views = (document.accessors.iter().filter_map(|accessor| accessor.buffer_view))
        .chain(sparse.flat_map(|sparse| [sparse.indices.buffer_view, sparse.values.buffer_view]))
        .chain(document.images.iter().filter_map(|image| image.buffer_view))
        .chain(primitives.filter_map(|primitive| Some(primitive.draco.as_ref()?.buffer_view)));
    let mut used = vec![false; document.buffer_views.len()];
    for view in views {
        used[view.get()] = true;
    }
    used
}
