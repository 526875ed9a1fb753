//! The clips that one layer is playing, and their weights.

use smallvec::SmallVec;

use super::clock::Clock;
use super::event::can_hand_over;
use super::{Fade, Library, LoopMode, Travel};
use crate::rig::{ClipMargins, Margin};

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
    /// For a blend space, the index of the member whose markers it fires.
    pub leader: u16,
    demand: Demand,
}

/// Tells a game that asks for a clip on every frame, and means it to stay, from one that asks for it afresh.
#[derive(Debug, Clone, Copy, Default)]
struct Demand {
    updates_since_asked: u8,
    is_steady: bool,
}

impl Demand {
    /// A game with a fixed time step makes a few updates in a slow frame.
    const MOST_UPDATES_A_FRAME: u8 = 4;

    fn is_kept_up(self) -> bool {
        self.is_steady && self.updates_since_asked <= Self::MOST_UPDATES_A_FRAME
    }

    fn renewed(self) -> Self {
        match self.updates_since_asked {
            0 => self,
            updates => Self { updates_since_asked: 0, is_steady: updates <= Self::MOST_UPDATES_A_FRAME },
        }
    }
}

impl Voice {
    fn new(clip: usize, demand: Demand, library: Library) -> Self {
        let settings = library.settings(clip);
        Self {
            clip: clip as u32,
            length: library.length(clip),
            speed: settings.speed,
            clock: Clock::new(settings.mode),
            weight: Fade::default(),
            travel: Travel::default(),
            mean_weight: 0.0,
            leader: 0,
            demand,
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
        self.clock.mode() != LoopMode::Once
            || self.is_wanted() && (!self.clock.is_finished() || self.demand.is_kept_up())
    }

    /// Returns the integral of its weight over the step.
    #[inline]
    fn advance(&mut self, seconds: f32, speed: f32, library: Library) -> f32 {
        self.demand.updates_since_asked = self.demand.updates_since_asked.saturating_add(u8::from(seconds > 0.0));
        if let Some(space) = library.space(self.clip()).filter(|space| space.heaviest != self.leader) {
            let members = [self.leader, space.heaviest].map(|index| space.members[usize::from(index)]);
            if !self.clock.is_under_way() || can_hand_over(members, self.clock.time, library) {
                self.leader = space.heaviest;
            }
        }

        let (before, fading) = (self.weight.value, self.weight.seconds_left.min(seconds));
        self.weight.advance(seconds);
        // A clock stops when its weight runs out, so events do not depend on the size of the step.
        let running = if self.is_wanted() { seconds } else { fading };
        self.travel = self.clock.advance(running, speed * library.pace(self.clip()) * self.speed, self.length);
        let after = self.weight.value;
        self.mean_weight = if fading > 0.0 { after + (before - after) * 0.5 * (fading / running) } else { after };
        self.mean_weight * running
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
        let mut demand = Demand::default();
        if let Some(index) = self.newest(clip) {
            let voice = &mut self.voices[index];
            if voice.can_go_on() {
                voice.demand = voice.demand.renewed();
                return index;
            }
            // A clip that is over within one update is only ever asked for once it has ended.
            demand.is_steady = voice.is_wanted() && voice.demand.updates_since_asked == 1;
        }
        self.voices.push(Voice::new(clip, demand, library));
        self.voices.len() - 1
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
        let advance = |voice: &mut Voice| voice.advance(seconds, speed, library);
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

    /// Calls `visit` with the index, the time and the weight of each of the rig's clips that counts.
    ///
    /// The weights are [balanced](Self::balance), but those of an [overfull](Self::is_overfull) mixer are left as they
    /// are, to be scaled down value by value.
    #[inline(always)]
    pub fn visit_clips(&self, library: Library, mut visit: impl FnMut(usize, f32, f32)) {
        let scale = if self.is_overfull() { 1.0 } else { self.balance().0 };
        for voice in &self.voices {
            library.visit_members(voice.clip(), |clip, share, seconds| {
                let weight = voice.weight.value * scale * share;
                if weight > 0.0 {
                    visit(clip, voice.clock.time * seconds, weight);
                }
            });
        }
    }

    /// A margin for any blend of its clips, from the one of each that `pick` takes.
    #[inline]
    pub fn margin(&self, library: Library, pick: impl Fn(&ClipMargins) -> Margin) -> Margin {
        let is_overfull = self.is_overfull();
        let mut total = Margin::NONE;
        for voice in &self.voices {
            library.visit_members(voice.clip(), |clip, _, _| {
                let own = pick(&library.rig.data.clips[clip].margins);
                total = if is_overfull { total.plus(own) } else { total.or(own) };
            });
        }
        total
    }
}
