//! Edge collapse by quadrics, through meshoptimizer: Garland and Heckbert, "Surface Simplification Using Quadric
//! Error Metrics", 1997, and Hoppe, "New Quadric Metric for Simplifying Meshes with Appearance Attributes", 1999.
//!
//! Every vertex that remains is one of the original's, so its UVs, skin weights and morph offsets are exact.

use glam::{Vec2, Vec3};
use meshoptimizer_rs::{
    Attributes, Limits, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace, optimize_vertex_cache,
    simplify_with_attributes,
};

use super::weld::{Welded, weld};
use crate::{Error, ErrorKind, Geometry, Mesh, Result};

// How much a change of 1 in each attribute counts, against a move by the mesh's whole extent.
const NORMAL_WEIGHT: f32 = 0.05;
const COLOR_WEIGHT: f32 = 0.1;
const SKIN_WEIGHT: f32 = 0.05;
/// UVs count as far as the image slides over the surface, but a palette's tiny patches would count without limit.
const MOST_UV_WEIGHT: f32 = 2.0;

/// The normal, UV, colour, and a summary each of the skin weights and the morph offsets.
type Traits = [[f32; 3]; 5];
const TRAIT_COUNT: usize = size_of::<Traits>() / size_of::<f32>();

/// One mesh, prepared to be simplified any number of times.
pub(super) struct Simplifier<'a> {
    geometry: &'a Geometry,
    indices: Vec<u32>,
    flags: Vec<VertexFlags>,
    traits: Vec<Traits>,
    weights: Traits,
    workspace: Workspace,
}

impl<'a> Simplifier<'a> {
    /// `extent` is the longest side of the box around `geometry`.
    pub fn new(geometry: &'a Geometry, extent: f32) -> Self {
        let Welded { indices, on_seam } = weld(geometry);
        let flags = on_seam.into_iter().map(|is_seam| if is_seam { VertexFlags::PROTECT } else { VertexFlags::EMPTY });
        let weight_if = |is_present: bool, weight: f32| [if is_present { weight } else { 0.0 }; 3];
        let uv_weight = (metres_per_uv(geometry) / extent).min(MOST_UV_WEIGHT);
        let weights = [
            weight_if(!geometry.normals.is_empty(), NORMAL_WEIGHT),
            [uv_weight, uv_weight, 0.0],
            weight_if(!geometry.colors.is_empty(), COLOR_WEIGHT),
            weight_if(!geometry.influences.is_empty(), SKIN_WEIGHT),
            weight_if(!geometry.morph_targets.is_empty(), 1.0),
        ];
        // The mesh is in memory already, and the scratch is in proportion to it.
        let workspace = Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() });
        Self { geometry, indices, flags: flags.collect(), traits: traits(geometry, extent), weights, workspace }
    }

    /// The indices of as few triangles, down to `triangles`, as stay within `error` of the extent.
    pub fn simplify(&mut self, triangles: usize, error: f32, lock_borders: bool) -> Result<Vec<u32>> {
        let borders = if lock_borders { SimplifyOptions::LOCK_BORDER } else { SimplifyOptions::EMPTY };
        // Hard edges may be collapsed, at the cost of their normals, or a faceted mesh could not be simplified.
        let options = SimplifyOptions::PERMISSIVE | borders;
        let settings = SimplifySettings {
            target_index_count: (triangles * 3).min(self.indices.len()),
            target_error: error,
            options,
        };
        let positions = Positions::from_packed(&self.geometry.positions);
        let traits = self.traits.as_flattened().as_flattened();
        let traits =
            Attributes::from_interleaved(traits, self.traits.len(), TRAIT_COUNT, TRAIT_COUNT, 0).map_err(failure)?;
        let (weights, flags) = (self.weights.as_flattened(), Some(&self.flags[..]));
        let simplified =
            simplify_with_attributes(&self.indices, positions, traits, weights, flags, settings, &mut self.workspace);
        Ok(simplified.map_err(failure)?.indices)
    }

    /// A mesh of these triangles and only their vertices, both in the order that suits a GPU's caches.
    pub fn mesh(&mut self, indices: &[u32]) -> Result<Mesh> {
        let vertex_count = self.geometry.positions.len();
        let mut indices = optimize_vertex_cache(indices, vertex_count, &mut self.workspace).map_err(failure)?;
        let (mut sources, mut new_index) = (Vec::new(), vec![None; vertex_count]);
        for index in &mut indices {
            *index = *new_index[*index as usize].get_or_insert_with(|| {
                sources.push(*index);
                sources.len() as u32 - 1
            });
        }
        Mesh::new(self.geometry.gather_triangles(&sources, indices))
    }
}

fn failure(error: meshoptimizer_rs::Error) -> Error {
    Error::new(ErrorKind::Limit, format!("cannot be simplified: {error}"))
}

fn first_uvs(geometry: &Geometry) -> &[[f32; 2]] {
    geometry.uv_sets.first().map_or(&[], Vec::as_slice)
}

/// Zero when there are no UVs, and infinite when they have no area.
fn metres_per_uv(geometry: &Geometry) -> f32 {
    let uvs = first_uvs(geometry);
    if uvs.is_empty() {
        return 0.0;
    }
    let (mut area, mut uv_area) = (f64::MIN_POSITIVE, 0.0);
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize]).as_dvec3());
        area += (b - a).cross(c - a).length();
        let [a, b, c] = triangle.map(|vertex| Vec2::from(uvs[vertex as usize]).as_dvec2());
        uv_area += (b - a).perp_dot(c - a).abs();
    }
    (area / uv_area).sqrt() as f32
}

fn traits(geometry: &Geometry, extent: f32) -> Vec<Traits> {
    // There are too many joints and targets for a channel each. A random mix still changes wherever any of them does.
    let of_vertex = |vertex: usize| {
        let normal = geometry.normals.get(vertex).copied().unwrap_or_default();
        let [u, v] = first_uvs(geometry).get(vertex).copied().unwrap_or_default();
        let [red, green, blue, _] = geometry.colors.get(vertex).copied().unwrap_or_default();
        let skin: Vec3 = geometry.influences_of(vertex).map(|(joint, weight)| scattered(joint) * weight).sum();
        [normal, [u, v, 0.0], [red, green, blue], skin.into(), [0.0; 3]]
    };
    let mut traits: Vec<Traits> = (0..geometry.positions.len()).map(of_vertex).collect();
    for (index, target) in geometry.morph_targets.iter().enumerate() {
        let mut add = |entry: usize, change: Vec3| {
            let [.., morph] = &mut traits[target.vertex(entry)];
            *morph = (Vec3::from(*morph) + change * scattered(index).signum()).into();
        };
        for (entry, &offset) in target.positions.iter().enumerate() {
            add(entry, Vec3::from(offset) / extent);
        }
        for (entry, &[red, green, blue, _]) in target.colors.iter().enumerate() {
            add(entry, Vec3::new(red, green, blue) * COLOR_WEIGHT);
        }
        for (entry, &[u, v]) in target.uv_sets.first().into_iter().flatten().enumerate() {
            add(entry, Vec3::new(u, v, 0.0));
        }
    }
    traits
}

/// Points of the cube from -1 to 1, with those of nearby indices far apart: the R3 low-discrepancy sequence.
fn scattered(index: usize) -> Vec3 {
    (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * (index % 4096) as f32).fract() * 2.0 - 1.0
}
