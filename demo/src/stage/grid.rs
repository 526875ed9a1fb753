//! Where the members of a crowd stand.

use glam::Vec3;
use rigwork_scene::Aabb;

/// From one member to the next, over a member's size.
const SPACING: f32 = 1.2;
/// Thin models are taken to be this share of their longest side wide, so that they can be told apart.
const LEAST_WIDTH: f32 = 0.7;

/// Rows on the XZ plane, centred on the origin.
pub struct Grid {
    columns: u32,
    rows: u32,
    step: Vec3,
}

impl Grid {
    /// A roughly square grid of `count` places, each with room for `extent`.
    pub fn new(count: u32, extent: &Aabb) -> Self {
        let size = extent.size();
        let longest = if size.max_element() > 0.0 { size.max_element() } else { 1.0 };
        let step = size.max(Vec3::splat(longest * LEAST_WIDTH)) * Vec3::new(SPACING, 0.0, SPACING);
        // Square in metres, unless the count is itself a square.
        let columns = ((count as f32 * step.z / step.x).sqrt().round() as u32).clamp(1, count.max(1));
        let columns = if count.isqrt().pow(2) == count { count.isqrt().max(1) } else { columns };
        Self { columns, rows: count.div_ceil(columns), step }
    }

    /// The front row comes first, so that near instances hide far ones early.
    pub fn position(&self, member: u32) -> Vec3 {
        let column = member % self.columns;
        let row = member / self.columns;
        (Vec3::new(column as f32, 0.0, -(row as f32)) * self.step) + self.half_size() * Vec3::new(-1.0, 0.0, 1.0)
    }

    /// Holds `extent` at every place.
    pub fn bounds(&self, extent: &Aabb) -> Aabb {
        Aabb { min: extent.min - self.half_size(), max: extent.max + self.half_size() }
    }

    /// The largest dot product of a place with `direction`.
    pub fn reach(&self, direction: Vec3) -> f32 {
        self.half_size().dot(direction.abs())
    }

    fn half_size(&self) -> Vec3 {
        Vec3::new(self.columns as f32 - 1.0, 0.0, self.rows as f32 - 1.0) * self.step * 0.5
    }
}
