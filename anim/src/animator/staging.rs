//! One character's part in each stage but the goals. [`posing`](super::posing) runs them in order.
//!
//! Its clips are listed with those of its block where they can be, and any others are staged for it alone. Both ways
//! give the same bits.

use rigwork_scene::Transform;
use smallvec::SmallVec;

use super::{Animator, Wanted};
use crate::playback::{Library, Mixer, Voice};
use crate::pose::Property;
use crate::rig::{Binding, RigClip};
use crate::stages::{LayerShare, Playlist, Staging};
use crate::{LayerBlend, RootPath, Sample};

/// A layer that blends more clips than this at once may take memory from the heap.
pub(super) const INLINE_SAMPLES: usize = 16;

type Samples<'a> = SmallVec<[Sample<'a>; INLINE_SAMPLES]>;

#[inline(always)]
pub(super) fn own_time(voice: &Voice) -> f32 {
    voice.clock.time
}

/// The rig's clips, without any motion that is taken from their root.
#[derive(Clone, Copy)]
struct Clips<'a> {
    library: Library<'a>,
    clips: &'a [RigClip],
    /// Empty without root motion.
    paths: &'a [RootPath],
}

impl<'a> Clips<'a> {
    #[inline(always)]
    fn of(animator: &'a Animator) -> Self {
        let paths = animator.root_track().map_or(&[][..], |root| &root.paths);
        Self { library: animator.library(), clips: &animator.rig.data.clips, paths }
    }

    #[inline(always)]
    fn sample(self, clip: usize, time: f32, weight: f32) -> Sample<'a> {
        Sample { root: self.paths.get(clip), ..Sample::new(&self.clips[clip].prepared, time, weight) }
    }

    /// `visit` must be `#[inline(always)]` where speed matters.
    #[inline(always)]
    fn visit(self, mixer: &Mixer, time_of: impl Fn(&Voice) -> f32, mut visit: impl FnMut(Sample<'a>)) {
        mixer.visit_clips_at(
            self.library,
            time_of,
            #[inline(always)]
            |clip, time, weight| visit(self.sample(clip, time, weight)),
        );
    }

    /// The samples of a base layer that is not overfull. The rest pose takes the weight that its clips leave.
    #[inline(always)]
    fn visit_base(self, base: &Mixer, time_of: impl Fn(&Voice) -> f32, mut visit: impl FnMut(Sample<'a>)) {
        let (_, left) = base.balance();
        self.visit(base, time_of, &mut visit);
        if left > 0.0 {
            visit(Sample::new(&self.library.rig.data.rest_clip, 0.0, left));
        }
    }
}

impl Animator {
    /// Lists its clips for the pose in `lane`, as far as they can be listed. Gives how many layers that was, the base included.
    #[inline(always)]
    pub(super) fn list_clips<'a>(&'a self, list: &mut Playlist<'a>, lane: usize, binding: &Binding) -> usize {
        let clips = Clips::of(self);
        let has_base = match self.base.full_voice() {
            _ if binding.rest.is_some() => false,
            // Most characters play one clip or one blend space, which needs no balancing.
            Some(voice) => list.add_base(
                lane,
                #[inline(always)]
                |base| {
                    voice.visit_clips(
                        clips.library,
                        voice.clock.time,
                        1.0,
                        #[inline(always)]
                        |clip, time, weight| base.add(&clips.sample(clip, time, weight)),
                    );
                },
            ),
            None => self.list_mixed_base(list, lane),
        };
        if !has_base {
            return 0;
        }

        // Most layers play one clip.
        let layers = self.upper_layers();
        for (index, layer) in layers.iter().enumerate() {
            let is_listed = match layer.mixer.lone_voice(clips.clips.len()) {
                Some((voice, weight)) if layer.weight.value > 0.0 => {
                    let sample = clips.sample(voice.clip(), own_time(voice), weight);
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

    #[inline(never)]
    fn list_mixed_base<'a>(&'a self, list: &mut Playlist<'a>, lane: usize) -> bool {
        !self.base.is_overfull()
            && list.add_base(lane, |base| Clips::of(self).visit_base(&self.base, own_time, |sample| base.add(&sample)))
    }

    /// The clips of the layers from `first` on, with each voice at the time that `time_of` gives.
    pub(super) fn stage_layers(
        &self,
        staging: &mut Staging,
        binding: &Binding,
        first: usize,
        time_of: impl Fn(&Voice) -> f32 + Copy,
    ) {
        let clips = Clips::of(self);
        let mut samples = Samples::new();
        if first == 0 && binding.rest.is_none() && !self.base.is_overfull() {
            clips.visit_base(&self.base, time_of, |sample| samples.push(sample));
            staging.sum(samples.iter().copied());
        } else if first == 0 {
            // A blend knows only the rig's rest pose, and weighs all joints alike.
            if let Some(rest) = &binding.rest {
                staging.start_from(&rest.planes, rest.changes);
            }
            clips.visit(&self.base, time_of, |sample| samples.push(sample));
            staging.layer(LayerBlend::Override, &LayerShare { samples: &samples, weight: 1.0, mask: None });
        }
        for layer in self.upper_layers().iter().skip(first.saturating_sub(1)).filter(|layer| layer.counts()) {
            samples.clear();
            clips.visit(&layer.mixer, time_of, |sample| samples.push(sample));
            let share = LayerShare { samples: &samples, weight: layer.weight.value, mask: layer.mask.as_ref() };
            staging.layer(layer.blend, &share);
        }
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
