//! Walking and running on the spot. At phase 0 the left heel lands.

use std::f32::consts::PI;

use glam::vec3;

use super::cycle;
use super::pose::{Footing, Pose, turn};
use crate::character::ramp;
use crate::character::skeleton::{Side, Skeleton};

/// Lengths are in metres and angles in radians.
pub struct Gait {
    /// Seconds for two steps.
    pub period: f32,
    /// How fast a planted foot moves back, in metres a second.
    speed: f32,
    /// The share of the period for which a foot is planted.
    contact: f32,
    /// How far ahead of its rest a foot lands.
    reach: f32,
    foot_lift: f32,
    /// The foot's pitch as it lands and as it leaves.
    roll: [f32; 2],
    crouch: f32,
    /// How far the hips rise above their mean when they pass over a planted foot. A runner's dip there instead.
    bounce: f32,
    lean: f32,
    twist: f32,
    arm_swing: f32,
    elbow_bend: f32,
    fist: f32,
}

impl Gait {
    pub const WALK: Self = Self {
        period: 0.9,
        speed: 0.75,
        contact: 0.6,
        reach: 0.17,
        foot_lift: 0.05,
        roll: [-0.35, 0.75],
        crouch: 0.02,
        bounce: 0.011,
        lean: 0.05,
        twist: 0.1,
        arm_swing: 0.55,
        elbow_bend: 0.4,
        fist: 0.25,
    };

    pub const RUN: Self = Self {
        period: 0.6,
        speed: 2.2,
        contact: 1.0 / 3.0,
        reach: 0.15,
        foot_lift: 0.17,
        roll: [-0.2, 0.95],
        crouch: 0.03,
        bounce: -0.028,
        lean: 0.26,
        twist: 0.16,
        arm_swing: 0.85,
        elbow_bend: 1.35,
        fist: 0.75,
    };

    pub fn pose<'a>(&self, skeleton: &'a Skeleton, phase: f32) -> Pose<'a> {
        let midstance = self.contact / 2.0;
        // Twice a period, and later for parts that trail the hips.
        let bob = |lag: f32| self.bounce * cycle(2.0 * phase, 2.0 * midstance + lag);
        let sway = cycle(phase, midstance);
        let stride = cycle(phase, -0.02);

        let mut pose = Pose::new(skeleton, vec3(0.012 * sway, bob(0.0) - self.crouch, 0.0));
        pose.set_trunk(
            turn(-self.twist * stride, 0.5 * self.lean, 0.035 * sway),
            turn(self.twist * stride, self.lean, -0.03 * sway),
            turn(0.25 * self.twist * stride, 0.2 * self.lean - 0.03 + bob(0.2), -0.035 * cycle(phase, midstance + 0.1)),
        );
        for (side, start) in [(Side::Left, 0.0), (Side::Right, 0.5)] {
            let phase = (phase + start).fract();
            pose.set_leg(side, self.footing(phase));
            let bend = self.elbow_bend + 0.22 * cycle(phase, 0.56);
            pose.set_arm(side, self.arm_swing * cycle(phase, 0.5) - 0.5 * self.lean, 0.16, bend);
            pose.curl_fingers(side, self.fist);
            pose.set_ear(side, 0.03 - 4.0 * bob(0.2), 0.6 * self.lean);
        }
        pose.set_tail(|lag| {
            (0.17 * cycle(phase, 0.2 + 0.45 * lag), 3.0 * bob(0.2 + 0.5 * lag) - 0.9 * self.lean * lag)
        });
        pose
    }

    fn footing(&self, phase: f32) -> Footing {
        let travel = self.speed * self.period * self.contact;
        let [landing, leaving] = self.roll;

        // Planted, it moves back at the gait's speed and rolls from heel to ball.
        if phase <= self.contact {
            let done = phase / self.contact;
            let pitch = landing * ramp(0.25, 0.0, done) + leaving * ((done - 0.5).max(0.0) / 0.5).powi(2);
            return Footing { offset: vec3(0.0, 0.0, self.reach - travel * done), pitch, toe_release: 0.0 };
        }

        // In the air, it swings forward.
        let done = (phase - self.contact) / (1.0 - self.contact);
        // A Hermite curve that still moves back at both ends, so that the foot leaves and meets the ground softly.
        let overshoot = -1.3 * done * (1.0 - done) * (1.0 - 2.0 * done);
        let forward = self.reach + travel * (ramp(0.0, 1.0, done) + overshoot - 1.0);
        let lift = self.foot_lift * (PI * done).sin() * (1.25 - 0.6 * done);
        let pitch = leaving + (landing - leaving) * ramp(0.15, 0.95, done);
        Footing { offset: vec3(0.0, lift, forward), pitch, toe_release: ramp(0.0, 0.6, done) }
    }
}
