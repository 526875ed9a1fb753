//! The two images that lighting samples: the prefiltered environment and the shadow map.

use std::sync::Arc;

use ash::vk;

use super::prefilter::{self, Prefilter};
use super::{Environment, studio};
use crate::error::Result;
use crate::gpu::{self, Attachment, Commands, Gpu, Image, ImageDescription, Owned, Use};
use crate::resources::Uploads;

/// Every device can render to and sample it, and an orthographic depth is spread evenly enough for 16 bits.
pub(crate) const SHADOW_FORMAT: vk::Format = vk::Format::D16_UNORM;

/// Both start as one unread texel, and are built when the settings first need them.
pub(crate) struct LightMaps {
    gpu: Arc<Gpu>,
    environment: Image,
    /// What the cube was filtered from, if it was: the caller's environment, or `None` for the studio.
    filtered: Option<Option<Environment>>,
    prefilter: Option<Prefilter>,
    environment_use: Use,
    environment_sampler: Owned<vk::Sampler>,
    shadow: Image,
    shadow_use: Use,
    /// Changes when either image is replaced.
    pub(crate) generation: u64,
}

fn shadow_map(gpu: &Arc<Gpu>, side: u32) -> Result<Image> {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    Image::new(gpu, &ImageDescription::new("the shadow map", [side; 2], SHADOW_FORMAT, usage))
}

impl LightMaps {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            environment: prefilter::cube(gpu, 1, 1)?,
            filtered: None,
            prefilter: None,
            environment_use: Use::Nothing,
            environment_sampler: gpu::sampler(gpu, &super::trilinear())?,
            shadow: shadow_map(gpu, 1)?,
            shadow_use: Use::Nothing,
            generation: 0,
        })
    }

    pub(crate) fn need_environment(&mut self, uploads: &mut Uploads, wanted: &Option<Environment>) -> Result<()> {
        if self.filtered.as_ref() != Some(wanted) {
            let (prefilter, cube) = Prefilter::new(&self.gpu, uploads, &wanted.clone().unwrap_or_else(studio::studio))?;
            (self.prefilter, self.environment, self.filtered) = (Some(prefilter), cube, Some(wanted.clone()));
            self.generation += 1;
        }
        Ok(())
    }

    pub(crate) fn need_shadow_map(&mut self, side: u32) -> Result<()> {
        if self.shadow.size[0] != side {
            (self.shadow, self.shadow_use) = (shadow_map(&self.gpu, side)?, Use::Nothing);
            self.generation += 1;
        }
        Ok(())
    }

    /// The view and sampler of the environment, then of the shadow map, whose sampler is in the set's layout.
    pub(crate) fn textures(&self) -> [(vk::ImageView, vk::Sampler); 2] {
        [(self.environment.view(), self.environment_sampler.raw()), (self.shadow.view(), vk::Sampler::null())]
    }

    /// Readies both images for binding. Records after the uploads.
    pub(crate) fn record_setup(&mut self, commands: &Commands) {
        if let Some(prefilter) = self.prefilter.take() {
            prefilter.record(commands, &self.environment);
            self.environment_use = Use::Sampled;
        }
        for (image, usage) in [(&self.environment, &mut self.environment_use), (&self.shadow, &mut self.shadow_use)] {
            if std::mem::replace(usage, Use::Sampled) == Use::Nothing {
                commands.transition_whole(image, Use::Nothing, Use::Sampled);
            }
        }
    }

    /// Runs `draw` in a pass over the cleared shadow map.
    pub(crate) fn record_shadows(&self, commands: &Commands, draw: impl FnOnce()) {
        commands.reuse(self.shadow.raw(), self.shadow.whole, Use::Sampled, Use::DepthTarget);
        let depth = Attachment { view: self.shadow.view(), clear: Some(vk::ClearValue::default()), keep: true };
        commands.pass(self.shadow.size, None, Some(depth), draw);
        commands.transition_whole(&self.shadow, Use::DepthTarget, Use::Sampled);
    }
}
