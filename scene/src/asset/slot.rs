//! The uses that a material makes of textures, with the path that glTF gives each.

/// The use that a material makes of a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TextureSlot {
    /// sRGB colour, and alpha.
    BaseColor,
    /// Roughness in green, metallic in blue.
    MetallicRoughness,
    /// A tangent-space normal map.
    Normal,
    /// Ambient occlusion in red.
    Occlusion,
    /// sRGB emitted colour.
    Emissive,
    /// Red says how far the instance's tint replaces the base colour, as a team colour does. With this slot
    /// empty, the tint multiplies the base colour everywhere.
    TintMask,
    /// The strength of reflections, in alpha.
    Specular,
    /// The sRGB colour of reflections.
    SpecularColor,
    /// The amount of varnish, in red.
    Clearcoat,
    /// The varnish's roughness, in green.
    ClearcoatRoughness,
    /// The varnish's tangent-space normal map.
    ClearcoatNormal,
    /// The sRGB colour of the sheen.
    SheenColor,
    /// The sheen's roughness, in alpha.
    SheenRoughness,
    /// The direction of the stretch in red and green, and its strength in blue.
    Anisotropy,
    /// The amount of thin film, in red.
    Iridescence,
    /// Where the film's thickness lies between its least and its most, in green.
    IridescenceThickness,
    /// The share of light that passes, in red.
    Transmission,
    /// The volume's depth, in green.
    Thickness,
    /// The share of diffuse light that passes, in alpha.
    DiffuseTransmission,
    /// The sRGB colour of the diffuse light that passes.
    DiffuseTransmissionColor,
}

impl TextureSlot {
    /// Every slot.
    pub const ALL: &[Self] = &[
        Self::BaseColor,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::TintMask,
        Self::Specular,
        Self::SpecularColor,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
        Self::Anisotropy,
        Self::Iridescence,
        Self::IridescenceThickness,
        Self::Transmission,
        Self::Thickness,
        Self::DiffuseTransmission,
        Self::DiffuseTransmissionColor,
    ];
    pub(super) const COUNT: usize = Self::ALL.len();

    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::BaseColor => "base_color",
            Self::MetallicRoughness => "metallic_roughness",
            Self::Normal => "normal",
            Self::Occlusion => "occlusion",
            Self::Emissive => "emissive",
            Self::TintMask => "tint_mask",
            Self::Specular => "specular",
            Self::SpecularColor => "specular_color",
            Self::Clearcoat => "clearcoat",
            Self::ClearcoatRoughness => "clearcoat_roughness",
            Self::ClearcoatNormal => "clearcoat_normal",
            Self::SheenColor => "sheen_color",
            Self::SheenRoughness => "sheen_roughness",
            Self::Anisotropy => "anisotropy",
            Self::Iridescence => "iridescence",
            Self::IridescenceThickness => "iridescence_thickness",
            Self::Transmission => "transmission",
            Self::Thickness => "thickness",
            Self::DiffuseTransmission => "diffuse_transmission",
            Self::DiffuseTransmissionColor => "diffuse_transmission_color",
        }
    }

    /// Whether an image in this slot is sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        matches!(
            self,
            Self::BaseColor | Self::Emissive | Self::SpecularColor | Self::SheenColor | Self::DiffuseTransmissionColor
        )
    }

    /// What follows `KHR_materials_` in the name of its extension, and its path there or else in the material.
    pub(crate) fn gltf_path(self) -> (&'static str, &'static str) {
        match self {
            Self::BaseColor => ("", "pbrMetallicRoughness/baseColorTexture"),
            Self::MetallicRoughness => ("", "pbrMetallicRoughness/metallicRoughnessTexture"),
            Self::Normal => ("", "normalTexture"),
            Self::Occlusion => ("", "occlusionTexture"),
            Self::Emissive => ("", "emissiveTexture"),
            Self::TintMask => ("", "extensions/RIGWORK_material/tintMaskTexture"),
            Self::Specular => ("specular", "specularTexture"),
            Self::SpecularColor => ("specular", "specularColorTexture"),
            Self::Clearcoat => ("clearcoat", "clearcoatTexture"),
            Self::ClearcoatRoughness => ("clearcoat", "clearcoatRoughnessTexture"),
            Self::ClearcoatNormal => ("clearcoat", "clearcoatNormalTexture"),
            Self::SheenColor => ("sheen", "sheenColorTexture"),
            Self::SheenRoughness => ("sheen", "sheenRoughnessTexture"),
            Self::Anisotropy => ("anisotropy", "anisotropyTexture"),
            Self::Iridescence => ("iridescence", "iridescenceTexture"),
            Self::IridescenceThickness => ("iridescence", "iridescenceThicknessTexture"),
            Self::Transmission => ("transmission", "transmissionTexture"),
            Self::Thickness => ("volume", "thicknessTexture"),
            Self::DiffuseTransmission => ("diffuse_transmission", "diffuseTransmissionTexture"),
            Self::DiffuseTransmissionColor => ("diffuse_transmission", "diffuseTransmissionColorTexture"),
        }
    }
}
