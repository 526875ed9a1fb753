//! The mapped buffers that one frame in flight writes.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use rigwork_scene::{Item, Mat3x4, RecordState, WindowSizes, Windows};

use super::SetLayouts;
use crate::error::Result;
use crate::gpu::{Buffer, BufferDescription, DescriptorSet, Gpu, Location};
use crate::layouts::{FrameData, InstanceData, MaterialData};
use crate::light::LightMaps;

/// A mapped buffer that grows, and keeps nothing when it does.
pub(super) struct Stream<T> {
    gpu: Arc<Gpu>,
    name: &'static str,
    usage: vk::BufferUsageFlags,
    pub(super) buffer: Buffer,
    item: PhantomData<T>,
}

impl<T: Pod> Stream<T> {
    fn new(gpu: &Arc<Gpu>, name: &'static str, usage: vk::BufferUsageFlags) -> Result<Self> {
        let buffer = Buffer::new(gpu, &BufferDescription { name, size: 4096, usage, location: Location::CpuToGpu })?;
        Ok(Self { gpu: gpu.clone(), name, usage, buffer, item: PhantomData })
    }

    /// Room for at least `count` items.
    pub(super) fn room(&mut self, count: usize) -> Result<&mut [T]> {
        let needed = count as u64 * size_of::<T>() as u64;
        if needed > self.buffer.size() {
            // The spare quarter keeps a crowd that is walking into view from growing it every frame.
            let (name, usage, size) = (self.name, self.usage, needed + needed / 4);
            self.buffer =
                Buffer::new(&self.gpu, &BufferDescription { name, size, usage, location: Location::CpuToGpu })?;
        }
        Ok(self.buffer.mapped())
    }

    pub(super) fn all(&mut self) -> &mut [T] {
        self.buffer.mapped()
    }

    /// The bytes of one window. An unused last window can lie past the end, and then the first stands in.
    fn window(&self, window: u32, size: NonZeroU32) -> std::ops::Range<u64> {
        let length = u64::from(size.get()) * size_of::<T>() as u64;
        let start = Some(u64::from(window) * length).filter(|&start| start < self.buffer.size()).unwrap_or(0);
        start..self.buffer.size().min(start + length)
    }
}

pub(super) struct FrameBuffers {
    /// The `FrameData`, and then each material at an aligned offset.
    pub(super) uniforms: Stream<u8>,
    instances: Stream<InstanceData>,
    /// What `instances` holds from earlier frames.
    record_state: RecordState,
    pub(super) palettes: Stream<Mat3x4>,
    pub(super) weights: Stream<f32>,
    pub(super) paint: Stream<[u8; 4]>,
    pub(super) own_materials: Stream<u8>,
    pub(super) items: Stream<Item>,
    sets: Vec<((Windows, bool), DescriptorSet)>,
    /// The buffers' sizes and the light maps' generation that the sets were made for.
    described: [u64; 7],
}

impl FrameBuffers {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        Ok(Self {
            uniforms: Stream::new(gpu, "uniforms", Usage::UNIFORM_BUFFER)?,
            instances: Stream::new(gpu, "instance data", Usage::STORAGE_BUFFER)?,
            record_state: RecordState::new(),
            palettes: Stream::new(gpu, "palettes", Usage::STORAGE_BUFFER)?,
            weights: Stream::new(gpu, "morph weights", Usage::STORAGE_BUFFER)?,
            paint: Stream::new(gpu, "paint", Usage::STORAGE_BUFFER)?,
            own_materials: Stream::new(gpu, "instances' materials", Usage::STORAGE_BUFFER)?,
            items: Stream::new(gpu, "items", Usage::VERTEX_BUFFER)?,
            sets: Vec::new(),
            described: [0; 7],
        })
    }

    /// Room for `count` records, and what is known of those in it.
    pub(super) fn records(&mut self, count: usize) -> Result<(&mut [InstanceData], &mut RecordState)> {
        if count > self.instances.all().len() {
            self.record_state = RecordState::new();
        }
        Ok((self.instances.room(count)?, &mut self.record_state))
    }

    /// Set 0 for these windows, with the scene's colour or without. The buffers must have grown to this frame's sizes.
    pub(super) fn set(
        &mut self,
        key @ (windows, with_scene_color): (Windows, bool),
        sizes: WindowSizes,
        layouts: &SetLayouts,
        maps: &LightMaps,
    ) -> Result<vk::DescriptorSet> {
        let Self { uniforms, instances, palettes, weights, paint, .. } = &*self;
        let [a, b, c, d, e] =
            [&uniforms.buffer, &instances.buffer, &palettes.buffer, &weights.buffer, &paint.buffer].map(Buffer::size);
        let state = [a, b, c, d, e, self.own_materials.buffer.size(), maps.generation];
        if std::mem::replace(&mut self.described, state) != state {
            self.sets.clear();
        }
        if let Some((_, set)) = self.sets.iter().find(|(made, _)| *made == key) {
            return Ok(set.raw());
        }
        let set = DescriptorSet::new(&layouts.frame, |set| {
            set.uniform::<FrameData>(&self.uniforms.buffer);
            set.dynamic_uniform::<MaterialData>(&self.uniforms.buffer);
            set.storage(&self.instances.buffer, self.instances.window(windows.records, sizes.records));
            set.storage(&self.palettes.buffer, self.palettes.window(windows.matrices, sizes.matrices));
            set.storage(&self.weights.buffer, self.weights.window(windows.weights, sizes.weights));
            set.storage(&self.paint.buffer, self.paint.window(windows.paint, sizes.paint));
            maps.textures(with_scene_color).into_iter().for_each(|(view, sampler)| set.texture(view, sampler));
            let bindable = u64::from(self.own_materials.gpu.limits.max_storage_buffer_range);
            set.storage(&self.own_materials.buffer, 0..self.own_materials.buffer.size().min(bindable));
        })?;
        Ok(self.sets.push_mut((key, set)).1.raw())
    }
}
