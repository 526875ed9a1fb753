//! The panels around the picture, and the input that they and the picture take.

mod actions;
mod bars;
mod browser;
mod gestures;
mod guides;
mod help;
mod kit;
mod overlays;
mod tabs;
mod timeline;

use egui::{Context, Rect, Ui};

use self::actions::Action;
use self::browser::Browser;
use self::gestures::Gestures;
use self::tabs::Sidebar;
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
        self.take_keys(&context);
        take_dropped_files(&context, viewer);
        self.perform_pending(&context, viewer);
        if !self.is_bare {
            bars::toolbar(ui, self, viewer);
            bars::status(ui, self, viewer);
            if self.sidebar_is_open(&context) {
                self.sidebar.show(ui, viewer);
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
        picture
    }

    fn sidebar_is_open(&self, context: &Context) -> bool {
        self.shows_sidebar.unwrap_or_else(|| context.content_rect().width() >= NARROW)
    }

    fn show_dialogs(&mut self, context: &Context, viewer: &mut Viewer) {
        if self.shows_help {
            self.shows_help = help::show(context);
        }
        if let Some(choice) = self.browser.as_mut().and_then(|browser| browser.show(context)) {
            self.browser = None;
            viewer.files.iter_mut().for_each(|files| files.add(choice.as_slice()));
        }
    }
}

fn take_dropped_files(context: &Context, viewer: &mut Viewer) {
    let paths: Vec<_> =
        context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    viewer.files.iter_mut().for_each(|files| files.add(&paths));
}
