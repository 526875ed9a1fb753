//! The part of a node tree that animation leaves alone.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::entry::Entry;
use crate::{Assets, Error, Layout, NodeId, Result, Stamp};

/// Something in a topology that is on or off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Switch {
    Visible(NodeId),
    PartEnabled(NodeId, usize),
}

#[derive(Debug, Clone)]
pub(super) struct Topology {
    pub stamp: Stamp,
    /// Indexed by id; `None` where a node was removed.
    pub entries: Vec<Option<Entry>>,
    /// Each node with its parent, depth first, so that a subtree is one run.
    pub order: Vec<(NodeId, Option<NodeId>)>,
    pub layout: Layout,
}

impl Topology {
    pub fn new() -> Self {
        Self { stamp: Stamp::fresh(), entries: Vec::new(), order: Vec::new(), layout: Layout::empty() }
    }

    pub fn entry(&self, id: NodeId) -> Result<&Entry> {
        self.entries.get(id.index()).and_then(Option::as_ref).ok_or_else(|| Error::not_found(id))
    }

    pub fn entry_mut(&mut self, id: NodeId) -> Result<&mut Entry> {
        self.entries.get_mut(id.index()).and_then(Option::as_mut).ok_or_else(|| Error::not_found(id))
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Entry)> + Clone {
        self.entries.iter().enumerate().filter_map(|(index, entry)| Some((NodeId::new(index), entry.as_ref()?)))
    }

    /// `id`, then its parent, and so on up to a root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&node| self.entry(node).ok()?.parent)
    }

    /// `roots` and their descendants, depth first.
    pub fn subtrees(&self, mut roots: Vec<NodeId>) -> impl Iterator<Item = (NodeId, &Entry)> {
        roots.reverse();
        let mut pending = roots;
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            let entry = self.entry(id).ok()?;
            pending.extend(entry.children.iter().rev());
            Some((id, entry))
        })
    }

    /// Flips `switch`, which must exist.
    pub fn flip(&mut self, switch: Switch) -> Result<()> {
        match switch {
            Switch::Visible(id) => self.entry_mut(id)?.visible ^= true,
            Switch::PartEnabled(id, part) => self.entry_mut(id)?.parts.to_mut()[part].enabled ^= true,
        }
        Ok(())
    }

    /// Whether the two differ in nothing but their stamps.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.layout.weight_count() == other.layout.weight_count() && self.entries == other.entries
    }

    /// Equal for equal content.
    pub fn content_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (id, entry) in self.iter() {
            (id, &entry.name, entry.parent, &*entry.parts, entry.visible, entry.extras.json()).hash(&mut hasher);
            (entry.selectable, entry.hoverable).hash(&mut hasher);
            for copy in &entry.copies {
                copy.translation.to_array().map(f32::to_bits).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// Recomputes everything derived. Nodes in a cycle are left out of the order.
    pub fn refresh(&mut self, assets: &Assets, weight_count: usize) {
        let roots = self.iter().filter(|(_, entry)| entry.parent.is_none()).map(|(id, _)| id).collect();
        self.order = self.subtrees(roots).map(|(id, entry)| (id, entry.parent)).collect();

        // Hand the inherited switches down, parents first.
        for &(id, parent) in &self.order {
            let above = parent.and_then(|parent| self.entries[parent.index()].as_ref());
            let in_scene = above.is_some_and(|above| above.in_scene);
            let unhidden = above.is_none_or(|above| above.unhidden);
            let selectable = above.is_none_or(|above| above.can_be_selected);
            let hoverable = above.is_none_or(|above| above.can_be_hovered);
            if let Some(entry) = &mut self.entries[id.index()] {
                entry.can_be_selected = selectable && entry.selectable;
                entry.can_be_hovered = hoverable && entry.hoverable;
                entry.in_scene = in_scene || entry.listed;
                entry.unhidden = unhidden && entry.visible;
            }
        }
        self.layout = Layout::new(self.iter().filter(|(_, entry)| entry.is_shown()), assets, weight_count);
        self.stamp = Stamp::fresh();
    }
}
