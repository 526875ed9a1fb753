//! The tangent offsets of morph targets, for tangents that were generated.
//!
//! Running MikkTSpace again for each of a face's fifty targets would take fifty times as long. Its result is the
//! normalised sum of one term for each triangle round a vertex, so the sums are made once, and a target then corrects
//! only the terms of the triangles that it moves.

use std::collections::HashMap;

use glam::{Mat2, Vec2, Vec3};

use crate::{Geometry, MorphTarget};

/// A fan of more corners than this, such as a sphere's pole, keeps its tangent. That bounds the work for each offset.
const MOST_CORNERS_IN_A_FAN: usize = 64;
/// A sparse target comes to list its vertices' neighbours too, up to this many times its length.
const MOST_GROWTH: usize = 16;
/// An entry that no target has.
const NO_ENTRY: u32 = u32::MAX;

impl Geometry {
    /// The most that generating tangents adds to the morph targets.
    #[cfg(feature = "gltf")]
    pub(crate) fn most_morph_tangent_bytes(&self) -> u64 {
        let bytes = |target: &MorphTarget| {
            let listed = target.vertices.as_ref().map_or(self.positions.len(), Vec::len);
            let grown = listed.saturating_mul(MOST_GROWTH).min(self.positions.len());
            let arrays = target.arrays().filter(|(numbers, _)| !numbers.is_empty());
            let entry_numbers: usize = arrays.map(|(_, width)| width).sum();
            size_of::<f32>() as u64 * (3 * grown as u64 + (grown - listed) as u64 * entry_numbers as u64)
        };
        self.morph_targets.iter().map(bytes).sum()
    }
}

/// The geometry must have its tangents, made from UV set `uv_set` as `turn` turns it.
pub(super) fn replace(geometry: &mut Geometry, uv_set: usize, turn: Mat2) {
    let mut targets = std::mem::take(&mut geometry.morph_targets);
    if !targets.is_empty() {
        let fans = Fans::new(geometry, uv_set, turn);
        let mut scratch =
            Scratch { entries: vec![NO_ENTRY; geometry.positions.len()], changes: vec![None; fans.sums.len()] };
        for target in &mut targets {
            // Any that it had were relative to tangents that are gone.
            target.tangents = Vec::new();
            let offsets = fans.offsets(target, &mut scratch);
            store(target, offsets, geometry.positions.len());
        }
    }
    geometry.morph_targets = targets;
}

/// A fan is the corners that share a tangent: those whose vertices are alike, whatever their indices.
struct Fans<'a> {
    geometry: &'a Geometry,
    uv_set: usize,
    turn: Mat2,
    triangles: Vec<[u32; 3]>,
    /// By vertex.
    fan_of: Vec<usize>,
    /// Each corner's fan, triangle and vertex, sorted.
    corners: Vec<(usize, u32, u32)>,
    /// By fan, and one more: where its corners start.
    starts: Vec<usize>,
    /// By fan, at rest.
    sums: Vec<Vec3>,
}

/// Cleared after each target, at the cost of what that target touched.
struct Scratch {
    /// By vertex, its entry in the target.
    entries: Vec<u32>,
    /// By fan, what the target adds to its sum.
    changes: Vec<Option<Vec3>>,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

impl<'a> Fans<'a> {
    fn new(geometry: &'a Geometry, uv_set: usize, turn: Mat2) -> Self {
        // Number the fans.
        let mut known = HashMap::with_capacity(geometry.positions.len());
        let mut fan_of = Vec::with_capacity(geometry.positions.len());
        for (vertex, &[u, v]) in geometry.uv_sets[uv_set].iter().enumerate() {
            let [x, y, z, sign] = geometry.tangents[vertex];
            let numbers = [geometry.positions[vertex], geometry.normals[vertex], [x, y, z], [u, v, sign]];
            let fresh = known.len();
            fan_of.push(*known.entry(numbers.map(|three| three.map(f32::to_bits))).or_insert(fresh));
        }

        // List the corners fan by fan.
        let triangles: Vec<[u32; 3]> = geometry.triangles().collect();
        let mut corners = Vec::with_capacity(3 * triangles.len());
        for (index, triangle) in (0..).zip(&triangles) {
            corners.extend(triangle.map(|vertex| (fan_of[vertex as usize], index, vertex)));
        }
        corners.sort_unstable();
        let starts = (0..=known.len()).map(|fan| corners.partition_point(|corner| corner.0 < fan)).collect();

        // Sum the terms of each fan at rest.
        let mut fans = Self { geometry, uv_set, turn, triangles, fan_of, corners, starts, sums: Vec::new() };
        let mut sums = vec![Vec3::ZERO; known.len()];
        for triangle in &fans.triangles {
            for (&vertex, term) in triangle.iter().zip(terms(triangle.map(|vertex| fans.at_rest(vertex)))) {
                sums[fans.fan_of[vertex as usize]] += term;
            }
        }
        fans.sums = sums;
        fans
    }

    /// None for a fan that is too large.
    fn corners_of(&self, fan: usize) -> &[(usize, u32, u32)] {
        let corners = &self.corners[self.starts[fan]..self.starts[fan + 1]];
        if corners.len() <= MOST_CORNERS_IN_A_FAN { corners } else { &[] }
    }

    fn at_rest(&self, vertex: u32) -> Vertex {
        Vertex {
            position: self.geometry.positions[vertex as usize].into(),
            normal: self.geometry.normals[vertex as usize].into(),
            uv: self.turn * Vec2::from(self.geometry.uv_sets[self.uv_set][vertex as usize]),
        }
    }

    /// What `entry` of `target` adds to its vertex.
    fn offset(&self, target: &MorphTarget, entry: u32) -> Vertex {
        let entry = entry as usize;
        let uv = target.uv_sets.get(self.uv_set).and_then(|offsets| offsets.get(entry));
        Vertex {
            position: target.positions.get(entry).copied().unwrap_or_default().into(),
            normal: target.normals.get(entry).copied().unwrap_or_default().into(),
            uv: self.turn * Vec2::from(uv.copied().unwrap_or_default()),
        }
    }

    /// Each vertex whose tangent `target` changes, in rising order, with the change.
    fn offsets(&self, target: &MorphTarget, scratch: &mut Scratch) -> Vec<(u32, Vec3)> {
        // Find the vertices that it moves, and their triangles.
        let entries = target.arrays().map(|(numbers, width)| numbers.len() / width).max().unwrap_or(0);
        let mut moved_triangles = Vec::new();
        for entry in 0..entries as u32 {
            let Vertex { position, normal, uv } = self.offset(target, entry);
            if position != Vec3::ZERO || normal != Vec3::ZERO || uv != Vec2::ZERO {
                let vertex = target.vertex(entry as usize);
                scratch.entries[vertex] = entry;
                let own = self.corners_of(self.fan_of[vertex]).iter().filter(|corner| corner.2 as usize == vertex);
                moved_triangles.extend(own.map(|corner| corner.1));
            }
        }
        moved_triangles.sort_unstable();
        moved_triangles.dedup();

        // Exchange each such triangle's terms for those that it has when morphed.
        let morphed = |vertex: u32| {
            let rest = self.at_rest(vertex);
            let offset = self.offset(target, scratch.entries[vertex as usize]);
            let normal = (rest.normal + offset.normal).normalize_or(rest.normal);
            Vertex { position: rest.position + offset.position, normal, uv: rest.uv + offset.uv }
        };
        let mut changed_fans = Vec::new();
        for triangle in moved_triangles.into_iter().map(|triangle| self.triangles[triangle as usize]) {
            let before = terms(triangle.map(|vertex| self.at_rest(vertex)));
            let after = terms(triangle.map(morphed));
            for (corner, vertex) in triangle.into_iter().enumerate() {
                let fan = self.fan_of[vertex as usize];
                *scratch.changes[fan].get_or_insert_with(|| {
                    changed_fans.push(fan);
                    Vec3::ZERO
                }) += after[corner] - before[corner];
            }
        }

        // Give each vertex of a changed fan the difference between the two directions.
        let mut offsets = Vec::new();
        for fan in changed_fans {
            let sum = self.sums[fan] + scratch.changes[fan].take().unwrap_or_default();
            for &(_, _, vertex) in self.corners_of(fan) {
                let before = self.sums[fan].normalize_or(Vec3::from_slice(&self.geometry.tangents[vertex as usize]));
                offsets.push((vertex, sum.normalize_or(before) - before));
            }
        }
        for entry in 0..entries {
            scratch.entries[target.vertex(entry)] = NO_ENTRY;
        }
        offsets.retain(|&(_, offset)| offset != Vec3::ZERO);
        offsets.sort_unstable_by_key(|&(vertex, _)| vertex);
        offsets.dedup_by_key(|&mut (vertex, _)| vertex);
        offsets
    }
}

/// What a triangle adds at each corner: the direction in which U grows, in the plane of the corner's normal, weighted
/// by the corner's angle in that plane.
fn terms(corners: [Vertex; 3]) -> [Vec3; 3] {
    let [a, b, c] = corners;
    let uv_area = (b.uv - a.uv).perp_dot(c.uv - a.uv);
    if !uv_area.is_normal() {
        return [Vec3::ZERO; 3];
    }
    let along_u = (b.position - a.position) * (c.uv.y - a.uv.y) - (c.position - a.position) * (b.uv.y - a.uv.y);
    std::array::from_fn(|index| {
        let Vertex { position, normal, .. } = corners[index];
        let in_plane = |vector: Vec3| vector.reject_from_normalized(normal).normalize_or_zero();
        let [next, previous] = [1, 2].map(|step| in_plane(corners[(index + step) % 3].position - position));
        in_plane(along_u * uv_area.signum()) * next.dot(previous).clamp(-1.0, 1.0).acos()
    })
}

/// `offsets` are in rising order of vertex.
fn store(target: &mut MorphTarget, offsets: Vec<(u32, Vec3)>, vertex_count: usize) {
    if offsets.is_empty() {
        return;
    }

    // A sparse target must list the neighbours whose tangents it turns. If they are too many, they keep theirs.
    if let Some(listed) = &target.vertices {
        let mut grown: Vec<u32> = offsets.iter().map(|&(vertex, _)| vertex).chain(listed.iter().copied()).collect();
        grown.sort();
        grown.dedup();
        if grown.len() <= listed.len() * MOST_GROWTH {
            let entry_of = |vertex: &u32| listed.binary_search(vertex).map_or(NO_ENTRY, |entry| entry as u32);
            let entries: Vec<u32> = grown.iter().map(entry_of).collect();
            *target = target.select(Some(grown), &entries);
        }
    }
    target.tangents = vec![[0.0; 3]; target.vertices.as_ref().map_or(vertex_count, Vec::len)];
    for (vertex, offset) in offsets {
        let entry = target.vertices.as_ref().map_or(Ok(vertex as usize), |listed| listed.binary_search(&vertex));
        if let Ok(entry) = entry {
            target.tangents[entry] = offset.into();
        }
    }
}
