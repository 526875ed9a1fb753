//! Shares a large crowd's frame among rayon's threads.

mod advance;
mod evaluate;

pub(super) use advance::Leftovers;

use super::Animators;

impl Animators {
    /// Whether [`advance`](Self::advance) and [`evaluate`](Self::evaluate) share a large crowd among the threads of the
    /// current rayon pool, as they do by default. The results are the same either way, but handing out work lets rayon
    /// allocate now and then.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.stays_on_one_thread = !parallel;
    }

    fn may_use_threads(&self) -> bool {
        !self.stays_on_one_thread && rayon::current_num_threads() > 1
    }
}
