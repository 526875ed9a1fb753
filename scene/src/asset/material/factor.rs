//! A material's numbers by name, with the path and the range that glTF gives each.
//!
//! Import, export and validation all work from this one table, so a factor cannot be known to one and not to another.

use std::slice;

use crate::{AlphaMode, Material};

const UNIT: [f32; 2] = [0.0, 1.0];
const FROM_ZERO: [f32; 2] = [0.0, f32::MAX];
const FROM_ONE: [f32; 2] = [1.0, f32::MAX];
const POSITIVE: [f32; 2] = [f32::MIN_POSITIVE, f32::INFINITY];
const ANY: [f32; 2] = [f32::MIN, f32::MAX];

/// A field of a material, seen as a list of numbers.
trait Numbers {
    fn numbers(&self) -> &[f32];
    fn numbers_mut(&mut self) -> &mut [f32];
}

impl Numbers for f32 {
    fn numbers(&self) -> &[f32] {
        slice::from_ref(self)
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        slice::from_mut(self)
    }
}

impl<const N: usize> Numbers for [f32; N] {
    fn numbers(&self) -> &[f32] {
        self
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        self
    }
}

impl Numbers for AlphaMode {
    fn numbers(&self) -> &[f32] {
        if let Self::Mask { cutoff } = self { cutoff.numbers() } else { &[] }
    }

    fn numbers_mut(&mut self) -> &mut [f32] {
        if let Self::Mask { cutoff } = self { cutoff.numbers_mut() } else { &mut [] }
    }
}

macro_rules! factors {
    ($($factor:ident $field:ident $range:ident $extension:literal $member:literal,)*) => {
        /// One of a [`Material`]'s numbers or colours, for code that handles them all alike.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum MaterialFactor {
            $(
                #[doc = concat!("In [`Material::", stringify!($field), "`].")]
                $factor,
            )*
        }

        impl MaterialFactor {
            /// Every factor.
            pub const ALL: &[Self] = &[$(Self::$factor),*];

            fn field_name(self) -> &'static str {
                match self {
                    $(Self::$factor => stringify!($field),)*
                }
            }

            /// The least and the most that glTF allows for each of its numbers.
            pub fn range(self) -> [f32; 2] {
                match self {
                    $(Self::$factor => $range,)*
                }
            }

            /// What follows `KHR_materials_` in the name of its extension, and its path there or else in the material.
            pub(crate) fn gltf_path(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$factor => ($extension, $member),)*
                }
            }
        }

        impl Material {
            /// The numbers of `factor`: one, or a colour's three or four. Only a masked material has an alpha cutoff.
            pub fn factor(&self, factor: MaterialFactor) -> &[f32] {
                match factor {
                    $(MaterialFactor::$factor => self.$field.numbers(),)*
                }
            }

            /// The numbers of `factor`, to change.
            pub fn factor_mut(&mut self, factor: MaterialFactor) -> &mut [f32] {
                match factor {
                    $(MaterialFactor::$factor => self.$field.numbers_mut(),)*
                }
            }
        }
    };
}

factors! {
    BaseColor base_color UNIT "" "pbrMetallicRoughness/baseColorFactor",
    Metallic metallic UNIT "" "pbrMetallicRoughness/metallicFactor",
    Roughness roughness UNIT "" "pbrMetallicRoughness/roughnessFactor",
    Emissive emissive UNIT "" "emissiveFactor",
    EmissiveStrength emissive_strength FROM_ZERO "emissive_strength" "emissiveStrength",
    NormalScale normal_scale ANY "" "normalTexture/scale",
    OcclusionStrength occlusion_strength UNIT "" "occlusionTexture/strength",
    AlphaCutoff alpha_mode FROM_ZERO "" "alphaCutoff",
    Ior ior FROM_ZERO "ior" "ior",
    Specular specular UNIT "specular" "specularFactor",
    SpecularColor specular_color FROM_ZERO "specular" "specularColorFactor",
    Clearcoat clearcoat UNIT "clearcoat" "clearcoatFactor",
    ClearcoatRoughness clearcoat_roughness UNIT "clearcoat" "clearcoatRoughnessFactor",
    ClearcoatNormalScale clearcoat_normal_scale ANY "clearcoat" "clearcoatNormalTexture/scale",
    SheenColor sheen_color UNIT "sheen" "sheenColorFactor",
    SheenRoughness sheen_roughness UNIT "sheen" "sheenRoughnessFactor",
    Anisotropy anisotropy UNIT "anisotropy" "anisotropyStrength",
    AnisotropyRotation anisotropy_rotation ANY "anisotropy" "anisotropyRotation",
    Iridescence iridescence UNIT "iridescence" "iridescenceFactor",
    IridescenceIor iridescence_ior FROM_ONE "iridescence" "iridescenceIor",
    IridescenceThicknessMin iridescence_thickness_min FROM_ZERO "iridescence" "iridescenceThicknessMinimum",
    IridescenceThicknessMax iridescence_thickness_max FROM_ZERO "iridescence" "iridescenceThicknessMaximum",
    Transmission transmission UNIT "transmission" "transmissionFactor",
    Thickness thickness FROM_ZERO "volume" "thicknessFactor",
    AttenuationDistance attenuation_distance POSITIVE "volume" "attenuationDistance",
    AttenuationColor attenuation_color UNIT "volume" "attenuationColor",
    Dispersion dispersion FROM_ZERO "dispersion" "dispersion",
    DiffuseTransmission diffuse_transmission UNIT "diffuse_transmission" "diffuseTransmissionFactor",
    DiffuseTransmissionColor diffuse_transmission_color UNIT "diffuse_transmission" "diffuseTransmissionColorFactor",
}

impl MaterialFactor {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        if self == Self::AlphaCutoff { "alpha_cutoff" } else { self.field_name() }
    }
}
