//! From the local transforms of eight characters to their palettes, one character in each lane.
//!
//! Each block of joints goes through a few short passes. One long pass would be slower, for want of registers.

use std::cell::Cell;
use std::ops::Range;

use rigwork_scene::Mat3x4;
use rigwork_scene::internal::prefetch;

use super::block::{self, Block, Changes};
use super::skeleton::{SkeletonData, Slot, Step};
use crate::simd::{Floats8, LANES, Lanes, matrix};

/// The matrices of one joint of eight characters.
type JointMatrices = [[Floats8; 4]; 3];

const IDENTITY: JointMatrices = {
    let (zero, one) = (Floats8([0.0; LANES]), Floats8([1.0; LANES]));
    [[one, zero, zero, zero], [zero, one, zero, zero], [zero, zero, one, zero]]
};

#[derive(Clone, Default)]
pub(super) struct WalkScratch {
    /// For each component, its value in each joint of a block.
    components: [[Floats8; LANES]; 10],
    locals: [JointMatrices; LANES],
    /// The identity, then the model-space matrices from a root to the current joint. Going depth first needs no more.
    lineage: Vec<JointMatrices>,
}

/// The character in one lane.
#[derive(Clone, Copy)]
pub(super) struct Character<'a> {
    pub blocks: &'a [Block],
    /// What `blocks` hold; the rest pose has the remainder.
    pub changes: Changes,
    /// Lanes may share one.
    pub palette: &'a [Cell<[[f32; 4]; 3]>],
}

impl WalkScratch {
    pub(super) fn make_room(&mut self, skeleton: &SkeletonData) {
        self.lineage.resize(self.lineage.len().max(skeleton.height + 1), IDENTITY);
    }

    /// Meanwhile it fetches `next_output`, which keeps the memory busy evenly.
    #[inline(always)]
    pub(super) fn walk<L: Lanes>(
        &mut self,
        skeleton: &SkeletonData,
        characters: &[Character; LANES],
        next_output: &[Cell<[[f32; 4]; 3]>],
    ) {
        let changes = characters.iter().fold(Changes::NONE, |all, character| all | character.changes);
        let mut slots = skeleton.slots.iter();
        let mut next_output = next_output.as_chunks::<LANES>().0.iter();
        for (index, (steps, rest)) in skeleton.steps.chunks(LANES).zip(&skeleton.rest).enumerate() {
            let changed = changes.of_block(index);
            self.transpose::<L>(characters, index, rest, block::ROTATION, |_| true);
            if changed.translation {
                self.transpose::<L>(characters, index, rest, block::TRANSLATION, |own| own.of_block(index).translation);
            }
            if changed.scale {
                self.transpose::<L>(characters, index, rest, block::SCALE, |own| own.of_block(index).scale);
            }
            self.make_locals::<L>(steps, rest, changed, &skeleton.fixed_matrices);
            for (step, [x, y, z]) in steps.iter().zip(&self.locals) {
                let [parent, global] = &mut self.lineage[step.depth as usize..][..2] else { unreachable!() };
                let local = [L::load_all(x), L::load_all(y), L::load_all(z)];
                for (parent, global) in parent.iter().zip(global.iter_mut()) {
                    L::store_all(matrix::multiply_row(L::load_all(parent), &local), global);
                }
                for slot in slots.by_ref().take(step.slot_count as usize) {
                    next_output.next().inspect(|&matrices| prefetch(matrices));
                    if slot.only_translates {
                        write_slot::<L, true>(global, slot, characters);
                    } else {
                        write_slot::<L, false>(global, slot, characters);
                    }
                }
            }
        }
    }

    /// From eight joints of each character to eight characters of each joint.
    #[inline(always)]
    fn transpose<L: Lanes>(
        &mut self,
        characters: &[Character; LANES],
        index: usize,
        rest: &Block,
        components: Range<usize>,
        has_own: impl Fn(Changes) -> bool,
    ) {
        let mut blocks = [rest; LANES];
        for (block, character) in blocks.iter_mut().zip(characters) {
            *block = if has_own(character.changes) { &character.blocks[index] } else { rest };
        }
        for component in components {
            let mut by_character = [L::splat(0.0); LANES];
            for (vector, block) in by_character.iter_mut().zip(blocks) {
                *vector = L::load(&block.components()[component]);
            }
            L::store_all(L::transpose(by_character), &mut self.components[component]);
        }
    }

    #[inline(always)]
    fn make_locals<L: Lanes>(&mut self, steps: &[Step], rest: &Block, changed: block::Changed, fixed: &[Mat3x4]) {
        for (joint, (step, local)) in steps.iter().zip(&mut self.locals).enumerate() {
            let mut components = [L::splat(0.0); 10];
            let properties =
                [(block::TRANSLATION, changed.translation), (block::ROTATION, true), (block::SCALE, changed.scale)];
            let [translation, rotation, scale] = properties;
            read_property(&self.components, rest, joint, translation, &mut components);
            read_property(&self.components, rest, joint, rotation, &mut components);
            read_property(&self.components, rest, joint, scale, &mut components);
            let matrix = match step.fixed_matrix {
                None => matrix::from_components(components),
                Some(index) => matrix::splat(&fixed[index as usize]),
            };
            for (row, stored) in matrix.into_iter().zip(local) {
                L::store_all(row, stored);
            }
        }
    }
}

#[inline(always)]
fn read_property<L: Lanes>(
    transposed: &[[Floats8; LANES]; 10],
    rest: &Block,
    joint: usize,
    (components, is_changed): (Range<usize>, bool),
    out: &mut [L; 10],
) {
    if is_changed {
        for component in components {
            out[component] = L::load(&transposed[component][joint]);
        }
    } else {
        for component in components {
            out[component] = L::splat(rest.components()[component].0[joint]);
        }
    }
}

#[inline(always)]
fn write_slot<L: Lanes, const ONLY_TRANSLATES: bool>(
    global: &JointMatrices,
    slot: &Slot,
    characters: &[Character; LANES],
) {
    let x = offset_row::<L, ONLY_TRANSLATES>(&global[0], slot);
    let y = offset_row::<L, ONLY_TRANSLATES>(&global[1], slot);
    let z = offset_row::<L, ONLY_TRANSLATES>(&global[2], slot);
    for lane in 0..4 {
        let (x, y, z) = (x[lane].to_halves(), y[lane].to_halves(), z[lane].to_halves());
        characters[lane].palette[slot.index as usize].set([x[0], y[0], z[0]]);
        characters[lane + 4].palette[slot.index as usize].set([x[1], y[1], z[1]]);
    }
}

/// One row of the slot's matrices: that of character `i` and that of character `i + 4`, for each `i`.
#[inline(always)]
fn offset_row<L: Lanes, const ONLY_TRANSLATES: bool>(global: &[Floats8; 4], slot: &Slot) -> [L; 4] {
    let [x, y, z, translation] = L::load_all(global);
    let product = matrix::multiply_row([x, y, z, translation], &matrix::splat(&slot.offset));
    L::transpose_halves(if ONLY_TRANSLATES { [x, y, z, product[3]] } else { product })
}
