//! What a pipeline is specialised for. shaders/rigwork/constants.glsl numbers and explains each bit.

use bitflags::{Flags, bitflags};

use crate::constants::shared;
use crate::settings::PictureChannel;

pub(crate) trait When: Flags {
    /// These bits if `condition` holds, else none.
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

impl<T: Flags> When for T {}

bitflags! {
    /// What the mesh, the core material, the batch and the pass have.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Variant: u32 {
        const NORMALS = 1 << shared("NORMALS");
        const TANGENTS = 1 << shared("TANGENTS");
        const COLORS = 1 << shared("COLORS");
        const WIDE_UVS = 1 << shared("WIDE_UVS");
        const MORE_UVS = 1 << shared("MORE_UVS");
        const SKINNED = 1 << shared("SKINNED");
        const MORE_JOINTS = 1 << shared("MORE_JOINTS");
        const MORPHED = 1 << shared("MORPHED");
        const SURFACE_MORPHS = 1 << shared("SURFACE_MORPHS");
        const FAR_NODES = 1 << shared("FAR_NODES");
        const MASK = 1 << shared("MASK");
        const BLEND = 1 << shared("BLEND");
        const UNLIT = 1 << shared("UNLIT");
        const CUSTOM = 1 << shared("CUSTOM");
        const PAINTED = 1 << shared("PAINTED");
        const FADING = 1 << shared("FADING");
        const DEPTH_ONLY = 1 << shared("DEPTH_ONLY");
        const ENVIRONMENT = 1 << shared("ENVIRONMENT");
        const SHADOWS = 1 << shared("SHADOWS");
        const LIGHTS = 1 << shared("LIGHTS");
        const LIGHTING = Self::ENVIRONMENT.bits() | Self::SHADOWS.bits() | Self::LIGHTS.bits();
        const TONEMAP = 1 << shared("TONEMAP");
        const LOD_TINT = 1 << shared("LOD_TINT");
        // The texture slots and the channel are bits too.
        const _ = !0;
    }
}

impl Variant {
    /// The bit of one of the core's `RIGWORK_SLOT_` constants.
    pub(crate) const fn texture(slot: u32) -> Self {
        Self::from_bits_retain(1 << (const { shared("TEXTURES") } + slot))
    }

    pub(crate) fn showing(channel: PictureChannel) -> Self {
        Self::from_bits_retain(channel.index() << const { shared("CHANNEL") })
    }
}

bitflags! {
    /// What a pipeline does beyond glTF's core material.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        const SPECULAR = 1 << shared("FEATURE_SPECULAR");
        const CLEARCOAT = 1 << shared("FEATURE_CLEARCOAT");
        const SHEEN = 1 << shared("FEATURE_SHEEN");
        const ANISOTROPY = 1 << shared("FEATURE_ANISOTROPY");
        const IRIDESCENCE = 1 << shared("FEATURE_IRIDESCENCE");
        const TRANSMISSION = 1 << shared("FEATURE_TRANSMISSION");
        const VOLUME = 1 << shared("FEATURE_VOLUME");
        const DISPERSION = 1 << shared("FEATURE_DISPERSION");
        const DIFFUSE_TRANSMISSION = 1 << shared("FEATURE_DIFFUSE_TRANSMISSION");
        /// Any of the above.
        const LAYERS = (1 << shared("FEATURE_LAYER_TEXTURES")) - 1;
        const LAYER_TEXTURES = ((1 << shared("LAYER_SLOT_COUNT")) - 1) << shared("FEATURE_LAYER_TEXTURES");
        const LEVEL_CUTOFFS = 1 << shared("FEATURE_LEVEL_CUTOFFS");
        const SOLID_ONLY = 1 << shared("FEATURE_SOLID_ONLY");
        const OWN_VALUES = 1 << shared("FEATURE_OWN_VALUES");
        const AMBIENT_OCCLUSION = 1 << shared("FEATURE_AMBIENT_OCCLUSION");
        const MOTION = 1 << shared("FEATURE_MOTION");
        const IDS = 1 << shared("FEATURE_IDS");
    }
}

impl Features {
    /// The bit of one of the layers' `RIGWORK_SLOT_` constants.
    pub(crate) const fn layer_texture(slot: u32) -> Self {
        Self::from_bits_retain(
            1 << (const { shared("FEATURE_LAYER_TEXTURES") } + slot - const { shared("SLOT_COUNT") }),
        )
    }
}

bitflags! {
    /// What the output pass does.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct OutputVariant: u32 {
        const TONEMAP = 1 << shared("OUTPUT_TONEMAP");
        const ENCODE = 1 << shared("OUTPUT_ENCODE");
        const TRANSPARENT = 1 << shared("OUTPUT_TRANSPARENT");
        const SRGB_TARGET = 1 << shared("OUTPUT_SRGB_TARGET");
        /// Not flags: the number of samples.
        const SAMPLES = 15;
    }
}

/// What a mesh's indices list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    Points,
    Lines,
    Triangles,
}

/// Which texture slots a material's descriptor set has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TextureSlots {
    #[default]
    Core,
    /// The layers' too.
    Layered,
}
