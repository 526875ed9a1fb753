//! Undoes what import did with `MSFT_lod`, so that it is written as it was, unless an edit has touched its nodes.

use std::collections::HashMap;

use super::moves::Moves;
use crate::model::source::{JoinedNode, Role, SourceLevels};
use crate::{Model, NodeId, NodePart, NodeRef, Nodes, Result};

#[derive(Default)]
pub(super) struct WrittenLevels<'a> {
    /// `None` if they no longer describe the model.
    pub levels: Option<&'a SourceLevels>,
    joined: HashMap<NodeId, &'a JoinedNode>,
}

impl<'a> WrittenLevels<'a> {
    pub fn of(model: &'a Model, moves: &mut Moves) -> Self {
        let levels = &model.notes.source.levels;
        let nodes = model.nodes();
        let parent_of = |id: NodeId| nodes.get(id).ok().map(|node| node.parent());

        // A node is unchanged if it has the parts that import gave it, and hangs where import hung it.
        let is_unchanged = |joined: &JoinedNode| {
            let hangs_as_it_did = match joined.role {
                Role::InTree => true,
                Role::BareStandIn(_) => nodes.get(joined.id).is_ok_and(|node| node.children().is_empty()),
                Role::HungStandIn(owner) => parent_of(joined.id) == parent_of(owner),
            };
            hangs_as_it_did && nodes.get(joined.id).is_ok_and(|node| node.parts() == joined.joined_parts)
        };
        let holds = levels.joined.iter().all(is_unchanged);
        if !holds || nodes.id_count() != levels.first_dropped {
            let dropped = levels.first_dropped..levels.first_dropped + levels.dropped.len();
            moves.add(dropped, "the nodes that held levels of detail have moved");
        }
        if !holds {
            return Self::default();
        }
        Self { levels: Some(levels), joined: levels.joined.iter().map(|joined| (joined.id, joined)).collect() }
    }

    pub fn is_stand_in(&self, id: NodeId) -> bool {
        self.joined.get(&id).is_some_and(|joined| joined.role != Role::InTree)
    }

    /// The node whose transform, weights and copies go with the parts that `node` is written with, and those parts.
    pub fn parts_of(&self, node: NodeRef<'a>, nodes: &'a Nodes) -> Result<(NodeRef<'a>, &'a [NodePart])> {
        let Some(joined) = self.joined.get(&node.id()) else { return Ok((node, node.parts())) };
        let owner = if let Role::BareStandIn(owner) = joined.role { nodes.get(owner)? } else { node };
        Ok((owner, &joined.written_parts))
    }
}
