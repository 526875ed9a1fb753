//! Reading one node.

use std::fmt;
use std::ops::Range;

use super::entry::Entry;
use super::pose::Pose;
use crate::{CameraId, Extras, LightId, Mat3x4, Node, NodeId, NodePart, Transform};

/// A view of one node in a tree.
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    pub(super) id: NodeId,
    pub(super) entry: &'a Entry,
    pub(super) pose: &'a Pose,
}

impl<'a> NodeRef<'a> {
    /// Its id.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// Empty when it has none.
    pub fn name(&self) -> &'a str {
        &self.entry.name
    }

    /// `None` for a root.
    pub fn parent(&self) -> Option<NodeId> {
        self.entry.parent
    }

    /// Its children.
    pub fn children(&self) -> &'a [NodeId] {
        &self.entry.children
    }

    /// Its translation, rotation and scale relative to its parent. A [`matrix`](Self::matrix) wins over it.
    pub fn transform(&self) -> Transform {
        self.pose.locals[self.id.index()]
    }

    /// The local matrix that was set directly, if any.
    pub fn matrix(&self) -> Option<Mat3x4> {
        self.pose.matrices.get(&self.id).copied()
    }

    /// The transform in force, from its space to its parent's.
    pub fn local(&self) -> Mat3x4 {
        self.pose.local_matrix(self.id)
    }

    /// The transform from its space to the model's.
    pub fn global(&self) -> Mat3x4 {
        self.pose.globals[self.id.index()]
    }

    /// What it draws.
    pub fn parts(&self) -> &'a [NodePart] {
        &self.entry.parts
    }

    /// One weight for each morph target of its parts.
    pub fn morph_weights(&self) -> &'a [f32] {
        &self.pose.morph_weights[self.morph_weight_range()]
    }

    /// Where its weights lie in [`Nodes::morph_weights`](crate::Nodes::morph_weights).
    pub fn morph_weight_range(&self) -> Range<usize> {
        self.entry.weight_range()
    }

    /// See [`Node::copies`].
    pub fn copies(&self) -> &'a [Transform] {
        &self.entry.copies
    }

    /// Its own switch, whatever its ancestors' say.
    pub fn is_visible(&self) -> bool {
        self.entry.visible
    }

    /// Whether it belongs to the chosen scene.
    pub fn is_in_scene(&self) -> bool {
        self.entry.in_scene
    }

    /// Whether it is drawn: it is in the chosen scene, and neither it nor an ancestor is hidden.
    pub fn is_shown(&self) -> bool {
        self.entry.is_shown()
    }

    /// Its own [`selectable`](Node::selectable), whatever its ancestors' say.
    pub fn is_selectable(&self) -> bool {
        self.entry.selectable
    }

    /// Its own [`hoverable`](Node::hoverable), whatever its ancestors' say.
    pub fn is_hoverable(&self) -> bool {
        self.entry.hoverable
    }

    /// Whether it and all its ancestors are selectable.
    pub fn can_be_selected(&self) -> bool {
        self.entry.can_be_selected
    }

    /// Whether it and all its ancestors are hoverable.
    pub fn can_be_hovered(&self) -> bool {
        self.entry.can_be_hovered
    }

    /// The camera that it carries.
    pub fn camera(&self) -> Option<CameraId> {
        self.entry.camera
    }

    /// The light that it carries.
    pub fn light(&self) -> Option<LightId> {
        self.entry.light
    }

    /// Application data.
    pub fn extras(&self) -> &'a Extras {
        &self.entry.extras
    }

    /// A copy that can be changed and added elsewhere.
    pub fn to_node(&self) -> Node {
        Node {
            name: self.name().to_owned(),
            parent: self.parent(),
            transform: self.transform(),
            matrix: self.matrix(),
            parts: self.parts().to_vec(),
            morph_weights: self.morph_weights().to_vec(),
            copies: self.copies().to_vec(),
            visible: self.is_visible(),
            selectable: self.is_selectable(),
            hoverable: self.is_hoverable(),
            camera: self.camera(),
            light: self.light(),
            extras: self.extras().clone(),
        }
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeRef").field("id", &self.id).field("name", &self.name()).finish_non_exhaustive()
    }
}
