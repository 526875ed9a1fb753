//! FBX materials become metallic-roughness ones. ufbx has already given every exporter's shader the same PBR terms.

use ufbx::{MaterialMap, ShaderType};

use super::textures::Textures;
use super::{Importer, place};
use crate::import::coverage::Coverage;
use crate::{AlphaMode, Material, Result, TextureSlot};

impl Importer<'_, '_> {
    pub(super) fn add_materials(&mut self) -> Result<()> {
        self.spend(self.scene.materials.len(), size_of::<Material>(), "materials")?;
        let mut textures = Textures::new(self.scene, &mut self.builder, self.context);
        let mut materials = Vec::new();
        for source in &self.scene.materials {
            materials
                .push(material(source, &mut textures).map_err(|error| error.at(place("material", &source.element)))?);
        }
        self.builder.assets.materials = materials;
        Ok(())
    }
}

fn material(source: &ufbx::Material, textures: &mut Textures<'_, '_>) -> Result<Material> {
    let pbr = &source.pbr;
    let mut material = Material::new(&*source.element.name);
    material.double_sided = source.features.double_sided.enabled;
    material.unlit = source.features.unlit.enabled;

    // In FBX a texture replaces its colour, where in glTF it multiplies it.
    let color_map = textures.find(&pbr.base_color)?;
    let opacity_map = match textures.find(&pbr.opacity)? {
        None => textures.find(&source.fbx.transparency_color)?,
        found => found,
    };
    let opacity_map =
        if opacity_map.is_some() { opacity_map } else { textures.find(&source.fbx.transparency_factor)? };
    let color = if color_map.is_some() { [1.0; 3] } else { color_or(&pbr.base_color, 1.0) };
    let [red, green, blue] = color.map(|channel| unit(channel * number_or(&pbr.base_factor, 1.0)));
    let alpha = if opacity_map.is_some() { 1.0 } else { opacity(source) };
    material.base_color = [red, green, blue, alpha];
    let base_texture = textures.base_color(color_map.as_ref(), opacity_map.as_ref())?;
    material.alpha_mode = match base_texture.as_ref().map_or(Coverage::Solid, |texture| textures.coverage(texture)) {
        _ if alpha < 1.0 => AlphaMode::Blend,
        Coverage::CutOut => AlphaMode::Mask { cutoff: 0.5 },
        // Without an opacity map, any other alpha is as often gloss, or left empty.
        Coverage::Clear | Coverage::Translucent if opacity_map.is_some() => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    *material.texture_mut(TextureSlot::BaseColor) = base_texture;

    // A Phong material's exponent map is no roughness map, though ufbx lists it as one.
    let is_physical = source.features.pbr.enabled || source.shader_type == ShaderType::BlenderPhong;
    let is_glossiness = source.features.roughness_as_glossiness.enabled;
    let roughness_map = if is_glossiness { &pbr.glossiness } else { &pbr.roughness };
    let roughness_map = if is_physical { textures.find(roughness_map)? } else { None };
    let metal_map = textures.find(&pbr.metalness)?;
    material.roughness = if roughness_map.is_some() { 1.0 } else { unit(number_or(&pbr.roughness, 1.0)) };
    material.metallic = if metal_map.is_some() { 1.0 } else { unit(number_or(&pbr.metalness, 0.0)) };
    *material.texture_mut(TextureSlot::MetallicRoughness) =
        textures.metallic_roughness(roughness_map.as_ref(), is_glossiness, metal_map.as_ref())?;

    let emission_map = textures.find(&pbr.emission_color)?;
    let emission = if emission_map.is_some() { [1.0; 3] } else { color_or(&pbr.emission_color, 0.0) };
    let emission = emission.map(|channel| (channel * number_or(&pbr.emission_factor, 1.0)).min(f32::MAX));
    material.emissive_strength = emission.into_iter().fold(1.0, f32::max);
    material.emissive = emission.map(|channel| unit(channel / material.emissive_strength));
    *material.texture_mut(TextureSlot::Emissive) = emission_map.map(|map| textures.as_it_is(&map));

    let occlusion_map = textures.find(&pbr.ambient_occlusion)?;
    *material.texture_mut(TextureSlot::Occlusion) = occlusion_map.map(|map| textures.as_it_is(&map));
    *material.texture_mut(TextureSlot::Normal) = match textures.find(&pbr.normal_map)? {
        Some(map) => textures.normal(&map)?,
        None => textures.find(&source.fbx.bump)?.map_or(Ok(None), |map| textures.normal(&map))?,
    };

    if source.features.coat.enabled {
        material.clearcoat = unit(number_or(&pbr.coat_factor, 0.0));
        material.clearcoat_roughness = unit(number_or(&pbr.coat_roughness, 0.0));
    }
    if is_physical && source.features.transmission.enabled {
        material.transmission = unit(number_or(&pbr.transmission_factor, 0.0));
    }
    Ok(material)
}

fn opacity(source: &ufbx::Material) -> f32 {
    if source.pbr.opacity.has_value {
        return unit(number_or(&source.pbr.opacity, 1.0));
    }
    if source.features.pbr.enabled && source.shader_type != ShaderType::BlenderPhong {
        return 1.0;
    }
    // Exporters disagree on the two transparency properties, but Autodesk's also write the result.
    if let Some(stated) = source.element.props.find_prop("Opacity") {
        return unit(stated.value_vec4.x as f32);
    }
    let tint: f32 = color_or(&source.fbx.transparency_color, 1.0).into_iter().sum();
    let opacity = unit(1.0 - number_or(&source.fbx.transparency_factor, 0.0) * tint / 3.0);
    // Nobody exports an invisible material, but some write ones for an opaque one.
    if opacity > 0.0 { opacity } else { 1.0 }
}

/// Clamps to the range from 0 to 1, where NaN becomes 0.
fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn number_or(map: &MaterialMap, default: f32) -> f32 {
    color_or(map, default)[0]
}

fn color_or(map: &MaterialMap, default: f32) -> [f32; 3] {
    let value = map.value_vec4;
    [value.x, value.y, value.z].map(|number| if map.has_value { (number as f32).max(0.0) } else { default })
}
