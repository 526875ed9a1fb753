//! The renderer that borrows an engine's device and records into its command buffers.

#![allow(unsafe_code)]

use std::fmt;
use std::sync::Arc;

use ash::vk;
use glam::{DMat4, Mat4, Vec3};
use rigwork_scene::{DepthDirection, Frustum, PoseTargets, Scene, View};

use crate::draw::{Drawer, PassPlan, Phase, Purpose};
use crate::error::{Error, Result};
use crate::gpu::{Attachments, Commands, DeviceHandles, Gpu, OptionalFeatures};
use crate::light::ScreenMaps;
use crate::resources::{Resources, ResourcesMut};
use crate::settings::{Settings, Tonemap};
use crate::shaders::shared;
use crate::stats::Stats;
use crate::variant::{Variant, When};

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
        let gpu = unsafe { Gpu::new(handles, features, None) }?;
        Ok(Self { drawer: Drawer::new(&gpu, frames_in_flight)?, gpu })
    }

    /// Starts a frame whose width over height is `aspect`: culls, picks levels of detail and stages what is new.
    ///
    /// # Errors
    /// When a model in view was disposed of or is too large for the device, memory runs out or the device is lost.
    pub fn begin<'a>(&'a mut self, scene: &'a Scene, view: &mut View, aspect: f32) -> Result<EmbeddedFrame<'a>> {
        self.drawer.begin(scene, view, aspect, None)?;
        Ok(EmbeddedFrame { renderer: self, scene })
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
        self.drawer.begin(scene, view, aspect, Some(Frustum::new(volume)))?;
        Ok(EmbeddedFrame { renderer: self, scene })
    }

    /// Destroys the resources of disposed models now, and not some frames later: after running out of memory, or
    /// between levels.
    ///
    /// # Safety
    /// Every prepared frame must have finished on the GPU.
    pub unsafe fn reclaim(&mut self) {
        self.drawer.end();
        self.drawer.resources.release_disposed();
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
#[derive(Debug)]
#[must_use = "nothing is drawn until it is prepared and recorded"]
pub struct EmbeddedFrame<'a> {
    renderer: &'a mut EmbeddedRenderer,
    scene: &'a Scene,
}

impl<'a> EmbeddedFrame<'a> {
    /// The instances that will be drawn and have an animator, and the GPU memory that their poses go to.
    pub fn poses(&mut self) -> PoseTargets<'_> {
        self.renderer.drawer.poses(self.scene)
    }

    /// Batches, and records the uploads and the sun's shadow map with all the barriers that they need.
    ///
    /// # Errors
    /// When a material names an unknown shader, memory runs out or the device is lost. Nothing is recorded then.
    ///
    /// # Safety
    /// `command_buffer` must be a primary one of the renderer's device, recording and outside any render pass. It must
    /// be submitted exactly once, after those of earlier frames and to the same queue, which has
    /// [`Requirements::QUEUE_FLAGS`](crate::Requirements::QUEUE_FLAGS).
    pub unsafe fn prepare(self, command_buffer: vk::CommandBuffer) -> Result<PreparedFrame<'a>> {
        let EmbeddedRenderer { gpu, drawer } = self.renderer;
        let batched = drawer.batch(self.scene);
        drawer.end();
        let shadows = batched.and_then(|()| drawer.ready_shadows())?;
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(gpu, command_buffer) };
        drawer.record_uploads(&commands);
        drawer.record_shadows(&commands, shadows.as_ref());
        drawer.stats.cpu.record = drawer.lap();
        Ok(PreparedFrame { renderer: self.renderer })
    }
}

/// A frame that can be recorded into the engine's passes.
#[derive(Debug)]
pub struct PreparedFrame<'a> {
    renderer: &'a mut EmbeddedRenderer,
}

impl PreparedFrame<'_> {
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
        let wireframe = if is_last_color { drawer.ready_wireframe(plan)? } else { None };
        // SAFETY: the caller's promise.
        let commands = unsafe { Commands::new(gpu, command_buffer) };
        commands.set_area(pass.area);
        [ready].iter().chain(&wireframe).for_each(|ready| drawer.record(&commands, ready));
        let elapsed = drawer.lap();
        drawer.stats.cpu.record += elapsed;
        Ok(())
    }
}

/// What to draw in one of the engine's passes, and into what.
///
/// Depth passes as nearer or equal, so a colour pass can follow a depth pass without changing anything.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    purpose: Purpose,
    phases: &'static [Phase],
    attachments: Attachments,
    area: vk::Rect2D,
    depth: DepthDirection,
    view_projection: Option<Mat4>,
}

impl Pass {
    /// Everything in view: opaque and masked parts, transmissive ones, and then blended ones from back to front.
    pub fn color(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self {
            purpose: Purpose::Color,
            phases: Phase::ALL,
            attachments,
            area,
            depth: DepthDirection::Reversed,
            view_projection: None,
        }
    }

    /// Only the opaque and masked parts, and the depth of blended ones where their alpha is 1. The engine can then draw
    /// its sky, and copy the picture for [`set_scene_color`](EmbeddedRenderer::set_scene_color).
    pub fn opaque(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { phases: Phase::BEFORE_COPY, ..Self::color(attachments, area) }
    }

    /// The rest: transmissive parts, which write depth, and blended ones.
    pub fn blended(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { phases: Phase::AFTER_COPY, ..Self::color(attachments, area) }
    }

    /// The depth of the opaque and masked parts in view. A colour attachment is left as it is.
    pub fn depth(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { purpose: Purpose::Depth, ..Self::opaque(attachments, area) }
    }

    /// The depth of the shadow casters, from both sides and with a slope-scaled bias, as a light sees them through
    /// `view_projection`. Begin the frame with [`begin_with_casters`](EmbeddedRenderer::begin_with_casters).
    pub fn casters(attachments: Attachments, area: vk::Rect2D, view_projection: Mat4) -> Self {
        Self { purpose: Purpose::Shadow, ..Self::color(attachments, area).with_view_projection(view_projection) }
    }

    /// With this direction of depth; reversed by default.
    #[must_use]
    pub fn with_depth_direction(self, depth: DepthDirection) -> Self {
        Self { depth, ..self }
    }

    /// With the engine's own matrix from the world to Vulkan's clip space (+Y down), such as a jittered one, in place
    /// of the view's. Its depth must run in the pass's direction. Culling and sorting still follow the view.
    #[must_use]
    pub fn with_view_projection(self, view_projection: Mat4) -> Self {
        Self { view_projection: Some(view_projection), ..self }
    }

    fn plan(&self, drawer: &Drawer) -> Result<PassPlan> {
        if self.purpose == Purpose::Color && !self.attachments.has_color() {
            return Err(Error::Invalid("a colour pass needs a colour attachment".to_owned()));
        }
        let plan = drawer.camera_pass(self.purpose, self.attachments, self.depth);
        let from_eye = DMat4::from_translation(Vec3::from(drawer.light.data.eye).as_dvec3());
        Ok(PassPlan {
            phases: self.phases,
            variant: plan.variant | Variant::TONEMAP.when(drawer.settings.tonemap == Tonemap::Neutral),
            view_projection: self
                .view_projection
                .map_or(plan.view_projection, |own| (own.as_dmat4() * from_eye).as_mat4()),
            ..plan
        })
    }
}

impl fmt::Debug for EmbeddedRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EmbeddedRenderer").field("device", &self.gpu.name).finish_non_exhaustive()
    }
}
