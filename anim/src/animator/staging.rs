//! One character's part in each stage but the goals. [`posing`](super::posing) runs them in order.

use std::iter::once;

use rigwork_scene::Transform;
use smallvec::SmallVec;

use super::layers::Layer;
use super::{Animator, Wanted};
use crate::playback::{Mixer, Voice};
use crate::pose::Property;
use crate::rig::Binding;
use crate::stages::{LayerShare, Staging};
use crate::{LayerBlend, Sample};

/// A layer that blends more clips than this at once takes memory from the heap.
pub(super) const INLINE_SAMPLES: usize = 16;

type Samples<'a> = SmallVec<[Sample<'a>; INLINE_SAMPLES]>;

#[inline(always)]
fn own_time(voice: &Voice) -> f32 {
    voice.clock.time
}

impl Layer {
    #[inline(always)]
    fn stage(&self, staging: &mut Staging, samples: &[Sample]) {
        staging.layer(self.blend, &LayerShare { samples, weight: self.weight.value, mask: self.mask.as_ref() });
    }
}

impl Animator {
    /// The clips of the base layer.
    #[inline(always)]
    pub(super) fn stage_base(&self, staging: &mut Staging, binding: &Binding) {
        // Most of a crowd plays one clip, which needs no list of samples and no balancing.
        match self.lone_clip().filter(|_| binding.rest.is_none()) {
            Some((clip, time)) => staging.blend(once(Sample::new(&self.rig.data.clips[clip].prepared, time, 1.0))),
            None => self.stage_base_at(staging, binding, own_time),
        }
    }

    /// The clips of a layer above it.
    #[inline(always)]
    pub(super) fn stage_layer(&self, staging: &mut Staging, layer: &Layer) {
        self.stage_layer_at(staging, layer, own_time);
    }

    /// The clips of every layer, with each voice at the time that `time_of` gives.
    pub(super) fn stage_clips(&self, staging: &mut Staging, binding: &Binding, time_of: impl Fn(&Voice) -> f32 + Copy) {
        self.stage_base_at(staging, binding, time_of);
        for layer in self.upper_layers().iter().filter(|layer| layer.counts()) {
            self.stage_layer_at(staging, layer, time_of);
        }
    }

    #[inline(never)]
    fn stage_base_at(&self, staging: &mut Staging, binding: &Binding, time_of: impl Fn(&Voice) -> f32) {
        let mut samples = Samples::new();
        self.list_samples(&self.base, time_of, &mut samples);
        if binding.rest.is_none() && !self.base.is_overfull() {
            // The usual case is one blend, in which the rest pose takes the weight that the clips leave.
            let (_, left) = self.base.balance();
            if left > 0.0 {
                samples.push(Sample::new(&self.rig.data.rest_clip, 0.0, left));
            }
            staging.blend(samples.iter().copied());
        } else {
            // The first stage knows only the rig's rest pose, and weighs all joints alike.
            if let Some(rest) = &binding.rest {
                staging.start_from(&rest.planes, rest.changes);
            }
            staging.layer(LayerBlend::Override, &LayerShare { samples: &samples, weight: 1.0, mask: None });
        }
    }

    #[inline(always)]
    fn stage_layer_at(&self, staging: &mut Staging, layer: &Layer, time_of: impl Fn(&Voice) -> f32) {
        // Most layers play one clip, which needs no list.
        match layer.mixer.lone_voice(&self.rig) {
            Some((voice, weight)) => layer.stage(staging, &[self.sample(voice.clip(), time_of(voice), weight)]),
            None => self.stage_blended_layer(staging, layer, time_of),
        }
    }

    #[inline(never)]
    fn stage_blended_layer(&self, staging: &mut Staging, layer: &Layer, time_of: impl Fn(&Voice) -> f32) {
        let mut samples = Samples::new();
        self.list_samples(&layer.mixer, time_of, &mut samples);
        layer.stage(staging, &samples);
    }

    /// One of the rig's clips, without any motion that is taken from its root.
    #[inline(always)]
    fn sample(&self, clip: usize, time: f32, weight: f32) -> Sample<'_> {
        let root = self.root_track().and_then(|root| root.paths.get(clip));
        Sample { root, ..Sample::new(&self.rig.data.clips[clip].prepared, time, weight) }
    }

    #[inline(always)]
    fn list_samples<'a>(&'a self, mixer: &Mixer, time_of: impl Fn(&Voice) -> f32, samples: &mut Samples<'a>) {
        mixer.visit_clips_at(
            self.library(),
            time_of,
            #[inline(always)]
            |clip, time, weight| samples.push(self.sample(clip, time, weight)),
        );
    }

    /// All that comes between the clips and the goals.
    #[inline(always)]
    pub(super) fn stage_adjustments(&self, staging: &mut Staging, wanted: Wanted) {
        let Some(addons) = &self.addons else { return };
        if let Some(inertia) = addons.fading_inertia() {
            inertia.stage(staging, 0.0);
        }

        // A followed skeleton replaces the clips, and overrides and offsets go on top of both.
        for (place, local) in addons.followed.iter().flat_map(|followed| followed.locals()) {
            for property in Property::OF_JOINTS {
                staging.pull(place, property, local, 1.0);
            }
        }
        for pull in &addons.overrides {
            match pull.is_offset {
                true => staging.offset(pull.place, pull.property, &pull.value, pull.weight),
                false => staging.pull(pull.place, pull.property, &pull.value, pull.weight),
            }
        }
        if let Some(feet) = addons.feet.as_ref().filter(|_| !wanted.is_before_goals()) {
            let shift = Transform::from_translation(feet.pelvis_shift);
            staging.offset(self.rig.skeleton().place(feet.pelvis()), Property::Translation, &shift, 1.0);
        }
        self.visit_held_weights(|index, value| staging.set_morph_weight(index, value));
    }

    #[inline]
    pub(super) fn has_stages_after_goals(&self) -> bool {
        self.addons.as_ref().is_some_and(|addons| addons.written.showing().is_some() || addons.swing.is_some())
    }

    /// A written pose, and then springs.
    pub(super) fn stage_after_goals(&self, staging: &mut Staging, wanted: Wanted) {
        let Some(addons) = &self.addons else { return };
        if let Some(written) = addons.written.showing() {
            staging.pull_all(&written.planes, addons.written.weight.value);
        }
        if let Some(swing) = addons.swing.as_ref().filter(|_| wanted != Wanted::BeforeSprings) {
            for (place, turn) in swing.turns() {
                staging.turn(place, turn);
            }
        }
    }
}
