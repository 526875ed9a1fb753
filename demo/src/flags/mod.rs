//! The groups of flags that subcommands share, each with the code that applies it.

pub mod borrowing;
mod camera;
mod crowd;
mod device;
mod idle;
mod loading;
mod picture;
mod posing;
pub mod values;

pub use camera::CameraFlags;
pub use crowd::{CrowdFlags, Workload};
pub use device::{DeviceFlags, close_renderer};
pub use idle::warn_of_idle_flags;
pub use loading::LoadingFlags;
pub use picture::PictureFlags;
pub use posing::PosingFlags;

use rigwork_vulkan::Renderer;

use crate::{Failure, Result};

/// Every flag that shapes a picture.
#[derive(Debug, Clone, clap::Args)]
pub struct DrawingFlags {
    #[command(flatten)]
    pub loading: LoadingFlags,
    #[command(flatten)]
    pub posing: PosingFlags,
    #[command(flatten)]
    pub crowd: CrowdFlags,
    #[command(flatten)]
    pub camera: CameraFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub device: DeviceFlags,
}

impl DrawingFlags {
    pub fn offscreen_renderer(&self) -> Result<Renderer> {
        let settings = self.picture.settings()?;
        let mut renderer = Renderer::offscreen(&self.device.options(self.picture.size))?;
        *renderer.settings_mut() = settings;
        Ok(renderer)
    }
}

/// The values that flags take from `words`, which must be valid.
pub fn from_words<Flags: clap::Args>(words: &[&str]) -> Flags {
    let matches = Flags::augment_args(clap::Command::new("rigwork").no_binary_name(true)).get_matches_from(words);
    Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Says that the model has no `kind` called `name`, and lists those that it has.
fn unknown_name<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Failure {
    let known: Vec<_> = known.map(|name| format!("{name:?}")).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    format!("there is no {kind} {name:?}; the model has {known}").into()
}
