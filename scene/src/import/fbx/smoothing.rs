//! Subdivides a mesh that its file shows smoothed.
//!
//! Skins, blend shapes and caches go on speaking of the file's own mesh, the cage. Each point of the smoothed mesh is a
//! weighted mean of some of the cage's control points, and takes the same mean of their weights and offsets.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{Vec3, Vec4, Vec4Swizzles};
use ufbx::SubdivisionBoundary as Boundary;
use ufbx::SubdivisionDisplayMode::{HullAndSmooth, Smooth};

use super::catmull_clark::{Net, Pinned, edge_key};
use super::polygons::{Polygons, Source, numbers_a_corner, sum_weights};
use super::{Importer, place};
use crate::WarningKind;

/// Each level quadruples the faces, and modelling programs show three at most unless asked.
const MOST_LEVELS: u32 = 3;
/// Among quads, a point depends on 16 control points at most. Beside a pole the lightest are left out.
const MOST_SOURCES: usize = 32;
/// What a smoothed corner takes while it is made and welded, as a multiple of its own numbers.
const WORKING_ROOM: usize = 4;
/// A crease of 1 is sharp for ever, and each tenth below that is sharp for a level.
const LEVELS_OF_FULL_CREASE: f64 = 10.0;

impl Importer<'_, '_> {
    /// The surface that the file shows for `cage`, as far as the limits leave room.
    pub(super) fn smoothed(&mut self, cage: &ufbx::Mesh, polygons: Polygons) -> Polygons {
        let is_shown_smooth = matches!(cage.subdivision_display_mode, Smooth | HullAndSmooth);
        // Maya and Blender say so when the artist did. ZBrush says it of every mesh, and shows none that way.
        let is_meant = self.is_from_maya() || self.scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
        let asked = if is_shown_smooth && is_meant { cage.subdivision_preview_levels } else { 0 };

        // Half of the room is left for the rest of the file.
        let corner_bytes = WORKING_ROOM * size_of::<f32>() * numbers_a_corner(cage);
        let room = (self.context.room().0 / 2 / corner_bytes as u64).min(self.context.limits().max_elements as u64);
        let fits = |&levels: &u32| (cage.num_indices as u64) << (2 * levels) <= room;
        let levels = (1..=asked.min(MOST_LEVELS)).rev().find(fits).unwrap_or(0);
        if levels < asked {
            let message = format!("it is subdivided {levels} times where the file asks for {asked}");
            self.warn(WarningKind::Approximated, place("mesh", &cage.element), message);
        }
        if levels == 0 { polygons } else { subdivide(cage, &polygons, levels) }
    }
}

fn subdivide(cage: &ufbx::Mesh, polygons: &Polygons, levels: u32) -> Polygons {
    // List the faces part by part. Subdividing keeps their order, so each part's quads end up together.
    let mut faces = Vec::new();
    let mut triangles = Vec::new();
    let mut quad_count = 0;
    for part in &cage.material_parts {
        let first_quad = quad_count;
        for face in part.face_indices.iter().map(|&face| cage.faces[face as usize]).filter(|face| face.num_indices > 2)
        {
            faces.push(face.index_begin as usize..(face.index_begin + face.num_indices) as usize);
            quad_count += face.num_indices << (2 * (levels - 1));
        }
        triangles.push((first_quad..quad_count).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| 4 * quad + at)).collect());
    }

    // Refine the positions and, if anything moves them, what they are made of.
    let mut net = cage_net(cage, faces.clone());
    let mut positions = polygons.positions.clone();
    let control_points = 0..if cage.all_deformers.is_empty() { 0 } else { positions.len() as u32 };
    let mut sources: Vec<Vec<Source>> = control_points.map(|point| vec![(point, 1.0)]).collect();
    for _ in 0..levels {
        let (finer, stencils) = net.refine();
        positions = stencils.apply(positions, |terms| terms.map(|(&position, weight)| position * weight).sum());
        if !sources.is_empty() {
            sources = stencils.apply(sources, mean_of_sources);
        }
        net = finer;
    }

    let refine = |values: Vec<Vec4>| refine_corner_values(cage, &faces, &values, levels);
    let uv_sets = polygons.uv_sets.iter().map(|uvs| {
        let padded = uvs.iter().map(|uv| uv.extend(0.0).extend(0.0));
        refine(padded.collect()).into_iter().map(|uv| uv.xy()).collect()
    });
    Polygons {
        normals: normals(&net, &positions),
        uv_sets: uv_sets.collect(),
        colors: if polygons.colors.is_empty() { Vec::new() } else { refine(polygons.colors.clone()) },
        points: net.corners,
        positions,
        sources,
        triangles,
    }
}

fn cage_net(cage: &ufbx::Mesh, faces: Vec<Range<usize>>) -> Net {
    let sharpness = |crease: f64| (crease * LEVELS_OF_FULL_CREASE).max(0.0) as f32;
    let corners = cage.vertex_indices.to_vec();
    let mut points = vec![0.0; cage.vertices.len()];
    for (corner, &point) in corners.iter().enumerate().filter(|_| cage.vertex_crease.exists) {
        points[point as usize] = sharpness(cage.vertex_crease[corner]);
    }
    let mut creases = BTreeMap::new();
    for (edge, &crease) in cage.edges.iter().zip(&cage.edge_crease) {
        if let (Some(&from), Some(&to)) = (corners.get(edge.a as usize), corners.get(edge.b as usize)) {
            creases.insert(edge_key(from, to), sharpness(crease));
        }
    }
    Net { faces, corners, points, creases, pinned: pinned(cage.subdivision_boundary) }
}

fn pinned(boundary: Boundary) -> Pinned {
    match boundary {
        Boundary::Default | Boundary::Legacy | Boundary::SharpNone => Pinned::None,
        Boundary::SharpCorners => Pinned::Corners,
        Boundary::SharpBoundary => Pinned::Border,
        Boundary::SharpInterior => Pinned::All,
    }
}

fn mean_of_sources(terms: &mut dyn Iterator<Item = (&Vec<Source>, f32)>) -> Vec<Source> {
    let mut mean = Vec::new();
    for (sources, weight) in terms {
        mean.extend(sources.iter().map(|&(point, share)| (point, share * weight)));
    }
    sum_weights(&mut mean);
    mean.sort_by(|a, b| b.1.total_cmp(&a.1));
    let kept = &mean[..mean.len().min(MOST_SOURCES)];
    let total: f32 = kept.iter().map(|&(_, share)| share).sum();
    kept.iter().map(|&(point, share)| (point, share / total)).collect()
}

/// UVs or colours, by corner. They have a net of their own, which is open wherever they jump.
fn refine_corner_values(cage: &ufbx::Mesh, faces: &[Range<usize>], by_corner: &[Vec4], levels: u32) -> Vec<Vec4> {
    let mut values = Vec::new();
    let mut known = HashMap::new();
    let corners = cage.vertex_indices.iter().zip(by_corner).map(|(&point, &value)| {
        *known.entry((point, value.to_array().map(f32::to_bits))).or_insert_with(|| {
            values.push(value);
            values.len() as u32 - 1
        })
    });
    let corners = corners.collect();
    // Unless the file says otherwise, an island keeps its outline, so as not to show what lies beside it in the image.
    let is_stated = !matches!(cage.subdivision_uv_boundary, Boundary::Default | Boundary::Legacy);
    let pinned = if is_stated { pinned(cage.subdivision_uv_boundary) } else { Pinned::Border };
    let mut net =
        Net { faces: faces.to_vec(), corners, points: vec![0.0; values.len()], creases: BTreeMap::new(), pinned };
    for _ in 0..levels {
        let (finer, stencils) = net.refine();
        values = stencils.apply(values, |terms| terms.map(|(&value, weight)| value * weight).sum());
        net = finer;
    }
    net.corners.iter().map(|&point| values[point as usize]).collect()
}

/// By corner of a net of quads: the mean normal of the faces at its point, or its own face's beside an edge that is
/// still creased.
fn normals(net: &Net, positions: &[Vec3]) -> Vec<Vec3> {
    let quads = net.corners.as_chunks::<4>().0;
    let area = |quad: &[u32; 4]| {
        let [a, b, c, d] = quad.map(|point| positions[point as usize]);
        (c - a).cross(d - b)
    };
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for quad in quads {
        for &point in quad {
            sums[point as usize] += area(quad);
        }
    }
    // Open edges count as creased too, but have no other side to differ from.
    let mut is_creased = vec![false; positions.len()];
    for (ends, _) in net.creases.iter().filter(|(_, sharpness)| sharpness.is_finite()) {
        for &end in ends {
            is_creased[end as usize] = true;
        }
    }
    let normal = |quad, point: u32| if is_creased[point as usize] { area(quad) } else { sums[point as usize] };
    quads.iter().flat_map(|quad| quad.map(|point| normal(quad, point).normalize_or(Vec3::Y))).collect()
}
