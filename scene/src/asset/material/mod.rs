//! Metallic-roughness materials, with the layers that glTF's extensions add.

mod factor;

pub use self::factor::MaterialFactor;
use crate::error::ensure;
use crate::{Extras, Result, ShaderId, Texture, TextureSlot};

/// A glTF metallic-roughness material. Colours are linear, and each factor multiplies its texture.
///
/// The fields from `ior` to `diffuse_transmission_color` are those of the `KHR_materials_*` extensions. At their
/// defaults they change nothing and cost nothing to draw.
#[derive(Debug, Clone)]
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
    /// The index of refraction, which sets how much a non-metal reflects: 1.5 by default, and at least 1. Zero stands
    /// for infinity, where it reflects `specular_color` in full.
    pub ior: f32,
    /// Scales all that a non-metal reflects like a mirror, from 0 to the default of 1.
    pub specular: f32,
    /// Multiplies what a non-metal reflects head on; white by default, and may pass 1.
    pub specular_color: [f32; 3],
    /// How much of a varnish lies over everything else, from the default of 0 to 1.
    pub clearcoat: f32,
    /// The varnish's roughness, from the default of 0 to 1.
    pub clearcoat_roughness: f32,
    /// Multiplies the X and Y of the varnish's own normal map.
    pub clearcoat_normal_scale: f32,
    /// The colour of the fibres of a cloth; the default of black is none.
    pub sheen_color: [f32; 3],
    /// How far the fibres lean, from the default of 0 to 1.
    pub sheen_roughness: f32,
    /// How far highlights are stretched, as on brushed metal, from the default of 0 to 1.
    pub anisotropy: f32,
    /// The direction of the stretch, in radians from the tangent toward the bitangent.
    pub anisotropy_rotation: f32,
    /// How much a thin film colours reflections, as on a soap bubble, from the default of 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction; 1.3 by default.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its texture is 0; 100 by default.
    pub iridescence_thickness_min: f32,
    /// The film's thickness in nanometres where its texture is 1, or without one; 400 by default.
    pub iridescence_thickness_max: f32,
    /// The share of the light entering a non-metal that goes on through it, as in glass, from the default of 0 to 1.
    pub transmission: f32,
    /// How deep the volume under the surface is, in the mesh's units. The default of 0 is a thin wall, which neither
    /// bends nor absorbs light.
    pub thickness: f32,
    /// The metres of the volume after which white light has become `attenuation_color`; infinite by default.
    pub attenuation_distance: f32,
    /// What the volume leaves of white light; white by default.
    pub attenuation_color: [f32; 3],
    /// How far the volume splits colours, as 20 over the Abbe number; 0 by default.
    pub dispersion: f32,
    /// The share of the diffuse light that leaves on the other side, as in a leaf, from the default of 0 to 1.
    pub diffuse_transmission: f32,
    /// The colour of that light; white by default.
    pub diffuse_transmission_color: [f32; 3],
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
    /// Application data, and the text of the material's extensions as its file had them.
    ///
    /// Drawing follows the fields alone. So does export, except for an extension whose text you have added, replaced
    /// or removed here: that is written as you left it.
    pub extras: Extras,
    textures: [Option<Texture>; TextureSlot::COUNT],
    /// The textures that the extensions in `extras` use, by the index that their JSON gives, in rising order.
    pub(crate) extension_textures: Vec<(u32, Texture)>,
    /// The extension text that the fields were read from, by which export tells what the caller has edited.
    pub(crate) loaded_layers: Extras,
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
            ior: 1.5,
            specular: 1.0,
            specular_color: [1.0; 3],
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: [0.0; 3],
            sheen_roughness: 0.0,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness_min: 100.0,
            iridescence_thickness_max: 400.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_distance: f32::INFINITY,
            attenuation_color: [1.0; 3],
            dispersion: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: [1.0; 3],
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            lod_dither: false,
            shader: None,
            extras: Extras::default(),
            textures: Default::default(),
            extension_textures: Vec::new(),
            loaded_layers: Extras::default(),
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

    /// The UV set that its tangents follow; `None` if it has no use for tangents.
    pub(crate) fn tangent_uv_set(&self) -> Option<u32> {
        let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
        let mapped = slots.into_iter().find_map(|slot| self.texture(slot));
        mapped.map(|texture| texture.uv_set).or((self.anisotropy > 0.0).then_some(0))
    }

    /// The extensions whose text says something that the fields do not.
    fn other_extensions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.extras.extensions().filter(|&(name, json)| self.loaded_layers.extension(name) != Some(json))
    }

    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        self.textures.iter_mut().flatten().chain(self.extension_textures.iter_mut().map(|(_, texture)| texture))
    }

    pub(crate) fn validate(&self, image_count: usize) -> Result<()> {
        for &factor in MaterialFactor::ALL {
            // One distance may be infinite, and its range says so.
            let is_usable = |value: &f32| value.is_finite() || *value == factor.range()[1];
            ensure!(self.factor(factor).iter().all(is_usable), "a colour or factor is not finite: {}", factor.name());
        }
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

/// Extension text that only repeats the fields does not count, so a material equals itself saved and loaded again.
impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        let switches = |of: &Self| (of.alpha_mode, of.double_sided, of.unlit, of.lod_dither, of.shader);
        let has_other_extensions = self.other_extensions().next().is_some();
        self.name == other.name
            && MaterialFactor::ALL.iter().all(|&factor| self.factor(factor) == other.factor(factor))
            && switches(self) == switches(other)
            && self.textures == other.textures
            && self.extras.json() == other.extras.json()
            && self.other_extensions().eq(other.other_extensions())
            && (!has_other_extensions || self.extension_textures == other.extension_textures)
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
