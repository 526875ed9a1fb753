//! Bends an arm or a leg to a point, in closed form by the law of cosines.
//!
//! It works in the space of the upper bone's parent, where no scale or mirror further up can distort the triangle. The
//! three joints are called the hip, the knee and the foot here, whichever limb they are of.

use super::goal::NUMBERS;
use super::transposed::Transposed;
use crate::simd::Register;
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, Quaternion, Turn, least_turn_of_units, rotate_by_any};
use crate::simd::vector::{Vector, any_perpendicular, cross, direction, if_finite, length, reject};

/// A limb bent by less than this part of its upper bone hardly says which way it faces, so it is hardly twisted.
const NEARLY_STRAIGHT: f32 = 0.1;
/// The sine of the angle below which a direction lies on a line but for rounding.
const ON_THE_LINE: f32 = 1e-4;

/// `steps` are those of the hip, the knee and the foot.
#[inline(always)]
pub(super) fn solve<R: Register>(
    posed: &mut Transposed<R>,
    steps: [usize; 3],
    keeps_tip: bool,
    placement: &WideMatrix<R>,
    numbers: [R; NUMBERS],
) {
    let [x, y, z, weight, pole @ .., has_pole] = numbers;
    let [hip, knee, foot] = steps.map(|step| &posed.tree.steps[step]);
    R::apart(
        #[inline(always)]
        || {
            // Bring the goal into the limb's space, with the hip as its origin.
            let to_world = matrix::multiply(placement, &posed.chain(hip.parent(), None));
            let origin = posed.translation(hip);
            let target = R::subtract_all(matrix::untransform_point(&to_world, [x, y, z]), origin);
            let pole = R::scale_all(R::subtract_all(matrix::untransform_point(&to_world, pole), origin), has_pole);
            let weight = if_finite(target, weight, R::zeroed());

            // Find the knee and the foot there, through any twist bones in between.
            let thigh = posed.chain(knee.parent(), hip.parent());
            let knee_in_thigh = posed.translation(knee);
            let foot_in_thigh =
                matrix::transform_point(&posed.chain(foot.parent(), knee.parent()), posed.translation(foot));
            let knee_at = R::subtract_all(matrix::transform_point(&thigh, knee_in_thigh), origin);
            let foot_at = R::subtract_all(matrix::transform_point(&thigh, foot_in_thigh), origin);

            // The hip puts the knee where the triangle wants it, and the knee then points the shin at what is left.
            let (mut hip_turn, foot_goal) = aim_thigh(knee_at, foot_at, target, pole);
            if !hip.is_posed() {
                hip_turn = quaternion::identity();
            }
            let unturned_goal =
                R::mul_add_all(rotate_by_any(quaternion::opposite(hip_turn), foot_goal), R::splat(1.0), origin);
            let shin_goal = R::subtract_all(matrix::untransform_point(&thigh, unturned_goal), knee_in_thigh);
            let shin = direction(R::subtract_all(foot_in_thigh, knee_in_thigh));
            let knee_turn = least_turn_of_units(shin, direction(shin_goal));

            // Turn both as far as the weight says, and undo that at a foot which is to keep its rotation.
            let carrier_before = if keeps_tip { carrier::<R>(posed, steps) } else { quaternion::identity() };
            let [hip_turn, knee_turn] = parts_of([hip_turn, knee_turn], weight);
            posed.turn(hip, hip_turn, weight);
            posed.turn(knee, knee_turn, weight);
            if keeps_tip {
                let undone = quaternion::multiply(quaternion::opposite(carrier(posed, steps)), carrier_before);
                posed.turn(foot, undone, weight);
            }
        },
    );
}

/// The turn of the hip, and where the foot should then get to. A `pole` of zero is none.
#[inline(always)]
fn aim_thigh<R: Register>(
    knee: Vector<R>,
    foot: Vector<R>,
    target: Vector<R>,
    pole: Vector<R>,
) -> (Quaternion<R>, Vector<R>) {
    R::apart(
        #[inline(always)]
        || {
            // Swing the limb as it is onto the line to the target.
            let limb = direction(foot);
            let thigh = direction(knee);
            let [thigh_length, shin_length] = [length(knee), length(R::subtract_all(foot, knee))];
            let along = R::normalize_or(target, limb);
            let [ahead, aside, span] = triangle(thigh_length, shin_length, length(target));
            let swing = least_turn_of_units(limb, along);
            let swung = rotate_by_any(swing, thigh);

            // Twist it about that line to face the pole, or else the way that it already bends.
            let bend = reject(swung, along);
            let side = unless_on_line(
                reject(direction(pole), along),
                #[inline(always)]
                || {
                    unless_on_line(
                        bend,
                        #[inline(always)]
                        || any_perpendicular(along),
                    )
                },
            );
            let side = R::normalize(reject(side, along));
            let facing = R::mul_add_all(side, R::splat(NEARLY_STRAIGHT) * R::dot(&thigh, &thigh), bend);
            let twist = quaternion::about_axis(along, R::dot(&cross(facing, side), &along), R::dot(&facing, &side));

            // Lift the knee to the corner of the triangle.
            let corner = direction(R::mul_add_all(along, ahead, R::scale_all(side, aside)));
            let lift = least_turn_of_units(rotate_by_any(twist, swung), corner);
            // Each of the three can be so short that their product would be lost.
            let turn = quaternion::multiply(lift, quaternion::multiply(quaternion::unit(twist), R::normalize(swing)));

            // A limb that is folded onto its target has no line, and stays. The squared length is then zero, and else one.
            let has_line = R::dot(&along, &along);
            (R::splat(0.5).all_if_less(has_line, turn, quaternion::identity()), R::scale_all(along, span))
        },
    )
}

/// `away`, which is how a unit vector points away from a line, or `otherwise` if it lies on that line.
#[inline(always)]
fn unless_on_line<R: Register>(away: Vector<R>, otherwise: impl FnOnce() -> Vector<R>) -> Vector<R> {
    R::splat(ON_THE_LINE * ON_THE_LINE).usually_less(R::dot(&away, &away), away, otherwise)
}

/// For bones of these lengths, how far the knee lies along and beside the line to a target at `distance`, and how far
/// along it the foot gets.
#[inline(always)]
fn triangle<R: Register>(thigh: R, shin: R, distance: R) -> [R; 3] {
    let zero = R::zeroed();

    // The foot gets no further than a straight limb reaches, and no nearer than a folded one.
    let span = distance.min(thigh + shin).max((thigh - shin).abs());

    // The law of cosines gives the first, and Pythagoras the second.
    let ahead = zero.if_less(span, ((thigh - shin) * (thigh + shin) + span * span) / (span + span), zero);
    let aside = ((thigh - ahead) * (thigh + ahead)).max(zero).sqrt();
    [ahead, aside, span]
}

/// A lane whose share is one keeps its turns as they are, whatever the others have. Those whose share is zero get any.
#[inline(always)]
fn parts_of<R: Register>(mut turns: [Quaternion<R>; 2], share: R) -> [Quaternion<R>; 2] {
    let one = R::splat(1.0);
    if (share * (one - share)).is_zero() {
        return turns;
    }
    for turn in &mut turns {
        *turn = R::apart(
            #[inline(always)]
            || share.all_if_less(one, Turn::new(*turn).by_share(share), *turn),
        );
    }
    turns
}

/// The rotation that the limb gives to the space of the foot's parent.
#[inline(always)]
pub(super) fn carrier<R: Register>(posed: &Transposed<R>, [hip, _, foot]: [usize; 3]) -> Quaternion<R> {
    let mut product = quaternion::identity();
    let mut next = posed.tree.steps[foot].parent();
    // Steps are depth first, so those above the hip come before it.
    while let Some(index) = next.filter(|&index| index >= hip) {
        let step = &posed.tree.steps[index];
        product = quaternion::multiply(posed.rotation(step), product);
        next = step.parent();
    }
    product
}
