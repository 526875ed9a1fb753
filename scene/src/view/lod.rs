//! How a view picks levels of detail, and how an instance passes from one to the next.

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

/// The factor on screen sizes that a [bias](LodSettings::bias) comes to.
#[inline]
pub(super) fn bias_factor(bias: f32) -> f32 {
    (-bias).exp2()
}

/// A change of level, which takes some frames.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Transition {
    pub previous_level: u16,
    pub frames_left: u16,
}

impl Transition {
    /// Moves on by a frame, in which the level goes `from` one `to` another, or stays.
    #[inline]
    pub fn step(&mut self, from: u16, to: u16, transition_frames: u16) {
        if to != from {
            // Turning back in mid-transition retraces it.
            let done = if to == self.previous_level { self.frames_left } else { 0 };
            *self = Self { previous_level: from, frames_left: transition_frames.saturating_sub(done) };
        }
        self.frames_left = self.frames_left.min(transition_frames).saturating_sub(1);
    }

    /// How far it has come, from 0 to 1.
    #[inline]
    pub fn progress(&self, transition_frames: u16) -> f32 {
        1.0 - f32::from(self.frames_left) / f32::from(transition_frames.max(1))
    }
}
