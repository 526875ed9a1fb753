//! Where a ray meets a box or a triangle.
//!
//! The triangle test is from Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).

use glam::{DVec3, Vec3};
use rigwork_scene::{Aabb, NodeRef};

/// A box is widened by this share of its furthest coordinate: about a hundred steps of an `f32`.
const BOX_SLACK: f64 = 1e-5;

/// A half-line in world space, or the first stretch of one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
    pub(super) max_distance: f32,
    selects: bool,
    hovers: bool,
}

impl Ray {
    /// An endless ray. `direction` need not have unit length; a ray without one hits nothing.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self {
            origin: origin.as_dvec3(),
            direction: direction.as_dvec3().normalize_or_zero(),
            max_distance: f32::INFINITY,
            selects: false,
            hovers: false,
        }
    }

    /// Ends the ray after this many metres.
    #[must_use]
    pub fn with_max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Lets it pass through the nodes that [cannot be selected](NodeRef::can_be_selected).
    #[must_use]
    pub fn for_selecting(self) -> Self {
        Self { selects: true, ..self }
    }

    /// Lets it pass through the nodes that [cannot be hovered over](NodeRef::can_be_hovered).
    #[must_use]
    pub fn for_hovering(self) -> Self {
        Self { hovers: true, ..self }
    }

    pub(super) fn passes_through(&self, node: &NodeRef) -> bool {
        self.selects && !node.can_be_selected() || self.hovers && !node.can_be_hovered()
    }

    /// The point `distance` metres along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        (self.origin + self.direction * f64::from(distance)).as_vec3()
    }

    /// The same ray, for points that count from `origin`.
    pub(super) fn relative_to(self, origin: DVec3) -> Self {
        Self { origin: self.origin - origin, ..self }
    }

    /// How far the ray goes before it is inside the box, which is widened to cover the rounding of what it holds.
    pub(super) fn enters(&self, bounds: &Aabb) -> Option<f32> {
        if bounds.is_empty() {
            return None;
        }
        let slack = f64::from(bounds.min.abs().max(bounds.max.abs()).max_element()) * BOX_SLACK;

        // The ray is between two faces of the box for one stretch on each axis, and inside where all three overlap.
        let mut near = 0.0_f64;
        let mut far = f64::from(self.max_distance);
        for axis in 0..3 {
            let to_low = (f64::from(bounds.min[axis]) - slack - self.origin[axis]) / self.direction[axis];
            let to_high = (f64::from(bounds.max[axis]) + slack - self.origin[axis]) / self.direction[axis];
            near = near.max(to_low.min(to_high));
            far = far.min(to_low.max(to_high));
        }
        (near <= far && near.is_finite()).then_some(near as f32)
    }

    /// The distance to a triangle, from either side, and the weights of its corners there.
    pub(super) fn meets(&self, [a, b, c]: [DVec3; 3]) -> Option<(f32, Vec3)> {
        /// Overlaps neighbouring triangles, so that rounding lets no ray slip between them.
        const OVERLAP: f64 = 1e-9;

        // Solve `origin + distance * direction = a + weight_b * to_b + weight_c * to_c` by Cramer's rule.
        let to_b = b - a;
        let to_c = c - a;
        let to_origin = self.origin - a;
        let across_c = self.direction.cross(to_c);
        let across_b = to_origin.cross(to_b);
        let inverse = to_b.dot(across_c).recip();
        let weight_b = to_origin.dot(across_c) * inverse;
        let weight_c = self.direction.dot(across_b) * inverse;
        let weights = DVec3::new(1.0 - weight_b - weight_c, weight_b, weight_c);
        let distance = (to_c.dot(across_b) * inverse) as f32;

        // A ray in the triangle's plane has no solution.
        let inside = inverse.is_finite() && weights.cmpge(DVec3::splat(-OVERLAP)).all();
        (inside && (0.0..=self.max_distance).contains(&distance)).then(|| (distance, weights.as_vec3()))
    }
}

impl From<(Vec3, Vec3)> for Ray {
    /// From an origin and a direction, as [`View::ray_through`](rigwork_scene::View::ray_through) gives them.
    fn from((origin, direction): (Vec3, Vec3)) -> Self {
        Self::new(origin, direction)
    }
}
