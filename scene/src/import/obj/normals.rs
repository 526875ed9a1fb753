//! Makes the normals that a file lacks, by smoothing group.
//!
//! Faces are weighted by their angle at the vertex, so the result does not depend on how polygons were cut: Thürmer and
//! Wüthrich, "Computing Vertex Normals from Polygonal Facets" (1998).

use std::ops::Range;

use glam::{DVec3, Vec3};
use rigwork_obj::{Corner, Indexer, Obj};

use crate::Result;
use crate::import::Context;

/// How far six decimals take the squared length of a unit vector from one.
const UNIT_TOLERANCE: f32 = 1e-5;
/// An index, and at worst a normal, for each corner.
const CORNER_BYTES: u64 = 16;

#[derive(Default)]
pub(super) struct Generated {
    /// For each corner of each triangle, an index into the file's normals followed by `normals`.
    pub indices: Vec<u32>,
    pub normals: Vec<[f32; 3]>,
    /// The index that stands for the first of `normals`.
    pub first_index: usize,
}

pub(super) fn is_usable(normal: [f32; 3]) -> bool {
    Vec3::from(normal).length_squared().is_normal()
}

/// Leaves a normal exactly as written if it has unit length to the usual six decimals.
pub(super) fn to_unit_length(normal: [f32; 3]) -> [f32; 3] {
    let vector = Vec3::from(normal);
    if (vector.length_squared() - 1.0).abs() < UNIT_TOLERANCE { normal } else { vector.normalize_or(Vec3::Y).into() }
}

pub(super) fn generate(obj: &Obj, context: &Context<'_>) -> Result<Generated> {
    let corners = obj.triangles().len();
    context.spend(CORNER_BYTES * corners as u64)?;
    let usable =
        |&index: &u32| obj.normals().get(index as usize).filter(|&&it| is_usable(it)).map_or(Corner::NONE, |_| index);
    let indices =
        obj.triangles().normals().map_or_else(|| vec![Corner::NONE; corners], |all| all.iter().map(usable).collect());
    let mut generator = Generator { obj, indices, sums: Vec::new() };
    generator.smooth();
    generator.flatten();
    let normals = generator.sums.into_iter().map(|sum| sum.normalize_or(DVec3::Y).as_vec3().into()).collect();
    Ok(Generated { indices: generator.indices, normals, first_index: obj.normals().len() })
}

struct Generator<'a> {
    obj: &'a Obj,
    indices: Vec<u32>,
    sums: Vec<DVec3>,
}

impl Generator<'_> {
    /// The edges of the triangle that starts at `first`, each leaving the corner of the same index.
    fn edges(&self, first: usize) -> [DVec3; 3] {
        let position = |corner: usize| self.obj.precise_position(self.obj.triangles().positions()[corner] as usize);
        let [a, b, c] = [first, first + 1, first + 2].map(|corner| DVec3::from(position(corner)));
        [b - a, c - b, a - c]
    }

    /// Gives each corner of a smoothing group that has no normal the sum for its position in that group.
    fn smooth(&mut self) {
        let obj = self.obj;
        let mut indexer = Indexer::new();
        for (part, group) in obj.parts().iter().filter_map(|part| Some((part, part.smoothing_group()?))) {
            for first in part.triangles().step_by(3) {
                let edges = self.edges(first);
                let area = edges[0].cross(edges[1]);
                let normal = area.normalize_or_zero();
                let length = area.length();
                for (side, corner) in (first..first + 3).enumerate() {
                    if self.indices[corner] != Corner::NONE {
                        continue;
                    }
                    // One normal for each pair of position and group.
                    let position = obj.triangles().positions()[corner];
                    let sum = indexer.index(Corner { position, texcoord: Corner::NONE, normal: group });
                    self.sums.resize(indexer.vertices().len(), DVec3::ZERO);
                    // The cross and dot products of the corner's two edges give its angle.
                    let angle = length.atan2(-edges[side].dot(edges[(side + 2) % 3]));
                    self.sums[sum as usize] += normal * angle;
                    self.indices[corner] = obj.normals().len() as u32 + sum;
                }
            }
        }
    }

    /// Gives each corner that still has no normal that of its whole face.
    fn flatten(&mut self) {
        for face in faces(self.obj) {
            if self.indices[face.clone()].contains(&Corner::NONE) {
                let index = (self.obj.normals().len() + self.sums.len()) as u32;
                let areas =
                    face.clone().step_by(3).map(|first| self.edges(first)).map(|edges| edges[0].cross(edges[1]));
                self.sums.push(areas.sum());
                for normal in self.indices[face].iter_mut().filter(|normal| **normal == Corner::NONE) {
                    *normal = index;
                }
            }
        }
    }
}

/// The corners of each face, in order: of each polygon, and of each triangle that is part of none.
fn faces(obj: &Obj) -> impl Iterator<Item = Range<usize>> {
    let mut polygons = obj.polygons().peekable();
    let mut first = 0;
    std::iter::from_fn(move || {
        let face = polygons.next_if(|polygon| polygon.start == first).unwrap_or(first..first + 3);
        first = face.end;
        (face.end <= obj.triangles().len()).then_some(face)
    })
}
