//! The stage that turns bones to meet goals, with a character in each lane.
//!
//! Each character's goals are solved in its own order. Those whose next goals are for the same bones go together, so a
//! crowd that plants two feet and turns a head takes three solves for the whole block.

use super::block::Aims;
use super::goal::{Kind, NUMBERS};
use super::transposed::{Posed, Transposed};
use super::{Block, Goal, chain, limit, look_at, two_bone};
use crate::pose::{SkeletonData, Tree};
use crate::simd::matrix::{MATRIX_FLOATS, WideMatrix};
use crate::simd::{Floats16, Register, Stage, TILE};

impl Block {
    /// Solves the goals that were added. They must fit `tree`.
    #[inline]
    pub fn solve_goals(&mut self, skeleton: &SkeletonData, tree: &Tree) {
        self.solve_lent_goals(skeleton, tree, [&[]; TILE]);
    }

    /// As [`solve_goals`](Self::solve_goals). A lane that has none takes those `lent` to it, which spares copying them.
    pub fn solve_lent_goals(&mut self, skeleton: &SkeletonData, tree: &Tree, lent: [&[Goal]; TILE]) {
        // Goals that can turn no joint do nothing.
        if self.turned_places == 0 {
            return;
        }
        self.transpose(skeleton);
        let mut goals = lent;
        for (goals, aims) in goals.iter_mut().zip(&self.aims[..self.count]) {
            if !aims.goals.is_empty() {
                *goals = &aims.goals;
            }
        }
        let posed = Posed { joints: &mut self.joints, goals: &goals[..self.count], rest: &skeleton.rest, tree };
        self.path.run_stage(Solve { posed, aims: &self.aims });
    }
}

struct Solve<'a> {
    posed: Posed<'a>,
    aims: &'a [Aims],
}

impl Stage for Solve<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let mut posed = Transposed::<R>::new(self.posed);
        let aims = &self.aims[..R::WIDTH];
        let placement: WideMatrix<R> = bytemuck::cast(columns::<R, MATRIX_FLOATS>(|lane| &aims[lane].placement));

        // By lane, the goals that are not yet done. Each round takes the first of them.
        let mut left: [&[Goal]; TILE] = [&[]; TILE];
        left[..posed.goals.len()].copy_from_slice(posed.goals);
        // A goal's numbers are copied to its lane's row, and transposing the rows puts them in that lane.
        let mut rows = [Floats16::default(); TILE];
        let mut ups = [Floats16::default(); 3];
        while let Some(next) = left[..R::WIDTH].iter().find_map(|goals| goals.first()) {
            // Gather the lanes whose next goal is like it. The others get a weight of zero.
            for (lane, (goals, row)) in left[..R::WIDTH].iter_mut().zip(&mut rows).enumerate() {
                let mut numbers = &[0.0; NUMBERS];
                if let [goal, later @ ..] = *goals
                    && goal.is_solved_like(next)
                {
                    numbers = &goal.numbers;
                    if next.kind == Kind::SpreadLookAt {
                        set_lane(&mut ups, lane, &goal.up);
                    }
                    *goals = later;
                }
                row.0[..NUMBERS].copy_from_slice(numbers);
            }

            // Solve it for all of them at once.
            let numbers = columns::<R, NUMBERS>(|lane| &rows[lane]);
            let steps = next.joints.map(|joint| posed.tree.step_index(joint as usize).expect("a goal fits its tree"));
            match next.kind {
                Kind::LookAt => look_at::solve(&mut posed, steps[2], &placement, numbers),
                Kind::TwoBone { keeps_tip } => two_bone::solve(&mut posed, steps, keeps_tip, &placement, numbers),
                _ => solve_rare(&mut posed, next.kind, steps, &placement, numbers, R::read_all(&ups, 0)),
            }
        }
    }
}

/// The first `N` floats of each lane's row.
#[inline(always)]
fn columns<'a, R: Register, const N: usize>(row_of: impl Fn(usize) -> &'a Floats16) -> [R; N] {
    let mut columns = [R::zeroed(); TILE];
    for register in 0..N.div_ceil(R::WIDTH) {
        let mut square = [R::zeroed(); TILE];
        for (lane, row) in square[..R::WIDTH].iter_mut().enumerate() {
            *row = R::read(row_of(lane), register);
        }
        R::transpose_square(&mut square);
        columns[register * R::WIDTH..][..R::WIDTH].copy_from_slice(&square[..R::WIDTH]);
    }
    *columns.first_chunk().expect("a row is one tile")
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
