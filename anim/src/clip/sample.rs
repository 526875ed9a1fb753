//! A clip at a time, with a weight.

use glam::{Quat, Vec3, Vec4};
use rigwork_scene::Transform;

use super::{PreparedClip, RootPath, slerp};
use crate::same_bits::Rotation;
use crate::{DataError, Skeleton};

/// One clip's share of a pose.
///
/// A pose is the weighted mean of its samples, joint by joint, with the rest pose standing in for missing tracks.
/// Rotations are summed on the near side of one another and normalised. Without any weight it is the rest pose.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Sample<'a> {
    /// The clip.
    pub clip: &'a PreparedClip,
    /// Seconds from the clip's start. The end keys hold outside the clip, so looping is up to the caller.
    pub time: f32,
    /// Relative to the other samples' weights. One that is not positive and finite counts as zero.
    pub weight: f32,
    pub(crate) root: Option<&'a RootPath>,
}

impl<'a> Sample<'a> {
    /// `clip` at `time` seconds, with this weight in the blend.
    #[inline]
    pub fn new(clip: &'a PreparedClip, time: f32, weight: f32) -> Self {
        Self { clip, time, weight, root: None }
    }

    #[inline(always)]
    pub(crate) fn counts(&self) -> bool {
        // The bits of positive finite floats lie between those of zero and of infinity.
        (1..f32::INFINITY.to_bits()).contains(&self.weight.to_bits())
    }

    /// The transform of the joint at `place`, in this sample alone.
    pub(super) fn at_place(&self, place: usize) -> Transform {
        let mut local = self.clip.data.sample_place(place, self.time);
        if let Some(root) = self.root.filter(|root| root.place() == place)
            && let Some(hold) = root.hold(self.time)
        {
            local.translation -= hold.shift;
            local.rotation = hold.turn.unwrap_or_default().conjugate().after(local.rotation);
        }
        local
    }
}

impl Skeleton {
    /// One joint's local transform in the blend of `samples`, without posing the others.
    ///
    /// # Errors
    /// There is no such joint, or a clip was prepared for another skeleton.
    pub fn sample_joint<'a>(
        &self,
        joint: usize,
        samples: impl IntoIterator<Item = Sample<'a>, IntoIter: Clone>,
    ) -> Result<Transform, DataError> {
        DataError::check_index("joint", joint, self.joint_count())?;
        let samples = samples.into_iter();
        self.check_samples(samples.clone())?;
        let total = samples.clone().filter(Sample::counts).map(|sample| sample.weight).sum::<f32>().min(f32::MAX);
        if total == 0.0 {
            return Ok(self.rest(joint));
        }

        let place = self.place(joint);
        let mut translation = Vec3::ZERO;
        let mut rotation = Vec4::ZERO;
        let mut scale = Vec3::ZERO;
        for sample in samples.filter(Sample::counts) {
            let local = sample.at_place(place);
            let share = sample.weight / total;
            translation += local.translation * share;
            rotation += slerp::on_side_of(rotation, local.rotation.into()) * share;
            scale += local.scale * share;
        }
        Ok(Transform { translation, rotation: Quat::from_vec4(slerp::unit(rotation)), scale })
    }

    #[inline]
    pub(crate) fn check_samples<'a>(&self, mut samples: impl Iterator<Item = Sample<'a>>) -> Result<(), DataError> {
        samples.try_for_each(|sample| self.check_same("a clip", sample.clip.skeleton()))
    }
}
