//! Headings, rows and cards.

use egui::{
    Align, Align2, Area, Context, Id, Label, Layout, Pos2, Rect, Response, RichText, ScrollArea, Sense, Ui, Vec2, vec2,
};

use super::{Icon, icon_button, paint_text, theme};

pub const ROW_HEIGHT: f32 = 24.0;
const LABEL_WIDTH: f32 = 96.0;

/// Starts a section. `action` names a link at its right end, and the result says whether that was clicked.
pub fn heading(ui: &mut Ui, title: &str, action: Option<&str>) -> bool {
    ui.add_space(10.0);
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), 20.0));
    paint_text(ui, row, Align2::LEFT_CENTER, title, theme::BODY, theme::BRIGHT);
    action.is_some_and(|action| {
        let taken = paint_text(ui, row, Align2::RIGHT_CENTER, action, theme::SMALL, theme::ACCENT);
        let link = ui.interact(taken.expand(4.0), ui.id().with(action), Sense::click());
        link.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
    })
}

/// A sentence in small print.
pub fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().color(theme::MUTED)).wrap());
}

/// A value that can only be read.
pub fn fact(ui: &mut Ui, label: &str, value: &str) {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), 16.0));
    let taken = paint_text(ui, row, Align2::LEFT_CENTER, label, theme::SMALL, theme::MUTED);
    paint_text(ui, row.with_min_x(taken.right() + 12.0), Align2::RIGHT_CENTER, value, theme::SMALL, theme::TEXT);
}

/// A control, to the right of its label.
pub fn labelled<T>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let width = LABEL_WIDTH.max(ui.available_width() * 0.36);
        let (room, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::hover());
        if paint_text(ui, room, Align2::LEFT_CENTER, label, theme::BODY, theme::MUTED).width() > width - 16.0 {
            response.on_hover_text(label);
        }
        ui.push_id(label, control).inner
    });
    row.inner
}

/// The background of one row of a list, and the area inside its margins.
pub fn list_row(ui: &mut Ui, height: f32, is_chosen: bool) -> (Rect, Response) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    if is_chosen || response.contains_pointer() {
        ui.painter().rect_filled(row, theme::ROUNDING, if is_chosen { theme::CHOSEN } else { theme::CONTROL });
    }
    (row.shrink2(vec2(8.0, 0.0)), response)
}

/// A scrolling list that lays out only the rows in view, and scrolls to `reveal` if that is not one of them.
pub fn list_rows(
    ui: &mut Ui,
    area: ScrollArea,
    (count, height): (usize, f32),
    reveal: Option<usize>,
    mut row: impl FnMut(&mut Ui, usize),
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.min_scrolled_height(0.0).show_rows(ui, height, count, |ui, rows| {
            if let Some(index) = reveal {
                let top = ui.cursor().min + Vec2::Y * (index as f32 - rows.start as f32) * height;
                ui.scroll_to_rect(Rect::from_min_size(top, Vec2::splat(height)).expand2(Vec2::Y * height), None);
            }
            for index in rows {
                ui.push_id(index, |ui| row(ui, index));
            }
        });
    });
}

/// Floats over the picture, with its `corner` at `position`.
pub fn card(
    context: &Context,
    name: &str,
    (corner, position): (Align2, Pos2),
    width: f32,
    contents: impl FnOnce(&mut Ui),
) {
    Area::new(Id::new(name)).pivot(corner).fixed_pos(position).fade_in(false).show(context, |ui| {
        theme::floating(12).show(ui, |ui| {
            ui.set_width(width);
            contents(ui);
        });
    });
}

/// A dialog's first row. Returns whether its cross was clicked.
pub fn dialog_title(ui: &mut Ui, title: &str) -> bool {
    let row = ui.horizontal(|ui| {
        ui.label(RichText::new(title).heading().color(theme::BRIGHT));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| icon_button(ui, Icon::CLOSE, "", false).clicked())
            .inner
    });
    row.inner
}
