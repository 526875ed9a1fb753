//! AccessorNotes which of the file's indices an edit has given another meaning.
//!
//! Nothing says which table a foreign extension's number points into, so one set serves for all tables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

/// The indices, into any table, that no longer name what they did.
#[derive(Default)]
pub(super) struct Moves {
    /// By index, an index into `reasons`.
    moved: BTreeMap<usize, usize>,
    reasons: Vec<String>,
}

impl Moves {
    pub fn add(&mut self, indices: Range<usize>, reason: impl Display) {
        for index in indices {
            self.moved.entry(index).or_insert(self.reasons.len());
        }
        self.reasons.push(reason.to_string());
    }

    /// Why an extension that holds these numbers may have come to mean something else.
    pub fn objection_to(&self, numbers: &[usize]) -> Option<String> {
        let (number, &reason) = numbers.iter().find_map(|number| self.moved.get_key_value(number))?;
        Some(format!("its number {number} may be an index, and {}", self.reasons[reason]))
    }
}
