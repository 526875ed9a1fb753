//! Lets the instances of a model that were edited alike share one topology.
//!
//! A topology takes hundreds of bytes a node, and its stamp is what animation and batching group by. So an edited one
//! is looked up by its content, and gives way to an equal one that is alive. Games flip the same few switches over
//! and over, so where each flip leads is remembered too, and flipping it again copies nothing.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::topology::{Switch, Topology};
use crate::Stamp;

/// How many topologies outlive their last instance, so that flipping back finds them.
const MOST_KEPT: usize = 32;
/// The two ends of the last flip are kept however large they are.
const ALWAYS_KEPT: usize = 2;
/// The most nodes that the kept ones hold between them. It comes to a few megabytes.
const MOST_KEPT_NODES: usize = 16_384;
/// Tables smaller than this are not worth sweeping.
const SMALLEST_SWEEP: usize = 64;

#[derive(Debug)]
struct Flip {
    from: Weak<Topology>,
    to: Weak<Topology>,
}

/// The edited topologies of one model's instances.
#[derive(Debug, Default)]
pub(crate) struct TopologyPool {
    by_content: HashMap<u64, Weak<Topology>>,
    flips: HashMap<(Stamp, Switch), Flip>,
    /// Oldest first.
    kept: VecDeque<Arc<Topology>>,
    /// The size of the two tables after the last sweep.
    swept_len: usize,
}

impl TopologyPool {
    pub(super) fn lock(pool: &Mutex<Self>) -> MutexGuard<'_, Self> {
        pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Swaps `topology` for an equal one if there is one, and otherwise offers it to later callers.
    pub(super) fn share(&mut self, topology: &mut Arc<Topology>) {
        let known = self.by_content.entry(topology.content_hash()).or_default();
        match known.upgrade().filter(|known| known.has_content_of(topology)) {
            Some(equal) => *topology = equal,
            None => *known = Arc::downgrade(topology),
        }
        self.sweep();
    }

    /// What `from` becomes when `switch` is flipped, if that is remembered.
    pub(super) fn flipped(&self, from: &Topology, switch: Switch) -> Option<Arc<Topology>> {
        self.flips.get(&(from.stamp, switch))?.to.upgrade()
    }

    /// Remembers that flipping `switch` leads from either topology to the other.
    pub(super) fn remember_flip(&mut self, switch: Switch, before: &Arc<Topology>, after: &Arc<Topology>) {
        // The model's own topology enters the pool here, so that any series of flips can lead back to it.
        self.share(&mut Arc::clone(before));
        for (from, to) in [(before, after), (after, before)] {
            self.flips.insert((from.stamp, switch), Flip { from: Arc::downgrade(from), to: Arc::downgrade(to) });
            self.keep(from);
        }
    }

    /// Makes it the newest of those that are kept alive, and lets the oldest go.
    fn keep(&mut self, topology: &Arc<Topology>) {
        self.kept.retain(|kept| kept.stamp != topology.stamp);
        self.kept.push_back(Arc::clone(topology));
        let nodes = |kept: &VecDeque<Arc<Topology>>| kept.iter().map(|kept| kept.entries.len()).sum::<usize>();
        while self.kept.len() > MOST_KEPT || (self.kept.len() > ALWAYS_KEPT && nodes(&self.kept) > MOST_KEPT_NODES) {
            self.kept.pop_front();
        }
    }

    /// Forgets the dead each time the tables have doubled, which costs a constant for each entry.
    fn sweep(&mut self) {
        if self.by_content.len() + self.flips.len() > (2 * self.swept_len).max(SMALLEST_SWEEP) {
            let is_alive = |topology: &Weak<Topology>| topology.strong_count() > 0;
            self.by_content.retain(|_, topology| is_alive(topology));
            self.flips.retain(|_, flip| is_alive(&flip.from) && is_alive(&flip.to));
            self.swept_len = self.by_content.len() + self.flips.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ModelBuilder, Node};

    #[test]
    fn the_pool_stays_small_however_many_states_pass_through_it() {
        let mut builder = ModelBuilder::new();
        let nodes: Vec<_> = (0..12).map(|_| builder.add_node(Node::new(""))).collect();
        let mut instance = builder.build().unwrap().instance();
        // A Gray code visits every state, one flip at a time.
        for step in 1_usize..1 << nodes.len() {
            let node = nodes[step.trailing_zeros() as usize];
            let visible = instance.nodes().get(node).unwrap().is_visible();
            instance.nodes_mut().set_visible(node, !visible).unwrap();
        }
        let pool = TopologyPool::lock(&instance.shared().topologies);
        assert_eq!(pool.kept.len(), MOST_KEPT);
        assert!(pool.by_content.len() + pool.flips.len() < 10 * MOST_KEPT);
    }
}
