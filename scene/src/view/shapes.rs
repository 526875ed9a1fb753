//! What instances with the same nodes have in common. It is looked up once a frame, since that takes a lock.

use std::ops::Range;

use glam::Vec4;

use super::lod::Levels;
use crate::{ModelInstance, Sphere, Stamp};

/// The topology and pose stamps.
type Key = (Stamp, Stamp);

const EMPTY: u32 = u32::MAX;
/// The table is kept so empty that a first probe nearly always hits, since a second one is a mispredicted branch.
const SLOTS_PER_SHAPE: usize = 16;

#[derive(Debug, Clone)]
pub(super) struct Shape {
    key: Key,
    /// As the nodes stand; `None` when they draw nothing.
    pub bounds: Option<Sphere>,
    last_level: u16,
    /// Its part of `Shapes::screen_sizes`.
    screen_sizes: Range<usize>,
}

/// The shapes met in one frame, numbered from zero.
#[derive(Debug, Clone, Default)]
pub(super) struct Shapes {
    /// A hash table of numbers, with linear probing. Its length is a power of two.
    slots: Vec<u32>,
    list: Vec<Shape>,
    screen_sizes: Vec<Vec4>,
}

impl Shapes {
    pub fn clear(&mut self) {
        self.empty_slots();
        self.list.clear();
        self.screen_sizes.clear();
    }

    /// Leaves enough for the shapes in the list.
    fn empty_slots(&mut self) {
        self.slots.clear();
        self.slots.resize((self.list.len() * SLOTS_PER_SHAPE).next_power_of_two(), EMPTY);
    }

    #[inline(always)]
    pub fn number_of(&mut self, instance: &ModelInstance) -> u32 {
        let key = (instance.nodes().topology_stamp(), instance.nodes().pose_stamp());
        match self.slots[self.slot_of(key)] {
            EMPTY => self.measure(instance, key),
            number => number,
        }
    }

    /// The slot that has `key`, or the empty one where it belongs.
    #[inline(always)]
    fn slot_of(&self, key: Key) -> usize {
        let mixed = (key.0.to_bits().rotate_left(16) ^ key.1.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut slot = (mixed >> 32) as usize;
        loop {
            slot &= self.slots.len() - 1;
            if self.list.get(self.slots[slot] as usize).is_none_or(|shape| shape.key == key) {
                return slot;
            }
            slot += 1;
        }
    }

    #[cold]
    fn measure(&mut self, instance: &ModelInstance, key: Key) -> u32 {
        let (assets, nodes) = (instance.assets(), instance.nodes());
        let bounds = nodes.bounds(&assets);
        let last_level = u16::try_from(nodes.layout().level_count() - 1).unwrap_or(u16::MAX);
        let first = self.screen_sizes.len();
        self.screen_sizes.extend(Levels::pack(last_level, |level| assets.lod_screen_size(level)));
        let number = self.list.len() as u32;
        let bounds = (!bounds.is_empty()).then(|| bounds.sphere());
        self.list.push(Shape { key, bounds, last_level, screen_sizes: first..self.screen_sizes.len() });
        let mut unlisted = number;
        if self.slots.len() < self.list.len() * SLOTS_PER_SHAPE {
            self.empty_slots();
            unlisted = 0;
        }
        for number in unlisted..=number {
            let slot = self.slot_of(self.get(number).key);
            self.slots[slot] = number;
        }
        number
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &Shape {
        &self.list[number as usize]
    }

    #[inline(always)]
    pub fn levels(&self, number: u32) -> Levels<'_> {
        let shape = self.get(number);
        Levels { last: shape.last_level, screen_sizes: &self.screen_sizes[shape.screen_sizes.clone()] }
    }
}
