//! Names a layer, for the animator that has it and for the events that come from it.

/// Names one of an animator's layers. They count up from the base, and a later one lies over an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct LayerId(usize);

impl LayerId {
    /// The layer that every animator has, and that its own `play`, `crossfade` and `start` use.
    pub const BASE: Self = Self(0);

    /// The id with this index.
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    /// How many layers lie below it.
    pub const fn index(self) -> usize {
        self.0
    }
}
