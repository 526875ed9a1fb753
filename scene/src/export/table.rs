//! One of the document's arrays, and the JSON that goes in it.

use rigwork_json::{ObjectWriter, Raw, Style, write_object};

/// The compact text of one object.
pub(super) fn object(members: impl FnOnce(&mut ObjectWriter<'_>)) -> String {
    write_object(Style::Compact, members)
}

/// The object `entry` with the members of `label`, which is the text of another object or is empty.
pub(super) fn with_label(mut entry: String, label: &str) -> String {
    if let Some(members) = label.strip_prefix('{').filter(|&members| members != "}") {
        entry.pop();
        entry.extend([",", members]);
    }
    entry
}

/// `None` for a value that glTF assumes anyway.
pub(super) fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

/// Each entry is JSON text. Indices can be held for entries that must have them.
#[derive(Default)]
pub(super) struct Table {
    /// `None` where the index is free.
    entries: Vec<Option<String>>,
    /// No index before this is free.
    first_free: usize,
}

impl Table {
    /// Puts `entry` at the first free index, and returns that.
    pub fn push(&mut self, entry: String) -> usize {
        while self.entries.get(self.first_free).is_some_and(Option::is_some) {
            self.first_free += 1;
        }
        self.set(self.first_free, entry);
        self.first_free
    }

    pub fn set(&mut self, index: usize, entry: String) {
        if index >= self.entries.len() {
            self.entries.resize(index + 1, None);
        }
        self.entries[index] = Some(entry);
    }

    /// Keeps [`push`](Self::push) from an index that will be [`set`](Self::set) later.
    pub fn hold(&mut self, index: usize) {
        self.set(index, String::new());
    }

    /// Puts `entry` at every index that is still free.
    pub fn fill_gaps(&mut self, entry: &str) {
        for held in &mut self.entries {
            held.get_or_insert_with(|| entry.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// glTF allows no empty array.
    pub fn write(&self, parent: &mut ObjectWriter<'_>, key: &str) {
        if !self.is_empty() {
            parent.values(key, self.entries.iter().flatten().map(|entry| Raw(entry)));
        }
    }
}
