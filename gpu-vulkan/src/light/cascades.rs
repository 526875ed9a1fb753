//! Fits the sun's cascades to a view.
//!
//! The widest holds every caster whose shadow can be seen. Each of the others holds the sphere around one slice of the
//! view, whose size does not change as the camera turns. Widths and depths move in steps, and centres lie on a grid of
//! texels that is fixed to the world, so shadows keep still (Valient, "Stable Rendering of Cascaded Shadow Maps", 2008).

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles};
use rigwork_scene::internal::CasterBounds;
use rigwork_scene::{Projection, View};

use crate::layouts::MAX_CASCADES;
use crate::settings::Shadows;
use crate::viewport::Camera;

/// A tile's border fades out, so what must be shadowed is kept inside this share of it.
const USABLE: f32 = 0.94;

/// A cascade is worth drawing if it is at most this share of the next one's width.
const MOST_OF_NEXT: f32 = 0.65;

/// Widths take this many values in each doubling. More would waste fewer texels, and change more often.
const WIDTH_STEPS: f32 = 4.0;

/// A cascade's least width over its depth, so that casters that the sun sees as a point still have one.
const LEAST_WIDTH: f32 = 1e-4;

/// Added at both ends of the casters' depth, as a share of it, to keep the farthest apart from the cleared depth.
const DEPTH_MARGIN: f32 = 0.01;

/// However large the casters are, the slices may start this many times nearer than they end.
const LEAST_SPAN: f32 = 32.0;

/// *Light space* is centred on the camera's eye and has +Z toward the sun. This leads to it from the world's axes.
pub(super) fn to_light(travel: Vec3) -> Mat3 {
    let right = Vec3::Y.cross(-travel).normalize_or(Vec3::X);
    Mat3::from_cols(right, right.cross(travel), -travel).transpose()
}

/// A box in light space.
#[derive(Clone, Copy)]
pub(super) struct Cascade {
    to_light: Mat3,
    centre: Vec2,
    width: f32,
    /// Its least Z, and its size along Z.
    bottom: f32,
    depth: f32,
    /// The height that the camera shows at the nearest depth that this cascade is for.
    height_shown: f32,
}

impl Cascade {
    /// From positions relative to the eye to its clip space, in reversed Z.
    pub(super) fn projection(&self) -> Mat4 {
        // Vulkan's +Y is down.
        let scale = (Vec2::new(2.0, -2.0) / self.width).extend(self.depth.recip());
        Mat4::from_scale(scale)
            * Mat4::from_translation(-self.centre.extend(self.bottom))
            * Mat4::from_mat3(self.to_light)
    }

    /// Makes `view` see the box.
    pub(super) fn aim(&self, view: &mut View, eye: Vec3) {
        let to_world = self.to_light.transpose();
        view.eye = eye + to_world * self.centre.extend(self.bottom + self.depth);
        view.rotation = Quat::from_mat3(&to_world);
        // A shadow needs no finer level than its caster has in the picture.
        view.lod.bias += (self.height_shown / self.width).log2().max(0.0);
        let half = self.width / 2.0;
        view.projection = Projection::Orthographic { half_width: half, half_height: half, near: 0.0, far: self.depth };
    }
}

/// `value`, rounded up to the next of `steps` steps in each doubling.
fn stepped_up(value: f32, steps: f32) -> f32 {
    ((value.log2() * steps).ceil() / steps).exp2()
}

/// The depth of the centre, and the radius, of the least sphere around the view between two depths.
fn slice_sphere(camera: &Camera, [near, far]: [f32; 2]) -> (f32, f32) {
    // How far the corners of each end lie from the view's axis.
    let [near_corner, far_corner] =
        [near, far].map(|depth| camera.half_extent.length() * if camera.is_orthographic { 1.0 } else { depth });
    // The point of the axis that is as far from one end's corners as from the other's lies this far past the middle.
    let lean = (far_corner.powi(2) - near_corner.powi(2)) / (2.0 * (far - near).max(f32::MIN_POSITIVE));
    // Past the far end, the circle around that end holds everything.
    let centre = (near.midpoint(far) + lean).min(far);
    (centre, (far - centre).hypot(far_corner))
}

/// The cascades for these casters, widest first.
pub(super) fn fit(
    camera: &Camera,
    to_light: Mat3,
    casters: &CasterBounds,
    settings: &Shadows,
) -> impl Iterator<Item = Cascade> {
    let bounds = casters.bounds;
    let depth = bounds.size().z.max(f32::MIN_POSITIVE);
    let forward = (to_light * camera.forward()).xy();
    let eye = (to_light * camera.eye).xy();
    let size = settings.size as f32;

    // The cascade around a rectangle of light space, for what is `nearest` to the camera or farther.
    let around = move |low: Vec2, high: Vec2, nearest: f32| {
        let needed_width = ((high - low).max_element() / USABLE).max(depth * LEAST_WIDTH);
        let width = stepped_up(needed_width, WIDTH_STEPS);
        // Light space moves with the eye, so that is added to round to the world's grid.
        let texel = width / size;
        let centre = ((low.midpoint(high) + eye) / texel).round() * texel - eye;
        let distance = if camera.is_orthographic { 1.0 } else { nearest.max(0.0) };
        Cascade {
            to_light,
            centre,
            width,
            bottom: bounds.min.z - depth * DEPTH_MARGIN,
            depth: depth * (1.0 + 2.0 * DEPTH_MARGIN),
            height_shown: 2.0 * camera.half_extent.y.abs() * distance,
        }
    };

    // The widest is where the casters' box and the sphere around the whole view overlap.
    let far = stepped_up(casters.reach, 1.0).min(settings.distance).max(f32::MIN_POSITIVE);
    let (centre, radius) = slice_sphere(camera, [0.0, far]);
    let widest = around(
        bounds.min.xy().max(forward * centre - radius),
        bounds.max.xy().min(forward * centre + radius),
        casters.nearest,
    );

    // The slices' ends rise by one ratio, from the nearest caster. Detail much finer than a caster is not worth a slice.
    let start = stepped_up(casters.nearest.max(0.0), 1.0) / 2.0;
    let near = start.max(stepped_up(casters.mean_radius.min(far / LEAST_SPAN), 1.0));
    let most = if camera.is_orthographic { 1 } else { (settings.cascades as usize).clamp(1, MAX_CASCADES) };
    // Each slice at least doubles the distance.
    let count = ((far / near).log2() as usize).clamp(1, most);
    let end_of = move |slice: usize| near * (far / near).powf((slice + 1) as f32 / count as f32);

    // The widest serves the last slice. Going inward, each of the others gets a cascade if that is much sharper.
    let mut next_width = widest.width;
    let narrower = (0..count - 1).rev().filter_map(move |slice| {
        let nearest = slice.checked_sub(1).map_or(start, end_of);
        let (centre, radius) = slice_sphere(camera, [nearest, end_of(slice)]);
        let cascade = around(forward * centre - radius, forward * centre + radius, nearest);
        (cascade.width <= next_width * MOST_OF_NEXT).then(|| {
            next_width = cascade.width;
            cascade
        })
    });
    std::iter::once(widest).chain(narrower)
}
