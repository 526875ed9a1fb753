//! The layers above the base.

use glam::{Quat, Vec3, Vec4};
use rigwork_scene::Transform;

use super::Workspace;
use crate::animator::layers::Layer;
use crate::playback::Share;
use crate::pose::slerp::{on_side_of, unit};
use crate::rig::Properties;
use crate::{Animator, LayerBlend};

impl Workspace {
    pub(super) fn apply_layer(&mut self, animator: &Animator, layer: &Layer) {
        // Each clip adds its difference from a reference. For an override that is the pose below, so that the clips
        // together give a weighted mean in which the pose below has all the weight that they leave.
        if layer.blend == LayerBlend::Override {
            self.joints.iter().for_each(|&joint| self.below.locals[joint] = self.locals[joint]);
            self.below.weights.clone_from(&self.weights);
        }
        let has_tracks = |share: &Share| !share.clip.joints.is_empty() || !share.clip.weights.is_empty();
        for share in layer.mixer.shares(animator.library()).filter(has_tracks) {
            match layer.blend {
                LayerBlend::Override => {}
                LayerBlend::Additive => self.take_as_reference(animator, Share { time: 0.0, ..share }),
                LayerBlend::AdditiveFromRest => {
                    self.take_as_reference(animator, Share { clip: &animator.rig.data.rest_clip, ..share });
                }
            }
            self.add_clip(animator, layer, share);
        }
        for &joint in self.joints.iter().filter(|&&joint| self.driven.joints[joint].has(Properties::ROTATION)) {
            self.locals[joint].rotation = Quat::from_vec4(unit(self.locals[joint].rotation.into()));
        }
    }

    fn take_as_reference(&mut self, animator: &Animator, share: Share) {
        let reference = self.sampler.sample(&animator.rig, std::iter::once(share));
        self.joints.iter().for_each(|&joint| self.below.locals[joint] = reference.local(joint));
        self.below.weights.copy_from_slice(reference.morph_weights());
    }

    fn add_clip(&mut self, animator: &Animator, layer: &Layer, share: Share) {
        let sampled = self.sampler.sample(&animator.rig, std::iter::once(share));
        let (weight, library) = (share.weight * layer.weight.value, animator.library());
        let masked = |joint: usize| layer.mask.as_ref().map_or(weight, |mask| mask.weight(joint) * weight);
        for &joint in self.joints.iter().filter(|&&joint| masked(joint) > 0.0) {
            let properties = share.clip.properties(joint);
            if properties == Properties::NONE {
                continue;
            }
            let root = animator.root_track().filter(|root| root.joint() == joint);
            let value = root.map_or_else(|| sampled.local(joint), |root| root.in_place(share.clip, share.time));
            let combine = if layer.blend == LayerBlend::Override { add_linearly } else { add_on_top };
            for &group in Properties::groups(layer.mixer.is_overfull()).iter().filter(|&&group| properties.has(group)) {
                let amount = masked(joint) * layer.mixer.gains(library, |clip| clip.properties(joint).has(group)).0;
                let (local, reference) = (&self.locals[joint], &self.below.locals[joint]);
                self.locals[joint] =
                    group.select(&properties.select(&combine(local, reference, &value, amount), local), local);
            }
            self.driven.joints[joint] |= properties;
        }
        let owners = &animator.rig.data.morphs.nodes;
        for (node, range) in owners {
            let driven = share.clip.weights_from(range.start);
            let amount = masked(node.index());
            for weight in driven.filter(|_| amount > 0.0) {
                let gain = layer.mixer.gains(library, |clip| clip.weights_from(range.start).contains(&weight)).0;
                self.weights[weight] += (sampled.morph_weights()[weight] - self.below.weights[weight]) * amount * gain;
                self.driven.weights[weight] = true;
            }
        }
    }
}

/// `local` plus `amount` of the way from `reference` to `value`, number by number. The rotation is not normalised.
fn add_linearly(local: &Transform, reference: &Transform, value: &Transform, amount: f32) -> Transform {
    let from = Vec4::from(reference.rotation);
    Transform {
        translation: local.translation + (value.translation - reference.translation) * amount,
        rotation: local.rotation + Quat::from_vec4((on_side_of(from, value.rotation.into()) - from) * amount),
        scale: local.scale + (value.scale - reference.scale) * amount,
    }
}

/// `local`, moved, turned and scaled by `amount` of what leads from `reference` to `value`.
fn add_on_top(local: &Transform, reference: &Transform, value: &Transform, amount: f32) -> Transform {
    let growth = value.scale / reference.scale;
    Transform {
        translation: local.translation + (value.translation - reference.translation) * amount,
        rotation: local.rotation * Quat::IDENTITY.slerp(reference.rotation.inverse() * value.rotation, amount),
        scale: local.scale * Vec3::ONE.lerp(Vec3::select(growth.is_finite_mask(), growth, Vec3::ONE), amount),
    }
}
