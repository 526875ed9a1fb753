//! Keeps a buffer of records up to date by writing only those that changed.
//!
//! An instance's record lies at its index in the scene. One that dithers between two levels is drawn twice, so for
//! those frames it has two more records, after those of the scene.

use super::group::ExtraRecord;
use super::poses::Poses;
use crate::mask::{BLOCK, has_lane, visit_looking_ahead};
use crate::prefetch::prefetch_far_at;
use crate::scene::prefetch_instance;
use crate::{InstanceId, ModelInstance, Scene, Stamp, Visibility};

/// What one record is made from.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Record<'a> {
    /// Where it goes, in the whole buffer.
    pub index: usize,
    /// Names `instance`.
    pub id: InstanceId,
    /// The instance whose placement, tint and user data belong in it.
    pub instance: &'a ModelInstance,
    /// The share of the pixels to keep in a [`fading`](crate::Batch::fading) batch. Negated, the others are kept.
    pub fade: f32,
    /// To be added to its items' [`matrix`](crate::Item::matrix). It is zero unless the model has shaders of its own.
    pub matrix: u32,
    /// Likewise for their [`weights`](crate::Item::weights).
    pub weights: u32,
}

/// What a frame's records are made from.
struct Sources<'a> {
    scene: &'a Scene,
    poses: &'a Poses,
    pointing: &'a [u64],
}

impl Sources<'_> {
    /// Returned through memory, it would make each record wait for the stores of the one before.
    #[inline(always)]
    fn record(&self, index: usize, slot: usize, fade: f32) -> Record<'_> {
        let points = has_lane(self.pointing[slot / BLOCK], slot % BLOCK);
        let pose = if points { self.poses.of_slot(slot) } else { Default::default() };
        let id = self.scene.id_at(slot);
        let instance = self.scene.instance_at(slot);
        Record { index, id, instance, fade, matrix: pose.palette.offset, weights: pose.weights.offset }
    }
}

/// Remembers what one buffer of records holds. Keep one for each such buffer, and replace it with a new one when the
/// buffer loses its content. It follows any scene and view.
#[derive(Debug, Clone, Default)]
pub struct RecordState {
    revision: Option<Stamp>,
    /// For each block, the slots whose records do not hold for that revision.
    stale: Vec<u64>,
}

impl RecordState {
    /// For a buffer that holds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// `pointing` has, for each block, the slots whose records say where their poses are, and so last one frame.
    #[inline]
    pub(super) fn update<'a, T>(
        &mut self,
        visibility: &Visibility,
        poses: &Poses,
        pointing: &[u64],
        extra_records: impl Iterator<Item = (usize, &'a ExtraRecord)>,
        records: &mut [T],
        mut make: impl FnMut(Record) -> T,
    ) {
        let scene = visibility.scene;
        let seen = poses.seen();
        self.catch_up(visibility);
        let sources = Sources { scene, poses, pointing };

        // Write the records that are drawn and out of date.
        let blocks = self.stale.iter().zip(seen).zip(pointing);
        visit_looking_ahead(
            blocks.map(|((stale, seen), pointing)| (stale & seen) | pointing),
            #[inline(always)]
            |slot, later| {
                prefetch_instance(scene, later);
                prefetch_far_at(records, later);
                records[slot] = make(sources.record(slot, slot, 1.0));
            },
        );

        // Extra records last one frame, and are always written.
        for (index, extra) in extra_records {
            records[index] = make(sources.record(index, extra.slot as usize, extra.fade));
        }
        // What is not drawn stays stale, and costs nothing until it is.
        for ((stale, seen), pointing) in self.stale.iter_mut().zip(seen).zip(pointing) {
            *stale = (*stale & !seen) | pointing;
        }
    }

    /// Marks as stale whatever was touched since this buffer was last written.
    fn catch_up(&mut self, visibility: &Visibility) {
        let history = &visibility.digest.history;
        let changes = history.since(self.revision.replace(history.revision()));
        self.stale.resize(visibility.digest.flags.len(), u64::MAX);
        for (block, stale) in self.stale.iter_mut().enumerate() {
            *stale |= changes(block).touched;
        }
    }
}
