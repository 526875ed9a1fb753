//! Samples that wait to be mixed into the poses of a block.
//!
//! Getting from a character to its keys takes a long chain of loads and a division, which a CPU cannot overlap with the
//! long loop that then reads them. It can overlap them with each other. So samples are listed first, then all their rows
//! are found, and only then is any of them read.

use std::marker::PhantomData;

use arrayvec::ArrayVec;

use super::additive::OnTop;
use super::mixing::{Alone, First, Further, Mixing};
use super::sample::Sampler;
use super::{Block, LayerBlend, Scope};
use crate::clip::{Between, ClipData};
use crate::pose::{Planes, Property, Selection, SkeletonData, Weights};
use crate::simd::{Floats16, Register, Stage, TILE};
use crate::{JointMask, RootPath, Sample};

/// One sample, for the pose in one lane.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub clip: &'a ClipData,
    /// The bone whose motion is left out.
    pub root: Option<&'a RootPath>,
    pub time: f32,
    pub weight: f32,
    /// On that weight, for each value.
    pub factors: Option<&'a Weights>,
    /// Holds every joint whose factor is above zero.
    pub reach: Selection,
    pub lane: u8,
    /// For an additive layer, whether it is measured from the rest pose and not from its first frame.
    pub is_from_rest: bool,
    /// Those of `time` in the clip's table, once they have been found.
    pub rows: Between,
}

impl<'a> Entry<'a> {
    #[inline(always)]
    pub fn new(lane: usize, &Sample { clip, root, time, weight }: &Sample<'a>) -> Self {
        Self {
            clip: &clip.data,
            root,
            time,
            weight,
            factors: None,
            reach: Selection::ALL,
            lane: lane as u8,
            is_from_rest: false,
            rows: Between::default(),
        }
    }

    /// For a layer whose clips have no more weight than one between them.
    #[inline(always)]
    pub fn on_layer(self, blend: LayerBlend, weight: f32, mask: Option<&'a JointMask>) -> Self {
        Self {
            weight: self.weight * weight,
            factors: mask.map(JointMask::weights),
            reach: mask.map_or(Selection::ALL, JointMask::selection),
            is_from_rest: blend == LayerBlend::AdditiveFromRest,
            ..self
        }
    }

    /// Past the last of them, they are one.
    #[inline(always)]
    pub fn factors(&self, property: Property) -> &'a [Floats16] {
        self.factors.map_or(&[], |factors| &factors[property])
    }

    #[inline(always)]
    pub fn weight_of(&self, property: Property, index: usize) -> f32 {
        self.factors(property).get(index / TILE).map_or(1.0, |tile| f32::read(tile, index)) * self.weight
    }
}

/// The clips of a block's characters: for each a base blend, then override layers, and then additive ones.
#[derive(Default)]
pub(crate) struct Playlist<'a> {
    base: ArrayVec<Entry<'a>, { 6 * TILE }>,
    overrides: ArrayVec<Entry<'a>, { 2 * TILE }>,
    additives: ArrayVec<Entry<'a>, { 2 * TILE }>,
}

impl<'a> Playlist<'a> {
    /// Adds the samples that `visit` hands over, whose weights must sum to one. It says `false` if there is no room.
    #[inline(always)]
    pub fn add_base(&mut self, lane: usize, visit: impl FnOnce(&mut BaseList<'_, 'a>)) -> bool {
        let start = self.base.len();
        visit(&mut BaseList { list: self, lane });
        let has_room = !self.base.is_full();
        if !has_room {
            self.base.truncate(start);
        }
        has_room
    }

    /// Adds a layer that plays one clip at a weight up to one. It says `false` if that must wait until the list is played.
    #[inline(always)]
    pub fn add_layer(
        &mut self,
        lane: usize,
        sample: &Sample<'a>,
        blend: LayerBlend,
        weight: f32,
        mask: Option<&'a JointMask>,
    ) -> bool {
        let list = match blend {
            LayerBlend::Override if self.additives.last().is_some_and(|last| usize::from(last.lane) == lane) => {
                return false;
            }
            LayerBlend::Override => &mut self.overrides,
            _ => &mut self.additives,
        };
        !sample.counts() || list.try_push(Entry::new(lane, sample).on_layer(blend, weight, mask)).is_ok()
    }
}

/// Takes the samples of one lane's base blend.
pub(crate) struct BaseList<'b, 'a> {
    list: &'b mut Playlist<'a>,
    lane: usize,
}

impl<'a> BaseList<'_, 'a> {
    #[inline(always)]
    pub fn add(&mut self, sample: &Sample<'a>) {
        // A list that is full afterwards counts as having had no room.
        _ = self.list.base.try_push(Entry::new(self.lane, sample));
    }
}

impl Block {
    /// Mixes all of `list` into the poses.
    pub fn play(&mut self, list: &mut Playlist, skeleton: &SkeletonData) {
        let mut lanes = self.scratch.lanes(self.path, skeleton, &mut self.poses, &self.scopes).0;
        lanes.blend(&mut list.base, false);
        lanes.add_layers::<Alone>(&mut list.overrides);
        lanes.add_layers::<OnTop>(&mut list.additives);
        self.scratch.errands.fetch_all_spots();
    }
}

/// The numbers of the clips that were sampled last, whose keys are likely to be in the cache.
pub(super) type RecentClips = [u32; 32];

/// The poses that entries are mixed into.
pub(super) struct LanePoses<'a> {
    pub sampler: Sampler<'a>,
    pub recent: &'a mut RecentClips,
    pub poses: &'a mut [Planes],
    pub scopes: &'a [Scope],
}

impl LanePoses<'_> {
    /// Makes each pose the sum of its entries. With `continues`, that of the first lane has been begun.
    ///
    /// A pose is widened to all that its entries change, so one that has been begun must be that wide already.
    #[inline(always)]
    pub fn blend(&mut self, entries: &mut [Entry], continues: bool) {
        self.sampler.path.run_stage(Blend { lanes: self, entries, continues });
    }

    #[inline(always)]
    pub fn add_layers<M: Mixing>(&mut self, entries: &mut [Entry]) {
        if !entries.is_empty() {
            self.sampler.path.run_stage(AddLayers::<M> { lanes: self, entries, mixing: PhantomData });
        }
    }

    /// Also asks for their memory, unless the clip has been played lately. A crowd of many clips would wait for each.
    #[inline(always)]
    fn find_rows(&mut self, entry: &mut Entry) {
        let clip = entry.clip;
        entry.rows = clip.table.timeline.locate(entry.time);
        let slot = clip.number as usize % self.recent.len();
        if std::mem::replace(&mut self.recent[slot], clip.number) != clip.number {
            clip.prefetch(&entry.rows);
        }
    }
}

struct Blend<'a, 'b, 'c> {
    lanes: &'a mut LanePoses<'b>,
    entries: &'a mut [Entry<'c>],
    continues: bool,
}

impl Stage for Blend<'_, '_, '_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let Self { lanes, entries, continues } = self;
        // A pose goes as far as any of its clips differs from the rest pose.
        for entry in entries.iter_mut() {
            lanes.find_rows(entry);
            let lane = usize::from(entry.lane);
            lanes.poses[lane].widen(&entry.clip.changes, &lanes.scopes[lane].limit, R::WIDTH);
        }

        let mut last_lane = if continues { 0 } else { usize::MAX };
        for entry in entries.iter() {
            let lane = usize::from(entry.lane);
            let selection = lanes.scopes[lane].selection;
            let pose = &mut lanes.poses[lane];
            if std::mem::replace(&mut last_lane, lane) != lane {
                R::apart(
                    #[inline(always)]
                    || lanes.sampler.add::<R, First>(entry, selection, pose),
                );
            } else {
                R::apart(
                    #[inline(always)]
                    || lanes.sampler.add::<R, Further>(entry, selection, pose),
                );
            }
        }
    }
}

struct AddLayers<'a, 'b, 'c, M> {
    lanes: &'a mut LanePoses<'b>,
    entries: &'a mut [Entry<'c>],
    mixing: PhantomData<M>,
}

impl<M: Mixing> Stage for AddLayers<'_, '_, '_, M> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let Self { lanes, entries, .. } = self;
        for entry in entries.iter_mut() {
            lanes.find_rows(entry);
        }
        for entry in entries.iter() {
            let scope = &lanes.scopes[usize::from(entry.lane)];
            let pose = &mut lanes.poses[usize::from(entry.lane)];
            pose.cover_changes(lanes.sampler.rest, entry.clip.changes, scope.limit, R::WIDTH);
            lanes.sampler.add::<R, M>(entry, entry.reach.and(scope.selection.in_whole_registers(R::WIDTH)), pose);
        }
    }
}
