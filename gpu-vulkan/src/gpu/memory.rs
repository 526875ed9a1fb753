//! The memory of buffers and images: counted, capped, and taken from the system when the device's is full.

use std::sync::Arc;

use ash::vk;

use super::device::Garbage;
use super::{Gpu, MemoryAllocator, MemoryBlock, MemoryKind, MemoryRequest, lock};
use crate::error::{Error, Result};

pub(super) struct Memory {
    allocator: Box<dyn MemoryAllocator>,
    pub(super) used: u64,
    pub(super) limit: Option<u64>,
}

impl Memory {
    pub(super) fn new(allocator: Box<dyn MemoryAllocator>) -> Self {
        Self { allocator, used: 0, limit: None }
    }

    fn allocate(&mut self, request: &MemoryRequest) -> Result<MemoryBlock, vk::Result> {
        let size = request.requirements.size;
        if self.limit.is_some_and(|limit| self.used + size > limit) {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        let block = match self.allocator.allocate(request) {
            // A slow frame is better than none. The heap that the CPU can write is often only 256 MB.
            Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) if request.kind != MemoryKind::Host => {
                self.allocator.allocate(&MemoryRequest { kind: MemoryKind::Host, ..*request })
            }
            other => other,
        }?;
        self.used += size;
        Ok(block)
    }

    pub(super) fn free(&mut self, block: MemoryBlock, size: u64) {
        self.used -= size;
        self.allocator.free(block);
    }
}

/// The memory of one buffer or image, retired when dropped.
pub(super) struct Backing {
    pub(super) block: MemoryBlock,
    size: u64,
    gpu: Arc<Gpu>,
}

impl Backing {
    pub(super) fn new(gpu: &Arc<Gpu>, request: &MemoryRequest) -> Result<Self> {
        let name = request.name;
        let size = request.requirements.size;
        let block = lock(&gpu.memory).allocate(request).map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfMemory { what: format!("{name}, {size} bytes") },
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory { what: format!("{name}, {size} bytes of the system's memory") }
            }
            _ => Error::Vulkan { action: "allocate memory", result },
        })?;
        Ok(Self { block, size, gpu: gpu.clone() })
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::Memory(self.block, self.size));
    }
}
