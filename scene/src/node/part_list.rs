//! The parts of one node. A file may draw one mesh from thousands of nodes, which then share its parts.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::{NodeId, NodePart};

/// The parts that a builder's nodes share. One table is quicker to make and to read than a list for each mesh.
#[derive(Debug, Clone, Default)]
pub(crate) struct PartTable {
    pub parts: Arc<Vec<NodePart>>,
    /// By node, as far as it goes: what it draws in place of its own parts, unless the range is empty. Those parts
    /// have no morph targets.
    pub ranges: Vec<Range<u32>>,
}

impl PartTable {
    pub fn share(&self, range: Range<u32>) -> SharedParts {
        SharedParts { table: Arc::clone(&self.parts), range }
    }

    pub fn of(&self, node: NodeId) -> Option<SharedParts> {
        self.ranges.get(node.index()).filter(|range| !range.is_empty()).map(|range| self.share(range.clone()))
    }
}

/// Some parts of a [`PartTable`].
#[derive(Debug, Clone)]
pub(crate) struct SharedParts {
    table: Arc<Vec<NodePart>>,
    range: Range<u32>,
}

impl Deref for SharedParts {
    type Target = [NodePart];

    #[inline]
    fn deref(&self) -> &[NodePart] {
        &self.table[self.range.start as usize..self.range.end as usize]
    }
}

#[derive(Debug, Clone)]
pub(super) enum PartList {
    Own(Vec<NodePart>),
    Shared(SharedParts),
}

impl PartList {
    /// Copies shared parts first.
    pub fn to_mut(&mut self) -> &mut Vec<NodePart> {
        match self {
            Self::Own(parts) => parts,
            Self::Shared(parts) => {
                *self = Self::Own(parts.to_vec());
                self.to_mut()
            }
        }
    }
}

impl Deref for PartList {
    type Target = [NodePart];

    #[inline]
    fn deref(&self) -> &[NodePart] {
        match self {
            Self::Own(parts) => parts,
            Self::Shared(parts) => parts,
        }
    }
}

impl PartialEq for PartList {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
