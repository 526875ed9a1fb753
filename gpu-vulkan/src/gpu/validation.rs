//! Collects what the validation layer says.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::lock;

/// A fault in a loop repeats every frame; this many untaken messages are enough to find it.
const MAX_MESSAGES: usize = 256;

/// The warnings and errors of the validation layer.
///
/// Clones share one list, and a clone outlives its renderer, so that faults during destruction can be read too.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog {
    messages: Arc<Mutex<Vec<String>>>,
}

impl ValidationLog {
    /// Removes and returns the messages so far, oldest first; at most 256 are held.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.messages))
    }

    /// Describes a debug messenger that writes to this log, for an engine that makes its own instance.
    ///
    /// The log, or a clone of it, must outlive the messenger.
    pub fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'_> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(Kind::VALIDATION)
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast())
    }
}

unsafe extern "system" fn record_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    user_data: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: `user_data` is the list of a log that outlives the messenger, and `data` is valid during the call.
    let (messages, text) = unsafe { (&*user_data.cast::<Mutex<Vec<String>>>(), (*data).message_as_c_str()) };
    let mut messages = lock(messages);
    if let Some(text) = text.filter(|_| messages.len() < MAX_MESSAGES) {
        messages.push(text.to_string_lossy().into_owned());
    }
    vk::FALSE
}
