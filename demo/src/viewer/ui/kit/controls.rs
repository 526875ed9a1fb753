//! Buttons, sliders, switches and menus. Each returns whether the user changed it.

use egui::{Align2, Color32, ComboBox, Response, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::{Icon, ROW_HEIGHT, labelled, paint_text, theme};

const KNOB_RADIUS: f32 = 6.0;
const VALUE_WIDTH: f32 = 44.0;

/// A flat button, lit while `is_on`. `text` may be empty.
pub fn icon_button(ui: &mut Ui, icon: Icon, text: &str, is_on: bool) -> Response {
    const SIDE: f32 = 30.0;
    let label = ui.painter().layout_no_wrap(text.to_owned(), theme::BODY, Color32::PLACEHOLDER);
    let width = if text.is_empty() { SIDE } else { SIDE + label.size().x + 9.0 };
    let (area, response) = ui.allocate_exact_size(vec2(width, SIDE), Sense::click());
    let (fill, color) = match (is_on, response.hovered()) {
        (true, _) => (theme::CHOSEN, theme::ACCENT),
        (false, true) => (theme::CONTROL, theme::BRIGHT),
        (false, false) => (Color32::TRANSPARENT, theme::TEXT),
    };
    ui.painter().rect_filled(area, theme::ROUNDING, fill);
    icon.paint(ui.painter(), area.left_center() + Vec2::X * SIDE / 2.0, 16.0, color);
    ui.painter().galley(area.left_center() + vec2(SIDE, -label.size().y / 2.0), label, color);
    response
}

/// A rail with a knob at `share` of its length. Gives the share that the pointer is holding it at.
pub fn track(ui: &mut Ui, width: f32, share: f32) -> Option<f32> {
    let (area, response) =
        ui.allocate_exact_size(vec2(width.max(4.0 * KNOB_RADIUS), ROW_HEIGHT), Sense::click_and_drag());
    let rail = area.shrink2(vec2(KNOB_RADIUS, ROW_HEIGHT / 2.0 - 2.0));
    let held = response.interact_pointer_pos().map(|at| ((at.x - rail.left()) / rail.width()).clamp(0.0, 1.0));
    let share = if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
    let knob = pos2(rail.left() + rail.width() * held.unwrap_or(share), rail.center().y);
    ui.painter().rect_filled(rail, 2, theme::RAIL);
    ui.painter().rect_filled(rail.with_max_x(knob.x), 2, theme::ACCENT);
    let is_lit = response.hovered() || held.is_some();
    ui.painter().circle_filled(knob, KNOB_RADIUS + f32::from(is_lit), if is_lit { theme::BRIGHT } else { theme::TEXT });
    held
}

/// A slider's lowest and highest value, and the step that values are rounded to.
#[derive(Clone, Copy)]
pub enum Scale {
    Linear(f32, f32, f32),
    Logarithmic(f32, f32, f32),
}

impl Scale {
    fn share_of(self, value: f32) -> f32 {
        match self {
            Self::Linear(low, high, _) => (value - low) / (high - low),
            Self::Logarithmic(low, high, _) => (value / low).ln() / (high / low).ln(),
        }
    }

    fn value_at(self, share: f32) -> f32 {
        let (value, step) = match self {
            Self::Linear(low, high, step) => (low + (high - low) * share, step),
            Self::Logarithmic(low, high, step) => (low * (high / low).powf(share), step),
        };
        // Adding zero turns a negative zero into a plain one.
        (value / step).round() * step + 0.0
    }
}

pub fn slider(ui: &mut Ui, label: &str, value: &mut f32, scale: Scale, text: impl Fn(f32) -> String) -> bool {
    labelled(ui, label, |ui| {
        let width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        let held = track(ui, width, scale.share_of(*value)).map(|share| scale.value_at(share));
        let changed = held.is_some_and(|held| std::mem::replace(value, held) != held);
        let (_, room) = ui.allocate_space(vec2(VALUE_WIDTH, ROW_HEIGHT));
        paint_text(ui, room, Align2::RIGHT_CENTER, &text(*value), theme::SMALL, theme::TEXT);
        changed
    })
}

pub fn switch(ui: &mut Ui, label: &str, is_on: &mut bool) -> bool {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    *is_on ^= response.clicked();
    let color = if response.hovered() { theme::TEXT } else { theme::MUTED };
    paint_text(ui, row.with_max_x(row.right() - 36.0), Align2::LEFT_CENTER, label, theme::BODY, color);
    let slot = Align2::RIGHT_CENTER.align_size_within_rect(vec2(30.0, 16.0), row);
    ui.painter().rect_filled(slot, 8, if *is_on { theme::ACCENT } else { theme::RAIL });
    let knob = slot.center() + Vec2::X * if *is_on { 7.0 } else { -7.0 };
    ui.painter().circle(knob, KNOB_RADIUS, if *is_on { theme::BRIGHT } else { theme::MUTED }, Stroke::NONE);
    response.clicked()
}

pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, options: &[(T, impl AsRef<str>)]) -> bool {
    let before = *value;
    labelled(ui, label, |ui| {
        let chosen = options.iter().find(|(option, _)| *option == before).map_or("Custom", |(_, name)| name.as_ref());
        let menu = ComboBox::from_id_salt("menu").width(ui.available_width()).truncate().selected_text(chosen);
        let menu = menu.icon(|ui, area, _, _| Icon::DOWN.paint(ui.painter(), area.center(), 14.0, theme::MUTED));
        menu.show_ui(ui, |ui| {
            for (option, name) in options {
                ui.selectable_value(value, *option, name.as_ref());
            }
        });
    });
    *value != before
}
