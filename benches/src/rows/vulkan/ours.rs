//! Rigwork's side: the steps that a renderer takes before it records, with vectors in place of mapped buffers.

use rigwork_scene::{Mat3x4, PoseTargets, Scene, View};
use rigwork_vulkan::batch::{BatchOptions, Batcher, InstanceData, Item};

use super::{ASPECT, Drawn};

pub struct Frame {
    pub scene: Scene,
    view: View,
    batcher: Batcher,
    instances: Vec<InstanceData>,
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
        let (instances, items, palettes, weights) = Default::default();
        Self { scene, view, batcher: Batcher::new(128 << 20), instances, items, palettes, weights }
    }

    pub fn run(&mut self, pose: impl FnOnce(PoseTargets)) {
        let Self { scene, view, batcher, .. } = self;
        let records = batcher.cull(scene, view, ASPECT, |_, _| false, &mut self.instances);
        let poses = batcher.group(scene, room(&mut self.instances, records)).expect("a pose fits a binding");
        let (palettes, weights) = (room(&mut self.palettes, poses.matrices), room(&mut self.weights, poses.weights));
        pose(batcher.poses(scene, palettes, weights));
        batcher.write_standing_poses(scene, palettes, weights);
        let items = batcher.plan(scene, palettes, BatchOptions::default()).expect("the items can be counted").items;
        batcher.write_items(scene, room(&mut self.items, items), &mut []);
        batcher.end();
    }

    /// What the last frame draws, sorted, with each placement.
    pub fn drawn(&self) -> Vec<(Drawn, Mat3x4)> {
        let mut drawn = Vec::new();
        for batch in self.batcher.batches() {
            for item in batch.visible.clone() {
                let data = &self.instances[self.items[item as usize].instance as usize];
                drawn.push(((batch.key.mesh, data.user_id), data.placement));
            }
        }
        drawn.sort_by_key(|&(key, _)| key);
        drawn
    }

    pub fn draw_count(&self) -> usize {
        self.batcher.batches().len()
    }
}
