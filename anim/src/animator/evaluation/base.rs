//! The base layer: the weighted mean of its clips, with the rest pose standing in for missing tracks.

use glam::{Quat, Vec3, Vec4};
use rigwork_scene::Transform;

use super::Workspace;
use crate::Animator;
use crate::playback::Share;
use crate::pose::slerp::{on_side_of, unit};
use crate::rig::{Properties, RigClip};

impl Workspace {
    pub(super) fn blend_base(&mut self, animator: &Animator) {
        let (rig, root) = (&animator.rig, animator.root_track());
        let shares = animator.base.shares(animator.library());
        let blend = self.sampler.sample(rig, shares.clone());
        for share in shares.clone() {
            share.clip.joints.iter().for_each(|&(joint, properties)| self.driven.joints[joint] |= properties);
        }
        let is_overfull = animator.base.is_overfull();
        for &joint in self.joints.iter().filter(|&&joint| self.driven.joints[joint] != Properties::NONE) {
            let (rest, driven) = (&self.rest.locals[joint], self.driven.joints[joint]);
            // The kernels know only the rig's own rest pose, leave a root's motion in, and weigh all joints alike.
            let is_plain = *rest == rig.data.rest.locals[joint]
                && root.is_none_or(|root| root.joint() != joint)
                && (!is_overfull || shares.clone().all(|share| share.clip.properties(joint) == driven));
            let blended = if is_plain { blend.local(joint) } else { blend_joint(animator, joint, rest) };
            self.locals[joint] = driven.select(&blended, rest);
        }
        self.weights.copy_from_slice(blend.morph_weights());
        self.correct_weights(animator);
    }

    /// Takes the morph weights from the kernels' blend to one over this instance's rest weights, normalised one by one.
    fn correct_weights(&mut self, animator: &Animator) {
        let (rig, library) = (&animator.rig.data, animator.library());
        for (_, range) in &rig.morphs.nodes {
            for weight in range.clone() {
                let drives = |clip: &RigClip| clip.weights_from(range.start).contains(&weight);
                let shares = animator.base.shares(library).filter(|share| drives(share.clip));
                let (driving, rest) = (shares.map(|share| share.weight).sum::<f32>(), self.rest.weights[weight]);
                let moved =
                    self.weights[weight] - rig.rest.weights[weight] - (rest - rig.rest.weights[weight]) * driving;
                self.driven.weights[weight] = driving > 0.0;
                self.weights[weight] =
                    if driving > 0.0 { rest + moved * animator.base.gains(library, drives).0 } else { rest };
            }
        }
    }
}

impl Animator {
    /// The joint that gives root motion, and its transform in the base layer of an unedited instance.
    #[inline]
    pub(crate) fn root_in_place(&self) -> Option<(usize, Transform)> {
        let joint = self.root_track()?.joint();
        Some((joint, blend_joint(self, joint, &self.rig.data.rest.locals[joint])))
    }
}

fn blend_joint(animator: &Animator, joint: usize, rest: &Transform) -> Transform {
    let (mixer, library) = (&animator.base, animator.library());
    let root = animator.root_track().filter(|root| root.joint() == joint);
    Properties::groups(mixer.is_overfull()).iter().fold(*rest, |blended, &group| {
        let drives = |clip: &RigClip| clip.properties(joint).has(group);
        let (driving, idle) = mixer.gains(library, drives);
        let weighted = mixer.shares(library).map(|Share { clip, time, weight }| {
            if !drives(clip) {
                return (*rest, weight * idle);
            }
            let sampled =
                root.map_or_else(|| clip.prepared.sample_joint(joint, time), |root| root.in_place(clip, time));
            (clip.properties(joint).select(&sampled, rest), weight * driving)
        });
        group.select(&mean(weighted), &blended)
    })
}

/// Blends as the kernels do. The weights sum to one.
fn mean(weighted: impl Iterator<Item = (Transform, f32)>) -> Transform {
    let (mut translation, mut rotation, mut scale) = (Vec3::ZERO, Vec4::ZERO, Vec3::ZERO);
    for (transform, weight) in weighted {
        translation += transform.translation * weight;
        rotation += on_side_of(rotation, transform.rotation.into()) * weight;
        scale += transform.scale * weight;
    }
    Transform { translation, rotation: Quat::from_vec4(unit(rotation)), scale }
}
