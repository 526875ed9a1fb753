//! Which slots of a scene changed in each of its last few revisions.
//!
//! Whatever keeps something for each instance, as a view keeps its level and a buffer its record, remembers the
//! revision that it last saw and asks what has changed since. A revision is a [`Stamp`], so one of another scene, or of
//! a clone that went its own way, is never taken for an ancestor.

use std::ops::BitOr;

use crate::Stamp;

/// Twice the most frames that a renderer keeps in flight. To a reader that is further behind, everything has changed.
const DEPTH: usize = 16;

/// What happened to the slots of one block. Each mask has a bit for each slot.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Changes {
    /// Anything about them may differ.
    pub touched: u64,
    /// They hold another instance, or one whose level of detail follows other rules.
    pub reshaped: u64,
}

impl Changes {
    const ALL: Self = Self { touched: u64::MAX, reshaped: u64::MAX };
}

impl BitOr for Changes {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { touched: self.touched | other.touched, reshaped: self.reshaped | other.reshaped }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct History {
    revision: Stamp,
    /// A ring of steps. Each has the revision that it led away from, and the changes of every block.
    steps: [(Option<Stamp>, Vec<Changes>); DEPTH],
    newest: usize,
}

impl History {
    pub fn new() -> Self {
        Self { revision: Stamp::fresh(), steps: Default::default(), newest: 0 }
    }

    pub fn revision(&self) -> Stamp {
        self.revision
    }

    /// Starts a new revision, which differs from the last by `changes`.
    pub fn record(&mut self, changes: &[Changes]) {
        // All steps grow together, so that the frames after this one allocate nothing.
        for (_, blocks) in &mut self.steps {
            blocks.resize(changes.len(), Changes::default());
        }

        // Overwrite the oldest step.
        self.newest = (self.newest + 1) % DEPTH;
        let (from, blocks) = &mut self.steps[self.newest];
        *from = Some(std::mem::replace(&mut self.revision, Stamp::fresh()));
        blocks.copy_from_slice(changes);
    }

    /// Gives, for the index of a block, what has changed in it since `revision`.
    pub fn since(&self, revision: Option<Stamp>) -> impl Fn(usize) -> Changes {
        // Count the steps back to `revision`. `None` if it is unknown, or has left the ring.
        let step = |age: usize| &self.steps[(self.newest + DEPTH - age) % DEPTH];
        let steps_behind = match revision {
            None => None,
            Some(revision) if revision == self.revision => Some(0),
            Some(_) => (0..DEPTH).find(|&age| step(age).0 == revision).map(|age| age + 1),
        };

        // A block's changes are those of all these steps together.
        move |block| match steps_behind {
            Some(count) => (0..count).fold(Changes::default(), |all, age| all | step(age).1[block]),
            None => Changes::ALL,
        }
    }
}
