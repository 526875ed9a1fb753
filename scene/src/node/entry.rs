//! One node as a topology stores it: all but its transform and its morph weights.

use std::ops::Range;

use super::part_list::{PartList, SharedParts};
use super::pose::Pose;
use crate::{Assets, CameraId, Extras, LightId, Node, NodeId, Transform};

/// A valid node on its way into a tree.
pub(crate) struct NewNode {
    pub node: Node,
    /// What it draws in place of its own parts. It has no morph targets.
    pub shared_parts: Option<SharedParts>,
}

impl From<Node> for NewNode {
    fn from(node: Node) -> Self {
        Self { node, shared_parts: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub name: String,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub parts: PartList,
    /// Its range of the pose's morph weights.
    pub weights: Range<u32>,
    pub copies: Vec<Transform>,
    pub camera: Option<CameraId>,
    pub light: Option<LightId>,
    pub extras: Extras,
    pub visible: bool,
    pub selectable: bool,
    pub hoverable: bool,
    /// Whether the chosen scene holds this node in its own right, not just through an ancestor.
    pub listed: bool,
    /// Derived: it or an ancestor is listed.
    pub in_scene: bool,
    /// Derived: it and all its ancestors are visible.
    pub unhidden: bool,
    /// Derived: it and all its ancestors are selectable.
    pub can_be_selected: bool,
    /// Derived: it and all its ancestors are hoverable.
    pub can_be_hovered: bool,
}

impl Entry {
    /// Adds the node's transform and morph weights to `pose`, and keeps the rest. Its parent is yet to list it.
    #[inline(always)]
    pub fn new(NewNode { node, shared_parts }: NewNode, pose: &mut Pose, assets: &Assets) -> Self {
        pose.push(node.transform, node.matrix);
        let morph_count = node.parts.iter().map(|part| part.morph_count(assets)).max().unwrap_or(0);
        Self {
            name: node.name,
            parent: node.parent,
            children: Vec::new(),
            parts: shared_parts.map_or(PartList::Own(node.parts), PartList::Shared),
            weights: pose.allocate_weights(&node.morph_weights, morph_count),
            copies: node.copies,
            camera: node.camera,
            light: node.light,
            extras: node.extras,
            visible: node.visible,
            selectable: node.selectable,
            hoverable: node.hoverable,
            listed: node.parent.is_none(),
            in_scene: false,
            unhidden: false,
            can_be_selected: false,
            can_be_hovered: false,
        }
    }

    pub fn is_shown(&self) -> bool {
        self.in_scene && self.unhidden
    }

    pub fn weight_range(&self) -> Range<usize> {
        self.weights.start as usize..self.weights.end as usize
    }
}
