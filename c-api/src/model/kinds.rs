//! The header's constants for models, each set beside what it means.

use rigwork_scene::{AlphaMode, Interpolation, PrimitiveMode, Property, TextureSlot};

use crate::failure::{Failure, Result};

/// What a name is looked up among. Any node can be taken as a bone, and a parameter is one of an animator's graph.
pub const RIGWORK_NAMED_NODE: u32 = 0;
pub const RIGWORK_NAMED_CLIP: u32 = 1;
pub const RIGWORK_NAMED_MATERIAL: u32 = 2;
pub const RIGWORK_NAMED_MORPH: u32 = 3;
pub const RIGWORK_NAMED_PARAMETER: u32 = 4;

/// The outcome of looking up the `name` of a `kind` of thing.
pub(crate) fn found(index: Option<usize>, kind: &str, name: &str) -> Result<u32> {
    index.map(|index| index as u32).ok_or_else(|| Failure::not_found(format_args!("{kind} {name:?}")))
}

/// How a mesh's corners form shapes.
pub const RIGWORK_MODE_TRIANGLES: u32 = 0;
pub const RIGWORK_MODE_TRIANGLE_STRIP: u32 = 1;
pub const RIGWORK_MODE_TRIANGLE_FAN: u32 = 2;
pub const RIGWORK_MODE_LINES: u32 = 3;
pub const RIGWORK_MODE_LINE_STRIP: u32 = 4;
pub const RIGWORK_MODE_LINE_LOOP: u32 = 5;
pub const RIGWORK_MODE_POINTS: u32 = 6;

pub(super) const MODES: [(u32, PrimitiveMode); 7] = [
    (RIGWORK_MODE_TRIANGLES, PrimitiveMode::Triangles),
    (RIGWORK_MODE_TRIANGLE_STRIP, PrimitiveMode::TriangleStrip),
    (RIGWORK_MODE_TRIANGLE_FAN, PrimitiveMode::TriangleFan),
    (RIGWORK_MODE_LINES, PrimitiveMode::Lines),
    (RIGWORK_MODE_LINE_STRIP, PrimitiveMode::LineStrip),
    (RIGWORK_MODE_LINE_LOOP, PrimitiveMode::LineLoop),
    (RIGWORK_MODE_POINTS, PrimitiveMode::Points),
];

/// What a material's alpha means.
pub const RIGWORK_ALPHA_OPAQUE: u32 = 0;
pub const RIGWORK_ALPHA_MASK: u32 = 1;
pub const RIGWORK_ALPHA_BLEND: u32 = 2;

pub(super) fn alpha_modes(cutoff: f32) -> [(u32, AlphaMode); 3] {
    [
        (RIGWORK_ALPHA_OPAQUE, AlphaMode::Opaque),
        (RIGWORK_ALPHA_MASK, AlphaMode::Mask { cutoff }),
        (RIGWORK_ALPHA_BLEND, AlphaMode::Blend),
    ]
}

/// A material's textures.
pub const RIGWORK_TEXTURE_BASE_COLOR: u32 = 0;
pub const RIGWORK_TEXTURE_METALLIC_ROUGHNESS: u32 = 1;
pub const RIGWORK_TEXTURE_NORMAL: u32 = 2;
pub const RIGWORK_TEXTURE_OCCLUSION: u32 = 3;
pub const RIGWORK_TEXTURE_EMISSIVE: u32 = 4;

pub(super) const TEXTURES: [(u32, TextureSlot); 5] = [
    (RIGWORK_TEXTURE_BASE_COLOR, TextureSlot::BaseColor),
    (RIGWORK_TEXTURE_METALLIC_ROUGHNESS, TextureSlot::MetallicRoughness),
    (RIGWORK_TEXTURE_NORMAL, TextureSlot::Normal),
    (RIGWORK_TEXTURE_OCCLUSION, TextureSlot::Occlusion),
    (RIGWORK_TEXTURE_EMISSIVE, TextureSlot::Emissive),
];

/// What a channel drives, with 3, 4, 3 numbers a key, or one for each morph target.
pub const RIGWORK_PROPERTY_TRANSLATION: u32 = 0;
pub const RIGWORK_PROPERTY_ROTATION: u32 = 1;
pub const RIGWORK_PROPERTY_SCALE: u32 = 2;
pub const RIGWORK_PROPERTY_MORPH_WEIGHTS: u32 = 3;

pub(super) const PROPERTIES: [(u32, Property); 4] = [
    (RIGWORK_PROPERTY_TRANSLATION, Property::Translation),
    (RIGWORK_PROPERTY_ROTATION, Property::Rotation),
    (RIGWORK_PROPERTY_SCALE, Property::Scale),
    (RIGWORK_PROPERTY_MORPH_WEIGHTS, Property::MorphWeights),
];

/// How a channel moves between keys. A cubic key is an in-tangent, a value and an out-tangent.
pub const RIGWORK_INTERPOLATION_LINEAR: u32 = 0;
pub const RIGWORK_INTERPOLATION_STEP: u32 = 1;
pub const RIGWORK_INTERPOLATION_CUBIC: u32 = 2;

pub(super) const INTERPOLATIONS: [(u32, Interpolation); 3] = [
    (RIGWORK_INTERPOLATION_LINEAR, Interpolation::Linear),
    (RIGWORK_INTERPOLATION_STEP, Interpolation::Step),
    (RIGWORK_INTERPOLATION_CUBIC, Interpolation::CubicSpline),
];
