//! The base layer: the weighted mean of its clips, with the rest pose standing in for missing tracks.

use glam::{Quat, Vec3, Vec4};
use rigwork_scene::Transform;

use super::Workspace;
use crate::Animator;
use crate::playback::Share;
use crate::pose::slerp::{on_side_of, unit};
use crate::rig::Properties;

impl Workspace {
    pub(super) fn blend_base(&mut self, animator: &Animator) {
        let (rig, root) = (&animator.rig, animator.root_track());
        let shares = animator.base.shares(animator.library());
        let blend = self.sampler.sample(rig, shares.clone());
        for share in shares.clone() {
            share.clip.joints.iter().for_each(|&(joint, properties)| self.driven.joints[joint] |= properties);
        }
        for &joint in self.joints.iter().filter(|&&joint| self.driven.joints[joint] != Properties::NONE) {
            let (rest, root) = (&self.rest.locals[joint], root.filter(|root| root.joint() == joint));
            // The kernels know only the rig's own rest pose, and leave a root's motion in.
            let blended = if root.is_none() && *rest == rig.data.rest.locals[joint] {
                blend.local(joint)
            } else {
                mean(shares.clone().map(|Share { clip, time, weight }| {
                    let sampled =
                        root.map_or_else(|| clip.prepared.sample_joint(joint, time), |root| root.in_place(clip, time));
                    (clip.properties(joint).select(&sampled, rest), weight)
                }))
            };
            self.locals[joint] = self.driven.joints[joint].select(&blended, rest);
        }

        // Each weight is the kernels' blend, plus the edit to its rest value for the share of clips that leave it alone.
        let edit = |weight: usize| self.rest.weights[weight] - rig.data.rest.weights[weight];
        for share in shares {
            for weight in share.clip.weights.iter().cloned().flatten() {
                if !std::mem::replace(&mut self.driven.weights[weight], true) {
                    self.weights[weight] = blend.weights()[weight] + edit(weight);
                }
                self.weights[weight] -= edit(weight) * share.weight;
            }
        }
    }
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
