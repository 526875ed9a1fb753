//! Sets of slots, as one bit for each slot of a block.
//!
//! Whether an instance is seen, or has changed, is too random for a CPU to predict. So such things are first gathered
//! in masks, and then only the set bits are visited.
//!
//! A *slot* is the room for one instance in a scene, and a *block* is 64 consecutive slots.

/// The slots in a block.
pub(crate) const BLOCK: usize = u64::BITS as usize;

/// The positions of the set bits, rising. The position of a slot in its block is its *lane*.
#[inline(always)]
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        // The remainder changes nothing, and spares the bounds checks of those who index by it.
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % BLOCK)?;

        // Clear the lowest set bit.
        mask &= mask - 1;
        Some(lane)
    })
}

/// Visits the [`lanes`] of `mask`, and between them calls `fetch` with each of `later`, and perhaps with lane zero.
///
/// A CPU waits when it is asked for much memory at once. Spread among the work, the asking is nearly free.
#[inline(always)]
pub(crate) fn visit_while_fetching(mask: u64, mut later: u64, fetch: impl Fn(usize), mut visit: impl FnMut(usize)) {
    for lane in lanes(mask) {
        fetch(later.trailing_zeros() as usize % BLOCK);
        later &= later.wrapping_sub(1);
        visit(lane);
    }
    lanes(later).for_each(fetch);
}

/// The slots that are set in a mask for each block, rising.
#[inline(always)]
pub(crate) fn slots_of(masks: &[u64]) -> impl Iterator<Item = usize> + Clone {
    masks.iter().enumerate().flat_map(|(block, &mask)| lanes(mask).map(move |lane| block * BLOCK + lane))
}

#[inline(always)]
pub(crate) fn has_lane(mask: u64, lane: usize) -> bool {
    (mask >> lane) & 1 != 0
}

#[inline(always)]
pub(crate) fn set_lane(mask: &mut u64, lane: usize, value: bool) {
    *mask = (*mask & !(1 << lane)) | (u64::from(value) << lane);
}
