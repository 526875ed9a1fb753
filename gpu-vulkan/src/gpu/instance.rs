//! A Vulkan instance of our own.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::ValidationLog;
use super::loader::{load_entry, lock_loader};
use crate::error::{During, Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(super) const INSTALL_HINT: &str = "install your GPU's Vulkan 1.3 driver, or a software one (Debian, Ubuntu: \
    libvulkan1 and mesa-vulkan-drivers; macOS: MoltenVK from the Vulkan SDK)";

pub(crate) struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    pub(crate) log: ValidationLog,
}

impl Instance {
    pub(crate) fn new(validate: bool, extra_extensions: &[&CStr]) -> Result<Self> {
        let entry = load_entry()
            .map_err(|error| Error::NoDevice(format!("the Vulkan loader is missing ({error}); {INSTALL_HINT}")))?;
        let log = ValidationLog::default();
        let raw = create(&entry, validate.then_some(&log), extra_extensions)?;
        let mut instance = Self { entry, raw, messenger: vk::DebugUtilsMessengerEXT::null(), log };
        if validate {
            let info = instance.log.messenger_info();
            // SAFETY: the extension was enabled above, and `drop` destroys the messenger before the log goes.
            instance.messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }
                .during("create a debug messenger")?;
        }
        Ok(instance)
    }

    pub(super) fn validates(&self) -> bool {
        self.messenger != vk::DebugUtilsMessengerEXT::null()
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

fn create(entry: &ash::Entry, log: Option<&ValidationLog>, extra_extensions: &[&CStr]) -> Result<ash::Instance> {
    // SAFETY: these queries have no preconditions.
    let (layers, available) =
        unsafe { (entry.enumerate_instance_layer_properties(), entry.enumerate_instance_extension_properties(None)) };
    let layers = layers.during("list layers")?;
    let available = available.during("list instance extensions")?;

    // MoltenVK's devices are listed only for an instance that asks for portable ones.
    let mut extensions: Vec<*const c_char> = extra_extensions.iter().map(|name| name.as_ptr()).collect();
    let application = vk::ApplicationInfo::default().engine_name(c"Rigwork").api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    if has_extension(&available, khr::portability_enumeration::NAME) {
        extensions.push(khr::portability_enumeration::NAME.as_ptr());
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }

    // Validation, if it is wanted.
    let layer_names = [VALIDATION_LAYER.as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    // Chained here too, so that objects leaked at the instance's destruction are reported.
    let mut messenger = log.map(ValidationLog::messenger_info);
    if let Some(messenger) = &mut messenger {
        if !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            return Err(Error::NoValidationLayer);
        }
        extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
        info = info.enabled_layer_names(&layer_names).push_next(&mut checks).push_next(messenger);
    }

    let _loader = lock_loader();
    // SAFETY: every pointer in the description refers to a local or static that outlives the call.
    match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
            Err(Error::NoDevice(format!("no driver is installed; {INSTALL_HINT}")))
        }
        Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Err(Error::NoValidationLayer),
        other => other.during("create an instance"),
    }
}

pub(super) fn has_extension(available: &[vk::ExtensionProperties], name: &CStr) -> bool {
    available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _loader = lock_loader();
        // SAFETY: devices and surfaces hold the instance, so all of them are gone.
        unsafe {
            if self.validates() {
                self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
