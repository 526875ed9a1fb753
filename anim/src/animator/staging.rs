//! One character's part in each stage but the goals. [`posing`](super::posing) runs them in order.

use rigwork_scene::Transform;
use smallvec::SmallVec;

use super::{Animator, Wanted};
use crate::playback::{Mixer, Voice};
use crate::pose::Property;
use crate::rig::Binding;
use crate::stages::{INLINE_SAMPLES, LayerShare, Playlist, Staging};
use crate::{LayerBlend, Sample};

type Samples<'a> = SmallVec<[Sample<'a>; INLINE_SAMPLES]>;

#[inline(always)]
fn own_time(voice: &Voice) -> f32 {
    voice.clock.time
}

impl Animator {
    /// Lists its clips for the pose in `lane`, as far as they can be listed. Gives how many layers that was, the base included.
    #[inline(always)]
    pub(super) fn list_clips<'a>(&'a self, list: &mut Playlist<'a>, lane: usize, binding: &Binding) -> usize {
        if !self.is_one_blend(binding) {
            return 0;
        }
        // Most of a crowd plays one clip, which needs no balancing.
        if let Some((clip, time)) = self.lone_clip() {
            list.add_to_base(lane, &Sample::new(&self.rig.data.clips[clip].prepared, time, 1.0));
            return 1;
        }
        self.visit_base(
            own_time,
            #[inline(always)]
            |sample| list.add_to_base(lane, &sample),
        );

        // Most layers play one clip.
        let layers = self.upper_layers();
        for (index, layer) in layers.iter().enumerate() {
            let is_listed = match layer.mixer.lone_voice(&self.rig) {
                Some((voice, weight)) if layer.weight.value > 0.0 => {
                    let sample = self.sample(voice.clip(), own_time(voice), weight);
                    list.add_layer(lane, &sample, layer.blend, layer.weight.value, layer.mask.as_ref())
                }
                _ => !layer.counts(),
            };
            if !is_listed {
                return 1 + index;
            }
        }
        1 + layers.len()
    }

    /// The clips of the layers that were not [listed](Self::list_clips).
    pub(super) fn stage_unlisted(&self, staging: &mut Staging, binding: &Binding, listed: usize) {
        self.stage_layers(staging, binding, listed, own_time);
    }

    /// The clips of the layers from `first` on, with each voice at the time that `time_of` gives.
    pub(super) fn stage_layers(
        &self,
        staging: &mut Staging,
        binding: &Binding,
        first: usize,
        time_of: impl Fn(&Voice) -> f32 + Copy,
    ) {
        let mut samples = Samples::new();
        if first == 0 && self.is_one_blend(binding) {
            self.visit_base(time_of, |sample| samples.push(sample));
            staging.blend(samples.iter().copied());
        } else if first == 0 {
            if let Some(rest) = &binding.rest {
                staging.start_from(&rest.planes, rest.changes);
            }
            self.visit_samples(&self.base, time_of, |sample| samples.push(sample));
            staging.layer(LayerBlend::Override, &LayerShare { samples: &samples, weight: 1.0, mask: None });
        }
        for layer in self.upper_layers().iter().skip(first.saturating_sub(1)).filter(|layer| layer.counts()) {
            samples.clear();
            self.visit_samples(&layer.mixer, time_of, |sample| samples.push(sample));
            let share = LayerShare { samples: &samples, weight: layer.weight.value, mask: layer.mask.as_ref() };
            staging.layer(layer.blend, &share);
        }
    }

    /// A blend knows only the rig's rest pose, and weighs all joints alike. Otherwise the base is played as a layer.
    #[inline(always)]
    fn is_one_blend(&self, binding: &Binding) -> bool {
        binding.rest.is_none() && !self.base.is_overfull()
    }

    /// The samples of that blend, in which the rest pose takes the weight that the clips leave.
    #[inline(always)]
    fn visit_base<'a>(&'a self, time_of: impl Fn(&Voice) -> f32, mut visit: impl FnMut(Sample<'a>)) {
        self.visit_samples(&self.base, time_of, &mut visit);
        let left = self.base.balance().1;
        if left > 0.0 {
            visit(Sample::new(&self.rig.data.rest_clip, 0.0, left));
        }
    }

    /// One of the rig's clips, without any motion that is taken from its root.
    #[inline(always)]
    fn sample(&self, clip: usize, time: f32, weight: f32) -> Sample<'_> {
        let root = self.root_track().and_then(|root| root.paths.get(clip));
        Sample { root, ..Sample::new(&self.rig.data.clips[clip].prepared, time, weight) }
    }

    #[inline(always)]
    fn visit_samples<'a>(&'a self, mixer: &Mixer, time_of: impl Fn(&Voice) -> f32, mut visit: impl FnMut(Sample<'a>)) {
        mixer.visit_clips_at(
            self.library(),
            time_of,
            #[inline(always)]
            |clip, time, weight| visit(self.sample(clip, time, weight)),
        );
    }

    /// Whether it has any stage but its clips and its goals.
    #[inline(always)]
    pub(super) fn has_further_stages(&self) -> bool {
        match self.steady() {
            Some(steady) => steady.has_further_stages,
            None => self.has_adjustments() || self.has_stages_after_goals(),
        }
    }

    #[inline]
    pub(super) fn has_adjustments(&self) -> bool {
        self.addons.as_ref().is_some_and(|addons| {
            addons.fading_inertia().is_some()
                || addons.followed.is_some()
                || addons.feet.is_some()
                || addons.expressions.is_some()
                || !addons.overrides.is_empty()
                || !addons.morph_weights.is_empty()
        })
    }

    /// All that comes between the clips and the goals. Whatever it takes must count for [that](Self::has_adjustments).
    pub(super) fn stage_adjustments(&self, staging: &mut Staging, wanted: Wanted) {
        let Some(addons) = self.addons.as_deref() else { return };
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
        let Some(addons) = self.addons.as_deref() else { return };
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
