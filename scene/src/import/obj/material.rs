//! MTL materials become metallic-roughness ones.

use std::path::Path;

use rigwork_obj::{MapKind, Material as MtlMaterial, Obj};

use super::library::Libraries;
use super::maps::Maps;
use super::place;
use crate::import::Context;
use crate::import::coverage::Coverage;
use crate::{AlphaMode, Material, ModelBuilder, Result, TextureSlot, Warning, WarningKind};

/// The illumination model that takes no light.
const CONSTANT_COLOR: u8 = 0;

/// Adds one material for each of [`Obj::materials`], in that order.
pub(super) fn add_materials(obj: &Obj, builder: &mut ModelBuilder, context: &mut Context<'_>) -> Result<()> {
    let libraries = Libraries::read(obj, context)?;
    let mut maps = Maps::new(builder, context);
    maps.decode_ahead(obj.materials().iter().filter_map(|name| libraries.find(name)))?;
    for name in obj.materials() {
        maps.context.spend((size_of::<Material>() + name.as_bytes().len()) as u64)?;
        let mut material = Material::new(name.to_text());
        if let Some((source, library)) = libraries.find(name) {
            convert(source, library, &mut material, &mut maps)?;
        } else if !libraries.is_incomplete && name.as_bytes() != b"(null)" {
            // `(null)` is how Blender says that faces have no material.
            let cause =
                if obj.libraries().is_empty() { "the file names no material library" } else { "no library has it" };
            let warning = Warning::new(WarningKind::MissingFile, format!("material {name} not found: {cause}"));
            maps.context.warn(warning.at(place(name.line())));
        }
        maps.builder.add_material(material);
    }
    Ok(())
}

fn convert(source: &MtlMaterial, library: &Path, material: &mut Material, maps: &mut Maps<'_, '_>) -> Result<()> {
    let found = maps.fill_slots(source, library, material)?;
    let unit = |value: f32| value.clamp(0.0, 1.0);

    // Exporters write zero, or nothing, for a value that a map replaces. Were it to multiply the map, nothing would
    // show.
    let beside = |kind: MapKind, value: Option<[f32; 3]>| match value {
        None | Some([0.0, 0.0, 0.0]) if found.contains(&kind) => Some([1.0; 3]),
        _ => value,
    };
    let has_colour_map = source.map(MapKind::Diffuse).is_some();
    let diffuse = source.diffuse.filter(|&colour| !has_colour_map || colour != [0.0; 3]);
    let [red, green, blue] = diffuse.unwrap_or([1.0; 3]).map(unit);
    let alpha = unit(alpha(source, library, maps.context));
    material.base_color = [red, green, blue, alpha];
    let opacity_map = [MapKind::Dissolve, MapKind::Transparency].into_iter().find(|kind| found.contains(kind));
    choose_alpha_mode(material, opacity_map, maps)?;
    material.unlit = source.illumination == Some(CONSTANT_COLOR);

    let factor = |kind, value: Option<f32>| beside(kind, value.map(|value| [value; 3])).map(|[value, ..]| unit(value));

    // A Phong exponent n is like a microfacet width of sqrt(2 / (n + 2)): Walter and others, "Microfacet Models for
    // Refraction through Rough Surfaces", 2007. glTF's roughness is the root of that width.
    let from_shininess = (2.0 / (source.shininess.unwrap_or(0.0).max(0.0) + 2.0)).powf(0.25);
    material.roughness = factor(MapKind::Roughness, source.roughness).unwrap_or(from_shininess);
    material.metallic = factor(MapKind::Metallic, source.metallic).unwrap_or(0.0);

    // What is over one goes into the strength.
    let emissive = beside(MapKind::Emissive, source.emissive).unwrap_or([0.0; 3]);
    material.emissive_strength = emissive.into_iter().fold(1.0, f32::max);
    material.emissive = emissive.map(|value| unit(value / material.emissive_strength));

    let normal_map = [MapKind::Normal, MapKind::Bump].into_iter().find(|kind| found.contains(kind));
    if let Some(map) =
        normal_map.and_then(|kind| source.map(kind)).filter(|_| material.texture(TextureSlot::Normal).is_some())
    {
        material.normal_scale = (map.bump_multiplier * map.gain).clamp(f32::MIN, f32::MAX);
    }
    Ok(())
}

/// Blending writes no depth, so it is kept for what is really translucent.
///
/// Without an opacity map, a colour map's alpha counts only as a cut-out: otherwise it is as often gloss, or left
/// empty.
fn choose_alpha_mode(material: &mut Material, opacity_map: Option<MapKind>, maps: &mut Maps<'_, '_>) -> Result<()> {
    let is_faded = material.base_color[3] < 1.0;
    let texture = material.texture_mut(TextureSlot::BaseColor).as_mut();
    let coverage = texture.as_ref().map_or(Coverage::Solid, |texture| maps.coverage(texture.image));
    if let Some(texture) = texture.filter(|_| is_faded && opacity_map.is_none() && coverage == Coverage::Clear) {
        texture.image = maps.without_alpha(texture.image)?;
    }
    material.alpha_mode = match coverage {
        _ if is_faded => AlphaMode::Blend,
        // Cut-outs are made with `map_d`. Whoever names `map_Tr` asks for transparency.
        Coverage::CutOut if opacity_map == Some(MapKind::Transparency) => AlphaMode::Blend,
        Coverage::CutOut => AlphaMode::Mask { cutoff: 0.5 },
        Coverage::Clear | Coverage::Translucent if opacity_map.is_some() => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    Ok(())
}

fn alpha(source: &MtlMaterial, library: &Path, context: &mut Context<'_>) -> f32 {
    let is_inverted = context.options.invert_tr;
    let mut warn = |kind, remark: &str| {
        let warning = Warning::new(kind, format!("material {} {remark}", source.name));
        context.warn(warning.in_file(library.display()).at(place(source.name.line())));
    };
    match (source.dissolve, source.transparency) {
        (Some(dissolve), _) => {
            if dissolve <= 0.0 {
                warn(WarningKind::Suspicious, "has d 0, so it is invisible");
            }
            dissolve
        }
        (None, Some(opacity)) if is_inverted => opacity,
        // MeshLab writes this for opaque materials.
        (None, Some(1.0..)) => {
            warn(WarningKind::Repaired, "has Tr 1 and no d; it is taken as opaque, not invisible");
            1.0
        }
        (None, transparency) => 1.0 - transparency.unwrap_or(0.0),
    }
}
