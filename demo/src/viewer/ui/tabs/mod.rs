//! The side panel, with one file for each of its tabs.

mod animation;
mod crowd;
mod display;
mod graph;
mod materials;
mod scene;
mod thumbnails;
mod tree;

use egui::{Align2, Panel, ScrollArea, Sense, Ui, vec2};
use rigwork_scene::{ModelInstance, Stamp};

pub use self::display::CHANNELS;
pub use self::tree::joints;
use super::Action;
use super::kit::{self, theme};
use super::texture::TextureDialog;
use crate::viewer::state::Viewer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tab {
    Scene,
    Materials,
    Animation,
    Crowd,
    Display,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Scene, "Scene"),
    (Tab::Materials, "Materials"),
    (Tab::Animation, "Animation"),
    (Tab::Crowd, "Crowd"),
    (Tab::Display, "Display"),
];

#[derive(Default)]
pub struct Sidebar {
    /// `None` until there is a model to choose the first tab by.
    tab: Option<Tab>,
    /// What the tabs' memory is about.
    model: Option<Stamp>,
    had_graph: bool,
    scene: scene::SceneTab,
    materials: materials::MaterialsTab,
    animation: animation::AnimationTab,
}

impl Sidebar {
    pub fn show_warnings(&mut self) {
        self.tab = Some(Tab::Scene);
        self.scene.hides_warnings = false;
    }

    pub fn search_clips(&mut self) {
        self.tab = Some(Tab::Animation);
        self.animation.wants_search = true;
    }

    /// The texture that was just clicked, if any.
    pub fn take_opened_texture(&mut self) -> Option<TextureDialog> {
        self.materials.opened.take()
    }

    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer, pending: &mut Vec<Action>) {
        let model = viewer.world.instance().map(ModelInstance::model_key);
        if self.model != model {
            let is_playing = viewer.playback.is_running(&viewer.world);
            let tab = self.tab.or(Some(if is_playing { Tab::Animation } else { Tab::Scene }));
            let wants_search = self.animation.wants_search;
            *self = Self { tab, model, had_graph: self.had_graph, ..Self::default() };
            self.animation.wants_search = wants_search;
        }
        // A graph that starts is shown at once.
        let has_graph = viewer.world.graph().is_some();
        if has_graph && !self.had_graph {
            self.tab = Some(Tab::Animation);
        }
        self.had_graph = has_graph;
        let panel = Panel::right("sidebar").frame(theme::docked(theme::PANEL, 14, 0));
        panel.default_size(330.0).size_range(310.0..=560.0).show(ui, |ui| {
            self.strip(ui);
            let scrolling = ScrollArea::vertical().auto_shrink(false);
            match self.tab.unwrap_or(Tab::Scene) {
                Tab::Scene => self.scene.show(ui, viewer),
                Tab::Materials => self.materials.show(ui, viewer),
                Tab::Animation => match viewer.world.graph().cloned() {
                    Some(graph) => _ = scrolling.id_salt("graph").show(ui, |ui| graph::show(ui, viewer, &graph)),
                    None => self.animation.show(ui, viewer, pending),
                },
                Tab::Crowd => _ = scrolling.id_salt("crowd").show(ui, |ui| crowd::show(ui, viewer)),
                Tab::Display => _ = scrolling.id_salt("display").show(ui, |ui| display::show(ui, viewer)),
            }
            ui.take_available_space();
        });
    }

    fn strip(&mut self, ui: &mut Ui) {
        let (_, strip) = ui.allocate_space(vec2(ui.available_width(), 40.0));
        ui.painter().hline(strip.x_range(), strip.bottom(), (1.0, theme::LINE));
        let widths =
            TABS.map(|(_, name)| ui.painter().layout_no_wrap(name.to_owned(), theme::BODY, theme::TEXT).size().x);
        let gap = (strip.width() - widths.iter().sum::<f32>()) / (TABS.len() - 1) as f32;
        let mut left = strip.left() - gap / 2.0;
        for ((tab, name), width) in TABS.into_iter().zip(widths) {
            let room = strip.with_min_x(left).with_max_x(left + width + gap);
            let response = ui.interact(room, ui.id().with(name), Sense::click());
            self.tab = response.clicked().then_some(tab).or(self.tab);
            let is_chosen = self.tab.unwrap_or(Tab::Scene) == tab;
            let color = if is_chosen || response.hovered() { theme::BRIGHT } else { theme::MUTED };
            let taken = kit::paint_text(ui, room, Align2::CENTER_CENTER, name, theme::BODY, color);
            if is_chosen {
                ui.painter().hline(taken.x_range(), strip.bottom() - 1.0, (2.0, theme::ACCENT));
            }
            left = room.right();
        }
    }
}

/// A strip at the foot of a tab, for the details of what is chosen above.
fn footer(ui: &mut Ui, name: &'static str, height: f32, contents: impl FnOnce(&mut Ui)) {
    let panel = Panel::bottom(name).frame(egui::Frame::NONE).resizable(false);
    panel.exact_size(height.min(ui.available_height() * 0.6)).show(ui, |ui| ScrollArea::vertical().show(ui, contents));
}
