//! The steps of a frame, which are the same on a device of our own and on an engine's.
//!
//! | step | file | does |
//! | --- | --- | --- |
//! | `begin` | begin.rs | culls for each view and shadow, writes the records, and stages what is new |
//! | `recipes`, `poses` | begin.rs | lets the caller pose what will be drawn |
//! | `batch` | batch.rs | writes items, uniforms and lights, and lists the draws |
//! | `ready` | list.rs | builds the pipelines of one pass |
//! | `record` | list.rs | records that pass |
//!
//! All that can fail comes before the first command is recorded, so a frame may be given up at any step. A *slot* here
//! is the number of a frame in flight, and picks the buffers that the frame writes.

mod batch;
mod begin;
mod buffers;
mod custom;
mod growable;
mod list;
mod own_materials;
mod part;
mod pass;
mod phase;
mod poser;
mod poses;
mod vertices;
mod warm;

use std::sync::Arc;
use std::time::Instant;

pub use custom::ShaderDescription;
use glam::Mat4;
pub(crate) use list::ReadyPass;
pub(crate) use pass::PassPlan;
pub(crate) use phase::Phase;
use rigwork_scene::internal::Recipes;
use rigwork_scene::{Batcher, DepthDirection, DrawnModel, GroupRoom, WindowSizes};
pub use vertices::{PosedMesh, PosedVertex};

use self::buffers::FrameBuffers;
use self::list::DrawList;
use self::poser::Poser;
use self::poses::DevicePoses;
use self::vertices::PosedVertices;
use crate::error::{Error, Result};
use crate::gpu::{Attachments, Buffer, Commands, Gpu};
use crate::layouts::InstanceData;
use crate::light::{Clusters, FrameLight, LightMaps};
use crate::pipelines::Purpose;
use crate::resources::Resources;
use crate::settings::{PictureChannel, Settings};
use crate::stats::Stats;
use crate::variant::{Features, Variant, When};
use crate::viewport::Camera;

/// The steps, and all that they keep between them and from frame to frame.
pub(crate) struct Drawer {
    pub(crate) resources: Resources,
    pub(crate) settings: Settings,
    pub(crate) stats: Stats,
    pub(crate) light: FrameLight,
    pub(crate) maps: LightMaps,
    pub(crate) vertices: PosedVertices,
    /// One for each viewport, in this frame and in the one before.
    pub(crate) cameras: Vec<Camera>,
    last_cameras: Vec<Camera>,
    batcher: Batcher,
    /// How many records, matrices and morph weights the frame has.
    room: Option<GroupRoom>,
    recipes: Recipes,
    /// From the first frame that has recipes.
    poser: Option<Poser>,
    device_poses: DevicePoses,
    clusters: Clusters,
    list: DrawList,
    /// One for each tile of the shadow map.
    shadow_passes: Vec<ReadyPass>,
    /// Where each of the frame's models has its materials in the uniforms.
    material_offsets: Vec<usize>,
    buffers: Vec<FrameBuffers>,
    slot: usize,
    /// Whether the GPU has been given the current slot. A frame that was given up leaves it free.
    slot_in_use: bool,
    /// Of a step that cannot return one, for the next that can.
    failure: Option<Error>,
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
            vertices: PosedVertices::default(),
            cameras: Vec::new(),
            last_cameras: Vec::new(),
            batcher: batcher_for(gpu.limits.max_storage_buffer_range),
            room: None,
            recipes: Recipes::default(),
            poser: None,
            device_poses: DevicePoses::new(gpu)?,
            clusters: Clusters::default(),
            list: DrawList::default(),
            shadow_passes: Vec::new(),
            material_offsets: Vec::new(),
            buffers: (0..frames_in_flight).map(|_| FrameBuffers::new(gpu)).collect::<Result<_>>()?,
            slot: 0,
            slot_in_use: true,
            failure: None,
            clock: Instant::now(),
        })
    }

    /// Batches as if the device bound no more than this of a storage buffer.
    pub(crate) fn limit_storage_range(&mut self, bytes: u32) {
        self.batcher = batcher_for(bytes.min(self.resources.gpu.limits.max_storage_buffer_range));
        // The descriptor sets are for the old windows.
        self.poser = None;
        self.maps.generation += 1;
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

    /// Of all the frame's matrices, and of its morph weights.
    fn pose_lengths(&self) -> [usize; 2] {
        self.room.map_or([0; 2], |room| [room.matrices, room.weights])
    }

    /// The buffers of the palettes and of the morph weights, each with its length, if the frame keeps them on the device.
    pub(crate) fn poses_on_device(&self) -> Option<[(&Buffer, usize); 2]> {
        let [palettes, weights] = self.device_poses.current.both();
        let lengths = self.pose_lengths();
        self.device_poses.is_used.then_some([(palettes, lengths[0]), (weights, lengths[1])])
    }

    /// Whether any of the frame's models has a transmissive material to shade.
    pub(crate) fn may_transmit(&self) -> bool {
        let mut models = self.batcher.models().iter().filter_map(|model| self.resources.resident(model.key));
        self.settings.channel == PictureChannel::Shaded && models.any(|held| held.materials.transmit)
    }

    /// Whether a view has a transmissive part in it.
    pub(crate) fn shows_glass(&self, view: usize) -> bool {
        self.list.shows_glass(view)
    }

    /// Lends out the frame's models, or takes them back, which must happen before [`batch`](Self::batch).
    pub(crate) fn swap_models(&mut self, other: &mut Vec<DrawnModel>) {
        self.batcher.swap_models(other);
    }

    /// Lets go of what the frame borrowed from the scene and its animators.
    pub(crate) fn end(&mut self) {
        self.batcher.end_frame();
        self.recipes.clear(self.resources.gpu.limits.max_storage_buffer_range as usize);
    }

    /// Retires the resources of the models and rigs that are gone. No frame may be between its beginning and its recording.
    pub(crate) fn release_disposed(&mut self) {
        if let Some(poser) = &mut self.poser {
            poser.clear();
        }
        self.resources.release_disposed();
    }

    /// A pass of the first view with the settings' channel, and no light or camera.
    pub(crate) fn plain_pass(&self, purpose: Purpose, attachments: Attachments, depth: DepthDirection) -> PassPlan {
        let channel = self.settings.channel;
        PassPlan {
            purpose,
            view: 0,
            camera: 0,
            phases: Phase::ALL,
            variant: Variant::LOD_TINT.when(self.settings.lod_tint) | Variant::showing(channel),
            features: Features::MOTION.when(channel == PictureChannel::Motion || attachments.has_motion())
                | Features::IDS.when(channel == PictureChannel::Id || attachments.has_ids()),
            attachments,
            depth,
            view_projection: Mat4::IDENTITY,
        }
    }

    /// The same pass from one viewport's camera, with the frame's light.
    pub(crate) fn in_view(&self, plain: PassPlan, view: usize) -> PassPlan {
        let view_projection = self.cameras[view].projection(plain.depth);
        PassPlan { view, camera: view, variant: plain.variant | self.light.variant, view_projection, ..plain }
    }

    pub(crate) fn ready(&mut self, plan: PassPlan) -> Result<ReadyPass> {
        let ready = self.list.ready(&mut self.resources.pipelines, plan);
        self.stats.pipelines = self.resources.pipelines.count();
        ready
    }

    /// The wireframe over a colour pass, if the settings ask for it and the device can.
    pub(crate) fn wireframe_over(&self, over: PassPlan) -> Option<PassPlan> {
        let wanted = self.settings.wireframe && self.resources.gpu.features.wireframe;
        wanted.then_some(PassPlan { purpose: Purpose::Wire, phases: Phase::ALL, ..over })
    }

    fn ready_shadows(&mut self) -> Result<()> {
        let attachments = Attachments::depth_only(self.resources.gpu.depth_format);
        let plain = self.plain_pass(Purpose::Shadow, attachments, DepthDirection::Reversed);
        self.shadow_passes.clear();
        for tile in self.light.shadows.drawn_tiles() {
            let camera = tile.camera();
            let plan = PassPlan {
                view: tile.draws,
                camera,
                view_projection: tile.projection_for(&self.cameras[camera]),
                ..plain
            };
            self.shadow_passes.push(self.list.ready(&mut self.resources.pipelines, plan)?);
        }
        Ok(())
    }

    /// The first thing that a frame records; from here on the GPU has its slot.
    pub(crate) fn record_uploads(&mut self, commands: &Commands) {
        self.slot_in_use = true;
        self.resources.uploads.record(commands);
        self.maps.record_setup(commands);
    }

    pub(crate) fn record_poses(&mut self, commands: &Commands) {
        self.device_poses.record(commands, &self.buffers[self.slot].poses, self.batcher.pose_copies(), || {
            if let Some(poser) = &self.poser {
                poser.record(commands);
            }
        });
        self.vertices.record(commands, &self.list, &self.resources.pipelines);
    }

    pub(crate) fn record_shadows(&self, commands: &Commands) {
        if !self.shadow_passes.is_empty() {
            self.maps.record_shadows(commands, || {
                for (tile, pass) in self.light.shadows.drawn_tiles().iter().zip(&self.shadow_passes) {
                    commands.set_area(tile.area);
                    self.record(commands, pass);
                }
            });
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
