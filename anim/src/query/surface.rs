//! The area, centroid and volume of posed triangles.

use glam::DVec3;
use rigwork_scene::{Aabb, ModelInstance, Result};

use super::posed_meshes::Detail;
use super::{PosedMeshes, PosedPart};

/// Measures of an instance's triangles in world space. Points and lines do not count.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Surface {
    /// The number of triangles, degenerate ones too.
    pub triangles: u64,
    /// The smallest box around their corners; empty when there are none.
    pub bounds: Aabb,
    /// In square metres.
    pub area: f64,
    /// The mean of the surface, by area. Without any area it is the origin.
    pub centroid: DVec3,
    /// The signed volume about the centroid, in cubic metres. Mirroring a node does not change its sign.
    pub volume: f64,
}

impl PosedMeshes {
    /// Measures the finest level of detail of `instance`, as its nodes stand.
    ///
    /// # Errors
    /// When the model has released its CPU copies.
    pub fn surface(&mut self, instance: &ModelInstance) -> Result<Surface> {
        let mut sums = Sums::default();
        self.as_nodes_stand(instance, |this, posed| {
            this.visit(posed, Detail::FINEST_POSITIONS, |mesh, _, _| mesh.triangle_count() > 0, |part| sums.add(&part))
        })?;
        Ok(sums.finish())
    }
}

#[derive(Default)]
struct Sums {
    surface: Surface,
    /// The first corner. Measuring from there keeps the precision of a model far from the origin.
    origin: Option<DVec3>,
    /// The sum of area times centre.
    moment: DVec3,
    /// The sum of area times normal, which says how the volume changes with the point that it is taken about.
    vector_area: DVec3,
}

impl Sums {
    fn add(&mut self, part: &PosedPart) {
        let half = if part.mirrored { -0.5 } else { 0.5 };
        for corners in part.triangles() {
            let origin = *self.origin.get_or_insert(corners[0].as_dvec3());
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
            let vector_area = (b - a).cross(c - a) * half;
            let area = vector_area.length();
            self.surface.triangles += 1;
            self.surface.bounds = corners.into_iter().fold(self.surface.bounds, Aabb::including);
            self.surface.area += area;
            self.surface.volume += vector_area.dot(a) / 3.0;
            self.moment += (a + b + c) * (area / 3.0);
            self.vector_area += vector_area;
        }
    }

    fn finish(self) -> Surface {
        let Self { surface, origin, moment, vector_area } = self;
        match origin.filter(|_| surface.area > 0.0) {
            None => surface,
            Some(origin) => {
                let shift = moment / surface.area;
                Surface { centroid: origin + shift, volume: surface.volume - vector_area.dot(shift) / 3.0, ..surface }
            }
        }
    }
}
