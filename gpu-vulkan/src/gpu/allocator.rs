//! Where device memory comes from: an engine's allocator, or ours, which is gpu-allocator.

use std::ptr::NonNull;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, AllocatorDebugSettings, MemoryLocation};
use rustc_hash::FxHashMap;

use super::DeviceHandles;
use crate::error::{Error, Result};

const MEBIBYTE: u64 = 1 << 20;

/// What memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// Only the GPU uses it. Best `DEVICE_LOCAL`.
    Device,
    /// The CPU writes it in order and never reads it. Mapped and `HOST_COHERENT`, and best `DEVICE_LOCAL` too.
    Upload,
    /// The CPU reads it, or writes it in any order. Mapped and `HOST_COHERENT`, and best `HOST_CACHED` too.
    Host,
}

/// What one buffer or image needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryRequest<'a> {
    /// For messages and debuggers.
    pub name: &'a str,
    /// Its size, its alignment and the memory types that it can have.
    pub requirements: vk::MemoryRequirements,
    /// What it is for.
    pub kind: MemoryKind,
    /// True for a buffer, and false for an optimally tiled image.
    pub is_linear: bool,
}

/// The memory that answers one [`MemoryRequest`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryBlock {
    /// What it is part of.
    pub memory: vk::DeviceMemory,
    /// Where it starts in that.
    pub offset: u64,
    /// The address of its own first byte, for the kinds that are mapped.
    pub mapped: Option<NonNull<u8>>,
    /// Whatever its allocator knows it by.
    pub token: u64,
}

// SAFETY: the address is only followed by the one buffer that owns the block, through `&mut`.
unsafe impl Send for MemoryBlock {}
// SAFETY: likewise.
unsafe impl Sync for MemoryBlock {}

impl MemoryBlock {
    /// Gathers the fields.
    pub fn new(memory: vk::DeviceMemory, offset: u64, mapped: Option<NonNull<u8>>, token: u64) -> Self {
        Self { memory, offset, mapped, token }
    }
}

/// An engine's allocator, to back all of a renderer's buffers and images.
///
/// # Safety
/// A block must be of the renderer's device, meet its request and overlap no other in use. Where its kind is mapped, it
/// must be coherent and stay mapped until it is freed.
pub unsafe trait MemoryAllocator: Send {
    /// Finds memory. After `ERROR_OUT_OF_DEVICE_MEMORY` for another kind, the renderer asks for [`MemoryKind::Host`].
    ///
    /// # Errors
    /// What Vulkan would answer.
    fn allocate(&mut self, request: &MemoryRequest) -> Result<MemoryBlock, vk::Result>;

    /// Takes back a block that no frame uses any more.
    fn free(&mut self, block: MemoryBlock);
}

pub(super) struct OwnAllocator {
    allocator: Allocator,
    /// By token.
    allocations: FxHashMap<u64, Allocation>,
    last_token: u64,
}

impl OwnAllocator {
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
        let allocator = allocator.map_err(|error| Error::Unsupported(format!("no memory allocator: {error}")))?;
        Ok(Self { allocator, allocations: FxHashMap::default(), last_token: 0 })
    }
}

// SAFETY: gpu-allocator meets requirements, and keeps the coherent memory of both mapped locations mapped.
unsafe impl MemoryAllocator for OwnAllocator {
    fn allocate(&mut self, request: &MemoryRequest) -> Result<MemoryBlock, vk::Result> {
        let description = AllocationCreateDesc {
            name: request.name,
            requirements: request.requirements,
            location: match request.kind {
                MemoryKind::Device => MemoryLocation::GpuOnly,
                MemoryKind::Upload => MemoryLocation::CpuToGpu,
                MemoryKind::Host => MemoryLocation::GpuToCpu,
            },
            linear: request.is_linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = self.allocator.allocate(&description).map_err(|error| match error {
            AllocationError::OutOfMemory | AllocationError::NoCompatibleMemoryTypeFound => {
                vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            }
            AllocationError::FailedToMap(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
            // It keeps no more of this failure than its name.
            AllocationError::Internal(text) if text.contains("OUT_OF_HOST_MEMORY") => {
                vk::Result::ERROR_OUT_OF_HOST_MEMORY
            }
            _ => vk::Result::ERROR_UNKNOWN,
        })?;
        self.last_token += 1;
        // SAFETY: the handle is used only to bind this allocation, and never freed.
        let memory = unsafe { allocation.memory() };
        let block =
            MemoryBlock::new(memory, allocation.offset(), allocation.mapped_ptr().map(NonNull::cast), self.last_token);
        self.allocations.insert(block.token, allocation);
        Ok(block)
    }

    fn free(&mut self, block: MemoryBlock) {
        if let Some(allocation) = self.allocations.remove(&block.token) {
            // Freeing fails only for an allocation of another allocator.
            _ = self.allocator.free(allocation);
        }
    }
}
