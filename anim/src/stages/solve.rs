//! The stage that turns bones to meet goals, with a character in each lane.
//!
//! Each character's goals are solved in its own order. Those whose next goals are for the same bones go together, so a
//! crowd that plants two feet and turns a head takes three solves for the whole block.

use super::goal::{Kind, NUMBERS};
use super::transposed::{Posed, Transposed};
use super::{Block, chain, limit, look_at, two_bone};
use crate::pose::{SkeletonData, Tree};
use crate::simd::matrix::{MATRIX_FLOATS, WideMatrix};
use crate::simd::{Floats16, Register, Stage, TILE};

impl Block {
    /// Solves the goals that were added. They must fit `tree`.
    #[inline]
    pub fn solve_goals(&mut self, skeleton: &SkeletonData, tree: &Tree) {
        if self.characters[..self.count].iter().any(|character| !character.goals.is_empty()) {
            self.solve_all(skeleton, tree);
        }
    }

    fn solve_all(&mut self, skeleton: &SkeletonData, tree: &Tree) {
        self.transpose(skeleton);
        let characters = &self.characters[..self.count];
        self.path.run_stage(Solve(Posed { joints: &mut self.joints, characters, rest: &skeleton.rest, tree }));
    }
}

struct Solve<'a>(Posed<'a>);

impl Stage for Solve<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let characters = self.0.characters;
        let mut posed = Transposed::<R>::new(self.0);

        // Each character's placement goes in its lane.
        let mut elements = [Floats16::default(); MATRIX_FLOATS];
        for (lane, character) in characters.iter().enumerate() {
            set_lane(&mut elements, lane, character.placement.rows.as_flattened());
        }
        let placement: WideMatrix<R> = bytemuck::cast(R::read_all(&elements, 0));

        // By lane, how many goals are done. Each round takes the first goal that is not.
        let mut solved = [0; TILE];
        let mut ups = [Floats16::default(); 3];
        while let Some(&next) = characters.iter().zip(&solved).find_map(|(character, &done)| character.goals.get(done))
        {
            // Gather the lanes whose next goal is like it. The others keep a weight of zero.
            let mut numbers = [Floats16::default(); NUMBERS];
            for (lane, character) in characters.iter().enumerate() {
                if let Some(goal) = character.goals.get(solved[lane]).filter(|goal| goal.is_solved_like(&next)) {
                    set_lane(&mut numbers, lane, &goal.numbers);
                    if next.kind == Kind::SpreadLookAt {
                        set_lane(&mut ups, lane, &goal.up);
                    }
                    solved[lane] += 1;
                }
            }

            // Solve it for all of them at once.
            let numbers = R::read_all(&numbers, 0);
            let steps = next.joints.map(|joint| posed.tree.step_index(joint as usize).expect("a goal fits its tree"));
            match next.kind {
                Kind::LookAt => look_at::solve(&mut posed, steps[2], &placement, numbers),
                Kind::TwoBone { keeps_tip } => two_bone::solve(&mut posed, steps, keeps_tip, &placement, numbers),
                _ => solve_rare(&mut posed, next.kind, steps, &placement, numbers, R::read_all(&ups, 0)),
            }
        }
    }
}

/// In a function of its own, which keeps these out of the code that most crowds run.
#[inline(always)]
fn solve_rare<R: Register>(
    posed: &mut Transposed<R>,
    kind: Kind,
    steps: [usize; 3],
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
    up: [R; 3],
) {
    R::apart(
        #[inline(always)]
        || match kind {
            Kind::Chain { keeps_tip } => chain::solve(posed, steps, keeps_tip, placement, numbers),
            Kind::SpreadLookAt => look_at::solve_spread(posed, steps, placement, numbers, up),
            Kind::Tilt => look_at::tilt(posed, steps[2], placement, numbers),
            Kind::Limit => limit::solve(posed, &posed.tree.steps[steps[2]], numbers),
            Kind::LookAt | Kind::TwoBone { .. } => {}
        },
    );
}

/// Writes each of `values` into one lane of the next of `stored`.
#[inline(always)]
pub(super) fn set_lane(stored: &mut [Floats16], lane: usize, values: &[f32]) {
    for (stored, &value) in stored.iter_mut().zip(values) {
        stored.0[lane % TILE] = value;
    }
}
