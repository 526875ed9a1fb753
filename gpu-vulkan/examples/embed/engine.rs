//! A stand-in for your engine: a device and a queue, made with plain ash.

use ash::{ext, khr, vk};
use rigwork_vulkan::{DeviceHandles, OptionalFeatures, Requirements, ValidationLog};

use crate::common::Result;

pub struct Engine {
    pub handles: DeviceHandles,
    pub features: OptionalFeatures,
    queue: vk::Queue,
    pool: vk::CommandPool,
    messenger: vk::DebugUtilsMessengerEXT,
    entry: ash::Entry,
    pub log: ValidationLog,
}

fn validated_instance(entry: &ash::Entry) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let mut extensions = vec![ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
    if cfg!(target_vendor = "apple") {
        extensions.push(khr::portability_enumeration::NAME.as_ptr());
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    // SAFETY: everything that the description points to outlives the call.
    Ok(unsafe { entry.create_instance(&info.enabled_extension_names(&extensions).push_next(&mut checks), None) }?)
}

impl Engine {
    pub fn new(log: &ValidationLog) -> Result<Self> {
        // SAFETY: each call gets live handles from the ones before it, and `drop` destroys them in reverse.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = validated_instance(&entry)?;
            let messenger = ext::debug_utils::Instance::new(&entry, &instance)
                .create_debug_utils_messenger(&log.messenger_info(), None)?;

            // Ask Rigwork whether a device will do, and what to enable on it.
            let ask = |physical| Some((physical, Requirements::query(&instance, physical).ok()?));
            let (physical, requirements) =
                instance.enumerate_physical_devices()?.into_iter().find_map(ask).ok_or("no device will do")?;
            let (mut core, mut vulkan_1_3) = Default::default();
            requirements.enable(&mut core, &mut vulkan_1_3);
            let extensions: Vec<_> = requirements.extensions().iter().map(|name| name.as_ptr()).collect();
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| family.queue_flags.contains(Requirements::QUEUE_FLAGS));
            let family = family.ok_or("no graphics queue")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device =
                instance.create_device(physical, &info.enabled_features(&core).push_next(&mut vulkan_1_3), None)?;
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let queue = device.get_device_queue(family, 0);
            let features = requirements.optional_features();
            let handles = DeviceHandles::new(instance, physical, device);
            Ok(Self { handles, features, queue, pool, messenger, entry, log: log.clone() })
        }
    }

    /// Records one command buffer, submits it and waits. A real engine keeps two or three going.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> rigwork_vulkan::Result<()>) -> Result<()> {
        let device = &self.handles.device;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        // SAFETY: the buffer goes through its states in order, and is freed only after the queue is idle.
        unsafe {
            let buffers = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(buffers[0], &Default::default())?;
            let recorded = record(buffers[0]);
            device.end_command_buffer(buffers[0])?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.free_command_buffers(self.pool, &buffers);
            // What was recorded before a failure has been submitted all the same, as `prepare` requires.
            Ok(recorded?)
        }
    }

    pub fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: the handles are alive, and the type is one that the resource allows.
        unsafe {
            let types =
                self.handles.instance.get_physical_device_memory_properties(self.handles.physical_device).memory_types;
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
            };
            let info = vk::MemoryAllocateInfo::default().memory_type_index((0..32).find(fits).ok_or("no such memory")?);
            Ok(self.handles.device.allocate_memory(&info.allocation_size(needs.size), None)?)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the queue is idle, and targets and renderers have gone first.
        unsafe {
            self.handles.device.destroy_command_pool(self.pool, None);
            self.handles.device.destroy_device(None);
            ext::debug_utils::Instance::new(&self.entry, &self.handles.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.handles.instance.destroy_instance(None);
        }
    }
}
