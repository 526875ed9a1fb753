//! What the pointer does in the picture.
//!
//! It follows the raw events, because on a slow device a whole drag can fall between two frames.

use egui::{Context, CursorIcon, Event, Modifiers, MouseWheelUnit, Order, PointerButton, Pos2, Rect};
use glam::Vec2;
use rigwork_anim::RayHit;

use crate::viewer::state::Viewer;

/// A press that travels fewer points than this is a click.
const CLICK_TRAVEL: f32 = 4.0;
const RADIANS_A_POINT: f32 = 0.007;
const ZOOM_A_NOTCH: f32 = 1.18;
const POINTS_A_NOTCH: f32 = 50.0;
/// Leaves the edge of the side panel to those who drag it.
const EDGE: f32 = 6.0;
/// Dabs this many points apart make a stroke, up to so many in one frame.
const DAB_SPACING: f32 = 6.0;
const MOST_DABS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Orbit,
    Pan,
    Paint,
}

struct Drag {
    button: PointerButton,
    tool: Tool,
    /// The last point that was acted on.
    last: Pos2,
    is_click: bool,
}

#[derive(Default)]
pub struct Gestures {
    drag: Option<Drag>,
}

impl Gestures {
    /// Returns the surface under the brush, if that is in use.
    pub fn take(&mut self, context: &Context, picture: Rect, viewer: &mut Viewer) -> Option<RayHit> {
        let is_in_picture = |at: &Pos2| {
            picture.shrink(EDGE).contains(*at)
                && context.layer_id_at(*at).is_none_or(|layer| layer.order == Order::Background)
        };
        let events = context.input(|input| input.events.clone());
        let pointer = context.input(|input| input.pointer.latest_pos());
        let hover = pointer.filter(is_in_picture);
        for event in events {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers } if is_in_picture(&pos) => {
                    self.press(pos, button, modifiers, picture, viewer);
                }
                Event::PointerButton { pos, button, pressed: false, .. } => {
                    let is_double = context.input(|input| input.pointer.button_double_clicked(button));
                    self.release(pos, button, is_double, picture, viewer);
                }
                // A stroke is painted once a frame, since each dab poses a mesh.
                Event::PointerMoved(pos) if self.drag.as_ref().is_some_and(|drag| drag.tool != Tool::Paint) => {
                    self.drag_to(pos, picture, viewer);
                }
                event => {
                    if let Some((factor, at)) = magnification(&event).zip(hover) {
                        viewer.camera.zoom(factor, heights(at - picture.center(), picture));
                    }
                }
            }
        }
        if let Some(at) = pointer {
            self.drag_to(at, picture, viewer);
        }

        let tool = self.drag.as_ref().filter(|drag| !drag.is_click).map(|drag| drag.tool);
        if matches!(tool, Some(Tool::Orbit | Tool::Pan)) {
            context.set_cursor_icon(CursorIcon::Grabbing);
            return None;
        }
        let at = hover.filter(|_| viewer.brush.is_active)?;
        context.set_cursor_icon(CursorIcon::Crosshair);
        surface_at(at, picture, viewer)
    }

    fn press(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers, picture: Rect, viewer: &mut Viewer) {
        let tool = match button {
            PointerButton::Primary if modifiers.shift => Tool::Pan,
            PointerButton::Primary if viewer.brush.is_active && dab(at, picture, viewer) => Tool::Paint,
            PointerButton::Primary => Tool::Orbit,
            _ => Tool::Pan,
        };
        self.drag = Some(Drag { button, tool, last: at, is_click: tool == Tool::Orbit });
    }

    fn drag_to(&mut self, at: Pos2, picture: Rect, viewer: &mut Viewer) {
        let Some(drag) = self.drag.as_mut().filter(|drag| drag.last != at) else { return };
        let travel = at - drag.last;
        match drag.tool {
            _ if drag.is_click && travel.length() < CLICK_TRAVEL => return,
            Tool::Paint if travel.length() < DAB_SPACING => return,
            Tool::Paint => {
                let dabs = ((travel.length() / DAB_SPACING) as usize).min(MOST_DABS);
                for step in 1..=dabs {
                    dab(drag.last + travel * (step as f32 / dabs as f32), picture, viewer);
                }
            }
            Tool::Orbit => viewer.camera.orbit(Vec2::new(travel.x, travel.y) * RADIANS_A_POINT),
            Tool::Pan => viewer.camera.pan(heights(travel, picture)),
        }
        drag.last = at;
        drag.is_click = false;
    }

    fn release(&mut self, at: Pos2, button: PointerButton, is_double: bool, picture: Rect, viewer: &mut Viewer) {
        self.drag_to(at, picture, viewer);
        viewer.world.end_stroke();
        if self.drag.take_if(|drag| drag.button == button).is_some_and(|drag| drag.is_click) {
            viewer.click = Some(share_of(at, picture));
            if is_double && let Some(hit) = surface_at(at, picture, viewer) {
                viewer.camera.center_on(hit.point);
            }
        }
    }
}

fn magnification(event: &Event) -> Option<f32> {
    match *event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
            Some(ZOOM_A_NOTCH.powf(delta.y / POINTS_A_NOTCH))
        }
        Event::MouseWheel { delta, .. } => Some(ZOOM_A_NOTCH.powf(delta.y)),
        Event::Zoom(factor) => Some(factor),
        _ => None,
    }
}

fn heights(offset: egui::Vec2, picture: Rect) -> Vec2 {
    Vec2::new(offset.x, offset.y) / picture.height()
}

fn surface_at(at: Pos2, picture: Rect, viewer: &mut Viewer) -> Option<RayHit> {
    viewer.world.hit(viewer.camera.ray_through(share_of(at, picture)))
}

/// From (0, 0) at the picture's top left to (1, 1).
fn share_of(at: Pos2, picture: Rect) -> Vec2 {
    let share = (at - picture.min) / picture.size();
    Vec2::new(share.x, share.y)
}

/// Returns whether there was anything there to paint.
fn dab(at: Pos2, picture: Rect, viewer: &mut Viewer) -> bool {
    let Some(hit) = surface_at(at, picture, viewer) else { return false };
    let brush = viewer.brush;
    viewer.edit(|_, world| brush.dab(world, &hit));
    true
}
