//! Naming clips, bones, morph targets and expressions.

use std::fmt;
use std::marker::PhantomData;

use rigwork_scene::{ClipId, Expression, NodeId};

/// Picks one of the things that `Id` stands for. It is made from a name, an index or an id, so callers just pass one
/// of those: `"Run"`, `2` or `ClipId::new(2)`. Of several things with one name, it picks the first.
#[derive(Debug, PartialEq, Eq)]
pub struct Selector<'a, Id> {
    choice: Choice<'a>,
    kind: PhantomData<Id>,
}

// Deriving these would ask the same of `Id`, which only marks the kind.
impl<Id> Copy for Selector<'_, Id> {}

impl<Id> Clone for Selector<'_, Id> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Picks a clip or a blend space.
pub type ClipSelector<'a> = Selector<'a, ClipId>;
/// Picks a bone. Any node can be taken as one.
pub type BoneSelector<'a> = Selector<'a, NodeId>;
/// Picks one of a rig's [morph names](crate::Rig::morph_names).
pub type MorphSelector<'a> = Selector<'a, usize>;
/// Picks one of a VRM model's [expressions](rigwork_scene::Avatar::expressions).
pub type ExpressionSelector<'a> = Selector<'a, Expression>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Choice<'a> {
    Index(usize),
    Name(&'a str),
}

impl<Id> Selector<'_, Id> {
    /// The index that it picks, given which indices exist and how to look up a name.
    #[inline]
    pub(crate) fn index(
        &self,
        exists: impl FnOnce(usize) -> bool,
        find: impl FnOnce(&str) -> Option<usize>,
    ) -> Option<usize> {
        match self.choice {
            Choice::Index(index) => exists(index).then_some(index),
            Choice::Name(name) => find(name),
        }
    }
}

impl<Id> From<usize> for Selector<'_, Id> {
    fn from(index: usize) -> Self {
        Self { choice: Choice::Index(index), kind: PhantomData }
    }
}

impl<'a, Id> From<&'a str> for Selector<'a, Id> {
    fn from(name: &'a str) -> Self {
        Self { choice: Choice::Name(name), kind: PhantomData }
    }
}

impl<'a, Id> From<&'a String> for Selector<'a, Id> {
    fn from(name: &'a String) -> Self {
        name.as_str().into()
    }
}

impl From<ClipId> for ClipSelector<'_> {
    fn from(id: ClipId) -> Self {
        id.index().into()
    }
}

impl From<NodeId> for BoneSelector<'_> {
    fn from(id: NodeId) -> Self {
        id.index().into()
    }
}

impl<Id> fmt::Display for Selector<'_, Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.choice {
            Choice::Index(index) => write!(f, "{index}"),
            Choice::Name(name) => write!(f, "{name:?}"),
        }
    }
}
