//! The area, centroid, volume and bounds of posed triangles.
//!
//! A mesh is summed in its own space, and the sums are carried to each copy. Volumes carry over exactly through any
//! placing. Areas do only between placings that differ by a turn, a mirror and an even scale, so a mesh is summed once
//! for each way in which it is *stretched*. The bounds come from a search for the furthest corner along each axis.
//!
//! The volume is the sum of the signed pyramids from one point to each triangle: a third of the base times the height.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use rigwork_scene::{Aabb, DrawPart, Geometry, MeshId, ModelInstance, Result};

use super::PosedMeshes;
use super::box_tree::{Seeker, Triangle};
use super::posed::{Placing, PosedInstance};
use super::work::{Budget, Triangles, VISITS_FOR_A_COPY};

/// Stretches count as the same when they agree to this many bits. The rounding of a rotation is a hundredth of that.
const STRETCH_BITS: u32 = 16;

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

/// The sums of undeformed meshes, for each stretch that a query meets. They are `None` until they are made.
pub(super) type SharedSums = HashMap<(MeshId, StretchKey), Option<SurfaceSums>>;

impl PosedMeshes {
    /// Measures the finest level of detail of `instance`, as its nodes stand.
    ///
    /// A mesh is walked once however many nodes and copies draw it, unless they skin it, morph it, or scale it unevenly
    /// in different ways.
    ///
    /// # Errors
    /// When the model has released its CPU copies. [`Limit`](rigwork_scene::ErrorKind::Limit) when it would take more
    /// than 500 million visits to triangles.
    pub fn surface(&mut self, instance: &ModelInstance) -> Result<Surface> {
        self.as_nodes_stand(instance, |this, posed| {
            let budget = this.plan_surface(posed)?;
            this.measure_surface(posed, budget)
        })
    }

    /// Counts the walks before making any, so that a refusal is quick. Returns what they leave.
    fn plan_surface(&mut self, posed: PosedInstance) -> Result<Budget> {
        let assets = posed.instance.assets();
        let parts = posed.instance.nodes().layout().parts(0);
        let mut budget = Budget::FULL;
        budget.spend(parts.iter().map(DrawPart::copy_count).sum(), VISITS_FOR_A_COPY)?;
        self.shared_sums.clear();
        for part in parts {
            let mesh = &assets.meshes()[part.mesh.index()];
            if posed.undeformed(part).is_none() {
                budget.spend(1, mesh.vertex_count() + mesh.joint_count())?;
                budget.spend(part.copy_count(), mesh.triangle_count())?;
                continue;
            }
            for placing in posed.placings(part, mesh) {
                if self.shared_sums.insert((part.mesh, Stretch::of(&placing).key), None).is_none() {
                    budget.spend(1, mesh.triangle_count())?;
                }
            }
        }
        Ok(budget)
    }

    fn measure_surface(&mut self, posed: PosedInstance, mut budget: Budget) -> Result<Surface> {
        let assets = posed.instance.assets();
        let mut total = Total::default();
        self.trees.begin_query();
        for part in posed.instance.nodes().layout().parts(0) {
            let mesh = &assets.meshes()[part.mesh.index()];
            let geometry = mesh.geometry()?;
            if mesh.triangle_count() == 0 {
                continue;
            }
            let undeformed = posed.undeformed(part);
            let positions = self.shaper.local_positions(posed, part, mesh)?;
            let mut triangles = self.trees.triangles(undeformed, mesh)?;
            triangles.expect_walks(part.copy_count());
            for placing in posed.placings(part, mesh) {
                let stretch = Stretch::of(&placing);
                let walk = || SurfaceSums::of(geometry, positions, &stretch);
                let shared = self.shared_sums.get_mut(&(part.mesh, stretch.key)).filter(|_| undeformed.is_some());
                let sums = shared.map_or_else(walk, |shared| *shared.get_or_insert_with(walk));
                total.add(&sums, &stretch, &placing);
                total.triangles += mesh.triangle_count() as u64;
                total.include(&placing, geometry, positions, &mut triangles, &mut budget)?;
            }
        }
        Ok(total.finish())
    }
}

/// The lengths of a stretch's columns and the angles between them, rounded.
pub(super) type StretchKey = [u32; 6];

/// What a placing does to areas.
struct Stretch {
    /// Takes a triangle's area times its normal to the world, but for `scale`.
    cofactors: DMat3,
    scale: f64,
    key: StretchKey,
}

impl Stretch {
    fn of(placing: &Placing) -> Self {
        // The cofactors of a matrix do to cross products what it does to vectors.
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = placing.linear;
        let columns = [y.cross(z), z.cross(x), x.cross(y)];
        let lengths = columns.map(DVec3::length);
        let scale = lengths.into_iter().fold(f64::MIN_POSITIVE, f64::max);

        // Two stretches are the same if their columns have the same lengths and angles, to the leading bits of a float.
        let round = |number: f64| {
            let dropped = f32::MANTISSA_DIGITS - 1 - STRETCH_BITS;
            (number as f32).to_bits().wrapping_add(1 << (dropped - 1)) >> dropped
        };
        // A cosine is moved away from zero, where a float would tell apart what is only rounding.
        let angle = |a: usize, b: usize| {
            const AWAY_FROM_ZERO: f64 = 1.5;
            let cosine = columns[a].dot(columns[b]) / (lengths[a] * lengths[b]).max(f64::MIN_POSITIVE);
            round(AWAY_FROM_ZERO + cosine)
        };
        let [long_x, long_y, long_z] = lengths.map(|length| round(length / scale));
        Self {
            cofactors: DMat3::from_cols(columns[0] / scale, columns[1] / scale, columns[2] / scale),
            scale,
            key: [long_x, long_y, long_z, angle(0, 1), angle(1, 2), angle(2, 0)],
        }
    }
}

/// Sums over triangles. Points count from `origin`, one of their corners, which keeps the precision of far ones.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SurfaceSums {
    origin: DVec3,
    area: f64,
    /// Area times centre.
    moment: DVec3,
    /// Area times normal, which says how the volume changes with the point that it is taken about.
    vector_area: DVec3,
    volume: f64,
}

impl SurfaceSums {
    /// In the local space, but with `area` and the weights of `moment` as stretched.
    fn of(geometry: &Geometry, positions: &[[f32; 3]], stretch: &Stretch) -> Self {
        let first =
            Triangle::all_of(geometry).next().map_or(DVec3::ZERO, |first| first.corners(positions)[0].as_dvec3());
        let mut sums = Self { origin: first, ..Self::default() };
        for triangle in Triangle::all_of(geometry) {
            let [a, b, c] = triangle.corners(positions).map(|corner| corner.as_dvec3() - sums.origin);
            let vector_area = (b - a).cross(c - a) * 0.5;
            let area = (stretch.cofactors * vector_area).length();
            sums.area += area;
            sums.moment += (a + b + c) * area;
            sums.vector_area += vector_area;
            sums.volume += vector_area.dot(a);
        }

        // A centre is a third of the corners' sum, and a pyramid a third of its prism.
        Self { moment: sums.moment / 3.0, volume: sums.volume / 3.0, ..sums }
    }
}

struct Total {
    triangles: u64,
    /// In the world.
    sums: SurfaceSums,
    /// The least of each coordinate, and then the least of each negated.
    least: [DVec3; 2],
}

impl Default for Total {
    fn default() -> Self {
        Self { triangles: 0, sums: SurfaceSums::default(), least: [DVec3::INFINITY; 2] }
    }
}

impl Total {
    /// Carries one copy's sums into the world, and from its own origin to that of the first copy.
    fn add(&mut self, local: &SurfaceSums, stretch: &Stretch, placing: &Placing) {
        let origin = placing.linear * local.origin + placing.translation;
        if self.triangles == 0 {
            self.sums.origin = origin;
        }
        let offset = origin - self.sums.origin;
        let facing = if placing.mirrored { -1.0 } else { 1.0 };
        let vector_area = stretch.cofactors * local.vector_area * (stretch.scale * facing);
        self.sums.area += local.area * stretch.scale;
        self.sums.moment += (placing.linear * local.moment + offset * local.area) * stretch.scale;
        self.sums.vector_area += vector_area;
        self.sums.volume += local.volume * placing.linear.determinant() * facing + vector_area.dot(offset) / 3.0;
    }

    /// Grows the bounds to hold one copy.
    fn include(
        &mut self,
        placing: &Placing,
        geometry: &Geometry,
        positions: &[[f32; 3]],
        triangles: &mut Triangles,
        budget: &mut Budget,
    ) -> Result<()> {
        // Without a tree, visit every corner.
        let Some(tree) = triangles.tree() else {
            for corner in Triangle::all_of(geometry).flat_map(|triangle| triangle.corners(positions)) {
                let point = placing.linear * corner.as_dvec3() + placing.translation;
                self.least = [self.least[0].min(point), self.least[1].min(-point)];
            }
            return Ok(());
        };

        // With one, search for the furthest corner in each of the six directions.
        for (least, sign) in self.least.iter_mut().zip([1.0, -1.0]) {
            for axis in 0..3 {
                let direction = placing.linear.row(axis) * sign;
                let offset = placing.translation[axis] * sign;
                budget.spend(tree.search(&mut Lowest { positions, direction, offset, best: &mut least[axis] }), 1)?;
            }
        }
        Ok(())
    }

    fn finish(self) -> Surface {
        let SurfaceSums { origin, area, moment, vector_area, volume } = self.sums;
        let bounds = Aabb { min: self.least[0].as_vec3(), max: 0.0 - self.least[1].as_vec3() };
        let surface = Surface { triangles: self.triangles, bounds, area, volume, centroid: DVec3::ZERO };
        if area > 0.0 {
            // An open surface's volume depends on the point that it is taken about, so move that to the centroid.
            let shift = moment / area;
            Surface { centroid: origin + shift, volume: volume - vector_area.dot(shift) / 3.0, ..surface }
        } else {
            surface
        }
    }
}

/// Looks for the corner that lies lowest along a direction.
struct Lowest<'a> {
    positions: &'a [[f32; 3]],
    direction: DVec3,
    offset: f64,
    best: &'a mut f64,
}

impl Seeker for Lowest<'_> {
    fn least_within(&self, bounds: &Aabb) -> f64 {
        let corner = DVec3::select(self.direction.cmplt(DVec3::ZERO), bounds.max.as_dvec3(), bounds.min.as_dvec3());
        self.direction.dot(corner) + self.offset
    }

    fn best(&self) -> f64 {
        *self.best
    }

    fn consider(&mut self, triangle: Triangle) {
        for corner in triangle.corners(self.positions) {
            *self.best = self.best.min(self.direction.dot(corner.as_dvec3()) + self.offset);
        }
    }
}
