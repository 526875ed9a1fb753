//! Which device draws.

use rigwork_vulkan::{DeviceChoice, Renderer, RendererOptions};

use crate::Result;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceFlags {
    /// The Vulkan device, by part of its name or its index [default: the fastest]
    #[arg(long, value_name = "NAME|INDEX")]
    device: Option<DeviceChoice>,
    /// Run under the Khronos validation layer, and fail on any message
    #[arg(long)]
    validate: bool,
}

impl DeviceFlags {
    pub fn options(&self, [width, height]: [u32; 2]) -> RendererOptions {
        let mut options = RendererOptions::new(width, height);
        options.device = self.device.clone().unwrap_or_default();
        options.validate = self.validate;
        options
    }
}

/// Destroys `renderer`, and fails if the validation layer had anything to say, up to and during that.
pub fn close_renderer(renderer: Renderer) -> Result<()> {
    let log = renderer.validation_log();
    drop(renderer);
    match log.take().as_slice() {
        [] => Ok(()),
        messages => Err(format!("Vulkan validation failed:\n{}", messages.join("\n")).into()),
    }
}
