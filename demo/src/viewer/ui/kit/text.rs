//! Names and numbers as people read them.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Rect, Ui};

use super::theme;
use crate::output;

/// No row is wide enough for more, and a file may hold a name of any length.
const LONGEST_NAME: usize = 200;

/// A name from a file made fit to show, or the like of "Node 3" when it is empty.
pub fn name_or(name: &str, kind: &str, index: usize) -> String {
    match name.trim() {
        "" => format!("{kind} {index}"),
        name => output::printable(&name[..name.floor_char_boundary(LONGEST_NAME)]),
    }
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn megabytes(bytes: u64) -> String {
    if bytes < 100_000 { format!("{} kB", bytes.div_ceil(1000)) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

/// Paints one line within `room`, cut short if need be. Returns the area that it took.
pub fn paint_text(ui: &Ui, room: Rect, align: Align2, text: &str, font: FontId, color: Color32) -> Rect {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, color);
    job.wrap = TextWrapping::truncate_at_width(room.width().max(0.0));
    let galley = ui.painter().layout_job(job);
    let taken = align.align_size_within_rect(galley.size(), room);
    ui.painter().galley(taken.min, galley, color);
    taken
}

/// Paints a name, and a detail in small print at the right.
pub fn paint_entry(ui: &Ui, room: Rect, name: &str, detail: &str) {
    let taken = paint_text(ui, room, Align2::RIGHT_CENTER, detail, theme::SMALL, theme::MUTED);
    paint_text(ui, room.with_max_x(taken.left() - 8.0), Align2::LEFT_CENTER, name, theme::BODY, theme::TEXT);
}
