//! Welds repeated vertices, and orders triangles for the GPU's vertex cache and vertices for fetching.
//!
//! The triangle order is meshoptimizer's, after Forsyth, "Linear-Speed Vertex Cache Optimisation", 2006.

use std::collections::HashMap;

use meshoptimizer_rs::{Limits, Workspace, optimize_vertex_cache, optimize_vertex_cache_strip};

use super::fingerprint::{Fingerprints, bits};
use crate::{Error, ErrorKind, Geometry, Result};

/// What the order of triangles is chosen for.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "compress"), expect(dead_code))]
pub(crate) enum TriangleOrder {
    VertexCache,
    /// Long strips, which cost the cache a little and encode to less.
    Compression,
    /// As authored, which decides how blended triangles cover each other.
    Kept,
}

impl TriangleOrder {
    /// `indices` is a triangle list.
    pub fn apply(self, indices: Vec<u32>, vertex_count: usize) -> Result<Vec<u32>> {
        match self {
            Self::VertexCache => optimize_vertex_cache(&indices, vertex_count, &mut workspace()).map_err(failure),
            Self::Compression => optimize_vertex_cache_strip(&indices, vertex_count, &mut workspace()).map_err(failure),
            Self::Kept => Ok(indices),
        }
    }
}

/// A new numbering of a geometry's vertices, in which equal ones are one.
pub(crate) struct Renumbering {
    /// The triangles, in the new numbering.
    pub indices: Vec<u32>,
    /// The old number of each new vertex, in the order in which the triangles reach them.
    pub sources: Vec<u32>,
    /// By old number, the first vertex that equals it.
    equals: Vec<u32>,
    /// By old number, for those in `sources`.
    numbers: Vec<Option<u32>>,
}

impl Renumbering {
    pub fn new(geometry: &Geometry, order: TriangleOrder) -> Result<Self> {
        let count = geometry.positions.len();

        // Point each vertex at the first with the same position and fingerprint.
        let mut firsts = HashMap::with_capacity(count);
        let keys = geometry.positions.iter().zip(Fingerprints::of_everything(geometry).0);
        let equals =
            (0..).zip(keys).map(|(vertex, (at, print))| *firsts.entry((at.map(bits), print)).or_insert(vertex));
        let mut renumbering =
            Self { indices: Vec::new(), sources: Vec::new(), equals: equals.collect(), numbers: vec![None; count] };
        renumbering.indices = renumbering.add_triangles(geometry.triangles().flatten(), order)?;
        Ok(renumbering)
    }

    /// Gives these triangles in the new numbering. Vertices that no earlier ones used go at the end.
    pub fn add_triangles(&mut self, corners: impl Iterator<Item = u32>, order: TriangleOrder) -> Result<Vec<u32>> {
        let welded = corners.map(|vertex| self.equals[vertex as usize]).collect();
        let mut indices = order.apply(welded, self.equals.len())?;
        for index in &mut indices {
            *index = *self.numbers[*index as usize].get_or_insert_with(|| {
                self.sources.push(*index);
                self.sources.len() as u32 - 1
            });
        }
        Ok(indices)
    }
}

impl Geometry {
    /// Makes it as quick to draw as it can be without changing its surface: equal vertices become one, unused ones
    /// go, triangles are ordered for the GPU's vertex cache, and vertices by their first use.
    ///
    /// It becomes an indexed triangle list. Points and lines are left as they are. The order of triangles shows
    /// where they are blended over each other.
    ///
    /// # Errors
    /// As [`Mesh::new`](crate::Mesh::new). Nothing changes then.
    pub fn optimize(&mut self) -> Result<()> {
        self.validate()?;
        if self.triangle_count() > 0 {
            let Renumbering { indices, sources, .. } = Renumbering::new(self, TriangleOrder::VertexCache)?;
            *self = self.gather_triangles(&sources, indices);
        }
        Ok(())
    }
}

/// The mesh is in memory already, and the scratch is in proportion to it.
pub(crate) fn workspace() -> Workspace {
    Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() })
}

pub(crate) fn failure(error: meshoptimizer_rs::Error) -> Error {
    Error::new(ErrorKind::Limit, format!("cannot be processed: {error}"))
}
