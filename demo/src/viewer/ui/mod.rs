//! The panels around the picture, and the input that they and the picture take.

mod actions;
mod bars;
mod browser;
mod gestures;
mod guides;
mod help;
mod kit;
mod overlays;
mod questions;
mod tabs;
mod texture;
mod timeline;

use egui::{Context, Rect, Ui};

use self::actions::Action;
use self::browser::Browser;
use self::gestures::Gestures;
use self::tabs::Sidebar;
use self::texture::TextureDialog;
use super::state::Viewer;

/// In a narrower window, in points, the side panel starts closed.
const NARROW: f32 = 760.0;

/// What the interface remembers between frames, beside the viewer's own state.
#[derive(Default)]
pub struct Interface {
    sidebar: Sidebar,
    /// `None` leaves it to the window's width.
    shows_sidebar: Option<bool>,
    shows_timings: bool,
    shows_help: bool,
    /// Everything but the picture is hidden.
    is_bare: bool,
    browser: Option<Browser>,
    texture: Option<TextureDialog>,
    gestures: Gestures,
    /// Asked for by buttons during this frame.
    pending: Vec<Action>,
}

impl Interface {
    pub fn new(context: &Context) -> Self {
        kit::theme::install(context);
        Self::default()
    }

    /// Lays out one frame, `seconds` after the last. Returns the area that is left for the picture.
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer, seconds: f32) -> Rect {
        let context = ui.ctx().clone();
        // The key that raises a question must not also answer it.
        let was_asking = viewer.question.is_some();
        self.take_keys(&context, viewer);
        take_dropped_files(&context, viewer);
        self.perform_pending(&context, viewer);
        if !self.is_bare {
            bars::toolbar(ui, self, viewer);
            bars::status(ui, self, viewer);
            if self.sidebar_is_open(&context) {
                self.sidebar.show(ui, viewer, &mut self.pending);
                self.texture = self.sidebar.take_opened_texture().or(self.texture.take());
            }
            timeline::show(ui, viewer, &mut self.pending);
            self.perform_pending(&context, viewer);
        }

        let picture = ui.available_rect_before_wrap();
        let picture = picture.union(Rect::from_min_size(picture.min, egui::Vec2::splat(1.0)));
        let under_brush = self.gestures.take(&context, picture, viewer);
        viewer.camera.update(&viewer.world, picture.aspect_ratio(), seconds);
        guides::draw(&ui.painter_at(picture), picture, viewer, under_brush);
        if !self.is_bare {
            guides::compass(&ui.painter_at(picture), picture, &viewer.camera.view);
        }
        overlays::show(&context, picture, self, viewer);
        self.show_dialogs(&context, viewer);
        if was_asking {
            questions::show(&context, viewer, &mut self.pending);
        } else if viewer.question.is_some() {
            context.request_repaint();
        }
        picture
    }

    fn sidebar_is_open(&self, context: &Context) -> bool {
        self.shows_sidebar.unwrap_or_else(|| context.content_rect().width() >= NARROW)
    }

    fn has_dialog(&self, viewer: &Viewer) -> bool {
        self.browser.is_some() || self.texture.is_some() || viewer.question.is_some()
    }

    fn show_dialogs(&mut self, context: &Context, viewer: &mut Viewer) {
        if self.shows_help {
            self.shows_help = help::show(context);
        }
        let closed_texture = self.texture.take_if(|texture| !texture.show(context));
        let closed_browser = self.browser.take_if(|browser| !browser.show(context, viewer));
        if closed_texture.is_some() || closed_browser.is_some() {
            context.request_repaint();
        }
    }
}

fn take_dropped_files(context: &Context, viewer: &mut Viewer) {
    viewer.take_dropped(
        context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()),
    );
}
