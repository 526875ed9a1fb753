//! The toolbar along the top, and the status line along the bottom.

use egui::{Align, Align2, Layout, Panel, Sense, Ui};

use super::kit::{self, Icon, theme};
use super::{Action, Interface};
use crate::output;
use crate::viewer::state::{Direction, Meter, Viewer};

/// In a narrower window, in points, the tools lose their words.
const WIDE: f32 = 1100.0;

pub fn action_button(ui: &mut Ui, pending: &mut Vec<Action>, action: Action, (icon, text): (Icon, &str), is_on: bool) {
    if kit::icon_button(ui, icon, text, is_on).on_hover_text(action.hint()).clicked() {
        pending.push(action);
    }
}

pub fn toolbar(ui: &mut Ui, interface: &mut Interface, viewer: &Viewer) {
    let is_wide = ui.available_width() >= WIDE;
    Panel::top("toolbar").frame(theme::docked(theme::BAR, 8, 0)).exact_size(44.0).resizable(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            tools(ui, interface, viewer, is_wide);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| file_controls(ui, interface, viewer, is_wide));
        });
    });
}

/// From right to left.
fn tools(ui: &mut Ui, interface: &mut Interface, viewer: &Viewer, is_wide: bool) {
    let groups: [&[_]; 3] = [
        &[
            (Action::Sidebar, Icon::SIDEBAR, "", false),
            (Action::Help, Icon::HELP, "", interface.shows_help),
            (Action::Screenshot, Icon::CAMERA, "", false),
        ],
        &[
            (Action::Ground, Icon::GROUND, "Ground", viewer.settings.ground.is_some()),
            (Action::Bounds, Icon::CUBE, "Bounds", viewer.shows_bounds),
            (Action::Skeleton, Icon::BONE, "Skeleton", viewer.shows_skeleton),
            (Action::Wireframe, Icon::WIREFRAME, "Wireframe", viewer.settings.wireframe),
        ],
        &[(Action::Paint, Icon::BRUSH, "Paint", viewer.brush.is_active), (Action::Frame, Icon::FRAME, "Frame", false)],
    ];
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            divider(ui);
        }
        for &(action, icon, text, is_on) in group {
            action_button(ui, &mut interface.pending, action, (icon, if is_wide { text } else { "" }), is_on);
        }
    }
    // These two take room only once there is a history.
    let steps = [(Action::Redo, Icon::REDO, Direction::Redo), (Action::Undo, Icon::UNDO, Direction::Undo)];
    if steps.iter().any(|&(.., direction)| viewer.world.history.can_go(direction)) {
        divider(ui);
        for (action, icon, direction) in steps {
            ui.add_enabled_ui(viewer.world.history.can_go(direction), |ui| {
                action_button(ui, &mut interface.pending, action, (icon, ""), false);
            });
        }
    }
}

fn divider(ui: &mut Ui) {
    let (_, room) = ui.allocate_space(egui::vec2(13.0, 18.0));
    ui.painter().vline(room.center().x, room.y_range(), (1.0, theme::HOVERED));
}

fn file_controls(ui: &mut Ui, interface: &mut Interface, viewer: &Viewer, is_wide: bool) {
    let word = |text| if is_wide { text } else { "" };
    if let Some((position, count)) = viewer.files.as_ref().map(|files| files.position_and_count()) {
        action_button(ui, &mut interface.pending, Action::Open, (Icon::FOLDER, word("Open")), false);
        action_button(ui, &mut interface.pending, Action::Save, (Icon::SAVE, word("Save")), false);
        divider(ui);
        if count > 1 {
            action_button(ui, &mut interface.pending, Action::PreviousFile, (Icon::LEFT, ""), false);
            ui.weak(format!("{} / {count}", position + 1));
            action_button(ui, &mut interface.pending, Action::NextFile, (Icon::RIGHT, ""), false);
        }
    }
    let warnings = viewer.document().map_or(0, |document| document.model.warnings().len());
    let mut room = ui.available_rect_before_wrap().shrink2(egui::vec2(6.0, 0.0));
    room.max.x -= if warnings > 0 { 120.0 } else { 0.0 };
    let title =
        kit::paint_text(ui, room, Align2::LEFT_CENTER, &output::printable(&viewer.title), theme::TITLE, theme::BRIGHT);
    if warnings > 0 {
        let center = title.right_center() + egui::vec2(22.0, 0.0);
        Icon::WARNING.paint(ui.painter(), center, 14.0, theme::WARNING);
        let room = room.with_min_x(center.x + 13.0).with_max_x(center.x + 110.0);
        let text = kit::counted(warnings as u64, "warning");
        let taken = kit::paint_text(ui, room, Align2::LEFT_CENTER, &text, theme::SMALL, theme::WARNING);
        let badge = ui.interact(taken.with_min_x(center.x - 8.0).expand(6.0), ui.id().with("warnings"), Sense::click());
        if badge.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            interface.shows_sidebar = Some(true);
            interface.sidebar.show_warnings();
        }
    }
}

pub fn status(ui: &mut Ui, interface: &mut Interface, viewer: &Viewer) {
    Panel::bottom("status").frame(theme::docked(theme::BAR, 14, 0)).exact_size(26.0).resizable(false).show(ui, |ui| {
        let room = ui.max_rect();
        let figures =
            kit::paint_text(ui, room, Align2::RIGHT_CENTER, &figures(&viewer.meter), theme::SMALL, theme::MUTED);
        let button = ui.interact(figures.expand(4.0), ui.id().with("figures"), Sense::click());
        if button.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(Action::Timings.hint()).clicked() {
            interface.pending.push(Action::Timings);
        }
        let hint = if viewer.brush.is_active {
            "Drag on the model to paint, beside it to orbit  ·  Right-drag to pan  ·  Esc to stop painting"
        } else {
            "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  Click to select  ·  F1 for help"
        };
        kit::paint_text(
            ui,
            room.with_max_x(figures.left() - 24.0),
            Align2::LEFT_CENTER,
            hint,
            theme::SMALL,
            theme::MUTED,
        );
    });
}

fn figures(meter: &Meter) -> String {
    let mut parts =
        vec![kit::counted(meter.stats.triangles, "triangle"), kit::counted(meter.stats.draw_calls as u64, "draw")];
    for (name, steps) in meter.times.iter().flat_map(|times| [("CPU", &times.cpu), ("GPU", &times.gpu)]) {
        parts.extend(steps.last().map(|(_, total)| format!("{name} {:.1} ms", total.as_secs_f32() * 1e3)));
    }
    parts.extend(meter.frames_per_second.map(|rate| format!("{rate:.0} fps")));
    parts.join("  ·  ")
}
