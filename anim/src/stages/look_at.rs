//! Turns a bone toward a point: alone or with its ancestors' help, and upright if asked.
//!
//! The bone takes the least turn from the way that it faces to the target, in the space of its parent. A limit and a
//! weight each take a share of that turn's angle.

use glam::Vec3;
use rigwork_scene::Mat3x4;

use super::goal::NUMBERS;
use super::transposed::Transposed;
use crate::pose::Step;
use crate::simd::Register;
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, Quaternion, Turn, least_turn, least_turn_of_units};
use crate::simd::vector::{Vector, cross, direction, length, reject};

/// The squared sine of the angle below which an up direction lies along the line of sight, and gives no roll.
const ALONG_THE_SIGHT: f32 = 1e-6;

#[inline(always)]
pub(super) fn solve<R: Register>(
    posed: &mut Transposed<R>,
    bone: usize,
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
) {
    let bone = &posed.tree.steps[bone];
    if bone.is_posed() {
        let sight = Sight::new(posed, bone, placement, numbers);
        posed.turn(bone, sight.turn, numbers[super::goal::WEIGHT]);
    }
}

/// A look in the space of the bone's parent. Where that is flat, the target is no direction and nothing turns.
struct Sight<R> {
    to_world: WideMatrix<R>,
    facing: Vector<R>,
    /// From the bone.
    target: Vector<R>,
    /// As far toward the target as the limit and the weight allow.
    turn: Quaternion<R>,
}

impl<R: Register> Sight<R> {
    #[inline(always)]
    fn new(posed: &Transposed<R>, bone: &Step, placement: &WideMatrix<R>, numbers: [R; NUMBERS]) -> Self {
        let [x, y, z, weight, forward @ .., limit] = numbers;
        R::apart(
            #[inline(always)]
            || {
                let to_world = matrix::multiply(placement, &posed.chain(bone.parent(), None));
                let target = R::subtract_all(matrix::untransform_point(&to_world, [x, y, z]), posed.translation(bone));
                let facing = to_parent(posed, bone, forward);
                let turn = Turn::new(least_turn_of_units(direction(facing), direction(target)));
                let allowed_share = (limit / turn.angle()).min(R::splat(1.0));
                Self { to_world, facing, target, turn: turn.by_share(allowed_share * weight) }
            },
        )
    }
}

/// A direction of a posed bone's own space, in that of its parent.
#[inline(always)]
fn to_parent<R: Register>(posed: &Transposed<R>, bone: &Step, [x, y, z]: Vector<R>) -> Vector<R> {
    let scale = posed.scale(bone);
    quaternion::rotate_by_any(posed.rotation(bone), [x * scale[0], y * scale[1], z * scale[2]])
}

/// `steps` are those of the top joint that helps and, twice, of the bone. An `up` of zero is none.
#[inline(always)]
pub(super) fn solve_spread<R: Register>(
    posed: &mut Transposed<R>,
    [top, _, index]: [usize; 3],
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
    up: Vector<R>,
) {
    let weight = numbers[super::goal::WEIGHT];
    let tree = posed.tree;
    let bone = &tree.steps[index];
    if !bone.is_posed() {
        return;
    }
    R::apart(
        #[inline(always)]
        || {
            // The point that the bone is to face, which is the target unless the limit or the weight holds it back.
            let Sight { to_world, facing, target, turn } = Sight::new(posed, bone, placement, numbers);
            let wanted = R::scale_all(quaternion::rotate(quaternion::unit(turn), direction(facing)), length(target));
            let eye = posed.translation(bone);
            let point = matrix::transform_point(&to_world, R::mul_add_all(wanted, R::splat(1.0), eye));

            // Each ancestor makes an equal part of the same turn.
            let share = R::splat(((bone.depth - tree.steps[top].depth + 1) as f32).recip());
            let mut from = facing;
            let mut to = wanted;
            for joint in tree.ancestors_up_to(index, top) {
                let local = posed.local(joint);
                from = matrix::transform_vector(&local, from);
                to = matrix::transform_vector(&local, to);
                posed.turn(joint, Turn::new(least_turn(from, to)).by_share(share), weight);
            }

            // That has moved the bone, so it aims afresh.
            let to_world = matrix::multiply(placement, &posed.chain(bone.parent(), None));
            let sight = direction(R::subtract_all(matrix::untransform_point(&to_world, point), eye));
            posed.turn(bone, least_turn(facing, sight), weight);
            roll_upright(posed, bone, sight, matrix::untransform_vector(&to_world, up), weight);
        },
    );
}

/// Rolls a bone about the unit vector `sight`, until what is up in its rest pose lies toward `up`.
#[inline(always)]
fn roll_upright<R: Register>(posed: &mut Transposed<R>, bone: &Step, sight: Vector<R>, up: Vector<R>, weight: R) {
    // In the bone's own space, what points along the model's +Y at rest.
    let ancestors = std::iter::successors(bone.parent(), |&above| posed.tree.steps[above].parent());
    let at_rest = ancestors.fold(bone.still, |below, above| posed.tree.steps[above].still * below);
    let own_up = at_rest.try_inverse().unwrap_or(Mat3x4::IDENTITY).transform_vector(Vec3::Y);
    R::apart(
        #[inline(always)]
        || {
            // The roll is the angle between the two ups, as seen along the line of sight.
            let from = reject(direction(to_parent(posed, bone, R::splat_all(own_up.into()))), sight);
            let to = reject(direction(up), sight);
            let roll =
                quaternion::unit(quaternion::about_axis(sight, R::dot(&cross(from, to), &sight), R::dot(&from, &to)));

            // Where either lies along that line, or there is no line, nothing rolls.
            let clearness = R::dot(&from, &from).min(R::dot(&to, &to)) * R::dot(&sight, &sight);
            let weight = R::splat(ALONG_THE_SIGHT).if_less(clearness, weight, R::zeroed());
            posed.turn(bone, Turn::new(roll).by_share(weight), weight);
        },
    );
}

/// Turns a bone as the least rotation from one direction of the world to another does.
#[inline(always)]
pub(super) fn tilt<R: Register>(
    posed: &mut Transposed<R>,
    bone: usize,
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
) {
    let [x, y, z, weight, to @ .., _] = numbers;
    let bone = &posed.tree.steps[bone];
    let to_world = matrix::multiply(placement, &posed.chain(bone.parent(), None));
    let [from, to] = [matrix::untransform_vector(&to_world, [x, y, z]), matrix::untransform_vector(&to_world, to)];
    posed.turn(bone, least_turn(from, to), weight);
}
