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

/// Visits the [slots](slots_of) of `masks`, each with one to fetch: that of a few turns later, or near the end any other.
///
/// A CPU waits when it is asked for much memory at once. Spread among the work, the asking is nearly free.
#[inline(always)]
pub(crate) fn visit_looking_ahead(masks: impl Iterator<Item = u64>, mut visit: impl FnMut(usize, usize)) {
    const AHEAD: usize = 24;
    const ROUND: usize = 256;

    let mut slots = [0_u32; ROUND + BLOCK + AHEAD];
    let mut len = 0;
    let mut blocks = masks.enumerate();
    loop {
        // List a round of slots first, so that the work has no branch on where a block ends.
        while len < ROUND
            && let Some((block, mask)) = blocks.next()
        {
            for lane in lanes(mask) {
                slots[len] = (block * BLOCK + lane) as u32;
                len += 1;
            }
        }

        // The last few wait for the next round, if there is one.
        let is_last = len < ROUND;
        let due = if is_last { len } else { len - AHEAD };
        for (&slot, &later) in slots[..due].iter().zip(&slots[AHEAD..]) {
            visit(slot as usize, later as usize);
        }
        if is_last {
            return;
        }
        slots.copy_within(due..len, 0);
        len = AHEAD;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slot_is_visited_once_wherever_a_round_ends() {
        for mask in [0, 1 << 63, 0x8421_0000_00f0_1001, u64::MAX] {
            for blocks in (0..70).chain(250..260) {
                let masks = vec![mask; blocks];
                let mut visited = Vec::new();
                visit_looking_ahead(masks.iter().copied(), |slot, _| visited.push(slot));
                assert_eq!(visited, slots_of(&masks).collect::<Vec<_>>(), "{blocks} blocks of {mask:#x}");
            }
        }
    }
}
