//! Edge collapse by quadrics, through meshoptimizer: Garland and Heckbert, "Surface Simplification Using Quadric
//! Error Metrics", 1997, and Hoppe, "New Quadric Metric for Simplifying Meshes with Appearance Attributes", 1999.
//!
//! Every vertex that remains is one of the original's, so its UVs, skin weights and morph offsets are exact.

use std::collections::HashMap;

use meshoptimizer_rs::{
    Attributes, Positions, SimplifiedMesh, SimplifyOptions, SimplifySettings, VertexFlags, simplify_with_attributes,
};

use super::clusters::{Cluster, Member};
use super::pieces::Pieces;
use super::surface::{Point, Surface};
use super::traits::{self, OF_NORMAL, OF_SKIN, TRAIT_COUNT, Traits};
use crate::process::fingerprint::bits;
use crate::process::order::{TriangleOrder, failure, workspace};
use crate::{Mesh, Result};

/// How far an edge may bend, as a share of the cluster's extent, and count as straight.
const STRAIGHT: f32 = 4e-4;
/// A result with this share of the triangles that it may have is not worth improving on.
const NEAR_ENOUGH: f32 = 0.97;
const MOST_GENTLER_ATTEMPTS: usize = 4;
/// How much the skin counts when an error is measured: about as a pose moves it.
const SKIN_AS_POSED: f32 = 0.1;
/// Counting for more, it keeps more triangles at the joints. Where that passes the error, the next of these is tried.
const SKIN_WITH_CARE: [f32; 2] = [1.0, 0.3];

/// One cluster, prepared to be simplified any number of times. Lengths are in the units of its meshes.
pub(super) struct Simplifier<'a> {
    surface: Surface<'a>,
    pieces: Pieces,
    options: SimplifyOptions,
    /// The longest side of the box around the cluster.
    extent: f32,
    // By point.
    flags: Vec<VertexFlags>,
    /// With all locked but the points at which members meet.
    join_flags: Option<Vec<VertexFlags>>,
    traits: Vec<Traits>,
    /// One for each trait that some point has, and zero for the others, which then cost nothing.
    weights: [f32; TRAIT_COUNT],
}

impl<'a> Simplifier<'a> {
    pub fn new(cluster: &'a Cluster<'a>, lock_borders: bool) -> Self {
        let surface = Surface::new(cluster);
        let extent = cluster.bounds().size().max_element();
        let traits = traits::of(&surface, extent);
        let is_used = |at: usize| traits.iter().any(|traits| traits.as_flattened()[at] != 0.0);
        let weights = std::array::from_fn(|at| f32::from(is_used(at)));
        let flags = flags(cluster, &surface);
        let join_flags = join_flags(&surface, &flags);
        // Permissive mode lets edges collapse where more than two triangles meet. Seams are protected from it.
        let borders = if lock_borders { SimplifyOptions::LOCK_BORDER } else { SimplifyOptions::EMPTY };
        let options = SimplifyOptions::PERMISSIVE | SimplifyOptions::ERROR_ABSOLUTE | borders;
        Self { pieces: Pieces::new(&surface), flags, join_flags, extent, surface, options, traits, weights }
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
        self.simplify_weighing_skin(triangles, error, SKIN_AS_POSED)
    }

    /// As many triangles as [`simplify`](Self::simplify) gives, chosen to suit a posed skin.
    pub fn level(&self, triangles: usize, error: f32) -> Result<Vec<u32>> {
        let plain = self.simplify(triangles, error)?.indices;
        if self.weights[OF_SKIN].iter().any(|&weight| weight > 0.0) {
            for skin_weight in SKIN_WITH_CARE {
                let careful = self.simplify_weighing_skin(plain.len() / 3, error, skin_weight)?.indices;
                if careful.len() <= plain.len() {
                    return Ok(careful);
                }
            }
        }
        Ok(plain)
    }

    fn simplify_weighing_skin(&self, triangles: usize, error: f32, skin_weight: f32) -> Result<SimplifiedMesh> {
        let mut weights = self.weights;
        for weight in &mut weights[OF_SKIN] {
            *weight *= skin_weight;
        }
        let attempt = |triangles: usize| {
            let settings = self.settings(triangles.min(self.triangle_count()), error);
            let mut simplified = self.collapse(&self.surface.indices, &self.flags, &weights, settings)?;
            self.straighten_joins(&mut simplified.indices).map(|()| simplified)
        };
        // What straightening saves for nothing need not be taken from the shape, so look for the gentlest target that
        // still ends with few enough.
        let mut best = attempt(triangles)?;
        let mut targets = triangles..self.triangle_count();
        for _ in 0..MOST_GENTLER_ATTEMPTS {
            if self.join_flags.is_none() || (best.indices.len() / 3) as f32 >= triangles as f32 * NEAR_ENOUGH {
                break;
            }
            let middle = targets.start.midpoint(targets.end);
            let gentler = attempt(middle)?;
            if gentler.indices.len() / 3 <= triangles {
                best = gentler;
                targets.start = middle;
            } else {
                targets.end = middle;
            }
        }
        Ok(best)
    }

    /// Removes the vertices in the middle of straight edges between members. Where more than two triangles share such an
    /// edge they cannot move on the whole surface. They can on each member alone, which opens no gap.
    fn straighten_joins(&self, indices: &mut Vec<u32>) -> Result<()> {
        let Some(flags) = &self.join_flags else { return Ok(()) };
        let mut triangles = std::mem::take(indices).as_chunks::<3>().0.to_vec();
        let member_of = |triangle: &[u32; 3]| self.surface.points[triangle[0] as usize].member;
        triangles.sort_by_key(member_of);
        // The mean normals at the corners of a flat face differ, though nothing in it does.
        let mut weights = self.weights;
        weights[OF_NORMAL].fill(0.0);
        let mut settings = self.settings(1, STRAIGHT * self.extent);
        settings.options |= SimplifyOptions::SPARSE;
        for own in triangles.chunk_by(|a, b| member_of(a) == member_of(b)) {
            indices.extend(self.collapse(own.as_flattened(), flags, &weights, settings)?.indices);
        }
        Ok(())
    }

    fn settings(&self, triangles: usize, error: f32) -> SimplifySettings {
        SimplifySettings { target_index_count: 3 * triangles, target_error: error.min(f32::MAX), options: self.options }
    }

    fn collapse(
        &self,
        indices: &[u32],
        flags: &[VertexFlags],
        weights: &[f32],
        settings: SimplifySettings,
    ) -> Result<SimplifiedMesh> {
        let positions = Positions::from_packed(&self.surface.positions);
        let traits = self.traits.as_flattened().as_flattened();
        let traits =
            Attributes::from_interleaved(traits, self.traits.len(), TRAIT_COUNT, TRAIT_COUNT, 0).map_err(failure)?;
        simplify_with_attributes(indices, positions, traits, weights, Some(flags), settings, &mut workspace())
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

fn flags(cluster: &Cluster<'_>, surface: &Surface<'_>) -> Vec<VertexFlags> {
    let protect = |is_seam| if is_seam { VertexFlags::PROTECT } else { VertexFlags::EMPTY };
    let mut flags: Vec<_> = surface.seams().into_iter().map(protect).collect();
    if cluster.pinned.is_empty() {
        return flags;
    }

    // An edge is open if it is not run along as often in one direction as in the other.
    let is_pinned = |point: u32| cluster.pinned.contains(&surface.positions[point as usize].map(bits));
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

/// `None` if no two members meet, or if an edge that is straight now may bend.
fn join_flags(surface: &Surface<'_>, flags: &[VertexFlags]) -> Option<Vec<VertexFlags>> {
    let mut is_join = vec![false; flags.len()];
    for point in &surface.points {
        is_join[point.first_here as usize] |= point.member != surface.points[point.first_here as usize].member;
    }
    let is_rigid = |member: &Member<'_>| member.mesh.joint_count() == 0 && member.mesh.morph_names().is_empty();
    let flag = |(point, &flag): (&Point, _)| if is_join[point.first_here as usize] { flag } else { VertexFlags::LOCK };
    (is_join.contains(&true) && surface.members.iter().all(is_rigid))
        .then(|| surface.points.iter().zip(flags).map(flag).collect())
}
