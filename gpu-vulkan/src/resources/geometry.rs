//! Meshes on the device. Those that are uploaded together share a few large buffers.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use rigwork_scene::{Mesh, Stamp};

use super::Uploader;
use super::pack::{PackedMesh, Packer};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, BufferDescription, DescriptorSet, MemoryKind};
use crate::upload::Destination;

/// Buffers take no more meshes once they have this size, which bounds what one replaced mesh leaves unused.
const FULL_BYTES: usize = 16 << 20;

/// The buffers of several meshes. They go when the last of those does.
pub(crate) struct MeshBuffers {
    pub(crate) vertices: Arc<Buffer>,
    _storage: Arc<Buffer>,
    pub(crate) set: DescriptorSet,
}

#[derive(Clone)]
pub(crate) struct GpuMesh {
    pub(super) stamp: Stamp,
    pub(crate) packed: PackedMesh,
    pub(crate) buffers: Arc<MeshBuffers>,
}

fn vertex_owner(mesh: &Mesh) -> &Mesh {
    mesh.shared_vertices().map_or(mesh, |(owner, _)| owner)
}

impl Uploader<'_> {
    /// Makes `held` match `meshes`, uploading those that are new or replaced.
    pub(super) fn update_meshes(&mut self, held: &mut Vec<GpuMesh>, meshes: &[Mesh], texels: f32) -> Result<()> {
        let is_held = |index: usize| held.get(index).is_some_and(|held| held.stamp == meshes[index].stamp());
        let mut wanted: Vec<usize> = (0..meshes.len()).filter(|&index| !is_held(index)).collect();
        // A level of detail that shares its vertices goes in the same buffers, and adds only its indices.
        let mut first_users = HashMap::new();
        wanted.sort_by_cached_key(|&index| *first_users.entry(vertex_owner(&meshes[index]).stamp()).or_insert(index));

        // Pack each owner of vertices with all its sharers, and upload whenever enough has gathered.
        let mut packer = Packer::default();
        let mut packed = Vec::new();
        let mut uploaded = Vec::new();
        for sharers in wanted.chunk_by(|&a, &b| vertex_owner(&meshes[a]).stamp() == vertex_owner(&meshes[b]).stamp()) {
            let owner = packer.add(vertex_owner(&meshes[sharers[0]]).geometry()?, texels);
            for &index in sharers {
                let own = meshes[index].shared_vertices().map(|(_, indices)| packer.add_level(&owner, indices));
                packed.push((index, meshes[index].stamp(), own.unwrap_or(owner)));
            }
            if packer.vertices.len() + packer.storage.len() >= FULL_BYTES {
                self.upload_packed(&mut packer, &mut packed, &mut uploaded)?;
            }
        }
        self.upload_packed(&mut packer, &mut packed, &mut uploaded)?;

        // In order, since new meshes are pushed.
        uploaded.sort_by_key(|&(index, _)| index);
        for (index, mesh) in uploaded {
            super::set_or_push(held, index, mesh);
        }
        Ok(())
    }

    /// Uploads what the packer has, and moves its meshes from `packed` to `uploaded`.
    fn upload_packed(
        &mut self,
        packer: &mut Packer,
        packed: &mut Vec<(usize, Stamp, PackedMesh)>,
        uploaded: &mut Vec<(usize, GpuMesh)>,
    ) -> Result<()> {
        use vk::BufferUsageFlags as Usage;
        if packed.is_empty() {
            return Ok(());
        }
        let size = packer.storage.len().next_multiple_of(16);
        let most = self.gpu.limits.max_storage_buffer_range;
        if size > most as usize {
            return Err(Error::Unsupported(format!(
                "a mesh's morph targets take {size} bytes, and the device binds {most}"
            )));
        }
        let vertices = self.buffer("vertices", &packer.vertices, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?;
        let storage = self.buffer("morph targets", &packer.storage, Usage::STORAGE_BUFFER)?;
        let set = DescriptorSet::new(&self.layouts.geometry, |set| {
            // Shaders read it in two units, and not every driver lets two declarations share a binding.
            set.whole_storage(&storage);
            set.whole_storage(&storage);
        })?;
        let buffers = Arc::new(MeshBuffers { vertices, _storage: storage, set });
        for (index, stamp, packed) in packed.drain(..) {
            uploaded.push((index, GpuMesh { stamp, packed, buffers: buffers.clone() }));
        }
        packer.vertices.clear();
        packer.storage.clear();
        Ok(())
    }

    fn buffer(&mut self, name: &str, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<Arc<Buffer>> {
        let size = bytes.len() as u64;
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer =
            Arc::new(Buffer::new(self.gpu, &BufferDescription { name, size, usage, memory: MemoryKind::Device })?);
        if !bytes.is_empty() {
            self.uploads.add(Destination::Buffer(Arc::downgrade(&buffer)), bytes, self.urgency)?;
        }
        Ok(buffer)
    }
}
