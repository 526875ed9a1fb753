//! A pipeline that shades every pixel of a pass from a few pictures.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::error::Result;
use crate::gpu::{self, Attachments, Commands, DescriptorSet, Gpu, GraphicsDescription, Owned};
use crate::shaders::{self, Spirv};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::FRAGMENT;

/// A fragment shader with its pictures bound. Its push constants are one `T`.
pub(super) struct ScreenShader<T> {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set: DescriptorSet,
    _set_layout: Owned<vk::DescriptorSetLayout>,
    constants: PhantomData<T>,
}

impl<T: Pod> ScreenShader<T> {
    /// The `pictures` must outlive it.
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        fragment: &Spirv,
        pictures: &[(vk::ImageView, vk::Sampler)],
        attachments: Attachments,
    ) -> Result<Self> {
        let kinds = vec![vk::DescriptorType::COMBINED_IMAGE_SAMPLER; pictures.len()];
        let set_layout = gpu::set_layout(gpu, STAGE, &kinds)?;
        let set = DescriptorSet::new(&set_layout, |set| {
            for &(view, sampler) in pictures {
                set.texture(view, sampler);
            }
        })?;
        let layout = gpu::pipeline_layout::<T>(gpu, &[set_layout.raw()], STAGE)?;
        let vertex = shaders::SCREEN_VERTEX.load(gpu)?;
        let fragment = fragment.load(gpu)?;
        let plain = GraphicsDescription::new(layout.raw(), &vertex, attachments);
        let pipeline = gpu::graphics_pipeline(&GraphicsDescription { fragment: Some(&fragment), ..plain })?;
        Ok(Self { pipeline, layout, set, _set_layout: set_layout, constants: PhantomData })
    }

    /// Records into a pass that has begun.
    pub(super) fn record(&self, commands: &Commands, constants: &T) {
        commands.bind_pipeline(self.pipeline.raw());
        commands.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
        commands.bind_set(self.layout.raw(), 0, self.set.raw(), &[]);
        commands.push(self.layout.raw(), STAGE, 0, constants);
        commands.draw_generated(3);
    }
}
