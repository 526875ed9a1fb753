//! The pass over the instances: writes their data, lays out their poses, and groups those that draw the same things.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use rigwork_scene::internal::{Visible, id_at, material_choice};
use rigwork_scene::{Mat3x4, ModelInstance, PoseRequest, Scene, Stamp};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::models::Models;
use super::window::{Cursor, Place};
use super::{Capacities, InstanceData, PoseRoom, Windows, instance_at};
use crate::error::Result;

/// Reading a pose back from GPU memory is slow, so blended parts are sorted by their animated positions only in this
/// many instances. In the rest of a crowd they are sorted as their nodes stand.
const MOST_POSES_READ_FOR_SORTING: usize = 256;

const IN_VIEW: u16 = 1;
const CASTS: u16 = 2;
const MIRRORED: u16 = 4;
const POSED: u16 = 8;
/// The instance is dithering into this level.
const ENTERING: u16 = 16;
/// The instance is dithering out of this level, so only its dithering parts are drawn.
const LEAVING: u16 = 32;

/// Which nodes an instance has, and how they stand.
type NodesKey = (Stamp, Stamp, Stamp);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct GroupKey {
    nodes: NodesKey,
    /// Zero for the default materials; else equal just when the choices are.
    materials: u32,
    /// Zero for an instance that can share a group; else unique to it.
    alone: u32,
    level: u16,
    flags: u16,
    /// Those of the palettes and weights count only for a posed instance; the nodes decide them for the others.
    windows: Windows,
}

impl Hash for GroupKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.nodes.1.to_bits() ^ self.nodes.2.to_bits().rotate_left(32));
        let rare = u64::from(self.materials ^ self.alone.rotate_left(16));
        state.write_u64(rare << 32 | u64::from(self.level) << 16 | u64::from(self.flags));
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
    /// Its part of `members`. Until those are sorted, the end is their count.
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

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    /// Its instance data, in the group's window.
    pub(super) record: u32,
    /// Its index in the scene.
    pub(super) instance: u32,
}

#[derive(Debug)]
pub(super) struct Groups {
    pub(super) models: Models,
    pub(super) list: Vec<Group>,
    pub(super) requests: Vec<PoseRequest>,
    by_key: FxHashMap<GroupKey, u32>,
    /// Each distinct standing pose, with the scene index of an instance that has it.
    standing: FxHashMap<NodesKey, (u32, PosePlace)>,
    /// From the hash of a choice of materials to the scene index of an instance that made it.
    choices: FxHashMap<u64, u32>,
    unsorted: Vec<(u32, Member)>,
    members: Vec<Member>,
    records: Cursor,
    palettes: Cursor,
    weights: Cursor,
}

pub(super) fn is_fading(visible: &Visible) -> bool {
    visible.fade < 1.0 && visible.previous_level != visible.level
}

fn flag(condition: bool, flag: u16) -> u16 {
    u16::from(condition) * flag
}

impl Groups {
    pub(super) fn new(capacities: Capacities) -> Self {
        let (models, list, requests, by_key, standing, choices, unsorted, members) = Default::default();
        let records = Cursor::new(capacities.instances, "instance records");
        let palettes = Cursor::new(capacities.palettes, "matrices");
        let weights = Cursor::new(capacities.words, "morph weights");
        Self { models, list, requests, by_key, standing, choices, unsorted, members, records, palettes, weights }
    }

    pub(super) fn collect(&mut self, scene: &Scene, visible: &[Visible], out: &mut [InstanceData]) -> Result<PoseRoom> {
        self.clear();
        for visible in visible {
            let instance = instance_at(scene, visible.index);
            let (mut key, pose) = self.describe(scene, instance, visible)?;
            let mut fade = 1.0;
            if is_fading(visible) && self.dithers(instance, visible.index) {
                let leaving = GroupKey { level: visible.previous_level, flags: key.flags | LEAVING, ..key };
                self.add(leaving, pose, instance, visible.index, -visible.fade, out)?;
                (key.flags, fade) = (key.flags | ENTERING, visible.fade);
            }
            self.add(key, pose, instance, visible.index, fade, out)?;
        }
        self.sort_members();
        Ok(self.room())
    }

    fn clear(&mut self) {
        self.models.begin_frame();
        self.list.clear();
        self.requests.clear();
        self.by_key.clear();
        self.standing.clear();
        self.choices.clear();
        self.unsorted.clear();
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
        let nodes = instance.nodes();
        let mut key = GroupKey {
            nodes: (instance.model_key(), nodes.topology_stamp(), nodes.pose_stamp()),
            materials: if material_choice(instance).is_some() { self.choice_id(scene, visible.index) } else { 0 },
            alone: if instance.is_painted() { visible.index + 1 } else { 0 },
            level: visible.level,
            flags: flag(visible.in_view, IN_VIEW)
                | flag(visible.casts, CASTS)
                | flag(instance.placement().determinant() < 0.0, MIRRORED),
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

    fn dithers(&mut self, instance: &ModelInstance, index: u32) -> bool {
        let model = self.models.index_of(instance, index);
        self.models.used[model as usize].dithers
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
    ) -> Result<()> {
        let record = self.records.take(1)?;
        key.windows.instances = record.window;
        let group_index = match self.by_key.get(&key) {
            Some(&found) => found,
            None => self.open_group(key, own_pose, instance, index)?,
        };
        let group = &mut self.list[group_index as usize];
        group.members.end += 1;
        let pose = own_pose.unwrap_or(group.pose);
        out[self.records.index(record)] = InstanceData {
            placement: *instance.placement(),
            tint: instance.tint(),
            user_data: instance.user_data(),
            user_id: instance.user_id(),
            palette: pose.palette.offset,
            weights: pose.weights.offset,
            fade,
        };
        self.unsorted.push((group_index, Member { record: record.offset, instance: index }));
        Ok(())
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
        let pose = match own_pose.or_else(|| self.standing.get(&key.nodes).map(|&(_, pose)| pose)) {
            Some(pose) => pose,
            None => {
                let pose = self.place_pose(instance)?;
                self.standing.insert(key.nodes, (index, pose));
                pose
            }
        };
        let windows = Windows { palettes: pose.palette.window, weights: pose.weights.window, ..key.windows };
        let (level, flags, group) = (key.level, key.flags, self.list.len() as u32);
        self.list.push(Group { instance: index, model, level, windows, posed_palette, flags, pose, members: 0..0 });
        if posed_palette.is_none() && key.alone == 0 {
            self.by_key.insert(key, group);
        }
        Ok(group)
    }

    /// A counting sort, which keeps each group's members in scene order.
    fn sort_members(&mut self) {
        let mut start = 0;
        for group in &mut self.list {
            start += std::mem::replace(&mut group.members, start..start).end;
        }
        self.members.resize(self.unsorted.len(), Member::default());
        for &(group, member) in &self.unsorted {
            let next = &mut self.list[group as usize].members.end;
            self.members[*next as usize] = member;
            *next += 1;
        }
    }

    pub(super) fn members(&self, group: &Group) -> &[Member] {
        &self.members[group.members.start as usize..group.members.end as usize]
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
