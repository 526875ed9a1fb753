//! Finds bones and clips by name. Of several with one name, the first counts.

use std::collections::HashMap;

use rigwork_scene::{NodeId, Nodes};

use crate::animator_error::Result;
use crate::{AnimatorError, BoneSelector};

/// The node that `selector` picks, given a way to look up a name.
pub(crate) fn find_bone(
    nodes: &Nodes,
    selector: BoneSelector,
    find: impl FnOnce(&str) -> Option<NodeId>,
) -> Result<NodeId> {
    selector
        .index(|index| nodes.get(NodeId::new(index)).is_ok(), |name| find(name).map(NodeId::index))
        .map(NodeId::new)
        .ok_or_else(|| AnimatorError::not_found("bone", selector, bone_names(nodes)))
}

pub(super) fn bone_names(nodes: &Nodes) -> impl Iterator<Item = (usize, &str)> {
    nodes.iter().map(|node| (node.id().index(), node.name()))
}

pub(super) fn first_indices<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> HashMap<String, usize> {
    let mut indices = HashMap::new();
    for (index, name) in names {
        indices.entry(name.to_owned()).or_insert(index);
    }
    indices
}
