//! A world of placed instances.

mod paint;
mod pose_targets;

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use self::pose_targets::{NodeRequest, PoseRequest, PoseTargets};
use crate::digest::{Digest, Tracker};
use crate::slots::Slots;
use crate::{Aabb, Lamps, ModelInstance};

/// Names an instance in a [`Scene`]. It stays valid until that instance is removed, and never names another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct InstanceId {
    index: u32,
    generation: u32,
}

impl InstanceId {
    /// A small number for indexing side tables. No two live instances share it, but a later one may reuse it.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The id as one number, to store or to pass to another language. A scene never gives out zero.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// Undoes [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// No instance has this generation.
const VACANT: u32 = 0;

/// The instances to draw. Indexing with the id of a removed instance panics; [`get`](Self::get) does not.
///
/// A frame reads again only the instances that were borrowed mutably since the last, so borrow the others with
/// [`get`](Self::get) or [`iter`](Self::iter).
#[derive(Default)]
pub struct Scene {
    slots: Slots,
    /// By slot, that of its instance, or [`VACANT`].
    generations: Vec<u32>,
    /// The next id of each empty slot.
    free: Vec<InstanceId>,
    len: usize,
    lamps: Lamps,
    /// Culling brings it up to date through a shared borrow. Edits have the scene to themselves, and take no lock.
    tracker: Mutex<Tracker>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an instance.
    ///
    /// # Panics
    /// Past 2<sup>32</sup> instances.
    pub fn add(&mut self, instance: ModelInstance) -> InstanceId {
        let id = self.free.pop().unwrap_or_else(|| {
            let index = u32::try_from(self.slots.len()).expect("a scene holds at most 2^32 instances");
            self.generations.push(VACANT);
            InstanceId { index, generation: VACANT + 1 }
        });
        self.generations[id.index()] = id.generation;
        self.slots.put(id.index(), instance);
        self.len += 1;
        self.tracker_mut().note_added(id.index());
        id
    }

    /// Takes an instance out, unless it is gone already.
    pub fn remove(&mut self, id: InstanceId) -> Option<ModelInstance> {
        self.get(id)?;
        // A slot that has used up its generations is retired, so that no id ever comes round again.
        self.free.extend(id.generation.checked_add(1).map(|generation| InstanceId { generation, ..id }));
        self.generations[id.index()] = VACANT;
        self.len -= 1;
        self.tracker_mut().note_touched(id.index());
        Some(self.slots.take(id.index()))
    }

    /// Removes every instance.
    pub fn clear(&mut self) {
        for index in (0..self.slots.len()).rev() {
            self.remove(self.id_at(index));
        }
    }

    /// The instance with this id, unless it was removed.
    #[inline]
    pub fn get(&self, id: InstanceId) -> Option<&ModelInstance> {
        self.has(id).then(|| self.slots.at(id.index()))
    }

    /// The instance with this id, to change it.
    #[inline]
    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut ModelInstance> {
        self.has(id).then(|| {
            self.tracker_mut().note_touched(id.index());
            self.slots.at_mut(id.index())
        })
    }

    #[inline]
    fn has(&self, id: InstanceId) -> bool {
        self.generations.get(id.index()) == Some(&id.generation) && id.generation != VACANT
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no instance.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Every instance, by rising [`InstanceId::index`].
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (InstanceId, &ModelInstance)> {
        self.slots.iter().map(|(slot, instance)| (self.id_at(slot), instance))
    }

    /// Every instance, to change it.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (InstanceId, &mut ModelInstance)> {
        self.tracker_mut().note_all_touched();
        self.slots.iter_mut().map(|(slot, instance)| (id_at(&self.generations, slot), instance))
    }

    /// The lights that stand in it by themselves.
    pub fn lamps(&self) -> &Lamps {
        &self.lamps
    }

    /// To add, move, edit and remove them.
    pub fn lamps_mut(&mut self) -> &mut Lamps {
        &mut self.lamps
    }

    /// A box that holds every instance as its nodes stand.
    pub fn bounds(&self) -> Aabb {
        self.iter().fold(Aabb::EMPTY, |total, (_, instance)| total.union(instance.bounds()))
    }

    /// What culling reads of it, as it is now.
    pub(crate) fn digest(&self) -> Arc<Digest> {
        self.lock_tracker().digest(&self.slots)
    }

    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(crate) fn generation_at(&self, slot: usize) -> u32 {
        self.generations[slot]
    }

    #[inline]
    pub(crate) fn id_at(&self, slot: usize) -> InstanceId {
        id_at(&self.generations, slot)
    }

    /// The instance that culling found in `slot`.
    #[inline]
    pub(crate) fn instance_at(&self, slot: usize) -> &ModelInstance {
        self.slots.at(slot)
    }

    fn lock_tracker(&self) -> MutexGuard<'_, Tracker> {
        self.tracker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn tracker_mut(&mut self) -> &mut Tracker {
        self.tracker.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Scene {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            generations: self.generations.clone(),
            free: self.free.clone(),
            len: self.len,
            lamps: self.lamps.clone(),
            tracker: Mutex::new(self.lock_tracker().clone()),
        }
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[inline]
fn id_at(generations: &[u32], slot: usize) -> InstanceId {
    InstanceId { index: slot as u32, generation: generations[slot] }
}

/// Hints that the instance whose index is `index` will soon be needed.
#[inline(always)]
pub fn prefetch_instance(scene: &Scene, index: usize) {
    scene.slots.prefetch(index);
}

impl Index<InstanceId> for Scene {
    type Output = ModelInstance;

    #[inline]
    fn index(&self, id: InstanceId) -> &ModelInstance {
        self.get(id).expect("the scene has no instance with this id")
    }
}

impl IndexMut<InstanceId> for Scene {
    #[inline]
    fn index_mut(&mut self, id: InstanceId) -> &mut ModelInstance {
        self.get_mut(id).expect("the scene has no instance with this id")
    }
}
