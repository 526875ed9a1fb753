//! Palettes for a crowd, eight characters to a register.
//!
//! Sampling is widest across joints, whose keys lie side by side. The hierarchy is widest across characters, which do
//! not depend on each other. So each character is sampled alone, and every eight are transposed and walked together.

use std::cell::Cell;
use std::fmt;

use bytemuck::cast_slice_mut;
use rigwork_scene::Mat3x4;
use rigwork_scene::internal::prefetch;

use super::block::Block;
use super::hierarchy::{Globals, Palette};
use super::sampling::{Mix, SampleBlocks};
use super::skeleton::{SkeletonData, Slot};
use super::{Pose, Poser, Sample, Skeleton};
use crate::DataError;
use crate::simd::{Floats8, Kernel, LANES, Lanes, matrix};

/// The model-space matrices of one joint of eight characters.
pub(super) type JointMatrices = [[Floats8; 4]; 3];

const IDENTITY: JointMatrices = {
    let (zero, one) = (Floats8([0.0; LANES]), Floats8([1.0; LANES]));
    [[one, zero, zero, zero], [zero, one, zero, zero], [zero, zero, one, zero]]
};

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
    waiting: usize,
}

impl<'a> PoseBatch<'a> {
    pub(super) fn new(poser: &'a mut Poser, skeleton: &'a Skeleton, out: &'a mut [Mat3x4]) -> Self {
        let block_count = skeleton.data.steps.len().div_ceil(LANES);
        grow(&mut poser.waiting, block_count * LANES, Block::IDENTITY);
        grow(&mut poser.ancestors, skeleton.data.height + 1, IDENTITY);
        Self { poser, skeleton, out, block_count, offsets: [0; LANES], waiting: 0 }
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
        let spare = &mut self.poser.spare;
        self.poser.path.run(SampleBlocks { skeleton: self.skeleton, mix, normalize: false, spare, out });
        self.enqueue(offset);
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
        self.enqueue(offset);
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
    fn enqueue(&mut self, offset: usize) {
        prefetch(&self.out[offset..][..self.skeleton.palette_len()]);
        self.offsets[self.waiting] = offset;
        self.waiting += 1;
        if self.waiting == LANES {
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
        // Spare lanes repeat the last character, which keeps branches out of the walk.
        let (mut poses, mut palettes) = ([&self.poser.waiting[..0]; LANES], [out; LANES]);
        for lane in 0..LANES {
            let character = lane.min(self.waiting - 1);
            poses[lane] = &self.poser.waiting[character * self.block_count..][..self.block_count];
            palettes[lane] = &out[self.offsets[character]..][..self.skeleton.palette_len()];
        }
        walk::<L>(&self.skeleton.data, poses, &mut self.poser.ancestors, palettes);
    }
}

/// Where each lane's palette goes. Lanes may share one.
type Palettes<'a> = [&'a [Cell<[[f32; 4]; 3]>]; LANES];

/// Goes depth first, so only the matrices of the current joint's ancestors need keeping. The first is the identity.
#[inline(always)]
fn walk<L: Lanes>(
    skeleton: &SkeletonData,
    poses: [&[Block]; LANES],
    ancestors: &mut [JointMatrices],
    palettes: Palettes,
) {
    let mut slots = skeleton.slots.iter();
    let mut joints = [[Floats8::default(); LANES]; 10];
    let mut locals = [JointMatrices::default(); LANES];
    for (block, steps) in skeleton.steps.chunks(LANES).enumerate() {
        transpose_block::<L>(&poses, block, &mut joints);
        for (lane, (step, local)) in steps.iter().zip(&mut locals).enumerate() {
            let mut components = [L::splat(0.0); 10];
            for (component, joints) in components.iter_mut().zip(&joints) {
                *component = L::load(&joints[lane]);
            }
            let matrix = match step.fixed_matrix {
                None => matrix::from_components(components),
                Some(index) => matrix::splat(&skeleton.fixed_matrices[index as usize]),
            };
            for (row, stored) in matrix.into_iter().zip(local) {
                L::store_all(row, stored);
            }
        }
        for (step, [x, y, z]) in steps.iter().zip(&locals) {
            let [parent, global] = &mut ancestors[step.depth as usize..][..2] else { unreachable!() };
            let local = [L::load_all(x), L::load_all(y), L::load_all(z)];
            for (parent, global) in parent.iter().zip(global.iter_mut()) {
                L::store_all(matrix::multiply_row(L::load_all(parent), &local), global);
            }
            for slot in slots.by_ref().take(step.slot_count as usize) {
                if slot.only_translates {
                    write_slot::<L, true>(global, slot, &palettes);
                } else {
                    write_slot::<L, false>(global, slot, &palettes);
                }
            }
        }
    }
}

/// From eight joints of each character to eight characters of each joint.
#[inline(always)]
fn transpose_block<L: Lanes>(poses: &[&[Block]; LANES], block: usize, joints: &mut [[Floats8; LANES]; 10]) {
    let mut blocks = [poses[0][block].components(); LANES];
    for (components, pose) in blocks.iter_mut().zip(poses) {
        *components = pose[block].components();
    }
    for component in 0..10 {
        let mut by_character = [L::splat(0.0); LANES];
        for (vector, components) in by_character.iter_mut().zip(blocks) {
            *vector = L::load(&components[component]);
        }
        L::store_all(L::transpose(by_character), &mut joints[component]);
    }
}

#[inline(always)]
fn write_slot<L: Lanes, const ONLY_TRANSLATES: bool>(global: &JointMatrices, slot: &Slot, palettes: &Palettes) {
    let index = slot.index as usize;
    let [x, y, z] = global;
    let (x, y, z) = (offset_row::<L, ONLY_TRANSLATES>(x, slot), offset_row::<L, ONLY_TRANSLATES>(y, slot), offset_row::<L, ONLY_TRANSLATES>(z, slot));
    for lane in 0..4 {
        let (x, y, z) = (x[lane].to_halves(), y[lane].to_halves(), z[lane].to_halves());
        palettes[lane][index].set([x[0], y[0], z[0]]);
        palettes[lane + 4][index].set([x[1], y[1], z[1]]);
    }
}

/// One row of the slot's matrices: that of character `i` and that of character `i + 4`, for each `i`.
#[inline(always)]
fn offset_row<L: Lanes, const ONLY_TRANSLATES: bool>(global: &[Floats8; 4], slot: &Slot) -> [L; 4] {
    let [x, y, z, translation] = L::load_all(global);
    let product = matrix::multiply_row([x, y, z, translation], &matrix::splat(&slot.offset));
    L::transpose_halves(if ONLY_TRANSLATES { [x, y, z, product[3]] } else { product })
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
