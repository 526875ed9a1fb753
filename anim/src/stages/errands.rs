//! Memory that later blocks need, fetched a little at a time while this one is worked on.
//!
//! A CPU has room for only a few dozen requests. Made all at once, the others wait or are dropped, and the memory is
//! then idle during the long stages.

use arrayvec::ArrayVec;
use rigwork_scene::internal::{Spot, Upcoming};

use super::Block;
use crate::simd::TILE;

/// How much of the memory for palettes is fetched with each sample.
const PALETTE_BYTES: usize = 256;

#[derive(Debug, Clone, Default)]
pub(super) struct Errands {
    /// The state of characters.
    spots: ArrayVec<Spot, { 8 * TILE }>,
    /// Where palettes will go. The walk fetches what the samples leave.
    pub palettes: Upcoming,
}

impl Errands {
    /// The share of one sample.
    #[inline(always)]
    pub fn run_some(&mut self) {
        if let Some(spot) = self.spots.pop() {
            spot.fetch();
        }
        self.palettes.fetch(PALETTE_BYTES);
    }

    /// For when no sample is left.
    #[inline]
    pub fn fetch_all_spots(&mut self) {
        while let Some(spot) = self.spots.pop() {
            spot.fetch();
        }
    }
}

impl Block {
    /// Has `spot` fetched while the next list is [played](Self::play).
    #[inline(always)]
    pub fn fetch_meanwhile(&mut self, spot: Spot) {
        _ = self.scratch.errands.spots.try_push(spot);
    }
}
