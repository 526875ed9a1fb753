//! Every stage of a pose, one value at a time, in double precision and with plain trigonometry.

use rigwork_anim::glam::{DMat4, DQuat, DVec3, DVec4};
use rigwork_anim::{LayerBlend, TrackTarget};

use crate::reference::{self, Keys, Local};

/// A clip at a time, with its weight.
pub type Playing<'a> = (&'a [Keys], f32, f32);

#[derive(Debug, Clone)]
pub struct Oracle {
    pub parents: Vec<Option<usize>>,
    pub locals: Vec<Local>,
    pub weights: Vec<f64>,
}

/// One value of a pose: a joint's translation, rotation or scale, or one morph weight.
fn values_of(pose: &Oracle) -> Vec<TrackTarget> {
    let joints = (0..pose.locals.len())
        .flat_map(|joint| [TrackTarget::Translation, TrackTarget::Rotation, TrackTarget::Scale].map(|of| of(joint)));
    joints.chain((0..pose.weights.len()).map(|first| TrackTarget::MorphWeights { first, count: 1 })).collect()
}

/// What a clip gives a value, if it has a track for it.
pub fn track(clip: &[Keys], value: TrackTarget, time: f32) -> Option<DVec4> {
    clip.iter().rev().find_map(|keys| match (keys.target, value) {
        (TrackTarget::MorphWeights { first, count }, TrackTarget::MorphWeights { first: index, .. }) => {
            (first..first + count).contains(&index).then(|| DVec4::X * keys.at(time)[index - first])
        }
        (target, _) if target != value => None,
        (TrackTarget::Rotation(_), _) => Some(DVec4::from_slice(&keys.at(time)).normalize()),
        _ => Some(DVec3::from_slice(&keys.at(time)).extend(0.0)),
    })
}

fn turn_by(rotation: DQuat, share: f64) -> DQuat {
    let short = if rotation.w < 0.0 { -rotation } else { rotation };
    DQuat::from_axis_angle(short.xyz().normalize_or(DVec3::X), 2.0 * short.xyz().length().atan2(short.w) * share)
}

fn least_turn(from: DVec3, to: DVec3) -> DQuat {
    DQuat::from_axis_angle(from.cross(to).normalize_or(DVec3::X), from.cross(to).length().atan2(from.dot(to)))
}

impl Oracle {
    fn get(&self, value: TrackTarget) -> DVec4 {
        match value {
            TrackTarget::Translation(joint) => self.locals[joint].translation.extend(0.0),
            TrackTarget::Rotation(joint) => self.locals[joint].rotation.normalize(),
            TrackTarget::Scale(joint) => self.locals[joint].scale.extend(0.0),
            TrackTarget::MorphWeights { first, .. } => DVec4::X * self.weights[first],
            other => panic!("no formula for {other:?}"),
        }
    }

    fn set(&mut self, value: TrackTarget, to: DVec4) {
        match value {
            TrackTarget::Translation(joint) => self.locals[joint].translation = to.truncate(),
            TrackTarget::Rotation(joint) => self.locals[joint].rotation = to.normalize(),
            TrackTarget::Scale(joint) => self.locals[joint].scale = to.truncate(),
            TrackTarget::MorphWeights { first, .. } => self.weights[first] = to.x,
            other => panic!("no formula for {other:?}"),
        }
    }

    /// Plays `clips` over the pose. `amount` gives the layer's weight for a value, and `read` a clip's value at a time.
    pub fn layer(
        &mut self,
        blend: LayerBlend,
        clips: &[Playing],
        rest: &Self,
        amount: impl Fn(TrackTarget) -> f64,
        read: impl Fn(&[Keys], TrackTarget, f32) -> Option<DVec4>,
    ) {
        for value in values_of(self) {
            let driving: Vec<_> = clips
                .iter()
                .filter_map(|&(clip, time, weight)| Some((clip, read(clip, value, time)?, f64::from(weight))))
                .collect();
            let total: f64 = driving.iter().map(|&(.., weight)| weight).sum();
            let gain = amount(value) / total.max(1.0);
            let mut result = self.get(value) * if blend == LayerBlend::Override { 1.0 - gain * total } else { 1.0 };
            for (clip, sampled, weight) in driving {
                let share = weight * gain;
                let from =
                    if blend == LayerBlend::Additive { track(clip, value, 0.0).unwrap() } else { rest.get(value) };
                let quaternion = DQuat::from_vec4;
                result = match (blend, value) {
                    (LayerBlend::Override, TrackTarget::Rotation(_)) if result.dot(sampled) < 0.0 => {
                        result - sampled * share
                    }
                    (LayerBlend::Override, _) => result + sampled * share,
                    (_, TrackTarget::Rotation(_)) => {
                        (quaternion(result) * turn_by(quaternion(from).inverse() * quaternion(sampled), share)).into()
                    }
                    (_, TrackTarget::Scale(_)) => {
                        result * DVec3::ONE.lerp(sampled.truncate() / from.truncate(), share).extend(0.0)
                    }
                    _ => result + (sampled - from) * share,
                };
            }
            self.set(value, result);
        }
    }

    /// The mean of clips whose weights sum to one at most, with `self` standing in for missing tracks and weight.
    pub fn blend(&mut self, clips: &[Playing], read: impl Fn(&[Keys], TrackTarget, f32) -> Option<DVec4>) {
        let left = (1.0 - clips.iter().map(|&(.., weight)| weight).sum::<f32>()).max(0.0);
        for value in values_of(self) {
            let mut sum = DVec4::ZERO;
            for &(clip, time, weight) in clips.iter().chain(&[(&[][..], 0.0, left)]) {
                let sampled = read(clip, value, time).unwrap_or(self.get(value)) * f64::from(weight);
                sum += if matches!(value, TrackTarget::Rotation(_)) && sum.dot(sampled) < 0.0 {
                    -sampled
                } else {
                    sampled
                };
            }
            self.set(value, sum);
        }
    }

    /// Takes one value part of the way to that of `target`.
    pub fn pull(&mut self, value: TrackTarget, target: &Self, weight: f64) {
        let [from, to] = [self.get(value), target.get(value)];
        let pulled = match value {
            TrackTarget::Rotation(_) => (turn_by(DQuat::from_vec4(to) * DQuat::from_vec4(from).inverse(), weight)
                * DQuat::from_vec4(from))
            .into(),
            _ => from.lerp(to, weight),
        };
        self.set(value, pulled);
    }

    pub fn pull_joints(&mut self, target: &Self, weight: f64) {
        for value in values_of(self).into_iter().filter(|value| value.joint().is_some()) {
            self.pull(value, target, weight);
        }
    }

    pub fn global(&self, joint: usize) -> DMat4 {
        reference::global(&self.parents, &self.locals.iter().map(Local::matrix).collect::<Vec<_>>(), joint)
    }

    fn rotation(&self, joint: usize) -> DQuat {
        DQuat::from_vec4(self.locals[joint].rotation.normalize())
    }

    fn turn(&mut self, joint: usize, by: DQuat) {
        self.locals[joint].rotation = (by * self.rotation(joint)).into();
    }

    /// A point of the model in the space of a joint's parent, measured from the joint.
    fn seen_from(&self, joint: usize, point: DVec3) -> DVec3 {
        let above = self.parents[joint].map_or(DMat4::IDENTITY, |parent| self.global(parent));
        above.inverse().transform_point3(point) - self.locals[joint].translation
    }

    /// `target` is in model space.
    pub fn look_at(&mut self, joint: usize, target: DVec3, forward: DVec3, limit: f64, weight: f64) {
        let facing = self.rotation(joint) * (self.locals[joint].scale * forward);
        let target = self.seen_from(joint, target);
        let share = (limit / facing.angle_between(target)).min(1.0);
        self.turn(joint, turn_by(least_turn(facing, target), share * weight));
    }

    /// `target` and `pole` are in model space.
    pub fn two_bone(
        &mut self,
        [hip, knee, foot]: [usize; 3],
        target: DVec3,
        pole: Option<DVec3>,
        keeps_tip: bool,
        weight: f64,
    ) {
        let carrier = |pose: &Self| {
            let above =
                std::iter::successors(pose.parents[foot], |&joint| pose.parents[joint].filter(|_| joint != hip));
            above.fold(DQuat::IDENTITY, |below, joint| pose.rotation(joint) * below)
        };
        let origin_of = |pose: &Self, joint| pose.global(joint).w_axis.truncate();
        let [knee_at, foot_at, goal] =
            [origin_of(self, knee), origin_of(self, foot), target].map(|point| self.seen_from(hip, point));

        let along = goal.normalize();
        let swing = least_turn(foot_at, along);
        let side = pole.map_or(swing * knee_at, |pole| self.seen_from(hip, pole)).reject_from(along).normalize();
        let facing = (swing * knee_at).reject_from(along) + side * 0.1 * knee_at.length();
        let twist = DQuat::from_axis_angle(along, facing.cross(side).dot(along).atan2(facing.dot(side)));
        let [thigh, shin] = [knee_at.length(), knee_at.distance(foot_at)];
        let span = goal.length().clamp((thigh - shin).abs(), thigh + shin);
        let opening = ((thigh * thigh + span * span - shin * shin) / (2.0 * thigh * span)).clamp(-1.0, 1.0).acos();
        let hip_turn =
            least_turn(twist * swing * knee_at, along * opening.cos() + side * opening.sin()) * twist * swing;

        let mut solved = self.clone();
        solved.turn(hip, hip_turn);
        let above = self.parents[hip].map_or(DMat4::IDENTITY, |parent| self.global(parent));
        let reached = above.transform_point3(self.locals[hip].translation + along * span);
        let knee_turn = least_turn(solved.seen_from(knee, origin_of(&solved, foot)), solved.seen_from(knee, reached));

        let before = carrier(self);
        self.turn(hip, turn_by(hip_turn, weight));
        self.turn(knee, turn_by(knee_turn, weight));
        if keeps_tip && weight > 0.0 {
            self.turn(foot, carrier(self).inverse() * before);
        }
    }
}
