//! Metallic-roughness materials.

use super::all_finite;
use crate::error::ensure;
use crate::{Extras, Result, ShaderId, Texture};

/// A glTF metallic-roughness material. Colours are linear, and each factor multiplies its texture.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Also the name of its slot. Need not be unique.
    pub name: String,
    /// RGBA.
    pub base_color: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// RGB, from 0 to 1.
    pub emissive: [f32; 3],
    /// Multiplies `emissive`.
    pub emissive_strength: f32,
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown with no lighting.
    pub unlit: bool,
    /// Whether a change of level of detail is dithered over several frames.
    pub lod_dither: bool,
    /// The caller's fragment shader, in place of the built-in one.
    pub shader: Option<ShaderId>,
    /// Application data, and the material extensions that are not shaded.
    pub extras: Extras,
    textures: [Option<Texture>; TextureSlot::COUNT],
    /// The textures that the extensions in `extras` use, by the index that their JSON gives, in rising order.
    pub(crate) extension_textures: Vec<(u32, Texture)>,
}

impl Material {
    /// A white, matt, opaque material that is not metal.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            base_color: [1.0; 4],
            metallic: 0.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            lod_dither: false,
            shader: None,
            extras: Extras::default(),
            textures: Default::default(),
            extension_textures: Vec::new(),
        }
    }

    /// With this linear RGBA base colour.
    #[must_use]
    pub fn with_base_color(self, base_color: [f32; 4]) -> Self {
        Self { base_color, ..self }
    }

    /// With `texture` in `slot`.
    #[must_use]
    pub fn with_texture(mut self, slot: TextureSlot, texture: Texture) -> Self {
        *self.texture_mut(slot) = Some(texture);
        self
    }

    /// The texture in `slot`.
    pub fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.textures[slot as usize].as_ref()
    }

    /// The content of `slot`, to change, fill or clear.
    pub fn texture_mut(&mut self, slot: TextureSlot) -> &mut Option<Texture> {
        &mut self.textures[slot as usize]
    }

    /// Every filled slot.
    pub fn textures(&self) -> impl Iterator<Item = (TextureSlot, &Texture)> {
        TextureSlot::ALL.iter().filter_map(|&slot| Some((slot, self.texture(slot)?)))
    }

    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        self.textures.iter_mut().flatten().chain(self.extension_textures.iter_mut().map(|(_, texture)| texture))
    }

    pub(crate) fn validate(&self, image_count: usize) -> Result<()> {
        let cutoff = if let AlphaMode::Mask { cutoff } = self.alpha_mode { cutoff } else { 0.0 };
        let factors =
            [self.metallic, self.roughness, self.emissive_strength, self.normal_scale, self.occlusion_strength, cutoff];
        let finite = all_finite(&self.base_color) && all_finite(&self.emissive) && all_finite(&factors);
        ensure!(finite, "a colour or factor is not finite");
        for (slot, Texture { image, transform, .. }) in self.textures() {
            let slot = slot.name();
            ensure!(image.index() < image_count, "its {slot} texture uses {image}, but there are {image_count} images");
            ensure!(transform.to_affine().is_finite(), "the transform of its {slot} texture is not finite");
        }
        let has_image = |(_, texture): &(u32, Texture)| texture.image.index() < image_count;
        ensure!(self.extension_textures.iter().all(has_image), "an extension uses an image that this model lacks");
        Ok(())
    }
}

/// What a material's alpha means.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing: the surface is solid.
    #[default]
    Opaque,
    /// The surface is solid or absent.
    Mask {
        /// It is absent where alpha is below this.
        cutoff: f32,
    },
    /// How much the surface covers what lies behind it.
    Blend,
}

/// The use that a material makes of a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
}

impl TextureSlot {
    /// Every slot.
    pub const ALL: &[Self] =
        &[Self::BaseColor, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive, Self::TintMask];
    const COUNT: usize = Self::ALL.len();

    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::BaseColor => "base_color",
            Self::MetallicRoughness => "metallic_roughness",
            Self::Normal => "normal",
            Self::Occlusion => "occlusion",
            Self::Emissive => "emissive",
            Self::TintMask => "tint_mask",
        }
    }

    /// Whether an image in this slot is sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive)
    }
}
