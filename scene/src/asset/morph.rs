//! Morph targets.

use glam::Vec3;

use super::all_finite;
use crate::error::ensure;
use crate::{Aabb, Result};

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

    pub(crate) fn validate(&self, vertex_count: usize) -> Result<()> {
        let name = &self.name;
        if let Some(vertices) = &self.vertices {
            ensure!(vertices.is_sorted_by(|a, b| a < b), "morph target {name:?} lists its vertices out of order");
            let in_range = vertices.last().is_none_or(|&last| (last as usize) < vertex_count);
            ensure!(in_range, "morph target {name:?} moves a vertex past the {vertex_count} that there are");
        }
        let entries = self.vertices.as_ref().map_or(vertex_count, Vec::len);
        for offsets in [&self.positions, &self.normals, &self.tangents] {
            let given = offsets.len();
            ensure!(given == 0 || given == entries, "morph target {name:?} has {given} offsets for {entries} vertices");
            ensure!(all_finite(offsets.as_flattened()), "morph target {name:?} has an offset that is not finite");
        }
        Ok(())
    }

    /// Stores the target sparse if it leaves most vertices alone.
    pub(crate) fn compact(&mut self, vertex_count: usize) {
        if self.vertices.is_some() {
            return;
        }
        let arrays = [&mut self.positions, &mut self.normals, &mut self.tangents];
        let entries = arrays.iter().map(|offsets| offsets.len()).max().unwrap_or(0);
        let moves = |vertex: usize| arrays.iter().any(|offsets| offsets.get(vertex).is_some_and(|by| *by != [0.0; 3]));
        let moved: Vec<u32> = (0..entries).filter(|&vertex| moves(vertex)).map(|vertex| vertex as u32).collect();
        if moved.len() * 2 < vertex_count {
            for offsets in arrays.into_iter().filter(|offsets| !offsets.is_empty()) {
                *offsets = moved.iter().map(|&vertex| offsets[vertex as usize]).collect();
            }
            self.vertices = Some(moved);
        }
    }

    /// The range of the position offsets, zero included.
    pub(crate) fn reach(&self) -> Aabb {
        Aabb::from_points(self.positions.iter().copied().map(Vec3::from)).including(Vec3::ZERO)
    }
}
