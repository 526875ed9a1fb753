//! What a view remembers of each slot from one frame to the next.

use super::lens::BlockRanges;
use super::lod::{LodSettings, Transition};
use crate::Stamp;
use crate::mask::BLOCK;

/// What a view last saw of the slots of one block. Each mask has a bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sight {
    /// It is in one of the view's layers and is not too small, wherever it stands.
    pub shown: u64,
    /// It is shown, and may be inside the frustum.
    pub in_view: u64,
    /// It goes into the shadow map.
    pub casts: u64,
    /// It is in the middle of a transition.
    pub changing: u64,
}

impl Sight {
    /// Drawn in some pass.
    #[inline]
    pub fn seen(&self) -> u64 {
        self.in_view | self.casts
    }
}

/// The level of detail of one instance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LevelState {
    /// Tells whether this is about the instance that is in the slot now.
    pub generation: u32,
    pub level: u16,
    pub transition: Transition,
}

/// What a view keeps between frames. Each vector has an entry for each block, and counts for the slots that are seen.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    pub sights: Vec<Sight>,
    /// Each slot's class: its shape and level as one number, which grouping sorts by.
    pub classes: Vec<[u32; BLOCK]>,
    /// For each slot, the screen sizes at which it keeps its level.
    pub(super) ranges: Vec<BlockRanges>,
    pub(super) states: Vec<[LevelState; BLOCK]>,
    /// The scene's revision and the settings that all this holds for.
    pub(super) made_for: Option<(Stamp, LodSettings)>,
}

impl Memory {
    pub(super) fn resize(&mut self, block_count: usize) {
        self.sights.resize(block_count, Sight::default());
        self.classes.resize(block_count, [0; BLOCK]);
        self.ranges.resize(block_count, BlockRanges::default());
        self.states.resize(block_count, [LevelState::default(); BLOCK]);
    }
}
