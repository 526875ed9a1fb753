//! What a character's state says about its bounds, without posing it.

use std::f32::consts::SQRT_2;

use super::Animator;
use crate::LayerBlend;
use crate::rig::{Binding, Margin, SAFETY};

impl Animator {
    /// How far the pose can leave the bounds of its body.
    #[inline(always)]
    pub(crate) fn margin(&self, binding: &Binding) -> Margin {
        self.steady_margin(binding).unwrap_or_else(|| binding.widened(self.measure_own_margin()))
    }

    /// The [`margin`](Self::margin), if it is [steady](super::steady).
    #[inline(always)]
    pub(crate) fn steady_margin(&self, binding: &Binding) -> Option<Margin> {
        Some(binding.widened(self.steady()?.margin))
    }

    #[inline(never)]
    pub(super) fn measure_own_margin(&self) -> Margin {
        let library = self.library();

        // What the clips of each layer can do. Layers lie on top of each other, so their margins add up.
        let mut total = self.base.margin(library, |margins| margins.plain);
        let Some(addons) = self.addons.as_deref() else { return total };

        for layer in addons.layers.iter().filter(|layer| layer.counts()) {
            total = total.plus(layer.mixer.margin(library, |margins| match layer.blend {
                LayerBlend::Override => margins.plain,
                LayerBlend::Additive => margins.additive,
                LayerBlend::AdditiveFromRest => margins.additive_from_rest,
            }));
        }
        if addons.root.is_some() {
            // A root that is held in place mixes its axes from two moments of the clip.
            total.shift *= SQRT_2;
        }

        // Most later stages keep their own margins, worked out when they were set.
        if let Some(inertia) = addons.fading_inertia() {
            total = total.plus(inertia.margin);
        }
        if let Some(followed) = &addons.followed {
            total = total.plus(followed.margin);
        }
        if let Some(feet) = &addons.feet {
            total.shift += feet.max_step * SAFETY;
        }
        total.is_loose |= addons.swing.as_ref().is_some_and(|swing| swing.is_loose);
        for pull in &addons.overrides {
            total = total.plus(pull.margin);
        }
        for &(_, weight) in &addons.morph_weights {
            total = total.or(Margin::of_morph_weight(weight));
        }
        if let Some(mix) = &addons.expressions {
            total = total.or(mix.margin);
        }
        // Below a joint that may turn every way, all others may too.
        for goal in addons.goals.iter().filter(|goal| goal.counts()) {
            total.is_loose |= self.rig.data.reach.turn_margin(goal.top_joint()).is_loose;
        }
        addons.written.showing().map_or(total, |written| total.plus(written.margin))
    }

    /// Whether its pose needs a stage that keeps state of its own, beside the clips, overrides, goals and written pose.
    #[inline]
    pub(crate) fn has_motion_stages(&self) -> bool {
        self.addons.as_ref().is_some_and(|addons| {
            addons.fading_inertia().is_some()
                || addons.followed.is_some()
                || addons.feet.is_some()
                || addons.swing.is_some()
        })
    }

    /// Whether it uses more than clips and override layers: what [`Animators`](crate::Animators) stores a pose for.
    #[inline]
    pub(crate) fn is_steered(&self) -> bool {
        self.addons.as_ref().is_some_and(|addons| {
            !addons.overrides.is_empty()
                || !addons.goals.is_empty()
                || addons.followed.is_some()
                || addons.swing.is_some()
                || addons.written.weight.value > 0.0
                || addons.morph_weights.iter().any(|(_, weight)| !(0.0..=1.0).contains(weight))
                || addons.layers.iter().any(|layer| layer.counts() && layer.blend != LayerBlend::Override)
        })
    }
}
