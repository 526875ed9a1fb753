//! Shapes made of rectangles.

use glam::{Vec2, Vec3};

use super::{MOST_SEGMENTS, Vertex, add_grid, empty_shape};
use crate::Geometry;

/// A box of the given full `size`. Each face shows the whole image.
#[doc(alias = "box")]
pub fn cuboid(size: Vec3) -> Geometry {
    let mut shape = empty_shape("cuboid");
    let sides = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|normal| (normal, Vec3::Y.cross(normal)));
    for (normal, right) in sides.into_iter().chain([(Vec3::Y, Vec3::X), (Vec3::NEG_Y, Vec3::X)]) {
        add_face(&mut shape, size, normal, right, 1);
    }
    shape
}

/// A rectangle that faces +Y, with `size` along X and Z, cut into `segments` (clamped to 1..=1024) each way.
/// The top of the image lies toward -Z.
pub fn plane(size: Vec2, segments: u32) -> Geometry {
    let mut shape = empty_shape("plane");
    add_face(&mut shape, Vec3::new(size.x, 0.0, size.y), Vec3::Y, Vec3::X, segments.clamp(1, MOST_SEGMENTS));
    shape
}

/// Adds the face of a box of `size` that looks along `normal`.
fn add_face(shape: &mut Geometry, size: Vec3, normal: Vec3, right: Vec3, segments: u32) {
    let down = right.cross(normal);
    add_grid(shape, segments, segments, |column, row| {
        let uv = Vec2::new(column as f32, row as f32) / segments as f32;
        let position = (normal * 0.5 + right * (uv.x - 0.5) + down * (uv.y - 0.5)) * size;
        Vertex { position, normal, tangent: right, uv }
    });
}
