//! Lets animators that were set up alike, each by calls of its own, hold one copy of the result.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The values that were offered last, most recently used first. It keeps none of them alive.
#[derive(Debug, Default)]
pub(crate) struct Shared(Mutex<VecDeque<Weak<dyn Any + Send + Sync>>>);

impl Shared {
    /// More kinds of character than a game spawns in turns, and few enough to search one by one.
    const MOST_KEPT: usize = 64;

    /// An equal value that is in use, or else `value` itself.
    pub fn share<T: PartialEq + Send + Sync + 'static>(&self, value: Arc<T>) -> Arc<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|weak| weak.strong_count() > 0);
        let equal = known.iter().enumerate().find_map(|(index, weak)| {
            Some((index, weak.upgrade()?.downcast::<T>().ok().filter(|other| *other == value)?))
        });

        // Move the value to the front. For a new one, the oldest of a full list makes room.
        let (stale, shared) = equal.unwrap_or((Self::MOST_KEPT, value));
        known.remove(stale);
        known.push_front(Arc::downgrade(&shared) as Weak<dyn Any + Send + Sync>);
        shared
    }
}
