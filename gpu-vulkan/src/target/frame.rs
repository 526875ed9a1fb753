//! A frame of a [`Renderer`], between culling and drawing.

use std::fmt;

use ash::vk;
use rigwork_scene::{DepthDirection, PoseTargets, Scene};

use super::output::{Canvas, Finish};
use super::picture::Picture;
use super::{Renderer, Slot};
use crate::draw::{Drawer, Purpose, ReadyPass};
use crate::error::Result;
use crate::gpu::{Commands, Queue};

/// A frame that is culled and waits for its poses. Dropping it draws nothing.
#[must_use = "nothing is drawn until `draw` is called"]
pub struct Frame<'a> {
    pub(super) renderer: &'a mut Renderer,
    scene: &'a Scene,
    pub(super) slot: usize,
    pub(super) size: [u32; 2],
}

/// A frame's passes, up to the canvas.
pub(super) struct Passes {
    shadows: Option<ReadyPass>,
    /// The ground, the models and the wireframe.
    main: [Option<ReadyPass>; 3],
}

impl<'a> Frame<'a> {
    pub(super) fn new(renderer: &'a mut Renderer, scene: &'a Scene, slot: usize, size: [u32; 2]) -> Self {
        Self { renderer, scene, slot, size }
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
        let Renderer { drawer, queue, slots, output, picture, .. } = &mut *self.renderer;
        let (picture, pass) =
            (Picture::of_size(picture, &queue.gpu, self.size)?, output.pass(finish, Picture::FORMAT)?);
        let record = |commands: &Commands| picture.record(commands, &pass, &canvas);
        passes.submit(drawer, queue, &mut slots[self.slot], &canvas, None, record)?;
        self.keep(canvas, finish);
        Ok(())
    }

    /// Does all that can fail before anything is recorded. The canvas is out of the renderer until it is drawn.
    pub(super) fn ready(&mut self) -> Result<(Passes, Canvas, Finish)> {
        let Renderer { drawer, output, drawn, .. } = &mut *self.renderer;
        drawer.batch(self.scene)?;
        let canvas = match drawn
            .take()
            .map(|(canvas, _)| canvas)
            .filter(|canvas| canvas.matches(self.size, drawer.settings.samples))
        {
            Some(canvas) => canvas,
            None => output.canvas(self.size, drawer.settings.samples)?,
        };
        let [ground, models] = [Purpose::Ground, Purpose::Color]
            .map(|purpose| drawer.camera_pass(purpose, canvas.attachments(), DepthDirection::Reversed));
        let ground = drawer.light.has_ground.then(|| drawer.ready(ground)).transpose()?;
        let main = [ground, Some(drawer.ready(models)?), drawer.ready_wireframe(models)?];
        Ok((Passes { shadows: drawer.ready_shadows()?, main }, canvas, Finish::new(&drawer.settings)))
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
        canvas: &Canvas,
        semaphores: Option<[vk::Semaphore; 2]>,
        record_output: impl FnOnce(&Commands),
    ) -> Result<()> {
        submission.submit(queue, semaphores, |commands| {
            timer.mark(commands, 0);
            drawer.record_uploads(commands);
            timer.mark(commands, 1);
            drawer.record_shadows(commands, self.shadows.as_ref());
            timer.mark(commands, 2);
            canvas.record(commands, || self.main.iter().flatten().for_each(|pass| drawer.record(commands, pass)));
            timer.mark(commands, 3);
            record_output(commands);
            timer.mark(commands, 4);
        })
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
