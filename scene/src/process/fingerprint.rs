//! Tells vertices apart by a hash of what they carry. Only those at one position are ever compared, so 64 bits do.

use crate::{Geometry, MorphTarget};

/// A hash for each vertex.
pub(super) struct Fingerprints(pub Vec<u64>);

impl Fingerprints {
    /// Of all that moves a vertex or colours it: skin weights, colours, and what morphs add to positions, colours and
    /// UVs.
    pub fn of_motion_and_color(geometry: &Geometry) -> Self {
        let mut prints = Self(vec![0; geometry.positions.len()]);
        prints.add(geometry.colors.as_flattened(), 4);
        for (vertex, print) in prints.0.iter_mut().enumerate() {
            // A sum, so that the order in which the joints are listed does not count.
            let shares = geometry.influences_of(vertex).map(|(joint, weight)| mix(mix(1, joint as u32), bits(weight)));
            *print = shares.fold(*print, u64::wrapping_add);
        }
        for (index, target) in geometry.morph_targets.iter().enumerate() {
            prints.add_offsets(index, target, target.positions.as_flattened(), 3);
            prints.add_offsets(index, target, target.colors.as_flattened(), 4);
            for offsets in &target.uv_sets {
                prints.add_offsets(index, target, offsets.as_flattened(), 2);
            }
        }
        prints
    }

    /// Of everything but the position.
    pub fn of_everything(geometry: &Geometry) -> Self {
        let mut prints = Self::of_motion_and_color(geometry);
        prints.add(geometry.normals.as_flattened(), 3);
        prints.add(geometry.tangents.as_flattened(), 4);
        for uvs in &geometry.uv_sets {
            prints.add(uvs.as_flattened(), 2);
        }
        for attribute in &geometry.attributes {
            prints.add(&attribute.values, attribute.width);
        }
        for (index, target) in geometry.morph_targets.iter().enumerate() {
            for (offsets, width) in target.arrays() {
                prints.add_offsets(index, target, offsets, width);
            }
        }
        prints
    }

    /// Takes in an attribute of `width` numbers a vertex.
    pub fn add(&mut self, numbers: &[f32], width: usize) {
        for (print, value) in self.0.iter_mut().zip(numbers.chunks_exact(width)) {
            *print = value.iter().fold(*print, |print, &number| mix(print, bits(number)));
        }
    }

    /// An offset of zero counts as none, so that it does not matter whether the target lists the vertex.
    fn add_offsets(&mut self, index: usize, target: &MorphTarget, offsets: &[f32], width: usize) {
        for (entry, offset) in offsets.chunks_exact(width).enumerate() {
            if offset.iter().any(|&number| number != 0.0) {
                let print = &mut self.0[target.vertex(entry)];
                *print = offset.iter().fold(mix(*print, index as u32), |print, &number| mix(print, bits(number)));
            }
        }
    }
}

/// Adding zero makes the two zeros one.
pub(super) fn bits(number: f32) -> u32 {
    (number + 0.0).to_bits()
}

/// A step of SplitMix64.
fn mix(hash: u64, word: u32) -> u64 {
    let hash = (hash ^ u64::from(word)).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let hash = (hash ^ (hash >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let hash = (hash ^ (hash >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    hash ^ (hash >> 31)
}
