//! Builds one smooth, skinned mesh out of closed solids.
//!
//! A solid is shaped like a globe: rings of vertices between two poles, which a function puts wherever it likes.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};
use rigwork_scene::{Geometry, InfluenceSet, PrimitiveMode};

use super::atlas::Tile;
use super::ramp;

/// One vertex of a solid.
pub struct Sample {
    pub position: Vec3,
    /// Where it lies in its tile, in the tile's own units.
    pub paint_at: Vec2,
    /// Where it lies along its [`Binding`].
    pub along: f32,
}

/// Which joints move a solid: one from its start, and others that each take over at some point along it.
pub struct Binding {
    first: usize,
    /// A joint, the point at which it takes over, and half the length of the change.
    handovers: Vec<(usize, f32, f32)>,
}

impl Binding {
    pub fn to(first: usize) -> Self {
        Self { first, handovers: Vec::new() }
    }

    pub fn then(mut self, joint: usize, at: f32, blend: f32) -> Self {
        self.handovers.push((joint, at, blend));
        self
    }

    /// The joints with a share at `along`. Changes overlap too little for there to be more than four.
    fn influences(&self, along: f32) -> ([u16; 4], [f32; 4]) {
        let mut joints = [0; 4];
        let mut weights = [0.0; 4];
        let mut remaining = 1.0;
        // From the last joint back to the first, each takes its share of what those after it have left.
        let backward =
            self.handovers.iter().rev().map(|&(joint, at, blend)| (joint, ramp(at - blend, at + blend, along)));
        for (slot, (joint, share)) in (0..4).zip(backward.chain([(self.first, 1.0)]).filter(|&(_, share)| share > 0.0))
        {
            joints[slot] = joint as u16;
            weights[slot] = remaining * share;
            remaining *= 1.0 - share;
        }
        (joints, weights)
    }
}

/// How a solid is cut, painted and moved.
pub struct Solid {
    /// The vertices in each ring.
    pub around: usize,
    pub tile: &'static Tile,
    pub binding: Binding,
}

/// The frame of a solid that is round about a straight axis.
pub struct Spindle {
    pub origin: Vec3,
    pub axis: Vec3,
    /// Where angle zero lies, at right angles to the axis.
    pub front: Vec3,
    /// The radius toward the front, over the radius to the sides.
    pub depth: f32,
}

impl Spindle {
    /// The vertex at `radius` from a point `along` the axis. Both halves share their paint, so there is no seam.
    pub fn sample(&self, (along, radius): (f32, f32), angle: f32) -> Sample {
        let outward = self.front * angle.cos() * self.depth + self.axis.cross(self.front) * angle.sin();
        Sample {
            position: self.origin + self.axis * along + outward * radius,
            paint_at: vec2(angle.abs(), along),
            along,
        }
    }
}

#[derive(Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    uvs: Vec<[f32; 2]>,
    influences: InfluenceSet,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Adds a solid from its `profile` of distances along the spindle and radii. The first and last radius are zero.
    pub fn add_spindle(&mut self, solid: &Solid, spindle: &Spindle, profile: &[(f32, f32)]) {
        self.add(solid, profile.len(), |row, angle| spindle.sample(profile[row], angle));
    }

    /// Adds a solid from `sample(row, angle)`, with angles from -π to π. The first and last rows are single points.
    pub fn add(&mut self, solid: &Solid, rows: usize, sample: impl Fn(usize, f32) -> Sample) {
        let first_vertex = self.positions.len();
        let first_triangle = self.triangles.len();
        for row in 0..rows {
            let is_pole = row == 0 || row == rows - 1;
            for column in 0..if is_pole { 1 } else { solid.around } {
                let angle = if is_pole { PI / 2.0 } else { TAU * column as f32 / solid.around as f32 - PI };
                self.add_vertex(solid, &sample(row, angle));
            }
        }
        self.join_rings(first_vertex, rows, solid.around);
        self.face_outward(first_triangle);
    }

    fn add_vertex(&mut self, solid: &Solid, sample: &Sample) {
        let (joints, weights) = solid.binding.influences(sample.along);
        self.positions.push(sample.position);
        self.uvs.push(solid.tile.uv(sample.paint_at).into());
        self.influences.joints.push(joints);
        self.influences.weights.push(weights);
    }

    /// Joins each row to the next by quads. A pole has one vertex for all columns, so there a quad is one triangle.
    fn join_rings(&mut self, first: usize, rows: usize, around: usize) {
        let last = self.positions.len() - 1;
        let vertex = |row: usize, column: usize| match row {
            0 => first as u32,
            _ => (first + 1 + (row - 1) * around + column % around).min(last) as u32,
        };
        for (row, column) in (0..rows - 1).flat_map(|row| (0..around).map(move |column| (row, column))) {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, right)| vertex(row + down, column + right));
            // The diagonals are mirrored between the halves, so that the shading is too.
            let halves = if column * 2 < around { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            self.triangles.extend(halves.into_iter().filter(|[a, b, c]| a != b && b != c && c != a));
        }
    }

    /// Winds the newest solid so that its volume is positive, whichever way it was described or mirrored, and gives
    /// its vertices the mean normal of their triangles.
    fn face_outward(&mut self, first_triangle: usize) {
        let positions = &self.positions;
        let triangles = &mut self.triangles[first_triangle..];
        let origin = positions[positions.len() - 1];
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| positions[vertex as usize] - origin);
        if triangles.iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() < 0.0 {
            for triangle in triangles.iter_mut() {
                triangle.reverse();
            }
        }
        let first_vertex = self.normals.len();
        self.normals.resize(positions.len(), Vec3::ZERO);
        for triangle in &*triangles {
            let corners = corners(triangle);
            for (corner, &vertex) in triangle.iter().enumerate() {
                // Max, "Weights for Computing Vertex Normals from Facet Normals", 1999: exact on a sphere.
                let [next, previous] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
                self.normals[vertex as usize] +=
                    next.cross(previous) / (next.length_squared() * previous.length_squared());
            }
        }
        for normal in &mut self.normals[first_vertex..] {
            *normal = normal.normalize_or(Vec3::Z);
        }
    }

    pub fn into_geometry(self, name: &str) -> Geometry {
        let mut geometry =
            Geometry::new(PrimitiveMode::Triangles, self.positions.into_iter().map(Into::into).collect());
        geometry.name = name.to_owned();
        geometry.indices = Some(self.triangles.into_flattened());
        geometry.normals = self.normals.into_iter().map(Into::into).collect();
        geometry.uv_sets = vec![self.uvs];
        geometry.influences = vec![self.influences];
        geometry
    }
}
