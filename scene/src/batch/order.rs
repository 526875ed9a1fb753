//! The order in which a view's runs are drawn: by key, then by section, then as they were listed.

use rustc_hash::FxHashMap;

use super::group::Section;
use super::run::{BatchKey, Run};

#[derive(Debug, Default)]
pub(super) struct Order {
    /// The rank of its key, the section and the index of each run, sorted.
    entries: Vec<(u32, Section, u32)>,
    /// The key and the section of each run that `entries` were made for.
    made_for: Vec<(BatchKey, Section)>,
    /// Numbers the keys as they are met.
    numbers: FxHashMap<BatchKey, u32>,
    sorted_keys: Vec<(BatchKey, u32)>,
    /// For each key's number, its position among the sorted.
    ranks: Vec<u32>,
}

impl Order {
    /// Most frames draw other instances than the last, but the same kinds of them, and so keep its order.
    pub fn update(&mut self, runs: &[(Run, Section)]) {
        let kinds = runs.iter().map(|(run, section)| (run.key, *section));
        if !kinds.clone().eq(self.made_for.iter().copied()) {
            self.made_for.clear();
            self.made_for.extend(kinds);
            self.sort();
        }
    }

    /// Keys are wide and few, so they are ranked first, and the runs are sorted by those ranks.
    fn sort(&mut self) {
        self.numbers.clear();
        self.entries.clear();
        for (index, &(key, section)) in (0..).zip(&self.made_for) {
            let next = self.numbers.len() as u32;
            self.entries.push((*self.numbers.entry(key).or_insert(next), section, index));
        }

        self.sorted_keys.clear();
        self.sorted_keys.extend(self.numbers.iter().map(|(&key, &number)| (key, number)));
        self.sorted_keys.sort_unstable();
        self.ranks.resize(self.sorted_keys.len(), 0);
        for (rank, &(_, number)) in (0..).zip(&self.sorted_keys) {
            self.ranks[number as usize] = rank;
        }

        for (number, ..) in &mut self.entries {
            *number = self.ranks[*number as usize];
        }
        self.entries.sort_unstable();
    }

    /// Each key, with the indices of its runs.
    pub fn by_key(&self) -> impl Iterator<Item = (&BatchKey, impl Iterator<Item = usize>)> {
        let alike = self.entries.chunk_by(|a, b| a.0 == b.0).map(|alike| alike.iter().map(|entry| entry.2 as usize));
        self.sorted_keys.iter().map(|(key, _)| key).zip(alike)
    }

    /// The index of each run.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| entry.2 as usize)
    }
}
