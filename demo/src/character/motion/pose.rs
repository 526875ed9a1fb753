//! Poses the skeleton in the terms that an animator would use. Angles are in radians.

use glam::{EulerRot, Quat, Vec3};

use crate::character::skeleton::{
    ANKLE, ARM_DIRECTION, BALL_OF_FOOT, FINGERS, HEEL, PALM_DIRECTION, Side, Skeleton, TAIL_JOINTS,
};

/// Turns to the left, bows forward and tilts to the right.
pub fn turn(yaw: f32, pitch: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// Where a foot is, relative to where it rests.
#[derive(Default, Clone, Copy)]
pub struct Footing {
    /// X points away from the other foot.
    pub offset: Vec3,
    /// Positive lifts the heel about the ball of the foot; negative lifts the toes about the heel.
    pub pitch: f32,
    /// How far the toes have left the level to follow the foot, from 0 to 1.
    pub toe_release: f32,
}

pub struct Pose<'a> {
    pub skeleton: &'a Skeleton,
    /// The position of the root joint.
    pub hips: Vec3,
    /// Each joint's rotation relative to its parent.
    pub rotations: Vec<Quat>,
}

impl<'a> Pose<'a> {
    /// The rest pose with the hips moved by `shift`.
    pub fn new(skeleton: &'a Skeleton, shift: Vec3) -> Self {
        let rotations = vec![Quat::IDENTITY; skeleton.joints().len()];
        Self { skeleton, hips: skeleton.offset(skeleton.hips()) + shift, rotations }
    }

    /// Turns the hips, chest and head as given in model space, and spreads each change over the joints between.
    pub fn set_trunk(&mut self, hips: Quat, chest: Quat, head: Quat) {
        let back = Quat::IDENTITY.slerp(hips.inverse() * chest, 1.0 / 3.0);
        let neck = Quat::IDENTITY.slerp(chest.inverse() * head, 0.5);
        for (joint, rotation) in self.skeleton.trunk.into_iter().zip([hips, back, back, back, neck, neck]) {
            self.rotations[joint] = rotation;
        }
    }

    /// Swings an arm forward, lowers it from its rest toward the body, and bends its elbow.
    pub fn set_arm(&mut self, side: Side, swing: f32, lower: f32, bend: f32) {
        let elbow_axis = ARM_DIRECTION.cross(Vec3::Z);
        let rotations = [
            turn(-0.12 * swing, 0.0, -0.1 * lower),
            turn(0.0, -swing, -0.9 * lower),
            Quat::from_axis_angle(elbow_axis, bend),
            Quat::from_axis_angle(elbow_axis, 0.15 * bend),
        ];
        for (joint, rotation) in self.skeleton.limbs(side).arm.into_iter().zip(rotations) {
            self.rotations[joint] = side.rotation(rotation);
        }
    }

    /// Bends every knuckle of a hand toward the palm.
    pub fn curl_fingers(&mut self, side: Side, angle: f32) {
        for (finger, joints) in FINGERS.iter().zip(self.skeleton.limbs(side).fingers) {
            let rotation = side.rotation(Quat::from_axis_angle(finger.direction().cross(PALM_DIRECTION), angle));
            for joint in joints {
                self.rotations[joint] = rotation;
            }
        }
    }

    /// Tips an ear outward and back.
    pub fn set_ear(&mut self, side: Side, outward: f32, back: f32) {
        for joint in self.skeleton.limbs(side).ear {
            self.rotations[joint] = side.rotation(turn(0.0, -back, -outward));
        }
    }

    /// Bends each joint of the tail sideways and up by `bend(lag)`, where `lag` grows from 0 at the root toward 1.
    pub fn set_tail(&mut self, bend: impl Fn(f32) -> (f32, f32)) {
        for (index, joint) in self.skeleton.tail.into_iter().enumerate() {
            let lag = index as f32 / TAIL_JOINTS as f32;
            let (sideways, up) = bend(lag);
            // The tail starts level and ends upright, so the axis that swings it sideways changes along it.
            self.rotations[joint] = turn(sideways * (1.0 - lag), up, -sideways * lag);
        }
    }

    /// Bends a leg so that its foot is at `footing`. The hips must be posed first.
    pub fn set_leg(&mut self, side: Side, footing: Footing) {
        let skeleton = self.skeleton;
        let joints @ [upper_leg, lower_leg, foot, _] = skeleton.limbs(side).leg;

        // The ankle follows from the point of the sole that the foot rolls about.
        let foot_turn = Quat::from_rotation_x(footing.pitch);
        let pivot = if footing.pitch > 0.0 { BALL_OF_FOOT } else { HEEL };
        let ankle = side.point(pivot + footing.offset + foot_turn * (ANKLE - pivot));

        // The knee follows from the hip and the ankle.
        let hips_turn = self.rotations[skeleton.hips()];
        let hip = self.hips + hips_turn * skeleton.offset(upper_leg);
        let thigh = skeleton.offset(lower_leg);
        let shin = skeleton.offset(foot);
        let knee = knee_between(hip, ankle, thigh.length(), shin.length());
        let aim = |rest: Vec3, toward: Vec3| Quat::from_rotation_arc(rest.normalize(), toward.normalize());
        let toes_turn = Quat::from_rotation_x(footing.pitch.min(footing.pitch * footing.toe_release));

        // Each joint's turn in model space, made relative to its parent's.
        let mut above = hips_turn;
        let turns = [aim(thigh, knee - hip), aim(shin, ankle - knee), foot_turn, toes_turn];
        for (joint, in_model_space) in joints.into_iter().zip(turns) {
            self.rotations[joint] = above.inverse() * in_model_space;
            above = in_model_space;
        }
    }
}

/// Where a knee that points forward lies, by the law of cosines.
fn knee_between(hip: Vec3, ankle: Vec3, thigh: f32, shin: f32) -> Vec3 {
    let (direction, reach) = (ankle - hip).normalize_and_length();
    let along = ((thigh * thigh - shin * shin + reach * reach) / (2.0 * reach)).min(thigh);
    let forward = direction.cross(Vec3::X).normalize();
    hip + direction * along + forward * (thigh * thigh - along * along).sqrt()
}
