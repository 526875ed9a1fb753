//! Picks a level of detail by screen size.

use glam::Vec4;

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

/// A model's levels, by the falling screen sizes below which each is used.
#[derive(Debug, Clone)]
pub(super) struct Levels {
    /// Those of levels one to four, padded with zeros.
    screen_sizes: Vec4,
    /// Where those of any further levels start in a shared list.
    more: usize,
    pub last: u16,
}

const INLINE_LEVELS: usize = 4;

impl Levels {
    pub fn new(count: usize, assets: &Assets, more_screen_sizes: &mut Vec<f32>) -> Self {
        let last = u16::try_from(count - 1).unwrap_or(u16::MAX);
        let padded = |index: usize| if index < last.into() { assets.lod_screen_size(index + 1) } else { 0.0 };
        let more = more_screen_sizes.len();
        more_screen_sizes.extend((INLINE_LEVELS..last.into()).map(padded));
        Self { screen_sizes: Vec4::from_array(std::array::from_fn(padded)), more, last }
    }

    /// The level for `size`, when each level's size is multiplied by `factor`.
    #[inline(always)]
    fn level(&self, size: f32, factor: f32, more_screen_sizes: &[f32]) -> u16 {
        // Counting takes no branch, and neighbours in a scene are often at different levels.
        let mut level = Vec4::splat(size).cmplt(self.screen_sizes * factor).bitmask().trailing_ones() as usize;
        if usize::from(self.last) > INLINE_LEVELS {
            let more = &more_screen_sizes[self.more..][..usize::from(self.last) - INLINE_LEVELS];
            level += more.iter().filter(|&&used_below| size < used_below * factor).count();
        }
        level as u16
    }

    /// The level for `size`, staying at `current` while `size` is within `hysteresis` of its range.
    #[inline(always)]
    pub fn pick(&self, size: f32, current: u16, hysteresis: f32, more_screen_sizes: &[f32]) -> u16 {
        let finest = self.level(size, 1.0 - hysteresis, more_screen_sizes);
        current.max(finest).min(self.level(size, 1.0 + hysteresis, more_screen_sizes)).min(self.last)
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
