//! Lines drawn over the picture, through whatever is in front: skeletons, bounds, the selection and the brush.

use std::f32::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{Mat4, Vec3, Vec4};
use rigwork_anim::RayHit;
use rigwork_scene::{Aabb, DepthDirection, InstanceId, ModelInstance, View};

use super::kit::theme;
use super::tabs::joints;
use crate::viewer::state::{Viewer, World};

/// Of a larger crowd, only the instances nearest the camera get guides.
const MOST_BOXES: usize = 400;
const MOST_JOINTS: usize = 6000;
/// Of a selected node's axes, as a share of the picture's height.
const AXIS_LENGTH: f32 = 0.08;
const BONE: Color32 = Color32::from_rgb(255, 214, 110);
const OUTLINE: Color32 = Color32::from_black_alpha(140);
const BOX: Color32 = Color32::from_rgb(126, 224, 178);
const AXES: [Color32; 3] = [Color32::from_rgb(255, 99, 99), Color32::from_rgb(130, 220, 100), theme::ACCENT];

pub fn draw(painter: &Painter, picture: Rect, viewer: &mut Viewer, under_brush: Option<RayHit>) {
    let view = &viewer.camera.view;
    let to_clip = view.projection_matrix(picture.aspect_ratio(), DepthDirection::Forward) * view.view_matrix();
    let pen = Pen { painter, picture, to_clip };
    let world = &mut viewer.world;
    if viewer.shows_bounds || viewer.shows_skeleton {
        let mut joints_left = if viewer.shows_skeleton { MOST_JOINTS } else { 0 };
        for id in nearest_instances(world, &pen, view.eye) {
            if viewer.shows_bounds || joints_left > 0 {
                world.store_pose(id);
            }
            if viewer.shows_bounds {
                pen.outline(&world.scene[id].bounds(), 0.5, Stroke::new(1.0, BOX));
            }
            if joints_left > 0 {
                joints_left = joints_left.saturating_sub(pen.skeleton(&world.scene[id]));
            }
        }
    }
    pen.selection(world);
    if let Some(hit) = under_brush {
        pen.ring(&hit, viewer.brush.radius_at(world, &hit));
    }
}

/// The world's axes as the camera sees them, in a corner of the picture.
pub fn compass(painter: &Painter, picture: Rect, view: &View) {
    let center = picture.right_bottom() - egui::Vec2::splat(42.0);
    let mut axes =
        [0, 1, 2].map(|axis| (view.rotation.inverse() * Vec3::AXES[axis], AXES[axis], ["X", "Y", "Z"][axis]));
    axes.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    for (direction, color, name) in axes {
        let tip = center + vec2(direction.x, -direction.y) * 24.0;
        painter.line_segment([center, tip], (1.5, color));
        painter.circle_filled(tip, 7.0, color);
        painter.text(tip, Align2::CENTER_CENTER, name, FontId::monospace(10.0), theme::BAR);
    }
}

/// Those in or near the picture, nearest first.
fn nearest_instances(world: &World, pen: &Pen<'_>, eye: Vec3) -> Vec<InstanceId> {
    let positions = world.scene.iter().map(|(id, instance)| (id, instance.placement().translation()));
    let surroundings = pen.picture.expand2(pen.picture.size() * 0.5);
    let is_near_picture = |position: Vec3| pen.point(position).is_some_and(|at| surroundings.contains(at));
    // The bits of a distance sort as it does.
    let mut ranked: Vec<_> =
        positions.map(|(id, position)| (!is_near_picture(position), position.distance(eye).to_bits(), id)).collect();
    if ranked.len() > MOST_BOXES {
        ranked.select_nth_unstable(MOST_BOXES);
        ranked.truncate(MOST_BOXES);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., id)| id).collect()
}

/// Draws what is given in world space.
struct Pen<'a> {
    painter: &'a Painter,
    picture: Rect,
    to_clip: Mat4,
}

impl Pen<'_> {
    fn on_screen(&self, clip: Vec4) -> Pos2 {
        self.picture.center() + vec2(clip.x, -clip.y) / clip.w * self.picture.size() * 0.5
    }

    fn point(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.to_clip * point.extend(1.0);
        Some(self.on_screen(clip)).filter(|at| clip.z >= 0.0 && at.is_finite())
    }

    /// The part of a segment that is inside the view, after Liang and Barsky.
    fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let [from, to] = [from, to].map(|point| self.to_clip * point.extend(1.0));
        let margins = |clip: Vec4| [clip.z, clip.w - clip.x, clip.w + clip.x, clip.w - clip.y, clip.w + clip.y];
        // Each side of the view that the segment crosses cuts a share off its start or its end.
        let mut start = 0f32;
        let mut end = 1f32;
        for (before, after) in margins(from).into_iter().zip(margins(to)) {
            match (before < 0.0, after < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(before / (before - after)),
                (false, true) => end = end.min(before / (before - after)),
                (false, false) => {}
            }
        }
        let ends = [start, end].map(|share| self.on_screen(from.lerp(to, share)));
        (start <= end && ends.iter().all(|at| at.is_finite())).then_some(ends)
    }

    fn line(&self, from: Vec3, to: Vec3, stroke: Stroke) {
        self.painter.extend(self.segment(from, to).map(|ends| Shape::line_segment(ends, stroke)));
    }

    /// Draws `share` of each edge from each corner, so that a half gives the whole box.
    fn outline(&self, bounds: &Aabb, share: f32, stroke: Stroke) {
        for corner in bounds.corners().into_iter().filter(|_| !bounds.is_empty()) {
            let across = (bounds.center() - corner) * 2.0 * share;
            for axis in Vec3::AXES {
                self.line(corner, corner + across * axis, stroke);
            }
        }
    }

    /// The joints of its skins, or every node if it has none. Returns how many that is.
    fn skeleton(&self, instance: &ModelInstance) -> usize {
        let nodes = instance.nodes();
        let assets = instance.assets();
        let is_joint = if assets.skins().is_empty() { vec![true; nodes.id_count()] } else { joints(nodes, &assets) };
        let position = |index: usize| instance.placement().transform_point(nodes.globals()[index].translation());
        let joints = || nodes.iter().filter(|node| is_joint[node.id().index()] && node.is_in_scene()).take(MOST_JOINTS);
        let bones = joints().filter_map(|joint| Some((joint.parent()?.index(), joint.id().index())));
        for (parent, child) in bones.filter(|&(parent, _)| is_joint[parent]) {
            self.line(position(parent), position(child), Stroke::new(3.5, OUTLINE));
            self.line(position(parent), position(child), Stroke::new(1.5, BONE));
        }
        let dots = joints().filter_map(|joint| self.point(position(joint.id().index())));
        for at in dots {
            self.painter.circle(at, 2.0, theme::BRIGHT, Stroke::new(1.0, OUTLINE));
        }
        joints().count()
    }

    /// Brackets around what the selected node draws, or its axes if it draws nothing.
    fn selection(&self, world: &World) {
        if let Some(bounds) = world.selection_bounds() {
            self.outline(&bounds, 0.2, Stroke::new(3.5, OUTLINE));
            self.outline(&bounds, 0.2, Stroke::new(1.5, theme::ACCENT));
            return;
        }
        let Some((instance, selected)) = world.instance().zip(world.selected) else { return };
        let Ok(to_world) = instance.nodes().get(selected).map(|node| *instance.placement() * node.global()) else {
            return;
        };
        let origin = to_world.translation();
        // The same size on screen at any distance.
        let length =
            2.0 * AXIS_LENGTH * (self.to_clip * origin.extend(1.0)).w / self.to_clip.row(1).truncate().length();
        for (axis, color) in Vec3::AXES.into_iter().zip(AXES) {
            let tip = origin + to_world.transform_vector(axis).normalize_or_zero() * length;
            self.line(origin, tip, Stroke::new(4.0, OUTLINE));
            self.line(origin, tip, Stroke::new(2.0, color));
        }
    }

    fn ring(&self, hit: &RayHit, radius: f32) {
        const SIDES: u8 = 40;
        let (across, along) = hit.normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        let rim = (0..SIDES).map(|side| (f32::from(side) * TAU / f32::from(SIDES)).sin_cos());
        let rim: Option<Vec<_>> =
            rim.map(|(sine, cosine)| self.point(hit.point + (across * sine + along * cosine) * radius)).collect();
        if let Some(rim) = rim {
            self.painter.add(Shape::closed_line(rim.clone(), Stroke::new(3.5, OUTLINE)));
            self.painter.add(Shape::closed_line(rim, Stroke::new(1.5, theme::BRIGHT)));
        }
    }
}
