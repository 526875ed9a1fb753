//! Takes a root bone's travel out of the pose, and hands it to the caller.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::Animator;
use crate::animator_error::Result;
use crate::playback::Travel;
use crate::rig::{Properties, RigClip};
use crate::{AnimatorError, LoopMode};

/// Says which motion of which bone is the character's own, for [`Animator::set_root_motion`].
///
/// It is measured in model space from each clip's first frame. The bone's ancestors are taken to stand still.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RootMotion {
    bone: NodeId,
    axes: Vec3,
    turning: bool,
    moves_instance: bool,
}

impl RootMotion {
    /// The travel of `bone` along the ground, which is the XZ plane.
    pub fn new(bone: NodeId) -> Self {
        Self { bone, axes: Vec3::new(1.0, 0.0, 1.0), turning: false, moves_instance: false }
    }

    /// Its rise and fall too, as for climbing.
    #[must_use]
    pub fn with_vertical(self) -> Self {
        Self { axes: Vec3::ONE, ..self }
    }

    /// Its turning about +Y too.
    #[must_use]
    pub fn with_turning(self) -> Self {
        Self { turning: true, ..self }
    }

    /// Has each update move the instance by the motion, before IK and attachments.
    #[must_use]
    pub fn moving_instance(self) -> Self {
        Self { moves_instance: true, ..self }
    }
}

/// A turn about +Y, then a translation.
#[derive(Debug, Clone, Copy, Default)]
struct Motion {
    translation: Vec3,
    yaw: f32,
}

impl Motion {
    /// This, and from where it ends, `next`.
    fn then(self, next: Self) -> Self {
        Self { translation: self.translation + next.translation.rotate_y(self.yaw), yaw: self.yaw + next.yaw }
    }

    /// What leads from this to `end`, turning the short way.
    fn toward(self, end: Self) -> Self {
        let yaw = (end.yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        Self { translation: (end.translation - self.translation).rotate_y(-self.yaw), yaw }
    }

    fn repeated(mut self, mut times: u32) -> Self {
        let mut total = Self::default();
        while times > 0 {
            total = if times % 2 == 1 { total.then(self) } else { total };
            (self, times) = (self.then(self), times / 2);
        }
        total
    }
}

#[derive(Debug, Clone)]
pub(super) struct RootTrack {
    settings: RootMotion,
    to_model: Mat3x4,
    from_model: Mat3x4,
    /// In the space of the bone's parent, the axis that a turn about the model's +Y is about.
    up: Vec3,
}

impl RootTrack {
    pub fn joint(&self) -> usize {
        self.settings.bone.index()
    }

    /// How far, in model space, the bone has moved and turned from `start` to `now`.
    fn displacement(&self, start: &Transform, now: &Transform) -> (Vec3, f32) {
        let shift = self.to_model.transform_vector(now.translation - start.translation) * self.settings.axes;
        let turn = now.rotation * start.rotation.inverse();
        (shift, if self.settings.turning { 2.0 * turn.xyz().dot(self.up).atan2(turn.w) } else { 0.0 })
    }

    /// The bone's transform at `time`, without its motion.
    pub fn in_place(&self, clip: &RigClip, time: f32) -> Transform {
        let [start, now] = [0.0, time].map(|time| clip.prepared.sample_joint(self.joint(), time));
        let (shift, yaw) = self.displacement(&start, &now);
        Transform {
            translation: now.translation - self.from_model.transform_vector(shift),
            rotation: Quat::from_axis_angle(self.up, -yaw) * now.rotation,
            ..now
        }
    }

    /// The motion of `clip` over `travel`, whose times are multiplied by `time_scale`.
    fn motion(&self, clip: &RigClip, travel: Travel, time_scale: f32) -> Motion {
        let start = clip.prepared.sample_joint(self.joint(), 0.0);
        let pivot = self.to_model.transform_point(start.translation);
        let at = |time: f32| {
            let (shift, yaw) = self.displacement(&start, &clip.prepared.sample_joint(self.joint(), time));
            Motion { translation: pivot + shift - pivot.rotate_y(yaw), yaw }
        };
        let (from, to) = (at(travel.from * time_scale), at(travel.to * time_scale));
        if travel.mode != LoopMode::Loop || travel.arrivals == 0 {
            return from.toward(to);
        }
        let ends = (Motion::default(), at(clip.duration()));
        let (first, last) = if travel.forward { ends } else { (ends.1, ends.0) };
        from.toward(last).then(first.toward(last).repeated(travel.arrivals - 1)).then(first.toward(to))
    }
}

impl Animator {
    /// Holds a bone in place, so that its motion can move the character instead. `None` gives it back to the pose.
    ///
    /// # Errors
    /// The bone's ancestors flatten it.
    pub fn set_root_motion(&mut self, root_motion: Option<RootMotion>) -> Result<()> {
        let prepare = |settings: RootMotion| {
            let (nodes, bone) = (self.rig.nodes(), self.rig.bone(settings.bone)?);
            let parent = nodes.get(bone).ok().and_then(|node| node.parent());
            let to_model = parent.map_or(Mat3x4::IDENTITY, |parent| nodes.globals()[parent.index()]);
            let flattened = || AnimatorError::invalid(format_args!("an ancestor of {bone} has a scale of zero"));
            let from_model = to_model.try_inverse().ok_or_else(flattened)?;
            let up = from_model.transform_vector(Vec3::Y).normalize_or(Vec3::Y) * to_model.determinant().signum();
            Ok(RootTrack { settings, to_model, from_model, up })
        };
        self.advanced_mut().root = root_motion.map(prepare).transpose()?;
        Ok(())
    }

    /// How the clips of the base layer moved the character in the last update, in its own model space. It is the
    /// identity unless [asked for](Self::set_root_motion).
    ///
    /// To follow it, set the placement to `*instance.placement() * motion.into()`.
    pub fn root_motion(&self) -> Transform {
        let Some(root) = self.root_track() else { return Transform::IDENTITY };
        let mut total = Motion::default();
        for voice in self.base.voices.iter().filter(|voice| voice.travel.moved) {
            for (clip, weight, time_scale) in self.library().members(voice.clip()).filter(|member| member.1 > 0.0) {
                let motion = root.motion(clip, voice.travel, time_scale);
                total.translation += motion.translation * (weight * voice.mean_weight);
                total.yaw += motion.yaw * (weight * voice.mean_weight);
            }
        }
        let gain = |property| self.base.gains(self.library(), |clip| clip.properties(root.joint()).has(property)).0;
        let rotation = Quat::from_rotation_y(total.yaw * gain(Properties::ROTATION));
        Transform { translation: total.translation * gain(Properties::TRANSLATION), rotation, scale: Vec3::ONE }
    }

    #[inline]
    pub(crate) fn move_instance(&self, instance: &mut ModelInstance) {
        if self.root_track().is_some_and(|root| root.settings.moves_instance) {
            instance.set_placement(*instance.placement() * self.root_motion().into());
        }
    }

    #[inline]
    pub(super) fn root_track(&self) -> Option<&RootTrack> {
        self.advanced.as_ref()?.root.as_ref()
    }
}
