//! Turns one bone toward a point.

use super::goal::NUMBERS;
use super::posed::Posed;
use crate::pose::Property;
use crate::simd::Register;
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, Turn};

#[inline(always)]
pub(super) fn solve<R: Register>(posed: &mut Posed, bone: usize, placement: &WideMatrix<R>, numbers: [R; NUMBERS]) {
    let [x, y, z, weight, forward @ .., limit] = numbers;
    let bone = &posed.tree.steps[bone];
    if !bone.is_posed() {
        return;
    }
    R::apart(
        #[inline(always)]
        || {
            // Work in the space of the bone's parent. Where that is flat, the target is no direction and nothing turns.
            let to_world = matrix::multiply(placement, &posed.chain(bone.parent(), None));
            let target = R::subtract_all(matrix::untransform_point(&to_world, [x, y, z]), posed.translation(bone));

            let scale: [R; 3] = posed.read(Property::Scale, bone);
            let scaled_forward = [forward[0] * scale[0], forward[1] * scale[1], forward[2] * scale[2]];
            let facing = quaternion::rotate(quaternion::unit(posed.rotation(bone)), scaled_forward);

            let turn = Turn::new(quaternion::least_turn(facing, target));
            let allowed_share = (limit / turn.angle()).min(R::splat(1.0));
            posed.turn(bone, turn.part(allowed_share * weight), weight);
        },
    );
}
