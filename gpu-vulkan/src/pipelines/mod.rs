//! The pipelines that draw meshes, each built when it is first needed.
//!
//! There are few shaders. A [`PipelineKey`] specialises them, so that the driver removes all that a draw does not use.

mod sets;
mod vertex_input;

use std::sync::Arc;

use ash::vk;
use rigwork_scene::{DepthDirection, ShaderId};
use rustc_hash::FxHashMap;
pub(crate) use sets::{STAGES, SetLayouts};
pub(crate) use vertex_input::ITEM_BINDING;

use self::vertex_input::VertexInput;
use crate::error::{Error, Result};
use crate::gpu::{self, Attachments, Gpu, GraphicsDescription, Owned, Shader};
use crate::shaders;
use crate::variant::{Features, Primitive, TextureSlots, Variant};

/// In steps of a triangle's depth slope: away from the light, so that a surface does not shadow itself, and toward the
/// eye, so that it does not hide its own edges.
const SHADOW_BIAS: f32 = 1.5;
const WIRE_BIAS: f32 = 1.0;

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
pub(crate) struct PipelineKey {
    pub(crate) purpose: Purpose,
    pub(crate) variant: Variant,
    pub(crate) features: Features,
    pub(crate) slots: TextureSlots,
    pub(crate) primitive: Primitive,
    pub(crate) shader: Option<ShaderId>,
    pub(crate) attachments: Attachments,
    pub(crate) depth: DepthDirection,
}

impl PipelineKey {
    fn constants(&self) -> [u32; 2] {
        [self.variant.bits(), self.features.bits()]
    }
}

pub(crate) struct CustomShader {
    pub(crate) vertex: Option<Shader>,
    pub(crate) fragment: Shader,
    pub(crate) layout: Owned<vk::PipelineLayout>,
    pub(crate) set: Option<vk::DescriptorSet>,
}

pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    pub(crate) layouts: SetLayouts,
    core_layout: Owned<vk::PipelineLayout>,
    layered_layout: Owned<vk::PipelineLayout>,
    pub(crate) vertices_layout: Owned<vk::PipelineLayout>,
    pub(crate) custom: Vec<CustomShader>,
    vertex: Shader,
    fragment: Shader,
    built: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let layouts = SetLayouts::new(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            core_layout: layouts.pipeline_layout(gpu, TextureSlots::Core, None)?,
            layered_layout: layouts.pipeline_layout(gpu, TextureSlots::Layered, None)?,
            vertices_layout: layouts.pipeline_layout(gpu, TextureSlots::Core, Some(layouts.posed_vertices.raw()))?,
            layouts,
            custom: Vec::new(),
            vertex: shaders::MESH_VERTEX.load(gpu)?,
            fragment: shaders::MESH_FRAGMENT.load(gpu)?,
            built: FxHashMap::default(),
        })
    }

    /// The layout of the pipelines that have no shader of the caller's.
    pub(crate) fn layout(&self, slots: TextureSlots) -> vk::PipelineLayout {
        if slots == TextureSlots::Layered { self.layered_layout.raw() } else { self.core_layout.raw() }
    }

    pub(crate) fn count(&self) -> usize {
        self.built.len()
    }

    pub(crate) fn get(&mut self, key: PipelineKey) -> Result<vk::Pipeline> {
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
        let input = VertexInput::new(key.variant, key.features);
        gpu::graphics_pipeline(&GraphicsDescription {
            constants: key.constants(),
            input: input.state(),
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

        // Choose the fragment shader. Depth with nothing to discard needs none.
        let special = match key.purpose {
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
        let input = VertexInput::new(key.variant, key.features);
        gpu::graphics_pipeline(&GraphicsDescription {
            layout: custom.map_or(self.layout(key.slots), |custom| custom.layout.raw()),
            vertex: custom.and_then(|custom| custom.vertex.as_ref()).unwrap_or(&self.vertex),
            fragment: special.as_ref().or((key.purpose == Purpose::Color).then_some(shading)),
            constants: key.constants(),
            input: input.state(),
            topology: match key.primitive {
                Primitive::Points => vk::PrimitiveTopology::POINT_LIST,
                Primitive::Lines => vk::PrimitiveTopology::LINE_LIST,
                Primitive::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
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
            // What blends has no one surface whose motion it could give.
            motion_write: key.purpose == Purpose::Color && !blend && key.attachments.has_motion(),
            id_write: key.purpose == Purpose::Color,
            rasterizes: true,
            // Glass writes its depth, and blends only as far as it has no picture of the scene to show.
            blend: blend || transmits,
        })
    }
}
