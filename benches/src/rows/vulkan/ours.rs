//! Rigwork's side: the steps that a renderer takes before it records, with vectors in place of mapped buffers.

use rigwork_scene::{BatchOptions, Batcher, Item, Mat3x4, PoseTargets, RecordState, Scene, View, WindowSizes};
use rigwork_vulkan::InstanceData;

use super::{ASPECT, Drawn};

/// The least that a Vulkan device binds of a storage buffer.
const STORAGE_RANGE: u32 = 128 << 20;

pub struct Frame {
    pub scene: Scene,
    view: View,
    batcher: Batcher,
    records: Vec<InstanceData>,
    record_state: RecordState,
    items: Vec<Item>,
    pub palettes: Vec<Mat3x4>,
    pub weights: Vec<f32>,
}

fn room<T: Default + Clone>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    buffer.resize(count.max(buffer.len()), T::default());
    buffer
}

impl Frame {
    pub fn new(scene: Scene, view: View) -> Self {
        Self {
            scene,
            view,
            batcher: Batcher::with_window_sizes(WindowSizes::for_bindings_of(STORAGE_RANGE, size_of::<InstanceData>())),
            records: Vec::new(),
            record_state: RecordState::new(),
            items: Vec::new(),
            palettes: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn run(&mut self, pose: impl FnOnce(PoseTargets)) {
        let Self { scene, view, batcher, .. } = self;
        let visibility = view.cull(scene, ASPECT);
        let needed = batcher.group(&visibility).expect("a pose fits a binding");
        let records = room(&mut self.records, needed.records);
        batcher.write_records(&visibility, &mut self.record_state, records, InstanceData::new);

        let palettes = room(&mut self.palettes, needed.matrices);
        let weights = room(&mut self.weights, needed.weights);
        pose(batcher.poses(scene, palettes, weights));
        batcher.finish_poses(scene, palettes, weights);

        let needed = batcher.plan(scene, BatchOptions::default()).expect("the items can be counted");
        batcher.write_items(scene, room(&mut self.items, needed.items), &mut []);
        batcher.end_frame();
    }

    /// What the last frame draws, sorted, with each placement.
    pub fn drawn(&self) -> Vec<(Drawn, Mat3x4)> {
        let mut drawn = Vec::new();
        for batch in self.batcher.batches() {
            for item in batch.visible.clone() {
                let data = &self.records[self.items[item as usize].record as usize];
                drawn.push(((batch.mesh.index() as u32, data.user_id), data.placement));
            }
        }
        drawn.sort_by_key(|&(key, _)| key);
        drawn
    }

    pub fn draw_count(&self) -> usize {
        self.batcher.batches().len()
    }
}
