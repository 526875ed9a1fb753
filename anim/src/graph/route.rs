//! Finds the way to a state with the fewest transitions, by a breadth-first search.
//!
//! Only the first transition is kept, and the search is repeated from each state on the way. So a character that is
//! travelling holds no list.

use std::cell::RefCell;

use super::Index;
use super::plan::{Exit, LayerPlan};

#[derive(Default)]
struct Search {
    /// By state: whether its own exits have been followed.
    is_expanded: Vec<bool>,
    /// Leaves, each with the first transition of the way to it.
    queue: Vec<(Index, Option<Index>)>,
}

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
}

impl LayerPlan {
    /// The first transition on the way from `leaf` into `destination`, which must not hold it.
    ///
    /// A transition from any state is taken only if it arrives, since such lead to deaths and flinches.
    pub(super) fn first_transition(&self, leaf: Index, destination: Index) -> Option<Index> {
        let arrives = |exit: &Exit| self.holds(destination, self.state(exit.to).leaf);

        // One transition may do, and then the best such.
        let direct = self.exits(leaf).filter_map(|exits| exits.iter().find(|exit| arrives(exit)));
        if let Some(exit) = direct.min_by_key(|exit| exit.rank()) {
            return Some(exit.transition);
        }
        SEARCH.with_borrow_mut(|Search { is_expanded, queue }| {
            // Taking the most room at once keeps a later, longer search from allocating.
            is_expanded.clear();
            is_expanded.resize(self.states.len(), false);
            queue.clear();
            queue.reserve(1 + self.states.iter().map(|state| state.exits.len()).sum::<usize>());
            queue.push((leaf, None));

            // Follow the exits of each leaf that is reached, and of the machines around it.
            let mut next = 0;
            while let Some(&(reached, first)) = queue.get(next) {
                next += 1;
                for state in self.lineage(reached) {
                    // The machines around it were expanded when it was.
                    if std::mem::replace(&mut is_expanded[usize::from(state)], true) {
                        break;
                    }
                    for exit in &self.state(state).exits {
                        let first = first.or(Some(exit.transition));
                        if arrives(exit) {
                            return first;
                        }
                        queue.push((self.state(exit.to).leaf, first));
                    }
                }
            }
            None
        })
    }
}
