//! A material's numbers as the shaders read them, and the features that those numbers call for.

use glam::Affine2;
use rigwork_scene::{AlphaMode, Material, MaterialFactor, Texture, TextureSlot};

use super::varied::Factors;
use crate::layouts::{CutoffData, LAYER_SLOT_COUNT, LayerData, MaterialData, SLOT_COUNT, UvRows};
use crate::variant::{Features, When};

/// In the order of the `RIGWORK_SLOT_` constants: the core's, and then the layers'.
pub(super) const SLOTS: [TextureSlot; SLOT_COUNT + LAYER_SLOT_COUNT] = {
    use TextureSlot::*;
    [
        BaseColor,
        MetallicRoughness,
        Normal,
        Occlusion,
        Emissive,
        TintMask,
        Specular,
        SpecularColor,
        Clearcoat,
        ClearcoatRoughness,
        ClearcoatNormal,
        SheenColor,
        SheenRoughness,
        Anisotropy,
        Iridescence,
        IridescenceThickness,
        Transmission,
        Thickness,
        DiffuseTransmission,
        DiffuseTransmissionColor,
    ]
};

/// A blended material casts a shadow where it is at least this opaque.
const BLENDED_SHADOW_CUTOFF: f32 = 0.5;

/// The index of refraction that the core shader has built in.
const CORE_IOR: f32 = 1.5;

/// The layers that change how `material` looks, or that may where an instance has its own value for a `varied` factor.
pub(super) fn layers(material: &Material, varied: Factors) -> Features {
    use MaterialFactor as Factor;
    let is_mapped = |slot| material.texture(slot).is_some();
    let is_above_zero = |factor| varied.contains(factor) || material.factor(factor).iter().any(|&number| number > 0.0);
    let differs =
        |factor, core| varied.contains(factor) || material.factor(factor).iter().any(|&number| number != core);
    let reflects_otherwise = differs(Factor::Ior, CORE_IOR)
        || differs(Factor::Specular, 1.0)
        || differs(Factor::SpecularColor, 1.0)
        || is_mapped(TextureSlot::Specular)
        || is_mapped(TextureSlot::SpecularColor);
    let transmits = is_above_zero(Factor::Transmission);
    let is_translucent = is_above_zero(Factor::DiffuseTransmission);
    let has_volume = is_above_zero(Factor::Thickness) && (transmits || is_translucent);
    let layers = Features::SPECULAR.when(reflects_otherwise)
        | Features::CLEARCOAT.when(is_above_zero(Factor::Clearcoat))
        | Features::SHEEN.when(is_above_zero(Factor::SheenColor))
        | Features::ANISOTROPY.when(is_above_zero(Factor::Anisotropy))
        | Features::IRIDESCENCE.when(is_above_zero(Factor::Iridescence))
        | Features::TRANSMISSION.when(transmits)
        | Features::VOLUME.when(has_volume)
        | Features::DISPERSION.when(transmits && has_volume && is_above_zero(Factor::Dispersion))
        | Features::DIFFUSE_TRANSMISSION.when(is_translucent);
    layers.when(!material.unlit)
}

pub(super) fn material_data(material: &Material, cutoffs: CutoffData) -> MaterialData {
    MaterialData {
        base_color: material.base_color,
        // glTF's unlit materials ignore emission.
        emissive: material.emissive.map(|value| if material.unlit { 0.0 } else { value * material.emissive_strength }),
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Mask { cutoff } => cutoff,
            AlphaMode::Blend => BLENDED_SHADOW_CUTOFF,
            _ => 0.0,
        },
        metallic: unit(material.metallic),
        roughness: unit(material.roughness),
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        uv_rows: std::array::from_fn(|slot| {
            let texture = material.texture(SLOTS[slot]);
            uv_rows(texture, texture.map_or(0, |texture| texture.uv_set))
        }),
        rank: 0,
        padding: [0; 3],
        cutoffs,
        layers: layer_data(material),
    }
}

fn layer_data(material: &Material) -> LayerData {
    // Each UV set that the layers read takes one of four entries. A fifth is read as the first.
    let mut uv_sets = [0; 4];
    let mut taken = 0;
    let uv_rows = std::array::from_fn(|slot| {
        let texture = material.texture(SLOTS[SLOT_COUNT + slot]);
        let Some(set) = texture.map(|texture| texture.uv_set) else { return uv_rows(None, 0) };
        if !uv_sets[..taken].contains(&set) && taken < uv_sets.len() {
            uv_sets[taken] = set;
            taken += 1;
        }
        uv_rows(texture, uv_sets.iter().position(|&held| held == set).unwrap_or(0) as u32)
    });
    LayerData {
        specular_color: material.specular_color.map(|channel| channel.max(0.0)),
        specular: unit(material.specular),
        sheen_color: material.sheen_color.map(unit),
        sheen_roughness: unit(material.sheen_roughness),
        attenuation_color: material.attenuation_color.map(unit),
        // Shaders need not keep infinities.
        attenuation_distance: material.attenuation_distance.clamp(1e-30, 1e30),
        diffuse_transmission_color: material.diffuse_transmission_color.map(unit),
        diffuse_transmission: unit(material.diffuse_transmission),
        ior: if material.ior == 0.0 { 0.0 } else { material.ior.max(1.0) },
        clearcoat: unit(material.clearcoat),
        clearcoat_roughness: unit(material.clearcoat_roughness),
        clearcoat_normal_scale: material.clearcoat_normal_scale,
        iridescence: unit(material.iridescence),
        iridescence_ior: material.iridescence_ior.max(1.0),
        iridescence_thickness_min: material.iridescence_thickness_min,
        iridescence_thickness_max: material.iridescence_thickness_max,
        anisotropy: unit(material.anisotropy),
        anisotropy_rotation: material.anisotropy_rotation,
        transmission: unit(material.transmission),
        thickness: material.thickness.max(0.0),
        dispersion: material.dispersion,
        padding: [0.0; 3],
        uv_sets,
        uv_rows,
    }
}

fn unit(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn uv_rows(texture: Option<&Texture>, set: u32) -> UvRows {
    let [x, y, offset] = texture.map_or(Affine2::IDENTITY, |texture| texture.transform.to_affine()).to_cols_array_2d();
    [[x[0], y[0], offset[0], set as f32], [x[1], y[1], offset[1], 0.0]]
}
