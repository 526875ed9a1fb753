//! The stages, offered one pose at a time.

use std::fmt;

use rigwork_scene::Mat3x4;

use super::single::{Globals, write_palette};
use super::{Block, Goal, LayerBlend, LayerShare, PoseBatch, Scope, Staging};
use crate::pose::{Coverage, Extent, Planes, Property, Selection};
use crate::simd::{Register, Stage, quaternion};
use crate::{DataError, DataErrorKind, JointMask, Pose, Sample, SimdPath, Skeleton};

/// Turns samples of clips into poses and palettes, by the stages that an [`Animator`](crate::Animator) uses:
/// [`sample`](Self::sample), any number of [`layer`](Self::layer)s, [`solve`](Self::solve), and the hierarchy.
///
/// It holds only scratch memory, which it reuses, so it allocates nothing once it has met its largest skeleton. Keep
/// one for each thread.
#[derive(Clone, Default)]
pub struct Poser {
    path: SimdPath,
    block: Box<Block>,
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
        self.begin(skeleton);
        PoseBatch::new(&mut self.block, skeleton, out)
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
        let samples = samples.into_iter();
        pose.skeleton.check_samples(samples.clone())?;
        self.stage(pose, |staging| staging.blend(samples));
        Ok(())
    }

    /// Plays `samples` over `pose` as one layer, which counts as far as `weight`, from 0 to 1, and its `mask` say.
    ///
    /// The samples' weights are from 0 to 1 here. Where those of the clips that drive a value sum to more, they are
    /// scaled down; where to less, the pose below makes up the difference.
    ///
    /// ```
    /// # use rigwork_anim::*;
    /// # let skeleton = Skeleton::new(&[Joint::new(None, Transform::IDENTITY), Joint::new(Some(0), Transform::IDENTITY)])?;
    /// # let walk = PreparedClip::rest(&skeleton);
    /// # let wave = PreparedClip::rest(&skeleton);
    /// # let spine = 1;
    /// let upper_body = JointMask::new(&skeleton).with_branch(spine, 1.0)?;
    /// let mut poser = Poser::new();
    /// let mut pose = Pose::new(&skeleton);
    /// poser.sample([Sample::new(&walk, 0.3, 1.0)], &mut pose)?;
    /// poser.layer(LayerBlend::Override, &[Sample::new(&wave, 0.1, 1.0)], 0.8, Some(&upper_body), &mut pose)?;
    /// # Ok::<(), DataError>(())
    /// ```
    ///
    /// # Errors
    /// A clip or the mask was made for another skeleton than the pose's, or `weight` is out of range. The pose is then
    /// unchanged.
    pub fn layer(
        &mut self,
        blend: LayerBlend,
        samples: &[Sample<'_>],
        weight: f32,
        mask: Option<&JointMask>,
        pose: &mut Pose,
    ) -> Result<(), DataError> {
        pose.skeleton.check_samples(samples.iter().copied())?;
        mask.map_or(Ok(()), |mask| pose.skeleton.check_same("the mask", mask.skeleton()))?;
        DataError::check_weight(weight)?;
        self.stage(pose, |staging| staging.layer(blend, &LayerShare { samples, weight, mask }));
        Ok(())
    }

    /// Turns bones of `pose` to meet `goals`, in their order. `placement` leads from model space to that of the targets.
    ///
    /// For many characters, [`PoseBatch::push_pose_with_goals`] is several times faster.
    ///
    /// # Errors
    /// A goal was made for a skeleton with other joints than the pose's. The pose is then unchanged.
    pub fn solve(&mut self, goals: &[Goal], placement: &Mat3x4, pose: &mut Pose) -> Result<(), DataError> {
        let skeleton = &*pose.skeleton.data;
        self.begin(&pose.skeleton);
        self.block.add_pose(pose, goals, placement)?;
        self.block.solve_goals(skeleton, &skeleton.tree);

        // Transpose back, copy what the block holds, and fill up with the rest pose.
        let solved = self.block.restage(0, skeleton);
        pose.planes.extent = Extent::NOTHING;
        pose.planes.cover(solved.pose, solved.pose.extent);
        pose.planes.cover(&skeleton.rest, skeleton.rest.extent);
        Ok(())
    }

    fn begin(&mut self, skeleton: &Skeleton) {
        self.block.begin(self.path, &skeleton.data, &skeleton.data.tree);
    }

    /// Runs stages on `pose`, and leaves it fit to be read: in full, and with unit rotations.
    fn stage(&mut self, pose: &mut Pose, stages: impl FnOnce(&mut Staging)) {
        self.begin(&pose.skeleton);
        let skeleton = &*pose.skeleton.data;
        let pose = &mut pose.planes;
        let scope = Scope::whole(skeleton);
        stages(&mut Staging { path: self.path, skeleton, scope, pose, scratch: &mut self.block.scratch });
        self.path.run_stage(Normalise(pose));
        pose.cover(&skeleton.rest, skeleton.rest.extent);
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
        DataError::check_length("morph weights of output", out.len(), skeleton.data.weight_count)?;
        let samples = samples.into_iter();
        skeleton.check_samples(samples.clone())?;
        self.begin(skeleton);
        self.block.add(&skeleton.data, Scope::first(0, out.len())).blend(samples);
        out.copy_from_slice(self.block.morph_weights(0, &skeleton.data));
        Ok(())
    }

    /// Writes each joint's model-space matrix at the joint's index. Parents are read back from `out`.
    ///
    /// # Errors
    /// `out` does not have one matrix for each joint.
    pub fn globals(&self, pose: &Pose, out: &mut [Mat3x4]) -> Result<(), DataError> {
        DataError::check_length("matrices of output", out.len(), pose.skeleton.joint_count())?;
        self.path.run(Globals { skeleton: &pose.skeleton.data, pose: &pose.planes, out });
        Ok(())
    }

    /// Writes the palette for the joints' model-space matrices. `out` is never read.
    ///
    /// # Errors
    /// `globals` does not have one matrix for each joint, or `out` one for each slot.
    pub fn palette(&self, skeleton: &Skeleton, globals: &[Mat3x4], out: &mut [Mat3x4]) -> Result<(), DataError> {
        DataError::check_length("model-space matrices", globals.len(), skeleton.joint_count())?;
        DataError::check_length("matrices of output", out.len(), skeleton.palette_len())?;
        write_palette(self.path, &skeleton.data.tree, globals, out);
        Ok(())
    }
}

/// Brings the rotations of a pose to unit length.
struct Normalise<'a>(&'a mut Planes);

impl Stage for Normalise<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let coverage = Coverage::new(Property::Rotation, self.0.extent, Selection::ALL);
        for (index, tile) in coverage.tiles_mut(self.0.plane_mut(Property::Rotation)).iter_mut().enumerate() {
            for register in (0..R::PER_TILE).filter(|&register| coverage.has::<R>(index, register)) {
                R::write_all(quaternion::unit(R::read_all(tile, register)), tile, register);
            }
        }
    }
}

impl Block {
    /// Adds a character in `pose`, unless one of its goals does not fit its skeleton.
    pub(super) fn add_pose(&mut self, pose: &Pose, goals: &[Goal], placement: &Mat3x4) -> Result<(), DataError> {
        let skeleton = &*pose.skeleton.data;
        if let Some(index) = goals.iter().position(|goal| !goal.fits(&skeleton.tree)) {
            return Err(
                DataError::new(DataErrorKind::OtherSkeleton, "it was made for another skeleton").within("goal", index)
            );
        }
        self.next_goals().extend(goals.iter().filter(|goal| goal.counts()));
        self.add(skeleton, Scope::whole(skeleton)).start_from(&pose.planes, skeleton.whole());
        if goals.iter().any(Goal::counts) {
            self.place_goals(placement, skeleton.by_place.len() as u32);
        }
        Ok(())
    }
}

impl fmt::Debug for Poser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poser").field("path", &self.path).finish_non_exhaustive()
    }
}
