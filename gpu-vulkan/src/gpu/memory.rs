//! Device memory, through gpu-allocator.

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, AllocatorDebugSettings, MemoryLocation};

use super::device::Garbage;
use super::{DeviceHandles, Gpu, lock};
use crate::error::{Error, Result};

const MEBIBYTE: u64 = 1 << 20;

pub(super) struct Memory {
    allocator: Allocator,
    pub(super) used: u64,
    pub(super) limit: Option<u64>,
}

impl Memory {
    pub(super) fn new(handles: &DeviceHandles) -> Result<Self> {
        // Blocks start small, for one model in a thumbnail, and grow, for a world.
        let allocation_sizes = AllocationSizes::new(16 * MEBIBYTE, 8 * MEBIBYTE)
            .with_max_device_memblock_size(256 * MEBIBYTE)
            .with_max_host_memblock_size(64 * MEBIBYTE);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: handles.instance.clone(),
            device: handles.device.clone(),
            physical_device: handles.physical_device,
            debug_settings: AllocatorDebugSettings::default(),
            buffer_device_address: false,
            allocation_sizes,
        });
        Ok(Self { allocator: allocator.map_err(|error| describe(error, "the allocator"))?, used: 0, limit: None })
    }

    pub(super) fn free(&mut self, allocation: Allocation) {
        self.used -= allocation.size();
        // Freeing fails only for an allocation of another allocator.
        _ = self.allocator.free(allocation);
    }
}

fn describe(error: AllocationError, what: &str) -> Error {
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => Error::OutOfMemory { what: what.to_owned() },
        other => Error::Unsupported(format!("no memory for {what}: {other}")),
    }
}

/// The memory of one buffer or image, retired when dropped.
pub(super) struct Backing {
    pub(super) allocation: Allocation,
    gpu: std::sync::Arc<Gpu>,
}

impl Backing {
    pub(super) fn new(
        gpu: &std::sync::Arc<Gpu>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let mut memory = lock(&gpu.memory);
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allowed = memory.limit.is_none_or(|limit| memory.used + requirements.size <= limit);
        let allocation =
            if allowed { memory.allocator.allocate(&description) } else { Err(AllocationError::OutOfMemory) }
                .map_err(|error| describe(error, &format!("{name}, {} bytes", requirements.size)))?;
        memory.used += allocation.size();
        Ok(Self { allocation, gpu: gpu.clone() })
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::Memory(std::mem::take(&mut self.allocation)));
    }
}
