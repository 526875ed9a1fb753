//! Identities for caches.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of one object. An edit gives the object another stamp, and no stamp names two states in a process,
/// so equal stamps mean equal content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Stamp(u64);

impl Stamp {
    #[inline]
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The stamp as a number, which is never zero.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0
    }
}
