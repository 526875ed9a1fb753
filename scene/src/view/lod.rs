//! Picks a level of detail by screen size.

use glam::Vec4;

/// How a view picks levels of detail. A *screen size* is a bounding sphere's diameter over the picture's height.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LodSettings {
    /// Each step of 1 treats instances as half their screen size, so positive is coarser.
    pub bias: f32,
    /// Draws every instance at this level, or its last. An instance's own forced level wins.
    pub forced_level: Option<usize>,
    /// How far, as a share of a level's screen size, an instance must pass that size to change level. It keeps an
    /// instance at a boundary from flickering.
    pub hysteresis: f32,
    /// Nothing is drawn below this screen size. The bias does not apply to it.
    pub min_screen_size: f32,
    /// How many frames a change of level takes, for materials that dither it.
    pub transition_frames: u16,
}

impl Default for LodSettings {
    fn default() -> Self {
        Self { bias: 0.0, forced_level: None, hysteresis: 0.1, min_screen_size: 0.0, transition_frames: 16 }
    }
}

/// A model's levels.
#[derive(Clone, Copy)]
pub(super) struct Levels<'a> {
    pub last: u16,
    /// The falling sizes below which levels one to `last` are used, padded with zeros.
    pub screen_sizes: &'a [Vec4],
}

impl Levels<'_> {
    /// The `screen_sizes` for levels up to `last`.
    pub fn pack(last: u16, used_below: impl Fn(usize) -> f32) -> impl Iterator<Item = Vec4> {
        let padded = move |level: usize| if level <= last.into() { used_below(level) } else { 0.0 };
        (1..=usize::from(last)).step_by(4).map(move |first| Vec4::from_array([0, 1, 2, 3].map(|next| padded(first + next))))
    }

    /// The level for `size`, staying at `current` while `size` is within `hysteresis` of its range.
    #[inline(always)]
    pub fn pick(self, size: f32, current: Option<u16>, hysteresis: f32) -> u16 {
        // Counting takes no branch, and neighbours in a scene are often at different levels.
        let (level, slack) = current.map_or((0, 0.0), |level| (u32::from(level), hysteresis));
        let (mut finest, mut coarsest) = (0, 0);
        for &sizes in self.screen_sizes {
            let passed = |factor: f32| Vec4::splat(size).cmplt(sizes * factor).bitmask().trailing_ones();
            (finest, coarsest) = (finest + passed(1.0 - slack), coarsest + passed(1.0 + slack));
        }
        level.max(finest).min(coarsest).min(self.last.into()) as u16
    }
}

/// What a view remembers of one instance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LodState {
    /// The instance's generation and the frame that last drew it, which tell whether the rest applies.
    pub generation: u32,
    pub frame: u32,
    pub level: u16,
    pub previous_level: u16,
    pub frames_left: u16,
}

impl LodState {
    /// Moves one frame toward `level`.
    #[inline]
    pub fn approach(&mut self, level: u16, transition_frames: u16) {
        if level != self.level {
            // Turning back in mid-transition retraces it.
            let done = if level == self.previous_level { self.frames_left } else { 0 };
            self.frames_left = transition_frames.saturating_sub(done);
            (self.previous_level, self.level) = (self.level, level);
        }
        self.frames_left = self.frames_left.min(transition_frames).saturating_sub(1);
    }
}
