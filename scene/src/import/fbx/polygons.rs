//! An FBX mesh's surface in plain arrays, ready to be welded.
//!
//! FBX gives each corner of a polygon its own normal, UVs and colour, and shares only the point, which has the position.

use glam::{Vec2, Vec3, Vec4};

use super::convert;

/// A control point of the file's mesh, and its share in one of our points.
pub(super) type Source = (u32, f32);

pub(super) struct Polygons {
    /// By point.
    pub positions: Vec<Vec3>,
    /// By point, the control points that it is a mean of; empty where the points are the control points.
    pub sources: Vec<Vec<Source>>,
    // By corner. Normals and colours are empty where there are none.
    pub points: Vec<u32>,
    pub normals: Vec<Vec3>,
    pub uv_sets: Vec<Vec<Vec2>>,
    pub colors: Vec<Vec4>,
    /// For each of the mesh's `material_parts`, the corners of its triangles.
    pub triangles: Vec<Vec<u32>>,
}

impl Polygons {
    pub fn of(mesh: &ufbx::Mesh) -> Self {
        let corners_if = |exists: bool| 0..if exists { mesh.num_indices } else { 0 };
        let normal = |corner: usize| convert::vector(mesh.vertex_normal[corner]).normalize_or(Vec3::Y);
        Self {
            positions: mesh.vertices.iter().map(|&position| convert::vector(position)).collect(),
            sources: Vec::new(),
            points: mesh.vertex_indices.to_vec(),
            normals: corners_if(mesh.vertex_normal.exists).map(normal).collect(),
            uv_sets: uv_sets(mesh).map(|set| corners_if(true).map(|corner| uv(set, corner)).collect()).collect(),
            colors: corners_if(mesh.vertex_color.exists).map(|corner| color(mesh, corner)).collect(),
            triangles: mesh.material_parts.iter().map(|part| triangulate(mesh, part)).collect(),
        }
    }

    /// The control points whose weights and offsets `point` takes.
    pub fn sources_of(&self, point: u32) -> impl Iterator<Item = Source> {
        let itself = self.sources.is_empty().then_some((point, 1.0));
        self.sources.get(point as usize).into_iter().flatten().copied().chain(itself)
    }
}

/// How many numbers each corner of `mesh` has: its point, and at most a normal, a colour and each UV.
pub(super) fn numbers_a_corner(mesh: &ufbx::Mesh) -> usize {
    1 + 3 + 4 * usize::from(mesh.vertex_color.exists) + 2 * uv_sets(mesh).count()
}

pub(super) fn uv_sets(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::UvSet> {
    mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists)
}

/// Sorts by key, and adds up the weights of equal keys.
pub(super) fn sum_weights<Key: Ord + Copy>(weighted: &mut Vec<(Key, f32)>) {
    weighted.sort_by_key(|&(key, _)| key);
    weighted.dedup_by(|later, first| {
        let is_same = later.0 == first.0;
        if is_same {
            first.1 += later.1;
        }
        is_same
    });
}

fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> Vec<u32> {
    let mut corners = Vec::with_capacity(part.num_triangles * 3);
    let mut of_face = Vec::new();
    for &face in &part.face_indices {
        let triangles = ufbx::triangulate_face_vec(&mut of_face, mesh, mesh.faces[face as usize]);
        corners.extend(&of_face[..triangles as usize * 3]);
    }
    corners
}

/// Exporters write NaN for the attributes of degenerate faces, where any value serves.
fn finite_or_zero(number: f64) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or(0.0)
}

/// FBX's V runs upward.
fn uv(set: &ufbx::UvSet, corner: usize) -> Vec2 {
    let uv = set.vertex_uv[corner];
    [uv.x, 1.0 - uv.y].map(finite_or_zero).into()
}

fn color(mesh: &ufbx::Mesh, corner: usize) -> Vec4 {
    let color = mesh.vertex_color[corner];
    [color.x, color.y, color.z, color.w].map(|channel| finite_or_zero(channel).clamp(0.0, 1.0)).into()
}
