//! An animator's state as a recipe, which a GPU turns into the pose that [`pose_block`](super::pose_block) would give.

use glam::Quat;
use rigwork_scene::internal::{Recipes, StepKind};

use super::Animator;
use crate::playback::Mixer;
use crate::pose::Property;
use crate::{JointMask, LayerBlend};

/// The masks that this frame's recipes already have, so that a crowd's is written once. It may forget some.
pub(crate) struct WrittenMasks<'a> {
    /// Each with its index among the recipes' masks. A new one replaces the oldest.
    latest: [Option<(&'a JointMask, u32)>; WrittenMasks::MOST],
    count: usize,
}

impl<'a> WrittenMasks<'a> {
    const MOST: usize = 16;

    pub fn new() -> Self {
        Self { latest: [None; Self::MOST], count: 0 }
    }

    fn index_of(&mut self, mask: &'a JointMask, recipes: &mut Recipes) -> u32 {
        let floats = |mask: &'a JointMask, property| bytemuck::cast_slice::<_, f32>(&mask.weights()[property]);
        let joints = floats(mask, Property::Rotation);

        // Clones of a mask share its weights, so their address tells them.
        let mut known = self.latest.iter().flatten();
        if let Some(&(_, index)) = known.find(|(known, _)| std::ptr::eq(floats(known, Property::Rotation), joints)) {
            return index;
        }
        let index =
            recipes.add_mask(&joints[..mask.skeleton().data.by_place.len()], floats(mask, Property::MorphWeight));
        self.latest[self.count % Self::MOST] = Some((mask, index));
        self.count += 1;
        index
    }
}

impl Animator {
    /// Whether its pose comes from nothing but clips, layers, root motion and held morph weights.
    #[inline]
    pub(crate) fn fits_recipe(&self) -> bool {
        self.addons.as_deref().is_none_or(|addons| {
            !self.has_motion_stages()
                && addons.overrides.is_empty()
                && !addons.goals.iter().any(|goal| goal.counts())
                && addons.written.showing().is_none()
        })
    }

    /// The clip and its time, if one at full weight is all that it uses, as most of a crowd does.
    #[inline(always)]
    pub(crate) fn lone_clip(&self) -> Option<(usize, f32)> {
        match self.base.voices.as_slice() {
            [voice] if voice.weight.value == 1.0 && self.addons.is_none() => Some((voice.clip(), voice.clock.time)),
            _ => None,
        }
    }

    /// Adds its steps. It must [fit](Self::fits_recipe), and have the rig's rest pose.
    #[inline(always)]
    pub(crate) fn write_recipe<'a>(&'a self, recipes: &mut Recipes, masks: &mut WrittenMasks<'a>) {
        let Some((clip, time)) = self.lone_clip() else { return self.write_steps(recipes, masks) };
        recipes.add_sample(clip, time, 1.0, None);
        recipes.end_base();
    }

    #[inline(never)]
    fn write_steps<'a>(&'a self, recipes: &mut Recipes, masks: &mut WrittenMasks<'a>) {
        if self.base.is_overfull() {
            // Its weights are scaled down value by value, as a layer's are.
            recipes.end_base();
            self.write_layer(&self.base, StepKind::Override, 1.0, None, recipes);
        } else {
            self.write_samples(&self.base, recipes);
            let (_, left) = self.base.balance();
            if left > 0.0 {
                // The table's clip after the rig's last is the rest pose.
                recipes.add_sample(self.rig.clip_count(), 0.0, left, None);
            }
            recipes.end_base();
        }

        let Some(addons) = self.addons.as_deref() else { return };
        for layer in addons.layers.iter().filter(|layer| layer.counts()) {
            let kind = match layer.blend {
                LayerBlend::Override => StepKind::Override,
                LayerBlend::Additive => StepKind::Additive,
                LayerBlend::AdditiveFromRest => StepKind::AdditiveFromRest,
            };
            let mask = layer.mask.as_ref().map(|mask| masks.index_of(mask, recipes));
            self.write_layer(&layer.mixer, kind, layer.weight.value, mask, recipes);
        }
        self.visit_held_weights(|index, value| recipes.hold_weight(index, value));
    }

    fn write_layer(&self, mixer: &Mixer, kind: StepKind, weight: f32, mask: Option<u32>, recipes: &mut Recipes) {
        recipes.begin_layer(kind, weight, mask);
        self.write_samples(mixer, recipes);
        recipes.end_layer();
    }

    #[inline(always)]
    fn write_samples(&self, mixer: &Mixer, recipes: &mut Recipes) {
        let root = self.root_track();
        mixer.visit_clips(self.library(), |clip, time, weight| {
            let hold = root.and_then(|root| root.paths[clip].hold(time));
            let hold = hold.map(|hold| recipes.add_hold(hold.place, hold.shift, hold.turn.unwrap_or(Quat::IDENTITY)));
            recipes.add_sample(clip, time, weight, hold);
        });
    }
}
