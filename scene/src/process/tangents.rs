//! MikkTSpace tangents: Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008.
//!
//! The library gives a tangent for each corner. Vertices whose corners disagree are then split, so that the mesh can
//! stay indexed.

use std::borrow::Cow;
use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use glam::{Mat2, Vec2, Vec3};

use super::morph_tangents;
use crate::error::ensure;
use crate::{Geometry, Result, UvTransform};

/// MikkTSpace takes quadratic time in the triangles that meet at one point. Past this many, they go a few at a time.
const MOST_TRIANGLES_AT_A_POINT: usize = 256;

/// The golden ratio's bits, which spread any pattern in a number over the top of its product.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

impl Geometry {
    /// Replaces the tangents with those that glTF prescribes: MikkTSpace's, from the normals and UV set `uv_set`.
    ///
    /// A vertex whose triangles disagree is split. The copies go at the end, with its skin weights and morph offsets,
    /// and the geometry becomes an indexed triangle list. Points and lines are left as they are. Each morph target gets
    /// the tangent offsets that follow from its own positions, normals and UVs.
    ///
    /// # Errors
    /// When there are no normals or no such UV set, and as [`Mesh::new`](crate::Mesh::new). Nothing changes then.
    pub fn generate_tangents(&mut self, uv_set: usize) -> Result<()> {
        self.generate_tangents_under(uv_set, UvTransform::IDENTITY)
    }

    /// For a normal map that reads that UV set through `transform`.
    pub(crate) fn generate_tangents_under(&mut self, uv_set: usize, transform: UvTransform) -> Result<()> {
        self.validate()?;
        if self.triangle_count() == 0 {
            return Ok(());
        }
        let uvs = self.uv_sets.get(uv_set).map_or(&[][..], Vec::as_slice);
        ensure!(!self.normals.is_empty(), "has no normals to make tangents from");
        ensure!(!uvs.is_empty(), "has no UV set {uv_set} to make tangents from");

        let turn = turn_of(transform);
        let mut triangles: Vec<[u32; 3]> = self.triangles().collect();
        let at_corners = corner_tangents(self, &turned(uvs, turn), &triangles);
        let (sources, tangents) = split_vertices(&self.normals, triangles.as_flattened_mut(), &at_corners);
        if sources.len() > self.positions.len() {
            *self = self.gather_triangles(&sources, triangles.into_flattened());
        }
        self.tangents = tangents;
        morph_tangents::replace(self, uv_set, turn);
        Ok(())
    }
}

/// What of `transform` bears on tangents: its rotation and its mirroring. Stretching along an axis changes no
/// direction, unless the rotation then mixes the axes.
fn turn_of(transform: UvTransform) -> Mat2 {
    let matrix = transform.to_affine().matrix2;
    let only_stretches = transform.rotation == 0.0 && transform.scale.min_element() > 0.0;
    if only_stretches || !matrix.determinant().is_normal() { Mat2::IDENTITY } else { matrix }
}

fn turned(uvs: &[[f32; 2]], turn: Mat2) -> Cow<'_, [[f32; 2]]> {
    if turn == Mat2::IDENTITY { uvs.into() } else { uvs.iter().map(|&uv| (turn * Vec2::from(uv)).to_array()).collect() }
}

/// The tangent at each corner; `None` where the triangle is collapsed, or has no direction in UV space to give.
fn corner_tangents(geometry: &Geometry, uvs: &[[f32; 2]], triangles: &[[u32; 3]]) -> Vec<Option<[f32; 4]>> {
    let (crowded, ordinary) = partition_crowded(&geometry.positions, triangles);
    let mut tangents = vec![None; triangles.len() * 3];
    for faces in crowded.chunks(MOST_TRIANGLES_AT_A_POINT).chain([&ordinary[..]]).filter(|faces| !faces.is_empty()) {
        let mut subset = Faces { geometry, uvs, triangles, faces, tangents: &mut tangents };
        // A corner that is not reached keeps `None`, which the caller handles.
        bevy_mikktspace::generate_tangents(&mut subset).ok();
    }
    tangents
}

/// The triangles that touch a point where very many meet, and the others.
///
/// Collapsed triangles are in neither list. They show nothing, and MikkTSpace would search the whole mesh for each.
fn partition_crowded(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> (Vec<usize>, Vec<usize>) {
    // Count the triangles at each point in a hash table with no keys. Points that share a bucket only add each other's
    // few.
    let bits = (positions.len() * 2).next_power_of_two().trailing_zeros();
    let bucket = |vertex: u32| {
        let mix = |hash: u64, value: f32| {
            // Adding zero makes the two zeros one.
            (hash.rotate_left(23) ^ u64::from((value + 0.0).to_bits())).wrapping_mul(MIXER)
        };
        (positions[vertex as usize].into_iter().fold(0, mix) >> (64 - bits)) as usize
    };
    let mut counts = vec![0usize; 1 << bits];
    let is_whole = |&face: &usize| {
        let [a, b, c] = triangles[face].map(|vertex| positions[vertex as usize]);
        a != b && b != c && c != a
    };
    let whole: Vec<usize> = (0..triangles.len()).filter(is_whole).collect();
    for vertex in whole.iter().flat_map(|&face| triangles[face]) {
        counts[bucket(vertex)] += 1;
    }
    let is_crowded = |vertex: &u32| counts[bucket(*vertex)] > MOST_TRIANGLES_AT_A_POINT;
    whole.into_iter().partition(|&face| triangles[face].iter().any(is_crowded))
}

/// Points `corners` at one vertex for each distinct tangent. Returns each vertex's source and tangent.
fn split_vertices(
    normals: &[[f32; 3]],
    corners: &mut [u32],
    at_corners: &[Option<[f32; 4]>],
) -> (Vec<u32>, Vec<[f32; 4]>) {
    let mut sources: Vec<u32> = (0..normals.len() as u32).collect();
    let mut tangents = vec![None; normals.len()];
    let mut copies = HashMap::new();

    // A vertex takes its first corner's tangent, and a corner with another gets a copy.
    for (vertex, tangent) in corners.iter_mut().zip(at_corners) {
        let Some(tangent) = *tangent else { continue };
        if *tangents[*vertex as usize].get_or_insert(tangent) != tangent {
            *vertex = *copies.entry((*vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*vertex);
                tangents.push(Some(tangent));
                sources.len() as u32 - 1
            });
        }
    }

    // A vertex that got none takes any direction across its normal.
    let any_tangent = |source: u32| {
        Vec3::from(normals[source as usize]).normalize_or(Vec3::Z).any_orthonormal_vector().extend(1.0).to_array()
    };
    let tangents = tangents.iter().zip(&sources).map(|(found, &source)| found.unwrap_or_else(|| any_tangent(source)));
    let tangents = tangents.collect();
    (sources, tangents)
}

/// Some of a geometry's triangles, as MikkTSpace reads them.
struct Faces<'a> {
    geometry: &'a Geometry,
    uvs: &'a [[f32; 2]],
    triangles: &'a [[u32; 3]],
    faces: &'a [usize],
    tangents: &'a mut [Option<[f32; 4]>],
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[self.faces[face]][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(face, corner)]
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs[self.vertex(face, corner)]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[self.faces[face] * 3 + corner] = space.and_then(|space| {
            let [x, y, z, sign] = space.tangent_encoded();
            // MikkTSpace's bitangent follows V. A normal map's green points up the image, which in glTF is against V.
            Some(Vec3::new(x, y, z).try_normalize()?.extend(-sign).to_array())
        });
    }
}
