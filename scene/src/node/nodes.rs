//! Reading a node tree.

use std::sync::Arc;

use super::entry::Entry;
use super::pose::{Pose, PoseMut, PoseNote};
use super::topology::Topology;
use crate::{Aabb, Assets, DrawPart, Layout, Mat3x4, NodeId, NodeRef, Result, Stamp, Transform};

/// A tree of nodes in some pose. A clone shares everything until one side is edited.
#[derive(Debug, Clone)]
pub struct Nodes {
    pub(super) topology: Arc<Topology>,
    pub(super) pose: Arc<Pose>,
}

impl Nodes {
    pub(crate) fn new() -> Self {
        Self { topology: Arc::new(Topology::new()), pose: Arc::new(Pose::new()) }
    }

    /// The node with this id.
    ///
    /// # Errors
    /// When there never was one, or it was removed.
    pub fn get(&self, id: NodeId) -> Result<NodeRef<'_>> {
        Ok(self.view(id, self.topology.entry(id)?))
    }

    /// The node with this name; of several, the one with the lowest id.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.iter().find(|node| node.name() == name).map(|node| node.id())
    }

    /// Every node, by rising id.
    pub fn iter(&self) -> impl Iterator<Item = NodeRef<'_>> {
        self.topology.iter().map(|(id, entry)| self.view(id, entry))
    }

    /// Every node, depth first, so each comes after its parent.
    pub fn parents_first(&self) -> impl Iterator<Item = NodeRef<'_>> {
        self.topology.order.iter().filter_map(|&(id, _)| self.get(id).ok())
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.topology.order.len()
    }

    /// Whether there is no node.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the highest id ever given out, and so the length of the slices that are indexed by id.
    pub fn id_count(&self) -> usize {
        self.topology.entries.len()
    }

    /// Every node's [`transform`](NodeRef::transform), indexed by id.
    pub fn transforms(&self) -> &[Transform] {
        &self.pose.locals
    }

    /// Every node's [`global`](NodeRef::global), indexed by id.
    pub fn globals(&self) -> &[Mat3x4] {
        &self.pose.globals
    }

    /// The nodes whose local matrix was set directly, by rising id.
    pub fn matrices(&self) -> impl Iterator<Item = (NodeId, Mat3x4)> {
        self.pose.matrices.iter().map(|(&id, &matrix)| (id, matrix))
    }

    /// The morph weights of all nodes, as the [`Layout`] places them.
    #[inline]
    pub fn morph_weights(&self) -> &[f32] {
        &self.pose.morph_weights
    }

    /// What the tree draws.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.topology.layout
    }

    /// The [`Layout`]'s palette for the nodes as they stand.
    pub fn palette(&self) -> impl ExactSizeIterator<Item = Mat3x4> {
        (0..self.layout().palette_len()).map(|slot| self.palette_slot(slot))
    }

    /// One slot of the [`palette`](Self::palette).
    ///
    /// # Panics
    /// When the layout has no such slot.
    #[inline]
    pub fn palette_slot(&self, slot: usize) -> Mat3x4 {
        let layout = self.layout();
        self.pose.globals[layout.slot_nodes()[slot].index()] * layout.slot_offsets()[slot]
    }

    /// Changes when nodes, names, parents, parts or visibility do. Instances of a model that were edited alike share
    /// it.
    #[inline]
    pub fn topology_stamp(&self) -> Stamp {
        self.topology.stamp
    }

    /// Changes when transforms, matrices or morph weights do.
    #[inline]
    pub fn pose_stamp(&self) -> Stamp {
        self.pose.stamp
    }

    #[inline]
    pub(crate) fn write_pose(&mut self) -> PoseMut<'_> {
        let pose = Arc::make_mut(&mut self.pose);
        pose.renew();
        PoseMut {
            locals: &mut pose.locals,
            globals: &mut pose.globals,
            morph_weights: &mut pose.morph_weights,
            note: &mut pose.note,
        }
    }

    /// Whether another tree has this very pose.
    #[inline]
    pub(crate) fn shares_pose(&self) -> bool {
        Arc::strong_count(&self.pose) > 1
    }

    /// Whether the copy of `part` whose matrix is in the palette's `slot` is mirrored, and so has clockwise front
    /// faces. As in glTF, that is up to the part's node, and a skin's joints have no say.
    #[inline]
    pub(crate) fn is_mirrored(&self, part: &DrawPart, slot: usize) -> bool {
        let copy_mirrors = !part.skinned && self.layout().slot_offsets()[slot].determinant() < 0.0;
        self.node_mirrors(part.node) != copy_mirrors
    }

    /// A bit for each node that draws something, set if it is mirrored. `None` when that takes more than 64 bits.
    pub(crate) fn mirrored_nodes(&self) -> Option<u64> {
        let mut mirrored = (0..).zip(self.layout().drawing_nodes()).filter(|&(_, &node)| self.node_mirrors(node));
        mirrored.try_fold(0, |bits, (index, _)| Some(bits | 1_u64.checked_shl(index)?))
    }

    #[inline]
    fn node_mirrors(&self, node: NodeId) -> bool {
        self.pose.globals[node.index()].determinant() < 0.0
    }

    /// A model-space box that holds what the tree draws as it stands.
    pub(crate) fn bounds(&self, assets: &Assets) -> Aabb {
        let measure = || self.layout().bounds_with(assets, |slot| self.palette_slot(slot), self.morph_weights());

        // Trees with other topologies may share this pose, and its cache holds for the first that asked.
        let state = [self.topology.stamp, assets.geometry_stamp];
        let (cached_state, cached) = self.pose.bounds.get_or_init(|| (state, measure()));
        if *cached_state == state { *cached } else { measure() }
    }

    fn view<'a>(&'a self, id: NodeId, entry: &'a Entry) -> NodeRef<'a> {
        NodeRef { id, entry, pose: &self.pose }
    }
}

/// What the last writer of the pose left in it.
#[inline]
pub fn pose_note(nodes: &Nodes) -> &PoseNote {
    &nodes.pose.note
}
