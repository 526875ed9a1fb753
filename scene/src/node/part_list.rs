//! The parts of one node. A file may draw one mesh from thousands of nodes, which then share its parts.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::NodePart;

/// Some parts of a table. One table for a whole file is quicker to make and to read than a list for each mesh.
#[derive(Debug, Clone)]
pub(crate) struct SharedParts {
    table: Arc<Vec<NodePart>>,
    range: Range<u32>,
}

impl SharedParts {
    #[cfg(feature = "gltf")]
    pub fn new(table: &Arc<Vec<NodePart>>, range: Range<u32>) -> Self {
        Self { table: Arc::clone(table), range }
    }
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
