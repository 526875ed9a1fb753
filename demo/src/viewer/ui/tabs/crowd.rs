//! The Crowd tab: how many instances there are, and their levels of detail.

use egui::{Button, Color32, Ui, Vec2};

use super::scene::triangles_in;
use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, Scale};

const MOST_INSTANCES: f32 = 10_000.0;
/// The slider ends before a crowd has this many triangles at full detail, which would freeze a desktop.
const MOST_TRIANGLES: f32 = 2e8;
const GENERATED_LEVELS: u32 = 4;
/// As the renderer tints the levels.
const LEVEL_COLORS: [Color32; 6] = [
    Color32::from_rgb(110, 220, 110),
    Color32::from_rgb(100, 220, 220),
    Color32::from_rgb(110, 140, 250),
    Color32::from_rgb(205, 115, 235),
    Color32::from_rgb(240, 105, 105),
    Color32::from_rgb(235, 220, 100),
];

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(instance) = viewer.world.instance() else { return };
    let layout = instance.nodes().layout();
    let assets = instance.assets();
    let part_count = layout.parts(0).len();
    let triangles: Vec<_> = (0..layout.level_count()).map(|level| triangles_in(layout.parts(level), &assets)).collect();

    kit::heading(ui, "Crowd", None);
    if viewer.files.is_some() {
        size(ui, viewer, triangles[0]);
    } else {
        kit::note(ui, "The script decides what is in the scene.");
    }
    kit::fact(ui, "In view", &kit::counted(viewer.meter.stats.visible as u64, "instance"));
    kit::fact(ui, "Drawn in", &kit::counted(viewer.meter.stats.draw_calls as u64, "draw"));
    let can_merge = viewer.document().is_some_and(|document| !document.request.flags.loading.merge_static);
    if can_merge && part_count > 1 && reload_button(ui, viewer, "Merge static nodes") {
        viewer.reload(|request| request.flags.loading.merge_static = true);
    }

    kit::heading(ui, "Levels of detail", None);
    if triangles.len() > 1 {
        levels(ui, viewer, &triangles);
        return;
    }
    let is_generated =
        viewer.document().map(|document| document.request.flags.loading.lods.is_some_and(|count| count > 1));
    kit::note(
        ui,
        if is_generated == Some(true) {
            "This model is too simple for coarser levels."
        } else {
            "This model has one level."
        },
    );
    if is_generated == Some(false) && reload_button(ui, viewer, "Generate levels") {
        viewer.reload(|request| request.flags.loading.lods = Some(GENERATED_LEVELS));
    }
}

/// A second click would only start the work over.
fn reload_button(ui: &mut Ui, viewer: &Viewer, text: &str) -> bool {
    let is_loading = viewer.files.as_ref().is_some_and(|files| files.loading().is_some());
    ui.add_enabled(!is_loading, Button::new(text)).clicked()
}

fn size(ui: &mut Ui, viewer: &mut Viewer, triangles: u64) {
    let mut count = viewer.world.scene.len() as f32;
    let scale = Scale::Logarithmic(1.0, (MOST_TRIANGLES / triangles as f32).clamp(4.0, MOST_INSTANCES), 1.0);
    if kit::slider(ui, "Instances", &mut count, scale, |count| kit::grouped(count as u64)) {
        viewer.set_crowd_size(count as u32);
    }
}

fn levels(ui: &mut Ui, viewer: &mut Viewer, triangles: &[u64]) {
    let lod = &mut viewer.camera.view.lod;
    let forced = (0..triangles.len()).map(|level| (Some(level), format!("Always level {level}")));
    let options: Vec<_> = [(None, "By size on screen".to_owned())].into_iter().chain(forced).collect();
    kit::choice(ui, "Level", &mut lod.forced_level, &options);
    ui.add_enabled_ui(lod.forced_level.is_none(), |ui| {
        kit::slider(ui, "Bias", &mut lod.bias, Scale::Linear(-4.0, 4.0, 0.25), |bias| format!("{bias:+.2}"));
    });
    kit::switch(ui, "Tint by level", &mut viewer.settings.lod_tint);
    ui.add_space(4.0);
    for (level, &triangles) in triangles.iter().enumerate() {
        let visible = viewer.meter.stats.visible_by_lod.get(level).map_or(0, |&count| count as u64);
        let (row, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 20.0), egui::Sense::hover());
        ui.painter().circle_filled(row.left_center() + Vec2::X * 5.0, 4.0, LEVEL_COLORS[level % LEVEL_COLORS.len()]);
        let detail = format!("{}  ·  {} in view", kit::counted(triangles, "triangle"), kit::grouped(visible));
        kit::paint_entry(ui, row.with_min_x(row.left() + 18.0), &format!("Level {level}"), &detail);
    }
}
