//! Morph targets.

use glam::Vec3;

use super::all_finite;
use crate::error::ensure;
use crate::{Aabb, Attribute, Result};

/// Offsets that are added to a mesh's vertices in proportion to a weight.
///
/// Each array of offsets is empty, or has one entry for each vertex that the target lists.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Need not be unique.
    pub name: String,
    /// The vertices that it moves, in rising order; `None` lists them all.
    pub vertices: Option<Vec<u32>>,
    /// Position offsets.
    pub positions: Vec<[f32; 3]>,
    /// Normal offsets.
    pub normals: Vec<[f32; 3]>,
    /// Tangent offsets.
    pub tangents: Vec<[f32; 3]>,
    /// Offsets for each UV set.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Colour offsets. A morphed colour is clamped to the range from 0 to 1.
    pub colors: Vec<[f32; 4]>,
    /// Offsets for the geometry's [`attributes`](crate::Geometry::attributes) of the same names.
    pub attributes: Vec<Attribute>,
}

impl MorphTarget {
    /// A target with a position offset for every vertex.
    pub fn new(name: impl Into<String>, positions: Vec<[f32; 3]>) -> Self {
        Self { name: name.into(), positions, ..Self::default() }
    }

    /// The vertex that entry `entry` of the offset arrays belongs to.
    ///
    /// # Panics
    /// When the target is sparse and has no such entry.
    #[inline]
    pub fn vertex(&self, entry: usize) -> usize {
        self.vertices.as_ref().map_or(entry, |vertices| vertices[entry] as usize)
    }

    /// The numbers of each array of offsets, and how many make one entry.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = (&[f32], usize)> {
        let vectors = [&self.positions, &self.normals, &self.tangents].map(|offsets| (offsets.as_flattened(), 3));
        let uvs = self.uv_sets.iter().map(|offsets| (offsets.as_flattened(), 2));
        let others = self.attributes.iter().map(|offsets| (&offsets.values[..], offsets.width));
        vectors.into_iter().chain(uvs).chain([(self.colors.as_flattened(), 4)]).chain(others)
    }

    /// The target that gives `vertices` this one's `entries`. An entry that it does not have gives zeros.
    pub(crate) fn select(&self, vertices: Option<Vec<u32>>, entries: &[u32]) -> Self {
        fn select<const N: usize>(offsets: &[[f32; N]], entries: &[u32]) -> Vec<[f32; N]> {
            let entries = if offsets.is_empty() { &[] } else { entries };
            entries.iter().map(|&entry| offsets.get(entry as usize).copied().unwrap_or([0.0; N])).collect()
        }
        Self {
            name: self.name.clone(),
            vertices,
            positions: select(&self.positions, entries),
            normals: select(&self.normals, entries),
            tangents: select(&self.tangents, entries),
            uv_sets: self.uv_sets.iter().map(|offsets| select(offsets, entries)).collect(),
            colors: select(&self.colors, entries),
            attributes: self.attributes.iter().map(|offsets| offsets.select(entries)).collect(),
        }
    }

    pub(crate) fn validate(&self, vertex_count: usize) -> Result<()> {
        let name = &self.name;
        if let Some(vertices) = &self.vertices {
            ensure!(vertices.is_sorted_by(|a, b| a < b), "morph target {name:?} lists its vertices out of order");
            let in_range = vertices.last().is_none_or(|&last| (last as usize) < vertex_count);
            ensure!(in_range, "morph target {name:?} moves a vertex past the {vertex_count} that there are");
        }
        let entries = self.vertices.as_ref().map_or(vertex_count, Vec::len);
        for offsets in &self.attributes {
            offsets.validate(entries)?;
        }
        for (numbers, width) in self.arrays() {
            let given = numbers.len() / width;
            ensure!(given == 0 || given == entries, "morph target {name:?} has {given} offsets for {entries} vertices");
            ensure!(all_finite(numbers), "morph target {name:?} has an offset that is not finite");
        }
        Ok(())
    }

    /// Stores the target sparse if it leaves most vertices alone.
    pub(crate) fn compact(&mut self, vertex_count: usize) {
        if self.vertices.is_some() {
            return;
        }
        let entries = self.arrays().map(|(numbers, width)| numbers.len() / width).max().unwrap_or(0);
        let mut is_moved = vec![false; entries];
        for (numbers, width) in self.arrays() {
            for (is_moved, offset) in is_moved.iter_mut().zip(numbers.chunks_exact(width)) {
                *is_moved |= offset.iter().any(|&number| number != 0.0);
            }
        }
        let moved: Vec<u32> = (0..entries as u32).filter(|&vertex| is_moved[vertex as usize]).collect();
        if moved.len() * 2 < vertex_count {
            *self = self.select(Some(moved.clone()), &moved);
        }
    }

    /// The range of the position offsets, zero included.
    pub(crate) fn reach(&self) -> Aabb {
        Aabb::from_points(self.positions.iter().copied().map(Vec3::from)).including(Vec3::ZERO)
    }
}
