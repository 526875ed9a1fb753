//! The room for a scene's instances.
//!
//! Which slots are empty is kept apart from them, and an empty one holds a blank instance. So finding an instance does
//! not read it, and a move is a store that the CPU need not wait for.

use std::sync::{Arc, LazyLock};

use crate::mask::{BLOCK, has_lane, set_lane};
use crate::prefetch::prefetch_far_at;
use crate::shared::Shared;
use crate::{Assets, ModelInstance, Nodes};

/// What an empty slot holds.
static BLANK: LazyLock<ModelInstance> =
    LazyLock::new(|| ModelInstance::new(Arc::new(Shared::new(Arc::new(Assets::new()))), Nodes::new()));

/// Just two cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Slot(ModelInstance);

const _: () = assert!(size_of::<Slot>() == 128);

#[derive(Clone, Default)]
pub(crate) struct Slots {
    list: Vec<Slot>,
    /// For each block, a bit for each slot that is not empty.
    occupied: Vec<u64>,
}

impl Slots {
    #[inline]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// `slot` is empty, or the next new one.
    pub fn put(&mut self, slot: usize, instance: ModelInstance) {
        match self.list.get_mut(slot) {
            Some(empty) => *empty = Slot(instance),
            None => self.list.push(Slot(instance)),
        }
        self.occupied.resize(self.list.len().div_ceil(BLOCK), 0);
        set_lane(&mut self.occupied[slot / BLOCK], slot % BLOCK, true);
    }

    /// `slot` is not empty.
    pub fn take(&mut self, slot: usize) -> ModelInstance {
        set_lane(&mut self.occupied[slot / BLOCK], slot % BLOCK, false);
        std::mem::replace(&mut self.list[slot].0, BLANK.clone())
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<&ModelInstance> {
        self.list.get(slot).filter(|_| is_occupied(&self.occupied, slot)).map(|slot| &slot.0)
    }

    /// `slot` is not empty.
    #[inline]
    pub fn at(&self, slot: usize) -> &ModelInstance {
        &self.list[slot].0
    }

    /// `slot` is not empty.
    #[inline]
    pub fn at_mut(&mut self, slot: usize) -> &mut ModelInstance {
        &mut self.list[slot].0
    }

    /// Each instance with its slot.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &ModelInstance)> {
        let all = self.list.iter().map(|slot| &slot.0).enumerate();
        all.filter(|&(slot, _)| is_occupied(&self.occupied, slot))
    }

    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut ModelInstance)> {
        let all = self.list.iter_mut().map(|slot| &mut slot.0).enumerate();
        all.filter(|&(slot, _)| is_occupied(&self.occupied, slot))
    }

    /// Hints that `slot`, which need not exist, will soon be needed.
    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        prefetch_far_at(&self.list, slot);
    }
}

#[inline]
fn is_occupied(occupied: &[u64], slot: usize) -> bool {
    has_lane(occupied[slot / BLOCK], slot % BLOCK)
}
