//! What can go wrong.

use std::fmt;

use ash::vk;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a renderer could not be made, or a frame could not be drawn.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, or no device will do. The text says what is missing.
    NoDevice(String),
    /// Validation was asked for, but the Khronos validation layer is not installed.
    NoValidationLayer,
    /// Device or host memory ran out. The renderer stays usable: dispose of something and try again.
    #[non_exhaustive]
    OutOfMemory {
        /// The resource or the call that needed the memory.
        what: String,
    },
    /// The device was lost. Drop the renderer and make another; models are uploaded to it anew.
    DeviceLost,
    /// Something is larger than the device allows, or needs a feature that it lacks.
    Unsupported(String),
    /// An argument is out of range, or a call came at the wrong time.
    Invalid(String),
    /// The scene cannot be drawn, for example because one of its models was disposed of.
    Scene(rigwork_scene::Error),
    /// Any other failure of a Vulkan call.
    #[non_exhaustive]
    Vulkan {
        /// What was being done.
        action: &'static str,
        /// What the driver answered.
        result: vk::Result,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice(reason) => write!(f, "no usable Vulkan device: {reason}"),
            Self::NoValidationLayer => f.write_str(
                "the validation layer VK_LAYER_KHRONOS_validation is missing: install vulkan-validationlayers \
                 (Debian, Ubuntu) or the Vulkan SDK",
            ),
            Self::OutOfMemory { what } => write!(f, "out of memory for the GPU ({what})"),
            Self::DeviceLost => f.write_str("the Vulkan device was lost"),
            Self::Unsupported(reason) | Self::Invalid(reason) => f.write_str(reason),
            Self::Scene(error) => error.fmt(f),
            Self::Vulkan { action, result } => write!(f, "Vulkan failed to {action}: {result:?}"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Scene(error) => error.source(),
            _ => None,
        }
    }
}

impl From<rigwork_scene::Error> for Error {
    fn from(error: rigwork_scene::Error) -> Self {
        Self::Scene(error)
    }
}

/// Names the action behind a driver's result.
pub(crate) trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for Result<T, vk::Result> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory { what: format!("to {action}") }
            }
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            _ => Error::Vulkan { action, result },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No driver can be made to lose its device on demand, so this checks what every driver result passes through.
    #[test]
    fn a_lost_device_and_exhausted_memory_are_told_from_other_failures() {
        let error = |result| Err::<(), _>(result).during("submit").unwrap_err();
        assert!(matches!(error(vk::Result::ERROR_DEVICE_LOST), Error::DeviceLost));
        assert!(matches!(error(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY), Error::OutOfMemory { .. }));
        assert!(matches!(error(vk::Result::ERROR_OUT_OF_HOST_MEMORY), Error::OutOfMemory { .. }));
        assert_eq!(error(vk::Result::ERROR_UNKNOWN).to_string(), "Vulkan failed to submit: ERROR_UNKNOWN");
    }
}
