//! Ownership of one Vulkan object.

use std::sync::Arc;

use ash::vk::{self, Handle};

use super::Gpu;
use super::device::Garbage;

/// A Vulkan object that is retired when dropped.
pub(crate) struct Owned<H: Handle + Copy> {
    raw: H,
    pub(super) gpu: Arc<Gpu>,
}

impl<H: Handle + Copy> Owned<H> {
    /// Takes over an object that was just made on `gpu`. Its type must be one that [`destroy`] lists.
    pub(super) fn new(gpu: &Arc<Gpu>, raw: H) -> Self {
        gpu.count_handle();
        Self { raw, gpu: gpu.clone() }
    }

    pub(crate) fn raw(&self) -> H {
        self.raw
    }
}

impl<H: Handle + Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::Object(H::TYPE, self.raw.as_raw()));
    }
}

/// # Safety
/// `raw` must be an object of this kind and device that nothing uses any more.
pub(super) unsafe fn destroy(device: &ash::Device, kind: vk::ObjectType, raw: u64) {
    use vk::ObjectType as Kind;
    // SAFETY: the caller's promise.
    unsafe {
        match kind {
            Kind::BUFFER => device.destroy_buffer(Handle::from_raw(raw), None),
            Kind::COMMAND_POOL => device.destroy_command_pool(Handle::from_raw(raw), None),
            Kind::DESCRIPTOR_SET_LAYOUT => device.destroy_descriptor_set_layout(Handle::from_raw(raw), None),
            Kind::FENCE => device.destroy_fence(Handle::from_raw(raw), None),
            Kind::IMAGE => device.destroy_image(Handle::from_raw(raw), None),
            Kind::IMAGE_VIEW => device.destroy_image_view(Handle::from_raw(raw), None),
            Kind::PIPELINE => device.destroy_pipeline(Handle::from_raw(raw), None),
            Kind::PIPELINE_LAYOUT => device.destroy_pipeline_layout(Handle::from_raw(raw), None),
            Kind::QUERY_POOL => device.destroy_query_pool(Handle::from_raw(raw), None),
            Kind::SAMPLER => device.destroy_sampler(Handle::from_raw(raw), None),
            Kind::SEMAPHORE => device.destroy_semaphore(Handle::from_raw(raw), None),
            Kind::SHADER_MODULE => device.destroy_shader_module(Handle::from_raw(raw), None),
            _ => unreachable!("no wrapper makes a {kind:?}"),
        }
    }
}
