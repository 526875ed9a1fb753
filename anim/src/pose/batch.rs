//! Palettes for a crowd, eight characters to a register.
//!
//! Sampling is widest across joints, whose keys lie side by side. The hierarchy is widest across characters, which do
//! not depend on each other. So each character is sampled alone, and every eight are transposed and walked together.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use bytemuck::cast_slice_mut;
use rigwork_scene::Mat3x4;
use rigwork_scene::internal::prefetch;

use super::block::{Block, Changes};
use super::hierarchy::{Globals, Palette};
use super::sampling::{Mix, SampleBlocks};
use super::walk::Character;
use super::{Pose, Poser, Sample, Skeleton};
use crate::DataError;
use crate::simd::{Kernel, LANES, Lanes};

/// Writes the palettes of many characters of one skeleton. Made by [`Poser::batch`].
///
/// Characters are finished eight at a time, and the last of them when the batch is dropped.
pub struct PoseBatch<'a> {
    poser: &'a mut Poser,
    skeleton: &'a Skeleton,
    out: &'a mut [Mat3x4],
    /// How many blocks of a pose a palette depends on.
    block_count: usize,
    /// Where the palettes of the waiting characters go.
    offsets: [usize; LANES],
    changes: [Changes; LANES],
    waiting: usize,
    /// The part of `out` that the next characters are expected to take, which the last walk has prefetched.
    fetched: Range<usize>,
}

impl<'a> PoseBatch<'a> {
    pub(super) fn new(poser: &'a mut Poser, skeleton: &'a Skeleton, out: &'a mut [Mat3x4]) -> Self {
        let block_count = skeleton.data.steps.len().div_ceil(LANES);
        grow(&mut poser.waiting, block_count * LANES, Block::IDENTITY);
        grow(&mut poser.spare, block_count, Block::IDENTITY);
        poser.walk.make_room(&skeleton.data);
        Self {
            poser,
            skeleton,
            out,
            block_count,
            offsets: [0; LANES],
            changes: [Changes::NONE; LANES],
            waiting: 0,
            fetched: 0..0,
        }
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
        let mix = Mix::new(self.skeleton, samples.into_iter())?;
        let out = &mut self.poser.waiting[self.waiting * self.block_count..][..self.block_count];
        let (spare, changes) = (&mut self.poser.spare, mix.changes);
        self.poser.path.run(SampleBlocks { skeleton: self.skeleton, mix, complete: false, spare, out });
        self.enqueue(offset, changes);
        Ok(())
    }

    /// Poses a character as `pose`. Its palette starts at index `offset` of the output.
    ///
    /// # Errors
    /// The palette would not fit, or the pose is of another skeleton. The character is then left out.
    pub fn push_pose(&mut self, offset: usize, pose: &Pose) -> Result<(), DataError> {
        self.check_room(offset)?;
        self.skeleton.check_same("the pose", pose.skeleton())?;
        let count = self.block_count;
        self.poser.waiting[self.waiting * count..][..count].copy_from_slice(&pose.blocks[..count]);
        self.enqueue(offset, Changes::ALL);
        Ok(())
    }

    /// For work that leaves the waiting characters alone.
    #[inline]
    pub(crate) fn poser(&mut self) -> &mut Poser {
        self.poser
    }

    #[inline]
    fn check_room(&self, offset: usize) -> Result<(), DataError> {
        let end = offset.saturating_add(self.skeleton.palette_len());
        DataError::check_at_least("matrices of output", self.out.len(), end)
    }

    #[inline]
    fn enqueue(&mut self, offset: usize, changes: Changes) {
        let end = offset + self.skeleton.palette_len();
        if !self.fetched.contains(&offset) {
            prefetch(&self.out[offset..end]);
        }
        (self.offsets[self.waiting], self.changes[self.waiting]) = (offset, changes);
        self.waiting += 1;
        if self.waiting == LANES {
            let is_run = self.offsets[0] + (LANES - 1) * self.skeleton.palette_len() == offset;
            let next_end = if is_run { end + LANES * self.skeleton.palette_len() } else { end };
            self.fetched = end..next_end.min(self.out.len());
            self.finish_waiting();
        }
    }

    fn finish_waiting(&mut self) {
        if self.waiting > 0 {
            self.poser.path.run(&mut *self);
            self.waiting = 0;
        }
    }
}

fn grow<T: Clone>(scratch: &mut Vec<T>, len: usize, value: T) {
    scratch.resize(len.max(scratch.len()), value);
}

impl Kernel for &mut PoseBatch<'_> {
    fn scalar(self) {
        let skeleton = &*self.skeleton.data;
        let Poser { waiting, globals, .. } = self.poser;
        grow(globals, skeleton.links.len(), Mat3x4::IDENTITY);
        for (character, &offset) in self.offsets[..self.waiting].iter().enumerate() {
            let blocks = &waiting[character * self.block_count..][..self.block_count];
            Globals { skeleton, blocks, out: globals }.scalar();
            Palette { skeleton, globals, out: &mut self.out[offset..] }.scalar();
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        let out = Cell::from_mut(cast_slice_mut(self.out)).as_slice_of_cells();
        let Poser { waiting, walk, .. } = self.poser;
        // Spare lanes repeat the last character, which keeps branches out of the walk.
        let mut characters = [Character { blocks: &[], changes: Changes::NONE, palette: out }; LANES];
        for (lane, character) in characters.iter_mut().enumerate() {
            let index = lane.min(self.waiting - 1);
            character.blocks = &waiting[index * self.block_count..][..self.block_count];
            character.changes = self.changes[index];
            character.palette = &out[self.offsets[index]..][..self.skeleton.palette_len()];
        }
        walk.walk::<L>(&self.skeleton.data, &characters, &out[self.fetched.clone()]);
    }
}

impl Drop for PoseBatch<'_> {
    fn drop(&mut self) {
        self.finish_waiting();
    }
}

impl fmt::Debug for PoseBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoseBatch")
            .field("skeleton", self.skeleton)
            .field("waiting", &self.waiting)
            .finish_non_exhaustive()
    }
}
