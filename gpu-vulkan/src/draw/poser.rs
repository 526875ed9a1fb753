//! Poses characters from recipes, in two compute passes. shaders/pose.glsl says what each does.
//!
//! The local matrices between the passes take as much room as the palettes. So a crowd goes through in *rounds* that
//! each fit a small buffer, which also keeps them in the GPU's cache.

use std::sync::{Arc, Weak};

use ash::vk;
use bytemuck::{Pod, Zeroable};
use rigwork_scene::internal::{Quad, RecipeList, Recipes, Table};
use rigwork_scene::{Mat3x4, Stamp, WindowSizes};
use rustc_hash::FxHashMap;

use super::growable::Growable;
use super::poses::PoseBuffers;
use crate::error::Result;
use crate::gpu::{self, Buffer, BufferDescription, Commands, DescriptorSet, Gpu, MemoryKind, Owned, Use};
use crate::shaders;
use crate::upload::{Destination, Uploads, Urgency};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
/// The shaders' `local_size_x`.
const GROUP: u32 = 64;
/// What every device can start in one dispatch.
const MOST_INVOCATIONS: u32 = 65_535 * GROUP;
/// 24 MiB. A round has one character at least, however large.
const LOCALS_A_ROUND: u32 = 1 << 19;

/// The push constants of shaders/pose.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DispatchData {
    first_job: u32,
    first_extra: u32,
    job_count: u32,
    first_local: u32,
    joint_count: u32,
    slot_count: u32,
    weight_count: u32,
    place_count: u32,
}

struct Dispatch {
    round: u32,
    /// Of the palettes and of the morph weights.
    windows: [u32; 2],
    /// The frame's and the tables'.
    sets: [vk::DescriptorSet; 2],
    data: DispatchData,
}

/// A table on the device, for as long as an animator has it.
struct DeviceTable {
    table: Weak<Table>,
    buffer: Arc<Buffer>,
    /// For a skeleton's table, with its clips'.
    set: Option<DescriptorSet>,
}

/// What one frame in flight has.
struct SlotInputs {
    recipes: Growable<Quad>,
    /// By the windows of the poses.
    sets: Vec<([u32; 2], DescriptorSet)>,
    /// The sizes of the buffers that those were made for.
    described: [u64; 4],
}

pub(super) struct Poser {
    gpu: Arc<Gpu>,
    frame_layout: Owned<vk::DescriptorSetLayout>,
    tables_layout: Owned<vk::DescriptorSetLayout>,
    layout: Owned<vk::PipelineLayout>,
    to_locals: Owned<vk::Pipeline>,
    to_palettes: Owned<vk::Pipeline>,
    locals: Growable<Mat3x4>,
    tables: FxHashMap<Stamp, DeviceTable>,
    slots: Vec<SlotInputs>,
    dispatches: Vec<Dispatch>,
}

impl Poser {
    pub(super) fn new(gpu: &Arc<Gpu>, frames_in_flight: usize) -> Result<Self> {
        let storage = vk::DescriptorType::STORAGE_BUFFER;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let frame_layout = gpu::set_layout(gpu, STAGE, &[storage; 4])?;
        let tables_layout = gpu::set_layout(gpu, STAGE, &[storage; 2])?;
        let layout = gpu::pipeline_layout::<DispatchData>(gpu, &[frame_layout.raw(), tables_layout.raw()], STAGE)?;
        let slot = |_| {
            let recipes = Growable::new(gpu, "recipes", usage, MemoryKind::Upload)?;
            Ok(SlotInputs { recipes, sets: Vec::new(), described: [0; 4] })
        };
        Ok(Self {
            gpu: gpu.clone(),
            to_locals: gpu::compute_pipeline(layout.raw(), &shaders::POSE_LOCALS_COMPUTE.load(gpu)?)?,
            to_palettes: gpu::compute_pipeline(layout.raw(), &shaders::POSE_PALETTES_COMPUTE.load(gpu)?)?,
            frame_layout,
            tables_layout,
            layout,
            locals: Growable::new(gpu, "local matrices", usage, MemoryKind::Device)?,
            tables: FxHashMap::default(),
            slots: (0..frames_in_flight).map(slot).collect::<Result<_>>()?,
            dispatches: Vec::new(),
        })
    }

    /// Forgets the last frame, and retires the tables that no animator has any more.
    pub(super) fn clear(&mut self) {
        self.dispatches.clear();
        self.tables.retain(|_, resident| resident.table.strong_count() > 0);
    }

    /// Writes the recipes and plans the dispatches. Returns the number of bytes written.
    pub(super) fn prepare(
        &mut self,
        slot: usize,
        recipes: &Recipes,
        (poses, sizes): (&PoseBuffers, WindowSizes),
        uploads: &mut Uploads,
    ) -> Result<usize> {
        // Write the steps, the extras, and then each list's jobs.
        let first_jobs = recipes.steps().len() + recipes.extras().len();
        let length = first_jobs + recipes.count();
        let mut rest = self.slots[slot].recipes.room(length)?;
        for part in
            [recipes.steps(), recipes.extras()].into_iter().chain(recipes.lists().iter().map(|list| &list.jobs[..]))
        {
            let (own, later) = rest.split_at_mut(part.len());
            own.copy_from_slice(part);
            rest = later;
        }

        // Plan the dispatches, and make room for the largest round's local matrices.
        let mut first_job = first_jobs as u32;
        for list in recipes.lists() {
            let tables = self.tables_set(list, uploads)?;
            self.plan(list, tables, first_job, recipes.steps().len() as u32);
            first_job += list.jobs.len() as u32;
        }
        let ends = self.dispatches.iter().map(|dispatch| dispatch.data.end_of_locals());
        self.locals.grow(ends.max().unwrap_or(0) as usize)?;

        // Give each dispatch the set for its windows. Sets last until a buffer is replaced.
        let SlotInputs { recipes, sets, described } = &mut self.slots[slot];
        let buffers = [&recipes.buffer, &self.locals.buffer, &poses.palettes.buffer, &poses.weights.buffer];
        if std::mem::replace(described, buffers.map(Buffer::size)) != buffers.map(Buffer::size) {
            sets.clear();
        }
        for dispatch in &mut self.dispatches {
            dispatch.sets[0] = match sets.iter().find(|(windows, _)| *windows == dispatch.windows) {
                Some((_, set)) => set.raw(),
                None => {
                    let set = DescriptorSet::new(&self.frame_layout, |set| {
                        set.whole_storage(&recipes.buffer);
                        set.whole_storage(&self.locals.buffer);
                        poses.bind(set, dispatch.windows, sizes);
                    })?;
                    let raw = set.raw();
                    sets.push((dispatch.windows, set));
                    raw
                }
            };
        }
        Ok(length * size_of::<Quad>())
    }

    /// Cuts a list into dispatches, and goes on filling the last round with them.
    fn plan(&mut self, list: &RecipeList, tables_set: vk::DescriptorSet, mut first_job: u32, first_extra: u32) {
        let tables = &*list.tables;
        // For one character, in whichever pass has more.
        let invocations = (tables.joint_count + tables.weight_count).max(tables.slot_count).max(1);
        let end = first_job + list.jobs.len() as u32;
        while first_job < end {
            // Go on where the last dispatch ends, or start a round if not even one character fits there.
            let last = self.dispatches.last();
            let mut round = last.map_or(0, |last| last.round);
            let mut first_local = last.map_or(0, |last| last.data.end_of_locals());
            if first_local + tables.joint_count > LOCALS_A_ROUND {
                round += 1;
                first_local = 0;
            }

            // Take as many characters as both the round and one dispatch have room for.
            let room_in_round = (LOCALS_A_ROUND - first_local) / tables.joint_count.max(1);
            let fitting = room_in_round.min(MOST_INVOCATIONS / invocations);
            let data = DispatchData {
                first_job,
                first_extra,
                job_count: fitting.clamp(1, end - first_job),
                first_local,
                joint_count: tables.joint_count,
                slot_count: tables.slot_count,
                weight_count: tables.weight_count,
                place_count: tables.place_count,
            };
            // `prepare` replaces the first set.
            self.dispatches.push(Dispatch { round, windows: list.windows, sets: [tables_set; 2], data });
            first_job += data.job_count;
        }
    }

    /// The set of a list's skeleton and clips, which are uploaded when they are first met.
    fn tables_set(&mut self, list: &RecipeList, uploads: &mut Uploads) -> Result<vk::DescriptorSet> {
        let skeleton = &list.tables.skeleton;
        if let Some(set) = self.tables.get(&skeleton.stamp).and_then(|resident| resident.set.as_ref()) {
            return Ok(set.raw());
        }
        let buffers = [self.upload(skeleton, uploads)?, self.upload(&list.tables.clips, uploads)?];
        let set = DescriptorSet::new(&self.tables_layout, |set| {
            for buffer in &buffers {
                set.whole_storage(buffer);
            }
        })?;
        let raw = set.raw();
        self.tables.entry(skeleton.stamp).and_modify(|resident| resident.set = Some(set));
        Ok(raw)
    }

    fn upload(&mut self, table: &Arc<Table>, uploads: &mut Uploads) -> Result<Arc<Buffer>> {
        if let Some(resident) = self.tables.get(&table.stamp) {
            return Ok(resident.buffer.clone());
        }
        let bytes: &[u8] = bytemuck::cast_slice(&table.quads);
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let description =
            BufferDescription { name: "a rig", size: bytes.len() as u64, usage, memory: MemoryKind::Device };
        let buffer = Arc::new(Buffer::new(&self.gpu, &description)?);
        uploads.add(Destination::Buffer(Arc::downgrade(&buffer)), bytes, Urgency::Now)?;
        self.tables
            .insert(table.stamp, DeviceTable { table: Arc::downgrade(table), buffer: buffer.clone(), set: None });
        Ok(buffer)
    }

    /// Leaves the poses ready to be read.
    pub(super) fn record(&self, commands: &Commands) {
        let run = |pipeline: &Owned<vk::Pipeline>, dispatch: &Dispatch, each: u32| {
            commands.push(self.layout.raw(), STAGE, 0, &dispatch.data);
            let groups = (dispatch.data.job_count * each).div_ceil(GROUP);
            commands.dispatch(pipeline.raw(), self.layout.raw(), &dispatch.sets, [groups, 1, 1]);
        };
        for round in self.dispatches.chunk_by(|a, b| a.round == b.round) {
            for dispatch in round {
                run(&self.to_locals, dispatch, dispatch.data.joint_count + dispatch.data.weight_count);
            }
            commands.buffer_barrier(Use::Posing, Use::Posing);
            for dispatch in round {
                run(&self.to_palettes, dispatch, dispatch.data.slot_count);
            }
            commands.buffer_barrier(Use::Posing, Use::Posing);
        }
    }
}

impl DispatchData {
    fn end_of_locals(&self) -> u32 {
        self.first_local + self.job_count * self.joint_count
    }
}
