//! A *run* is consecutive copies of one part, for some members of one group. It stands for that many items.
//!
//! Its items lie copy by copy, and within a copy member by member.

use std::ops::Range;

use glam::Vec4;

use super::input::Input;
use super::picked::id_of;
use super::{Batch, Item, Phase, Windows};
use crate::{MaterialId, MeshId};

/// What the parts in one draw have in common. Its order is the order of drawing, which keeps state changes few.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BatchKey {
    pub phase: Phase,
    pub model: u32,
    pub material: MaterialId,
    pub mesh: MeshId,
    pub skinned: bool,
    pub mirrored: bool,
    pub level: u16,
    pub windows: Windows,
}

impl BatchKey {
    /// With no item yet.
    pub fn batch_at(&self, first_item: u32) -> Batch {
        Batch {
            phase: self.phase,
            model: self.model as usize,
            mesh: self.mesh,
            material: self.material,
            skinned: self.skinned,
            mirrored: self.mirrored,
            level: self.level.into(),
            windows: self.windows,
            painted: false,
            fading: false,
            visible: first_item..first_item,
            casters: first_item..first_item,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Run {
    pub key: BatchKey,
    pub members: Range<u32>,
    /// Whether `matrices` and `weights` count from each member's own pose, and not from the start of the window.
    pub own_poses: bool,
    /// One for each copy.
    pub matrices: Range<u32>,
    pub weights: u32,
    pub paint: u32,
    pub fading: bool,
    /// The second number of its ids, or zero where none are wanted.
    pub part_code: u32,
}

impl Run {
    pub fn len(&self) -> usize {
        self.members.len() * self.matrices.len()
    }

    /// Takes in `next` if that only adds the following copies. Returns whether it did.
    #[inline(always)]
    pub fn absorb(&mut self, next: &Self) -> bool {
        let follows = self.matrices.end == next.matrices.start
            && *self == Self { matrices: self.matrices.clone(), ..next.clone() };
        if follows {
            self.matrices.end = next.matrices.end;
        }
        follows
    }

    /// Tells `batch` what this run needs of it.
    pub fn mark(&self, batch: &mut Batch) {
        batch.painted |= self.paint != Item::NO_PAINT;
        batch.fading |= self.fading;
    }

    /// The item of one member and one copy.
    #[inline(always)]
    pub fn item(&self, input: &Input, member: u32, matrix: u32) -> Item {
        let record = member - self.key.windows.records * input.sizes.records.get();
        let item = Item { record, matrix, weights: self.weights, paint: self.paint };
        if !self.own_poses {
            return item;
        }
        let pose = input.poses.own(input.groups.slot_of(member));
        Item { matrix: matrix + pose.palette.offset, weights: self.weights + pose.weights.offset, ..item }
    }

    /// `ids` has just [`len`](Self::len) of them.
    pub fn write_ids(&self, input: &Input, ids: &mut [[u32; 2]]) {
        let members = input.groups.members_in(&self.members);
        for (id, &member) in ids.iter_mut().zip(members.iter().cycle()) {
            *id = id_of(input.groups.slot_of(member), self.part_code);
        }
    }

    /// `items` has just [`len`](Self::len) of them.
    #[inline(never)]
    pub fn write(&self, input: &Input, items: &mut [Item]) {
        let members = input.groups.members_in(&self.members);
        for (items, matrix) in items.chunks_exact_mut(members.len()).zip(self.matrices.clone()) {
            if self.own_poses {
                for (item, &member) in items.iter_mut().zip(members) {
                    *item = self.item(input, member, matrix);
                }
            } else {
                // The items differ only in their records. As a vector, each is one store and not four.
                let first = self.item(input, members[0], matrix);
                let shared: Vec4 = bytemuck::cast(first);
                for (item, &member) in items.iter_mut().zip(members) {
                    let record = first.record + (member - members[0]);
                    *item = bytemuck::cast(shared.with_x(f32::from_bits(record)));
                }
            }
        }
    }
}
