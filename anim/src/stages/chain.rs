//! Bends a chain of any length to a point, by damped least squares.
//!
//! Each round asks the least turning of the joints that would close the gap if they moved in straight lines, so a bend
//! spreads over the whole chain and follows the target smoothly. See Samuel Buss, "Introduction to Inverse Kinematics with
//! Jacobian Transpose, Pseudoinverse and Damped Least Squares methods" (2004). The damping grows with the gap, as in
//! Tomomichi Sugihara, "Solvability-Unconcerned Inverse Kinematics by the Levenberg-Marquardt Method" (2011).
//!
//! It works in the space of the tip's parent, from where one climb reaches every joint without any memory for them.
//!
//! The *lever* of a joint is the line from it to the tip. Under a *pull* on the tip, a joint turns by `lever × pull`,
//! and so moves the tip by `(lever × pull) × lever`. Summed over the joints, that is a 3x3 system, which is solved for
//! the pull.

use super::goal::NUMBERS;
use super::limit;
use super::transposed::Transposed;
use super::two_bone::carrier;
use crate::pose::Step;
use crate::simd::Register;
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, least_turn};
use crate::simd::vector::{Vector, any_perpendicular, direction, if_finite, length, reject};

/// A target within reach takes a third of this. The others are for joints that are held back by limits.
const MOST_ROUNDS: usize = 32;
/// The gap that is left, as a share of the chain's length.
const CLOSE_ENOUGH: f32 = 2e-5;
/// The sine of the angle below which a gap lies along the chain, and says nothing about the way to bend.
const ON_THE_LINE: f32 = 1e-2;

/// The damping that each joint adds, for the product of the gap and its lever, and for the square of the gap. Without the
/// first, a chain that is pulled taut would swing from side to side.
const TAUT_DAMPING: f32 = 0.5;
const GAP_DAMPING: f32 = 0.25;

/// `steps` are those of the top joint and, twice, of the tip.
#[inline(always)]
pub(super) fn solve<R: Register>(
    posed: &mut Transposed<R>,
    steps: [usize; 3],
    keeps_tip: bool,
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
) {
    let [x, y, z, weight, ..] = numbers;
    let tip = &posed.tree.steps[steps[2]];
    let carrier_before = if keeps_tip { carrier::<R>(posed, steps) } else { quaternion::identity() };

    // Part of the weight is part of the way to the target.
    let tip_at = posed.translation(tip);
    let start = matrix::transform_point(&matrix::multiply(placement, &posed.chain(tip.parent(), None)), tip_at);
    let target = R::mul_add_all(R::subtract_all([x, y, z], start), weight, start);

    for round in 0..MOST_ROUNDS {
        // Measure what is left of the way, and find the pull that would close it.
        let to_world = matrix::multiply(placement, &posed.chain(tip.parent(), None));
        let gap = R::subtract_all(matrix::untransform_point(&to_world, target), tip_at);
        let (pull, is_open) = find_pull(posed, steps, gap, round == 0);
        // A lane that is done stays as it is, so its bits do not depend on how long the others take.
        let weight = if_finite(pull, weight * is_open, R::zeroed());
        if weight.is_zero() {
            break;
        }

        // Every joint gives way to that pull.
        turn_joints(posed, steps, pull, weight);
    }
    if keeps_tip {
        // Undo at the tip what the chain has turned it by.
        posed.turn(tip, quaternion::multiply(quaternion::opposite(carrier(posed, steps)), carrier_before), weight);
    }
}

/// From the tip's parent up to the top joint.
#[inline(always)]
fn joints<'a, R>(posed: &Transposed<'a, R>, [top, _, tip]: [usize; 3]) -> impl Iterator<Item = &'a Step> + use<'a, R> {
    posed.tree.ancestors_up_to(tip, top)
}

/// Takes `climbed`, which leads to a joint's space, on to that of its parent. Gives the line from the joint to the tip.
#[inline(always)]
fn climb<R: Register>(
    posed: &Transposed<R>,
    joint: &Step,
    tip_at: Vector<R>,
    climbed: &mut WideMatrix<R>,
) -> Vector<R> {
    let lever = R::subtract_all(tip_at, matrix::untransform_point(climbed, [R::zeroed(); 3]));
    *climbed = matrix::multiply(&posed.local(joint), climbed);
    lever
}

/// How a `pull` on the tip moves it, through the joint that has this `lever`.
#[inline(always)]
fn give<R: Register>(lever: Vector<R>, pull: Vector<R>) -> Vector<R> {
    R::mul_add_all(lever, R::dot(&lever, &pull).negated(), R::scale_all(pull, R::dot(&lever, &lever)))
}

/// The pull on the tip under which the joints together would close `gap`, and one in each lane that still has a gap.
#[inline(always)]
fn find_pull<R: Register>(posed: &Transposed<R>, steps: [usize; 3], gap: Vector<R>, is_first: bool) -> (Vector<R>, R) {
    R::apart(
        #[inline(always)]
        || {
            let zero = R::zeroed();
            let tip_at = posed.translation(&posed.tree.steps[steps[2]]);
            let mut climbed = matrix::splat(&rigwork_scene::Mat3x4::IDENTITY);
            // Sum how the joints move the tip under a pull along each axis. The fourth column is unused.
            let mut system = [[zero; 4]; 3];
            let mut damping = zero;
            let mut longest = [zero; 3];
            for joint in joints(posed, steps) {
                let lever = climb(posed, joint, tip_at, &mut climbed);
                longest = R::dot(&longest, &longest).all_if_less(R::dot(&lever, &lever), lever, longest);
                for (axis, row) in system.iter_mut().enumerate().filter(|_| joint.is_posed()) {
                    let [x, y, z] = give(lever, R::splat_all(glam::Vec3::AXES[axis].into()));
                    *row = [row[0] + x, row[1] + y, row[2] + z, zero];
                }
                damping = R::dot(&gap, &lever).max(zero).mul_add(R::splat(TAUT_DAMPING), damping);
                damping = R::dot(&gap, &gap).mul_add(R::splat(GAP_DAMPING), damping);
            }

            // Damping goes on the diagonal. It keeps the pull small where the chain can hardly move that way.
            for (axis, row) in system.iter_mut().enumerate() {
                row[axis] = row[axis] + damping;
            }

            // A straight chain that is pushed along itself has to be shown a way to bend.
            let along = direction(longest);
            let pushed = R::dot(&gap, &along).negated().max(zero);
            let nudge = length(reject(gap, along)).if_less(pushed * R::splat(ON_THE_LINE), pushed, zero);
            let nudged = R::mul_add_all(any_perpendicular(along), nudge * R::splat(f32::from(is_first)), gap);

            // Solve the system. The longest lever stands for the chain's length.
            let is_open = (length(longest) * R::splat(CLOSE_ENOUGH)).if_less(length(gap), R::splat(1.0), zero);
            (matrix::untransform_point(&system, nudged), is_open)
        },
    )
}

/// Turns each joint so that its lever moves as `pull` would move it, and then back within its limit.
#[inline(always)]
fn turn_joints<R: Register>(posed: &mut Transposed<R>, steps: [usize; 3], pull: Vector<R>, weight: R) {
    R::apart(
        #[inline(always)]
        || {
            let tip_at = posed.translation(&posed.tree.steps[steps[2]]);
            let mut climbed = matrix::splat(&rigwork_scene::Mat3x4::IDENTITY);
            for joint in joints(posed, steps) {
                let lever = climb(posed, joint, tip_at, &mut climbed);
                let moved = R::mul_add_all(give(lever, pull), R::splat(1.0), lever);
                let [from, to] = [matrix::transform_vector(&climbed, lever), matrix::transform_vector(&climbed, moved)];
                posed.turn(joint, least_turn(from, to), weight);
                limit::enforce(posed, joint, weight);
            }
        },
    );
}
