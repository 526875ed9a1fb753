//! Thin safe wrappers over Vulkan; the only place in the crate that calls it.
//!
//! Two rules make the wrappers safe to use. Every object holds the [`Gpu`] that made it, so the device outlives it.
//! And dropping an object only retires it: it is destroyed once the frames that may use it have finished.

#![allow(unsafe_code)]

mod allocator;
mod barrier;
mod buffer;
mod commands;
mod counter;
mod descriptor;
mod device;
mod features;
mod image;
mod instance;
mod loader;
mod memory;
mod object;
mod outputs;
mod pipeline;
mod pipeline_cache;
mod queue;
mod select;
#[cfg(feature = "window")]
mod swapchain;
mod timer;
mod validation;

pub use allocator::{MemoryAllocator, MemoryBlock, MemoryKind, MemoryRequest};
pub(crate) use barrier::Use;
pub(crate) use buffer::{Buffer, BufferDescription};
pub(crate) use commands::{Attachment, Commands, Load, area};
pub(crate) use counter::VertexCounter;
pub(crate) use descriptor::{DescriptorSet, Descriptors, set_layout, staged_set_layout};
pub(crate) use device::Gpu;
pub use device::{DeviceHandles, MemoryUsage};
pub use features::{OptionalFeatures, Requirements};
pub(crate) use image::{Image, ImageDescription, sampler, trilinear};
pub(crate) use instance::Instance;
pub(crate) use object::Owned;
pub use pipeline::Attachments;
pub(crate) use pipeline::{GraphicsDescription, Shader, compute_pipeline, graphics_pipeline, pipeline_layout};
pub(crate) use queue::{Queue, Submission};
pub use select::DeviceChoice;
pub(crate) use select::open_device;
#[cfg(feature = "window")]
pub use swapchain::Window;
#[cfg(feature = "window")]
pub(crate) use swapchain::{Surface, Swapchain, surface_extensions};
pub(crate) use timer::Timer;
pub use validation::ValidationLog;

/// Locks a mutex whose data stays consistent even if a holder panicked.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
