//! A world of placed instances.

use std::ops::{Index, IndexMut};

use crate::{Aabb, ModelInstance};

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

/// The instances to draw. Indexing with the id of a removed instance panics; [`get`](Self::get) does not.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    slots: Vec<Option<ModelInstance>>,
    generations: Vec<u32>,
    free: Vec<u32>,
    len: usize,
}

const _: () = assert!(size_of::<Option<ModelInstance>>() <= 128);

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
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.generations.push(1);
            u32::try_from(self.slots.len() - 1).expect("a scene holds at most 2^32 instances")
        });
        self.slots[index as usize] = Some(instance);
        self.len += 1;
        id_at(self, index as usize)
    }

    /// Takes an instance out, unless it is gone already.
    pub fn remove(&mut self, id: InstanceId) -> Option<ModelInstance> {
        self.get(id)?;
        // A slot that has used up its generations is retired, so that no id ever comes round again.
        if let Some(next) = id.generation.checked_add(1) {
            self.generations[id.index()] = next;
            self.free.push(id.index);
        }
        self.len -= 1;
        self.slots[id.index()].take()
    }

    /// Removes every instance.
    pub fn clear(&mut self) {
        for index in (0..self.slots.len()).rev() {
            self.remove(id_at(self, index));
        }
    }

    /// The instance with this id, unless it was removed.
    #[inline]
    pub fn get(&self, id: InstanceId) -> Option<&ModelInstance> {
        self.slots.get(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_ref()
    }

    /// The instance with this id, to change it.
    #[inline]
    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut ModelInstance> {
        self.slots.get_mut(id.index()).filter(|_| self.generations[id.index()] == id.generation)?.as_mut()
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
        ids(&self.generations).zip(&self.slots).filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    /// Every instance, to change it.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (InstanceId, &mut ModelInstance)> {
        ids(&self.generations).zip(&mut self.slots).filter_map(|(id, slot)| Some((id, slot.as_mut()?)))
    }

    /// A box that holds every instance as its nodes stand.
    pub fn bounds(&self) -> Aabb {
        self.iter().fold(Aabb::EMPTY, |total, (_, instance)| total.union(instance.bounds()))
    }

    #[inline]
    pub(crate) fn generations(&self) -> &[u32] {
        &self.generations
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[Option<ModelInstance>] {
        &self.slots
    }
}

fn ids(generations: &[u32]) -> impl Iterator<Item = InstanceId> {
    generations.iter().enumerate().map(|(index, &generation)| InstanceId { index: index as u32, generation })
}

/// The id of the instance whose index is `index`.
#[inline]
pub fn id_at(scene: &Scene, index: usize) -> InstanceId {
    InstanceId { index: index as u32, generation: scene.generations[index] }
}

/// The instance whose index is `index`.
#[inline]
pub fn instance_at(scene: &Scene, index: usize) -> Option<&ModelInstance> {
    scene.slots.get(index)?.as_ref()
}

/// Hints that the instance whose index is `index` will soon be needed.
#[inline(always)]
pub fn prefetch_instance(scene: &Scene, index: usize) {
    crate::prefetch::prefetch_at(&scene.slots, index);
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
