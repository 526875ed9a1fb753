//! Where a perspective camera stands to see everything.
//!
//! Each edge of the picture is a plane through the eye. Push all four inward until they touch the subject, and the eye
//! is where opposite planes meet. That needs only how far the subject reaches in a direction: its support function.

use std::f32::consts::TAU;

use glam::{DVec3, Quat, Vec2, Vec3};
use rigwork_scene::{Aabb, Projection, View};

use crate::flags::CameraFlags;

/// The share of the picture's width or height that the scene fills.
const FILL: f32 = 0.86;

/// A circling camera is fitted from this many sides.
const SIDES: u8 = 24;

/// The eye is at least this many times as far from the middle as the subject's nearest point.
const STANDOFF: f32 = 1.1;

/// In degrees: how far to the side the camera stands, how high, and how much higher over a scene that is all flat.
const AZIMUTH: f32 = 24.0;
const ELEVATION: f32 = 12.0;
const ELEVATION_IF_FLAT: f32 = 18.0;

/// What there is to see.
pub struct Subject {
    pub bounds: Aabb,
    /// The largest dot product of any of its points with a direction. Far from the origin, only a double is fine enough.
    pub reach: Box<dyn Fn(DVec3) -> f64 + Send>,
}

impl Subject {
    /// The view that `camera` asks for, and the point that it looks at. `aspect` is the picture's width over its height.
    pub fn view(&self, camera: &CameraFlags, aspect: f32, circling: bool) -> (View, Vec3) {
        let (mut view, framed) =
            frame(self, camera.orbit.unwrap_or_else(|| flattering_angles(&self.bounds)), camera.fov, aspect, circling);
        let target = camera.adjust(&mut view, framed);
        view.fit_depth(&self.bounds);
        (view, target)
    }

    /// As [`reach`](Self::reach), counting from its middle.
    fn reach_from_middle(&self, direction: Vec3) -> f32 {
        let direction = direction.as_dvec3();
        ((self.reach)(direction) - self.bounds.center().as_dvec3().dot(direction)) as f32
    }
}

impl From<Aabb> for Subject {
    fn from(bounds: Aabb) -> Self {
        let reach = move |direction: DVec3| {
            (bounds.min.as_dvec3() * direction).max(bounds.max.as_dvec3() * direction).element_sum()
        };
        Self { bounds, reach: Box::new(reach) }
    }
}

/// A view of `subject` from an azimuth and an elevation, and the point that it looks at. A `circling` camera looks at the
/// middle, and leaves room for every side.
fn frame(subject: &Subject, angles: Vec2, fov_y: f32, aspect: f32, circling: bool) -> (View, Vec3) {
    let mut view = View::default();
    view.rotation = Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(-angles.y);
    view.projection = Projection::perspective(fov_y);
    let middle = view.frame(&subject.bounds, aspect);
    if !subject.bounds.sphere().radius.is_normal() {
        return (view, middle);
    }

    // How far the picture's side and top edges lean out for each metre ahead.
    let slopes = [aspect, 1.0].map(|stretch| (fov_y * 0.5).tan() * stretch * FILL);
    let back = -view.forward();
    let (sideways, distance) = if circling {
        let turns =
            (0..SIDES).map(|step| Quat::from_rotation_y(f32::from(step) * TAU / f32::from(SIDES)) * view.rotation);
        (Vec3::ZERO, turns.flat_map(|turn| clearances(subject, turn, slopes)).flatten().fold(0.0, f32::max))
    } else {
        // Moving sideways evens out what opposite edges need.
        let [[right, left], [top, bottom]] = clearances(subject, view.rotation, slopes);
        let shift = Vec3::new((right - left) * slopes[0], (top - bottom) * slopes[1], 0.0) * 0.5;
        (view.rotation * shift, (right + left).max(top + bottom) * 0.5)
    };
    // A needle seen end on fits at any distance, so stay outside it.
    let outside = subject.reach_from_middle(back) * STANDOFF;
    // Millions of metres out, the subject's edges and the eye are each rounded by decimetres, so leave room for that.
    let rounding = middle.abs().max_element() * f32::EPSILON / slopes[0].min(slopes[1]);
    view.eye = middle + sideways + back * (distance.max(outside) + rounding);
    (view, middle + sideways)
}

/// How far from the middle a camera turned by `rotation` must be for each edge of the picture to clear `subject`:
/// right and left, then top and bottom.
fn clearances(subject: &Subject, rotation: Quat, slopes: [f32; 2]) -> [[f32; 2]; 2] {
    [0, 1].map(|axis| {
        [1.0, -1.0].map(|side| {
            let normal = rotation * (Vec3::AXES[axis] * side / slopes[axis] + Vec3::Z);
            subject.reach_from_middle(normal)
        })
    })
}

/// From the front and a little to the side; from higher up the flatter the scene lies.
fn flattering_angles(bounds: &Aabb) -> Vec2 {
    let size = bounds.size();
    let flatness = 1.0 - (2.0 * size.y / size.z.min(size.x).max(f32::MIN_POSITIVE)).min(1.0);
    Vec2::new(AZIMUTH.to_radians(), (ELEVATION + ELEVATION_IF_FLAT * flatness).to_radians())
}
