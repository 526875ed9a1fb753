//! The pipelines that draw meshes, each built when it is first needed.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk;
use rigwork_scene::{DepthDirection, Item, ShaderId};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::gpu::{self, Attachments, Gpu, GraphicsDescription, Owned, Shader};
use crate::layouts::{DrawData, LAYER_SLOT_COUNT, SLOT_COUNT};
use crate::light;
use crate::resources::{Shape, SkinVertex, Slots, SurfaceVertex};
use crate::shaders;
use crate::variant::{Features, Variant};

pub(crate) const STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

/// The vertex binding of the items, after the five of a mesh. Their ids have the next.
pub(super) const ITEM_BINDING: u32 = 5;

const SHADOW_MAP_BINDING: usize = 7;
/// Those of a material with layers, and the four of the frame.
const LAYERED_SAMPLERS: u32 = (SLOT_COUNT + LAYER_SLOT_COUNT + 4) as u32;

/// In steps of a triangle's depth slope.
const SHADOW_BIAS: f32 = 1.5;
const WIRE_BIAS: f32 = 1.0;

/// Sets 0, 1 and 2.
pub(crate) struct SetLayouts {
    pub(crate) frame: Owned<vk::DescriptorSetLayout>,
    core_material: Owned<vk::DescriptorSetLayout>,
    /// `None` on a device with too few samplers.
    layered_material: Option<Owned<vk::DescriptorSetLayout>>,
    pub(crate) geometry: Owned<vk::DescriptorSetLayout>,
    /// Set 3 of the pipelines that write vertices.
    pub(super) posed_vertices: Owned<vk::DescriptorSetLayout>,
    _shadow_sampler: Owned<vk::Sampler>,
}

impl SetLayouts {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::DescriptorType as Kind;
        let storage = Kind::STORAGE_BUFFER;
        let texture = Kind::COMBINED_IMAGE_SAMPLER;
        let vertex = vk::ShaderStageFlags::VERTEX;
        let fragment = vk::ShaderStageFlags::FRAGMENT;
        // In the order of their bindings in shaders/rigwork.
        let frame = [
            [(Kind::UNIFORM_BUFFER_DYNAMIC, STAGES); 2].as_slice(),
            &[(storage, STAGES); 4],
            &[(texture, STAGES); 4],
            &[(storage, STAGES); 2],
            &[(storage, fragment); 2],
            &[(storage, vertex); 3],
        ]
        .concat();
        // Built into the layout, because portable implementations may lack comparing samplers that can be changed.
        let shadow_sampler = gpu::sampler(gpu, &light::shadow_sampler())?;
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
    pub(crate) fn most_slots(&self) -> Slots {
        if self.layered_material.is_some() { Slots::Layered } else { Slots::Core }
    }

    pub(crate) fn material(&self, slots: Slots) -> &Owned<vk::DescriptorSetLayout> {
        self.layered_material.as_ref().filter(|_| slots == Slots::Layered).unwrap_or(&self.core_material)
    }

    /// A pipeline layout of these sets, and then the caller's own.
    pub(super) fn pipeline_layout(
        &self,
        gpu: &Arc<Gpu>,
        slots: Slots,
        own: Option<vk::DescriptorSetLayout>,
    ) -> Result<Owned<vk::PipelineLayout>> {
        let sets: Vec<_> =
            [&self.frame, self.material(slots), &self.geometry].map(Owned::raw).into_iter().chain(own).collect();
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
    /// Ids in place of colour, with every part opaque.
    Pick,
    /// Posed vertices into a buffer.
    Vertices,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub(super) purpose: Purpose,
    pub(super) variant: Variant,
    pub(super) features: Features,
    pub(super) slots: Slots,
    pub(super) shape: Shape,
    pub(super) shader: Option<ShaderId>,
    pub(super) attachments: Attachments,
    pub(super) depth: DepthDirection,
}

impl PipelineKey {
    fn constants(&self) -> [u32; 2] {
        [self.variant.bits(), self.features.bits()]
    }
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
    core_layout: Owned<vk::PipelineLayout>,
    layered_layout: Owned<vk::PipelineLayout>,
    pub(super) vertices_layout: Owned<vk::PipelineLayout>,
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
            core_layout: layouts.pipeline_layout(gpu, Slots::Core, None)?,
            layered_layout: layouts.pipeline_layout(gpu, Slots::Layered, None)?,
            vertices_layout: layouts.pipeline_layout(gpu, Slots::Core, Some(layouts.posed_vertices.raw()))?,
            layouts,
            custom: Vec::new(),
            vertex: shaders::MESH_VERTEX.load(gpu)?,
            fragment: shaders::MESH_FRAGMENT.load(gpu)?,
            built: FxHashMap::default(),
        })
    }

    /// The layout of the pipelines that have no shader of the caller's.
    pub(super) fn layout(&self, slots: Slots) -> vk::PipelineLayout {
        if slots == Slots::Layered { self.layered_layout.raw() } else { self.core_layout.raw() }
    }

    pub(super) fn count(&self) -> usize {
        self.built.len()
    }

    pub(super) fn get(&mut self, key: PipelineKey) -> Result<vk::Pipeline> {
        if let Some(built) = self.built.get(&key) {
            return Ok(built.raw());
        }
        let pipeline = match key.purpose {
            Purpose::Ground => self.build_ground(key),
            Purpose::Vertices => self.build_for_vertices(key),
            _ => self.build_mesh(key),
        }?;
        Ok(self.built.entry(key).or_insert(pipeline).raw())
    }

    fn build_ground(&self, key: PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let vertex = shaders::GROUND_VERTEX.load(&self.gpu)?;
        let fragment = shaders::GROUND_FRAGMENT.load(&self.gpu)?;
        let plain = GraphicsDescription::new(self.layout(key.slots), &vertex, key.attachments);
        gpu::graphics_pipeline(&GraphicsDescription {
            fragment: Some(&fragment),
            constants: key.constants(),
            blend: true,
            ..plain
        })
    }

    fn build_for_vertices(&self, key: PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let vertex = shaders::POSED_VERTICES_VERTEX.load(&self.gpu)?;
        let (bindings, attributes) = vertex_input(key);
        gpu::graphics_pipeline(&GraphicsDescription {
            constants: key.constants(),
            input: vk::PipelineVertexInputStateCreateInfo::default()
                .vertex_binding_descriptions(&bindings)
                .vertex_attribute_descriptions(&attributes),
            topology: vk::PrimitiveTopology::POINT_LIST,
            rasterizes: false,
            ..GraphicsDescription::new(self.vertices_layout.raw(), &vertex, key.attachments)
        })
    }

    fn build_mesh(&self, key: PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let unknown = |id| Error::Invalid(format!("a material uses {id}, which was not added to this renderer"));
        let custom = key.shader.map(|id| self.custom.get(id.index()).ok_or_else(|| unknown(id))).transpose()?;
        let discards = key.variant.intersects(Variant::MASK | Variant::FADING);
        let transmits = key.features.contains(Features::TRANSMISSION);
        let minor = match key.purpose {
            Purpose::Color if custom.is_none() && key.features.intersects(Features::LAYERS) => {
                Some(shaders::LAYERED_FRAGMENT.load(&self.gpu)?)
            }
            Purpose::Shadow if transmits => Some(shaders::GLASS_SHADOW_FRAGMENT.load(&self.gpu)?),
            Purpose::Pick => Some(shaders::PICK_FRAGMENT.load(&self.gpu)?),
            Purpose::Wire => Some(shaders::WIRE_FRAGMENT.load(&self.gpu)?),
            Purpose::Depth | Purpose::Shadow if discards => Some(shaders::DEPTH_FRAGMENT.load(&self.gpu)?),
            _ => None,
        };
        let shading = custom.map_or(&self.fragment, |custom| &custom.fragment);
        let (nearer, toward_eye) = match key.depth {
            DepthDirection::Reversed => (vk::CompareOp::GREATER_OR_EQUAL, 1.0),
            DepthDirection::Forward => (vk::CompareOp::LESS_OR_EQUAL, -1.0),
        };
        let blend = key.variant.contains(Variant::BLEND) || key.purpose == Purpose::Wire;
        let (bindings, attributes) = vertex_input(key);
        gpu::graphics_pipeline(&GraphicsDescription {
            layout: custom.map_or(self.layout(key.slots), |custom| custom.layout.raw()),
            vertex: custom.and_then(|custom| custom.vertex.as_ref()).unwrap_or(&self.vertex),
            fragment: minor.as_ref().or((key.purpose == Purpose::Color).then_some(shading)),
            constants: key.constants(),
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
            color_write: matches!(key.purpose, Purpose::Color | Purpose::Wire | Purpose::Pick),
            further_writes: [!blend && key.attachments.has_motion(), true]
                .map(|writes| writes && key.purpose == Purpose::Color),
            rasterizes: true,
            // Glass writes its depth, and blends only as far as it has no picture of the scene to show.
            blend: blend || transmits,
        })
    }
}

/// The streams of a `PackedMesh`, and then the items and their ids.
fn vertex_input(
    key: PipelineKey,
) -> (Vec<vk::VertexInputBindingDescription>, [vk::VertexInputAttributeDescription; 10]) {
    use vk::{Format as F, VertexInputRate as Rate};
    let strides = [12, size_of::<SurfaceVertex>(), 16, 4, size_of::<SkinVertex>(), size_of::<Item>(), 8];
    // Tiled GPUs are slower with a second stream for instances, so ids that are not read are fetched from the items.
    let id_binding = ITEM_BINDING + u32::from(key.features.contains(Features::IDS));
    let describe = |(binding, stride): (u32, usize)| vk::VertexInputBindingDescription {
        binding,
        stride: stride as u32,
        input_rate: if binding >= ITEM_BINDING { Rate::INSTANCE } else { Rate::VERTEX },
    };
    let bindings = (0..=id_binding).zip(strides).map(describe).collect();
    let wide_uvs = key.variant.contains(Variant::WIDE_UVS);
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
        (id_binding, F::R32G32_UINT, 0),
    ];
    let attributes = std::array::from_fn(|location| {
        let (binding, format, offset) = sources[location];
        vk::VertexInputAttributeDescription { location: location as u32, binding, format, offset: offset as u32 }
    });
    (bindings, attributes)
}
