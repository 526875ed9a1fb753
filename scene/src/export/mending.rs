//! Mends vertex data where glTF is stricter than a model.

use std::cell::LazyCell;

use glam::Vec3;

use crate::{Geometry, InfluenceSet};

/// How far rounding takes the squared length of a unit vector from one.
const UNIT_TOLERANCE: f32 = 1e-5;

/// A vector that is of unit length but for rounding is kept bit for bit.
fn unit(vector: Vec3) -> Option<Vec3> {
    let is_unit = (vector.length_squared() - 1.0).abs() < UNIT_TOLERANCE;
    if is_unit { Some(vector) } else { vector.as_dvec3().try_normalize().map(|unit| unit.as_vec3()) }
}

/// A normal with no direction takes that of its triangles.
pub(super) fn unit_normals(geometry: &Geometry) -> Vec<[f32; 3]> {
    let of_triangles = LazyCell::new(|| geometry.summed_triangle_normals());
    let mend = |(vertex, &normal): (usize, &[f32; 3])| unit(normal.into()).or_else(|| unit(of_triangles[vertex]));
    geometry.normals.iter().enumerate().map(|entry| mend(entry).unwrap_or(Vec3::Y).into()).collect()
}

/// Tangents mean nothing without normals, and are then left out.
pub(super) fn unit_tangents(tangents: &[[f32; 4]], normals: &[[f32; 3]]) -> Vec<[f32; 4]> {
    let mend = |(&[x, y, z, sign], &normal): (&[f32; 4], &[f32; 3])| {
        let direction = unit(Vec3::new(x, y, z)).unwrap_or_else(|| Vec3::from(normal).any_orthonormal_vector());
        direction.extend(if sign < 0.0 { -1.0 } else { 1.0 }).into()
    };
    tangents.iter().zip(normals).map(mend).collect()
}

/// One joint's share in a vertex.
struct Influence {
    /// Among the vertex's influences, counted through all sets.
    index: usize,
    joint: u16,
    weight: f32,
}

/// The influences with no joint twice in a vertex, and with weights whose `f32` sum is one.
pub(super) fn distinct_influences(geometry: &Geometry) -> Vec<InfluenceSet> {
    let mut sets = geometry.influences.clone();
    if sets.is_empty() {
        return sets;
    }
    let mut influences: Vec<Influence> = Vec::new();
    for vertex in 0..geometry.positions.len() {
        // Gather those that have weight.
        let pairs = sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        let all = pairs.enumerate().map(|(index, (joint, weight))| Influence { index, joint, weight });
        influences.clear();
        influences.extend(all.filter(|influence| influence.weight > 0.0));

        // A joint that is listed again gives that weight to its first mention.
        influences.sort_by_key(|influence| influence.joint);
        influences.dedup_by(|repeat, first| {
            let is_repeat = repeat.joint == first.joint;
            if is_repeat {
                first.weight += repeat.weight;
            }
            is_repeat
        });
        influences.sort_by_key(|influence| influence.index);

        // The largest makes up what rounding has lost.
        let shortfall = 1.0 - influences.iter().map(|influence| influence.weight).sum::<f32>();
        let correction = if shortfall.abs() > f32::EPSILON { shortfall } else { 0.0 };
        if let Some(largest) = influences.iter_mut().max_by(|a, b| a.weight.total_cmp(&b.weight)) {
            largest.weight = (largest.weight + correction).min(1.0);
        }

        // Put each back where it was.
        for set in &mut sets {
            set.joints[vertex] = [0; 4];
            set.weights[vertex] = [0.0; 4];
        }
        for &Influence { index, joint, weight } in &influences {
            let set = &mut sets[index / 4];
            set.joints[vertex][index % 4] = joint;
            set.weights[vertex][index % 4] = weight;
        }
    }
    sets
}
