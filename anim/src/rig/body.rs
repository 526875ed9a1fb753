//! The nodes that a character is posed on: its rig's own, or an instance's with some hidden, added or moved.
//!
//! Characters with one body share blocks. So instances that were edited alike get the same body from their rig.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rigwork_scene::{Assets, NodeId, Nodes, Stamp};

use super::{Bounds, RigData};
use crate::Skeleton;
use crate::pose::{Tree, TreeJoint};

#[derive(Debug)]
pub(crate) struct Body {
    /// No other body has it, and an edit renews it.
    pub id: u64,
    pub topology: Stamp,
    pub tree: Tree,
    /// Runs of the rig's morph weights, and where they start in the nodes. `None` when both lie alike.
    pub moved_weights: Option<Vec<(Range<usize>, usize)>>,
    /// Whether each of the rig's joints is there, and under its own parent.
    pub is_whole: bool,
    /// Whether the rig's reach holds for it.
    pub is_bounded: bool,
    /// Meshes can be replaced in a live model, so bounds are kept with the state of the assets that they hold for.
    bounds: Mutex<Option<(Stamp, Bounds)>>,
}

pub(crate) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Body {
    /// For the nodes that `skeleton` was made from.
    pub(super) fn of_skeleton(skeleton: &Skeleton, nodes: &Nodes) -> Self {
        Self {
            id: fresh_id(),
            topology: nodes.topology_stamp(),
            tree: skeleton.data.tree.clone(),
            moved_weights: None,
            is_whole: true,
            is_bounded: true,
            bounds: Mutex::default(),
        }
    }

    pub(super) fn new(rig: &RigData, nodes: &Nodes) -> Self {
        // Compare the nodes with the rig's: their parents, and where their morph weights lie.
        let now = |id: NodeId| nodes.get(id).ok();
        let keeps_parents = rig.nodes.iter().all(|node| now(node.id()).is_none_or(|now| now.parent() == node.parent()));
        let placed = |node: NodeId| now(node).map_or(0..0, |node| node.morph_weight_range());
        let keeps_weights = nodes.morph_weights().len() == rig.nodes.morph_weights().len()
            && rig.morphs.nodes.iter().all(|(node, range)| now(*node).is_none() || placed(*node) == *range);
        let moved = |(node, range): &(NodeId, Range<usize>)| {
            let placed = placed(*node);
            (range.start..range.start + range.len().min(placed.len()), placed.start)
        };
        let mut body = Self {
            id: 0,
            topology: nodes.topology_stamp(),
            tree: Tree::of_nodes(nodes),
            moved_weights: (!keeps_weights).then(|| rig.morphs.nodes.iter().map(moved).collect()),
            is_whole: keeps_parents && rig.nodes.iter().all(|node| now(node.id()).is_some()),
            is_bounded: keeps_parents && keeps_weights,
            bounds: Mutex::default(),
        };
        body.take_up_matrices(rig, nodes);
        body
    }

    /// Takes up the nodes' matrices, and the transforms of those that the rig lacks. It allocates nothing.
    pub(super) fn take_up_matrices(&mut self, rig: &RigData, nodes: &Nodes) {
        let skeleton = &rig.skeleton;
        self.tree.set_joints(|joint| match nodes.get(NodeId::new(joint)) {
            Ok(node) if node.matrix().is_some() || joint >= skeleton.joint_count() => TreeJoint::Fixed(node.local()),
            Ok(_) => TreeJoint::Posed(skeleton.place(joint), skeleton.rest(joint)),
            Err(_) => TreeJoint::Fixed(Default::default()),
        });
        self.id = fresh_id();
        self.bounds = Mutex::default();
    }

    /// `nodes` must be those that it was made for, and `assets` their model's.
    pub fn bounds(&self, rig: &RigData, nodes: &Nodes, assets: &Assets) -> Bounds {
        let mut known = self.bounds.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, bounds)) = known.filter(|(stamp, _)| *stamp == assets.stamp()) {
            return bounds;
        }
        let mut bounds =
            if self.is_bounded { rig.reach.bounds(nodes, assets).grown(rig.clip_error) } else { Bounds::default() };

        // Levels of detail go by the size of the whole model, whatever this body hides.
        bounds.rest_radius = match &*rig.binding.body {
            of_rig if of_rig.id == self.id => super::prepare::rest_radius(&rig.nodes, assets),
            of_rig => of_rig.bounds(rig, &rig.nodes, assets).rest_radius,
        };
        known.insert((assets.stamp(), bounds)).1
    }

    /// Writes a pose's morph weights where the nodes have them, from the start of `out`, which is never read.
    #[inline]
    pub fn write_weights<'a>(&self, posed: &[f32], nodes: impl FnOnce() -> &'a Nodes, out: &mut [f32]) {
        let Some(moved) = &self.moved_weights else { return out[..posed.len()].copy_from_slice(posed) };
        let standing = nodes().morph_weights();
        out[..standing.len()].copy_from_slice(standing);
        for (run, start) in moved {
            out[*start..][..run.len()].copy_from_slice(&posed[run.clone()]);
        }
    }

    /// Where the nodes keep one of the rig's morph weights.
    #[inline]
    pub fn weight_index(&self, weight: usize) -> Option<usize> {
        let Some(moved) = &self.moved_weights else { return Some(weight) };
        moved.iter().find(|(run, _)| run.contains(&weight)).map(|(run, start)| start + weight - run.start)
    }
}

/// The bodies that differ from a rig's only in their topology, for as long as a character has them.
#[derive(Debug, Default)]
pub(super) struct SharedBodies(Mutex<KnownBodies>);

#[derive(Debug, Default)]
struct KnownBodies {
    bodies: HashMap<Stamp, Weak<Body>>,
    /// These outlive their characters, so that a node that blinks finds its body again. Oldest first.
    latest: VecDeque<Arc<Body>>,
}

impl SharedBodies {
    const MOST_KEPT: usize = 8;

    pub fn get(&self, rig: &RigData, nodes: &Nodes) -> Arc<Body> {
        let KnownBodies { bodies, latest } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = bodies.get(&nodes.topology_stamp()).and_then(Weak::upgrade) {
            return known;
        }
        // Sweeping only before the map would grow keeps the cost of each call constant on average.
        if bodies.len() == bodies.capacity() {
            bodies.retain(|_, body| body.strong_count() > 0);
            let kept = bodies.len();
            bodies.reserve(kept);
        }
        let body = Arc::new(Body::new(rig, nodes));
        bodies.insert(nodes.topology_stamp(), Arc::downgrade(&body));
        if latest.len() == Self::MOST_KEPT {
            latest.pop_front();
        }
        latest.push_back(Arc::clone(&body));
        body
    }
}
