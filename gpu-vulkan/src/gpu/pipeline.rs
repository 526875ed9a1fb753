//! Shader modules and pipelines.

use std::io::Cursor;
use std::sync::Arc;

use ash::vk;

use super::outputs::without_outputs;
use super::{Gpu, Owned};
use crate::constants::shared;
use crate::error::{During, Error, Result};

/// The formats and sample count of a pass's attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachments {
    pub(crate) color: vk::Format,
    pub(crate) motion: vk::Format,
    pub(crate) ids: vk::Format,
    pub(crate) depth: vk::Format,
    pub(crate) stencil: vk::Format,
    pub(crate) samples: vk::SampleCountFlags,
}

impl Attachments {
    /// One colour and one depth attachment, of one sample.
    pub fn new(color: vk::Format, depth: vk::Format) -> Self {
        let none = vk::Format::UNDEFINED;
        Self { color, motion: none, ids: none, depth, stencil: none, samples: vk::SampleCountFlags::TYPE_1 }
    }

    /// A depth attachment alone, of one sample.
    pub fn depth_only(depth: vk::Format) -> Self {
        Self::new(vk::Format::UNDEFINED, depth)
    }

    /// The same with another sample count.
    #[must_use]
    pub fn with_samples(self, samples: vk::SampleCountFlags) -> Self {
        Self { samples, ..self }
    }

    /// The same with a stencil attachment, which is neither tested nor written.
    #[must_use]
    pub fn with_stencil(self, stencil: vk::Format) -> Self {
        Self { stencil, ..self }
    }

    /// The same with motion vectors as colour attachment 1, in a format such as `R16G16_SFLOAT`. They need
    /// [`Settings::motion`](crate::Settings::motion). Blended parts leave them as they are.
    ///
    /// A vector is how far a point has moved since the frame before, to the right and down, as shares of the pass's
    /// width and height. A pass's own matrix, and so its jitter, has no part in it.
    #[must_use]
    pub fn with_motion(self, motion: vk::Format) -> Self {
        Self { motion, ..self }
    }

    /// The same with ids as colour attachment 2, in `R32G32_UINT`, or `R32_UINT` for the instance alone. They need
    /// [`Settings::ids`](crate::Settings::ids), and [`Picked`](rigwork_scene::Picked) reads them. Without motion
    /// vectors, attachment 1 is a null view.
    #[must_use]
    pub fn with_ids(self, ids: vk::Format) -> Self {
        Self { ids, ..self }
    }

    pub(crate) fn has_motion(&self) -> bool {
        self.motion != vk::Format::UNDEFINED
    }

    pub(crate) fn has_ids(&self) -> bool {
        self.ids != vk::Format::UNDEFINED
    }

    pub(crate) fn has_color(&self) -> bool {
        self.color != vk::Format::UNDEFINED
    }
}

pub(crate) struct Shader {
    module: Owned<vk::ShaderModule>,
    name: String,
    words: Vec<u32>,
}

impl Shader {
    /// Loads SPIR-V that is ours, or that the caller of an unsafe function vouched for.
    pub(crate) fn new(gpu: &Arc<Gpu>, name: &str, spirv: &[u8]) -> Result<Self> {
        let words = ash::util::read_spv(&mut Cursor::new(spirv))
            .map_err(|error| Error::Invalid(format!("the shader {name:?} is not SPIR-V: {error}")))?;
        Self::from_words(gpu, name, words)
    }

    fn from_words(gpu: &Arc<Gpu>, name: &str, words: Vec<u32>) -> Result<Self> {
        // SAFETY: the code is valid, as said above, and taking out an output keeps it so.
        let module =
            unsafe { gpu.device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
        let module = Owned::new(gpu, module.during("create a shader module")?);
        gpu.set_name(module.raw(), name);
        Ok(Self { module, name: name.to_owned(), words })
    }

    /// A fragment shader without the further outputs that `attachments` have no place for, if it has any.
    fn fitted_to(&self, attachments: Attachments) -> Result<Option<Self>> {
        let unused = (1..).zip([attachments.has_motion(), attachments.has_ids()]).filter(|(_, is_there)| !is_there);
        let words = without_outputs(&self.words, unused.map(|(location, _)| location));
        words.map(|words| Self::from_words(&self.module.gpu, &self.name, words)).transpose()
    }

    fn stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.module.raw()).name(c"main")
    }
}

/// A layout whose push constants are one `T`.
pub(crate) fn pipeline_layout<T>(
    gpu: &Arc<Gpu>,
    sets: &[vk::DescriptorSetLayout],
    stage_flags: vk::ShaderStageFlags,
) -> Result<Owned<vk::PipelineLayout>> {
    let constants = [vk::PushConstantRange { stage_flags, offset: 0, size: size_of::<T>() as u32 }];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&constants);
    // SAFETY: the set layouts are alive, and callers stay within the 4 sets and 128 bytes that every device has.
    let layout = unsafe { gpu.device().create_pipeline_layout(&info, None) };
    Ok(Owned::new(gpu, layout.during("create a pipeline layout")?))
}

/// A graphics pipeline. The viewport, scissor, cull mode and front face are dynamic.
pub(crate) struct GraphicsDescription<'a> {
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) vertex: &'a Shader,
    pub(crate) fragment: Option<&'a Shader>,
    /// The specialization constants of both stages: `rigwork_variant` and `rigwork_features`.
    pub(crate) constants: [u32; 2],
    pub(crate) input: vk::PipelineVertexInputStateCreateInfo<'a>,
    pub(crate) topology: vk::PrimitiveTopology,
    pub(crate) polygon_mode: vk::PolygonMode,
    pub(crate) attachments: Attachments,
    pub(crate) depth_test: Option<vk::CompareOp>,
    pub(crate) depth_write: bool,
    /// In steps of the triangle's depth slope; zero for none.
    pub(crate) depth_bias: f32,
    pub(crate) color_write: bool,
    pub(crate) motion_write: bool,
    pub(crate) id_write: bool,
    pub(crate) rasterizes: bool,
    /// Whether the output, premultiplied by its alpha, goes over what is there.
    pub(crate) blend: bool,
}

impl<'a> GraphicsDescription<'a> {
    /// Opaque triangles with no vertex input and no depth test.
    pub(crate) fn new(layout: vk::PipelineLayout, vertex: &'a Shader, attachments: Attachments) -> Self {
        Self {
            layout,
            vertex,
            fragment: None,
            constants: [0; 2],
            input: Default::default(),
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            polygon_mode: vk::PolygonMode::FILL,
            attachments,
            depth_test: None,
            depth_write: false,
            depth_bias: 0.0,
            color_write: true,
            motion_write: false,
            id_write: false,
            rasterizes: true,
            blend: false,
        }
    }

    fn rasterization(&self) -> vk::PipelineRasterizationStateCreateInfo<'static> {
        vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(self.polygon_mode)
            .rasterizer_discard_enable(!self.rasterizes)
            .line_width(1.0)
            .depth_bias_enable(self.depth_bias != 0.0)
            .depth_bias_constant_factor(self.depth_bias)
            .depth_bias_slope_factor(self.depth_bias)
    }

    fn blending(&self) -> vk::PipelineColorBlendAttachmentState {
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(if self.color_write { vk::ColorComponentFlags::RGBA } else { Default::default() })
            .blend_enable(self.blend)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
    }
}

pub(crate) fn graphics_pipeline(description: &GraphicsDescription) -> Result<Owned<vk::Pipeline>> {
    use vk::{DynamicState as Dynamic, ShaderStageFlags as Stage};

    // The stages, both with the same constants.
    let entries = [
        vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 },
        vk::SpecializationMapEntry { constant_id: const { shared("FEATURES_CONSTANT") }, offset: 4, size: 4 },
    ];
    let variant =
        vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&description.constants));
    let fitted = description.fragment.map_or(Ok(None), |fragment| fragment.fitted_to(description.attachments))?;
    let stages: Vec<_> =
        [(Some(description.vertex), Stage::VERTEX), (fitted.as_ref().or(description.fragment), Stage::FRAGMENT)]
            .into_iter()
            .filter_map(|(shader, stage)| Some(shader?.stage(stage).specialization_info(&variant)))
            .collect();

    // The colour attachments, up to the last that is there.
    let attachments = description.attachments;
    let formats = [attachments.color, attachments.motion, attachments.ids];
    let color_count = formats.iter().rposition(|&format| format != vk::Format::UNDEFINED).map_or(0, |last| last + 1);
    let [motion, ids] = [description.motion_write, description.id_write].map(|writes| {
        let mask = if writes { vk::ColorComponentFlags::RGBA } else { Default::default() };
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask)
    });
    let blending = [description.blending(), motion, ids];
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats[..color_count])
        .depth_attachment_format(attachments.depth)
        .stencil_attachment_format(attachments.stencil);
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blending[..color_count]);

    // The fixed functions.
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(description.topology);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization = description.rasterization();
    let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(attachments.samples);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(description.depth_test.is_some())
        .depth_write_enable(description.depth_write)
        .depth_compare_op(description.depth_test.unwrap_or(vk::CompareOp::ALWAYS));
    let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::CULL_MODE, Dynamic::FRONT_FACE];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&description.input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .layout(description.layout)
        .push_next(&mut rendering);
    let gpu = &description.vertex.module.gpu;
    // SAFETY: the description is complete, and everything that it points to outlives the call.
    adopt(gpu, unsafe { gpu.device().create_graphics_pipelines(gpu.pipeline_cache, &[info], None) })
}

pub(crate) fn compute_pipeline(layout: vk::PipelineLayout, shader: &Shader) -> Result<Owned<vk::Pipeline>> {
    let info =
        vk::ComputePipelineCreateInfo::default().stage(shader.stage(vk::ShaderStageFlags::COMPUTE)).layout(layout);
    let gpu = &shader.module.gpu;
    // SAFETY: the shader and the layout are alive.
    adopt(gpu, unsafe { gpu.device().create_compute_pipelines(gpu.pipeline_cache, &[info], None) })
}

fn adopt(
    gpu: &Arc<Gpu>,
    made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> Result<Owned<vk::Pipeline>> {
    Ok(Owned::new(gpu, made.map_err(|(_, result)| result).during("create a pipeline")?[0]))
}
