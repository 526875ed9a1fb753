//! What instances with the same nodes have in common. It is looked up once a frame, since that takes a lock.

use glam::Vec4;

use super::lod::Levels;
use crate::ModelInstance;

/// Where a tree's topology and pose are. That tells trees apart for as long as their scene is borrowed, and unlike
/// their stamps it can be read without leaving the instance.
type Key = [usize; 2];

/// The table is kept so empty that a first probe nearly always hits, since a second one is a mispredicted branch.
const SLOTS_PER_SHAPE: usize = 16;
const EMPTY: u32 = u32::MAX;

#[derive(Debug, Clone)]
#[repr(C, align(64))]
pub(super) struct Shape {
    key: Key,
    /// The centre and radius as the nodes stand. The radius is negative when they draw nothing.
    pub bounds: Vec4,
    pub levels: Levels,
}

/// The shapes met in one frame, numbered from zero.
#[derive(Debug, Clone, Default)]
pub(super) struct Shapes {
    /// A hash table of numbers, with linear probing. Its length is a power of two.
    slots: Vec<u32>,
    pub list: Vec<Shape>,
    /// For the few shapes with more levels than [`Levels`] holds.
    pub more_screen_sizes: Vec<f32>,
}

impl Shapes {
    pub fn clear(&mut self) {
        self.empty_slots();
        self.list.clear();
        self.more_screen_sizes.clear();
    }

    /// Leaves enough for the shapes in the list.
    fn empty_slots(&mut self) {
        self.slots.clear();
        self.slots.resize((self.list.len() * SLOTS_PER_SHAPE).next_power_of_two(), EMPTY);
    }

    /// The number and the bounds of the instance's shape.
    #[inline(always)]
    pub fn find(&mut self, instance: &ModelInstance) -> (u32, Vec4) {
        let key = instance.nodes().addresses();
        let mut number = self.slots[self.first_slot(key)];
        match self.list.get(number as usize) {
            Some(shape) if shape.key[0] == key[0] && shape.key[1] == key[1] => return (number, shape.bounds),
            _ => number = self.find_or_measure(instance),
        }
        (number, self.list[number as usize].bounds)
    }

    #[inline(always)]
    fn first_slot(&self, [topology, pose]: Key) -> usize {
        let mixed = ((topology as u64).rotate_left(16) ^ pose as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> 36) as usize & (self.slots.len() - 1)
    }

    /// The slot that has `key`, or the empty one where it belongs.
    fn slot_of(&self, key: Key) -> usize {
        let mut slot = self.first_slot(key);
        while self.list.get(self.slots[slot] as usize).is_some_and(|shape| shape.key != key) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[cold]
    #[inline(never)]
    fn find_or_measure(&mut self, instance: &ModelInstance) -> u32 {
        let (nodes, key) = (instance.nodes(), instance.nodes().addresses());
        let known = self.slots[self.slot_of(key)];
        if known != EMPTY {
            return known;
        }
        let assets = instance.assets();
        let (aabb, number) = (nodes.bounds(&assets), self.list.len());
        let bounds = aabb.center().extend(if aabb.is_empty() { -1.0 } else { aabb.sphere().radius });
        let levels = Levels::new(nodes.layout().level_count(), &assets, &mut self.more_screen_sizes);
        self.list.push(Shape { key, bounds, levels });
        let mut first_unlisted = number;
        if self.slots.len() < self.list.len() * SLOTS_PER_SHAPE {
            self.empty_slots();
            first_unlisted = 0;
        }
        for number in first_unlisted..=number {
            let slot = self.slot_of(self.list[number].key);
            self.slots[slot] = number as u32;
        }
        number as u32
    }
}
