//! Copies chosen vertices, with everything that they carry.

use crate::{Geometry, InfluenceSet, MorphTarget, PrimitiveMode};

impl Geometry {
    /// A triangle list whose vertex `i` is this geometry's vertex `sources[i]`. A vertex may be taken many times.
    pub(crate) fn gather_triangles(&self, sources: &[u32], indices: Vec<u32>) -> Self {
        let gather_set = |set: &InfluenceSet| InfluenceSet {
            joints: gather(&set.joints, sources),
            weights: gather(&set.weights, sources),
        };
        Self {
            name: self.name.clone(),
            mode: PrimitiveMode::Triangles,
            indices: Some(indices),
            positions: gather(&self.positions, sources),
            normals: gather(&self.normals, sources),
            tangents: gather(&self.tangents, sources),
            uv_sets: self.uv_sets.iter().map(|uvs| gather(uvs, sources)).collect(),
            colors: gather(&self.colors, sources),
            influences: self.influences.iter().map(gather_set).collect(),
            attributes: self.attributes.iter().map(|attribute| attribute.select(sources)).collect(),
            morph_targets: gather_targets(&self.morph_targets, sources),
            extras: self.extras.clone(),
            group_extras: self.group_extras.clone(),
        }
    }
}

/// An absent attribute stays absent.
fn gather<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { sources.iter().map(|&source| values[source as usize]).collect() }
}

fn gather_targets(targets: &[MorphTarget], sources: &[u32]) -> Vec<MorphTarget> {
    // Sorted by source, so that a sparse target costs in proportion to its own size.
    let mut copies: Vec<(u32, u32)> = Vec::new();
    if targets.iter().any(|target| target.vertices.is_some()) {
        copies.extend(sources.iter().copied().zip(0..));
        copies.sort_unstable();
    }
    let gather_target = |target: &MorphTarget| match target.vertices.as_deref() {
        Some(moved) => {
            let (vertices, entries) = sparse_entries(moved, &copies);
            target.select(Some(vertices), &entries)
        }
        None => target.select(None, sources),
    };
    targets.iter().map(gather_target).collect()
}

/// The copies of the `moved` vertices in rising order, and the entry that each had.
fn sparse_entries(moved: &[u32], copies: &[(u32, u32)]) -> (Vec<u32>, Vec<u32>) {
    let mut pairs = Vec::with_capacity(moved.len());
    for (entry, &vertex) in (0..).zip(moved) {
        let first = copies.partition_point(|&(source, _)| source < vertex);
        let of_vertex = copies[first..].iter().take_while(|&&(source, _)| source == vertex);
        pairs.extend(of_vertex.map(|&(_, copy)| (copy, entry)));
    }
    pairs.sort_unstable();
    pairs.into_iter().unzip()
}
