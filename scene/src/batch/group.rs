//! Sorts the instances that a view sees into groups.
//!
//! There is a bucket for each section and class, which is a shape at one level. The sort reads only the view's
//! array of classes. A group's *members* are the indices of its records, and they rise.

use std::ops::Range;

use super::models::Models;
use super::sort::{BlockKeys, SECTIONS, Sorted};
use super::window::PoseAddress;
use crate::Visibility;
use crate::mask::{BLOCK, lanes};

/// A *section* is the passes that draw an item. A batch's items are in this order, so that those in view and those
/// that cast shadows are each one range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    ViewOnly,
    Both,
    ShadowOnly,
}

impl Section {
    const ALL: [Self; SECTIONS] = [Self::ViewOnly, Self::Both, Self::ShadowOnly];

    pub fn of(in_view: bool, casts: bool) -> Option<Self> {
        match (in_view, casts) {
            (true, false) => Some(Self::ViewOnly),
            (true, true) => Some(Self::Both),
            (false, true) => Some(Self::ShadowOnly),
            (false, false) => None,
        }
    }

    pub fn in_view(self) -> bool {
        self != Self::ShadowOnly
    }

    pub fn casts(self) -> bool {
        self != Self::ViewOnly
    }
}

/// How an instance stands to the level at which it is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fade {
    Steady,
    Entering,
    /// Only its dithering parts are drawn.
    Leaving,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupKey {
    pub shape: u32,
    pub level: u16,
    pub section: Section,
    pub fade: Fade,
}

/// Instances that draw the same parts with the same materials and winding, in the same passes.
#[derive(Debug)]
pub(super) struct Group {
    pub key: GroupKey,
    /// An index into the drawn models.
    pub model: u32,
    /// The slot of an instance of its shape. All groups of a shape name the same, which stays in the cache.
    pub example: u32,
    /// Its range of [`Groups::members`]. It is not empty.
    pub members: Range<u32>,
    /// The pose that its members share, if they do.
    pub pose: Option<PoseAddress>,
    pub animated: bool,
    pub painted: bool,
    /// By the members' placements.
    pub mirrored: bool,
}

/// One of the two records of an instance that dithers between levels.
#[derive(Debug, Clone, Copy)]
pub(super) struct ExtraRecord {
    key: GroupKey,
    pub slot: u32,
    pub fade: f32,
}

#[derive(Debug, Default)]
pub(super) struct Groups {
    pub list: Vec<Group>,
    /// Those of the steady groups, and then the extra records.
    members: Sorted,
    /// The index of its first extra record. Before it lie the scene's, and the extra ones of earlier views.
    first_extra: usize,
    extra_records: Vec<ExtraRecord>,
    /// For each block, the slots that have extra records.
    dithering: Vec<u64>,
    visible_by_level: Vec<usize>,
}

impl Groups {
    /// Sorts what the view sees into `list`. Its extra records take the indices from `first_extra` on.
    pub fn make(&mut self, visibility: &Visibility, models: &mut Models, first_extra: usize) {
        self.first_extra = first_extra;
        self.list.clear();
        self.visible_by_level.clear();
        self.find_dithering(visibility, models);
        self.sort_steady(visibility);

        // The buckets are visited in order. One that has any members is a group.
        let mut start = 0;
        let shapes = &visibility.digest.shapes;
        for (index, section) in Section::ALL.into_iter().enumerate() {
            for (shape, number) in shapes.list().iter().zip(0..) {
                for level in 0..=shape.levels.last {
                    let class = shape.first_class as usize + usize::from(level);
                    let end = self.members.ends(index)[class];
                    if start < end {
                        let key = GroupKey { shape: number, level, section, fade: Fade::Steady };
                        self.add(visibility, models, key, start..end);
                    }
                    start = end;
                }
            }
        }

        // The few extra records are sorted already, so those with one key are a group.
        let mut next = 0;
        while let Some(&ExtraRecord { key, .. }) = self.extra_records.get(next) {
            let end = next + self.extra_records[next..].partition_point(|record| record.key == key);
            let start = self.members.slots.len() as u32;
            self.members.slots.extend((next..end).map(|extra| (self.first_extra + extra) as u32));
            self.add(visibility, models, key, start..self.members.slots.len() as u32);
            next = end;
        }
    }

    /// Gives extra records to the instances that are changing level and have materials that dither.
    fn find_dithering(&mut self, visibility: &Visibility, models: &mut Models) {
        self.extra_records.clear();
        self.dithering.clear();
        for (block, sight) in visibility.sights().iter().enumerate() {
            let mut dithering = 0;
            for lane in lanes(sight.changing) {
                let slot = block * BLOCK + lane;
                let model = models.note_shape(visibility, visibility.digest.shape_number(slot), slot).model;
                if models.drawn()[model as usize].traits.dithers {
                    dithering |= 1 << lane;
                    self.add_extra_records(visibility, slot);
                }
            }
            self.dithering.push(dithering);
        }
        self.extra_records.sort_unstable_by_key(|record| (record.key, record.slot));
    }

    fn add_extra_records(&mut self, visibility: &Visibility, slot: usize) {
        let visible = visibility.describe(slot);
        let Some(section) = Section::of(visible.in_view, visible.casts_shadow) else { return };
        let record = |level: usize, fade, share| ExtraRecord {
            key: GroupKey { shape: visibility.digest.shape_number(slot) as u32, level: level as u16, section, fade },
            slot: slot as u32,
            fade: share,
        };
        self.extra_records.push(record(visible.level, Fade::Entering, visible.fade));
        self.extra_records.push(record(visible.previous_level, Fade::Leaving, -visible.fade));
    }

    /// Sorts the instances that do not dither.
    fn sort_steady(&mut self, visibility: &Visibility) {
        let blocks = visibility.view.memory.classes.iter().zip(visibility.sights()).zip(&self.dithering);
        let keys = blocks.map(|((classes, sight), dithering)| {
            // In the order of `Section::ALL`.
            let sections = [sight.in_view & !sight.casts, sight.in_view & sight.casts, sight.casts & !sight.in_view];
            BlockKeys { sections: sections.map(|mask| mask & !dithering), classes }
        });
        self.members.update(visibility.digest.shapes.class_count(), keys);
    }

    fn add(&mut self, visibility: &Visibility, models: &mut Models, key: GroupKey, members: Range<u32>) {
        let drawn =
            models.note_shape(visibility, key.shape as usize, self.slot_of(self.members.slots[members.start as usize]));
        if key.section.in_view() && key.fade != Fade::Leaving {
            let level = usize::from(key.level);
            self.visible_by_level.resize(self.visible_by_level.len().max(level + 1), 0);
            self.visible_by_level[level] += members.len();
        }
        let shape = &visibility.digest.shapes.list()[key.shape as usize].key;
        self.list.push(Group {
            key,
            model: drawn.model,
            example: drawn.example,
            members,
            pose: None,
            animated: shape.animated,
            painted: shape.painted,
            mirrored: shape.mirrored,
        });
    }

    pub fn record_count(&self) -> usize {
        self.first_extra + self.extra_records.len()
    }

    /// Each with its index.
    pub fn extra_records(&self) -> impl Iterator<Item = (usize, &ExtraRecord)> + Clone {
        (self.first_extra..).zip(&self.extra_records)
    }

    /// The slot of the instance behind a record.
    #[inline]
    pub fn slot_of(&self, record: u32) -> usize {
        let record = record as usize;
        record.checked_sub(self.first_extra).map_or(record, |extra| self.extra_records[extra].slot as usize)
    }

    #[inline]
    pub fn members_in(&self, range: &Range<u32>) -> &[u32] {
        &self.members.slots[range.start as usize..range.end as usize]
    }

    pub fn visible_by_level(&self) -> &[usize] {
        &self.visible_by_level
    }
}
