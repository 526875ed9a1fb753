//! The start of a frame: what each view sees, the casters of each shadow, and what must be uploaded for them.

use rigwork_scene::{PoseTargets, RecipeTargets, Scene, Visibility};

use super::{Drawer, own_materials, past_limit};
use crate::error::{Error, Result};
use crate::layouts::InstanceData;
use crate::settings::{Lighting, PictureChannel, Posing};
use crate::variant::Variant;
use crate::viewport::{Camera, Viewport};

/// Fewer characters than this take the CPU less time than two dispatches and their barriers take a GPU.
const LEAST_CROWD_FOR_GPU: usize = 256;

impl Drawer {
    /// Culls for each viewport and each shadow, and uploads what is new. After an error, the frame has ended.
    pub(crate) fn begin(&mut self, scene: &Scene, viewports: &mut [Viewport]) -> Result<()> {
        self.try_begin(scene, viewports).inspect_err(|_| self.end())
    }

    fn try_begin(&mut self, scene: &Scene, viewports: &mut [Viewport]) -> Result<()> {
        // Nothing changes but the cameras until the views are known to be good.
        let count = viewports.len();
        self.cameras.clear();
        self.cameras.extend(viewports.iter().map(Camera::new));
        let Some((first, others)) = viewports.split_first_mut().filter(|_| count <= Viewport::MAX_PER_FRAME) else {
            return Err(Error::Invalid(format!(
                "a frame has {count} views, and 1 to {} work",
                Viewport::MAX_PER_FRAME
            )));
        };

        // Let go of the frame before, and move to the next slot unless that frame was given up.
        self.lap();
        self.end();
        self.release_disposed();
        self.slot = self.next_slot();
        if std::mem::take(&mut self.slot_in_use) {
            self.resources.gpu.advance_frame(self.buffers.len());
        }
        self.failure = None;
        self.stats.frame_bytes = 0;
        self.stats.cpu.batch = Default::default();
        self.stats.cpu.cull = Default::default();

        // Cull. The viewports are the batcher's first views, in their order.
        let (view, subset) = first.split();
        let first = view.cull_subset(scene, None, self.cameras[0].aspect, subset);
        self.light.begin(&self.settings, &first);
        self.batcher.begin(&first);
        self.add_view(0, &first);
        for (number, viewport) in (1..).zip(others) {
            let (view, subset) = viewport.split();
            self.add_view(number, &view.cull_subset(scene, Some(&first), self.cameras[number].aspect, subset));
        }
        self.cull_shadows(&first)?;
        self.vertices.cull(&first, &mut self.batcher);
        let elapsed = self.lap();
        self.stats.cpu.cull += elapsed;

        let record_count = self.lay_out(&first)?;
        let elapsed = self.lap();
        self.stats.cpu.batch += elapsed;

        self.upload(scene, record_count)?;
        self.stats.cpu.upload = self.lap();
        Ok(())
    }

    fn add_view(&mut self, number: usize, seen: &Visibility) {
        self.light.add_view(&self.settings, number, &self.cameras[number], seen);
        let culling = self.lap();
        self.batcher.add_view(seen);
        let grouping = self.lap();
        self.stats.cpu.cull += culling;
        self.stats.cpu.batch += grouping;
    }

    /// Gives each shadow a tile of the map, and finds the casters of those that are ours to draw.
    fn cull_shadows(&mut self, first: &Visibility) -> Result<()> {
        let shadows = &mut self.light.shadows;
        let lights = &mut self.light.punctuals;
        shadows.adopt_given(lights);
        let Some(settings) = self.settings.shadows.filter(|_| shadows.given.is_none()) else { return Ok(()) };
        shadows.add_spots(&self.cameras, lights, &settings);
        if !shadows.drawn_tiles().is_empty() {
            let size = shadows.pack(settings.size, self.resources.gpu.limits.max_image_dimension2_d);
            self.maps.need_shadow_map(size, settings.size)?;
            shadows.cull(first, lights, &mut self.batcher);
        }
        Ok(())
    }

    /// Lays out the poses and writes the records, whose number it returns.
    fn lay_out(&mut self, first: &Visibility) -> Result<usize> {
        self.room = Some(self.batcher.lay_out().map_err(past_limit)?);
        let record_count = self.room.map_or(0, |room| room.records);
        let (records, state) = self.buffers[self.slot].records(record_count)?;
        self.batcher.write_records(first, state, records, |record| {
            self.stats.frame_bytes += size_of::<InstanceData>() as u64;
            InstanceData::new(record)
        });

        // Recipes decide how much room the CPU's poses need. Without any, a lack of memory can be reported now.
        if !self.offers_recipes() {
            let lengths = self.pose_lengths();
            self.buffers[self.slot].poses.grow(lengths)?;
        }
        Ok(record_count)
    }

    pub(super) fn choose_samplers(&mut self) {
        // Anisotropic filtering differs from device to device.
        let for_comparing =
            self.settings.lighting == Lighting::Reference || self.settings.channel != PictureChannel::Shaded;
        self.resources.set_anisotropic(!for_comparing);
    }

    fn upload(&mut self, scene: &Scene, record_count: usize) -> Result<()> {
        if self.light.variant.contains(Variant::ENVIRONMENT) || self.light.has_sky {
            self.maps.need_environment(&mut self.resources.uploads, &self.settings.environment)?;
        }
        self.choose_samplers();
        for model in self.batcher.models() {
            self.resources.update(&scene[model.instance], &model.assets)?;
        }
        let buffers = &mut self.buffers[self.slot];
        self.stats.frame_bytes +=
            own_materials::write(scene, &self.batcher, record_count, &mut self.resources, buffers)?;
        self.resources.uploads.spend_budget()
    }

    fn offers_recipes(&self) -> bool {
        match self.settings.posing {
            Posing::Auto => !self.resources.gpu.is_software && self.batcher.animated_count() >= LEAST_CROWD_FOR_GPU,
            Posing::Cpu => false,
            Posing::Gpu => true,
        }
    }

    pub(crate) fn recipes<'a>(&'a mut self, scene: &'a Scene) -> RecipeTargets<'a> {
        if self.offers_recipes() { self.batcher.recipes(scene, &mut self.recipes) } else { RecipeTargets::none(scene) }
    }

    pub(crate) fn poses<'a>(&'a mut self, scene: &'a Scene) -> PoseTargets<'a> {
        let poses = &mut self.buffers[self.slot].poses;
        if let Err(error) = poses.grow(self.batcher.written_poses(scene)) {
            self.failure = Some(error);
            return PoseTargets::new(scene, &mut [], &mut [], &mut []);
        }
        let mut targets = self.batcher.poses(scene, poses.palettes.all(), poses.weights.all());
        targets.nodes = &mut self.light.punctuals.requests;
        targets
    }
}
