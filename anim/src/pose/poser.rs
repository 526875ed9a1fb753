//! The entry point to the pose kernels, and their scratch memory.

use std::fmt;

use rigwork_scene::Mat3x4;

use super::block::Block;
use super::hierarchy::{Globals, Palette};
use super::sampling::{Mix, SampleBlocks};
use super::walk::WalkScratch;
use super::{Pose, PoseBatch, Sample, Skeleton};
use crate::{DataError, SimdPath};

/// Turns samples of clips into poses and palettes.
///
/// It holds only scratch memory, which it reuses, so it allocates nothing once it has met its largest skeleton. Keep
/// one for each thread.
#[derive(Clone, Default)]
pub struct Poser {
    pub(super) path: SimdPath,
    /// The poses of the characters that wait in a batch.
    pub(super) waiting: Vec<Block>,
    pub(super) walk: Box<WalkScratch>,
    pub(super) spare: Vec<Block>,
    pub(super) globals: Vec<Mat3x4>,
    sampled_weights: Vec<f32>,
    blended_weights: Vec<f32>,
}

impl Poser {
    /// A poser on the fastest path that this CPU has.
    pub fn new() -> Self {
        Self::default()
    }

    /// A poser pinned to `path`.
    pub fn with_path(path: SimdPath) -> Self {
        Self { path, ..Self::default() }
    }

    /// The path that the kernels run on.
    pub fn path(&self) -> SimdPath {
        self.path
    }

    /// Starts posing many characters into `out`. This is the fastest way to palettes.
    ///
    /// `out` is never read, so it may be mapped GPU memory. Each palette takes [`Skeleton::palette_len`] matrices.
    ///
    /// ```
    /// # use rigwork_anim::{Joint, Poser, PreparedClip, Sample, Skeleton};
    /// # use rigwork_scene::{Mat3x4, Transform};
    /// # let skeleton = Skeleton::new(&[Joint::new(None, Transform::IDENTITY)])?;
    /// # let walk = PreparedClip::rest(&skeleton);
    /// let mut poser = Poser::new();
    /// let mut palettes = vec![Mat3x4::IDENTITY; 1000 * skeleton.palette_len()];
    /// let mut batch = poser.batch(&skeleton, &mut palettes);
    /// for character in 0..1000 {
    ///     let sample = Sample::new(&walk, character as f32 * 0.001, 1.0);
    ///     batch.push(character * skeleton.palette_len(), [sample])?;
    /// }
    /// drop(batch);
    /// # Ok::<(), rigwork_anim::DataError>(())
    /// ```
    pub fn batch<'a>(&'a mut self, skeleton: &'a Skeleton, out: &'a mut [Mat3x4]) -> PoseBatch<'a> {
        PoseBatch::new(self, skeleton, out)
    }

    /// Replaces `pose`, morph weights included, with the blend of `samples`.
    ///
    /// # Errors
    /// A clip was prepared for another skeleton than the pose's. The pose is then unchanged.
    pub fn sample<'a>(
        &mut self,
        samples: impl IntoIterator<Item = Sample<'a>, IntoIter: Clone>,
        pose: &mut Pose,
    ) -> Result<(), DataError> {
        let Pose { skeleton, blocks, weights } = pose;
        let mix = Mix::new(skeleton, samples.into_iter())?;
        mix.clone().morph_weights(skeleton.rest_morph_weights(), &mut self.sampled_weights, weights);
        self.path.run(SampleBlocks { skeleton, mix, complete: true, spare: &mut self.spare, out: blocks });
        Ok(())
    }

    /// Writes the morph weights of the blend of `samples`. `out` is never read.
    ///
    /// # Errors
    /// `out` is not as long as [`Skeleton::rest_morph_weights`], or a clip was prepared for another skeleton.
    pub fn sample_morph_weights<'a>(
        &mut self,
        skeleton: &Skeleton,
        samples: impl IntoIterator<Item = Sample<'a>, IntoIter: Clone>,
        out: &mut [f32],
    ) -> Result<(), DataError> {
        let rest = skeleton.rest_morph_weights();
        DataError::check_length("morph weights of output", out.len(), rest.len())?;
        let mix = Mix::new(skeleton, samples.into_iter())?;
        // Sized even when unused, so that a clip which starts later allocates nothing.
        self.blended_weights.resize(rest.len(), 0.0);
        self.sampled_weights.resize(rest.len(), 0.0);
        if !mix.drives_weights() {
            out.copy_from_slice(rest);
            return Ok(());
        }
        mix.morph_weights(rest, &mut self.sampled_weights, &mut self.blended_weights);
        out.copy_from_slice(&self.blended_weights);
        Ok(())
    }

    /// Writes each joint's model-space matrix at the joint's index. Parents are read back from `out`.
    ///
    /// # Errors
    /// `out` does not have one matrix for each joint.
    pub fn globals(&self, pose: &Pose, out: &mut [Mat3x4]) -> Result<(), DataError> {
        DataError::check_length("matrices of output", out.len(), pose.skeleton.joint_count())?;
        self.path.run(Globals { skeleton: &pose.skeleton.data, blocks: &pose.blocks, out });
        Ok(())
    }

    /// Writes the palette for the joints' model-space matrices. `out` is never read.
    ///
    /// # Errors
    /// `globals` does not have one matrix for each joint, or `out` one for each slot.
    pub fn palette(&self, skeleton: &Skeleton, globals: &[Mat3x4], out: &mut [Mat3x4]) -> Result<(), DataError> {
        DataError::check_length("model-space matrices", globals.len(), skeleton.joint_count())?;
        DataError::check_length("matrices of output", out.len(), skeleton.palette_len())?;
        self.path.run(Palette { skeleton: &skeleton.data, globals, out });
        Ok(())
    }
}

impl fmt::Debug for Poser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poser").field("path", &self.path).finish_non_exhaustive()
    }
}
