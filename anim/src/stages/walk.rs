//! The last stage: from the local transforms of a block to model-space matrices, with a character in each lane.
//!
//! The tree is walked depth first. Each joint's matrix is its parent's times its own local one, and goes out to its
//! slots of the palette right away, so little is kept but the matrices on the way from the root.

use std::cell::Cell;

use rigwork_scene::Mat3x4;
use rigwork_scene::internal::Upcoming;

use super::Block;
use super::transposed::{Posed, Transposed};
use crate::pose::{SkeletonData, Slot, Step, Tree};
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::{Floats16, Register, Stage, TILE};

/// In place of where a lane's palette starts, for one that is not wanted.
pub(super) const UNWANTED: usize = usize::MAX;

impl Block {
    /// Writes each character's palette to `out`, from its entry of `starts`. `out` is never read.
    pub fn write_palettes(&mut self, skeleton: &SkeletonData, tree: &Tree, out: &mut [Mat3x4], starts: &[usize; TILE]) {
        self.walk::<true>(skeleton, tree, out, starts);
    }

    /// Writes the model-space matrix of every joint of `tree` to `out`, by joint, for one character after another.
    pub fn write_globals(&mut self, skeleton: &SkeletonData, tree: &Tree, out: &mut Vec<Mat3x4>) {
        super::staging::grow(out, self.path.width() * tree.joint_count());
        self.walk::<false>(skeleton, tree, out, &std::array::from_fn(|lane| lane * tree.joint_count()));
    }

    /// Each character's model-space matrix of one joint, which takes only that joint's ancestors.
    pub fn globals_of_joint(&mut self, skeleton: &SkeletonData, tree: &Tree, joint: usize, out: &mut [Mat3x4; TILE]) {
        self.transpose(skeleton);
        let posed = Posed { joints: &mut self.joints, goals: &[], rest: &skeleton.rest, tree };
        self.path.run_stage(OneJoint { posed, step: tree.step_index(joint), out });
    }

    /// As [`globals_of_joint`](Self::globals_of_joint), for a block that has one character.
    #[inline]
    pub fn global_of_joint(&mut self, skeleton: &SkeletonData, tree: &Tree, joint: usize) -> Mat3x4 {
        let mut globals = [Mat3x4::IDENTITY; TILE];
        self.globals_of_joint(skeleton, tree, joint, &mut globals);
        globals[0]
    }

    /// Writes palettes, or without `PALETTES` a matrix for each joint.
    fn walk<const PALETTES: bool>(
        &mut self,
        skeleton: &SkeletonData,
        tree: &Tree,
        out: &mut [Mat3x4],
        starts: &[usize; TILE],
    ) {
        self.transpose(skeleton);
        self.path.run_stage(Walk::<PALETTES> {
            posed: Posed { joints: &mut self.joints, goals: &[], rest: &skeleton.rest, tree },
            matrices: &mut self.matrices,
            out: Cell::from_mut(out).as_slice_of_cells(),
            starts: &starts[..self.count],
            discarded: Cell::from_mut(&mut *self.discarded).as_slice_of_cells(),
            upcoming: self.scratch.errands.palettes,
        });
    }
}

struct Walk<'a, const PALETTES: bool> {
    posed: Posed<'a>,
    matrices: &'a mut [Floats16],
    out: &'a [Cell<Mat3x4>],
    starts: &'a [usize],
    discarded: &'a [Cell<Mat3x4>],
    upcoming: Upcoming,
}

/// Where each lane's matrices go.
type Outputs<'a> = [&'a [Cell<Mat3x4>]; TILE];

impl<const PALETTES: bool> Stage for Walk<'_, PALETTES> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let tree = self.posed.tree;
        let posed = Transposed::<R>::new(self.posed);
        // Idle lanes write too, which keeps branches out of the loop.
        let len = if PALETTES { tree.slots.len() } else { tree.joint_count() };
        let mut outputs: Outputs = [&self.discarded[..len]; TILE];
        for (lane, output) in outputs[..R::WIDTH].iter_mut().enumerate() {
            if let Some(&start) = self.starts.get(lane).filter(|&&start| start != UNWANTED) {
                *output = &self.out[start..][..len];
            }
        }

        let registers: &mut [R] = bytemuck::cast_slice_mut(self.matrices);
        let cells: &mut [WideMatrix<R>] = registers.as_chunks_mut().0.as_chunks_mut().0;
        cells[0] = matrix::splat(&Mat3x4::IDENTITY);
        if !PALETTES {
            for step in &tree.steps {
                take_step(&posed, step, cells);
                write(&cells[step.cell as usize], step.joint as usize, &outputs);
            }
            return;
        }

        // A joint's slots are written after the next step, so that neither half of the loop waits for the other.
        let mut steps = tree.steps.iter().filter(|step| step.is_drawn);
        let mut slots = tree.slots.iter();
        let mut upcoming = self.upcoming;
        let (mut last_cell, mut last_slot_count) = (0, 0);
        loop {
            let next = steps.next();
            if let Some(step) = next {
                take_step(&posed, step, cells);
            }

            // The slots are in the order of the steps.
            let global = &cells[last_cell as usize];
            for slot in slots.by_ref().take(last_slot_count as usize) {
                upcoming.fetch(R::WIDTH * size_of::<Mat3x4>());
                if slot.only_translates {
                    write_slot::<R, true>(global, slot, &outputs);
                } else {
                    write_slot::<R, false>(global, slot, &outputs);
                }
            }
            let Some(step) = next else { break };
            last_cell = step.cell;
            last_slot_count = step.slot_count;
        }
    }
}

/// Puts a joint's model-space matrices in its cell.
#[inline(always)]
fn take_step<R: Register>(posed: &Transposed<R>, step: &Step, cells: &mut [WideMatrix<R>]) {
    let [parent, own] = [step.parent_cell as usize, step.cell as usize];
    // One check here spares one for each row.
    assert!(parent < cells.len() && own < cells.len());

    // The translation comes last, which leaves enough registers for the rest.
    let local = posed.local(step);
    for row in [0, 1, 2] {
        let [x, y, z, _] = matrix::multiply_row(cells[parent][row], &local);
        [cells[own][row][0], cells[own][row][1], cells[own][row][2]] = [x, y, z];
    }
    let translation = matrix::transform_point(&cells[parent], posed.translation(step));
    for (row, value) in cells[own].iter_mut().zip(translation) {
        row[3] = value;
    }
}

/// Writes a joint's matrices times a slot's offset. With `ONLY_TRANSLATES`, nine of the twelve results compile away.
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

/// The model-space matrices of one joint.
struct OneJoint<'a> {
    posed: Posed<'a>,
    step: Option<usize>,
    out: &'a mut [Mat3x4; TILE],
}

impl Stage for OneJoint<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        R::split_matrices(&Transposed::<R>::new(self.posed).chain(self.step, None), |lane, matrix| {
            self.out[lane] = matrix
        });
    }
}
