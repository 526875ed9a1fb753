//! Chooses a physical device and opens it.

use std::convert::Infallible;
use std::ffi::CStr;
use std::str::FromStr;
use std::sync::Arc;

use ash::{khr, vk};

use super::instance::{INSTALL_HINT, has_extension};
use super::loader::lock_loader;
use super::{DeviceHandles, Gpu, Instance, Queue, Requirements};
use crate::error::{During, Error, Result};

/// Which device a renderer opens.
///
/// Parsing a string gives an index for a number and a name otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// A discrete GPU before an integrated one, and a software device last.
    #[default]
    Fastest,
    /// The position in Vulkan's list of devices, from zero.
    Index(usize),
    /// The fastest device whose name holds this text, in any letter case.
    Name(String),
}

impl FromStr for DeviceChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Index))
    }
}

impl DeviceChoice {
    fn admits(&self, index: usize, name: &str) -> bool {
        match self {
            Self::Fastest => true,
            Self::Index(wanted) => index == *wanted,
            Self::Name(wanted) => name.to_lowercase().contains(&wanted.to_lowercase()),
        }
    }

    fn unmet(&self) -> String {
        match self {
            Self::Fastest => INSTALL_HINT.to_owned(),
            Self::Index(index) => format!("none that will do has the index {index}"),
            Self::Name(name) => format!("none that will do is named {name:?}"),
        }
    }
}

/// Says whether a queue family can present to the window.
pub(crate) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

struct Candidate {
    physical_device: vk::PhysicalDevice,
    queue_family: u32,
    requirements: Requirements,
}

/// Opens the best device that `choice` admits. The error lists every device and why it was rejected.
pub(crate) fn open_device(
    instance: &Arc<Instance>,
    choice: &DeviceChoice,
    can_present: Option<CanPresent>,
) -> Result<Queue> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.during("list devices")?,
    };
    let mut report = String::new();
    let mut candidates = Vec::new();
    for (index, device) in devices.into_iter().enumerate() {
        // SAFETY: the device was just listed by this instance.
        let properties = unsafe { instance.raw.get_physical_device_properties(device) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        match examine(instance, device, can_present) {
            Ok(found) if choice.admits(index, &name) => candidates.push((slowness(properties.device_type), found)),
            Ok(_) => report += &format!("; device {index} is {name}"),
            Err(reason) => report += &format!("; device {index} is {name}, but {reason}"),
        }
    }
    match candidates.into_iter().min_by_key(|(slowness, _)| *slowness) {
        Some((_, candidate)) => create(instance, &candidate, can_present.is_some()),
        None => Err(Error::NoDevice(choice.unmet() + &report)),
    }
}

fn slowness(kind: vk::PhysicalDeviceType) -> u8 {
    match kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::CPU => 3,
        _ => 2,
    }
}

fn examine(instance: &Instance, device: vk::PhysicalDevice, can_present: Option<CanPresent>) -> Result<Candidate> {
    // SAFETY: the device belongs to this instance.
    let (requirements, families, extensions) = unsafe {
        (
            Requirements::query(&instance.raw, device)?,
            instance.raw.get_physical_device_queue_family_properties(device),
            instance.raw.enumerate_device_extension_properties(device).during("list device extensions")?,
        )
    };
    let presents = |family| {
        can_present.is_none_or(|test| has_extension(&extensions, khr::swapchain::NAME) && test(device, family))
    };
    let lack = if can_present.is_some() { "it cannot draw to this window" } else { "it has no graphics queue" };
    (0..)
        .zip(families)
        .find(|(index, family)| family.queue_flags.contains(Requirements::QUEUE_FLAGS) && presents(*index))
        .map(|(queue_family, _)| Candidate { physical_device: device, queue_family, requirements })
        .ok_or_else(|| Error::Unsupported(lack.to_owned()))
}

fn create(instance: &Arc<Instance>, candidate: &Candidate, presents: bool) -> Result<Queue> {
    let Candidate { physical_device, queue_family, ref requirements } = *candidate;
    let (mut core, mut vulkan_1_3) = Default::default();
    requirements.enable(&mut core, &mut vulkan_1_3);
    let swapchain = presents.then_some(khr::swapchain::NAME);
    let extensions: Vec<_> = requirements.extensions().iter().copied().chain(swapchain).map(CStr::as_ptr).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&core)
        .push_next(&mut vulkan_1_3);
    // SAFETY: the description asks only for what `examine` found. The `Gpu` takes over the new device, which has the
    // requirements enabled and one queue in this family.
    unsafe {
        let device = {
            let _loader = lock_loader();
            instance.raw.create_device(physical_device, &info, None).during("create a device")?
        };
        let handles = DeviceHandles::new(instance.raw.clone(), physical_device, device);
        let gpu = Gpu::new(handles, requirements.optional_features(), Some(instance.clone()), None)?;
        Ok(Queue::new(gpu, queue_family))
    }
}
