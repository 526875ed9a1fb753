//! The engine's Vulkan objects. This is the only place where they are trusted.
//!
//! Rust cannot make a value of these types that is not null, so each came from a caller that is bound by the header,
//! which repeats the safety conditions of [`EmbeddedRenderer`].

use std::ffi::c_void;

use bytemuck::Zeroable;
use rigwork_vulkan::ash::vk::{self, Handle};
use rigwork_vulkan::{
    DeviceHandles, EmbeddedFrame, EmbeddedRenderer, OptionalFeatures, Pass, PreparedFrame, Requirements, ash,
};

use crate::failure::{Failure, Result};
use crate::pointers::growable;
use crate::values::or_default;

/// The engine's device. It must be of Vulkan 1.3, with `dynamicRendering` and `synchronization2` enabled, and
/// VK_KHR_portability_subset where it lists that. Say which optional features were enabled too.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkDevice {
    pub size: usize,
    /// vkGetInstanceProcAddr, cast.
    get_instance_proc_addr: Option<unsafe extern "C" fn()>,
    /// The VkInstance.
    instance: *mut c_void,
    /// The VkPhysicalDevice.
    physical_device: *mut c_void,
    /// The VkDevice.
    device: *mut c_void,
    /// Up to 8; 2 by default. Fewer than this many recorded frames may be unfinished when another is recorded.
    frames_in_flight: u32,
    sampler_anisotropy: bool,
    texture_compression_bc: bool,
}
growable!(RigworkDevice);

/// A VkCommandBuffer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct RigworkCommandBuffer(*mut c_void);

fn raw<H: Handle>(pointer: *mut c_void, name: &str) -> Result<H> {
    let handle = (!pointer.is_null()).then(|| H::from_raw(pointer.expose_provenance() as u64));
    handle.ok_or_else(|| Failure::invalid(format_args!("`{name}` is null")))
}

impl RigworkDevice {
    pub(super) fn renderer(&self) -> Result<EmbeddedRenderer> {
        let loader = self.get_instance_proc_addr.ok_or_else(|| Failure::invalid("`get_instance_proc_addr` is null"))?;
        let instance = raw(self.instance, "instance")?;
        let physical_device = raw(self.physical_device, "physical_device")?;
        let device = raw(self.device, "device")?;
        let mut features = OptionalFeatures::default();
        features.anisotropy = self.sampler_anisotropy;
        features.bc_textures = self.texture_compression_bc;
        // SAFETY: The header has the caller promise that the function is vkGetInstanceProcAddr, that the objects are
        // alive and belong together, and all that `EmbeddedRenderer::new` asks of features, frames and destruction.
        unsafe {
            let get_instance_proc_addr =
                std::mem::transmute::<unsafe extern "C" fn(), vk::PFN_vkGetInstanceProcAddr>(loader);
            let instance = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, instance);
            Requirements::query(&instance, physical_device)?;
            let device = ash::Device::load(instance.fp_v1_0(), device);
            let handles = DeviceHandles::new(instance, physical_device, device);
            Ok(EmbeddedRenderer::new(handles, features, or_default(self.frames_in_flight, 2) as usize)?)
        }
    }
}

impl RigworkCommandBuffer {
    pub(super) fn prepare(self, frame: EmbeddedFrame<'_>) -> Result<PreparedFrame<'_>> {
        let commands = raw(self.0, "commands")?;
        // SAFETY: The header has the caller promise a primary buffer that is recording, outside any pass, to be submitted once.
        Ok(unsafe { frame.prepare(commands) }?)
    }

    pub(super) fn record(self, frame: &mut PreparedFrame<'_>, pass: &Pass) -> Result {
        let commands = raw(self.0, "commands")?;
        // SAFETY: The header has the callback promise that it has begun rendering to the attachments that it describes.
        Ok(unsafe { frame.record(commands, pass) }?)
    }
}
