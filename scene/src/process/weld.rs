//! Finds the vertices that are repeats of each other, and those that lie on a seam.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Geometry, MorphTarget};

pub(super) struct Welded {
    /// The triangles, with each vertex replaced by the first that equals it.
    pub indices: Vec<u32>,
    /// For each vertex, whether another at its position differs in more than its shading.
    pub on_seam: Vec<bool>,
}

pub(super) fn weld(geometry: &Geometry) -> Welded {
    let signatures = signatures(geometry);
    let position = |vertex: usize| bits(geometry.positions[vertex]);
    let mut first_equal = HashMap::with_capacity(signatures.len());
    let mut seams = HashMap::with_capacity(signatures.len());
    let mut equals = Vec::with_capacity(signatures.len());
    for (vertex, &signature) in signatures.iter().enumerate() {
        let normal = geometry.normals.get(vertex).copied().map(bits);
        equals.push(*first_equal.entry((position(vertex), normal, signature)).or_insert(vertex as u32));
        let (first, is_seam) = seams.entry(position(vertex)).or_insert((signature, false));
        *is_seam |= *first != signature;
    }
    Welded {
        indices: geometry.triangles().flatten().map(|vertex| equals[vertex as usize]).collect(),
        on_seam: (0..signatures.len()).map(|vertex| seams[&position(vertex)].1).collect(),
    }
}

/// Adding zero makes the two zeros one.
fn bits<const N: usize>(values: [f32; N]) -> [u32; N] {
    values.map(|value| (value + 0.0).to_bits())
}

/// For each vertex, a hash of all that must not be smeared: UVs, colour, handedness, skin weights and morph offsets.
fn signatures(geometry: &Geometry) -> Vec<u64> {
    let signature = |vertex: usize| {
        let mut hasher = DefaultHasher::new();
        geometry.uv_sets.iter().filter_map(|uvs| uvs.get(vertex)).for_each(|&uv| bits(uv).hash(&mut hasher));
        geometry.colors.get(vertex).copied().map(bits).hash(&mut hasher);
        geometry.tangents.get(vertex).map(|tangent| tangent[3] < 0.0).hash(&mut hasher);
        geometry.influences_of(vertex).for_each(|(joint, weight)| (joint, weight.to_bits()).hash(&mut hasher));
        hasher.finish()
    };
    let mut signatures: Vec<u64> = (0..geometry.positions.len()).map(signature).collect();
    for (index, target) in geometry.morph_targets.iter().enumerate() {
        sign_offsets(&mut signatures, target, (index, 0), &target.positions);
        sign_offsets(&mut signatures, target, (index, 0), &target.colors);
        for (set, offsets) in target.uv_sets.iter().enumerate() {
            sign_offsets(&mut signatures, target, (index, set), offsets);
        }
    }
    signatures
}

/// Mixes one of a target's arrays into the signatures. `label` is the index of the target and of the set.
fn sign_offsets<const N: usize>(
    signatures: &mut [u64],
    target: &MorphTarget,
    label: (usize, usize),
    offsets: &[[f32; N]],
) {
    for (entry, &offset) in offsets.iter().enumerate().filter(|&(_, offset)| *offset != [0.0; N]) {
        let signature = &mut signatures[target.vertex(entry)];
        let mut hasher = DefaultHasher::new();
        (*signature, label, bits(offset)).hash(&mut hasher);
        *signature = hasher.finish();
    }
}
