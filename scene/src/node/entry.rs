//! One node as a topology stores it: all but its transform and its morph weights.

use std::ops::Range;

use crate::{CameraId, Extras, LightId, NodeId, NodePart, Transform};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub name: String,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub parts: Vec<NodePart>,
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
    pub fn is_shown(&self) -> bool {
        self.in_scene && self.unhidden
    }

    pub fn weight_range(&self) -> Range<usize> {
        self.weights.start as usize..self.weights.end as usize
    }
}
