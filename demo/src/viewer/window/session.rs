//! One open window: its renderer, its interface and the timing of its frames.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use egui::{Pos2, RawInput, Rect, Vec2, ViewportId};
use rigwork_vulkan::{Overlay, Renderer, Settings};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window, WindowId};

use super::painter::Painter;
use super::recovery::Recovery;
use super::redraw::{Activity, Redraw};
use crate::Result;
use crate::flags::{DrawingFlags, close_renderer};
use crate::output::{self, FrameTimes};
use crate::viewer::state::{OnFrame, Viewer};
use crate::viewer::ui::Interface;

/// After a stall, animation goes on from where it was and does not leap.
const LONGEST_STEP: Duration = Duration::from_millis(500);
/// Not every system says when a window is restored, so a hidden one is looked at this often.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(250);
/// Every Vulkan device takes images of this size.
const LARGEST_TEXTURE: usize = 4096;

pub struct Session {
    // Declared before the renderer, whose device it uses until it is dropped.
    painter: Painter,
    renderer: Renderer,
    input: egui_winit::State,
    window: Arc<Window>,
    interface: Interface,
    redraw: Redraw,
    recovery: Recovery,
    /// The picture's width and height in pixels.
    picture_size: glam::Vec2,
    title: String,
    frames_left: Option<u32>,
    /// The shortest time between frames, for displays that do not hold us to their own rate.
    period: Duration,
    opened: Instant,
    last_frame: Instant,
    /// `None` while nothing changes.
    next_frame: Option<Instant>,
    was_moving: bool,
    is_covered: bool,
}

impl Session {
    pub fn open(events: &ActiveEventLoop, flags: &DrawingFlags, frames: Option<u32>) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("Rigwork")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_inner_size(fitting_size(events, flags.picture.size));
        let window = events.create_window(attributes).map_err(|error| format!("cannot open a window: {error}"))?;
        let window = Arc::new(window);
        let renderer = Renderer::for_window(window.clone(), &flags.device.options(window.inner_size().into()))?;
        let context = egui::Context::default();
        let scale = window.scale_factor() as f32;
        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Ok(Self {
            painter: Painter::new(&renderer)?,
            renderer,
            interface: Interface::new(&context),
            input: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, Some(LARGEST_TEXTURE)),
            window,
            redraw: Redraw::default(),
            recovery: Recovery::new(frames.is_some()),
            picture_size: glam::Vec2::ONE,
            title: String::new(),
            frames_left: frames,
            // Nine tenths of the display's period, so that one with a rate of its own is never missed.
            period: Duration::from_secs(900) / millihertz.unwrap_or(0).max(60_000),
            opened: Instant::now(),
            last_frame: Instant::now(),
            next_frame: Some(Instant::now()),
            was_moving: false,
            is_covered: false,
        })
    }

    pub fn owns(&self, window: WindowId) -> bool {
        self.window.id() == window
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::Resized(size) => self.renderer.resize(size.width, size.height),
            WindowEvent::Occluded(is_covered) => self.is_covered = *is_covered,
            _ => {}
        }
        if self.input.on_window_event(&self.window, event).repaint {
            self.draw_soon();
        }
    }

    pub fn draw_soon(&mut self) {
        self.next_frame = Some(self.last_frame + self.period);
    }

    fn is_hidden(&self) -> bool {
        self.is_covered || self.renderer.size().contains(&0) || self.window.is_minimized() == Some(true)
    }

    /// Looks after the files and asks for a frame if one is due. Returns when to be called again at the latest.
    pub fn idle(&mut self, viewer: &mut Viewer) -> Result<Option<Instant>> {
        if viewer.poll_files(|model| Ok(self.renderer.resources_mut().upload(model)?))? {
            self.draw_soon();
        }
        let now = Instant::now();
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            self.window.request_redraw();
        }
        Ok(self.next_frame.into_iter().chain(viewer.files.as_ref().map(|files| files.next_poll())).min())
    }

    /// Fails only when the viewer cannot go on.
    pub fn draw(&mut self, viewer: &mut Viewer, script: Option<&mut OnFrame<'_>>) -> Result<()> {
        let Err(failure) = self.try_to_draw(viewer, script) else { return Ok(()) };
        self.next_frame = Some(Instant::now() + self.recovery.pause_after(failure)?);
        self.was_moving = false;
        self.redraw.forget();
        Ok(())
    }

    fn try_to_draw(&mut self, viewer: &mut Viewer, script: Option<&mut OnFrame<'_>>) -> Result<()> {
        let now = Instant::now();
        if self.is_hidden() {
            self.was_moving = false;
            self.next_frame = Some(now + HIDDEN_INTERVAL);
            return Ok(());
        }
        let since_last = now - mem::replace(&mut self.last_frame, now);
        let step = if self.was_moving { since_last.min(LONGEST_STEP) } else { self.period }.as_secs_f32();
        let is_playing = viewer.advance(step, script)?;
        let advance = now.elapsed();
        if viewer.is_done {
            return Ok(());
        }

        let repaint_delay = self.run_interface(viewer, step)?;
        let is_moving = is_playing || viewer.camera.is_moving();
        viewer.camera.allow_lod_fades(is_moving);
        let is_counting = self.frames_left.is_some() && viewer.is_ready();
        let is_dragging =
            self.input.egui_ctx().input(|input| input.pointer.any_down() && input.pointer.is_decidedly_dragging());
        let activity = Activity { is_moving, is_dragging, is_for_the_record: is_counting || viewer.wants_screenshot };
        viewer.has_scene_changed |= viewer.click.is_some();
        let was_shown = match self.redraw.plan(viewer, activity) {
            Some(settings) => {
                let was_shown = self.present(viewer, settings)?;
                viewer.meter.record(self.renderer.stats(), advance, self.was_moving.then_some(since_last));
                was_shown
            }
            None => {
                let was_shown = self.repeat()?;
                viewer.meter.rest(self.renderer.stats());
                was_shown
            }
        };
        self.redraw.learn_from(self.renderer.stats());
        if was_shown {
            self.recovery.succeed();
            self.finish_frame(viewer);
        } else {
            self.redraw.forget()
        }
        self.was_moving = is_moving;
        let is_urgent = is_moving || is_counting || !was_shown || viewer.meter.is_behind();
        self.next_frame = now.checked_add(if is_urgent { self.period } else { repaint_delay.max(self.period) });
        Ok(())
    }

    /// egui-winit's own way asks the system for the window's size, which panics once another program has destroyed it.
    fn take_input(&mut self) -> RawInput {
        let scale = egui_winit::pixels_per_point(self.input.egui_ctx(), &self.window);
        let size = Vec2::from(self.renderer.size().map(|side| side as f32)) / scale;
        RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.opened.elapsed().as_secs_f64()),
            ..self.input.egui_input_mut().take()
        }
    }

    /// Returns how long the interface can do without another frame.
    fn run_interface(&mut self, viewer: &mut Viewer, step: f32) -> Result<Duration> {
        let input = self.take_input();
        let context = self.input.egui_ctx().clone();
        let mut picture = Rect::ZERO;
        let mut output = context.run_ui(input, |ui| picture = self.interface.show(ui, viewer, step));
        let scale = output.pixels_per_point;
        self.input.handle_platform_output(&self.window, output.platform_output);
        let viewport = in_pixels(picture * scale);
        self.renderer.set_viewport(Some(viewport));
        self.picture_size = glam::uvec2(viewport.extent.width, viewport.extent.height).as_vec2();
        let primitives = context.tessellate(output.shapes, scale);
        self.painter.prepare(&mut self.renderer, &mut output.textures_delta, primitives, scale)?;
        Ok(output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay))
    }

    /// Returns whether the window took the frame.
    fn present(&mut self, viewer: &mut Viewer, settings: Settings) -> Result<bool> {
        *self.renderer.settings_mut() = settings;
        let mut frame = self.renderer.begin(&viewer.world.scene, &mut viewer.camera.view)?;
        if let Some(share) = viewer.click {
            frame.pick((share * self.picture_size).as_uvec2().into());
        }
        viewer.world.animators.write_recipes(frame.recipes());
        viewer.world.animators.evaluate(frame.poses());
        let mut painted = None;
        frame.draw_with_overlay(|overlay| painted = Some(paint(&mut self.painter, &self.window, overlay)))?;
        let was_shown = painted.transpose()?.is_some();
        if was_shown && viewer.click.take().is_some() {
            viewer.world.select(self.renderer.picked(&viewer.world.scene)?);
        }
        Ok(was_shown)
    }

    /// As [`present`](Self::present), with the last picture under the new interface.
    fn repeat(&mut self) -> Result<bool> {
        let mut painted = None;
        self.renderer.repeat_with_overlay(|overlay| painted = Some(paint(&mut self.painter, &self.window, overlay)))?;
        Ok(painted.transpose()?.is_some())
    }

    fn finish_frame(&mut self, viewer: &mut Viewer) {
        if mem::take(&mut viewer.wants_screenshot) {
            viewer.save_screenshot(self.renderer.read_picture().map_err(Into::into));
        }
        if mem::take(&mut viewer.wants_fullscreen_toggled) {
            self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        if self.title != viewer.title {
            self.title.clone_from(&viewer.title);
            self.window.set_title(&format!("{} - Rigwork", output::printable(&self.title)));
        }
        if let Some(left) = self.frames_left.as_mut().filter(|_| viewer.is_ready()) {
            *left = left.saturating_sub(1);
            viewer.is_done |= *left == 0;
        }
    }

    /// Returns the last frame's statistics as JSON, unless validation had anything to say.
    pub fn close(self, viewer: &Viewer) -> Result<String> {
        let Self { painter, mut renderer, .. } = self;
        let waited = renderer.wait();
        drop(painter);
        let stats = output::stats_json(renderer.stats(), &FrameTimes::new(renderer.stats(), viewer.meter.advance), &[]);
        close_renderer(renderer)?;
        Ok(waited.map(|()| stats)?)
    }
}

/// The frame is presented next. Told so, Wayland asks for no more while the window cannot be seen, where presenting would block.
fn paint(painter: &mut Painter, window: &Window, overlay: Overlay) -> Result<()> {
    window.pre_present_notify();
    painter.paint(overlay)
}

/// `size` in points, so that the window is as large on a dense display, or as much of that as the display holds.
fn fitting_size(events: &ActiveEventLoop, size: [u32; 2]) -> LogicalSize<u32> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
    match room.filter(|room| room.width > 1 && room.height > 1) {
        Some(room) => LogicalSize::new(size[0].min(room.width), size[1].min(room.height)),
        None => size.into(),
    }
}

fn in_pixels(area: Rect) -> vk::Rect2D {
    let min = area.min.floor();
    let max = area.max.ceil();
    vk::Rect2D {
        offset: vk::Offset2D { x: min.x as i32, y: min.y as i32 },
        extent: vk::Extent2D { width: (max.x - min.x) as u32, height: (max.y - min.y) as u32 },
    }
}
