//! A frame of a [`Renderer`], between culling and drawing.

use std::fmt;

use ash::vk;
use rigwork_scene::{DepthDirection, PoseTargets, RecipeTargets, Scene};
use smallvec::SmallVec;

use super::canvas::Canvas;
use super::occlusion::OcclusionPass;
use super::output::Finish;
use super::pick::PickPass;
use super::picture::Picture;
use super::sky::{Sky, SkyData};
use super::{FrameSlot, Renderer};
use crate::constants::shared;
use crate::draw::{Drawer, PassPlan, Phase, ReadyPass};
use crate::error::Result;
use crate::gpu::{self, Commands, Queue};
use crate::pipelines::Purpose;
use crate::variant::{Features, Variant, When};
use crate::viewport::Viewport;

/// A frame that is culled and waits for its poses. Dropping it draws nothing.
#[must_use = "nothing is drawn until `draw` is called"]
pub struct Frame<'a> {
    pub(super) renderer: &'a mut Renderer,
    scene: &'a Scene,
    pub(super) slot: usize,
    pub(super) size: [u32; 2],
    picked_pixel: Option<[u32; 2]>,
}

/// A frame's passes, up to the canvas.
pub(super) struct Passes {
    occlusion: Option<OcclusionPass>,
    /// Those that have an area.
    views: SmallVec<[ViewPasses; Viewport::MAX_PER_FRAME]>,
}

struct ViewPasses {
    area: vk::Rect2D,
    sky: Option<SkyData>,
    /// The ground and the opaque parts.
    behind: [Option<ReadyPass>; 2],
    /// Whether glass is in view, which needs a copy of all the above.
    copies: bool,
    /// The transmissive and blended parts, and the wireframe.
    in_front: [Option<ReadyPass>; 2],
}

/// The colour pass of the models on a canvas, without a view.
pub(super) fn plain_plan(drawer: &Drawer, has_occlusion: bool) -> PassPlan {
    let attachments = Canvas::attachments(&drawer.resources.gpu, drawer.settings.samples);
    let plain = drawer.plain_pass(Purpose::Color, attachments, DepthDirection::Reversed);
    PassPlan { features: plain.features | Features::AMBIENT_OCCLUSION.when(has_occlusion), ..plain }
}

impl ViewPasses {
    fn new(drawer: &mut Drawer, view: usize, has_occlusion: bool) -> Result<Self> {
        let camera = drawer.cameras[view];
        let models = drawer.in_view(plain_plan(drawer, has_occlusion), view);
        let ground = drawer.light.ground.map(|_| PassPlan { purpose: Purpose::Ground, ..models });
        let wireframe = drawer.wireframe_over(models);
        let mut ready = |plan: Option<PassPlan>| plan.map(|plan| drawer.ready(plan)).transpose();
        Ok(Self {
            area: camera.area,
            behind: [ready(ground)?, ready(Some(PassPlan { phases: Phase::BEFORE_COPY, ..models }))?],
            in_front: [ready(Some(PassPlan { phases: Phase::AFTER_COPY, ..models }))?, ready(wireframe)?],
            sky: drawer.light.has_sky.then(|| SkyData::new(&drawer.settings, &camera)),
            copies: drawer.shows_glass(view),
        })
    }

    fn record(&self, commands: &Commands, drawer: &Drawer, canvas: &Canvas, sky: Option<&Sky>, is_first: bool) {
        let record = |passes: &[Option<ReadyPass>], sky: Option<(&Sky, &SkyData)>| {
            commands.set_area(self.area);
            if let Some((sky, data)) = sky {
                sky.record(commands, data);
            }
            for pass in passes.iter().flatten() {
                drawer.record(commands, pass);
            }
        };
        let behind = || record(&self.behind, sky.zip(self.sky.as_ref()));
        canvas.record_view(commands, (!is_first).then_some(self.area), self.copies, behind, || {
            record(&self.in_front, None)
        });
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(renderer: &'a mut Renderer, scene: &'a Scene, slot: usize, size: [u32; 2]) -> Self {
        Self { renderer, scene, slot, size, picked_pixel: None }
    }

    /// Has this frame find what a pixel of the picture shows, counting from the top left, for
    /// [`Renderer::picked`]. Blended and transmissive parts count as solid, and the holes of masked ones as holes.
    pub fn pick(&mut self, pixel: [u32; 2]) {
        self.picked_pixel = Some(pixel);
        self.renderer.pick = None;
    }

    /// An offer to pose characters on the GPU, if [`Settings::posing`](crate::Settings::posing) allows. Use it before
    /// [`poses`](Self::poses).
    pub fn recipes(&mut self) -> RecipeTargets<'_> {
        self.renderer.drawer.recipes(self.scene)
    }

    /// The instances that will be drawn and have an animator, and the memory that their poses go to.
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
        let picture = Picture::of_size(picture, &queue.gpu, self.size)?;
        let pass = output.pass(finish, Picture::FORMAT)?;
        let record = |commands: &Commands| picture.record(commands, &pass, &canvas);
        passes.submit(drawer, queue, &mut slots[self.slot], (&canvas, sky.as_ref()), None, record)?;
        self.keep(canvas, finish);
        Ok(())
    }

    /// Does all that can fail before anything is recorded. The canvas is out of the renderer until it is drawn.
    pub(super) fn ready(&mut self) -> Result<(Passes, Canvas, Finish)> {
        let Renderer { drawer, output, drawn, sky, slots, .. } = &mut *self.renderer;

        // Keep the last frame's canvas if it fits.
        let samples = drawer.settings.samples;
        let kept = drawn.take().map(|(canvas, _)| canvas).filter(|canvas| canvas.matches(self.size, samples));
        let is_new = kept.is_none();
        let mut canvas = kept.map_or_else(|| output.canvas(self.size, samples), Ok)?;
        let finish = Finish::new(&drawer.settings);

        // The draws bind the pictures of the scene, so those come first.
        let fills_picture = drawer.cameras[0].area == gpu::area(self.size);
        let is_ambient = drawer.light.variant.contains(Variant::ENVIRONMENT);
        let occlusion = drawer.settings.ambient_occlusion.filter(|_| is_ambient && fills_picture);
        if canvas.provide(&drawer.resources.gpu, drawer.may_transmit(), occlusion.is_some())? || is_new {
            drawer.maps.set_screen(canvas.screen_maps());
        }
        drawer.light.data.scene_color = const { shared("SCENE_COLOR_COPIED") };
        drawer.light.data.background = finish.background_light();
        if drawer.light.has_sky {
            Sky::update(sky, drawer, Canvas::attachments(&drawer.resources.gpu, samples))?;
        } else {
            *sky = None;
        }
        drawer.batch(self.scene, Some(self.size), self.picked_pixel.is_some())?;

        // Build the pipelines of every pass.
        let mut passes = Passes {
            occlusion: occlusion.map(|settings| OcclusionPass::new(drawer, settings)).transpose()?,
            views: SmallVec::new(),
        };
        for view in 0..drawer.cameras.len() {
            if drawer.cameras[view].has_area() && drawer.cameras[view].makes_picture {
                passes.views.push(ViewPasses::new(drawer, view, view == 0 && occlusion.is_some())?);
            }
        }
        slots[self.slot].pick = self.picked_pixel.map(|pixel| PickPass::new(drawer, pixel)).transpose()?;
        Ok((passes, canvas, finish))
    }

    /// Hands back the canvas with this frame in it.
    pub(super) fn keep(&mut self, canvas: Canvas, finish: Finish) {
        self.renderer.drawn = Some((canvas, finish));
        if let Some(pass) = self.renderer.slots[self.slot].pick.take() {
            self.renderer.pick = Some(pass.picker);
        }
        self.renderer.drawer.stats.cpu.record = self.renderer.drawer.lap();
    }
}

impl Passes {
    pub(super) fn submit(
        &self,
        drawer: &mut Drawer,
        queue: &mut Queue,
        FrameSlot { submission, timer, counter, pick }: &mut FrameSlot,
        (canvas, sky): (&Canvas, Option<&Sky>),
        semaphores: Option<[vk::Semaphore; 2]>,
        record_output: impl FnOnce(&Commands),
    ) -> Result<()> {
        submission.submit(queue, semaphores, |commands| {
            timer.mark(commands, 0);
            drawer.record_uploads(commands);
            timer.mark(commands, 1);
            drawer.record_poses(commands);
            timer.mark(commands, 2);
            drawer.record_shadows(commands);
            timer.mark(commands, 3);
            if let Some(pick) = pick {
                pick.record(commands, drawer);
            }
            if let Some((occlusion, pass)) = canvas.occlusion.as_ref().zip(self.occlusion.as_ref()) {
                occlusion.record(commands, drawer, pass);
            }
            counter.count(commands, drawer.stats.draw_calls > 0, || {
                canvas.record(commands, || self.record_views(commands, drawer, canvas, sky))
            });
            timer.mark(commands, 4);
            record_output(commands);
            timer.mark(commands, 5);
        })
    }

    fn record_views(&self, commands: &Commands, drawer: &Drawer, canvas: &Canvas, sky: Option<&Sky>) {
        // With nothing to show, the canvas must still be cleared.
        if self.views.is_empty() {
            canvas.record_view(commands, None, false, || {}, || {});
        }
        for (index, view) in self.views.iter().enumerate() {
            view.record(commands, drawer, canvas, sky, index == 0);
        }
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
