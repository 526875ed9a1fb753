//! The vertex attributes that skinning and morphing read and write.

use rigwork_scene::Geometry;

use crate::DataError;

/// The vertices to deform. An attribute that the mesh lacks is empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct Vertices<'a> {
    /// One for each vertex.
    pub positions: &'a [[f32; 3]],
    /// One for each vertex, or none.
    pub normals: &'a [[f32; 3]],
    /// One for each vertex, or none. The fourth number is the handedness, which is passed through.
    pub tangents: &'a [[f32; 4]],
}

impl<'a> From<&'a Geometry> for Vertices<'a> {
    fn from(geometry: &'a Geometry) -> Self {
        Self { positions: &geometry.positions, normals: &geometry.normals, tangents: &geometry.tangents }
    }
}

/// Where deformed vertices go. An attribute that is left empty is not computed.
///
/// The slices are never read, so they may be mapped GPU memory.
#[derive(Debug, Default)]
pub struct VerticesMut<'a> {
    /// One for each vertex, or none.
    pub positions: &'a mut [[f32; 3]],
    /// One for each vertex, or none.
    pub normals: &'a mut [[f32; 3]],
    /// One for each vertex, or none.
    pub tangents: &'a mut [[f32; 4]],
}

impl VerticesMut<'_> {
    /// Checks that whatever is asked for has `vertex_count` values on both sides.
    #[inline]
    pub(super) fn check(&self, source: &Vertices, vertex_count: usize) -> Result<(), DataError> {
        let check = |names: [&str; 2], given: usize, asked: usize| {
            if asked > 0 {
                DataError::check_length(names[0], given, vertex_count)?;
                DataError::check_length(names[1], asked, vertex_count)?;
            }
            Ok(())
        };
        check(["positions", "positions of output"], source.positions.len(), self.positions.len())?;
        check(["normals", "normals of output"], source.normals.len(), self.normals.len())?;
        check(["tangents", "tangents of output"], source.tangents.len(), self.tangents.len())
    }
}
