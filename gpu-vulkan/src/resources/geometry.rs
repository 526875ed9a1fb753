//! Meshes on the device. Those that are uploaded together share a few large buffers.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::{Mesh, Stamp};

use super::pack::{PackedMesh, Packer};
use super::{Target, Uploader};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, BufferDescription, DescriptorSet, Location};

/// A block is closed when it reaches this size, which bounds what one replaced mesh leaves unused.
const BLOCK_BYTES: usize = 16 << 20;

/// The buffers of several meshes. It goes when the last of them does.
pub(crate) struct Block {
    pub(crate) vertices: Arc<Buffer>,
    _storage: Arc<Buffer>,
    pub(crate) set: DescriptorSet,
}

#[derive(Clone)]
pub(crate) struct GpuMesh {
    pub(super) stamp: Stamp,
    pub(crate) packed: PackedMesh,
    pub(crate) block: Arc<Block>,
}

impl Uploader<'_> {
    /// Makes `held` match `meshes`, uploading those that are new or replaced.
    pub(super) fn update_meshes(&mut self, held: &mut Vec<GpuMesh>, meshes: &[Mesh], texels: f32) -> Result<()> {
        let (mut packer, mut packed) = (Packer::default(), Vec::new());
        for (index, mesh) in meshes.iter().enumerate() {
            if held.get(index).is_some_and(|held| held.stamp == mesh.stamp()) {
                continue;
            }
            packed.push((index, mesh.stamp(), packer.add(mesh.geometry()?, texels)));
            if packer.vertices.len() + packer.storage.len() >= BLOCK_BYTES {
                self.close_block(&mut packer, &mut packed, held)?;
            }
        }
        self.close_block(&mut packer, &mut packed, held)
    }

    fn close_block(
        &mut self,
        packer: &mut Packer,
        packed: &mut Vec<(usize, Stamp, PackedMesh)>,
        held: &mut Vec<GpuMesh>,
    ) -> Result<()> {
        use vk::BufferUsageFlags as Usage;
        if packed.is_empty() {
            return Ok(());
        }
        let (size, most) = (packer.storage.len().next_multiple_of(16), self.gpu.limits.max_storage_buffer_range);
        if size > most as usize {
            return Err(Error::Unsupported(format!(
                "a mesh's morph targets take {size} bytes, and the device binds {most}"
            )));
        }
        let vertices = self.buffer("vertices", &packer.vertices, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?;
        let storage = self.buffer("morph targets", &packer.storage, Usage::STORAGE_BUFFER)?;
        let set = DescriptorSet::new(&self.layouts.geometry, |set| set.storage(&storage, 0..storage.size()))?;
        let block = Arc::new(Block { vertices, _storage: storage, set });
        for (index, stamp, packed) in packed.drain(..) {
            super::set_or_push(held, index, GpuMesh { stamp, packed, block: block.clone() });
        }
        packer.vertices.clear();
        packer.storage.clear();
        Ok(())
    }

    fn buffer(&mut self, name: &str, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<Arc<Buffer>> {
        let (size, usage) = (bytes.len() as u64, usage | vk::BufferUsageFlags::TRANSFER_DST);
        let buffer =
            Arc::new(Buffer::new(self.gpu, &BufferDescription { name, size, usage, location: Location::GpuOnly })?);
        if !bytes.is_empty() {
            self.uploads.add(Target::Buffer(Arc::downgrade(&buffer)), bytes, self.urgency)?;
        }
        Ok(buffer)
    }
}
