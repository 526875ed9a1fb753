//! Blended parts, which are drawn back to front and batch only with their neighbours in that order.

use super::plan::Run;
use super::{Batch, Item};

#[derive(Debug, Default)]
pub(super) struct Blended {
    /// Each item, with the index of the run that it came from.
    entries: Vec<(Item, u32)>,
    /// Distance above, and the entry's index below as a tie-break that is the same every frame.
    order: Vec<u64>,
}

/// Bits that rise as `depth` falls.
fn farthest_first(depth: f32) -> u32 {
    let bits = depth.to_bits();
    if bits >> 31 == 0 { !bits & (u32::MAX >> 1) } else { bits }
}

impl Blended {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.order.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(super) fn push(&mut self, item: Item, run: u32, depth: f32) {
        self.order.push(u64::from(farthest_first(depth)) << 32 | self.entries.len() as u64);
        self.entries.push((item, run));
    }

    fn in_order(&self) -> impl Iterator<Item = &(Item, u32)> {
        self.order.iter().map(|&sorted| &self.entries[sorted as u32 as usize])
    }

    /// Sorts the entries, and appends their batches, whose items start at `first_item`.
    pub(super) fn batch(&mut self, runs: &[Run], first_item: u32, batches: &mut Vec<Batch>) {
        self.order.sort_unstable();
        for (at, &(_, run)) in (first_item..).zip(self.in_order()) {
            let run = &runs[run as usize];
            let batch = match batches.last_mut() {
                Some(last) if last.blended && last.key == run.key => last,
                _ => batches.push_mut(Batch { blended: true, visible: at..at, ..run.empty_batch() }),
            };
            batch.visible.end += 1;
            run.mark(batch);
        }
    }

    pub(super) fn write(&self, items: &mut [Item]) {
        items.iter_mut().zip(self.in_order()).for_each(|(slot, &(item, _))| *slot = item);
    }
}
