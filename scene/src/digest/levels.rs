//! The screen sizes at which a shape changes its level of detail.
//!
//! Each level holds over a range of sizes. Hysteresis widens every range at both ends, so that neighbours overlap and
//! an instance on a boundary keeps the level that it has.

use std::ops::Range;
use std::sync::Arc;

use crate::Assets;

/// The levels of detail of one shape.
#[derive(Debug, Clone)]
pub(crate) struct Levels {
    /// The coarsest level.
    pub last: u16,
    /// The model's, which may be fewer than the levels.
    screen_sizes: Arc<[f32]>,
}

impl Levels {
    pub fn new(count: usize, assets: &Assets) -> Self {
        Self { last: u16::try_from(count - 1).unwrap_or(u16::MAX), screen_sizes: Arc::clone(&assets.lod_screen_sizes) }
    }

    /// Whether the model still has the screen sizes that these were made from.
    pub fn hold_for(&self, assets: &Assets) -> bool {
        self.screen_sizes == assets.lod_screen_sizes
    }

    /// The screen sizes at which an instance stays at `level`. `scale` is the bias as a factor: the instance counts as
    /// that many times its size.
    #[inline]
    pub fn range(&self, level: u16, scale: f32, hysteresis: f32) -> Range<f32> {
        let used_below = |level: u16| Assets::screen_size_among(&self.screen_sizes, level.into()) / scale;
        let least = if level < self.last { used_below(level + 1) * (1.0 - hysteresis) } else { f32::NEG_INFINITY };
        let most = if level > 0 { used_below(level) * (1.0 + hysteresis) } else { f32::INFINITY };
        least..most
    }

    /// The level nearest to `current` whose [`range`](Self::range) holds `size`.
    #[inline]
    pub fn pick(&self, size: f32, current: u16, scale: f32, hysteresis: f32) -> u16 {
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
