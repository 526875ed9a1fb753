//! The entry point to the skinning and morphing kernels, and their scratch memory.

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use rigwork_scene::Mat3x4;

use super::morphing::{Morph, MorphScratch};
use super::skin_palette::JointMatrix;
use super::skinning::Skin;
use super::{PreparedMorphs, PreparedSkin, Vertices, VerticesMut};
use crate::{DataError, SimdPath};

/// Morphs and skins vertices. A mesh that has both is morphed first.
///
/// It holds only scratch memory, which it reuses, so it allocates nothing once it has met its largest skin and its
/// longest list of targets. Keep one for each thread.
#[derive(Clone, Default)]
pub struct Deformer {
    path: SimdPath,
    matrices: Vec<JointMatrix>,
    morphing: MorphScratch,
}

impl Deformer {
    /// A deformer on the fastest path that this CPU has.
    pub fn new() -> Self {
        Self::default()
    }

    /// A deformer pinned to `path`.
    pub fn with_path(path: SimdPath) -> Self {
        Self { path, ..Self::default() }
    }

    /// The path that the kernels run on.
    pub fn path(&self) -> SimdPath {
        self.path
    }

    /// Writes each vertex of `source`, moved by its weighted blend of `palette`.
    ///
    /// Normals follow the joints' inverse transposes, so they stay right under uneven scale. Normals and tangents
    /// come out at unit length, or zero if they are squashed to nothing.
    ///
    /// # Errors
    /// `palette` is shorter than [`PreparedSkin::palette_len`], or an attribute that `out` asks for does not have the
    /// skin's vertex count in both `source` and `out`. Nothing is written then.
    pub fn skin(
        &mut self,
        skin: &PreparedSkin,
        palette: &[Mat3x4],
        source: Vertices<'_>,
        out: VerticesMut<'_>,
    ) -> Result<(), DataError> {
        DataError::check_at_least("matrices of the palette", palette.len(), skin.palette_len())?;
        out.check(&source, skin.vertex_count())?;

        // Copy the matrices that this mesh uses.
        let matrices = &mut self.matrices;
        matrices.clear();
        matrices.extend(skin.used_joints.iter().map(|&joint| JointMatrix::new(&palette[usize::from(joint)])));
        let serves_all = out.normals.is_empty() || matrices.iter().all(JointMatrix::keeps_angles);
        matrices.resize(matrices.len().next_power_of_two(), JointMatrix::new(&Mat3x4::IDENTITY));

        // Under an uneven scale the normals need other matrices, and so a pass of their own.
        if serves_all {
            self.path.run(Skin { skin, matrices, source, out });
        } else {
            let VerticesMut { positions, normals, tangents } = out;
            self.path.run(Skin { skin, matrices, source, out: VerticesMut { positions, tangents, normals: &mut [] } });
            for matrix in matrices.iter_mut() {
                *matrix = matrix.for_normals();
            }
            self.path.run(Skin { skin, matrices, source, out: VerticesMut { normals, ..VerticesMut::default() } });
        }
        Ok(())
    }

    /// Writes each vertex of `source` plus the weighted deltas of every target. A weight of zero costs nothing.
    ///
    /// Normals and tangents are not brought back to unit length; skinning does that.
    ///
    /// # Errors
    /// There is not one weight for each target, or an attribute that `out` asks for does not have the targets' vertex
    /// count in both `source` and `out`. Nothing is written then.
    pub fn morph(
        &mut self,
        morphs: &PreparedMorphs,
        weights: &[f32],
        source: Vertices<'_>,
        out: VerticesMut<'_>,
    ) -> Result<(), DataError> {
        DataError::check_length("morph weights", weights.len(), morphs.target_count())?;
        out.check(&source, morphs.vertex_count())?;
        let attributes: [(_, &[f32], &mut [f32]); 3] = [
            (&morphs.positions, cast_slice(source.positions), cast_slice_mut(out.positions)),
            (&morphs.normals, cast_slice(source.normals), cast_slice_mut(out.normals)),
            (&morphs.tangents, cast_slice(source.tangents), cast_slice_mut(out.tangents)),
        ];
        for (attribute, source, out) in attributes.into_iter().filter(|(_, _, out)| !out.is_empty()) {
            self.path.run_stage(Morph { attribute, weights, source, out, scratch: &mut self.morphing });
        }
        Ok(())
    }
}

impl fmt::Debug for Deformer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deformer").field("path", &self.path).finish_non_exhaustive()
    }
}
