//! `KHR_materials_pbrSpecularGlossiness`, as the non-metal that reflects the same light.
//!
//! With an index of refraction of zero, a material reflects exactly its specular colour head on, and its diffuse
//! colour loses the largest channel of that. `KHR_materials_specular` gives this mapping under "Conversions". Only
//! glossiness has no place, since roughness is its complement: a map of it is turned into a roughness map.

use std::collections::HashMap;

use rigwork_glb as glb;

use crate::import::gltf::Importer;
use crate::import::gltf::textures::Textures;
use crate::{Image, ImageId, Material, Pixels, Result, Texture, TextureSlot};

/// The roughness maps made so far, by their source and the bits of its factor.
pub(super) type RoughnessMaps = HashMap<(ImageId, u32), Option<ImageId>>;

impl Importer<'_, '_> {
    pub(super) fn read_specular_glossiness(
        &mut self,
        glossy: &glb::SpecularGlossiness<'_>,
        material: &mut Material,
        textures: &mut Textures,
        roughness_maps: &mut RoughnessMaps,
    ) -> Result<()> {
        let glossiness = glossy.glossiness_factor.clamp(0.0, 1.0);
        material.base_color = glossy.diffuse_factor;
        material.metallic = 0.0;
        material.roughness = 1.0 - glossiness;
        material.ior = 0.0;
        material.specular_color = glossy.specular_factor;
        if let Some(info) = &glossy.diffuse_texture {
            *material.texture_mut(TextureSlot::BaseColor) = textures.in_slot(self, info)?;
        }

        let Some(info) = &glossy.specular_glossiness_texture else { return Ok(()) };
        let Some(texture) = textures.in_slot(self, info)? else { return Ok(()) };
        let key = (texture.image, glossiness.to_bits());
        let roughness_map = match roughness_maps.get(&key) {
            Some(&known) => known,
            None => self.roughness_map(texture.image, glossiness)?,
        };
        roughness_maps.insert(key, roughness_map);
        if let Some(image) = roughness_map {
            material.roughness = 1.0;
            *material.texture_mut(TextureSlot::MetallicRoughness) = Some(Texture { image, ..texture.clone() });
        }
        *material.texture_mut(TextureSlot::SpecularColor) = Some(texture);
        Ok(())
    }

    /// `None` where the factor alone is right: alpha is full everywhere, or the image cannot be decoded.
    fn roughness_map(&mut self, source: ImageId, glossiness: f32) -> Result<Option<ImageId>> {
        let source = &self.builder.assets.images[source.index()];
        let Ok(pixels) = source.pixels() else { return Ok(None) };
        let alphas = pixels.rgba().as_chunks().0.iter().map(|&[_, _, _, alpha]| alpha);
        if alphas.clone().all(|alpha| alpha == u8::MAX) {
            return Ok(None);
        }
        self.context.spend_on_pixels(pixels.rgba().len() as u64)?;
        let roughness = alphas.map(|alpha| u8::MAX - (glossiness * f32::from(alpha)).round() as u8);
        let texels: Vec<_> = roughness.map(|grey| [grey, grey, grey, u8::MAX]).collect();
        let name = format!("{} roughness", source.name);
        let map =
            Image::from_pixels(name.trim(), Pixels::new(pixels.width(), pixels.height(), texels.into_flattened())?);
        Ok(Some(self.builder.add_image(map)))
    }
}
