//! Turns an environment into a cube whose levels are blurred for rising roughness.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use crate::constants::shared;
use crate::environment::Environment;
use crate::error::Result;
use crate::gpu::{self, Commands, DescriptorSet, Gpu, Image, ImageDescription, Owned, Use};
use crate::shaders;
use crate::upload::Uploads;

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub(super) const LEVELS: u32 = shared("ENVIRONMENT_LEVELS");
/// The `local_size_x` and `local_size_y` of shaders/prefilter.comp.
const GROUP_SIDE: u32 = 8;

/// The cube's side in texels. A software device always has the least.
const LEAST_SIDE: u32 = 128;
const MOST_SIDE: u32 = 512;

/// The samples for a texel of the first blurred level.
fn sample_count(gpu: &Gpu, environment: &Environment) -> u32 {
    // In software, samples cost start-up time. A small picture, such as the studio, has no sharp sun to need them.
    match environment.size[0] {
        _ if !gpu.is_software => 128,
        ..=256 => 16,
        _ => 48,
    }
}

/// The push constants of shaders/prefilter.comp.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LevelData {
    roughness: f32,
    samples: u32,
    size: u32,
    source_width: u32,
}

pub(super) fn cube(gpu: &Arc<Gpu>, side: u32, levels: u32) -> Result<Image> {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE;
    Image::new(
        gpu,
        &ImageDescription { levels, cube: true, ..ImageDescription::new("environment", [side; 2], FORMAT, usage) },
    )
}

/// The work of filling one cube, which is done once and then dropped.
pub(super) struct Prefilter {
    source: Arc<Image>,
    _sampler: Owned<vk::Sampler>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
    layout: Owned<vk::PipelineLayout>,
    pipeline: Owned<vk::Pipeline>,
    levels: Vec<(Owned<vk::ImageView>, DescriptorSet)>,
    /// For the first blurred level. Later ones are smaller, so they can afford more.
    samples: u32,
}

impl Prefilter {
    pub(super) fn new(gpu: &Arc<Gpu>, uploads: &mut Uploads, environment: &Environment) -> Result<(Self, Image)> {
        let samples = sample_count(gpu, environment);
        let largest = if gpu.is_software { LEAST_SIDE } else { MOST_SIDE };
        let cube = cube(gpu, (environment.size[0] / 2).next_power_of_two().clamp(LEAST_SIDE, largest), LEVELS)?;
        let source = environment.upload(gpu, uploads)?;

        let sampler = gpu::sampler(gpu, &gpu::trilinear().address_mode_u(vk::SamplerAddressMode::REPEAT))?;
        let kinds = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER, vk::DescriptorType::STORAGE_IMAGE];
        let set_layout = gpu::set_layout(gpu, vk::ShaderStageFlags::COMPUTE, &kinds)?;
        let layout = gpu::pipeline_layout::<LevelData>(gpu, &[set_layout.raw()], vk::ShaderStageFlags::COMPUTE)?;
        let pipeline = gpu::compute_pipeline(layout.raw(), &shaders::PREFILTER_COMPUTE.load(gpu)?)?;
        let bind_level = |level| {
            let view = cube.level_view(level)?;
            let set = DescriptorSet::new(&set_layout, |set| {
                set.texture(source.view(), sampler.raw());
                set.storage_image(view.raw());
            })?;
            Ok((view, set))
        };
        let levels = (0..LEVELS).map(bind_level).collect::<Result<_>>()?;
        Ok((Self { source, _sampler: sampler, _set_layout: set_layout, layout, pipeline, levels, samples }, cube))
    }

    /// Records after the uploads.
    pub(super) fn record(self, commands: &Commands, cube: &Image) {
        commands.transition_whole(cube, Use::Nothing, Use::ComputeTarget);
        for (level, (_, set)) in (0..).zip(&self.levels) {
            let size = cube.level_size(level)[0];
            let data = LevelData {
                roughness: level as f32 / (LEVELS - 1) as f32,
                samples: if level == 0 { 0 } else { self.samples << (level - 1) },
                size,
                source_width: self.source.size[0],
            };
            commands.push(self.layout.raw(), vk::ShaderStageFlags::COMPUTE, 0, &data);
            let groups = size.div_ceil(GROUP_SIDE);
            commands.dispatch(self.pipeline.raw(), self.layout.raw(), &[set.raw()], [groups, groups, 6]);
        }
        commands.transition_whole(cube, Use::ComputeTarget, Use::Sampled);
    }
}
