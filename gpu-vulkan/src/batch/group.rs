//! The pass over the instances: writes their data, lays out their poses, and groups those that draw the same things.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use rigwork_scene::internal::{Visible, id_at, material_choice, prefetch_at};
use rigwork_scene::{Mat3x4, ModelInstance, PoseRequest, Scene};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::members::{Member, Members};
use super::models::Models;
use super::shortcuts::Shortcuts;
use super::window::{Cursor, Place};
use super::{Capacities, InstanceData, PoseRoom, Windows, instance_at};
use crate::error::Result;

/// Reading a pose back from GPU memory is slow, so blended parts are sorted by their animated positions only in this
/// many instances. In the rest of a crowd they are sorted as their nodes stand.
const MOST_POSES_READ_FOR_SORTING: usize = 256;

/// How many records ahead the output is fetched.
const LOOKAHEAD: usize = 48;

const IN_VIEW: u16 = 1;
const CASTS: u16 = 2;
const MIRRORED: u16 = 4;
const POSED: u16 = 8;
/// The instance is dithering into this level.
const ENTERING: u16 = 16;
/// The instance is dithering out of this level, so only its dithering parts are drawn.
const LEAVING: u16 = 32;
/// The instance has paint of its own, so it shares no group.
const PAINTED: u16 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct GroupKey {
    /// Which nodes it has, and how they stand.
    shape: u32,
    /// Zero for the default materials; else equal just when the choices are.
    materials: u32,
    level: u16,
    flags: u16,
    /// Those of the palettes and weights count only for a posed instance; the nodes decide them for the others.
    windows: Windows,
}

impl Hash for GroupKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let choices = self.materials.rotate_left(8) ^ u32::from(self.level) << 16 ^ u32::from(self.flags);
        state.write_u64(u64::from(self.shape) << 32 | u64::from(choices));
        self.windows.hash(state);
    }
}

/// Where a pose lies in the frame's buffers.
#[derive(Clone, Copy, Debug, Default)]
struct PosePlace {
    palette: Place,
    weights: Place,
}

/// Instances that draw the same parts with the same materials and winding, in the same passes.
#[derive(Debug)]
pub(super) struct Group {
    /// The scene index of one member, which stands for all.
    pub(super) instance: u32,
    pub(super) model: u32,
    pub(super) level: u16,
    pub(super) windows: Windows,
    /// Where its only member's palette starts, if that must be read to place and wind its parts.
    pub(super) posed_palette: Option<usize>,
    flags: u16,
    /// The pose of its first member, which members that are not posed share.
    pose: PosePlace,
    /// Its part of `members`, once those are sorted.
    members: Range<u32>,
}

impl Group {
    pub(super) fn in_view(&self) -> bool {
        self.flags & IN_VIEW != 0
    }

    pub(super) fn casts(&self) -> bool {
        self.flags & CASTS != 0
    }

    pub(super) fn mirrored(&self) -> bool {
        self.flags & MIRRORED != 0
    }

    pub(super) fn fading(&self) -> bool {
        self.flags & (ENTERING | LEAVING) != 0
    }

    pub(super) fn leaving(&self) -> bool {
        self.flags & LEAVING != 0
    }
}

#[derive(Debug)]
pub(super) struct Groups {
    pub(super) models: Models,
    pub(super) list: Vec<Group>,
    pub(super) requests: Vec<PoseRequest>,
    by_key: FxHashMap<GroupKey, u32>,
    shortcuts: Shortcuts<(u32, PosePlace)>,
    /// Each shape's standing pose, with the scene index of an instance that has it.
    standing: FxHashMap<u32, (u32, PosePlace)>,
    /// From the hash of a choice of materials to the scene index of an instance that made it.
    choices: FxHashMap<u64, u32>,
    members: Members,
    records: Cursor,
    palettes: Cursor,
    weights: Cursor,
}

#[inline(always)]
fn is_fading(visible: &Visible) -> bool {
    visible.fade < 1.0 && visible.previous_level != visible.level
}

/// The most records that these instances need.
#[inline]
pub(super) fn most_records(visible: &[Visible]) -> usize {
    visible.len() + visible.iter().filter(|visible| is_fading(visible)).count()
}

/// Whether what culling found is all that decides its group.
#[inline(always)]
fn is_ordinary(instance: &ModelInstance) -> bool {
    instance.animated_bounds().is_none() && material_choice(instance).is_none() && !instance.is_painted()
}

#[inline(always)]
fn instance_data(instance: &ModelInstance, pose: PosePlace, fade: f32) -> InstanceData {
    InstanceData {
        placement: *instance.placement(),
        tint: instance.tint(),
        user_data: instance.user_data(),
        user_id: instance.user_id(),
        palette: pose.palette.offset,
        weights: pose.weights.offset,
        fade,
    }
}

fn flag(condition: bool, flag: u16) -> u16 {
    u16::from(condition) * flag
}

impl Groups {
    pub(super) fn new(capacities: Capacities) -> Self {
        let (models, list, requests, by_key, shortcuts, standing, choices, members) = Default::default();
        let records = Cursor::new(capacities.instances, "instance records");
        let palettes = Cursor::new(capacities.palettes, "matrices");
        let weights = Cursor::new(capacities.words, "morph weights");
        Self { models, list, requests, by_key, shortcuts, standing, choices, members, records, palettes, weights }
    }

    /// Takes the next instances of a frame. `out` must have room for their records.
    #[inline(never)]
    pub(super) fn collect(&mut self, scene: &Scene, visible: &[Visible], out: &mut [InstanceData]) -> Result<()> {
        for found in visible {
            prefetch_at(out, self.members.unsorted.len() + LOOKAHEAD);
            let instance = instance_at(scene, found.index);
            let is_ordinary = !is_fading(found) && is_ordinary(instance);
            match self.shortcuts.get(found, self.records.next_window()).filter(|_| is_ordinary) {
                Some((group, pose)) => {
                    let record = self.records.take(1)?;
                    out[self.records.index(record)] = instance_data(instance, pose, 1.0);
                    self.members.unsorted.push((group, Member { record: record.offset, instance: found.index }));
                }
                None => self.add_by_key(scene, found, is_ordinary, out)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_by_key(
        &mut self,
        scene: &Scene,
        visible: &Visible,
        is_ordinary: bool,
        out: &mut [InstanceData],
    ) -> Result<()> {
        let instance = instance_at(scene, visible.index);
        let (mut key, pose) = self.describe(scene, instance, visible)?;
        let fade = if is_fading(visible) { self.add_leaving(&mut key, pose, instance, visible, out)? } else { 1.0 };
        let index = self.add(key, pose, instance, visible.index, fade, out)?;
        if is_ordinary {
            let group = &self.list[index as usize];
            self.shortcuts.insert(visible, group.windows.instances, (index, group.pose));
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.models.begin_frame();
        self.list.clear();
        self.requests.clear();
        self.by_key.clear();
        self.shortcuts.clear();
        self.standing.clear();
        self.choices.clear();
        self.members.unsorted.clear();
        [&mut self.records, &mut self.palettes, &mut self.weights].into_iter().for_each(Cursor::rewind);
    }

    /// The instance's key and, if an animator poses it, the place of its pose.
    #[inline(always)]
    fn describe(
        &mut self,
        scene: &Scene,
        instance: &ModelInstance,
        visible: &Visible,
    ) -> Result<(GroupKey, Option<PosePlace>)> {
        let mut key = GroupKey {
            shape: visible.shape,
            materials: if material_choice(instance).is_some() { self.choice_id(scene, visible.index) } else { 0 },
            level: visible.level,
            flags: flag(visible.in_view, IN_VIEW)
                | flag(visible.casts, CASTS)
                | flag(visible.mirrored, MIRRORED)
                | flag(instance.is_painted(), PAINTED),
            windows: Windows::default(),
        };
        if instance.animated_bounds().is_none() {
            return Ok((key, None));
        }
        let pose = self.place_pose(instance)?;
        let (palette, weights) = (self.palettes.index(pose.palette), self.weights.index(pose.weights));
        self.requests.push(PoseRequest::new(
            id_at(scene, visible.index as usize),
            palette,
            weights,
            visible.screen_size,
        ));
        key.flags |= POSED;
        (key.windows.palettes, key.windows.weights) = (pose.palette.window, pose.weights.window);
        Ok((key, Some(pose)))
    }

    #[inline]
    fn place_pose(&mut self, instance: &ModelInstance) -> Result<PosePlace> {
        let layout = instance.nodes().layout();
        Ok(PosePlace {
            palette: self.palettes.take(layout.palette_len())?,
            weights: self.weights.take(layout.weight_count())?,
        })
    }

    /// If the model dithers, adds the instance at the level that it is leaving. Returns its fade at the new level.
    #[inline(never)]
    fn add_leaving(
        &mut self,
        key: &mut GroupKey,
        own_pose: Option<PosePlace>,
        instance: &ModelInstance,
        visible: &Visible,
        out: &mut [InstanceData],
    ) -> Result<f32> {
        let model = self.models.index_of(instance, visible.index);
        if !self.models.used[model as usize].dithers {
            return Ok(1.0);
        }
        let leaving = GroupKey { level: visible.previous_level, flags: key.flags | LEAVING, ..*key };
        self.add(leaving, own_pose, instance, visible.index, -visible.fade, out)?;
        key.flags |= ENTERING;
        Ok(visible.fade)
    }

    fn choice_id(&mut self, scene: &Scene, index: u32) -> u32 {
        let choice = material_choice(instance_at(scene, index));
        let mut hash = FxBuildHasher.hash_one(choice);
        loop {
            let first = *self.choices.entry(hash).or_insert(index);
            if material_choice(instance_at(scene, first)) == choice {
                return first + 1;
            }
            hash = hash.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        mut key: GroupKey,
        own_pose: Option<PosePlace>,
        instance: &ModelInstance,
        index: u32,
        fade: f32,
        out: &mut [InstanceData],
    ) -> Result<u32> {
        let record = self.records.take(1)?;
        key.windows.instances = record.window;
        let group_index = match self.by_key.get(&key) {
            Some(&found) => found,
            None => self.open_group(key, own_pose, instance, index)?,
        };
        let pose = own_pose.unwrap_or(self.list[group_index as usize].pose);
        out[self.records.index(record)] = instance_data(instance, pose, fade);
        self.members.unsorted.push((group_index, Member { record: record.offset, instance: index }));
        Ok(group_index)
    }

    #[inline(never)]
    fn open_group(
        &mut self,
        key: GroupKey,
        own_pose: Option<PosePlace>,
        instance: &ModelInstance,
        index: u32,
    ) -> Result<u32> {
        let model = self.models.index_of(instance, index);
        let traits = &self.models.used[model as usize];
        let must_read = traits.clips_mirror || traits.blends && self.requests.len() <= MOST_POSES_READ_FOR_SORTING;
        let posed_palette = own_pose.filter(|_| must_read).map(|pose| self.palettes.index(pose.palette));
        let pose = match own_pose.or_else(|| self.standing.get(&key.shape).map(|&(_, pose)| pose)) {
            Some(pose) => pose,
            None => {
                let pose = self.place_pose(instance)?;
                self.standing.insert(key.shape, (index, pose));
                pose
            }
        };
        let windows = Windows { palettes: pose.palette.window, weights: pose.weights.window, ..key.windows };
        let (level, flags, group) = (key.level, key.flags, self.list.len() as u32);
        self.list.push(Group { instance: index, model, level, windows, posed_palette, flags, pose, members: 0..0 });
        if posed_palette.is_none() && flags & PAINTED == 0 {
            self.by_key.insert(key, group);
        }
        Ok(group)
    }

    pub(super) fn sort_members(&mut self) {
        self.members.sort(self.list.iter_mut().map(|group| &mut group.members));
    }

    pub(super) fn members(&self, group: &Group) -> &[Member] {
        &self.members.sorted[group.members.start as usize..group.members.end as usize]
    }

    pub(super) fn room(&self) -> PoseRoom {
        PoseRoom { matrices: self.palettes.len(), weights: self.weights.len() }
    }

    pub(super) fn write_standing_poses(&self, scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        let shared = self.standing.values().map(|&(instance, pose)| {
            (instance_at(scene, instance), self.palettes.index(pose.palette), self.weights.index(pose.weights))
        });
        let unanswered = self.requests.iter().filter(|request| !request.written);
        let unanswered =
            unanswered.map(|request| (&scene[request.instance], request.palette_start, request.weights_start));
        for (instance, palette_start, weights_start) in shared.chain(unanswered) {
            let nodes = instance.nodes();
            palettes[palette_start..].iter_mut().zip(nodes.palette()).for_each(|(slot, matrix)| *slot = matrix);
            let own = &nodes.morph_weights()[..nodes.layout().weight_count()];
            weights[weights_start..][..own.len()].copy_from_slice(own);
        }
    }

    pub(super) fn count_visible(&self, by_level: &mut Vec<usize>) {
        by_level.clear();
        for group in self.list.iter().filter(|group| group.in_view() && !group.leaving()) {
            let level = usize::from(group.level);
            by_level.resize(by_level.len().max(level + 1), 0);
            by_level[level] += group.members.len();
        }
    }
}
