//! Buffers.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::memory::Backing;
use super::{Gpu, MemoryKind, MemoryRequest, Owned};
use crate::error::{During, Result};

/// Enough for the widest SIMD store, and a cache line.
const MAPPED_ALIGNMENT: u64 = 64;

pub(crate) struct BufferDescription<'a> {
    pub(crate) name: &'a str,
    pub(crate) size: u64,
    pub(crate) usage: vk::BufferUsageFlags,
    pub(crate) memory: MemoryKind,
}

pub(crate) struct Buffer {
    handle: Owned<vk::Buffer>,
    backing: Backing,
    size: u64,
}

impl Buffer {
    pub(crate) fn new(gpu: &Arc<Gpu>, description: &BufferDescription) -> Result<Self> {
        let device = gpu.device();
        // Shaders read storage in quads of 16 bytes.
        let size = description.size.max(1).next_multiple_of(16);
        let info = vk::BufferCreateInfo::default().size(size).usage(description.usage);
        // SAFETY: the size is not zero, and the buffer is bound once, to memory that meets its requirements.
        unsafe {
            let handle = Owned::new(gpu, device.create_buffer(&info, None).during("create a buffer")?);
            gpu.set_name(handle.raw(), description.name);
            let mut requirements = device.get_buffer_memory_requirements(handle.raw());
            requirements.alignment = requirements.alignment.max(MAPPED_ALIGNMENT);
            let request =
                MemoryRequest { name: description.name, requirements, kind: description.memory, is_linear: true };
            let backing = Backing::new(gpu, &request)?;
            device
                .bind_buffer_memory(handle.raw(), backing.block.memory, backing.block.offset)
                .during("bind a buffer")?;
            Ok(Self { handle, backing, size })
        }
    }

    pub(crate) fn raw(&self) -> vk::Buffer {
        self.handle.raw()
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// As many whole items as fit; none if the CPU cannot see the buffer. The GPU must not be using it.
    pub(crate) fn mapped<T: Pod>(&mut self) -> &mut [T] {
        let bytes = self.size as usize / size_of::<T>() * size_of::<T>();
        let Some(start) = self.backing.block.mapped else { return &mut [] };
        // SAFETY: the block is mapped for as long as the buffer lives, is at least as long, and is the buffer's alone.
        bytemuck::cast_slice_mut(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), bytes) })
    }
}
