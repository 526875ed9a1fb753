//! The mapped buffers that one frame in flight writes.
//!
//! All but the poses may be write-combined, so they are written once, in order, and never read.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::{Item, Mat3x4, RecordState, WindowSizes, Windows};

use super::growable::Growable;
use super::poses::{DevicePoses, PoseBuffers};
use crate::error::Result;
use crate::gpu::{DescriptorSet, Gpu, MemoryKind};
use crate::layouts::{FrameData, InstanceData, ListedLight, MaterialData};
use crate::light::LightMaps;
use crate::pipelines::SetLayouts;

pub(super) struct FrameBuffers {
    /// Each view's `FrameData`, and then each material, at aligned offsets.
    pub(super) uniforms: Growable<u8>,
    instances: Growable<InstanceData>,
    /// What `instances` holds from earlier frames.
    record_state: RecordState,
    /// Those that the CPU writes. Animators write across characters, so this is cached memory.
    pub(super) poses: PoseBuffers,
    pub(super) paint: Growable<[u8; 4]>,
    pub(super) own_materials: Growable<u8>,
    /// For each record, where its materials start in `own_materials`.
    pub(super) own_starts: Growable<u32>,
    pub(super) last_placements: Growable<Mat3x4>,
    pub(super) lights: Growable<ListedLight>,
    pub(super) light_masks: Growable<u32>,
    pub(super) items: Growable<Item>,
    /// For each item.
    pub(super) ids: Growable<[u32; 2]>,
    /// By their windows, and whether they have the scene's colour.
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
            uniforms: Growable::new(gpu, "uniforms", Usage::UNIFORM_BUFFER, upload)?,
            instances: Growable::new(gpu, "instance data", storage, upload)?,
            record_state: RecordState::new(),
            poses: PoseBuffers::new(gpu, MemoryKind::Host)?,
            paint: Growable::new(gpu, "paint", storage, upload)?,
            own_materials: Growable::new(gpu, "instances' materials", storage, upload)?,
            own_starts: Growable::new(gpu, "starts of instances' materials", storage, upload)?,
            last_placements: Growable::new(gpu, "last placements", storage, upload)?,
            lights: Growable::new(gpu, "lights", storage, upload)?,
            light_masks: Growable::new(gpu, "light clusters", storage, upload)?,
            items: Growable::new(gpu, "items", Usage::VERTEX_BUFFER, upload)?,
            ids: Growable::new(gpu, "ids", Usage::VERTEX_BUFFER, upload)?,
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
            self.own_starts.buffer.size(),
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
            // In the order of the bindings, which `SetLayouts::new` names.
            set.dynamic_uniform::<FrameData>(&self.uniforms.buffer);
            set.dynamic_uniform::<MaterialData>(&self.uniforms.buffer);
            set.storage(&self.instances.buffer, self.instances.window(windows.records, sizes.records));
            poses.bind(set, pose_windows, sizes);
            set.storage(&self.paint.buffer, self.paint.window(windows.paint, sizes.paint));
            for (view, sampler) in maps.textures(with_scene_color) {
                set.texture(view, sampler);
            }
            set.whole_storage(&self.own_materials.buffer);
            set.storage(&self.own_starts.buffer, self.own_starts.window(windows.records, sizes.records));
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
