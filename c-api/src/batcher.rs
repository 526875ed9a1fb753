//! Instanced draws and their buffers, for an engine with a renderer of its own.

use bytemuck::Zeroable;
use rigwork_scene::{BatchOptions, Batcher, Item, Mat3x4, Phase, RecordState, View};

use crate::failure::{Result, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::model::RigworkModel;
use crate::pointers::{Out, growable};
use crate::scene::{RigworkInstance, RigworkScene, World, change_scene};
use crate::values::{RigworkMatrix, start_of};
use crate::view::{RigworkView, checked_aspect};

/// Culls, poses and batches a scene for any graphics API, and owns the arrays that come of it.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkBatcher {
    pub bits: u64,
}
handle!(RigworkBatcher, Buffers, "batcher");

/// One instanced draw. Batches come in the order of drawing.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkBatch {
    pub model: RigworkModel,
    pub mesh: u32,
    pub material: u32,
    /// The items that are its "instances".
    pub first_item: u32,
    pub item_count: u32,
    pub blended: bool,
    pub skinned: bool,
    /// Whether its front faces are clockwise.
    pub mirrored: bool,
    /// Whether it must dither by each record's `fade`.
    pub fading: bool,
}

/// One copy of one mesh. A vertex of a rigid mesh goes to `records[record].placement * palettes[matrix] * position`, and
/// a skinned mesh adds each joint's index to `matrix`.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkItem {
    pub record: u32,
    pub matrix: u32,
    /// The weight of the mesh's first morph target.
    pub weights: u32,
    pub unused: u32,
}
const _: () = assert!(size_of::<RigworkItem>() == size_of::<Item>());

/// What is known of one instance.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkRecord {
    pub placement: RigworkMatrix,
    pub tint: [f32; 4],
    pub instance: RigworkInstance,
    /// The share of the pixels to keep in a fading batch. Negated, the others are kept.
    pub fade: f32,
    pub unused: u32,
}

/// The arrays last until the batcher is run again or destroyed.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkBatches {
    pub size: usize,
    pub batch_count: usize,
    pub batches: *const RigworkBatch,
    pub item_count: usize,
    pub items: *const RigworkItem,
    pub record_count: usize,
    pub records: *const RigworkRecord,
    pub matrix_count: usize,
    pub palettes: *const RigworkMatrix,
    pub weight_count: usize,
    pub weights: *const f32,
}
growable!(RigworkBatches);

#[derive(Default)]
pub struct Buffers {
    batcher: Batcher,
    record_state: RecordState,
    batches: Vec<RigworkBatch>,
    items: Vec<Item>,
    records: Vec<RigworkRecord>,
    palettes: Vec<Mat3x4>,
    weights: Vec<f32>,
}

impl Buffers {
    fn fill(&mut self, world: &mut World, view: &mut View, aspect: f32) -> Result {
        // Cull, and write the records that have changed.
        let scene = &world.scene;
        let visibility = view.cull(scene, aspect);
        let room = self.batcher.group(&visibility)?;
        // Records that were written must survive, so this array never shrinks.
        self.records.resize(room.records.max(self.records.len()), RigworkRecord::zeroed());
        self.batcher.write_records(&visibility, &mut self.record_state, &mut self.records, |record| RigworkRecord {
            placement: (*record.instance.placement()).into(),
            tint: record.instance.tint(),
            instance: record.id.into(),
            fade: record.fade,
            unused: 0,
        });

        // Pose what is in view.
        self.palettes.resize(room.matrices, Mat3x4::IDENTITY);
        self.weights.resize(room.weights, 0.0);
        world.animators.evaluate(self.batcher.poses(scene, &mut self.palettes, &mut self.weights));
        self.batcher.finish_poses(scene, &mut self.palettes, &mut self.weights);

        // Group it into draws.
        let room = self.batcher.plan(scene, BatchOptions::default())?;
        self.items.resize(room.items, Item::default());
        // Nothing in this API paints.
        self.batcher.write_items(scene, &mut self.items, &mut []);

        // Describe those for C.
        self.batches.clear();
        let seen = self.batcher.batches().iter().filter(|batch| !batch.visible.is_empty());
        self.batches.extend(seen.map(|batch| RigworkBatch {
            model: world.models[&self.batcher.models()[batch.model].key],
            mesh: batch.mesh.index() as u32,
            material: batch.material.index() as u32,
            first_item: batch.visible.start,
            item_count: batch.visible.end - batch.visible.start,
            blended: batch.phase == Phase::Blended,
            skinned: batch.skinned,
            mirrored: batch.mirrored,
            fading: batch.fading,
        }));
        self.batcher.end_frame();
        Ok(())
    }

    fn described(&self) -> RigworkBatches {
        RigworkBatches {
            size: 0,
            batch_count: self.batches.len(),
            batches: start_of(&self.batches),
            item_count: self.items.len(),
            items: start_of(&self.items),
            record_count: self.records.len(),
            records: start_of(&self.records),
            matrix_count: self.palettes.len(),
            palettes: start_of(&self.palettes),
            weight_count: self.weights.len(),
            weights: start_of(&self.weights),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_batcher_create(batcher: Out<RigworkBatcher>) -> RigworkResult {
    guard(|| batcher.put("batcher", || Ok(RigworkBatcher::create(Buffers::default()))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_batcher_destroy(batcher: RigworkBatcher) -> RigworkResult {
    guard(|| batcher.destroy())
}

/// Culls the scene, poses the characters in view, and groups their meshes into draws. Once warm it allocates nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_batcher_run(
    batcher: RigworkBatcher,
    scene: RigworkScene,
    view: RigworkView,
    aspect: f32,
    batches: Out<RigworkBatches>,
) -> RigworkResult {
    change_scene(scene, |world| {
        batcher.write(|buffers| {
            view.write(|view| buffers.fill(world, view, checked_aspect(aspect)?))?;
            batches.describe("batches", &buffers.described())
        })
    })
}
