//! What the renderer needs of a device, and what it uses when it is there.

use std::ffi::CStr;

use ash::{khr, vk};

use super::instance::has_extension;
use crate::error::{During, Error, Result};

/// Device features that the renderer uses when they are enabled, and does without otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionalFeatures {
    /// `samplerAnisotropy`: sharper textures at grazing angles.
    pub anisotropy: bool,
    /// `textureCompressionBC`: Basis textures become BC7 rather than RGBA.
    pub bc_textures: bool,
    /// `fillModeNonSolid`: the wireframe setting.
    pub wireframe: bool,
    /// `independentBlend`: attachments for motion vectors and ids.
    pub independent_blend: bool,
    /// `vertexPipelineStoresAndAtomics`: posed vertices in a buffer.
    pub vertex_stores: bool,
    /// `pipelineStatisticsQuery`: [`Stats::vertex_invocations`](crate::Stats::vertex_invocations).
    pub pipeline_statistics: bool,
    /// `robustBufferAccess`: an index that a damaged file slipped past the loader cannot read outside its buffer.
    pub robust_buffers: bool,
}

/// What to enable when creating a device that the renderer will borrow.
#[derive(Clone, Debug)]
pub struct Requirements {
    optional: OptionalFeatures,
    extensions: Vec<&'static CStr>,
}

impl Requirements {
    /// The lowest `apiVersion` that the instance may be created with.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;

    /// The abilities of the queue that runs the renderer's commands.
    pub const QUEUE_FLAGS: vk::QueueFlags =
        vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());

    /// Asks what to enable on `physical_device`.
    ///
    /// # Errors
    /// [`Error::Unsupported`] says why the device will not do.
    ///
    /// # Safety
    /// `physical_device` must belong to `instance`, which must be alive.
    pub unsafe fn query(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller vouches for the handles.
        let (properties, features, available) = unsafe {
            (
                instance.get_physical_device_properties(physical_device),
                instance.get_physical_device_features(physical_device),
                instance.enumerate_device_extension_properties(physical_device),
            )
        };
        // Version 1.3 guarantees dynamic rendering and synchronization2.
        if properties.api_version < Self::API_VERSION {
            let minor = vk::api_version_minor(properties.api_version);
            return Err(Error::Unsupported(format!("it has Vulkan 1.{minor}, and 1.3 is needed")));
        }
        let portability = has_extension(&available.during("list device extensions")?, khr::portability_subset::NAME);
        Ok(Self {
            optional: OptionalFeatures {
                anisotropy: features.sampler_anisotropy == vk::TRUE,
                bc_textures: features.texture_compression_bc == vk::TRUE,
                wireframe: features.fill_mode_non_solid == vk::TRUE,
                independent_blend: features.independent_blend == vk::TRUE,
                vertex_stores: features.vertex_pipeline_stores_and_atomics == vk::TRUE,
                pipeline_statistics: features.pipeline_statistics_query == vk::TRUE,
                robust_buffers: features.robust_buffer_access == vk::TRUE,
            },
            extensions: portability.then_some(khr::portability_subset::NAME).into_iter().collect(),
        })
    }

    /// The device extensions to enable.
    pub fn extensions(&self) -> &[&'static CStr] {
        &self.extensions
    }

    /// The optional features that this device has and [`enable`](Self::enable) turns on.
    pub fn optional_features(&self) -> OptionalFeatures {
        self.optional
    }

    /// Turns on what the renderer uses in the engine's own feature structures, and turns nothing off.
    pub fn enable(&self, core: &mut vk::PhysicalDeviceFeatures, vulkan_1_3: &mut vk::PhysicalDeviceVulkan13Features) {
        core.sampler_anisotropy |= u32::from(self.optional.anisotropy);
        core.texture_compression_bc |= u32::from(self.optional.bc_textures);
        core.fill_mode_non_solid |= u32::from(self.optional.wireframe);
        core.independent_blend |= u32::from(self.optional.independent_blend);
        core.vertex_pipeline_stores_and_atomics |= u32::from(self.optional.vertex_stores);
        core.pipeline_statistics_query |= u32::from(self.optional.pipeline_statistics);
        core.robust_buffer_access |= u32::from(self.optional.robust_buffers);
        vulkan_1_3.dynamic_rendering = vk::TRUE;
        vulkan_1_3.synchronization2 = vk::TRUE;
    }
}
