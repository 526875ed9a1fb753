//! The last stage: from the local transforms of a block to model-space matrices, with a character in each lane.

use std::cell::Cell;
use std::ops::Range;

use rigwork_scene::Mat3x4;
use rigwork_scene::internal::prefetch;

use super::Block;
use super::posed::Posed;
use crate::pose::{SkeletonData, Slot, Step, Tree};
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::{Floats16, Register, STORED, Stage};

/// Two short passes over a few joints let the CPU overlap their divisions, which one long pass would not.
pub(super) const JOINTS_A_PASS: usize = 8;

impl Block {
    /// Writes each character's palette to `out`, from its entry of `starts`. `out` is never read.
    ///
    /// Meanwhile it fetches `upcoming`, the part of `out` that the next block is expected to fill, which keeps the memory
    /// busy evenly.
    pub fn write_palettes(
        &mut self,
        skeleton: &SkeletonData,
        tree: &Tree,
        out: &mut [Mat3x4],
        starts: &[usize; STORED],
        upcoming: Range<usize>,
    ) {
        self.walk::<true>(skeleton, tree, out, starts, upcoming);
    }

    /// Writes the model-space matrix of every joint of `tree` to `out`, by joint, for one character after another.
    pub fn write_globals(&mut self, skeleton: &SkeletonData, tree: &Tree, out: &mut Vec<Mat3x4>) {
        super::staging::grow(out, self.path.width() * tree.joint_count());
        self.walk::<false>(skeleton, tree, out, &std::array::from_fn(|lane| lane * tree.joint_count()), 0..0);
    }

    /// Each character's model-space matrix of one joint, which takes only that joint's ancestors.
    pub fn globals_of_joint(&mut self, skeleton: &SkeletonData, tree: &Tree, joint: usize, out: &mut [Mat3x4; STORED]) {
        let extent = self.transpose(skeleton);
        let posed = Posed { characters: &mut self.characters, extent, rest: &skeleton.rest, tree };
        self.path.run_stage(Chain { posed, step: tree.step_index(joint), out });
    }

    fn walk<const PALETTES: bool>(
        &mut self,
        skeleton: &SkeletonData,
        tree: &Tree,
        out: &mut [Mat3x4],
        starts: &[usize; STORED],
        upcoming: Range<usize>,
    ) {
        let extent = self.transpose(skeleton);
        self.path.run_stage(Walk::<PALETTES> {
            posed: Posed { characters: &mut self.characters, extent, rest: &skeleton.rest, tree },
            matrices: &mut self.matrices,
            out: Cell::from_mut(out).as_slice_of_cells(),
            starts: &starts[..self.count],
            discarded: Cell::from_mut(&mut *self.discarded).as_slice_of_cells(),
            upcoming,
        });
    }
}

struct Walk<'a, const PALETTES: bool> {
    posed: Posed<'a>,
    matrices: &'a mut [Floats16],
    out: &'a [Cell<Mat3x4>],
    starts: &'a [usize],
    discarded: &'a [Cell<Mat3x4>],
    upcoming: Range<usize>,
}

/// Where each lane's matrices go.
type Outputs<'a> = [&'a [Cell<Mat3x4>]; STORED];

impl<const PALETTES: bool> Stage for Walk<'_, PALETTES> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let tree = self.posed.tree;
        // Idle lanes write too, which keeps branches out of the loop.
        let len = if PALETTES { tree.slots.len() } else { tree.joint_count() };
        let mut outputs: Outputs = [&self.discarded[..len]; STORED];
        for (lane, output) in outputs[..R::WIDTH].iter_mut().enumerate() {
            if let Some(&start) = self.starts.get(lane) {
                *output = &self.out[start..][..len];
            }
        }

        let registers: &mut [R] = bytemuck::cast_slice_mut(self.matrices);
        let matrices: &mut [WideMatrix<R>] = registers.as_chunks_mut().0.as_chunks_mut().0;
        // Going depth first needs only the matrices from a root to the current joint.
        let (locals, lineage) = matrices.split_at_mut(JOINTS_A_PASS);
        lineage[0] = matrix::splat(&Mat3x4::IDENTITY);

        let mut slots = tree.slots.iter();
        let mut upcoming = self.out[self.upcoming].chunks_exact(R::WIDTH);
        let is_wanted = |step: &Step| !PALETTES || step.is_drawn;
        for steps in tree.steps.chunks(JOINTS_A_PASS) {
            for (step, local) in steps.iter().zip(&mut *locals).filter(|(step, _)| is_wanted(step)) {
                *local = self.posed.local::<R>(step);
            }
            for (step, local) in steps.iter().zip(&*locals).filter(|(step, _)| is_wanted(step)) {
                let [parent, global] = &mut lineage[step.depth as usize..][..2] else { unreachable!() };
                for row in 0..3 {
                    global[row] = matrix::multiply_row(parent[row], local);
                }
                if !PALETTES {
                    write(global, step.joint as usize, &outputs);
                    continue;
                }
                for slot in slots.by_ref().take(step.slot_count as usize) {
                    if let Some(matrices) = upcoming.next() {
                        prefetch(matrices);
                    }
                    if slot.only_translates {
                        write_slot::<R, true>(global, slot, &outputs);
                    } else {
                        write_slot::<R, false>(global, slot, &outputs);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn write_slot<R: Register, const ONLY_TRANSLATES: bool>(global: &WideMatrix<R>, slot: &Slot, outputs: &Outputs) {
    let mut product = *global;
    for row in &mut product {
        let offset_row = matrix::multiply_row(*row, &matrix::splat(&slot.offset));
        *row = if ONLY_TRANSLATES { [row[0], row[1], row[2], offset_row[3]] } else { offset_row };
    }
    write(&product, slot.index as usize, outputs);
}

#[inline(always)]
fn write<R: Register>(matrices: &WideMatrix<R>, index: usize, outputs: &Outputs) {
    R::split_matrices(
        matrices,
        #[inline(always)]
        |lane, matrix| outputs[lane][index].set(matrix),
    );
}

struct Chain<'a> {
    posed: Posed<'a>,
    step: Option<usize>,
    out: &'a mut [Mat3x4; STORED],
}

impl Stage for Chain<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        R::split_matrices(&self.posed.chain::<R>(self.step, None), |lane, matrix| self.out[lane] = matrix);
    }
}
