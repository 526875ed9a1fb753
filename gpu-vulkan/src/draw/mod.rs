//! The steps of a frame, which are the same on a device of our own and on an engine's.

mod buffers;
mod custom;
mod list;
mod own_materials;
mod phase;
mod pipelines;

use std::sync::Arc;
use std::time::Instant;

pub use custom::ShaderDescription;
use glam::{Mat4, Vec3};
pub(crate) use list::{PassPlan, ReadyPass};
pub(crate) use phase::Phase;
pub(crate) use pipelines::{Pipelines, Purpose, SetLayouts};
use rigwork_scene::{
    BatchOptions, Batcher, DepthDirection, Frustum, PoseTargets, Scene, Sphere, View, Visibility, WindowSizes, Windows,
};

use self::buffers::FrameBuffers;
use self::list::{Draw, DrawList};
use crate::error::{Error, Result};
use crate::gpu::{Attachments, Commands, Gpu};
use crate::layouts::{FrameData, InstanceData, MaterialData, UNIFORM_ALIGNMENT};
use crate::light::{FrameLight, LightMaps, SHADOW_FORMAT};
use crate::resources::{Resources, Shape};
use crate::settings::{Lighting, PictureChannel, Settings};
use crate::stats::Stats;
use crate::variant::{Features, Variant, When};

const FIRST_MATERIAL: usize = size_of::<FrameData>().next_multiple_of(UNIFORM_ALIGNMENT);

/// A frame goes [`begin`](Self::begin), [`poses`](Self::poses), [`batch`](Self::batch), [`ready`](Self::ready) for
/// each pass, [`record_uploads`](Self::record_uploads) and [`record`](Self::record). It may be given up at any step.
pub(crate) struct Drawer {
    pub(crate) resources: Resources,
    pub(crate) settings: Settings,
    pub(crate) stats: Stats,
    pub(crate) light: FrameLight,
    pub(crate) maps: LightMaps,
    batcher: Batcher,
    list: DrawList,
    /// Where each of the frame's models has its materials in the uniforms.
    material_offsets: Vec<usize>,
    buffers: Vec<FrameBuffers>,
    slot: usize,
    /// Whether the GPU has been given the current slot. A frame that was given up leaves it free.
    slot_in_use: bool,
    /// From positions relative to the eye to Vulkan's clip space, in reversed and in forward Z.
    cameras: [Mat4; 2],
    clock: Instant,
}

impl Drawer {
    pub(crate) fn new(gpu: &Arc<Gpu>, frames_in_flight: usize) -> Result<Self> {
        if !(1..=8).contains(&frames_in_flight) {
            return Err(Error::Invalid(format!("{frames_in_flight} frames in flight were asked for, and 1 to 8 work")));
        }
        Ok(Self {
            resources: Resources::new(gpu)?,
            settings: Settings::default(),
            stats: Stats { device: gpu.name.clone(), ..Stats::default() },
            light: FrameLight::new(),
            maps: LightMaps::new(gpu)?,
            batcher: batcher_for(gpu.limits.max_storage_buffer_range),
            list: DrawList::default(),
            material_offsets: Vec::new(),
            buffers: (0..frames_in_flight).map(|_| FrameBuffers::new(gpu)).collect::<Result<_>>()?,
            slot: 0,
            slot_in_use: true,
            cameras: [Mat4::IDENTITY; 2],
            clock: Instant::now(),
        })
    }

    /// Batches as if the device bound no more than this of a storage buffer.
    pub(crate) fn limit_storage_range(&mut self, bytes: u32) {
        self.batcher = batcher_for(bytes.min(self.resources.gpu.limits.max_storage_buffer_range));
    }

    /// The slot that the next frame will use, whose last frame must have finished before [`begin`](Self::begin).
    pub(crate) fn next_slot(&self) -> usize {
        (self.slot + usize::from(self.slot_in_use)) % self.buffers.len()
    }

    /// The time since the last call, or since the frame began.
    pub(crate) fn lap(&mut self) -> std::time::Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.clock, now)
    }

    /// Culls, keeping the shadow casters in `casters` too, and uploads what is new.
    pub(crate) fn begin(
        &mut self,
        scene: &Scene,
        view: &mut View,
        aspect: f32,
        casters: Option<Frustum>,
    ) -> Result<()> {
        self.lap();
        self.resources.release_disposed();
        self.slot = self.next_slot();
        if std::mem::take(&mut self.slot_in_use) {
            self.resources.gpu.advance_frame(self.buffers.len());
        }
        let turn = Mat4::from_quat(view.rotation.inverse());
        self.cameras = [DepthDirection::Reversed, DepthDirection::Forward]
            .map(|depth| Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * view.projection_matrix(aspect, depth) * turn);

        let mut fit = self.light.begin(&self.settings, scene, view, aspect);
        let visibility = if fit.is_some() || casters.is_some() {
            view.cull_with_shadows(scene, aspect, |bounds: &Sphere, in_view| {
                fit.as_mut().is_some_and(|fit| fit.admit(bounds, in_view))
                    || casters.is_some_and(|volume| volume.may_see(bounds))
            })
        } else {
            view.cull(scene, aspect)
        };
        self.stats.cpu.cull = self.lap();

        let buffers = &mut self.buffers[self.slot];
        let room = self.batcher.group(&visibility).map_err(past_limit)?;
        let (records, state) = buffers.records(room.records)?;
        self.batcher.write_records(&visibility, state, records, InstanceData::new);
        buffers.palettes.room(room.matrices)?;
        buffers.weights.room(room.weights)?;
        self.stats.cpu.batch = self.lap();

        if let Some(fit) = &fit {
            self.maps.need_shadow_map(fit.size)?;
            self.light.set_shadows(fit);
        }
        self.upload(&visibility)?;
        self.stats.cpu.upload = self.lap();
        Ok(())
    }

    fn upload(&mut self, visibility: &Visibility) -> Result<()> {
        if self.light.variant.contains(Variant::ENVIRONMENT) || self.light.has_sky {
            self.maps.need_environment(&mut self.resources.uploads, &self.settings.environment)?;
        }
        let for_comparing =
            self.settings.lighting == Lighting::Reference || self.settings.channel != PictureChannel::Shaded;
        self.resources.set_anisotropic(!for_comparing);
        for model in self.batcher.models() {
            self.resources.update(&visibility.scene()[model.instance], &model.assets)?;
        }
        let buffer = &mut self.buffers[self.slot].own_materials;
        own_materials::write(visibility, self.batcher.models(), &mut self.resources, buffer)?;
        self.resources.uploads.spend_budget()
    }

    pub(crate) fn poses<'a>(&'a mut self, scene: &'a Scene) -> PoseTargets<'a> {
        let buffers = &mut self.buffers[self.slot];
        self.batcher.poses(scene, buffers.palettes.all(), buffers.weights.all())
    }

    /// Whether any of the frame's models has a transmissive material to shade.
    pub(crate) fn may_transmit(&self) -> bool {
        let mut models = self.batcher.models().iter().filter_map(|model| self.resources.resident(model.key));
        self.settings.channel == PictureChannel::Shaded && models.any(|held| held.materials.transmit)
    }

    /// Whether the batches have a transmissive part in view.
    pub(crate) fn shows_glass(&self) -> bool {
        self.list.shows_glass
    }

    /// Ends the posing and writes all that the passes will read.
    pub(crate) fn batch(&mut self, scene: &Scene) -> Result<()> {
        let buffers = &mut self.buffers[self.slot];
        self.batcher.finish_poses(scene, buffers.palettes.all(), buffers.weights.all());
        self.stats.cpu.pose = self.lap();

        let buffers = &mut self.buffers[self.slot];
        let mut options = BatchOptions::default();
        options.blend_as_opaque = self.settings.channel != PictureChannel::Shaded;
        options.split_levels = self.settings.lod_tint;
        let room = self.batcher.plan(scene, options).map_err(past_limit)?;
        self.batcher.write_items(scene, buffers.items.room(room.items)?, buffers.paint.room(room.paint)?);
        self.write_uniforms()?;
        self.list_draws()?;
        self.count(scene);
        let elapsed = self.lap();
        self.stats.cpu.batch += elapsed;
        Ok(())
    }

    /// Lets go of what the frame borrowed from the scene.
    pub(crate) fn end(&mut self) {
        self.batcher.end_frame();
    }

    fn write_uniforms(&mut self) -> Result<()> {
        let materials = self
            .batcher
            .models()
            .iter()
            .map(|model| self.resources.resident(model.key).map_or(&[][..], |held| &held.materials.uniforms));
        // The descriptor spans a whole material, even from the start of a last one that is cut short.
        let length = FIRST_MATERIAL + materials.clone().map(<[u8]>::len).sum::<usize>() + size_of::<MaterialData>();
        let bytes = self.buffers[self.slot].uniforms.room(length)?;
        bytes[..size_of::<FrameData>()].copy_from_slice(bytemuck::bytes_of(&*self.light.data));
        let mut next = FIRST_MATERIAL;
        self.material_offsets.clear();
        for uniforms in materials {
            self.material_offsets.push(next);
            bytes[next..][..uniforms.len()].copy_from_slice(uniforms);
            next += uniforms.len();
        }
        Ok(())
    }

    fn list_draws(&mut self) -> Result<()> {
        let buffers = &mut self.buffers[self.slot];
        let items = buffers.items.buffer.raw();
        let layouts = &self.resources.pipelines.layouts;
        let mut set =
            |windows, transmits| buffers.set((windows, transmits), self.batcher.window_sizes(), layouts, &self.maps);
        let shaded = self.settings.channel == PictureChannel::Shaded;
        self.list.clear();
        self.list.frame = (items, set(Windows::default(), false)?);
        for batch in self.batcher.batches() {
            let model = batch.model;
            let Some(held) = self.resources.resident(self.batcher.models()[model].key) else { continue };
            let mut draw = Draw::new(batch, held, self.material_offsets[model], shaded);
            draw.sets[0] = set(batch.windows, draw.transmits() && !draw.visible.is_empty())?;
            self.list.push(draw);
        }
        Ok(())
    }

    fn count(&mut self, scene: &Scene) {
        let stats = &mut self.stats;
        stats.visible_by_lod.clear();
        stats.visible_by_lod.extend_from_slice(self.batcher.visible_by_level());
        (stats.instances, stats.visible) = (scene.len(), stats.visible_by_lod.iter().sum());
        (stats.draw_calls, stats.triangles, stats.shadow_draw_calls) = (0, 0, 0);
        for Draw { visible, mesh, .. } in self.list.draws.iter().filter(|draw| !draw.visible.is_empty()) {
            stats.draw_calls += usize::from(mesh.index_count > 0);
            stats.triangles +=
                if mesh.shape == Shape::Triangles { visible.len() as u64 * u64::from(mesh.index_count / 3) } else { 0 };
        }
        (stats.uploaded_bytes, stats.pending_bytes) =
            (self.resources.uploads.staged_bytes(), self.resources.uploads.pending_bytes());
    }

    /// A pass from the view's camera, with the frame's light and channel.
    pub(crate) fn camera_pass(&self, purpose: Purpose, attachments: Attachments, depth: DepthDirection) -> PassPlan {
        let variant = self.light.variant
            | Variant::LOD_TINT.when(self.settings.lod_tint)
            | Variant::showing(self.settings.channel);
        let view_projection = self.cameras[usize::from(depth == DepthDirection::Forward)];
        PassPlan {
            purpose,
            phases: Phase::ALL,
            variant,
            features: Features::empty(),
            attachments,
            depth,
            view_projection,
        }
    }

    pub(crate) fn ready(&mut self, plan: PassPlan) -> Result<ReadyPass> {
        self.list.ready(&mut self.resources.pipelines, plan)
    }

    /// The wireframe over a colour pass, if the settings ask for it and the device can.
    pub(crate) fn ready_wireframe(&mut self, over: PassPlan) -> Result<Option<ReadyPass>> {
        let wanted = self.settings.wireframe && self.resources.gpu.features.wireframe;
        wanted.then(|| self.ready(PassPlan { purpose: Purpose::Wire, phases: Phase::ALL, ..over })).transpose()
    }

    pub(crate) fn ready_shadows(&mut self) -> Result<Option<ReadyPass>> {
        let Some(view_projection) = self.light.shadow_projection() else { return Ok(None) };
        let plan = self.camera_pass(Purpose::Shadow, Attachments::depth_only(SHADOW_FORMAT), DepthDirection::Reversed);
        let pass = self.ready(PassPlan { view_projection, ..plan })?;
        self.stats.shadow_draw_calls = pass.draw_calls();
        Ok(Some(pass))
    }

    /// The first thing that a frame records; from here on the GPU has its slot.
    pub(crate) fn record_uploads(&mut self, commands: &Commands) {
        self.slot_in_use = true;
        self.resources.uploads.record(commands);
        self.maps.record_setup(commands);
    }

    pub(crate) fn record_shadows(&self, commands: &Commands, pass: Option<&ReadyPass>) {
        if let Some(pass) = pass {
            self.maps.record_shadows(commands, || self.record(commands, pass));
        }
    }

    /// Records into a pass that has begun, and whose area is set.
    pub(crate) fn record(&self, commands: &Commands, pass: &ReadyPass) {
        self.list.record(commands, &self.resources.pipelines, pass);
    }
}

fn batcher_for(storage_range: u32) -> Batcher {
    Batcher::with_window_sizes(WindowSizes::for_bindings_of(storage_range, size_of::<InstanceData>()))
}

/// Batching fails only where a scene is too much for the device.
fn past_limit(error: rigwork_scene::Error) -> Error {
    Error::Unsupported(error.to_string())
}
