//! Picks a level of detail by screen size.

use std::ops::Range;
use std::sync::Arc;

use crate::Assets;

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

/// The levels of detail of one shape.
#[derive(Debug, Clone)]
pub(crate) struct Levels {
    pub last: u16,
    /// The model's, which may be fewer than the levels.
    screen_sizes: Arc<[f32]>,
}

impl Levels {
    pub fn new(count: usize, assets: &Assets) -> Self {
        Self { last: u16::try_from(count - 1).unwrap_or(u16::MAX), screen_sizes: Arc::clone(&assets.lod_screen_sizes) }
    }

    pub fn hold_for(&self, assets: &Assets) -> bool {
        self.screen_sizes == assets.lod_screen_sizes
    }

    /// The screen sizes at which an instance stays at `level`, when `scale` times each is what the model is asked.
    #[inline]
    pub(super) fn range(&self, level: u16, scale: f32, hysteresis: f32) -> Range<f32> {
        let used_below = |level: u16| Assets::screen_size_among(&self.screen_sizes, level.into()) / scale;
        let least = if level < self.last { used_below(level + 1) * (1.0 - hysteresis) } else { f32::NEG_INFINITY };
        least..if level > 0 { used_below(level) * (1.0 + hysteresis) } else { f32::INFINITY }
    }

    /// The level nearest to `current` whose [`range`](Self::range) holds `size`.
    #[inline]
    pub(super) fn pick(&self, size: f32, current: u16, scale: f32, hysteresis: f32) -> u16 {
        let mut level = current.min(self.last);
        while size < self.range(level, scale, hysteresis).start {
            level += 1;
        }
        while level > 0 && size >= self.range(level, scale, hysteresis).end {
            level -= 1;
        }
        level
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
