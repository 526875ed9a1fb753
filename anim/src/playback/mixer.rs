//! The clips that one layer is playing, and their weights.

use smallvec::SmallVec;

use super::clock::Clock;
use super::{Fade, Library, LoopMode, Travel};
use crate::Sample;
use crate::rig::RigClip;

/// A weight that cannot be seen. Without a floor, fades that keep interrupting each other would never end.
const NEGLIGIBLE: f32 = 1e-5;

/// One run of a clip. A clip that starts again while it fades out has two.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Voice {
    clip: u32,
    pub length: f32,
    pub speed: f32,
    pub clock: Clock,
    pub weight: Fade,
    pub travel: Travel,
    /// Its normalised weight, averaged over `travel`.
    pub mean_weight: f32,
}

impl Voice {
    fn new(clip: usize, library: Library) -> Self {
        let settings = library.settings(clip);
        Self {
            clip: clip as u32,
            length: library.length(clip),
            speed: settings.speed,
            clock: Clock::new(settings.mode),
            weight: Fade::default(),
            travel: Travel::default(),
            mean_weight: 0.0,
        }
    }

    #[inline]
    pub fn clip(&self) -> usize {
        self.clip as usize
    }

    /// Whether it was asked to play, and not yet to stop.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.weight.target > 0.0
    }

    /// A voice that has faded out is kept until the next update, for the events of its last one.
    #[inline]
    pub fn is_alive(&self) -> bool {
        self.is_wanted() || self.weight.value > NEGLIGIBLE
    }

    /// Whether asking for its clip means going on from here, rather than starting afresh.
    fn can_go_on(&self) -> bool {
        self.clock.mode() != LoopMode::Once || self.is_wanted() && !self.clock.is_finished()
    }

    /// Returns the integral of its weight over the step.
    #[inline]
    fn advance(&mut self, seconds: f32, speed: f32) -> f32 {
        let (before, fading) = (self.weight.value, self.weight.seconds_left.min(seconds));
        self.weight.advance(seconds);
        // A clock stops when its weight runs out, so events do not depend on the size of the step.
        let running = if self.is_wanted() { seconds } else { fading };
        self.travel = self.clock.advance(running, speed * self.speed, self.length);
        let after = self.weight.value;
        self.mean_weight = if fading > 0.0 { after + (before - after) * 0.5 * (fading / running) } else { after };
        self.mean_weight * running
    }
}

/// One of the rig's clips at a time and a weight.
#[derive(Clone, Copy)]
pub(crate) struct Share<'a> {
    pub clip: &'a RigClip,
    pub time: f32,
    pub weight: f32,
}

impl<'a> Share<'a> {
    #[inline]
    pub fn sample(self) -> Sample<'a> {
        Sample { clip: &self.clip.prepared, time: self.time, weight: self.weight }
    }
}

/// For each property, the weights of the clips that drive it are scaled down to a sum of one. Below that, the rest pose
/// takes what is left.
#[derive(Debug, Clone, Default)]
pub(crate) struct Mixer {
    /// Room for a fade that interrupts another.
    pub voices: SmallVec<[Voice; 3]>,
}

impl Mixer {
    /// Fades `clip` to `weight` and leaves the others as they are.
    pub fn start(&mut self, clip: usize, weight: f32, fade: f32, library: Library) {
        let chosen = self.voice_to_play(clip, library);
        self.fade_voices(
            fade,
            |index, voice| if index == chosen { Some(weight) } else { (voice.clip() == clip).then_some(0.0) },
        );
    }

    /// Fades `clip` in and all others out.
    pub fn crossfade(&mut self, clip: usize, fade: f32, library: Library) {
        let chosen = self.voice_to_play(clip, library);
        let target = |index: usize| if index == chosen { 1.0 } else { 0.0 };
        if self.voices.iter().enumerate().any(|(index, voice)| voice.weight.target != target(index)) {
            // All must arrive together, or the rest pose would show through in between.
            self.voices.iter_mut().for_each(|voice| voice.weight.seconds_left = fade);
        }
        self.fade_voices(fade, |index, _| Some(target(index)));
    }

    /// Fades out `clip`, or with `None` every clip.
    pub fn stop(&mut self, clip: Option<usize>, fade: f32) {
        self.fade_voices(fade, |_, voice| clip.is_none_or(|clip| clip == voice.clip()).then_some(0.0));
    }

    fn fade_voices(&mut self, fade: f32, target: impl Fn(usize, &Voice) -> Option<f32>) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            if let Some(target) = target(index, voice) {
                voice.weight.go_to(target, fade);
            }
        }
    }

    fn voice_to_play(&mut self, clip: usize, library: Library) -> usize {
        self.voices.retain(|voice| voice.is_alive() || voice.travel.moved);
        self.newest(clip).filter(|&index| self.voices[index].can_go_on()).unwrap_or_else(|| {
            self.voices.push(Voice::new(clip, library));
            self.voices.len() - 1
        })
    }

    /// The index of the latest voice of `clip`.
    pub fn newest(&self, clip: usize) -> Option<usize> {
        self.voices.iter().rposition(|voice| voice.clip() == clip && voice.is_alive())
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32, speed: f32, library: Library) {
        if !self.voices.iter().all(Voice::is_alive) {
            self.voices.retain(|voice| voice.is_alive());
        }
        let advance = |voice: &mut Voice| voice.advance(seconds, speed * library.pace(voice.clip()));
        let integral: f32 = self.voices.iter_mut().map(advance).sum();
        if integral > seconds {
            self.voices.iter_mut().for_each(|voice| voice.mean_weight *= seconds / integral);
        }
    }

    #[inline]
    fn total(&self) -> f32 {
        self.voices.iter().map(|voice| voice.weight.value).sum()
    }

    /// Whether the weights sum to more than one, which a crossfade's never do. Only then can properties differ in how
    /// they are normalised.
    #[inline]
    pub fn is_overfull(&self) -> bool {
        self.total() > 1.0 + 10.0 * NEGLIGIBLE
    }

    /// For one property, the factor on the [`shares`](Self::shares) of the clips that drive it, and on the others'.
    /// Clips that leave it alone must not thin out those that move it.
    pub fn gains(&self, library: Library, drives: impl Fn(&RigClip) -> bool) -> (f32, f32) {
        if !self.is_overfull() || self.shares(library).all(|share| drives(share.clip)) {
            return (1.0, 1.0);
        }
        let driving: f32 = self.shares(library).filter(|share| drives(share.clip)).map(|share| share.weight).sum();
        let gain = self.total().min(1.0 / driving.max(f32::MIN_POSITIVE));
        (gain, (1.0 - gain * driving).max(0.0) / (1.0 - driving).max(NEGLIGIBLE))
    }

    /// The factor that normalises the voices' weights, and the weight that they leave to the rest pose.
    #[inline]
    pub fn balance(&self) -> (f32, f32) {
        let total = self.total();
        if total > 1.0 - NEGLIGIBLE { (total.recip(), 0.0) } else { (1.0, 1.0 - total) }
    }

    /// The normalised weight of all voices of `clip`.
    pub fn weight_of(&self, clip: usize) -> f32 {
        let voices = self.voices.iter().filter(|voice| voice.clip() == clip);
        voices.fold(0.0, |total, voice| total + voice.weight.value) * self.balance().0
    }

    /// The clips that count, then the rest pose. The weights sum to one.
    #[inline]
    pub fn shares<'a>(&'a self, library: Library<'a>) -> impl Iterator<Item = Share<'a>> + Clone {
        let (scale, left) = self.balance();
        let clips = self.voices.iter().flat_map(move |voice| {
            library.members(voice.clip()).map(move |(clip, weight, time_scale)| Share {
                clip,
                time: voice.clock.time * time_scale,
                weight: voice.weight.value * scale * weight,
            })
        });
        let rest = Share { clip: &library.rig.data.rest_clip, time: 0.0, weight: left };
        clips.chain([rest]).filter(|share| share.weight > 0.0)
    }

    /// The greatest [slack](RigClip::slack) among its clips, or their sum when each can have its bones in full.
    #[inline]
    pub fn slack(&self, library: Library) -> f32 {
        let members = self.voices.iter().flat_map(|voice| library.members(voice.clip()));
        let (most, sum) = members.fold((0.0, 0.0), |(most, sum), (clip, ..)| (clip.slack.max(most), clip.slack + sum));
        if self.is_overfull() { sum } else { most }
    }
}
