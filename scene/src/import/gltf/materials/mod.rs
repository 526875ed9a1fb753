//! Materials and their variants.

mod glossiness;
mod layers;

use std::collections::BTreeSet;
use std::fmt::Arguments;

use rigwork_glb::{self as glb, TextureIndex};
use rigwork_json::Value;

use self::glossiness::RoughnessMaps;
use super::textures::Textures;
use super::{Importer, add_inner, extras_except, json_tree, spend_on, text};
use crate::asset::layer::LayerExtension;
use crate::{AlphaMode, Material, Result, TextureSlot, WarningKind};

/// A file may require these, although the parser leaves them as text. Scattering is not shaded, but the material under
/// it is still a fair picture.
pub(super) fn material_extensions() -> impl Iterator<Item = &'static str> {
    LayerExtension::ALL.into_iter().map(|layer| layer.name).chain(["KHR_materials_volume_scatter"])
}

/// What export writes for the settings that glTF cannot hold.
const OWN_EXTENSION: &str = "RIGWORK_material";

impl Importer<'_, '_> {
    pub(super) fn add_materials(&mut self) -> Result<()> {
        let document = self.document;
        spend_on::<Material>(self.context, document.materials.len())?;
        let mut textures = Textures::default();
        let mut roughness_maps = RoughnessMaps::default();
        for (index, described) in document.materials.iter().enumerate() {
            let place = format_args!("/materials/{index}");
            let mut material = self.core_material(described, &mut textures)?;
            self.read_layers(&described.extra, &mut material, &mut textures, place)?;
            if let Some(glossy) = &described.specular_glossiness {
                self.read_specular_glossiness(glossy, &mut material, &mut textures, &mut roughness_maps)
                    .map_err(|error| error.at(place))?;
            }
            if let Some(json) = described.extra.extension(OWN_EXTENSION) {
                self.read_own_extension(&json_tree(json), &mut material, &mut textures)
                    .map_err(|error| error.at(place))?;
            }
            self.keep_extensions(&mut material, &mut textures, place)?;
            self.builder.add_material(material);
        }
        if cfg!(feature = "export") {
            textures.keep_source(self)?;
        }
        self.builder.assets.variants = document.variants.iter().map(|variant| text(&variant.name)).collect();
        Ok(())
    }

    fn core_material(&mut self, described: &glb::Material<'_>, textures: &mut Textures) -> Result<Material> {
        let mut material = Material::new(text(&described.name));
        // Beside specular-glossiness this is only a fallback for other readers, so its images are not read.
        let unused = glb::MetallicRoughness::default();
        let pbr = if described.specular_glossiness.is_some() { &unused } else { &described.pbr };
        material.base_color = pbr.base_color_factor;
        material.metallic = pbr.metallic_factor;
        material.roughness = pbr.roughness_factor;
        material.emissive = described.emissive_factor;
        material.emissive_strength = described.emissive_strength;
        material.normal_scale = described.normal_texture.as_ref().map_or(1.0, |info| info.scale);
        material.occlusion_strength = described.occlusion_texture.as_ref().map_or(1.0, |info| info.strength);
        material.alpha_mode = match described.alpha_mode {
            glb::AlphaMode::Mask => AlphaMode::Mask { cutoff: described.alpha_cutoff },
            glb::AlphaMode::Blend => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.double_sided = described.double_sided;
        material.unlit = described.unlit.is_some();
        material.extras = extras_except(&described.extra, Some(OWN_EXTENSION));
        add_inner(&mut material.extras, "pbrMetallicRoughness", &described.pbr.extra);
        for (slot, info) in [
            (TextureSlot::BaseColor, &pbr.base_color_texture),
            (TextureSlot::MetallicRoughness, &pbr.metallic_roughness_texture),
            (TextureSlot::Normal, &described.normal_texture),
            (TextureSlot::Occlusion, &described.occlusion_texture),
            (TextureSlot::Emissive, &described.emissive_texture),
        ] {
            if let Some(info) = info {
                *material.texture_mut(slot) = textures.in_slot(self, info)?;
            }
        }
        Ok(material)
    }

    fn read_own_extension(&mut self, tree: &Value, material: &mut Material, textures: &mut Textures) -> Result<()> {
        material.lod_dither = tree.get("lodDither").and_then(Value::as_bool).unwrap_or(false);
        if let Some(info) = tree.get("tintMaskTexture") {
            let info = info.to_string();
            let info = self.document.parse_texture_info(&info).map_err(super::glb_error)?;
            *material.texture_mut(TextureSlot::TintMask) = textures.in_slot(self, &info)?;
        }
        Ok(())
    }

    /// Warns of the extensions that are not shaded, and resolves the textures of all that are kept as text, so that
    /// export can write that text again.
    fn keep_extensions(
        &mut self,
        material: &mut Material,
        textures: &mut Textures,
        place: Arguments<'_>,
    ) -> Result<()> {
        let mut used = BTreeSet::new();
        for (name, json) in material.extras.extensions() {
            if name.contains("_materials_") && LayerExtension::named(name).is_none() {
                let message = format!("{} is kept but not shaded", name.escape_debug());
                self.warn(WarningKind::Approximated, place, message);
            }
            texture_indices(&json_tree(json), &mut used);
        }
        for index in used.into_iter().filter(|&index| (index as usize) < self.document.textures.len()) {
            let texture = textures.texture(self, TextureIndex::new(index as usize))?;
            material.extension_textures.extend(texture.map(|texture| (index, texture)));
        }
        Ok(())
    }
}

/// By convention an extension refers to a texture as `"someTexture": {"index": n}`. The tree's depth is limited.
fn texture_indices(tree: &Value, found: &mut BTreeSet<u32>) {
    for (key, value) in tree.as_object().unwrap_or_default() {
        let index = value.get("index").and_then(Value::as_u64).filter(|_| key.ends_with("Texture"));
        found.extend(index.and_then(|index| u32::try_from(index).ok()));
        texture_indices(value, found);
    }
    for item in tree.as_array().unwrap_or_default() {
        texture_indices(item, found);
    }
}
