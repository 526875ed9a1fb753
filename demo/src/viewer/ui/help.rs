//! The sheet of gestures and keys.

use egui::{Align2, Context, Id, Modal, ScrollArea, Ui, vec2};

use super::actions::GROUPS;
use super::kit::{self, theme};

const COLUMN_WIDTH: f32 = 270.0;
const GESTURES: [(&str, &str); 6] = [
    ("Drag", "Orbit"),
    ("Right-drag", "Pan; or drag with Shift"),
    ("Scroll", "Zoom toward the pointer"),
    ("Click", "Select a node"),
    ("Double-click", "Orbit around that point"),
    ("Drop a file", "Open it, or add its clips"),
];

/// Returns whether it stays open.
pub fn show(context: &Context) -> bool {
    let room = context.content_rect().size() - vec2(80.0, 120.0);
    let count = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 3);
    let sheet = Modal::new(Id::new("help")).frame(theme::floating(22)).show(context, |ui| {
        ui.set_width(COLUMN_WIDTH * count as f32);
        let is_closed = kit::dialog_title(ui, "Mouse and keys");
        ScrollArea::vertical()
            .max_height(room.y)
            .min_scrolled_height(room.y)
            .show(ui, |ui| ui.columns(count, sections));
        is_closed
    });
    !(sheet.inner || sheet.should_close())
}

fn sections(columns: &mut [Ui]) {
    kit::heading(&mut columns[0], "Mouse", None);
    for (gesture, text) in GESTURES {
        entry(&mut columns[0], gesture, text);
    }
    for (index, (title, bindings)) in GROUPS.iter().enumerate() {
        let ui = &mut columns[index * columns.len() / GROUPS.len()];
        kit::heading(ui, title, None);
        for (action, keys, text) in *bindings {
            entry(ui, &keys.iter().map(|&key| action.key_name(key)).collect::<Vec<_>>().join("  or  "), text);
        }
    }
}

fn entry(ui: &mut Ui, keys: &str, text: &str) {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), 20.0));
    let (left, right) = row.split_left_right_at_x(row.left() + 92.0);
    let backing = ui.painter().add(egui::Shape::Noop);
    let cap = kit::paint_text(ui, left.shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, keys, theme::SMALL, theme::BRIGHT);
    ui.painter().set(backing, egui::Shape::rect_filled(cap.expand2(vec2(6.0, 3.0)), 4, theme::CONTROL));
    kit::paint_text(ui, right, Align2::LEFT_CENTER, text, theme::BODY, theme::MUTED);
}
