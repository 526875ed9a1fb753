//! The renderer that borrows an engine's device and records into its command buffers.

#![allow(unsafe_code)]

mod pass;

use std::fmt;
use std::sync::Arc;

use ash::vk;
use glam::Mat4;
pub use pass::Pass;
use rigwork_scene::{DrawnModel, Frustum, InstanceId, Model, PoseTargets, RecipeTargets, Scene, View};

use crate::constants::shared;
use crate::draw::{Drawer, Phase, PosedMesh};
use crate::error::Result;
use crate::gpu::{Buffer, Commands, DeviceHandles, Gpu, MemoryAllocator, OptionalFeatures};
use crate::light::{ScreenMaps, ShadowMap, ShadowTiles};
use crate::pipelines::Purpose;
use crate::resources::{Resources, ResourcesMut};
use crate::settings::Settings;
use crate::stats::Stats;
use crate::viewport::Viewport;

/// Draws scenes with an engine's device, into its command buffers and attachments.
///
/// It never submits, waits or touches a queue. A frame is [begun](Self::begin), [posed](EmbeddedFrame::poses),
/// [prepared](EmbeddedFrame::prepare) once, and [recorded](PreparedFrame::record) for any number of passes.
///
/// Of the [`Settings`], the samples, background, ground and ambient occlusion are the engine's affair and have no
/// effect. Colour comes out linear and premultiplied by alpha, after exposure and the tone map; for an HDR attachment,
/// turn the tone map off.
pub struct EmbeddedRenderer {
    gpu: Arc<Gpu>,
    drawer: Drawer,
}

impl EmbeddedRenderer {
    /// Borrows a device on which the engine keeps up to `frames_in_flight` frames going, from 1 to 8.
    ///
    /// # Errors
    /// When `frames_in_flight` is out of range, or memory runs out.
    ///
    /// # Safety
    /// - The handles must be alive and belong together, and the device must have the [`Requirements`] and `features`
    ///   enabled.
    /// - At each `begin`, fewer than `frames_in_flight` prepared frames may be unfinished on the GPU.
    /// - The renderer must be dropped before the device is destroyed, and after all its frames have finished.
    ///
    /// [`Requirements`]: crate::Requirements
    pub unsafe fn new(handles: DeviceHandles, features: OptionalFeatures, frames_in_flight: usize) -> Result<Self> {
        // SAFETY: the caller's promises are the ones that `Gpu` asks for.
        let gpu = unsafe { Gpu::new(handles, features, None, None) }?;
        Ok(Self { drawer: Drawer::new(&gpu, frames_in_flight)?, gpu })
    }

    /// As [`new`](Self::new), with the memory of every buffer and image from the engine's `allocator`.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    ///
    /// # Safety
    /// As [`new`](Self::new).
    pub unsafe fn with_allocator(
        handles: DeviceHandles,
        features: OptionalFeatures,
        frames_in_flight: usize,
        allocator: impl MemoryAllocator + 'static,
    ) -> Result<Self> {
        // SAFETY: the caller's promises are the ones that `Gpu` asks for.
        let gpu = unsafe { Gpu::new(handles, features, None, Some(Box::new(allocator))) }?;
        Ok(Self { drawer: Drawer::new(&gpu, frames_in_flight)?, gpu })
    }

    /// Starts a frame whose width over height is `aspect`: culls, picks levels of detail and stages what is new.
    ///
    /// # Errors
    /// When a model in view was disposed of or is too large for the device, memory runs out or the device is lost.
    pub fn begin<'a>(&'a mut self, scene: &'a Scene, view: &mut View, aspect: f32) -> Result<EmbeddedFrame<'a>> {
        self.begin_views(scene, &mut [Viewport::with_aspect(view, aspect, None)])
    }

    /// Starts a frame of several views. Record each with [`Pass::with_viewport`].
    ///
    /// # Errors
    /// As [`begin`](Self::begin), and when there is no view or more than [`Viewport::MAX_PER_FRAME`].
    pub fn begin_views<'a>(&'a mut self, scene: &'a Scene, viewports: &mut [Viewport]) -> Result<EmbeddedFrame<'a>> {
        self.drawer.begin(scene, viewports)?;
        let mut models = Vec::new();
        self.drawer.swap_models(&mut models);
        Ok(EmbeddedFrame { renderer: self, scene, models })
    }

    /// As [`begin`](Self::begin), and also keeps the shadow casters inside a light's volume, for
    /// [`Pass::casters`]. `volume` maps the world to a clip space whose depth runs from 0 to 1.
    ///
    /// # Errors
    /// As [`begin`](Self::begin).
    pub fn begin_with_casters<'a>(
        &'a mut self,
        scene: &'a Scene,
        view: &mut View,
        aspect: f32,
        volume: &Mat4,
    ) -> Result<EmbeddedFrame<'a>> {
        self.begin_views(scene, &mut [Viewport::with_aspect(view, aspect, Some(Frustum::new(volume)))])
    }

    /// Uploads a model and builds its pipelines for these passes under the present settings, with and without punctual
    /// lights, so that its first frame need not wait for the driver's compiler. Only the passes' kinds, attachments and
    /// directions of depth count. Paint and instances' own values still build theirs when first drawn.
    ///
    /// # Errors
    /// As [`ResourcesMut::upload`] and [`PreparedFrame::record`].
    pub fn warm(&mut self, model: &Model, passes: &[Pass]) -> Result<()> {
        let plans = passes.iter().map(|pass| pass.plain_plan(&self.drawer)).collect::<Result<Vec<_>>>()?;
        self.drawer.warm(model, &plans)
    }

    /// Has the next frame write this instance's [posed vertices](PreparedFrame::posed_vertices), seen or not.
    ///
    /// # Errors
    /// When [`OptionalFeatures::vertex_stores`] is not enabled.
    pub fn request_vertices(&mut self, instance: InstanceId) -> Result<()> {
        self.drawer.vertices.request(&self.gpu, instance)
    }

    /// Destroys the resources of disposed models now, and not some frames later: after running out of memory, or
    /// between levels.
    ///
    /// # Safety
    /// Every prepared frame must have finished on the GPU.
    pub unsafe fn reclaim(&mut self) {
        self.drawer.end();
        self.drawer.release_disposed();
        // SAFETY: the caller's promise.
        unsafe { self.gpu.collect_all() }
    }

    /// Gives transmissive materials the picture that they show through themselves, from the next frame on. Without
    /// one they blend over the attachment, untinted, unbent and unblurred.
    ///
    /// Fill it each frame, between [`Pass::opaque`] and [`Pass::blended`], with the whole area of those passes. Rough
    /// glass reads its mip levels, and its alpha is ignored.
    ///
    /// # Safety
    /// `view` must be a 2D view of a sampled colour image of one sample, on the renderer's device, in a format that can
    /// be filtered linearly. It must stay alive until the last frame that was begun with it has finished, and be in
    /// `SHADER_READ_ONLY_OPTIMAL` and visible to fragment shaders whenever transmissive parts are drawn.
    pub unsafe fn set_scene_color(&mut self, view: Option<vk::ImageView>) {
        self.drawer.maps.set_screen(ScreenMaps { scene_color: view, ambient_occlusion: None });
        self.drawer.light.data.scene_color =
            if view.is_some() { const { shared("SCENE_COLOR_GIVEN") } } else { const { shared("SCENE_COLOR_NONE") } };
    }

    /// Shades with the engine's own shadows from the next frame on, and draws none; or with `None` goes back to ours.
    /// Call it again whenever the image is made anew, and use [`shadow_tiles_mut`](Self::shadow_tiles_mut) otherwise.
    ///
    /// # Safety
    /// Its view must be a 2D view of the depth of a sampled image of one sample, on the renderer's device. It must stay
    /// alive until the last frame that was begun with it has finished, and be in `SHADER_READ_ONLY_OPTIMAL` and visible
    /// to fragment shaders whenever colour is drawn.
    pub unsafe fn set_shadow_map(&mut self, map: Option<ShadowMap>) {
        self.drawer.maps.give_shadow_map(map.as_ref().map(|map| map.view));
        self.drawer.light.shadows.given = map;
    }

    /// The tiles of the shadow map that was [given](Self::set_shadow_map), to change before a frame begins.
    pub fn shadow_tiles_mut(&mut self) -> Option<&mut ShadowTiles> {
        self.drawer.light.shadows.given.as_mut().map(|map| &mut map.tiles)
    }

    /// Lights with the engine's own environment from the next frame on, in place of [`Settings::environment`]. It is a
    /// cube and its number of mip levels, filtered for a roughness that rises evenly from 0 to 1 over them. The last is
    /// also the diffuse light, as radiance.
    ///
    /// # Safety
    /// The view must be a cube view of a sampled colour image on the renderer's device, in a format that can be
    /// filtered linearly. The rest is as for [`set_shadow_map`](Self::set_shadow_map).
    pub unsafe fn set_environment(&mut self, cube: Option<(vk::ImageView, u32)>) {
        self.drawer.maps.give_environment(cube);
    }

    /// How pictures look.
    pub fn settings(&self) -> &Settings {
        &self.drawer.settings
    }

    /// Changes how pictures look, from the next frame on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.drawer.settings
    }

    /// What it keeps on the device.
    pub fn resources(&self) -> &Resources {
        &self.drawer.resources
    }

    /// To upload ahead, set budgets and add shaders.
    pub fn resources_mut(&mut self) -> ResourcesMut<'_> {
        ResourcesMut(&mut self.drawer.resources)
    }

    /// What the last prepared frame has in view, and the CPU's time for it.
    pub fn stats(&self) -> &Stats {
        &self.drawer.stats
    }
}

/// A frame that is culled and waits for its poses. Dropping it records nothing, and does not count as a frame.
#[must_use = "nothing is drawn until it is prepared and recorded"]
pub struct EmbeddedFrame<'a> {
    renderer: &'a mut EmbeddedRenderer,
    scene: &'a Scene,
    /// Held here so that dropping the frame lets go of them. A `Drop` could do that too, but would keep the renderer
    /// borrowed to the end of the scope wherever a frame is prepared on only one branch.
    models: Vec<DrawnModel>,
}

impl<'a> EmbeddedFrame<'a> {
    /// An offer to pose characters on the GPU, if [`Settings::posing`] allows. Use it before [`poses`](Self::poses).
    pub fn recipes(&mut self) -> RecipeTargets<'_> {
        self.renderer.drawer.recipes(self.scene)
    }

    /// The instances that will be drawn and have an animator, and the memory that their poses go to.
    pub fn poses(&mut self) -> PoseTargets<'_> {
        self.renderer.drawer.poses(self.scene)
    }

    /// Batches, and records the uploads, the posing and the shadow maps with all the barriers that they need.
    ///
    /// # Errors
    /// When a material names an unknown shader, memory runs out or the device is lost. Nothing is recorded then.
    ///
    /// # Safety
    /// `command_buffer` must be a primary one of the renderer's device, recording and outside any render pass. It must
    /// be submitted exactly once, after those of earlier frames and to the same queue, which has
    /// [`Requirements::QUEUE_FLAGS`](crate::Requirements::QUEUE_FLAGS).
    pub unsafe fn prepare(mut self, command_buffer: vk::CommandBuffer) -> Result<PreparedFrame<'a>> {
        let EmbeddedRenderer { gpu, drawer } = self.renderer;
        drawer.swap_models(&mut self.models);
        let batched = drawer.batch(self.scene, None, false);
        drawer.end();
        batched?;

        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(gpu, command_buffer) };
        drawer.record_uploads(&commands);
        drawer.record_poses(&commands);
        drawer.record_shadows(&commands);
        drawer.stats.cpu.record = drawer.lap();
        Ok(PreparedFrame { renderer: self.renderer })
    }
}

impl fmt::Debug for EmbeddedFrame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EmbeddedFrame").field("renderer", &self.renderer).finish_non_exhaustive()
    }
}

/// A frame that can be recorded into the engine's passes.
#[derive(Debug)]
pub struct PreparedFrame<'a> {
    renderer: &'a mut EmbeddedRenderer,
}

impl PreparedFrame<'_> {
    /// The buffer of [`PosedVertex`](crate::PosedVertex)es that were [asked for](EmbeddedRenderer::request_vertices),
    /// and what lies where in it. Commands between this frame's `prepare` and the next can read it as a storage or
    /// vertex buffer, or copy from it, with no further barrier. It is null until there have been any.
    pub fn posed_vertices(&self) -> (vk::Buffer, &[PosedMesh]) {
        let vertices = &self.renderer.drawer.vertices;
        (vertices.buffer().map(Buffer::raw).unwrap_or_default(), vertices.written())
    }

    /// Records the draws of one pass. It changes the bound pipeline, descriptor sets, push constants, vertex and index
    /// buffers, viewport, scissor, cull mode and front face.
    ///
    /// # Errors
    /// When a colour pass has no colour attachment, a material names an unknown shader, memory runs out or the device
    /// is lost. Nothing is recorded then.
    ///
    /// # Safety
    /// `command_buffer` must be one of the renderer's device, recording inside dynamic rendering whose attachments are
    /// those of `pass` and cover its area. It must run after the commands of [`prepare`](EmbeddedFrame::prepare) on
    /// the same queue, and before those of the next frame.
    pub unsafe fn record(&mut self, command_buffer: vk::CommandBuffer, pass: &Pass) -> Result<()> {
        let EmbeddedRenderer { gpu, drawer } = &mut *self.renderer;
        drawer.lap();
        let plan = pass.plan(drawer)?;
        let ready = drawer.ready(plan)?;
        let is_last_color = plan.purpose == Purpose::Color && plan.phases.contains(&Phase::Blended);
        let wireframe =
            drawer.wireframe_over(plan).filter(|_| is_last_color).map(|plan| drawer.ready(plan)).transpose()?;
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(gpu, command_buffer) };
        commands.set_area(pass.area);
        for ready in [ready].iter().chain(&wireframe) {
            drawer.record(&commands, ready);
        }
        let elapsed = drawer.lap();
        drawer.stats.cpu.record += elapsed;
        Ok(())
    }
}

impl fmt::Debug for EmbeddedRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EmbeddedRenderer").field("device", &self.gpu.name).finish_non_exhaustive()
    }
}
