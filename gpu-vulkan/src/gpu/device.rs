//! The device, owned or borrowed, and the deferred destruction of what was made on it.

use std::collections::VecDeque;
use std::ffi::CString;
use std::fmt;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use ash::{ext, vk};

use super::allocator::OwnAllocator;
use super::descriptor::Pools;
use super::loader::lock_loader;
use super::memory::Memory;
use super::{Instance, MemoryAllocator, MemoryBlock, OptionalFeatures, lock, object};
use crate::error::{During, Result};

/// The ash handles of a device. Cloning and dropping them neither keeps alive nor destroys anything.
#[derive(Clone)]
#[non_exhaustive]
pub struct DeviceHandles {
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device, which belongs to the instance.
    pub physical_device: vk::PhysicalDevice,
    /// The logical device, made from the physical one.
    pub device: ash::Device,
}

impl DeviceHandles {
    /// Gathers the three handles.
    pub fn new(instance: ash::Instance, physical_device: vk::PhysicalDevice, device: ash::Device) -> Self {
        Self { instance, physical_device, device }
    }
}

impl fmt::Debug for DeviceHandles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceHandles").field("device", &self.device.handle()).finish_non_exhaustive()
    }
}

/// What a renderer holds on its device, counting what waits for frames in flight before it is destroyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// The bytes in buffers and images.
    pub bytes: u64,
    /// The Vulkan objects: buffers, images, views, samplers, descriptor sets, pipelines and so on.
    pub handles: usize,
}

pub(super) enum Garbage {
    Object(vk::ObjectType, u64),
    /// With its size.
    Memory(MemoryBlock, u64),
    DescriptorSet {
        pool: usize,
        set: vk::DescriptorSet,
    },
}

/// Destroys a device of our own. It is the last field of [`Gpu`], so that the allocator goes first.
struct Ownership {
    device: ash::Device,
    _instance: Arc<Instance>,
}

impl Drop for Ownership {
    fn drop(&mut self) {
        let _loader = lock_loader();
        // SAFETY: the `Gpu` waited for the device and destroyed every object made on it.
        unsafe { self.device.destroy_device(None) }
    }
}

pub(crate) struct Gpu {
    pub(crate) handles: DeviceHandles,
    pub(crate) name: String,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) features: OptionalFeatures,
    /// Whether the CPU does the drawing, so that quality which costs start-up time is better left out.
    pub(crate) is_software: bool,
    /// The most precise one that can be both drawn to and sampled.
    pub(crate) depth_format: vk::Format,
    pub(super) pipeline_cache: vk::PipelineCache,
    pub(super) memory: Mutex<Memory>,
    pub(super) pools: Mutex<Pools>,
    debug_utils: Option<ext::debug_utils::Device>,
    /// The newest frame that has begun.
    frame: AtomicU64,
    /// Each piece with the last frame that may use it, oldest first.
    garbage: Mutex<VecDeque<(u64, Garbage)>>,
    live_handles: AtomicUsize,
    ownership: Option<Ownership>,
}

impl Gpu {
    /// Wraps a device, and takes it over if its instance is given.
    ///
    /// # Safety
    /// The device must have the requirements and `features` enabled. A borrowed one must outlive the `Gpu`, and have
    /// finished the commands recorded through it when that is dropped.
    pub(crate) unsafe fn new(
        handles: DeviceHandles,
        features: OptionalFeatures,
        own_instance: Option<Arc<Instance>>,
        allocator: Option<Box<dyn MemoryAllocator>>,
    ) -> Result<Arc<Self>> {
        let validates = own_instance.as_ref().is_some_and(|instance| instance.validates());
        let ownership = own_instance.map(|instance| Ownership { device: handles.device.clone(), _instance: instance });
        // SAFETY: the caller vouches for the handles.
        let properties = unsafe { handles.instance.get_physical_device_properties(handles.physical_device) };
        let allocator = match allocator {
            Some(allocator) => allocator,
            None => Box::new(OwnAllocator::new(&handles)?),
        };
        let features_of = |format| {
            // SAFETY: likewise.
            unsafe { handles.instance.get_physical_device_format_properties(handles.physical_device, format) }
                .optimal_tiling_features
        };
        // SAFETY: likewise, and `drop` destroys the cache.
        let pipeline_cache = unsafe { handles.device.create_pipeline_cache(&Default::default(), None) };
        Ok(Arc::new(Self {
            depth_format: best_depth_format(features_of),
            pipeline_cache: pipeline_cache.during("create a pipeline cache")?,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            limits: properties.limits,
            features,
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
            memory: Mutex::new(Memory::new(allocator)),
            pools: Mutex::default(),
            debug_utils: validates.then(|| {
                let _loader = lock_loader();
                ext::debug_utils::Device::new(&handles.instance, &handles.device)
            }),
            frame: AtomicU64::new(0),
            garbage: Mutex::default(),
            live_handles: AtomicUsize::new(0),
            handles,
            ownership,
        }))
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.handles.device
    }

    pub(crate) fn usage(&self) -> MemoryUsage {
        MemoryUsage { bytes: lock(&self.memory).used, handles: self.live_handles.load(Relaxed) }
    }

    pub(crate) fn set_memory_limit(&self, bytes: Option<u64>) {
        lock(&self.memory).limit = bytes;
    }

    /// Names an object in validation messages and debuggers.
    pub(super) fn set_name(&self, handle: impl vk::Handle, name: &str) {
        let Some(debug_utils) = &self.debug_utils else { return };
        let name = CString::new(name).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        let _loader = lock_loader();
        // SAFETY: callers pass a live object of this device. A name is a nicety, so failure is ignored.
        _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
    }

    pub(super) fn count_handle(&self) {
        self.live_handles.fetch_add(1, Relaxed);
    }

    pub(super) fn retire(&self, garbage: Garbage) {
        lock(&self.garbage).push_back((self.frame.load(Relaxed), garbage));
    }

    /// Starts a frame, given that the one `in_flight` frames before it has finished, and destroys what that frees.
    pub(crate) fn advance_frame(&self, in_flight: usize) {
        let frame = self.frame.fetch_add(1, Relaxed) + 1;
        if let Some(finished) = frame.checked_sub(in_flight as u64) {
            self.collect(finished);
        }
    }

    /// Waits until a device of our own has nothing to do, and destroys everything that was retired.
    pub(crate) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the one queue is used only by the renderer that is calling.
        unsafe { self.device().device_wait_idle() }.during("wait for the device")?;
        self.collect(u64::MAX);
        Ok(())
    }

    /// Destroys everything that was retired.
    ///
    /// # Safety
    /// Every frame must have finished.
    pub(crate) unsafe fn collect_all(&self) {
        self.collect(u64::MAX);
    }

    fn collect(&self, finished_frame: u64) {
        let mut garbage = lock(&self.garbage);
        while let Some((_, piece)) = garbage.pop_front_if(|(frame, _)| *frame <= finished_frame) {
            self.live_handles.fetch_sub(usize::from(!matches!(piece, Garbage::Memory(..))), Relaxed);
            match piece {
                // SAFETY: its wrapper is gone and the frames that could use it have finished.
                Garbage::Object(kind, raw) => unsafe { object::destroy(self.device(), kind, raw) },
                // SAFETY: likewise.
                Garbage::DescriptorSet { pool, set } => unsafe { lock(&self.pools).free(self.device(), pool, set) },
                Garbage::Memory(block, size) => lock(&self.memory).free(block, size),
            }
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if self.ownership.is_some() {
            // A lost device fails to wait, and is no longer using anything.
            _ = self.wait_idle();
        }
        self.collect(u64::MAX);
        // SAFETY: every descriptor set holds the `Gpu`, so all of them were freed above.
        unsafe { lock(&self.pools).destroy(self.device()) }
        // SAFETY: no pipeline is being built, since whatever builds one holds the `Gpu`.
        unsafe { self.device().destroy_pipeline_cache(self.pipeline_cache, None) }
    }
}

/// Vulkan promises only sixteen bits for both uses.
fn best_depth_format(features_of: impl Fn(vk::Format) -> vk::FormatFeatureFlags) -> vk::Format {
    let needed = vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT | vk::FormatFeatureFlags::SAMPLED_IMAGE;
    let mut precise = [vk::Format::D32_SFLOAT, vk::Format::X8_D24_UNORM_PACK32].into_iter();
    precise.find(|&format| features_of(format).contains(needed)).unwrap_or(vk::Format::D16_UNORM)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_depth_format_is_one_that_the_device_has() {
        use vk::{Format, FormatFeatureFlags as Flags};
        let drawn_to_only = |lacking: &[Format]| {
            best_depth_format(|format| match lacking.contains(&format) {
                true => Flags::DEPTH_STENCIL_ATTACHMENT,
                false => Flags::DEPTH_STENCIL_ATTACHMENT | Flags::SAMPLED_IMAGE,
            })
        };
        assert_eq!(drawn_to_only(&[]), Format::D32_SFLOAT);
        assert_eq!(drawn_to_only(&[Format::D32_SFLOAT]), Format::X8_D24_UNORM_PACK32);
        assert_eq!(drawn_to_only(&[Format::D32_SFLOAT, Format::X8_D24_UNORM_PACK32]), Format::D16_UNORM);
    }
}
