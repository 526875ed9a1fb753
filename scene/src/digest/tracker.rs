//! Notes which slots of a scene were touched, and brings the digest up to date when a frame asks for it.

use std::sync::Arc;

use super::{Changes, Digest};
use crate::mask::BLOCK;
use crate::slots::Slots;

/// Keeps a scene's digest up to date.
#[derive(Debug, Clone)]
pub(crate) struct Tracker {
    /// A frame holds on to this and not to a lock. It is copied only if it must change meanwhile.
    digest: Arc<Digest>,
    /// For each block, what has happened since the digest was made.
    noted: Vec<Changes>,
    /// Scratch memory.
    outdated: Vec<u32>,
}

impl Default for Tracker {
    fn default() -> Self {
        Self { digest: Arc::new(Digest::new()), noted: Vec::new(), outdated: Vec::new() }
    }
}

impl Tracker {
    /// Notes that `slot`, which may be the next new one, has gained an instance.
    pub fn note_added(&mut self, slot: usize) {
        self.noted.resize(self.noted.len().max(slot / BLOCK + 1), Changes::default());
        self.noted[slot / BLOCK].reshaped |= 1 << (slot % BLOCK);
        self.note_touched(slot);
    }

    #[inline]
    pub fn note_touched(&mut self, slot: usize) {
        self.noted[slot / BLOCK].touched |= 1 << (slot % BLOCK);
    }

    pub fn note_all_touched(&mut self) {
        for noted in &mut self.noted {
            noted.touched = u64::MAX;
        }
    }

    /// The digest of `slots` as they are now.
    pub fn digest(&mut self, slots: &Slots) -> Arc<Digest> {
        // A model is edited without its scenes' knowledge, so each shape is asked.
        self.outdated.clear();
        self.outdated.extend(self.digest.shapes.outdated());
        if !self.outdated.is_empty() {
            Arc::make_mut(&mut self.digest).forget_shapes(&self.outdated, &mut self.noted);
        }
        if self.noted.iter().any(|noted| noted.touched != 0) {
            Arc::make_mut(&mut self.digest).read(slots, &mut self.noted);
        }
        Arc::clone(&self.digest)
    }
}
