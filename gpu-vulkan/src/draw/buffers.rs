//! The mapped buffers that one frame in flight writes.
//!
//! All but the poses may be write-combined, so they are written once, in order, and never read.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::{Item, Mat3x4, RecordState, WindowSizes, Windows};

use super::SetLayouts;
use super::poses::{DevicePoses, PoseBuffers};
use super::stream::Stream;
use crate::error::Result;
use crate::gpu::{DescriptorSet, Gpu, MemoryKind};
use crate::layouts::{FrameData, InstanceData, ListedLight, MaterialData};
use crate::light::LightMaps;

pub(super) struct FrameBuffers {
    /// Each view's `FrameData`, and then each material, at aligned offsets.
    pub(super) uniforms: Stream<u8>,
    instances: Stream<InstanceData>,
    /// What `instances` holds from earlier frames.
    record_state: RecordState,
    /// Those that the CPU writes. Animators write across characters, so this is cached memory.
    pub(super) poses: PoseBuffers,
    pub(super) paint: Stream<[u8; 4]>,
    pub(super) own_materials: Stream<u8>,
    /// For each record.
    pub(super) own_blocks: Stream<u32>,
    pub(super) last_placements: Stream<Mat3x4>,
    pub(super) lights: Stream<ListedLight>,
    pub(super) light_masks: Stream<u32>,
    pub(super) items: Stream<Item>,
    /// For each item.
    pub(super) ids: Stream<[u32; 2]>,
    sets: Vec<((Windows, bool), DescriptorSet)>,
    /// What the sets were made for: the buffers' sizes, where the poses are, and the light maps' generation.
    described: [u64; 16],
}

impl FrameBuffers {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let storage = Usage::STORAGE_BUFFER;
        let upload = MemoryKind::Upload;
        Ok(Self {
            uniforms: Stream::new(gpu, "uniforms", Usage::UNIFORM_BUFFER, upload)?,
            instances: Stream::new(gpu, "instance data", storage, upload)?,
            record_state: RecordState::new(),
            poses: PoseBuffers::new(gpu, MemoryKind::Host)?,
            paint: Stream::new(gpu, "paint", storage, upload)?,
            own_materials: Stream::new(gpu, "instances' materials", storage, upload)?,
            own_blocks: Stream::new(gpu, "instances' blocks", storage, upload)?,
            last_placements: Stream::new(gpu, "last placements", storage, upload)?,
            lights: Stream::new(gpu, "lights", storage, upload)?,
            light_masks: Stream::new(gpu, "light clusters", storage, upload)?,
            items: Stream::new(gpu, "items", Usage::VERTEX_BUFFER, upload)?,
            ids: Stream::new(gpu, "ids", Usage::VERTEX_BUFFER, upload)?,
            sets: Vec::new(),
            described: [0; _],
        })
    }

    /// Room for `count` records, and what is known of those in it.
    pub(super) fn records(&mut self, count: usize) -> Result<(&mut [InstanceData], &mut RecordState)> {
        if self.instances.grow(count)?.is_some() {
            self.record_state = RecordState::new();
        }
        Ok((self.instances.all(), &mut self.record_state))
    }

    /// Lets go of the sets if they no longer describe the buffers, which must have grown to this frame's sizes.
    pub(super) fn check_sets(&mut self, device_poses: &DevicePoses, maps: &LightMaps) {
        let described = [
            self.uniforms.buffer.size(),
            self.instances.buffer.size(),
            self.paint.buffer.size(),
            self.own_materials.buffer.size(),
            self.own_blocks.buffer.size(),
            self.last_placements.buffer.size(),
            self.lights.buffer.size(),
            self.light_masks.buffer.size(),
            self.poses.palettes.buffer.size(),
            self.poses.weights.buffer.size(),
            device_poses.current.palettes.buffer.size(),
            device_poses.current.weights.buffer.size(),
            device_poses.last.palettes.buffer.size(),
            device_poses.last.weights.buffer.size(),
            device_poses.is_used.into(),
            maps.generation,
        ];
        if std::mem::replace(&mut self.described, described) != described {
            self.sets.clear();
        }
    }

    /// Set 0 for these windows, with the scene's colour or without.
    pub(super) fn set(
        &mut self,
        key @ (windows, with_scene_color): (Windows, bool),
        sizes: WindowSizes,
        layouts: &SetLayouts,
        device_poses: &DevicePoses,
        maps: &LightMaps,
    ) -> Result<vk::DescriptorSet> {
        if let Some((_, set)) = self.sets.iter().find(|(made, _)| *made == key) {
            return Ok(set.raw());
        }
        let poses = if device_poses.is_used { &device_poses.current } else { &self.poses };
        let pose_windows = [windows.matrices, windows.weights];
        let set = DescriptorSet::new(&layouts.frame, |set| {
            set.dynamic_uniform::<FrameData>(&self.uniforms.buffer);
            set.dynamic_uniform::<MaterialData>(&self.uniforms.buffer);
            set.storage(&self.instances.buffer, self.instances.window(windows.records, sizes.records));
            poses.bind(set, pose_windows, sizes);
            set.storage(&self.paint.buffer, self.paint.window(windows.paint, sizes.paint));
            for (view, sampler) in maps.textures(with_scene_color) {
                set.texture(view, sampler);
            }
            set.whole_storage(&self.own_materials.buffer);
            set.storage(&self.own_blocks.buffer, self.own_blocks.window(windows.records, sizes.records));
            set.whole_storage(&self.lights.buffer);
            set.whole_storage(&self.light_masks.buffer);
            set.storage(&self.last_placements.buffer, self.last_placements.window(windows.records, sizes.records));
            device_poses.last.bind(set, pose_windows, sizes);
        })?;
        let raw = set.raw();
        self.sets.push((key, set));
        Ok(raw)
    }
}
