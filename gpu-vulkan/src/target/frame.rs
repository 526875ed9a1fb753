//! A frame of a [`Renderer`], between culling and drawing.

use std::fmt;

use ash::vk;
use rigwork_scene::{DepthDirection, PoseTargets, Scene};

use super::canvas::Canvas;
use super::occlusion::OcclusionPass;
use super::output::Finish;
use super::picture::Picture;
use super::sky::{Sky, SkyData};
use super::{Renderer, Slot};
use crate::draw::{Drawer, PassPlan, Phase, Purpose, ReadyPass};
use crate::error::Result;
use crate::gpu::{Commands, Queue};
use crate::shaders::shared;
use crate::variant::{Features, Variant, When};

/// A frame that is culled and waits for its poses. Dropping it draws nothing.
#[must_use = "nothing is drawn until `draw` is called"]
pub struct Frame<'a> {
    pub(super) renderer: &'a mut Renderer,
    scene: &'a Scene,
    pub(super) slot: usize,
    pub(super) size: [u32; 2],
    sky: Option<SkyData>,
}

/// A frame's passes, up to the canvas.
pub(super) struct Passes {
    shadows: Option<ReadyPass>,
    occlusion: Option<OcclusionPass>,
    sky: Option<SkyData>,
    /// The ground and the opaque parts.
    behind: [Option<ReadyPass>; 2],
    /// Whether glass is in view, which needs a copy of all the above.
    copies: bool,
    /// The transmissive and blended parts, and the wireframe.
    in_front: [Option<ReadyPass>; 2],
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        renderer: &'a mut Renderer,
        scene: &'a Scene,
        slot: usize,
        size: [u32; 2],
        sky: Option<SkyData>,
    ) -> Self {
        Self { renderer, scene, slot, size, sky }
    }

    /// The instances that will be drawn and have an animator, and the GPU memory that their poses go to.
    pub fn poses(&mut self) -> PoseTargets<'_> {
        self.renderer.drawer.poses(self.scene)
    }

    /// Batches, records and submits the frame, and presents it if there is a window. It does not wait for the GPU.
    ///
    /// # Errors
    /// When the size or the sample count is not one that the device has, a material names an unknown shader, memory
    /// runs out or the device is lost.
    pub fn draw(mut self) -> Result<()> {
        #[cfg(feature = "window")]
        if self.renderer.window.is_some() {
            return self.draw_with_overlay(|_| {});
        }
        let (passes, canvas, finish) = self.ready()?;
        let Renderer { drawer, queue, slots, output, picture, sky, .. } = &mut *self.renderer;
        let (picture, pass) =
            (Picture::of_size(picture, &queue.gpu, self.size)?, output.pass(finish, Picture::FORMAT)?);
        let record = |commands: &Commands| picture.record(commands, &pass, &canvas);
        passes.submit(drawer, queue, &mut slots[self.slot], (&canvas, sky.as_ref()), None, record)?;
        self.keep(canvas, finish);
        Ok(())
    }

    /// Does all that can fail before anything is recorded. The canvas is out of the renderer until it is drawn.
    pub(super) fn ready(&mut self) -> Result<(Passes, Canvas, Finish)> {
        let Renderer { drawer, output, drawn, sky, .. } = &mut *self.renderer;
        let samples = drawer.settings.samples;
        let kept = drawn.take().map(|(canvas, _)| canvas).filter(|canvas| canvas.matches(self.size, samples));
        let is_new = kept.is_none();
        let mut canvas = kept.map_or_else(|| output.canvas(self.size, samples), Ok)?;
        let finish = Finish::new(&drawer.settings);

        // The draws bind the pictures of the scene, so those come first.
        let occlusion =
            drawer.settings.ambient_occlusion.filter(|_| drawer.light.variant.contains(Variant::ENVIRONMENT));
        if canvas.provide(&drawer.resources.gpu, drawer.may_transmit(), occlusion.is_some())? || is_new {
            drawer.maps.set_screen(canvas.screen_maps());
        }
        drawer.light.data.scene_color = const { shared("SCENE_COLOR_COPIED") };
        drawer.light.data.background = finish.background_light();
        match self.sky {
            Some(_) => Sky::update(sky, drawer, canvas.attachments())?,
            None => *sky = None,
        }
        drawer.batch(self.scene)?;

        let models = PassPlan {
            features: Features::AMBIENT_OCCLUSION.when(occlusion.is_some()),
            ..drawer.camera_pass(Purpose::Color, canvas.attachments(), DepthDirection::Reversed)
        };
        let ground = PassPlan { purpose: Purpose::Ground, ..models };
        let passes = Passes {
            shadows: drawer.ready_shadows()?,
            occlusion: occlusion.map(|settings| OcclusionPass::new(drawer, settings)).transpose()?,
            sky: self.sky,
            behind: [
                drawer.light.has_ground.then(|| drawer.ready(ground)).transpose()?,
                Some(drawer.ready(PassPlan { phases: Phase::BEFORE_COPY, ..models })?),
            ],
            copies: drawer.shows_glass(),
            in_front: [
                Some(drawer.ready(PassPlan { phases: Phase::AFTER_COPY, ..models })?),
                drawer.ready_wireframe(models)?,
            ],
        };
        Ok((passes, canvas, finish))
    }

    /// Hands back the canvas with this frame in it.
    pub(super) fn keep(&mut self, canvas: Canvas, finish: Finish) {
        self.renderer.drawn = Some((canvas, finish));
        self.renderer.drawer.stats.cpu.record = self.renderer.drawer.lap();
    }
}

impl Passes {
    pub(super) fn submit(
        &self,
        drawer: &mut Drawer,
        queue: &mut Queue,
        Slot { submission, timer }: &mut Slot,
        (canvas, sky): (&Canvas, Option<&Sky>),
        semaphores: Option<[vk::Semaphore; 2]>,
        record_output: impl FnOnce(&Commands),
    ) -> Result<()> {
        submission.submit(queue, semaphores, |commands| {
            timer.mark(commands, 0);
            drawer.record_uploads(commands);
            timer.mark(commands, 1);
            drawer.record_shadows(commands, self.shadows.as_ref());
            timer.mark(commands, 2);
            self.record_canvas(commands, drawer, canvas, sky);
            timer.mark(commands, 3);
            record_output(commands);
            timer.mark(commands, 4);
        })
    }

    fn record_canvas(&self, commands: &Commands, drawer: &Drawer, canvas: &Canvas, sky: Option<&Sky>) {
        if let Some((occlusion, pass)) = canvas.occlusion.as_ref().zip(self.occlusion.as_ref()) {
            occlusion.record(commands, drawer, pass);
        }
        let record = |passes: &[Option<ReadyPass>]| {
            for pass in passes.iter().flatten() {
                drawer.record(commands, pass);
            }
        };
        let behind = || {
            if let Some((sky, data)) = sky.zip(self.sky.as_ref()) {
                sky.record(commands, data);
            }
            record(&self.behind);
        };
        canvas.record(commands, self.copies, behind, || record(&self.in_front));
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.renderer.drawer.end();
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame").field("size", &self.size).finish_non_exhaustive()
    }
}
