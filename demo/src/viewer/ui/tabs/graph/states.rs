//! One layer of a graph as an arc diagram: a row for each state, and beside the rows an arrow for each transition.

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};
use rigwork_anim::LoopMode;
use rigwork_anim::graph::{Layer, Motion, State, Status, Transition};

use crate::output::printable;
use crate::viewer::ui::kit::{self, theme};

const ROW_HEIGHT: f32 = 28.0;
const INDENT: f32 = 14.0;
/// The room for the arrows, right of the rows.
const GUTTER: f32 = 64.0;
/// An arrow leaves this far below the middle of a row, and arrives as far above it.
const ARROW_OFFSET: f32 = 5.0;
/// The ways out of the current state that are spelled out.
const MOST_LISTED: usize = 12;

struct Row {
    /// `None` stands for any state.
    state: Option<usize>,
    depth: usize,
}

/// Returns the state that was clicked.
pub fn show<'a>(ui: &mut Ui, layer: &'a Layer, status: &Status) -> Option<&'a State> {
    let rows = rows(layer);
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT * rows.len() as f32));
    let active = lineage(layer, status.state);

    let mut clicked = None;
    for (position, row) in rows.iter().enumerate() {
        let corner = area.min + vec2((INDENT * row.depth as f32).min(area.width() / 3.0), ROW_HEIGHT * position as f32);
        let pill =
            Rect::from_min_max(corner, pos2(area.right() - GUTTER, corner.y + ROW_HEIGHT)).shrink2(Vec2::Y * 2.0);
        match row.state {
            _ if !ui.is_rect_visible(pill) => {}
            None => {
                _ = kit::paint_text(ui, pill.shrink(8.0), Align2::RIGHT_CENTER, "Any state", theme::SMALL, theme::MUTED)
            }
            Some(index) if state_row(ui, pill, layer, index, status, &active) => clicked = Some(&layer.states[index]),
            Some(_) => {}
        }
    }

    let is_way_out = |transition: &Transition| {
        let is_active = |name: &str| active.iter().any(|&index| layer.states[index].name == name);
        transition.from.as_deref().map_or(!is_active(&transition.to), is_active)
    };
    let anchor = |name: Option<&str>| {
        let position = rows.iter().position(|row| row.state.map(|index| layer.states[index].name.as_str()) == name)?;
        Some(pos2(area.right() - GUTTER + 2.0, area.top() + ROW_HEIGHT * (position as f32 + 0.5)))
    };
    for (index, transition) in layer.transitions.iter().enumerate() {
        let Some((from, to)) = anchor(transition.from.as_deref()).zip(anchor(Some(&transition.to))) else { continue };
        let stroke = match status.transition {
            Some((fading, _)) if fading == index => Stroke::new(2.5, theme::ACCENT),
            _ if is_way_out(transition) => Stroke::new(1.3, theme::TEXT),
            _ => Stroke::new(1.0, theme::RAIL),
        };
        arrow(ui.painter(), from + Vec2::Y * ARROW_OFFSET, to - Vec2::Y * ARROW_OFFSET, stroke);
    }
    for transition in layer.transitions.iter().filter(|transition| is_way_out(transition)).take(MOST_LISTED) {
        kit::fact(
            ui,
            &format!("To {}", kit::name_or(&transition.to, "State", 0)),
            &printable(&requirements(transition)),
        );
    }
    clicked
}

/// Each machine is followed by what is inside it.
fn rows(layer: &Layer) -> Vec<Row> {
    let mut paths: Vec<_> = (0..layer.states.len()).map(|state| lineage(layer, state)).collect();
    paths.sort_unstable();
    let from_any = layer.transitions.iter().any(|transition| transition.from.is_none());
    let states = paths.iter().map(|path| Row { state: path.last().copied(), depth: path.len() - 1 });
    from_any.then_some(Row { state: None, depth: 0 }).into_iter().chain(states).collect()
}

/// The outermost machine around `state`, and so on down to itself.
fn lineage(layer: &Layer, state: usize) -> Vec<usize> {
    let parent = |&index: &usize| {
        let name = layer.states[index].parent.as_ref()?;
        layer.states[..index].iter().position(|machine| machine.name == *name)
    };
    let mut lineage: Vec<_> = std::iter::successors(Some(state), parent).collect();
    lineage.reverse();
    lineage
}

/// Returns whether it was clicked.
fn state_row(ui: &Ui, pill: Rect, layer: &Layer, index: usize, status: &Status, active: &[usize]) -> bool {
    let state = &layer.states[index];
    let response = ui.interact(pill, ui.id().with(index), Sense::click());
    let idle_fill = if response.hovered() { theme::HOVERED } else { theme::CONTROL };
    ui.painter().rect_filled(pill, theme::ROUNDING, if active.contains(&index) { theme::CHOSEN } else { idle_fill });
    if index == status.state && state.motion != Motion::Nothing {
        let share = if state.loop_mode == LoopMode::Once { status.progress.min(1.0) } else { status.progress.fract() };
        let rail = pill.shrink2(vec2(6.0, 2.0));
        ui.painter().hline(rail.left()..=rail.left() + rail.width() * share, rail.bottom(), (2.0, theme::ACCENT));
    }
    if status.destination == Some(index) {
        ui.painter().rect_stroke(pill, theme::ROUNDING, (1.0, theme::ACCENT), StrokeKind::Inside);
    }

    let plays = match &state.motion {
        Motion::Clip(clip) if *clip != state.name => kit::name_or(clip, "Clip", 0),
        Motion::BlendSpace { clips, .. } => kit::counted(clips.len() as u64, "clip"),
        _ => String::new(),
    };
    kit::paint_entry(ui, pill.shrink2(Vec2::X * 8.0), &kit::name_or(&state.name, "State", index), &plays);
    response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}

/// Bulges to the right, and further the more rows it passes.
fn arrow(painter: &Painter, from: Pos2, to: Pos2, stroke: Stroke) {
    const HEAD: f32 = 6.0;
    let rows_passed = (to.y - from.y).abs() / ROW_HEIGHT;
    let bulge = Vec2::X * GUTTER * 1.3 * (rows_passed + 0.7) / (rows_passed + 3.0);
    let neck = to + Vec2::X * HEAD;
    let curve = [from, from + bulge, to + bulge, neck];
    painter.add(CubicBezierShape::from_points_stroke(curve, false, Color32::TRANSPARENT, stroke));
    let head = vec![to, neck - Vec2::Y * HEAD / 2.0, neck + Vec2::Y * HEAD / 2.0];
    painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
}

/// What a transition waits for, in words.
fn requirements(transition: &Transition) -> String {
    let mut parts: Vec<_> = transition.conditions.iter().map(ToString::to_string).collect();
    parts.extend(transition.exit_time.map(|cycles| format!("at {:.0}%", cycles * 100.0)));
    match parts.join(", ") {
        _ if transition.travel_only => "only by travel".to_owned(),
        text if text.is_empty() => "at once".to_owned(),
        text => text,
    }
}
