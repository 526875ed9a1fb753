//! The instances of every group, gathered in scene order and then sorted by group.

use std::ops::Range;

use rigwork_scene::internal::prefetch;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    /// Its instance data, in the group's window.
    pub(super) record: u32,
    /// Its index in the scene.
    pub(super) instance: u32,
}

#[derive(Debug, Default)]
pub(super) struct Members {
    /// Each with its group.
    pub(super) unsorted: Vec<(u32, Member)>,
    pub(super) sorted: Vec<Member>,
    /// For each group, its count and then its next place.
    next: Vec<u32>,
}

impl Members {
    /// A counting sort, which keeps each group's members in scene order. Sets each group's range of `sorted`.
    pub(super) fn sort<'a>(&mut self, ranges: impl ExactSizeIterator<Item = &'a mut Range<u32>>) {
        self.next.clear();
        self.next.resize(ranges.len(), 0);
        self.unsorted.iter().for_each(|&(group, _)| self.next[group as usize] += 1);
        let mut start = 0;
        for (range, next) in ranges.zip(&mut self.next) {
            *range = start..start + *next;
            (*next, start) = (start, range.end);
        }
        self.sorted.resize(self.unsorted.len(), Member::default());
        prefetch(self.sorted.as_slice());
        for &(group, member) in &self.unsorted {
            let next = &mut self.next[group as usize];
            self.sorted[*next as usize] = member;
            *next += 1;
        }
    }
}
