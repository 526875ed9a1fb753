//! The clips that one layer is playing, and their weights.
//!
//! Each run of a clip is a [`Voice`] with a weight of its own. A crossfade only gives every voice a new target, so one
//! that interrupts another starts from the weights as they are.

use smallvec::SmallVec;

use super::clock::Clock;
use super::in_step::{SharedPace, matching_time};
use super::voice::{Demand, NEGLIGIBLE};
use super::{Library, LoopMode, Voice};
use crate::reuse::clone_by_field;
use crate::rig::{ClipMargins, Margin};

/// A crossfade's weights can sum to this much over one, from rounding and from voices too faint to count.
const OVERFULL_SLACK: f32 = 10.0 * NEGLIGIBLE;

/// Room for a fade that interrupts another.
const INLINE_VOICES: usize = 3;

/// Whether voices with this much weight between them leave none to the rest pose.
#[inline(always)]
fn leaves_nothing(weight: f32) -> bool {
    weight > 1.0 - NEGLIGIBLE
}

/// How a graph's state plays its clip, whatever that clip's own settings are.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cue {
    pub clip: usize,
    pub mode: LoopMode,
    pub speed: f32,
    /// The share of the clip that is skipped. Without one, a loop that is still fading out goes on from where it is.
    pub start: Option<f32>,
    pub keeps_step: bool,
}

/// For each property, the weights of the clips that drive it are scaled down to a sum of one. Below that, the rest pose
/// takes what is left.
#[derive(Debug, Default)]
pub(crate) struct Mixer {
    pub voices: SmallVec<[Voice; INLINE_VOICES]>,
}

clone_by_field!(Mixer { voices });

impl Mixer {
    /// How many of its last bytes go unread while it plays one voice.
    pub const SPARE_BYTES: usize = (INLINE_VOICES - 1) * size_of::<Voice>();

    /// Fades `clip` to `weight` and leaves the others as they are.
    pub fn start(&mut self, clip: usize, weight: f32, fade: f32, library: Library) {
        let chosen = self.voice_to_play(clip, library);
        self.fade_voices(
            fade,
            |index, voice| if index == chosen { Some(weight) } else { (voice.clip() == clip).then_some(0.0) },
        );
        self.set_keeping_step(None);
    }

    /// Fades `clip` in and all others out.
    pub fn crossfade(&mut self, clip: usize, fade: f32, keeps_step: bool, library: Library) {
        let chosen = self.voice_to_play(clip, library);
        self.fade_to(chosen, fade, keeps_step, library);
    }

    /// Whether a crossfade to `clip` would change nothing but how soon a fade ends.
    pub fn heads_for(&self, clip: usize) -> bool {
        self.newest(clip).is_some_and(|index| self.voices[index].can_go_on() && self.has_chosen(index))
    }

    /// As [`crossfade`](Self::crossfade), for an animator that has this `speed`. Gives the voice that plays the cue.
    pub fn cue(&mut self, cue: Cue, fade: f32, speed: f32, library: Library) -> &Voice {
        self.voices.retain(|voice| voice.is_alive());
        // A loop that is still fading out goes on from where it is. All else needs a new voice.
        let is_loop = |&index: &usize| cue.mode != LoopMode::Once && self.voices[index].clock.mode() == cue.mode;
        let chosen = self.newest(cue.clip).filter(is_loop).filter(|_| cue.start.is_none()).unwrap_or_else(|| {
            let mut voice = Voice { clock: Clock::new(cue.mode), ..Voice::new(cue.clip, Demand::default(), library) };
            voice.fit_span(library);
            let skipped = cue.start.unwrap_or(0.0);
            let is_reversed = speed * cue.speed < 0.0;
            voice.clock.seek(voice.end * if is_reversed { 1.0 - skipped } else { skipped });
            self.voices.push(voice);
            self.voices.len() - 1
        });
        self.voices[chosen].speed = cue.speed;
        self.fade_to(chosen, fade, cue.keeps_step, library);
        &self.voices[chosen]
    }

    fn fade_to(&mut self, chosen: usize, fade: f32, keeps_step: bool, library: Library) {
        if !self.has_chosen(chosen) {
            // A voice that already shows cannot be moved without a jump.
            let heaviest = self.voices.iter().max_by(|a, b| a.weight.value.total_cmp(&b.weight.value));
            if let Some(leader) = heaviest.filter(|leader| keeps_step && leader.weight.value > 0.0).copied()
                && let voice = &mut self.voices[chosen]
                && voice.weight.value == 0.0
            {
                voice.clock.join(matching_time(&leader, voice.clip(), library).min(voice.end));
            }
            // All must arrive together, or the rest pose would show through in between.
            for voice in &mut self.voices {
                voice.weight.seconds_left = fade;
            }
            self.set_keeping_step(keeps_step.then_some(chosen));
        }
        self.fade_voices(fade, |index, _| Some(f32::from(index == chosen)));
    }

    /// Whether this voice is on its way to full weight, and all others to none.
    fn has_chosen(&self, chosen: usize) -> bool {
        self.voices.iter().enumerate().all(|(index, voice)| voice.weight.target == f32::from(index == chosen))
    }

    fn set_keeping_step(&mut self, chosen: Option<usize>) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            voice.keeps_step = chosen == Some(index);
        }
    }

    /// Fades out `clip`, or with `None` every clip.
    pub fn stop(&mut self, clip: Option<usize>, fade: f32) {
        self.fade_voices(fade, |_, voice| clip.is_none_or(|clip| clip == voice.clip()).then_some(0.0));
    }

    /// Fades each voice to the weight that `target` gives for it, if any.
    fn fade_voices(&mut self, fade: f32, target: impl Fn(usize, &Voice) -> Option<f32>) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            if let Some(target) = target(index, voice) {
                voice.weight.go_to(target, fade);
            }
        }
    }

    /// The index of a voice of `clip` that can go on, or else of a new one.
    fn voice_to_play(&mut self, clip: usize, library: Library) -> usize {
        self.voices.retain(|voice| voice.is_alive() || voice.sweep.moved);
        let mut demand = Demand::default();
        if let Some(index) = self.newest(clip) {
            let voice = &mut self.voices[index];
            if voice.can_go_on() {
                voice.demand = voice.demand.renewed();
                return index;
            }
            // A clip that is over within one update is only ever asked for once it has ended.
            demand = Demand::asked(voice.is_wanted() && voice.demand.updates_since_asked() == 1);
        }
        self.voices.push(Voice::new(clip, demand, library));
        self.voices.len() - 1
    }

    /// Whether time changes no weight in it.
    pub fn is_settled(&self) -> bool {
        self.voices.iter().all(Voice::is_settled)
    }

    /// The index of the latest voice of `clip`.
    pub fn newest(&self, clip: usize) -> Option<usize> {
        self.voices.iter().rposition(|voice| voice.clip() == clip && voice.is_alive())
    }

    /// The library is put together only where it is needed.
    #[inline(always)]
    pub fn advance<'a>(&mut self, seconds: f32, speed: f32, library: impl Fn() -> Library<'a>) {
        // Most play one clip, which has no others to keep step or share its weight with.
        if let [voice] = &mut self.voices[..]
            && voice.coast(seconds, speed, library()).is_some()
        {
            return;
        }
        self.advance_all(seconds, speed, library());
    }

    #[inline(never)]
    fn advance_all(&mut self, seconds: f32, speed: f32, library: Library) {
        if !self.voices.iter().all(Voice::is_alive) {
            self.voices.retain(|voice| voice.is_alive());
        }
        let integral: f32 = match self.voices.len() > 1 && self.voices.iter().any(|voice| voice.keeps_step) {
            true => self.advance_in_step(seconds, speed, library),
            false => {
                let mut integral = 0.0;
                for voice in &mut self.voices {
                    integral += voice.advance(seconds, speed, library);
                }
                integral
            }
        };

        // Mean weights are normalised as the weights are: scaled down where they sum to more than one.
        if integral > seconds {
            for voice in self.voices.iter_mut() {
                voice.mean_weight *= seconds / integral;
            }
        }
    }

    #[inline(never)]
    fn advance_in_step(&mut self, seconds: f32, speed: f32, library: Library) -> f32 {
        let pace = SharedPace::new(&self.voices, library);
        self.voices.iter_mut().map(|voice| voice.advance(seconds, speed * pace.factor(voice, library), library)).sum()
    }

    #[inline(always)]
    fn total(&self) -> f32 {
        match &self.voices[..] {
            [voice] => voice.weight.value,
            voices => voices.iter().map(|voice| voice.weight.value).sum(),
        }
    }

    /// Whether the weights sum to more than one, which a crossfade's never do. Only then can properties differ in how
    /// they are normalised.
    #[inline(always)]
    pub fn is_overfull(&self) -> bool {
        self.total() > 1.0 + OVERFULL_SLACK
    }

    /// The factor that normalises the voices' weights, and the weight that they leave to the rest pose.
    #[inline(always)]
    pub fn balance(&self) -> (f32, f32) {
        let total = self.total();
        if leaves_nothing(total) { (total.recip(), 0.0) } else { (1.0, 1.0 - total) }
    }

    /// The normalised weight of all voices of `clip`.
    pub fn weight_of(&self, clip: usize) -> f32 {
        let voices = self.voices.iter().filter(|voice| voice.clip() == clip);
        voices.fold(0.0, |total, voice| total + voice.weight.value) * self.balance().0
    }

    /// A voice's weight once it is [balanced](Self::balance), or as it is in an [overfull](Self::is_overfull) mixer.
    #[inline(always)]
    fn share_of(&self) -> impl Fn(&Voice) -> f32 {
        let scale = if self.is_overfull() { 1.0 } else { self.balance().0 };
        // A product with the reciprocal need not come to one.
        let is_full = self.full_voice().is_some();
        move |voice| if is_full { 1.0 } else { voice.weight.value * scale }
    }

    #[inline(always)]
    fn only_voice(&self) -> Option<&Voice> {
        if self.voices.len() == 1 { self.voices.first() } else { None }
    }

    /// Its only voice, if that leaves no weight to the rest pose.
    #[inline(always)]
    pub fn full_voice(&self) -> Option<&Voice> {
        self.only_voice().filter(|voice| leaves_nothing(voice.weight.value))
    }

    /// Its only voice, if that plays one of a rig's so many clips, with its [balanced](Self::balance) weight.
    #[inline(always)]
    pub fn lone_voice(&self, clip_count: usize) -> Option<(&Voice, f32)> {
        let voice = self.only_voice().filter(|voice| voice.clip() < clip_count)?;
        Some((voice, if leaves_nothing(voice.weight.value) { 1.0 } else { voice.weight.value }))
    }

    /// Calls `visit` with the index, the time and the weight of each of the rig's clips that counts.
    ///
    /// The weights are [balanced](Self::balance), but those of an [overfull](Self::is_overfull) mixer are left as they
    /// are, to be scaled down value by value.
    #[inline(always)]
    pub fn visit_clips(&self, library: Library, visit: impl FnMut(usize, f32, f32)) {
        self.visit_clips_at(library, |voice| voice.clock.time, visit);
    }

    /// As [`visit_clips`](Self::visit_clips), with each voice at the time that `time_of` gives.
    #[inline(always)]
    pub fn visit_clips_at(
        &self,
        library: Library,
        time_of: impl Fn(&Voice) -> f32,
        mut visit: impl FnMut(usize, f32, f32),
    ) {
        let share_of = self.share_of();
        for voice in &self.voices {
            voice.visit_clips(library, time_of(voice), share_of(voice), &mut visit);
        }
    }

    /// A margin for any blend of its clips, from the one of each that `pick` takes.
    #[inline(always)]
    pub fn margin(&self, library: Library, pick: impl Fn(&ClipMargins) -> Margin) -> Margin {
        let clips = &library.rig.data.clips[..];
        if let Some((voice, _)) = self.lone_voice(clips.len()) {
            return pick(&clips[voice.clip()].margins);
        }
        let is_overfull = self.is_overfull();
        let mut total = Margin::NONE;
        for voice in &self.voices {
            library.visit_blended(voice.clip(), |clip, _, _| {
                let own = pick(&clips[clip].margins);
                total = if is_overfull { total.plus(own) } else { total.or(own) };
            });
        }
        total
    }
}
