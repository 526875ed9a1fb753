//! A mesh's vertex and index arrays as accessors, mended where glTF is stricter than a model.

use std::cell::LazyCell;

use glam::Vec3;
use rigwork_json::{ObjectWriter, Raw};

use super::buffer::Usage;
use super::document::{Document, object};
use crate::{Geometry, InfluenceSet, MeshId, MorphTarget, PrimitiveMode, WarningKind};

/// The accessors of one mesh, which every primitive that draws it shares.
#[derive(Default)]
pub(super) struct Arrays {
    attributes: Vec<(String, usize)>,
    pub uv_sets: Vec<usize>,
    indices: Option<usize>,
    /// As JSON text.
    targets: Vec<String>,
}

impl Arrays {
    pub fn write(&self, primitive: &mut ObjectWriter<'_>, uv_set_count: usize) {
        primitive.object("attributes", |attributes| {
            self.attributes.iter().for_each(|(name, accessor)| attributes.member(name, accessor).end());
            for (set, accessor) in self.uv_sets.iter().take(uv_set_count).enumerate() {
                attributes.member(&format!("TEXCOORD_{set}"), accessor);
            }
        });
        primitive.optional("indices", self.indices);
        if !self.targets.is_empty() {
            primitive.values("targets", self.targets.iter().map(|target| Raw(target)));
        }
    }
}

impl Document<'_> {
    pub fn add_arrays(&mut self, id: MeshId, geometry: &Geometry) -> Arrays {
        let normals = unit_normals(geometry);
        let tangents = unit_tangents(&geometry.tangents, &normals);
        let colors: Vec<f32> = geometry.colors.as_flattened().iter().map(|channel| channel.clamp(0.0, 1.0)).collect();
        if colors != geometry.colors.as_flattened() {
            self.warn(WarningKind::Repaired, id, "its vertex colours were clamped to the range from 0 to 1");
        }

        let mut arrays = Arrays { indices: self.add_indices(geometry), ..Arrays::default() };
        for (name, values, width, usage) in [
            ("POSITION", geometry.positions.as_flattened(), 3, Usage::Positions),
            ("NORMAL", normals.as_flattened(), 3, Usage::Vertices),
            ("TANGENT", tangents.as_flattened(), 4, Usage::Vertices),
            ("COLOR_0", &colors, 4, Usage::Vertices),
        ] {
            arrays
                .attributes
                .extend((!values.is_empty()).then(|| (name.to_owned(), self.buffer.add(values, width, usage))));
        }
        for uvs in &geometry.uv_sets {
            arrays.uv_sets.push(match uvs.as_flattened() {
                [] => self.buffer.add_sparse(geometry.positions.len(), &[], &[], 2, Usage::Vertices),
                values => self.buffer.add(values, 2, Usage::Vertices),
            });
        }
        for (index, set) in distinct_influences(geometry).iter().enumerate() {
            let joints = self.buffer.add(set.joints.as_flattened(), 4, Usage::Vertices);
            let weights = self.buffer.add(set.weights.as_flattened(), 4, Usage::Vertices);
            arrays.attributes.extend([(format!("JOINTS_{index}"), joints), (format!("WEIGHTS_{index}"), weights)]);
        }
        let count = geometry.positions.len();
        arrays.targets = geometry.morph_targets.iter().map(|target| self.target(target, count, &arrays)).collect();
        arrays
    }

    /// Corners that complete no triangle or line are cut off.
    fn add_indices(&mut self, geometry: &Geometry) -> Option<usize> {
        let count = match geometry.mode {
            PrimitiveMode::Triangles => geometry.triangle_count() * 3,
            PrimitiveMode::Lines => geometry.lines().len() * 2,
            _ => geometry.corner_count(),
        };
        let in_order = LazyCell::new(|| (0..count as u32).collect::<Vec<_>>());
        let indices = match &geometry.indices {
            Some(indices) => &indices[..count],
            None if count < geometry.positions.len() => &in_order[..],
            None => return None,
        };
        // The highest value of each width restarts a strip, and so is not allowed.
        Some(if geometry.positions.len() <= usize::from(u16::MAX) {
            self.buffer.add(&indices.iter().map(|&index| index as u16).collect::<Vec<_>>(), 1, Usage::Indices)
        } else {
            self.buffer.add(indices, 1, Usage::Indices)
        })
    }

    /// Offsets to an attribute that is not written are left out.
    fn target(&mut self, target: &MorphTarget, count: usize, written: &Arrays) -> String {
        let named = [
            ("POSITION", target.positions.as_flattened(), 3),
            ("NORMAL", target.normals.as_flattened(), 3),
            ("TANGENT", target.tangents.as_flattened(), 3),
            ("COLOR_0", target.colors.as_flattened(), 4),
        ];
        let named = named.map(|(name, offsets, width)| (name.to_owned(), offsets, width));
        let named = named.into_iter().filter(|(name, ..)| written.attributes.iter().any(|(base, _)| base == name));
        let uv_sets = target.uv_sets.iter().take(written.uv_sets.len()).enumerate();
        let uv_sets = uv_sets.map(|(set, offsets)| (format!("TEXCOORD_{set}"), offsets.as_flattened(), 2));
        object(|entry| {
            for (name, offsets, width) in named.chain(uv_sets) {
                let usage = if name == "POSITION" { Usage::Positions } else { Usage::Vertices };
                let accessor = match (offsets, &target.vertices) {
                    // A target may not be empty, and many readers expect positions in each.
                    ([], _) => (usage == Usage::Positions).then(|| self.buffer.add_sparse(count, &[], &[], 3, usage)),
                    (_, Some(vertices)) => Some(self.buffer.add_sparse(count, vertices, offsets, width, usage)),
                    (_, None) => Some(self.buffer.add(offsets, width, usage)),
                };
                entry.optional(&name, accessor);
            }
        })
    }
}

/// A vector that is of unit length but for rounding is kept bit for bit.
fn unit(vector: Vec3) -> Option<Vec3> {
    let is_unit = (vector.length_squared() - 1.0).abs() < 1e-5;
    if is_unit { Some(vector) } else { vector.as_dvec3().try_normalize().map(|unit| unit.as_vec3()) }
}

/// A normal with no direction takes that of its triangles.
fn unit_normals(geometry: &Geometry) -> Vec<[f32; 3]> {
    let of_triangles = LazyCell::new(|| {
        let mut sums = vec![Vec3::ZERO; geometry.positions.len()];
        for triangle in geometry.triangles() {
            let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize]));
            triangle.into_iter().for_each(|vertex| sums[vertex as usize] += (b - a).cross(c - a));
        }
        sums
    });
    let mend = |(vertex, &normal): (usize, &[f32; 3])| unit(normal.into()).or_else(|| unit(of_triangles[vertex]));
    geometry.normals.iter().enumerate().map(|entry| mend(entry).unwrap_or(Vec3::Y).into()).collect()
}

/// Tangents mean nothing without normals, and are then left out.
fn unit_tangents(tangents: &[[f32; 4]], normals: &[[f32; 3]]) -> Vec<[f32; 4]> {
    let mend = |(&[x, y, z, sign], &normal): (&[f32; 4], &[f32; 3])| {
        let direction = unit(Vec3::new(x, y, z)).unwrap_or_else(|| Vec3::from(normal).any_orthonormal_vector());
        direction.extend(if sign < 0.0 { -1.0 } else { 1.0 }).into()
    };
    tangents.iter().zip(normals).map(mend).collect()
}

/// The influences with no joint twice in a vertex, and with weights whose `f32` sum is one.
fn distinct_influences(geometry: &Geometry) -> Vec<InfluenceSet> {
    let mut sets = geometry.influences.clone();
    let mut shares: Vec<(usize, u16, f32)> = Vec::new();
    for vertex in (0..geometry.positions.len()).filter(|_| !geometry.influences.is_empty()) {
        let slots = sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        shares.clear();
        shares.extend(
            slots
                .enumerate()
                .filter(|&(_, (_, weight))| weight > 0.0)
                .map(|(slot, (joint, weight))| (slot, joint, weight)),
        );
        shares.sort_by_key(|&(_, joint, _)| joint);
        shares.dedup_by(|repeat, first| {
            let same = repeat.1 == first.1;
            first.2 += if same { repeat.2 } else { 0.0 };
            same
        });
        shares.sort_by_key(|&(slot, ..)| slot);
        let shortfall = 1.0 - shares.iter().map(|&(.., weight)| weight).sum::<f32>();
        if let Some(largest) = shares.iter_mut().max_by(|a, b| a.2.total_cmp(&b.2)) {
            largest.2 = (largest.2 + if shortfall.abs() > f32::EPSILON { shortfall } else { 0.0 }).min(1.0);
        }
        sets.iter_mut().for_each(|set| (set.joints[vertex], set.weights[vertex]) = Default::default());
        for &(slot, joint, weight) in &shares {
            let set = &mut sets[slot / 4];
            (set.joints[vertex][slot % 4], set.weights[vertex][slot % 4]) = (joint, weight);
        }
    }
    sets
}
