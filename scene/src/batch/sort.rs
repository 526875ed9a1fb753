//! Keeps slots sorted by bucket from frame to frame.
//!
//! There is a bucket for each section and class. Few slots change theirs in a frame, even as the camera moves, so the
//! last frame's order is mended. When many do, a counting sort makes it afresh.

use crate::mask::{BLOCK, lanes};
use crate::prefetch::prefetch_far;

/// The sections, in their order.
pub(super) const SECTIONS: usize = 3;

/// Mending costs about this many times more for each change than sorting does for each slot.
const SLOTS_A_CHANGE: usize = 32;

/// What decides the buckets of one block's slots.
#[derive(Debug, Clone, Copy)]
pub(super) struct BlockKeys<'a> {
    /// The slots in each section. None is in two, and one that is in none is left out.
    pub sections: [u64; SECTIONS],
    pub classes: &'a [u32; BLOCK],
}

/// A slot that enters or leaves a bucket. Their order is that of the sorted slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    bucket: usize,
    slot: u32,
    enters: bool,
}

#[derive(Debug, Default)]
pub(super) struct Sorted {
    /// By bucket, and rising within each. The caller may add to them, and that is dropped by the next update.
    pub slots: Vec<u32>,
    /// Where each bucket ends.
    ends: Vec<u32>,
    /// The keys that it is sorted by.
    sections: Vec<[u64; SECTIONS]>,
    classes: Vec<[u32; BLOCK]>,
    changes: Vec<Change>,
    mended: Vec<u32>,
}

impl Sorted {
    /// Where the buckets of one section end, by class.
    pub fn ends(&self, section: usize) -> &[u32] {
        &self.ends[section * self.class_count()..][..self.class_count()]
    }

    fn class_count(&self) -> usize {
        self.ends.len() / SECTIONS
    }

    pub fn update<'a>(&mut self, class_count: usize, blocks: impl ExactSizeIterator<Item = BlockKeys<'a>>) {
        let can_mend = class_count == self.class_count() && blocks.len() >= self.sections.len();
        self.sections.resize(blocks.len(), [0; SECTIONS]);
        self.classes.resize(blocks.len(), [0; BLOCK]);

        // Take all the memory now, so that a later frame takes none.
        let most_changes = blocks.len() * BLOCK / SLOTS_A_CHANGE;
        self.changes.clear();
        self.changes.reserve(most_changes + 2 * BLOCK);
        self.mended.clear();
        self.mended.reserve_exact(self.slots.capacity().max(blocks.len() * BLOCK));
        self.slots.reserve_exact(self.mended.capacity() - self.slots.len());

        for (block, keys) in blocks.enumerate() {
            if keys.sections != self.sections[block] || *keys.classes != self.classes[block] {
                if can_mend && self.changes.len() <= most_changes {
                    self.list_changes(block, keys);
                }
                self.sections[block] = keys.sections;
                self.classes[block] = *keys.classes;
            }
        }
        if can_mend && self.changes.len() <= most_changes { self.mend() } else { self.sort(class_count) }
    }

    fn list_changes(&mut self, block: usize, keys: BlockKeys) {
        let known = &self.classes[block];
        let same_class = (0..BLOCK).fold(0, |same, lane| same | u64::from(known[lane] == keys.classes[lane]) << lane);
        for (section, (before, now)) in self.sections[block].into_iter().zip(keys.sections).enumerate() {
            let first_bucket = section * self.class_count();
            let staying = before & now & same_class;
            for (mask, classes, enters) in [(before, known, false), (now, keys.classes, true)] {
                self.changes.extend(lanes(mask & !staying).map(|lane| Change {
                    bucket: first_bucket + classes[lane] as usize,
                    slot: (block * BLOCK + lane) as u32,
                    enters,
                }));
            }
        }
    }

    /// Copies the stretches between the changes.
    fn mend(&mut self) {
        let Self { slots, ends, changes, mended, .. } = self;
        slots.truncate(ends.last().map_or(0, |&end| end as usize));
        if changes.is_empty() {
            return;
        }
        changes.sort_unstable();
        let mut changes = changes.iter().peekable();
        let mut copied = 0;
        let mut start = 0;
        for (bucket, end) in ends.iter_mut().enumerate() {
            let old = start..*end as usize;
            while let Some(change) = changes.next_if(|change| change.bucket == bucket) {
                let at = old.start + slots[old.clone()].partition_point(|&slot| slot < change.slot);
                mended.extend_from_slice(&slots[copied..at]);
                mended.extend(change.enters.then_some(change.slot));
                copied = at + usize::from(!change.enters);
            }
            *end = (mended.len() + old.end - copied) as u32;
            start = old.end;
        }
        mended.extend_from_slice(&slots[copied..]);
        std::mem::swap(slots, mended);
    }

    #[inline(never)]
    fn sort(&mut self, class_count: usize) {
        let Self { slots, ends, sections, classes, .. } = self;
        ends.clear();
        ends.resize(class_count * SECTIONS, 0);

        // Count the slots of each bucket, and turn the counts into positions.
        visit(sections, classes, ends, |_, count| *count += 1);
        let mut total = 0;
        for bucket in ends.iter_mut() {
            total += std::mem::replace(bucket, total);
        }

        // Put each where it belongs, which takes each position to its bucket's end.
        slots.resize(total as usize, 0);
        let slots = slots.as_mut_slice();
        prefetch_far(slots);
        visit(sections, classes, ends, |slot, next| {
            slots[*next as usize] = slot as u32;
            *next += 1;
        });
    }
}

/// Calls `visit` with each slot that is in a section, and with its bucket.
#[inline(always)]
fn visit(
    sections: &[[u64; SECTIONS]],
    classes: &[[u32; BLOCK]],
    buckets: &mut [u32],
    mut visit: impl FnMut(usize, &mut u32),
) {
    let class_count = buckets.len() / SECTIONS;
    for (block, (sections, classes)) in sections.iter().zip(classes).enumerate() {
        for (section, &mask) in sections.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
            let buckets = &mut buckets[section * class_count..];
            for lane in lanes(mask) {
                visit(block * BLOCK + lane, &mut buckets[classes[lane] as usize]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CLASSES: usize = 5;

    /// A slot, its section or none, and its class.
    fn edits(most: usize) -> impl Strategy<Value = Vec<(usize, usize, u32)>> {
        prop::collection::vec((0..8 * BLOCK, 0..=SECTIONS, 0..CLASSES as u32), 0..most)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn mending_and_sorting_both_give_the_order_of_the_keys(
            frames in prop::collection::vec((prop_oneof![4 => edits(8), 1 => edits(600)], 0..20_usize), 1..30),
        ) {
            let mut keys = [(SECTIONS, 0); 8 * BLOCK];
            let mut sorted = Sorted::default();
            for (edits, chance) in frames {
                for (slot, section, class) in edits {
                    keys[slot] = (section, class);
                }
                // Now and then it is another scene, with fewer blocks or more classes.
                let (blocks, class_count) = (8 - usize::from(chance == 0), CLASSES + usize::from(chance == 1));
                let keys = &keys[..blocks * BLOCK];
                let classes: Vec<[u32; BLOCK]> = keys.as_chunks().0.iter().map(|block| block.map(|key| key.1)).collect();
                let mask = |block: usize, section| {
                    (0..BLOCK).fold(0, |mask, lane| mask | u64::from(keys[block * BLOCK + lane].0 == section) << lane)
                };
                sorted.update(
                    class_count,
                    classes.iter().enumerate().map(|(block, classes)| BlockKeys { sections: [0, 1, 2].map(|section| mask(block, section)), classes }),
                );

                let mut want: Vec<u32> = (0..).zip(keys).filter(|(_, key)| key.0 < SECTIONS).map(|(slot, _)| slot).collect();
                want.sort_by_key(|&slot| keys[slot as usize]);
                prop_assert_eq!(&sorted.slots, &want);
                for section in 0..SECTIONS {
                    for (class, &end) in (0..).zip(sorted.ends(section)) {
                        prop_assert_eq!(end as usize, keys.iter().filter(|&&key| key <= (section, class)).count());
                    }
                }
                sorted.slots.push(u32::MAX);
            }
        }
    }
}
