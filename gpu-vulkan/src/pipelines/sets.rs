//! The layouts of the descriptor sets, which follow the bindings in shaders/rigwork.
//!
//! Set 0 is the frame's, set 1 a material's textures and set 2 a mesh's storage. Set 3 is left to the caller's shaders.

use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::gpu::{self, Gpu, Owned};
use crate::layouts::{DrawData, LAYER_SLOT_COUNT, SLOT_COUNT};
use crate::variant::TextureSlots;

/// Those that read the push constants.
pub(crate) const STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

const SHADOW_MAP_BINDING: usize = 7;
/// Those of a material with layers, and the four of the frame.
const LAYERED_SAMPLERS: u32 = (SLOT_COUNT + LAYER_SLOT_COUNT + 4) as u32;

/// Passes a depth that is no farther from the light than the map's, in reversed Z.
fn shadow_sampler() -> vk::SamplerCreateInfo<'static> {
    gpu::trilinear()
        .mipmap_mode(vk::SamplerMipmapMode::NEAREST)
        .compare_enable(true)
        .compare_op(vk::CompareOp::GREATER_OR_EQUAL)
}

/// Sets 0, 1 and 2.
pub(crate) struct SetLayouts {
    pub(crate) frame: Owned<vk::DescriptorSetLayout>,
    core_material: Owned<vk::DescriptorSetLayout>,
    /// `None` on a device with too few samplers.
    layered_material: Option<Owned<vk::DescriptorSetLayout>>,
    pub(crate) geometry: Owned<vk::DescriptorSetLayout>,
    /// Set 3 of the pipelines that write vertices.
    pub(crate) posed_vertices: Owned<vk::DescriptorSetLayout>,
    _shadow_sampler: Owned<vk::Sampler>,
}

impl SetLayouts {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::DescriptorType as Kind;
        let storage = Kind::STORAGE_BUFFER;
        let texture = Kind::COMBINED_IMAGE_SAMPLER;
        let vertex = vk::ShaderStageFlags::VERTEX;
        let fragment = vk::ShaderStageFlags::FRAGMENT;
        let frame = [
            // 0 and 1: the view and the material.
            [(Kind::UNIFORM_BUFFER_DYNAMIC, STAGES); 2].as_slice(),
            // 2 to 5: records, palettes, morph weights and paint.
            &[(storage, STAGES); 4],
            // 6 to 9: the environment, the shadow map, ambient occlusion and the scene's colour.
            &[(texture, STAGES); 4],
            // 10 and 11: instances' own materials, and where each record's start.
            &[(storage, STAGES); 2],
            // 12 and 13: lights and their clusters.
            &[(storage, fragment); 2],
            // 14 to 16: the placements, palettes and morph weights of the frame before.
            &[(storage, vertex); 3],
        ]
        .concat();
        // Built into the layout, because portable implementations may lack comparing samplers that can be changed.
        let shadow_sampler = gpu::sampler(gpu, &shadow_sampler())?;
        let material = |slots| gpu::set_layout(gpu, fragment, &vec![texture; slots]);
        let samplers =
            gpu.limits.max_per_stage_descriptor_samplers.min(gpu.limits.max_per_stage_descriptor_sampled_images);
        Ok(Self {
            frame: gpu::staged_set_layout(gpu, &frame, Some((SHADOW_MAP_BINDING, shadow_sampler.raw())))?,
            core_material: material(SLOT_COUNT)?,
            layered_material: (samplers >= LAYERED_SAMPLERS)
                .then(|| material(SLOT_COUNT + LAYER_SLOT_COUNT))
                .transpose()?,
            geometry: gpu::set_layout(gpu, vertex, &[storage; 2])?,
            posed_vertices: gpu::set_layout(gpu, vertex, &[storage])?,
            _shadow_sampler: shadow_sampler,
        })
    }

    /// The most slots that the device can bind. With only the core's, it draws materials without their layers.
    pub(crate) fn most_slots(&self) -> TextureSlots {
        if self.layered_material.is_some() { TextureSlots::Layered } else { TextureSlots::Core }
    }

    pub(crate) fn material(&self, slots: TextureSlots) -> &Owned<vk::DescriptorSetLayout> {
        self.layered_material.as_ref().filter(|_| slots == TextureSlots::Layered).unwrap_or(&self.core_material)
    }

    /// A pipeline layout of these sets, and then the caller's own.
    pub(crate) fn pipeline_layout(
        &self,
        gpu: &Arc<Gpu>,
        slots: TextureSlots,
        own: Option<vk::DescriptorSetLayout>,
    ) -> Result<Owned<vk::PipelineLayout>> {
        let sets: Vec<_> =
            [&self.frame, self.material(slots), &self.geometry].map(Owned::raw).into_iter().chain(own).collect();
        gpu::pipeline_layout::<DrawData>(gpu, &sets, STAGES)
    }
}
