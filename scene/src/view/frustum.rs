//! Clip planes from a matrix (Gribb and Hartmann, "Fast extraction of viewing frustum planes", 2001).

use glam::{Mat4, Vec3, Vec4};

use crate::Sphere;

/// The volume that a camera or a light sees.
#[derive(Debug, Clone, Copy)]
pub struct Frustum {
    /// Two groups of four planes, each group as its x, y, z and distance coefficients: the sides, and then near, far
    /// and two that reject nothing. Normals have unit length and point inward.
    groups: [[Vec4; 4]; 2],
}

impl Frustum {
    /// From a world-to-clip matrix whose depth runs from 0 to 1 in either direction.
    pub fn new(to_clip: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        let unit = |plane: Vec4| {
            // The far plane of an endless perspective has no normal, and rejects nothing.
            let scaled = plane / plane.truncate().length();
            if scaled.is_finite() { scaled } else { Vec4::W }
        };
        let group = |planes: [Vec4; 4]| {
            // Transposed, so that one vector operation tests all four.
            let [a, b, c, d] = planes.map(unit);
            [0, 1, 2, 3].map(|coefficient| Mat4::from_cols(a, b, c, d).row(coefficient))
        };
        Self { groups: [group([w + x, w - x, w + y, w - y]), group([z, w - z, Vec4::W, Vec4::W])] }
    }

    /// False only when the sphere is surely outside.
    #[inline]
    pub fn may_see(&self, sphere: &Sphere) -> bool {
        let center = sphere.center;
        let [sides, ends] =
            self.groups.map(|[x, y, z, distance]| x * center.x + y * center.y + z * center.z + distance);
        !sides.min(ends).cmplt(Vec4::splat(-sphere.radius)).any()
    }

    /// False only when the sphere surely stays outside as it travels on along `direction`, as its shadow does.
    #[inline]
    pub fn may_see_swept(&self, sphere: &Sphere, direction: Vec3) -> bool {
        // Clip the path against each plane, moved out by the radius: it must enter them all before it leaves any.
        let mut enters = 0.0f32;
        let mut leaves = f32::INFINITY;
        for [x, y, z, distance] in self.groups {
            let inside = x * sphere.center.x + y * sphere.center.y + z * sphere.center.z + distance + sphere.radius;
            let rate = x * direction.x + y * direction.y + z * direction.z;

            // A plane that it approaches bounds when it enters, and any other bounds when it leaves.
            let approaches = rate.cmpgt(Vec4::ZERO);
            let crossing = inside / rate.abs().max(Vec4::splat(f32::MIN_POSITIVE));
            enters = enters.max(Vec4::select(approaches, -crossing, Vec4::ZERO).max_element());
            leaves = leaves.min(Vec4::select(approaches, Vec4::INFINITY, crossing).min_element());
        }
        enters <= leaves
    }
}
