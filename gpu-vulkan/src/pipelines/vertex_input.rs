//! The vertex streams, and the attributes that shaders/rigwork/vertex.glsl reads from them.

use std::mem::offset_of;

use ash::vk::{self, Format, VertexInputRate};
use rigwork_scene::Item;

use crate::layouts::{SkinVertex, SurfaceVertex};
use crate::variant::{Features, Variant};

// The bindings of a mesh's streams, in the order of `PackedMesh::streams`.
const POSITIONS: u32 = 0;
const SURFACE: u32 = 1;
const WIDE_UVS: u32 = 2;
const COLORS: u32 = 3;
const SKIN: u32 = 4;
/// The binding of the items. Their ids have the next.
pub(crate) const ITEM_BINDING: u32 = 5;

/// By binding.
const STRIDES: [usize; 7] = [
    size_of::<[f32; 3]>(),
    size_of::<SurfaceVertex>(),
    size_of::<[[f32; 2]; 2]>(),
    size_of::<[u8; 4]>(),
    size_of::<SkinVertex>(),
    size_of::<Item>(),
    size_of::<[u32; 2]>(),
];

pub(super) struct VertexInput {
    bindings: Vec<vk::VertexInputBindingDescription>,
    attributes: [vk::VertexInputAttributeDescription; 10],
}

impl VertexInput {
    pub(super) fn new(variant: Variant, features: Features) -> Self {
        // Tiled GPUs are slower with a second stream for instances, so ids that are not read are fetched from the items.
        let id_binding = ITEM_BINDING + u32::from(features.contains(Features::IDS));
        let describe = |(binding, stride): (u32, usize)| vk::VertexInputBindingDescription {
            binding,
            stride: stride as u32,
            input_rate: if binding >= ITEM_BINDING { VertexInputRate::INSTANCE } else { VertexInputRate::VERTEX },
        };
        let bindings = (0..=id_binding).zip(STRIDES).map(describe).collect();

        // The binding, the format and the offset of each location.
        let [uv0, uv1] = if variant.contains(Variant::WIDE_UVS) {
            [0, size_of::<[f32; 2]>()].map(|offset| (WIDE_UVS, Format::R32G32_SFLOAT, offset))
        } else {
            [offset_of!(SurfaceVertex, uv0), offset_of!(SurfaceVertex, uv1)]
                .map(|offset| (SURFACE, Format::R16G16_SFLOAT, offset))
        };
        let sources = [
            (POSITIONS, Format::R32G32B32_SFLOAT, 0),
            (SURFACE, Format::A2B10G10R10_UNORM_PACK32, offset_of!(SurfaceVertex, normal)),
            (SURFACE, Format::A2B10G10R10_UNORM_PACK32, offset_of!(SurfaceVertex, tangent)),
            uv0,
            uv1,
            (COLORS, Format::R8G8B8A8_UNORM, 0),
            (SKIN, Format::R16G16B16A16_UINT, offset_of!(SkinVertex, joints)),
            (SKIN, Format::R16G16B16A16_UNORM, offset_of!(SkinVertex, weights)),
            (ITEM_BINDING, Format::R32G32B32A32_UINT, 0),
            (id_binding, Format::R32G32_UINT, 0),
        ];
        let attributes = std::array::from_fn(|location| {
            let (binding, format, offset) = sources[location];
            vk::VertexInputAttributeDescription { location: location as u32, binding, format, offset: offset as u32 }
        });
        Self { bindings, attributes }
    }

    pub(super) fn state(&self) -> vk::PipelineVertexInputStateCreateInfo<'_> {
        vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.bindings)
            .vertex_attribute_descriptions(&self.attributes)
    }
}
