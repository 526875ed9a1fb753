//! The renderer that owns its device, and draws offscreen or to a window.
//!
//! Models are drawn into an HDR [`Canvas`]. The [`Output`] pass then resolves and tone maps that, into a [`Picture`] that
//! can be read back or into the window. frame.rs puts a frame's passes in order.

mod canvas;
mod frame;
mod occlusion;
mod output;
mod pick;
mod picture;
mod screen;
mod sky;
#[cfg(feature = "window")]
mod window;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use frame::Frame;
use rigwork_scene::{InstanceId, Mat3x4, Model, Picked, Pixels, Scene, View};
use smallvec::SmallVec;
#[cfg(feature = "window")]
pub use window::{Overlay, OverlayTarget};

use self::canvas::Canvas;
use self::occlusion::OcclusionPass;
use self::output::{Finish, Output};
use self::pick::{PickPass, Picker};
use self::picture::Picture;
use self::sky::Sky;
use crate::draw::{Drawer, PassPlan, PosedMesh, PosedVertex};
use crate::error::{Error, Result};
use crate::gpu::{
    self, Buffer, BufferDescription, DeviceChoice, DeviceHandles, Instance, MemoryKind, Queue, Submission,
};
use crate::gpu::{Timer, Use, ValidationLog, VertexCounter};
use crate::pipelines::Purpose;
use crate::resources::{Resources, ResourcesMut};
use crate::settings::Settings;
use crate::stats::{GpuTimes, Stats};
use crate::viewport::Viewport;

/// How a [`Renderer`] is made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RendererOptions {
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// Which device to open.
    pub device: DeviceChoice,
    /// Turns on the Khronos validation layer with its synchronization checks. See [`Renderer::validation_log`].
    pub validate: bool,
    /// How many frames the CPU may be ahead of the GPU, from 1 to 8; 2 by default.
    pub frames_in_flight: usize,
    /// Whether a window waits for the display's refresh, as it does by default.
    pub vsync: bool,
}

impl RendererOptions {
    /// A picture of this many pixels on the fastest device, without validation.
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width, height], device: DeviceChoice::Fastest, validate: false, frames_in_flight: 2, vsync: true }
    }
}

/// The commands and timestamps of one frame in flight.
struct FrameSlot {
    submission: Submission,
    /// The start, and the end of each of the [`GpuTimes`].
    timer: Timer<6>,
    counter: VertexCounter,
    /// Between readying a frame and submitting it.
    pick: Option<PickPass>,
}

/// Draws scenes on a Vulkan device of its own, offscreen or to a window. Dropping it waits for the GPU.
///
/// To draw with an engine's device, use an [`EmbeddedRenderer`](crate::EmbeddedRenderer).
pub struct Renderer {
    drawer: Drawer,
    queue: Queue,
    slots: Vec<FrameSlot>,
    output: Output,
    size: [u32; 2],
    /// The last frame, and how it was finished.
    drawn: Option<(Canvas, Finish)>,
    picture: Option<Picture>,
    sky: Option<Sky>,
    /// Of the last frame that picked.
    pick: Option<Picker>,
    #[cfg(feature = "window")]
    window: Option<window::Presenter>,
    log: ValidationLog,
}

impl Renderer {
    /// Opens a device to draw pictures in memory. It needs no display.
    ///
    /// # Errors
    /// [`Error::NoDevice`] says what is missing and what to install; [`Error::NoValidationLayer`].
    pub fn offscreen(options: &RendererOptions) -> Result<Self> {
        let instance = Arc::new(Instance::new(options.validate, &[])?);
        Self::on_queue(gpu::open_device(&instance, &options.device, None)?, &instance, options)
    }

    fn on_queue(queue: Queue, instance: &Instance, options: &RendererOptions) -> Result<Self> {
        let slot = |_| {
            Ok(FrameSlot {
                submission: Submission::new(&queue)?,
                timer: Timer::new(&queue)?,
                counter: VertexCounter::new(&queue.gpu)?,
                pick: None,
            })
        };
        Ok(Self {
            drawer: Drawer::new(&queue.gpu, options.frames_in_flight)?,
            slots: (0..options.frames_in_flight).map(slot).collect::<Result<_>>()?,
            output: Output::new(&queue.gpu)?,
            size: options.size,
            drawn: None,
            picture: None,
            sky: None,
            pick: None,
            #[cfg(feature = "window")]
            window: None,
            log: instance.log.clone(),
            queue,
        })
    }

    /// Starts a frame: waits for a free one, culls, picks levels of detail and uploads what is new.
    ///
    /// # Errors
    /// When a model in view was disposed of or is too large for the device, memory runs out or the device is lost.
    pub fn begin<'a>(&'a mut self, scene: &'a Scene, view: &mut View) -> Result<Frame<'a>> {
        self.begin_views(scene, &mut [Viewport::new(view, gpu::area([u32::MAX; 2]))])
    }

    /// Starts a frame of several views, such as a split screen or a minimap. Each fills the part of its area that is
    /// in the picture, over those before it.
    ///
    /// # Errors
    /// As [`begin`](Self::begin), and when there is no view or more than [`Viewport::MAX_PER_FRAME`].
    pub fn begin_views<'a>(&'a mut self, scene: &'a Scene, viewports: &mut [Viewport]) -> Result<Frame<'a>> {
        let start = Instant::now();
        let slot = self.drawer.next_slot();
        self.wait_for_slot(slot)?;
        let size = self.target_size()?;
        self.drawer.stats.cpu.wait = start.elapsed();
        let mut viewports: SmallVec<[_; Viewport::MAX_PER_FRAME]> =
            viewports.iter_mut().map(|viewport| viewport.clipped(size)).collect();
        match self.drawer.begin(scene, &mut viewports) {
            // Frames in flight may be holding on to what was disposed of.
            Err(Error::OutOfMemory { .. }) => self.wait().and_then(|()| self.drawer.begin(scene, &mut viewports))?,
            other => other?,
        }
        Ok(Frame::new(self, scene, slot, size))
    }

    /// Uploads a model and builds its pipelines under the present settings, with and without punctual lights, so that
    /// its first frame need not wait for the driver's compiler. Paint and instances' own values still build theirs when
    /// first drawn.
    ///
    /// # Errors
    /// As [`ResourcesMut::upload`] and [`Frame::draw`].
    pub fn warm(&mut self, model: &Model) -> Result<()> {
        let drawer = &mut self.drawer;
        Canvas::check_samples(&drawer.resources.gpu, drawer.settings.samples)?;
        let has_occlusion = drawer.settings.ambient_occlusion.is_some();
        let models = frame::plain_plan(drawer, has_occlusion);
        let plans = [
            Some(models),
            drawer.settings.ground.map(|_| PassPlan { purpose: Purpose::Ground, ..models }),
            drawer.wireframe_over(models),
            has_occlusion.then(|| OcclusionPass::plain_plan(drawer)),
        ];
        drawer.warm(model, &Vec::from_iter(plans.into_iter().flatten()))
    }

    /// Waits for the last frame that was asked to [pick](Frame::pick), and says what it found in `scene`, which it drew.
    /// `None` is the background, or that the frame was not drawn.
    ///
    /// # Errors
    /// When the device is lost.
    pub fn picked(&mut self, scene: &Scene) -> Result<Option<Picked>> {
        self.wait()?;
        Ok(self.pick.as_mut().and_then(|picker| Picked::from_id(scene, picker.id())))
    }

    /// Has the next frame write this instance's [posed vertices](Self::read_vertices), seen or not.
    ///
    /// # Errors
    /// When the device lacks [`OptionalFeatures::vertex_stores`](crate::OptionalFeatures::vertex_stores).
    pub fn request_vertices(&mut self, instance: InstanceId) -> Result<()> {
        self.drawer.vertices.request(&self.queue.gpu, instance)
    }

    /// Waits for the last frame, and returns the vertices that were [asked](Self::request_vertices) of it, and what lies
    /// where among them.
    ///
    /// # Errors
    /// When memory runs out or the device is lost.
    pub fn read_vertices(&mut self) -> Result<(Vec<PosedVertex>, Vec<PosedMesh>)> {
        self.wait()?;
        let meshes = self.drawer.vertices.written().to_vec();
        let count = meshes.last().map_or(0, |mesh| mesh.vertices.end);
        let Self { drawer, queue, slots, .. } = self;
        let read = drawer.vertices.buffer().map(|source| read_back(queue, &mut slots[0].submission, source, count));
        Ok((read.transpose()?.unwrap_or_default(), meshes))
    }

    /// The last frame's palettes and morph weights, for tests. It must have had recipes or motion vectors.
    #[doc(hidden)]
    pub fn read_poses(&mut self) -> Result<(Vec<Mat3x4>, Vec<f32>)> {
        self.wait()?;
        let Self { drawer, queue, slots, .. } = self;
        let poses = drawer.poses_on_device().ok_or_else(|| Error::Invalid("no poses are on the device".to_owned()))?;
        let [(palettes, matrix_count), (weights, weight_count)] = poses;
        let submission = &mut slots[0].submission;
        Ok((
            read_back(queue, submission, palettes, matrix_count)?,
            read_back(queue, submission, weights, weight_count)?,
        ))
    }

    /// Draws a scene as its nodes stand; short for [`begin`](Self::begin) and [`Frame::draw`].
    ///
    /// # Errors
    /// As those two.
    pub fn draw(&mut self, scene: &Scene, view: &mut View) -> Result<()> {
        self.begin(scene, view)?.draw()
    }

    /// Waits for the last frame and returns it as 8-bit RGBA with straight alpha, without any overlay.
    ///
    /// # Errors
    /// [`Error::Invalid`] before the first frame; or when memory runs out or the device is lost.
    pub fn read_picture(&mut self) -> Result<Pixels> {
        self.wait()?;
        let (canvas, finish) =
            self.drawn.as_ref().ok_or_else(|| Error::Invalid("no frame has been drawn to read".to_owned()))?;
        let picture = Picture::of_size(&mut self.picture, &self.queue.gpu, canvas.size())?;
        let pass = self.output.pass(*finish, Picture::FORMAT)?;
        picture.read(&mut self.queue, &mut self.slots[0].submission, &pass, canvas)
    }

    /// Waits until every frame has finished. The [`stats`](Self::stats) then have the last one's GPU times, and the
    /// resources of disposed models are destroyed.
    ///
    /// # Errors
    /// When the device is lost.
    pub fn wait(&mut self) -> Result<()> {
        let oldest = self.drawer.next_slot();
        let count = self.slots.len();
        for age in 0..count {
            self.wait_for_slot((oldest + age) % count)?;
        }
        self.drawer.release_disposed();
        self.queue.gpu.wait_idle()
    }

    fn wait_for_slot(&mut self, slot: usize) -> Result<()> {
        let FrameSlot { submission, timer, counter, .. } = &mut self.slots[slot];
        if submission.wait()? {
            let times = |[_, upload, pose, shadow, main, output]: [Duration; 6]| GpuTimes {
                upload,
                pose,
                shadow,
                main,
                output,
            };
            self.drawer.stats.gpu = timer.read().map(times);
            self.drawer.stats.vertex_invocations = counter.read();
        }
        #[cfg(feature = "window")]
        if let Some(window) = &mut self.window
            && let Some((output, times)) = window.wait_for(slot)?.zip(self.drawer.stats.gpu.as_mut())
        {
            times.output = output;
        }
        Ok(())
    }

    /// The size that this frame is drawn at; for a window that cannot be drawn to now, zero.
    fn target_size(&mut self) -> Result<[u32; 2]> {
        #[cfg(feature = "window")]
        if let Some(window) = &mut self.window {
            return window.fit(&self.queue.gpu, self.size, self.slots.len());
        }
        Ok(self.size)
    }

    /// Sets the picture's size in pixels, from the next frame on. Call it when a window's size changes; while a
    /// window's is zero, frames are skipped.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.size = [width, height];
    }

    /// The width and height that were last set.
    pub fn size(&self) -> [u32; 2] {
        self.size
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

    /// What the last frame drew, and how long it took.
    pub fn stats(&self) -> &Stats {
        &self.drawer.stats
    }

    /// The validation layer's messages; always empty without [`RendererOptions::validate`].
    pub fn validation_log(&self) -> ValidationLog {
        self.log.clone()
    }

    /// The device, for making resources of your own. Destroy them before dropping the renderer.
    pub fn handles(&self) -> &DeviceHandles {
        &self.queue.gpu.handles
    }

    /// Splits batches as a device with a smaller `maxStorageBufferRange` would, so that tests can reach the limit.
    #[doc(hidden)]
    pub fn limit_storage_range(&mut self, bytes: u32) {
        self.drawer.limit_storage_range(bytes);
    }
}

/// The first `count` items of a buffer on the device.
fn read_back<T: bytemuck::Pod>(
    queue: &mut Queue,
    submission: &mut Submission,
    source: &Buffer,
    count: usize,
) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let size = (count * size_of::<T>()) as u64;
    let usage = ash::vk::BufferUsageFlags::TRANSFER_DST;
    let mut buffer =
        Buffer::new(&queue.gpu, &BufferDescription { name: "read-back", size, usage, memory: MemoryKind::Host })?;
    submission.submit(queue, None, |commands| {
        commands.copy_buffer(source, 0..size, &buffer, 0);
        commands.buffer_barrier(Use::CopyTarget, Use::HostRead);
    })?;
    submission.wait()?;
    Ok(buffer.mapped()[..count].to_vec())
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer")
            .field("device", &self.stats().device)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
