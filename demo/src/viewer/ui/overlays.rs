//! The cards that float over the picture: progress, notices, the brush and frame timings.

use std::time::{Duration, Instant};

use egui::{
    Align2, Color32, Context, Id, Label, LayerId, Order, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2,
};

use super::Interface;
use super::kit::{self, Icon, Scale, theme};
use super::tabs::CHANNELS;
use crate::output;
use crate::viewer::files::Job;
use crate::viewer::state::{Meter, Notice, NoticeKind, Viewer};

const INSET: f32 = 14.0;
/// A load that takes less shows nothing.
const PROGRESS_DELAY: Duration = Duration::from_millis(150);
/// On a software device, each step of the progress bar takes cores that the loader could use.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_NOTICE: usize = 600;
const SWATCHES: [[f32; 3]; 6] =
    [[0.8, 0.04, 0.03], [0.95, 0.5, 0.02], [0.05, 0.5, 0.1], [0.03, 0.2, 0.85], [0.01, 0.01, 0.01], [1.0, 1.0, 1.0]];

pub fn show(context: &Context, picture: Rect, interface: &Interface, viewer: &mut Viewer) {
    let inner = picture.shrink(INSET);
    if let Some(job) = viewer.files.as_ref().and_then(|files| files.loading()) {
        context.request_repaint_after(PROGRESS_INTERVAL);
        if job.started.elapsed() >= PROGRESS_DELAY {
            let anchor = if viewer.is_ready() {
                (Align2::CENTER_TOP, inner.center_top())
            } else {
                (Align2::CENTER_CENTER, inner.center())
            };
            kit::card(context, "progress", anchor, 280.0, |ui| progress(ui, job));
        }
    }
    if viewer.brush.is_active {
        kit::card(context, "brush", (Align2::LEFT_TOP, inner.left_top()), 240.0, |ui| brush(ui, viewer));
    }
    if interface.shows_timings {
        kit::card(context, "timings", (Align2::RIGHT_TOP, inner.right_top()), 210.0, |ui| timings(ui, &viewer.meter));
    }
    notices(context, inner, &mut viewer.notices.list);
    let painter = context.layer_painter(LayerId::new(Order::Middle, Id::new("captions"))).with_clip_rect(picture);
    if let Some((_, name)) = CHANNELS[1..].iter().find(|(channel, _)| *channel == viewer.settings.channel) {
        painter.text(inner.left_bottom(), Align2::LEFT_BOTTOM, name, theme::TITLE, theme::BRIGHT);
    }
    if viewer.files.is_some() && context.input(|input| !input.raw.hovered_files.is_empty()) {
        painter.rect(inner, 12, Color32::from_black_alpha(150), Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
        painter.text(
            inner.center(),
            Align2::CENTER_CENTER,
            "Drop a model, clips or a graph",
            theme::TITLE,
            theme::BRIGHT,
        );
    } else if viewer.is_ready() && viewer.world.subject.bounds.is_empty() {
        painter.text(inner.center(), Align2::CENTER_CENTER, "There is nothing to draw", theme::TITLE, theme::TEXT);
    }
}

/// How much is left cannot be known, so the bar only shows that work goes on.
fn progress(ui: &mut Ui, job: &Job) {
    const LAPS_A_SECOND: f32 = 0.7;
    /// The share of the rail that is lit.
    const RUNNER: f32 = 0.3;
    let (step, bytes) = job.progress();
    ui.add(Label::new(format!("Loading {}", output::printable(&job.request.name()))).truncate());
    let (_, room) = ui.allocate_space(vec2(ui.available_width(), 12.0));
    let rail = room.shrink2(vec2(0.0, 4.0));
    // The runner comes in from beyond the left end.
    let lap = (job.started.elapsed().as_secs_f32() * LAPS_A_SECOND).fract();
    let start = rail.left() + rail.width() * (lap * (1.0 + RUNNER) - RUNNER);
    ui.painter().rect_filled(rail, 2, theme::RAIL);
    ui.painter().rect_filled(
        rail.intersect(rail.with_min_x(start).with_max_x(start + rail.width() * RUNNER)),
        2,
        theme::ACCENT,
    );
    kit::fact(ui, &output::printable(&step), &if bytes > 0 { kit::megabytes(bytes) } else { String::new() });
}

fn notices(context: &Context, inner: Rect, list: &mut Vec<Notice>) {
    let now = Instant::now();
    list.retain(|notice| notice.until().is_none_or(|until| until > now));
    if let Some(soonest) = list.iter().filter_map(Notice::until).min() {
        context.request_repaint_after(soonest - now);
    }
    if !list.is_empty() {
        let anchor = (Align2::CENTER_BOTTOM, inner.center_bottom());
        let width = (inner.width() - 24.0).clamp(160.0, 480.0);
        kit::card(context, "notices", anchor, width, |ui| list.retain(|notice| show_notice(ui, notice)));
    }
}

/// Returns whether it stays.
fn show_notice(ui: &mut Ui, notice: &Notice) -> bool {
    let shown = &notice.text[..notice.text.floor_char_boundary(LONGEST_NOTICE)];
    let text = shown.lines().map(output::printable).collect::<Vec<_>>().join("\n");
    let NoticeKind::Failure { title } = notice.kind else {
        ui.add(Label::new(text).wrap());
        return true;
    };
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), 20.0));
    Icon::WARNING.paint(ui.painter(), row.left_center() + Vec2::X * 8.0, 15.0, theme::FAILURE);
    kit::paint_text(ui, row.with_min_x(row.left() + 24.0), Align2::LEFT_CENTER, title, theme::BODY, theme::FAILURE);
    let close = ui.interact(row.with_min_x(row.right() - 20.0), ui.id().with(&notice.text), Sense::click());
    Icon::CLOSE.paint(
        ui.painter(),
        close.rect.center(),
        16.0,
        if close.hovered() { theme::BRIGHT } else { theme::MUTED },
    );
    ui.add(Label::new(text).wrap());
    !close.clicked()
}

fn brush(ui: &mut Ui, viewer: &mut Viewer) {
    ui.add_space(-10.0);
    let is_painted = viewer.world.painted_instances().next().is_some();
    if kit::heading(ui, "Vertex paint", is_painted.then_some("Clear")) {
        viewer.edit(|_, world| world.clear_paint());
    }
    let brush = &mut viewer.brush;
    ui.horizontal(|ui| {
        for color in SWATCHES {
            let (room, swatch) = ui.allocate_exact_size(Vec2::splat(24.0), Sense::click());
            ui.painter().circle(
                room.center(),
                9.0,
                egui::Rgba::from_rgb(color[0], color[1], color[2]),
                (1.0, theme::RAIL),
            );
            if brush.color == color {
                ui.painter().circle_stroke(room.center(), 12.0, (1.5, theme::BRIGHT));
            } else if swatch.clicked() {
                brush.color = color;
            }
        }
        ui.color_edit_button_rgb(&mut brush.color).on_hover_text("Any colour");
    });
    let percent = |share: f32| format!("{:.0}%", share * 100.0);
    kit::slider(ui, "Size", &mut brush.size, Scale::Logarithmic(0.01, 0.5, 0.01), percent);
    kit::slider(ui, "Strength", &mut brush.strength, Scale::Linear(0.05, 1.0, 0.05), percent);
    kit::slider(ui, "Softness", &mut brush.softness, Scale::Linear(0.0, 1.0, 0.05), percent);
    kit::note(ui, "It colours the vertices of one instance, so a coarse mesh needs a large brush.");
}

fn timings(ui: &mut Ui, meter: &Meter) {
    let stats = &meter.stats;
    kit::note(ui, &stats.device);
    intervals(ui, meter);
    kit::fact(
        ui,
        "Instances in view",
        &format!("{} of {}", kit::grouped(stats.visible as u64), kit::grouped(stats.instances as u64)),
    );
    kit::fact(ui, "Draws, and for shadows", &format!("{}, {}", stats.draw_calls, stats.shadow_draw_calls));
    kit::fact(ui, "Triangles", &kit::grouped(stats.triangles));
    for (name, steps) in meter.times.iter().flat_map(|times| [("CPU", &times.cpu), ("GPU", &times.gpu)]) {
        if !steps.is_empty() {
            kit::heading(ui, name, None);
        }
        for (step, time) in steps {
            kit::fact(ui, step, &format!("{:.2} ms", time.as_secs_f32() * 1e3));
        }
    }
}

/// The time between frames, newest at the right.
fn intervals(ui: &mut Ui, meter: &Meter) {
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), 36.0));
    ui.painter().rect_filled(area, 4, theme::BAR);
    let longest = meter.intervals.iter().copied().fold(1.0 / 30.0, f32::max);
    let plot = area.shrink(3.0);
    let step = plot.width() / Meter::KEPT_FRAMES as f32;
    for (age, interval) in meter.intervals.iter().rev().enumerate() {
        let foot = pos2(plot.right() - age as f32 * step, plot.bottom());
        ui.painter().line_segment([foot, foot - Vec2::Y * plot.height() * (interval / longest)], (1.0, theme::ACCENT));
    }
}
