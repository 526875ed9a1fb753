//! The images that lighting samples: the prefiltered environment, the shadow map, and the pictures of the scene itself.

use std::sync::Arc;

use ash::vk;

use super::prefilter::{self, Prefilter};
use crate::environment::Environment;
use crate::error::Result;
use crate::gpu::{self, Attachment, Commands, Gpu, Image, ImageDescription, Load, Owned, Use};
use crate::upload::Uploads;

/// Pictures of the scene that whoever owns the attachments makes during a frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScreenMaps {
    pub(crate) ambient_occlusion: Option<vk::ImageView>,
    pub(crate) scene_color: Option<vk::ImageView>,
}

/// The environment and the shadow map start as one unread texel, and are built when the settings first need them.
pub(crate) struct LightMaps {
    gpu: Arc<Gpu>,
    environment: Image,
    /// What the cube was filtered from, if it was: the caller's environment, or `None` for the studio.
    filtered: Option<Option<Environment>>,
    prefilter: Option<Prefilter>,
    environment_use: Use,
    sampler: Owned<vk::Sampler>,
    shadow: Image,
    shadow_use: Use,
    /// The side of the tiles that it was made for.
    shadow_side: u32,
    /// An engine's, in place of ours. The environment comes with its number of levels.
    given_shadow: Option<vk::ImageView>,
    given_environment: Option<(vk::ImageView, u32)>,
    screen: ScreenMaps,
    /// Stands in for the screen maps that there are not; it is never read.
    blank: Image,
    blank_use: Use,
    /// Changes when any image is replaced.
    pub(crate) generation: u64,
    /// Changes when the environment is.
    pub(crate) environment_generation: u64,
}

fn shadow_map(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Image> {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    Image::new(gpu, &ImageDescription::new("the shadow map", size, gpu.depth_format, usage))
}

impl LightMaps {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            environment: prefilter::cube(gpu, 1, 1)?,
            filtered: None,
            prefilter: None,
            environment_use: Use::Nothing,
            sampler: gpu::sampler(gpu, &gpu::trilinear())?,
            shadow: shadow_map(gpu, [1, 1])?,
            shadow_use: Use::Nothing,
            shadow_side: 0,
            given_shadow: None,
            given_environment: None,
            screen: ScreenMaps::default(),
            blank: Image::new(gpu, &ImageDescription::texture("blank", [1, 1], vk::Format::R8G8B8A8_UNORM))?,
            blank_use: Use::Nothing,
            generation: 0,
            environment_generation: 0,
        })
    }

    pub(crate) fn need_environment(&mut self, uploads: &mut Uploads, wanted: &Option<Environment>) -> Result<()> {
        if self.given_environment.is_none() && self.filtered.as_ref() != Some(wanted) {
            let (prefilter, cube) = Prefilter::new(&self.gpu, uploads, &Environment::or_studio(wanted))?;
            self.prefilter = Some(prefilter);
            self.environment = cube;
            self.filtered = Some(wanted.clone());
            self.generation += 1;
            self.environment_generation += 1;
        }
        Ok(())
    }

    /// Makes the map at least `size`, for tiles of this `side`. It shrinks only with them, since their number comes and goes.
    pub(crate) fn need_shadow_map(&mut self, size: [u32; 2], side: u32) -> Result<()> {
        let kept = if side == self.shadow_side { self.shadow.size } else { [0; 2] };
        let size = [0, 1].map(|axis| size[axis].max(kept[axis]));
        if self.shadow.size != size {
            self.shadow = shadow_map(&self.gpu, size)?;
            self.shadow_use = Use::Nothing;
            self.generation += 1;
        }
        self.shadow_side = side;
        Ok(())
    }

    pub(crate) fn shadow_size(&self) -> [u32; 2] {
        self.shadow.size
    }

    pub(crate) fn give_shadow_map(&mut self, view: Option<vk::ImageView>) {
        self.given_shadow = view;
        self.generation += 1;
    }

    pub(crate) fn give_environment(&mut self, cube: Option<(vk::ImageView, u32)>) {
        self.given_environment = cube;
        self.generation += 1;
    }

    /// Call it whenever a view is made, since a new one may have the handle of one that is gone.
    pub(crate) fn set_screen(&mut self, screen: ScreenMaps) {
        self.screen = screen;
        self.generation += 1;
    }

    pub(crate) fn environment(&self) -> (vk::ImageView, vk::Sampler) {
        (self.given_environment.map_or(self.environment.view(), |(view, _)| view), self.sampler.raw())
    }

    pub(crate) fn environment_levels(&self) -> u32 {
        self.given_environment.map_or(prefilter::LEVELS, |(_, levels)| levels.max(1))
    }

    /// The views and samplers of set 0. The shadow map's sampler is in the set's layout.
    ///
    /// The scene's colour is bound only for the draws that read it, since it is not ready while the others are drawn.
    pub(crate) fn textures(&self, with_scene_color: bool) -> [(vk::ImageView, vk::Sampler); 4] {
        let or_blank = |view: Option<vk::ImageView>| (view.unwrap_or(self.blank.view()), self.sampler.raw());
        [
            self.environment(),
            (self.given_shadow.unwrap_or(self.shadow.view()), vk::Sampler::null()),
            or_blank(self.screen.ambient_occlusion),
            or_blank(self.screen.scene_color.filter(|_| with_scene_color)),
        ]
    }

    /// Readies its own images for binding. Records after the uploads.
    pub(crate) fn record_setup(&mut self, commands: &Commands) {
        if let Some(prefilter) = self.prefilter.take() {
            prefilter.record(commands, &self.environment);
            self.environment_use = Use::Sampled;
        }
        for (image, usage) in [
            (&self.environment, &mut self.environment_use),
            (&self.shadow, &mut self.shadow_use),
            (&self.blank, &mut self.blank_use),
        ] {
            if std::mem::replace(usage, Use::Sampled) == Use::Nothing {
                commands.transition_whole(image, Use::Nothing, Use::Sampled);
            }
        }
    }

    /// Runs `draw` in a pass over the cleared shadow map.
    pub(crate) fn record_shadows(&self, commands: &Commands, draw: impl FnOnce()) {
        commands.reuse(self.shadow.raw(), self.shadow.whole, Use::Sampled, Use::DepthTarget);
        let depth = Attachment { view: self.shadow.view(), load: Load::Clear(vk::ClearValue::default()), keep: true };
        commands.pass(self.shadow.size, None, Some(depth), draw);
        commands.transition_whole(&self.shadow, Use::DepthTarget, Use::Sampled);
    }
}
