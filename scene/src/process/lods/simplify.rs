//! Edge collapse by quadrics, through meshoptimizer: Garland and Heckbert, "Surface Simplification Using Quadric
//! Error Metrics", 1997, and Hoppe, "New Quadric Metric for Simplifying Meshes with Appearance Attributes", 1999.
//!
//! Every vertex that remains is one of the original's, so its UVs, skin weights and morph offsets are exact.

use std::collections::HashMap;

use glam::{Vec2, Vec3};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifiedMesh, SimplifyOptions, SimplifySettings, VertexFlags, simplify_with_attributes,
};

use super::groups::{Group, Member};
use super::look::Look;
use super::pieces::Pieces;
use super::surface::{Point, Surface};
use crate::process::fingerprint::bits;
use crate::process::order::{TriangleOrder, failure, workspace};
use crate::{Geometry, Mesh, Result};

// How much a change of 1 in each attribute counts, against a move by the group's whole extent.
const NORMAL_WEIGHT: f32 = 0.05;
const COLOR_WEIGHT: f32 = 0.1;
const SKIN_WEIGHT: f32 = 0.05;
/// UVs count as far as the image slides over the surface, but a palette's tiny patches would count without limit.
const MOST_UV_WEIGHT: f32 = 2.0;

/// The normal, UV, colour, and a summary each of the skin weights and the morph offsets, each times its weight.
type Traits = [[f32; 3]; 5];
const TRAIT_COUNT: usize = size_of::<Traits>() / size_of::<f32>();

/// One group, prepared to be simplified any number of times. Lengths are in the units of its meshes.
pub(super) struct Simplifier<'a> {
    surface: Surface<'a>,
    pieces: Pieces,
    options: SimplifyOptions,
    // By point.
    flags: Vec<VertexFlags>,
    traits: Vec<Traits>,
}

impl<'a> Simplifier<'a> {
    pub fn new(group: &'a Group<'a>, lock_borders: bool) -> Self {
        let surface = Surface::new(group);
        let extent = group.bounds().size().max_element();
        let members: Vec<_> = group.members.iter().map(|member| MemberTraits::new(member, extent)).collect();
        let traits = surface.points.iter().map(|point| members[point.member].of(point)).collect();
        // Permissive mode lets edges collapse where more than two triangles meet. Seams are protected from it.
        let borders = if lock_borders { SimplifyOptions::LOCK_BORDER } else { SimplifyOptions::EMPTY };
        let options = SimplifyOptions::PERMISSIVE | SimplifyOptions::ERROR_ABSOLUTE | borders;
        Self { pieces: Pieces::new(&surface), flags: flags(group, &surface), surface, options, traits }
    }

    pub fn pieces(&self) -> &Pieces {
        &self.pieces
    }

    /// Of the original, without the pieces that were dropped.
    pub fn triangle_count(&self) -> usize {
        self.surface.indices.len() / 3
    }

    pub fn drop_pieces_below(&mut self, size: f32) {
        let Pieces { all, of_point } = &self.pieces;
        if all.iter().any(|piece| piece.size < size) {
            self.surface.indices.retain(|&point| all[of_point[point as usize]].size >= size);
        }
    }

    /// As few triangles, down to `triangles`, as stay within `error`.
    pub fn simplify(&self, triangles: usize, error: f32) -> Result<SimplifiedMesh> {
        let indices = &self.surface.indices;
        let settings = SimplifySettings {
            target_index_count: (triangles * 3).min(indices.len()),
            target_error: error.min(f32::MAX),
            options: self.options,
        };
        let positions = Positions::from_packed(&self.surface.positions);
        let traits = self.traits.as_flattened().as_flattened();
        // A trait that no point has costs nothing at a weight of zero.
        let weights: [f32; TRAIT_COUNT] =
            std::array::from_fn(|at| f32::from(traits.iter().skip(at).step_by(TRAIT_COUNT).any(|&value| value != 0.0)));
        let traits =
            Attributes::from_interleaved(traits, self.traits.len(), TRAIT_COUNT, TRAIT_COUNT, 0).map_err(failure)?;
        simplify_with_attributes(indices, positions, traits, &weights, Some(&self.flags), settings, &mut workspace())
            .map_err(failure)
    }

    /// What each member keeps of these triangles, in the order that suits a GPU's vertex cache.
    pub fn meshes(&self, indices: &[u32]) -> Result<Vec<Option<Mesh>>> {
        let mut lists = vec![Vec::new(); self.surface.members.len()];
        for (member, vertices) in indices.as_chunks().0.iter().filter_map(|&points| self.surface.vertices_of(points)) {
            lists[member].extend(vertices);
        }
        let level = |member: &Member<'_>, list: Vec<u32>| {
            member.mesh.with_triangles(TriangleOrder::VertexCache.apply(list, member.mesh.vertex_count())?)
        };
        let lists = self.surface.members.iter().zip(lists);
        lists.map(|(member, list)| (!list.is_empty()).then(|| level(member, list)).transpose()).collect()
    }
}

fn flags(group: &Group<'_>, surface: &Surface<'_>) -> Vec<VertexFlags> {
    let protect = |is_seam| if is_seam { VertexFlags::PROTECT } else { VertexFlags::EMPTY };
    let mut flags: Vec<_> = surface.seams().into_iter().map(protect).collect();
    if group.pinned.is_empty() {
        return flags;
    }

    // An edge is open if it is not run along as often in one direction as in the other.
    let is_pinned = |point: u32| group.pinned.contains(&surface.positions[point as usize].map(bits));
    let mut balances = HashMap::<[u32; 2], i32>::new();
    for triangle in surface.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|point| surface.points[point as usize].first_here);
        for [from, to] in [[a, b], [b, c], [c, a]].into_iter().filter(|edge| edge.iter().all(|&end| is_pinned(end))) {
            *balances.entry([from.min(to), from.max(to)]).or_default() += to.cmp(&from) as i32;
        }
    }
    let mut is_locked = vec![false; flags.len()];
    for end in balances.into_iter().filter(|&(_, balance)| balance != 0).flat_map(|(edge, _)| edge) {
        is_locked[end as usize] = true;
    }
    for (flag, point) in flags.iter_mut().zip(&surface.points) {
        if is_locked[point.first_here as usize] {
            *flag = VertexFlags::LOCK;
        }
    }
    flags
}

/// What it takes to give the traits of one member's points.
struct MemberTraits<'a> {
    member: &'a Member<'a>,
    uv_weight: f32,
    /// By vertex; empty without morph targets.
    morphs: Vec<Vec3>,
}

impl<'a> MemberTraits<'a> {
    /// `extent` is the longest side of the box around the group.
    fn new(member: &'a Member<'a>, extent: f32) -> Self {
        let uv_weight = match member.look {
            Look::Plain => 0.0,
            _ => (metres_per_uv(member.geometry) / extent).min(MOST_UV_WEIGHT),
        };
        Self { member, uv_weight, morphs: morph_summaries(member.geometry, extent) }
    }

    fn of(&self, point: &Point) -> Traits {
        let (member, vertex) = (self.member, point.vertices[0]);
        let normal = point.vertices.iter().map(|&vertex| member.normal(vertex)).sum::<Vec3>().normalize_or_zero();
        let color = member.geometry.colors.get(vertex as usize).map_or(Vec3::ZERO, |color| Vec3::from_slice(color));
        // There are too many joints for a channel each. A random mix still changes wherever any of them does.
        let skin: Vec3 =
            member.geometry.influences_of(vertex as usize).map(|(joint, share)| scattered(joint) * share).sum();
        let morph = self.morphs.get(vertex as usize).copied().unwrap_or_default();
        let uv = member.uv(vertex).extend(0.0);
        [normal * NORMAL_WEIGHT, uv * self.uv_weight, color * COLOR_WEIGHT, skin * SKIN_WEIGHT, morph]
            .map(|vector| if vector.is_finite() { vector.to_array() } else { [0.0; 3] })
    }
}

/// Zero when there are no UVs, and infinite when they have no area.
fn metres_per_uv(geometry: &Geometry) -> f32 {
    let Some(uvs) = geometry.uv_sets.first().filter(|uvs| !uvs.is_empty()) else { return 0.0 };
    let (mut area, mut uv_area) = (f64::MIN_POSITIVE, 0.0);
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize]).as_dvec3());
        area += (b - a).cross(c - a).length();
        let [a, b, c] = triangle.map(|vertex| Vec2::from(uvs[vertex as usize]).as_dvec2());
        uv_area += (b - a).perp_dot(c - a).abs();
    }
    (area / uv_area).sqrt() as f32
}

/// For each vertex, a random mix of what the targets add to it.
fn morph_summaries(geometry: &Geometry, extent: f32) -> Vec<Vec3> {
    let mut summaries = vec![Vec3::ZERO; if geometry.morph_targets.is_empty() { 0 } else { geometry.positions.len() }];
    for (index, target) in geometry.morph_targets.iter().enumerate() {
        let mut add =
            |entry: usize, change: Vec3| summaries[target.vertex(entry)] += change * scattered(index).signum();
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
    summaries
}

/// Points of the cube from -1 to 1, with those of nearby indices far apart: the R3 low-discrepancy sequence.
fn scattered(index: usize) -> Vec3 {
    (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * (index % 4096) as f32).fract() * 2.0 - 1.0
}
