//! One run of a clip: its clock and its weight.

use std::ops::Range;

use super::clock::Clock;
use super::event::can_hand_over;
use super::{Fade, Library, LoopMode, SpaceState, Sweep};

/// A weight that cannot be seen. Without a floor, fades that keep interrupting each other would never end.
pub(super) const NEGLIGIBLE: f32 = 1e-5;

/// A clip that starts again while it fades out has two.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Voice {
    pub(super) clip: u32,
    /// The end of its [span](Self::span).
    pub end: f32,
    pub speed: f32,
    pub clock: Clock,
    pub weight: Fade,
    pub sweep: Sweep,
    /// Its normalised weight, averaged over `sweep`.
    pub mean_weight: f32,
    /// For a blend space, the index of the clip whose markers it fires.
    pub leader: u16,
    pub(super) demand: Demand,
    /// Whether it and the voices that it replaces share one pace.
    pub(super) keeps_step: bool,
}

/// Tells a game that asks for a clip on every frame, and means it to stay, from one that asks for it afresh.
///
/// The top bit says whether the asking has been steady, and the others count the updates since it was last asked.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Demand(pub u8);

impl Demand {
    const STEADY: u8 = 0x80;
    /// A game with a fixed time step makes a few updates in a slow frame.
    const MOST_UPDATES_A_FRAME: u8 = 4;

    pub fn asked(is_steady: bool) -> Self {
        Self(if is_steady { Self::STEADY } else { 0 })
    }

    #[inline]
    pub fn updates_since_asked(self) -> u8 {
        self.0 & !Self::STEADY
    }

    #[inline(always)]
    fn count_update(&mut self) {
        self.0 += u8::from(self.updates_since_asked() < !Self::STEADY);
    }

    fn is_kept_up(self) -> bool {
        self.0 & Self::STEADY != 0 && self.updates_since_asked() <= Self::MOST_UPDATES_A_FRAME
    }

    pub fn renewed(self) -> Self {
        match self.updates_since_asked() {
            0 => self,
            updates => Self::asked(updates <= Self::MOST_UPDATES_A_FRAME),
        }
    }
}

impl Voice {
    pub(super) fn new(clip: usize, demand: Demand, library: Library) -> Self {
        let settings = library.settings(clip);
        Self {
            clip: clip as u32,
            end: settings.span(settings.mode, library.length(clip)).end,
            speed: settings.speed,
            clock: Clock::new(settings.mode),
            weight: Fade::default(),
            sweep: Sweep::default(),
            mean_weight: 0.0,
            leader: 0,
            demand,
            keeps_step: false,
        }
    }

    #[inline]
    pub fn clip(&self) -> usize {
        self.clip as usize
    }

    pub fn set_clip(&mut self, clip: usize) {
        self.clip = clip as u32;
    }

    /// The times between which it turns: its clip's ends, or its loop range.
    pub fn span(&self, library: Library) -> Range<f32> {
        library.span(self.clip(), self.clock.mode())
    }

    /// Takes up a change of its mode or its loop range.
    pub fn fit_span(&mut self, library: Library) {
        self.end = self.span(library).end;
        self.clock.time = self.clock.time.min(self.end);
    }

    /// Whether it was asked to play, and not yet to stop.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.weight.target > 0.0
    }

    /// Whether it plays on at the weight that it has.
    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        // The bits of the weights above zero and up to one lie together.
        self.weight.is_settled() && (1..=1.0_f32.to_bits()).contains(&self.weight.value.to_bits())
    }

    /// Calls `visit` with the index, the time and the weight of each of the rig's clips that it would play at this `time`
    /// and `weight`.
    #[inline(always)]
    pub fn visit_clips(&self, library: Library, time: f32, weight: f32, mut visit: impl FnMut(usize, f32, f32)) {
        library.visit_blended(
            self.clip(),
            #[inline(always)]
            |clip, share, timing| {
                if weight * share > 0.0 {
                    visit(clip, timing.seconds_at(time), weight * share);
                }
            },
        );
    }

    /// A voice that has faded out is kept until the next update, for the events of its last one.
    #[inline]
    pub fn is_alive(&self) -> bool {
        self.is_wanted() || self.weight.value > NEGLIGIBLE
    }

    /// Whether asking for its clip means going on from here, rather than starting afresh.
    pub(super) fn can_go_on(&self) -> bool {
        self.clock.mode() != LoopMode::Once
            || self.is_wanted() && (!self.clock.is_finished() || self.demand.is_kept_up())
    }

    /// How much of its length lies behind it, from 0 to 1, when its animator has this `speed`.
    #[inline]
    pub fn share_played(&self, speed: f32) -> f32 {
        let share = if self.end > 0.0 { self.clock.time / self.end } else { 1.0 };
        if self.clock.heads_forward(speed * self.speed) { share } else { 1.0 - share }
    }

    /// Returns the integral of its weight over the step.
    #[inline(always)]
    pub(super) fn advance(&mut self, seconds: f32, speed: f32, library: Library) -> f32 {
        self.coast(seconds, speed, library).unwrap_or_else(|| self.advance_any_way(seconds, speed, library))
    }

    /// In most updates nothing fades, and nothing happens to the clock but that it moves on.
    #[inline(always)]
    pub(super) fn coast(&mut self, seconds: f32, speed: f32, library: Library) -> Option<f32> {
        if !self.is_settled() {
            return None;
        }
        let rate = match library.space(self.clip()) {
            None => speed * self.speed,
            Some(space) if space.heaviest == self.leader && !space.is_synced() => speed * space.pace * self.speed,
            Some(_) => return None,
        };
        self.sweep = self.clock.coast(seconds, rate, self.end)?;
        self.demand.count_update();
        self.mean_weight = self.weight.value;
        Some(self.mean_weight * seconds)
    }

    #[inline(never)]
    fn advance_any_way(&mut self, seconds: f32, speed: f32, library: Library) -> f32 {
        if seconds > 0.0 {
            self.demand.count_update();
        }

        // Fade first, which tells for how long the clock runs.
        let before = self.weight.value;
        let fading = if self.weight.seconds_left < seconds { self.weight.seconds_left } else { seconds };
        self.weight.advance(seconds);
        // A clock stops when its weight runs out, so events do not depend on the size of the step.
        let running = if self.is_wanted() { seconds } else { fading };
        // Each arm stores its own sweep. One store for both would go through the stack, and wait for it.
        match library.space(self.clip()) {
            None => self.sweep = self.advance_evenly(running, speed * self.speed, library),
            Some(space) => self.advance_space(running, speed * space.pace * self.speed, space, library),
        }

        // The weight went in a straight line while it was fading, and stood still for the rest of the time.
        let after = self.weight.value;
        self.mean_weight = if fading > 0.0 { after + (before - after) * 0.5 * (fading / running) } else { after };
        self.mean_weight * running
    }

    #[inline(always)]
    fn advance_evenly(&mut self, seconds: f32, rate: f32, library: Library) -> Sweep {
        let clip = self.clip();
        let mode = self.clock.mode();
        self.clock.advance(seconds, rate, || library.span(clip, mode).start, self.end)
    }

    #[inline(always)]
    fn advance_space(&mut self, seconds: f32, rate: f32, space: &SpaceState, library: Library) {
        // The heaviest clip takes over the markers as soon as that loses and doubles none.
        if space.heaviest != self.leader {
            let clips = [self.leader, space.heaviest].map(|index| &space.layout.clips[usize::from(index)]);
            if !self.clock.is_under_way() || can_hand_over(clips, self.clock.time, library) {
                self.leader = space.heaviest;
            }
        }
        match space.is_synced() {
            true => self.sweep = self.advance_by_beats(seconds, rate, space, library),
            false => self.sweep = self.advance_evenly(seconds, rate, library),
        }
    }

    /// Beats differ in length, so the clock runs in shares of the cycle's seconds, and is then turned back to a phase.
    #[inline(never)]
    fn advance_by_beats(&mut self, seconds: f32, rate: f32, space: &SpaceState, library: Library) -> Sweep {
        self.clock.choose_start(rate, self.end);
        let phase = self.clock.time;
        let span = self.span(library);
        let [start, end] = [span.start, span.end].map(|phase| space.share_at(phase));
        self.clock.time = space.share_at(phase);
        let mut sweep = self.clock.advance(seconds, rate, || start, end);

        // Rounding must neither take the phase backwards nor stop it short of an end.
        sweep.from = if sweep.forward || !sweep.moved { phase } else { phase.max(span.start) };
        let reached = space.phase_at(self.clock.time).min(span.end);
        sweep.to = match sweep.arrivals {
            _ if !sweep.moved => phase,
            _ if self.clock.time == end => span.end,
            0 if sweep.forward => reached.max(sweep.from),
            0 => reached.min(sweep.from),
            _ => reached.max(span.start),
        };
        self.clock.time = sweep.to;
        sweep
    }
}
