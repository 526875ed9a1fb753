//! Descriptor sets, from pools that grow.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::device::Garbage;
use super::{Buffer, Gpu, Owned, lock};
use crate::error::{During, Result};
use crate::layouts::{LAYER_SLOT_COUNT, SLOT_COUNT};

const SETS_PER_POOL: u32 = 128;

/// The most descriptors of each type that any of our sets holds.
const MOST_PER_SET: [(vk::DescriptorType, u32); 4] = [
    (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, (SLOT_COUNT + LAYER_SLOT_COUNT) as u32),
    (vk::DescriptorType::STORAGE_BUFFER, 11),
    (vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 2),
    (vk::DescriptorType::STORAGE_IMAGE, 1),
];

#[derive(Default)]
pub(super) struct Pools {
    pools: Vec<vk::DescriptorPool>,
    /// A pool's index for each set that it has room for.
    vacancies: Vec<usize>,
}

impl Pools {
    fn allocate(
        &mut self,
        device: &ash::Device,
        layout: vk::DescriptorSetLayout,
    ) -> Result<(usize, vk::DescriptorSet)> {
        // A pool that has a vacancy may still be too fragmented. Then the next is tried, and at last a new one.
        loop {
            let fresh = self.vacancies.is_empty();
            if fresh {
                self.grow(device)?;
            }
            let Some(pool) = self.vacancies.pop() else { continue };
            let layouts = [layout];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool]).set_layouts(&layouts);
            // SAFETY: the pool and the layout are alive, and `&mut self` keeps other threads from the pool.
            match unsafe { device.allocate_descriptor_sets(&info) } {
                Err(vk::Result::ERROR_FRAGMENTED_POOL | vk::Result::ERROR_OUT_OF_POOL_MEMORY) if !fresh => {}
                other => return Ok((pool, other.during("allocate a descriptor set")?[0])),
            }
        }
    }

    fn grow(&mut self, device: &ash::Device) -> Result<()> {
        let sizes =
            MOST_PER_SET.map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: most * SETS_PER_POOL });
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET)
            .max_sets(SETS_PER_POOL)
            .pool_sizes(&sizes);
        // SAFETY: the description is complete and no count is zero.
        let pool = unsafe { device.create_descriptor_pool(&info, None) }.during("create a descriptor pool")?;
        self.vacancies.extend([self.pools.len(); SETS_PER_POOL as usize]);
        self.pools.push(pool);
        Ok(())
    }

    /// # Safety
    /// `set` must come from this pool, and nothing may use it any more.
    pub(super) unsafe fn free(&mut self, device: &ash::Device, pool: usize, set: vk::DescriptorSet) {
        // SAFETY: the caller's promise. Vulkan defines no failure for this call.
        _ = unsafe { device.free_descriptor_sets(self.pools[pool], &[set]) };
        self.vacancies.push(pool);
    }

    /// # Safety
    /// Nothing may use any set any more.
    pub(super) unsafe fn destroy(&mut self, device: &ash::Device) {
        for pool in self.pools.drain(..) {
            // SAFETY: the caller's promise.
            unsafe { device.destroy_descriptor_pool(pool, None) }
        }
    }
}

/// A layout with one descriptor in each binding, numbered from zero.
pub(crate) fn set_layout(
    gpu: &Arc<Gpu>,
    stages: vk::ShaderStageFlags,
    kinds: &[vk::DescriptorType],
) -> Result<Owned<vk::DescriptorSetLayout>> {
    staged_set_layout(gpu, &kinds.iter().map(|&kind| (kind, stages)).collect::<Vec<_>>(), None)
}

/// The same with each binding's own stages. `fixed` builds a sampler into one binding.
pub(crate) fn staged_set_layout(
    gpu: &Arc<Gpu>,
    kinds: &[(vk::DescriptorType, vk::ShaderStageFlags)],
    fixed: Option<(usize, vk::Sampler)>,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let single = vk::DescriptorSetLayoutBinding::default().descriptor_count(1);
    let describe = |(index, &(kind, stages))| single.binding(index).descriptor_type(kind).stage_flags(stages);
    let mut bindings: Vec<_> = (0..).zip(kinds).map(describe).collect();
    if let Some((index, sampler)) = &fixed {
        bindings[*index] = bindings[*index].immutable_samplers(std::slice::from_ref(sampler));
    }
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct and outlive the call.
    let layout = unsafe { gpu.device().create_descriptor_set_layout(&info, None) };
    Ok(Owned::new(gpu, layout.during("create a descriptor set layout")?))
}

pub(crate) struct DescriptorSet {
    raw: vk::DescriptorSet,
    pool: usize,
    gpu: Arc<Gpu>,
}

impl DescriptorSet {
    /// Allocates a set and lets `fill` write its bindings in order. It is never changed afterwards, so no frame in
    /// flight can see it change.
    pub(crate) fn new(layout: &Owned<vk::DescriptorSetLayout>, fill: impl FnOnce(&mut Descriptors)) -> Result<Self> {
        let gpu = &layout.gpu;
        let (pool, raw) = lock(&gpu.pools).allocate(gpu.device(), layout.raw())?;
        gpu.count_handle();
        let most_storage = gpu.limits.max_storage_buffer_range.into();
        fill(&mut Descriptors { device: gpu.device(), set: raw, binding: 0, most_storage });
        Ok(Self { raw, pool, gpu: gpu.clone() })
    }

    pub(crate) fn raw(&self) -> vk::DescriptorSet {
        self.raw
    }
}

impl Drop for DescriptorSet {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::DescriptorSet { pool: self.pool, set: self.raw });
    }
}

/// Writes the bindings of a new set, one after another.
pub(crate) struct Descriptors<'a> {
    device: &'a ash::Device,
    set: vk::DescriptorSet,
    binding: u32,
    most_storage: u64,
}

impl Descriptors<'_> {
    pub(crate) fn dynamic_uniform<T>(&mut self, buffer: &Buffer) {
        self.buffer(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, buffer, 0..size_of::<T>() as u64);
    }

    pub(crate) fn storage(&mut self, buffer: &Buffer, bytes: Range<u64>) {
        self.buffer(vk::DescriptorType::STORAGE_BUFFER, buffer, bytes);
    }

    /// As much of a buffer as the device binds.
    pub(crate) fn whole_storage(&mut self, buffer: &Buffer) {
        self.storage(buffer, 0..buffer.size().min(self.most_storage));
    }

    pub(crate) fn texture(&mut self, image_view: vk::ImageView, sampler: vk::Sampler) {
        let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        let info = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
        self.write(vk::DescriptorType::COMBINED_IMAGE_SAMPLER, vk::WriteDescriptorSet::default().image_info(&info));
    }

    pub(crate) fn storage_image(&mut self, view: vk::ImageView) {
        let info = [vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL)];
        self.write(vk::DescriptorType::STORAGE_IMAGE, vk::WriteDescriptorSet::default().image_info(&info));
    }

    fn buffer(&mut self, kind: vk::DescriptorType, buffer: &Buffer, bytes: Range<u64>) {
        assert!(bytes.start < bytes.end && bytes.end <= buffer.size(), "a descriptor must lie inside its buffer");
        let info =
            [vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: bytes.start, range: bytes.end - bytes.start }];
        self.write(kind, vk::WriteDescriptorSet::default().buffer_info(&info));
    }

    fn write(&mut self, kind: vk::DescriptorType, write: vk::WriteDescriptorSet) {
        let write = write.dst_set(self.set).dst_binding(self.binding).descriptor_type(kind);
        // SAFETY: the set is new, so no command buffer refers to it, and callers follow its layout.
        unsafe { self.device.update_descriptor_sets(&[write], &[]) }
        self.binding += 1;
    }
}
