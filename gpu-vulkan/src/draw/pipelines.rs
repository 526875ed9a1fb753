//! The pipelines that draw meshes, each built when it is first needed.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk;
use rigwork_scene::{DepthDirection, ShaderId};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::gpu::{self, Attachments, Gpu, GraphicsDescription, Owned, Shader};
use crate::layouts::{DrawData, Item, SLOT_COUNT};
use crate::light;
use crate::resources::{Shape, SkinVertex, SurfaceVertex};
use crate::shaders::{self, variant};

pub(crate) const STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

/// The vertex binding of the items, after the five of a mesh.
pub(super) const ITEM_BINDING: u32 = 5;

/// In steps of a triangle's depth slope.
const SHADOW_BIAS: f32 = 1.5;
const WIRE_BIAS: f32 = 1.0;

/// Sets 0, 1 and 2.
pub(crate) struct SetLayouts {
    pub(crate) frame: Owned<vk::DescriptorSetLayout>,
    pub(crate) material: Owned<vk::DescriptorSetLayout>,
    pub(crate) geometry: Owned<vk::DescriptorSetLayout>,
    _shadow_sampler: Owned<vk::Sampler>,
}

impl SetLayouts {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::DescriptorType as Kind;
        let (storage, texture) = (Kind::STORAGE_BUFFER, Kind::COMBINED_IMAGE_SAMPLER);
        let frame =
            [Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER_DYNAMIC, storage, storage, storage, storage, texture, texture];
        // Built into the layout, because portable implementations may lack comparing samplers that can be changed.
        let shadow_sampler = gpu::sampler(gpu, &light::shadow_sampler())?;
        Ok(Self {
            frame: gpu::set_layout(gpu, STAGES, &frame, Some((frame.len() - 1, shadow_sampler.raw())))?,
            material: gpu::set_layout(gpu, vk::ShaderStageFlags::FRAGMENT, &[texture; SLOT_COUNT], None)?,
            geometry: gpu::set_layout(gpu, vk::ShaderStageFlags::VERTEX, &[storage], None)?,
            _shadow_sampler: shadow_sampler,
        })
    }

    /// A pipeline layout of these sets, and then the caller's own.
    pub(super) fn pipeline_layout(
        &self,
        gpu: &Arc<Gpu>,
        own: Option<vk::DescriptorSetLayout>,
    ) -> Result<Owned<vk::PipelineLayout>> {
        let sets: Vec<_> =
            [&self.frame, &self.material, &self.geometry].map(Owned::raw).into_iter().chain(own).collect();
        gpu::pipeline_layout::<DrawData>(gpu, &sets, STAGES)
    }
}

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Color,
    Depth,
    /// Depth, pushed a little away from the light.
    Shadow,
    Wire,
    Ground,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub(super) purpose: Purpose,
    pub(super) variant: u32,
    pub(super) shape: Shape,
    pub(super) shader: Option<ShaderId>,
    pub(super) attachments: Attachments,
    pub(super) depth: DepthDirection,
}

pub(super) struct CustomShader {
    pub(super) vertex: Option<Shader>,
    pub(super) fragment: Shader,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) set: Option<vk::DescriptorSet>,
}

pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    pub(crate) layouts: SetLayouts,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) custom: Vec<CustomShader>,
    vertex: Shader,
    fragment: Shader,
    built: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let layouts = SetLayouts::new(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            layout: layouts.pipeline_layout(gpu, None)?,
            layouts,
            custom: Vec::new(),
            vertex: shaders::MESH_VERTEX.load(gpu)?,
            fragment: shaders::MESH_FRAGMENT.load(gpu)?,
            built: FxHashMap::default(),
        })
    }

    pub(super) fn get(&mut self, key: PipelineKey) -> Result<vk::Pipeline> {
        if let Some(built) = self.built.get(&key) {
            return Ok(built.raw());
        }
        let pipeline = if key.purpose == Purpose::Ground { self.build_ground(key) } else { self.build_mesh(key) }?;
        Ok(self.built.entry(key).or_insert(pipeline).raw())
    }

    fn build_ground(&self, key: PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = (shaders::GROUND_VERTEX.load(&self.gpu)?, shaders::GROUND_FRAGMENT.load(&self.gpu)?);
        let plain = GraphicsDescription::new(self.layout.raw(), &vertex, key.attachments);
        gpu::graphics_pipeline(&GraphicsDescription { fragment: Some(&fragment), variant: key.variant, ..plain })
    }

    fn build_mesh(&self, key: PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let unknown = |id| Error::Invalid(format!("a material uses {id}, which was not added to this renderer"));
        let custom = key.shader.map(|id| self.custom.get(id.index()).ok_or_else(|| unknown(id))).transpose()?;
        let discards = key.variant & (variant::MASK | variant::FADING) != 0;
        let minor = match key.purpose {
            Purpose::Wire => Some(shaders::WIRE_FRAGMENT.load(&self.gpu)?),
            Purpose::Depth | Purpose::Shadow if discards => Some(shaders::DEPTH_FRAGMENT.load(&self.gpu)?),
            _ => None,
        };
        let shading = custom.map_or(&self.fragment, |custom| &custom.fragment);
        let (nearer, toward_eye) = match key.depth {
            DepthDirection::Reversed => (vk::CompareOp::GREATER_OR_EQUAL, 1.0),
            DepthDirection::Forward => (vk::CompareOp::LESS_OR_EQUAL, -1.0),
        };
        let blend = key.variant & variant::BLEND != 0 || key.purpose == Purpose::Wire;
        let (bindings, attributes) = vertex_input(key.variant & variant::WIDE_UVS != 0);
        gpu::graphics_pipeline(&GraphicsDescription {
            layout: custom.map_or(&self.layout, |custom| &custom.layout).raw(),
            vertex: custom.and_then(|custom| custom.vertex.as_ref()).unwrap_or(&self.vertex),
            fragment: if key.purpose == Purpose::Color { Some(shading) } else { minor.as_ref() },
            variant: key.variant,
            input: vk::PipelineVertexInputStateCreateInfo::default()
                .vertex_binding_descriptions(&bindings)
                .vertex_attribute_descriptions(&attributes),
            topology: match key.shape {
                Shape::Points => vk::PrimitiveTopology::POINT_LIST,
                Shape::Lines => vk::PrimitiveTopology::LINE_LIST,
                Shape::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            },
            polygon_mode: if key.purpose == Purpose::Wire { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL },
            attachments: key.attachments,
            depth_test: Some(nearer),
            depth_write: !blend,
            depth_bias: match key.purpose {
                Purpose::Shadow => -SHADOW_BIAS * toward_eye,
                Purpose::Wire => WIRE_BIAS * toward_eye,
                _ => 0.0,
            },
            color_write: matches!(key.purpose, Purpose::Color | Purpose::Wire),
            blend,
        })
    }
}

/// The streams of a `PackedMesh`, and then the items.
fn vertex_input(wide_uvs: bool) -> ([vk::VertexInputBindingDescription; 6], [vk::VertexInputAttributeDescription; 9]) {
    use vk::{Format as F, VertexInputRate as Rate};
    let strides = [12, size_of::<SurfaceVertex>(), 16, 4, size_of::<SkinVertex>(), size_of::<Item>()];
    let bindings = std::array::from_fn(|binding| vk::VertexInputBindingDescription {
        binding: binding as u32,
        stride: strides[binding] as u32,
        input_rate: if binding as u32 == ITEM_BINDING { Rate::INSTANCE } else { Rate::VERTEX },
    });
    let sources = [
        (0, F::R32G32B32_SFLOAT, 0),
        (1, F::A2B10G10R10_UNORM_PACK32, offset_of!(SurfaceVertex, normal)),
        (1, F::A2B10G10R10_UNORM_PACK32, offset_of!(SurfaceVertex, tangent)),
        if wide_uvs { (2, F::R32G32_SFLOAT, 0) } else { (1, F::R16G16_SFLOAT, offset_of!(SurfaceVertex, uv0)) },
        if wide_uvs { (2, F::R32G32_SFLOAT, 8) } else { (1, F::R16G16_SFLOAT, offset_of!(SurfaceVertex, uv1)) },
        (3, F::R8G8B8A8_UNORM, 0),
        (4, F::R16G16B16A16_UINT, offset_of!(SkinVertex, joints)),
        (4, F::R16G16B16A16_UNORM, offset_of!(SkinVertex, weights)),
        (ITEM_BINDING, F::R32G32B32A32_UINT, 0),
    ];
    let attributes = std::array::from_fn(|location| {
        let (binding, format, offset) = sources[location];
        vk::VertexInputAttributeDescription { location: location as u32, binding, format, offset: offset as u32 }
    });
    (bindings, attributes)
}
