//! Palettes for a crowd, a block at a time.

use std::fmt;
use std::ops::Range;

use rigwork_scene::Mat3x4;
use rigwork_scene::internal::{Upcoming, prefetch};

use super::walk::UNWANTED;
use super::{Block, Goal, Scope};
use crate::pose::{SkeletonData, Tree};
use crate::simd::TILE;
use crate::{DataError, Pose, Sample, Skeleton};

/// Writes the palettes of many characters of one skeleton. Made by [`Poser::batch`](crate::Poser::batch).
///
/// Characters are finished eight or sixteen at a time, and the last of them when the batch is dropped.
pub struct PoseBatch<'a> {
    block: &'a mut Block,
    skeleton: &'a Skeleton,
    palettes: Palettes<'a>,
}

impl<'a> PoseBatch<'a> {
    /// `block` must have been begun for `skeleton`.
    pub(super) fn new(block: &'a mut Block, skeleton: &'a Skeleton, out: &'a mut [Mat3x4]) -> Self {
        Self { block, skeleton, palettes: Palettes::new(out) }
    }

    /// Poses a character as the blend of `samples`. Its palette starts at index `offset` of the output.
    ///
    /// # Errors
    /// The palette would not fit, or a clip was prepared for another skeleton. The character is then left out.
    #[inline]
    pub fn push<'c>(
        &mut self,
        offset: usize,
        samples: impl IntoIterator<Item = Sample<'c>, IntoIter: Clone>,
    ) -> Result<(), DataError> {
        self.check_room(offset)?;
        let samples = samples.into_iter();
        self.skeleton.check_samples(samples.clone())?;
        let skeleton = &*self.skeleton.data;
        self.block.add(skeleton, Scope::first(skeleton.tree.drawn_places, 0)).blend(samples);
        self.enqueue(offset);
        Ok(())
    }

    /// Poses a character as `pose`. Its palette starts at index `offset` of the output.
    ///
    /// # Errors
    /// The palette would not fit, or the pose is of another skeleton. The character is then left out.
    pub fn push_pose(&mut self, offset: usize, pose: &Pose) -> Result<(), DataError> {
        self.push_pose_with_goals(offset, pose, &[], &Mat3x4::IDENTITY)
    }

    /// As [`push_pose`](Self::push_pose), after [solving](crate::Poser::solve) `goals` for a whole block at once.
    ///
    /// # Errors
    /// As for `push_pose`, or a goal was made for a skeleton with other joints.
    pub fn push_pose_with_goals(
        &mut self,
        offset: usize,
        pose: &Pose,
        goals: &[Goal],
        placement: &Mat3x4,
    ) -> Result<(), DataError> {
        self.check_room(offset)?;
        self.skeleton.check_same("the pose", pose.skeleton())?;
        self.block.add_pose(pose, goals, placement)?;
        self.enqueue(offset);
        Ok(())
    }

    #[inline]
    fn check_room(&self, offset: usize) -> Result<(), DataError> {
        let end = offset.saturating_add(self.skeleton.palette_len());
        DataError::check_at_least("matrices of output", self.palettes.out.len(), end)
    }

    /// Notes where the palette of the character that was just added goes, and finishes the block if that has filled it.
    #[inline]
    fn enqueue(&mut self, offset: usize) {
        self.palettes.assign(self.block.count - 1, offset, &self.skeleton.data.tree);
        if self.block.is_full() {
            self.finish_block();
        }
    }

    fn finish_block(&mut self) {
        let skeleton = &*self.skeleton.data;
        self.block.solve_goals(skeleton, &skeleton.tree);
        self.palettes.write(self.block, skeleton, &skeleton.tree);
        self.block.clear();
    }
}

impl Drop for PoseBatch<'_> {
    fn drop(&mut self) {
        if self.block.count > 0 {
            self.finish_block();
        }
    }
}

impl fmt::Debug for PoseBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoseBatch")
            .field("skeleton", self.skeleton)
            .field("waiting", &self.block.count)
            .finish_non_exhaustive()
    }
}

/// The memory that palettes go to, which is fetched ahead of the writes.
pub(crate) struct Palettes<'a> {
    out: &'a mut [Mat3x4],
    /// Where the palette of each lane starts.
    starts: [usize; TILE],
    /// The part of `out` that the next characters are expected to take, which the last walk has fetched.
    fetched: Range<usize>,
}

impl<'a> Palettes<'a> {
    pub fn new(out: &'a mut [Mat3x4]) -> Self {
        Self { out, starts: [0; TILE], fetched: 0..0 }
    }

    /// Says where a lane's palette goes. It must fit.
    #[inline]
    pub fn assign(&mut self, lane: usize, start: usize, tree: &Tree) {
        if !self.fetched.contains(&start) {
            prefetch(&self.out[start..start + tree.slots.len()]);
        }
        self.starts[lane] = start;
    }

    /// Leaves a lane's palette unwritten.
    #[inline]
    pub fn skip(&mut self, lane: usize) {
        self.starts[lane] = UNWANTED;
    }

    /// Walks a block that has at least one character.
    pub fn write(&mut self, block: &mut Block, skeleton: &SkeletonData, tree: &Tree) {
        // After palettes that lie end to end, more are likely to follow.
        let end = self.starts[block.count - 1].saturating_add(tree.slots.len());
        let block_len = block.path.width() * tree.slots.len();
        let lie_end_to_end = end != UNWANTED && self.starts[0].saturating_add(block_len) == end;
        let len = self.out.len();
        let later = |blocks: usize| match lie_end_to_end {
            true => (end + blocks * block_len).min(len)..(end + (blocks + 1) * block_len).min(len),
            false => 0..0,
        };

        // The walk fetches what this block's samples have left of the next one's. Its samples begin on the one after.
        self.fetched = later(0);
        block.scratch.errands.palettes.go_on_with(&self.out[later(0)]);
        block.write_palettes(skeleton, tree, self.out, &self.starts);
        block.scratch.errands.palettes = Upcoming::new(&self.out[later(1)]);
    }
}
