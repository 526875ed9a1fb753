//! Drawing to a window.
//!
//! A frame is two submissions. The scene goes first, and needs no image of the swapchain, so the device works on it while
//! the display still holds them all. Only the composition, which copies the picture and adds the overlay, waits for one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::canvas::Canvas;
use super::output::OutputPass;
use super::{Frame, Renderer, RendererOptions};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu, Instance, Queue, Submission, Surface, Swapchain, Timer, Use, Window};

/// What a user interface needs to make its pipeline and upload its textures, beside [`Renderer::handles`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OverlayTarget {
    /// The renderer's queue. Use it only between calls to the renderer, or inside the overlay's callback.
    pub queue: vk::Queue,
    /// That queue's family.
    pub queue_family: u32,
    /// The format of the pass's one colour attachment, which never changes. It has one sample, and there is no depth.
    pub format: vk::Format,
    /// Whether that format encodes sRGB when it is written. One that does not is preferred.
    pub is_srgb: bool,
    /// What an overlay records is in use until this many more overlays have been called.
    pub frames_in_flight: usize,
}

/// The pass that shows the picture in the window, still open for drawing over it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Overlay {
    /// Inside dynamic rendering, which must be left open. Any state may be changed.
    pub command_buffer: vk::CommandBuffer,
    /// The attachment's size in pixels.
    pub extent: vk::Extent2D,
}

pub(super) struct Presenter {
    swapchain: Option<Swapchain>,
    surface: Arc<Surface>,
    surface_lost: bool,
    format: vk::SurfaceFormatKHR,
    vsync: bool,
    /// The size that the swapchain was asked for, which the window may have overruled.
    asked: [u32; 2],
    viewport: Option<vk::Rect2D>,
    /// One for each frame in flight.
    compositions: Vec<Composition>,
}

struct Composition {
    submission: Submission,
    timer: Timer<2>,
}

impl Presenter {
    /// Replaces the swapchain if it no longer fits. Returns the picture's size, or zero if there can be none now.
    pub(super) fn fit(&mut self, gpu: &Arc<Gpu>, size: [u32; 2], frames_in_flight: usize) -> Result<[u32; 2]> {
        if self.surface_lost || self.asked != size || self.swapchain.as_ref().is_none_or(|swapchain| swapchain.stale) {
            let old = self.swapchain.take();
            self.asked = size;
            // Skipped frames never finish, so while they last this is what destroys retired resources.
            gpu.wait_idle()?;
            if !size.contains(&0) {
                let made = self.make_swapchain(gpu, frames_in_flight, old);
                self.swapchain = self.survive_loss(made)?.flatten();
            }
        }
        let area = self.swapchain.as_ref().map(|swapchain| picture_area(self.viewport, swapchain.size));
        Ok(area.map_or([0; 2], |area| [area.extent.width, area.extent.height]))
    }

    fn make_swapchain(
        &mut self,
        gpu: &Arc<Gpu>,
        frames_in_flight: usize,
        mut old: Option<Swapchain>,
    ) -> Result<Option<Swapchain>> {
        if self.surface_lost {
            // A window has one swapchain at a time, and that of another surface cannot hand over.
            old = None;
            self.surface = self.surface.renew()?;
            self.surface_lost = false;
        }
        Swapchain::new(gpu, &self.surface, self.format, self.asked, self.vsync, frames_in_flight, old)
    }

    /// Waits for the composition in `slot`. Returns how long the device took over it, if there was one.
    pub(super) fn wait_for(&mut self, slot: usize) -> Result<Option<Duration>> {
        let Composition { submission, timer } = &mut self.compositions[slot];
        Ok(if submission.wait()? { timer.read().map(|[_, time]| time) } else { None })
    }

    /// Acquires an image, and presents `canvas` in it with the overlay above. The slot's last composition must have finished.
    fn compose(
        &mut self,
        queue: &mut Queue,
        slot: usize,
        pass: &OutputPass,
        canvas: &Canvas,
        overlay: impl FnOnce(Overlay),
    ) -> Result<()> {
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        let Some(target) = swapchain.acquire(slot)? else { return Ok(()) };
        let size = swapchain.size;
        let origin = picture_area(self.viewport, size).offset;
        let Composition { submission, timer } = &mut self.compositions[slot];
        let submitted = submission.submit(queue, Some(target.semaphores), |commands| {
            timer.mark(commands, 0);
            commands.reuse(target.image, Swapchain::RANGE, Use::Present, Use::ColorTarget);
            let overlay = || overlay(Overlay { command_buffer: commands.raw(), extent: gpu::area(size).extent });
            pass.record_within(commands, canvas, (target.view, size), origin, overlay);
            commands.transition(target.image, Swapchain::RANGE, Use::ColorTarget, Use::Present);
            timer.mark(commands, 1);
        });
        // An image that was acquired and not presented would be missing for good.
        submitted.inspect_err(|_| swapchain.stale = true)?;
        swapchain.present(queue, target)
    }

    /// A lost surface costs a frame, and is replaced before the next.
    fn survive_loss<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        if let Err(Error::Vulkan { result: vk::Result::ERROR_SURFACE_LOST_KHR, .. }) = result {
            self.surface_lost = true;
            return Ok(None);
        }
        result.map(Some)
    }
}

/// The part of `viewport` that lies in a window of this size; one pixel at least.
fn picture_area(viewport: Option<vk::Rect2D>, [width, height]: [u32; 2]) -> vk::Rect2D {
    let Some(vk::Rect2D { offset, extent }) = viewport else { return gpu::area([width, height]) };
    let clip = |start: i32, length: u32, side: u32| {
        let start = u32::try_from(start).unwrap_or(0).min(side.saturating_sub(1));
        (start as i32, length.min(side - start).max(1))
    };
    let (x, width) = clip(offset.x, extent.width, width);
    let (y, height) = clip(offset.y, extent.height, height);
    gpu::area([width, height]).offset(vk::Offset2D { x, y })
}

fn no_window() -> Error {
    Error::Invalid("an overlay needs a window".to_owned())
}

impl Renderer {
    /// Opens a device to draw to `window`, whose size in physical pixels is that of `options`.
    ///
    /// When a swapchain cannot be made, [`begin`](Self::begin) says why, and the next call tries again.
    ///
    /// # Errors
    /// As [`offscreen`](Self::offscreen), and when no device can draw to this window.
    pub fn for_window(window: Arc<dyn Window>, options: &RendererOptions) -> Result<Self> {
        let instance = Arc::new(Instance::new(options.validate, &gpu::surface_extensions(&*window)?)?);
        let surface = Surface::new(instance.clone(), window)?;
        let queue =
            gpu::open_device(&instance, &options.device, Some(&|device, family| surface.supports(device, family)))?;
        let format = surface.format(&queue.gpu)?;
        let composition = |_| Ok(Composition { submission: Submission::new(&queue)?, timer: Timer::new(&queue)? });
        let presenter = Presenter {
            swapchain: None,
            surface,
            surface_lost: false,
            format,
            vsync: options.vsync,
            asked: [0; 2],
            viewport: None,
            compositions: (0..options.frames_in_flight).map(composition).collect::<Result<_>>()?,
        };
        Ok(Self { window: Some(presenter), ..Self::on_queue(queue, &instance, options)? })
    }

    /// Keeps the picture to a part of the window, in physical pixels, from the next frame on, which leaves room for an
    /// overlay's panels. The rest is black. `None`, the default, is the whole window. Offscreen it has no effect.
    pub fn set_viewport(&mut self, viewport: Option<vk::Rect2D>) {
        if let Some(window) = &mut self.window {
            window.viewport = viewport;
        }
    }

    /// Shows the last frame's picture again under a new overlay, for an interface that changes over a scene that does
    /// not. It waits for that frame. `overlay` is not called when there is no picture of the present size to show.
    ///
    /// # Errors
    /// [`Error::Invalid`] without a window; or when memory runs out or the device is lost.
    pub fn repeat_with_overlay(&mut self, overlay: impl FnOnce(Overlay)) -> Result<()> {
        self.wait()?;
        let size = self.target_size()?;
        let window = self.window.as_mut().ok_or_else(no_window)?;
        let Some((canvas, finish)) = self.drawn.as_ref().filter(|(canvas, _)| canvas.size() == size) else {
            return Ok(());
        };
        let pass = self.output.pass(finish.opaque(), window.format.format)?;
        // The newest slot is the last to be used again, so overlays still finish in the order of their calls.
        let slot = (self.drawer.next_slot() + self.slots.len() - 1) % self.slots.len();
        let shown = window.compose(&mut self.queue, slot, &pass, canvas, overlay);
        window.survive_loss(shown).map(drop)
    }

    /// What an overlay draws into; `None` without a window.
    pub fn overlay_target(&self) -> Option<OverlayTarget> {
        let format = self.window.as_ref()?.format.format;
        Some(OverlayTarget {
            queue: self.queue.raw,
            queue_family: self.queue.family,
            format,
            is_srgb: super::output::is_srgb(format),
            frames_in_flight: self.slots.len(),
        })
    }
}

impl Frame<'_> {
    /// As [`draw`](Self::draw), and lets `overlay` record over the picture. It is not called for a frame that is
    /// skipped because the window has no area, is being resized or has lost its surface.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), and [`Error::Invalid`] without a window.
    pub fn draw_with_overlay(mut self, overlay: impl FnOnce(Overlay)) -> Result<()> {
        let mut window = self.renderer.window.take().ok_or_else(no_window)?;
        let drawn = self.present(&mut window, overlay);
        let result = window.survive_loss(drawn).map(drop);
        self.renderer.window = Some(window);
        result
    }

    fn present(&mut self, window: &mut Presenter, overlay: impl FnOnce(Overlay)) -> Result<()> {
        if window.swapchain.is_none() {
            return Ok(());
        }
        let (passes, canvas, finish) = self.ready()?;
        let Renderer { drawer, queue, slots, output, picture, sky, .. } = &mut *self.renderer;
        let pass = output.pass(finish.opaque(), window.format.format)?;
        passes.submit(drawer, queue, &mut slots[self.slot], (&canvas, sky.as_ref()), None, |_| {})?;
        if let Some(picture) = picture {
            picture.current = false;
        }
        self.keep(canvas, finish);

        let Renderer { drawer, queue, drawn, .. } = &mut *self.renderer;
        let Some((canvas, _)) = drawn else { return Ok(()) };
        let mut recording = Duration::ZERO;
        window.compose(queue, self.slot, &pass, canvas, |target| {
            let started = Instant::now();
            overlay(target);
            recording = started.elapsed();
        })?;
        let waiting = drawer.lap().saturating_sub(recording);
        drawer.stats.cpu.wait += waiting;
        drawer.stats.cpu.record += recording;
        Ok(())
    }
}
