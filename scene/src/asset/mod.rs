//! What a model shares with all its instances.

pub(crate) mod attribute;
mod camera;
mod clip;

#[cfg(any(feature = "gltf", feature = "export"))]
pub(crate) mod foreign;
mod geometry;
#[cfg(any(feature = "gltf", feature = "export"))]
pub(crate) mod layer;
mod light;
mod live;
mod material;
mod mesh;
mod morph;
mod parameter;
mod pointer;
mod skin;
mod slot;
mod tables;
mod texture;

pub use attribute::Attribute;
pub use camera::{Camera, Projection};
pub use clip::{Channel, ChannelTarget, Clip, Interpolation, Property};

pub use geometry::{Geometry, InfluenceSet, PrimitiveMode};
pub use light::{Light, LightKind};
pub(crate) use live::LiveAssets;
pub use material::{AlphaMode, Material, MaterialFactor};
pub use mesh::Mesh;
pub use morph::MorphTarget;
pub use parameter::Parameter;
pub(crate) use parameter::padded;
pub use pointer::PointerTarget;
pub(crate) use pointer::split_pointer;
pub use skin::Skin;
pub use slot::TextureSlot;
pub use tables::Assets;
pub use texture::{Filter, Sampler, Texture, UvTransform, Wrap};

/// Whether no value is infinite or NaN. It never stops early, which lets the compiler vectorise it.
pub(crate) fn all_finite(values: &[f32]) -> bool {
    // One more than the greatest exponent, which only those have, carries into the sign bit.
    let carry = |value: &f32| (value.to_bits() & f32::INFINITY.to_bits()) + f32::MIN_POSITIVE.to_bits();
    values.iter().fold(0, |any, value| any | carry(value)).cast_signed() >= 0
}
