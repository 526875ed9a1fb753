//! What an animator last wrote into an instance's nodes, which tells that from the caller's edits.
//!
//! It is kept with the instance's pose and not in the animator. So it stays true when either is rolled back alone.

use std::any::Any;
use std::sync::Arc;

use rigwork_scene::internal::{PoseNote, pose_note};
use rigwork_scene::{Nodes, Transform};
use smallvec::SmallVec;

use crate::pose::{PerProperty, Property};
use crate::simd::TILE;

/// Several animators can take turns on one instance, each with bones of its own. Past this many the oldest is forgotten.
const MOST_AUTHORS: usize = 4;

/// What a pose holds that is not its rest pose: for each tile, a bit for each value.
#[derive(Debug, Clone, Default)]
pub(crate) struct Driven(pub SmallVec<[PerProperty<u16>; 4]>);

impl Driven {
    #[inline]
    pub fn has(&self, property: Property, index: usize) -> bool {
        self.tile(index / TILE)[property] >> (index % TILE) & 1 != 0
    }

    #[inline]
    pub fn tile(&self, tile: usize) -> PerProperty<u16> {
        self.0.get(tile).copied().unwrap_or_default()
    }

    #[inline]
    pub fn insert(&mut self, property: Property, index: usize) {
        self.0[index / TILE][property] |= 1 << (index % TILE);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&tile| tile == PerProperty::default())
    }
}

/// What a character shows where nothing drives it, by the rig's joints and morph weights.
#[derive(Debug, Clone, Default)]
pub(crate) struct RestPose {
    pub locals: Vec<Transform>,
    pub weights: Vec<f32>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Receipt {
    /// An animator and its clones.
    author: u64,
    pub driven: Driven,
    /// What lay under the driven values. Empty if that was the rig's rest pose.
    pub rest: RestPose,
}

#[derive(Debug, Clone, Default)]
struct Receipts(SmallVec<[Receipt; 1]>);

impl Receipt {
    pub fn find(nodes: &Nodes, author: u64) -> Option<&Self> {
        let note: &dyn Any = pose_note(nodes).as_deref()?;
        note.downcast_ref::<Receipts>()?.0.iter().find(|receipt| receipt.author == author)
    }

    /// An author's receipt, which is empty at first. This allocates only then, and once after the pose was cloned.
    pub fn open(note: &mut PoseNote, author: u64) -> &mut Self {
        let receipts = Receipts::unshared(note);
        if !receipts.0.iter().any(|receipt| receipt.author == author) {
            receipts.0.truncate(MOST_AUTHORS - 1);
            receipts.0.insert(0, Self { author, ..Self::default() });
        }
        receipts.0.iter_mut().find(|receipt| receipt.author == author).expect("the receipt was just added")
    }
}

impl Receipts {
    fn unshared(note: &mut PoseNote) -> &mut Self {
        let known = note.as_deref().and_then(|note| (note as &dyn Any).downcast_ref::<Self>());
        if known.is_none() || note.as_ref().is_some_and(|note| Arc::strong_count(note) > 1) {
            *note = Some(Arc::new(known.cloned().unwrap_or_default()));
        }
        let own: &mut dyn Any = note.as_mut().and_then(Arc::get_mut).expect("the note was just unshared");
        own.downcast_mut().expect("the note holds receipts")
    }
}
