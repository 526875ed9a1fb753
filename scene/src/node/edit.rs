//! Changing a node tree.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::entry::{Entry, NewNode};
use super::part_list::PartList;
use super::pointing::{HOVERABILITY, SELECTABILITY};
use super::pool::TopologyPool;
use super::pose::Pose;
use super::topology::{Switch, Topology};
use crate::asset::LiveAssets;
use crate::error::ensure;
use crate::{Assets, Error, Extras, Mat3x4, Node, NodeId, NodePart, Nodes, Result, Transform};

/// One guard remembers where its first few flips lead. Past them it edits one copy, as remembering takes a copy each.
const MOST_FLIPS_REMEMBERED: usize = 8;

/// Edits the nodes of one model or instance, and touches no other.
///
/// Globals, the count and order of nodes and the layout are brought up to date when the guard is dropped, so make many
/// edits through one guard. Each method that takes an id fails when there is no such node, and a method that fails
/// changes nothing. Changing transforms and morph weights allocates only the first time.
///
/// Instances of a model that are edited alike share the result. Hiding a node or turning off a part, as another
/// instance has or as this one did lately, copies nothing.
#[derive(Debug)]
pub struct NodesMut<'a> {
    nodes: &'a mut Nodes,
    assets: &'a LiveAssets,
    /// Where an instance's edited topology is looked up. A model's own has nothing to share with.
    pool: Option<&'a Mutex<TopologyPool>>,
    flips_remembered: usize,
    topology_changed: bool,
    pose_changed: bool,
}

impl<'a> NodesMut<'a> {
    pub(crate) fn new(nodes: &'a mut Nodes, assets: &'a LiveAssets, pool: Option<&'a Mutex<TopologyPool>>) -> Self {
        Self { nodes, assets, pool, flips_remembered: 0, topology_changed: false, pose_changed: false }
    }

    /// A node's translation, rotation and scale.
    pub fn transform_mut(&mut self, id: NodeId) -> Result<&mut Transform> {
        self.nodes.get(id)?;
        Ok(&mut self.pose_mut().locals[id.index()])
    }

    /// Every node's translation, rotation and scale, indexed by id.
    pub fn transforms_mut(&mut self) -> &mut [Transform] {
        &mut self.pose_mut().locals
    }

    /// Sets a node's local matrix, which wins over its transform and over clips until cleared with `None`.
    ///
    /// # Errors
    /// When the matrix is not finite.
    pub fn set_matrix(&mut self, id: NodeId, matrix: Option<Mat3x4>) -> Result<()> {
        self.nodes.get(id)?;
        ensure!(matrix.as_ref().is_none_or(Mat3x4::is_finite), "the matrix for {id} is not finite");
        let matrices = Arc::make_mut(&mut self.pose_mut().matrices);
        match matrix {
            Some(matrix) => matrices.insert(id, matrix),
            None => matrices.remove(&id),
        };
        Ok(())
    }

    /// One node's morph weights.
    pub fn node_morph_weights_mut(&mut self, id: NodeId) -> Result<&mut [f32]> {
        let range = self.nodes.get(id)?.morph_weight_range();
        Ok(&mut self.pose_mut().morph_weights[range])
    }

    /// The morph weights of all nodes, as the layout places them.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        &mut self.pose_mut().morph_weights
    }

    /// Adds a node under the next id. A new root joins the chosen scene.
    ///
    /// # Errors
    /// When it refers to something that does not exist, or holds a number that is not finite.
    pub fn add(&mut self, node: Node) -> Result<NodeId> {
        let assets = self.assets.snapshot();
        node.validate(&assets)?;
        if let Some(parent) = node.parent {
            self.nodes.get(parent)?;
        }
        for part in &node.parts {
            self.require_joints(part, &assets)?;
        }
        let id = NodeId::new(self.nodes.id_count());
        self.extend(std::iter::once(Some(node.into())))?;
        Ok(id)
    }

    /// Removes a node and its descendants. Their ids are never used again.
    ///
    /// # Errors
    /// When one of them is a joint of a skin that a remaining part uses.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        self.nodes.get(id)?;
        let topology = &self.nodes.topology;
        let doomed: HashSet<NodeId> = topology.subtrees(vec![id]).map(|(node, _)| node).collect();
        let remaining = topology.iter().filter(|(node, _)| !doomed.contains(node)).map(|(_, entry)| entry);
        let needed = joints_used_by(remaining, &self.assets.snapshot());
        if let Some(joint) = needed.intersection(&doomed).min() {
            return Err(Error::invalid(format!("cannot remove {id}: {joint} is a joint of a skin that is in use")));
        }
        self.unlink(id)?;
        for node in doomed {
            self.erase(node);
        }
        Ok(())
    }

    /// Moves a node under `parent`, or makes it a root. It keeps its local transform.
    ///
    /// # Errors
    /// When `parent` is the node or one of its descendants.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        let topology = &self.nodes.topology;
        topology.entry(id)?;
        if let Some(parent) = parent {
            topology.entry(parent)?;
            ensure!(topology.lineage(parent).all(|above| above != id), "{id} cannot move under itself, to {parent}");
        }
        let in_scene = topology.lineage(id).any(|above| topology.entry(above).is_ok_and(|entry| entry.listed));
        self.unlink(id)?;
        self.link(id, parent)?;
        self.entry_mut(id)?.listed = in_scene && parent.is_none();
        Ok(())
    }

    /// Renames a node.
    pub fn set_name(&mut self, id: NodeId, name: impl Into<String>) -> Result<()> {
        self.entry_mut(id).map(|entry| entry.name = name.into())
    }

    /// Shows or hides a node and its descendants.
    pub fn set_visible(&mut self, id: NodeId, visible: bool) -> Result<()> {
        if self.nodes.get(id)?.is_visible() == visible { Ok(()) } else { self.flip(Switch::Visible(id)) }
    }

    /// Sets a node's [`selectable`](Node::selectable).
    pub fn set_selectable(&mut self, id: NodeId, selectable: bool) -> Result<()> {
        let entry = self.entry_mut(id)?;
        entry.selectable = selectable;
        entry.extras.remove_extension(SELECTABILITY.name);
        Ok(())
    }

    /// Sets a node's [`hoverable`](Node::hoverable).
    pub fn set_hoverable(&mut self, id: NodeId, hoverable: bool) -> Result<()> {
        let entry = self.entry_mut(id)?;
        entry.hoverable = hoverable;
        entry.extras.remove_extension(HOVERABILITY.name);
        Ok(())
    }

    /// Replaces a node's application data.
    pub fn set_extras(&mut self, id: NodeId, extras: Extras) -> Result<()> {
        self.entry_mut(id).map(|entry| entry.extras = extras)
    }

    /// Replaces the transforms of a node's [copies](Node::copies).
    ///
    /// # Errors
    /// When one is not finite.
    pub fn set_copies(&mut self, id: NodeId, copies: Vec<Transform>) -> Result<()> {
        ensure!(copies.iter().all(Transform::is_finite), "the transform of a copy of {id} is not finite");
        self.entry_mut(id).map(|entry| entry.copies = copies)
    }

    /// Gives a node one more part, and returns its index.
    ///
    /// # Errors
    /// When the part refers to something that does not exist, or its skin has too few joints for its mesh.
    pub fn add_part(&mut self, id: NodeId, part: NodePart) -> Result<usize> {
        self.admit(id, &part)?;
        let parts = self.entry_mut(id)?.parts.to_mut();
        parts.push(part);
        Ok(parts.len() - 1)
    }

    /// Swaps one of a node's parts for another, and returns the old one.
    ///
    /// # Errors
    /// As [`add_part`](Self::add_part), and when the node has no part at `index`.
    pub fn replace_part(&mut self, id: NodeId, index: usize, part: NodePart) -> Result<NodePart> {
        self.require_part(id, index)?;
        self.admit(id, &part)?;
        Ok(std::mem::replace(&mut self.entry_mut(id)?.parts.to_mut()[index], part))
    }

    /// Takes a part from a node; later parts move down one index.
    ///
    /// # Errors
    /// When the node has no part at `index`.
    pub fn remove_part(&mut self, id: NodeId, index: usize) -> Result<NodePart> {
        self.require_part(id, index)?;
        Ok(self.entry_mut(id)?.parts.to_mut().remove(index))
    }

    /// Turns one of a node's parts on or off.
    ///
    /// # Errors
    /// When the node has no part at `index`.
    pub fn set_part_enabled(&mut self, id: NodeId, index: usize, enabled: bool) -> Result<()> {
        self.require_part(id, index)?;
        let was_enabled = self.nodes.get(id)?.parts()[index].enabled;
        if was_enabled == enabled { Ok(()) } else { self.flip(Switch::PartEnabled(id, index)) }
    }

    /// Adds nodes that were validated, and whose parents may come after them. `None` uses up an id.
    pub(crate) fn extend(&mut self, nodes: impl ExactSizeIterator<Item = Option<NewNode>>) -> Result<()> {
        let assets = self.assets.snapshot();
        self.topology_changed = true;
        self.pose_changed = true;
        let topology = Arc::make_mut(&mut self.nodes.topology);
        let pose = Arc::make_mut(&mut self.nodes.pose);
        topology.entries.reserve(nodes.len());
        pose.locals.reserve(nodes.len());

        let mut links = Vec::with_capacity(nodes.len());
        for node in nodes {
            let Some(node) = node else {
                pose.push(Transform::IDENTITY, None);
                topology.entries.push(None);
                continue;
            };
            links.extend(node.node.parent.map(|parent| (parent, NodeId::new(topology.entries.len()))));
            topology.entries.push(Some(Entry::new(node, pose, &assets)));
        }
        pose.globals.resize(pose.locals.len(), Mat3x4::IDENTITY);
        for (parent, child) in links {
            topology.entry_mut(parent).map_err(|error| error.at(child))?.children.push(child);
        }
        Ok(())
    }

    /// Makes the chosen scene hold the nodes for which `listed` is true, and their descendants.
    pub(crate) fn list(&mut self, listed: impl Fn(NodeId, bool) -> bool) {
        for (index, entry) in self.topology_mut().entries.iter_mut().enumerate() {
            if let Some(entry) = entry {
                entry.listed = listed(NodeId::new(index), entry.listed);
            }
        }
    }

    /// Keeps `root`, its descendants, and bare copies of the other nodes that move them.
    pub(crate) fn isolate(&mut self, root: NodeId) -> Result<()> {
        let topology = Arc::clone(&self.nodes.topology);
        topology.entry(root)?;

        // Find what stays: the subtree, and the joints of its skins and the root with all their ancestors.
        let inside: HashSet<NodeId> = topology.subtrees(vec![root]).map(|(node, _)| node).collect();
        let movers = joints_used_by(topology.subtrees(vec![root]).map(|(_, entry)| entry), &self.assets.snapshot());
        let mut needed = HashSet::new();
        for mover in movers.into_iter().chain([root]) {
            for above in topology.lineage(mover) {
                // Its own ancestors are in already.
                if !needed.insert(above) {
                    break;
                }
            }
        }

        // Strip the nodes that only move it, and erase the rest.
        for (id, _) in topology.iter().filter(|(id, _)| !inside.contains(id)) {
            if needed.contains(&id) {
                let entry = self.entry_mut(id)?;
                entry.children.retain(|child| needed.contains(child));
                entry.parts = PartList::Own(Vec::new());
                entry.camera = None;
                entry.light = None;
                entry.visible = true;
            } else {
                self.erase(id);
            }
        }
        self.list(|_, _| true);
        Ok(())
    }

    fn flip(&mut self, switch: Switch) -> Result<()> {
        // A topology with other edits pending is not one that the pool knows.
        let Some(pool) = self.pool.filter(|_| !self.topology_changed) else {
            return self.topology_mut().flip(switch);
        };

        // A flip that was made before leads to a topology that exists.
        if let Some(known) = TopologyPool::lock(pool).flipped(&self.nodes.topology, switch) {
            self.nodes.topology = known;
            return Ok(());
        }

        // Otherwise make it, and remember where it led.
        let before = Arc::clone(&self.nodes.topology);
        self.topology_mut().flip(switch)?;
        if self.flips_remembered < MOST_FLIPS_REMEMBERED {
            self.flips_remembered += 1;
            self.settle_topology();
            TopologyPool::lock(pool).remember_flip(switch, &before, &self.nodes.topology);
        }
        Ok(())
    }

    /// Brings what is derived from the topology up to date.
    fn settle_topology(&mut self) {
        let Nodes { topology, pose } = self.nodes;
        Arc::make_mut(topology).refresh(&self.assets.snapshot(), pose.morph_weights.len());
        if let Some(pool) = self.pool {
            TopologyPool::lock(pool).share(topology);
        }
        self.topology_changed = false;
    }

    fn erase(&mut self, id: NodeId) {
        self.topology_mut().entries[id.index()] = None;
        if self.nodes.pose.matrices.contains_key(&id) {
            Arc::make_mut(&mut self.pose_mut().matrices).remove(&id);
        }
    }

    fn link(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if let Some(parent) = parent {
            self.entry_mut(parent)?.children.push(id);
        }
        self.pose_changed = true;
        self.entry_mut(id).map(|entry| entry.parent = parent)
    }

    fn unlink(&mut self, id: NodeId) -> Result<()> {
        if let Some(parent) = self.entry_mut(id)?.parent.take() {
            self.entry_mut(parent)?.children.retain(|&child| child != id);
        }
        Ok(())
    }

    /// Checks that the node can take `part`, and makes room for its morph weights.
    fn admit(&mut self, id: NodeId, part: &NodePart) -> Result<()> {
        let assets = self.assets.snapshot();
        let weights = self.nodes.get(id)?.morph_weights().to_vec();
        part.validate(&assets).map_err(|error| error.at(id))?;
        // A skin in use has all its joints, and checking them again for each part would be quadratic.
        if self.nodes.get(id)?.parts().iter().all(|other| other.skin != part.skin) {
            self.require_joints(part, &assets).map_err(|error| error.at(id))?;
        }
        let needed = part.morph_count(&assets);
        if needed > weights.len() {
            self.entry_mut(id)?.weights = self.pose_mut().allocate_weights(&weights, needed);
        }
        Ok(())
    }

    fn require_joints(&self, part: &NodePart, assets: &Assets) -> Result<()> {
        let joints = part.skin.iter().flat_map(|skin| &assets.skins[skin.index()].joints);
        for &joint in joints {
            self.nodes.get(joint)?;
        }
        Ok(())
    }

    fn require_part(&self, id: NodeId, index: usize) -> Result<()> {
        let part = self.nodes.get(id)?.parts().get(index);
        part.map(drop).ok_or_else(|| Error::not_found(format_args!("part {index}")).at(id))
    }

    fn entry_mut(&mut self, id: NodeId) -> Result<&mut Entry> {
        self.nodes.get(id)?;
        self.topology_mut().entry_mut(id)
    }

    fn topology_mut(&mut self) -> &mut Topology {
        self.topology_changed = true;
        Arc::make_mut(&mut self.nodes.topology)
    }

    fn pose_mut(&mut self) -> &mut Pose {
        self.pose_changed = true;
        Arc::make_mut(&mut self.nodes.pose)
    }
}

fn joints_used_by<'a>(entries: impl Iterator<Item = &'a Entry>, assets: &Assets) -> HashSet<NodeId> {
    let skins: HashSet<_> = entries.flat_map(|entry| entry.parts.iter()).filter_map(|part| part.skin).collect();
    skins.into_iter().flat_map(|skin| &assets.skins[skin.index()].joints).copied().collect()
}

impl Deref for NodesMut<'_> {
    type Target = Nodes;

    fn deref(&self) -> &Nodes {
        self.nodes
    }
}

impl Drop for NodesMut<'_> {
    fn drop(&mut self) {
        if self.topology_changed {
            self.settle_topology();
        }
        if self.pose_changed {
            Arc::make_mut(&mut self.nodes.pose).refresh(&self.nodes.topology.order);
        }
    }
}
