//! Bakes `tex1` and `tex2` into ordinary maps, so that any renderer and the exporter can show the unit.

use std::path::Path;

use crate::import::Context;
use crate::import::baking::{Spot, bake};
use crate::{
    AlphaMode, Image, ImageFormat, Mesh, ModelBuilder, Pixels, RecoilProperties, Result, Texture, TextureSlot, Warning,
    WarningKind,
};

/// The roughness that full shine takes away. A perfect mirror would show no highlight at all.
const FULL_SHINE: f32 = 0.85;

pub(super) fn apply(
    builder: &mut ModelBuilder,
    unit: &RecoilProperties,
    folder: &Path,
    context: &mut Context<'_>,
) -> Result<()> {
    if unit.tex1.is_empty() {
        context.warn(Warning::new(WarningKind::MissingFile, "the unit names no tex1"));
    }
    let tex1 = load(&unit.tex1, folder, context)?;
    let tex2 = load(&unit.tex2, folder, context)?;
    if tex1.is_none() && tex2.is_none() {
        return Ok(());
    }
    let [color, other] =
        [&tex1, &tex2].map(|image| image.as_ref().map(|image| UnitTexture::new(image, unit)).transpose());
    let mut textures = Vec::new();
    for (slot, image) in bake_maps(color?, other?, unit.invert_team_color, context)? {
        textures.push((slot, Texture::new(builder.add_image(image))));
    }
    drop_vertex_colors(builder)?;
    // The engine draws a whole unit with one pair of textures, whatever materials the file has.
    for material in &mut builder.assets.materials {
        material.base_color = [1.0; 4];
        material.metallic = 0.0;
        material.roughness = 1.0;
        material.unlit = false;
        material.emissive = [if tex2.is_some() { 1.0 } else { 0.0 }; 3];
        material.emissive_strength = 1.0;
        material.alpha_mode = if tex2.is_some() { AlphaMode::Mask { cutoff: 0.5 } } else { AlphaMode::Opaque };
        *material.texture_mut(TextureSlot::MetallicRoughness) = None;
        *material.texture_mut(TextureSlot::Emissive) = None;
        for (slot, texture) in &textures {
            *material.texture_mut(*slot) = Some(texture.clone());
        }
    }
    Ok(())
}

/// The engine loads none.
fn drop_vertex_colors(builder: &mut ModelBuilder) -> Result<()> {
    for mesh in &mut builder.assets.meshes {
        if !mesh.geometry()?.colors.is_empty() {
            let mut geometry = mesh.geometry()?.clone();
            geometry.colors = Vec::new();
            for target in &mut geometry.morph_targets {
                target.colors = Vec::new();
            }
            *mesh = Mesh::new(geometry)?;
        }
    }
    Ok(())
}

/// One of the two textures, the way up that the engine shows it.
#[derive(Clone, Copy)]
struct UnitTexture<'a> {
    pixels: &'a Pixels,
    is_upside_down: bool,
}

impl<'a> UnitTexture<'a> {
    /// The engine reads each v as 1 - v. It makes up for that by turning the image over: a DDS always, and any other
    /// for `fliptextures`.
    fn new(image: &'a Image, unit: &RecoilProperties) -> Result<Self> {
        let is_dds = matches!(image.encoded(), Some((ImageFormat::Dds, _)));
        Ok(Self { pixels: image.pixels()?, is_upside_down: !is_dds && !unit.flip_textures })
    }

    fn at(self, spot: Spot) -> [u8; 4] {
        let y = if self.is_upside_down { spot.size[1] - 1 - spot.y } else { spot.y };
        Spot { y, ..spot }.in_image(self.pixels)
    }
}

/// An image that is known to decode.
fn load(name: &str, folder: &Path, context: &mut Context<'_>) -> Result<Option<Image>> {
    if name.is_empty() {
        return Ok(None);
    }
    let image = context.image_from_file(&[folder], name, |warning| warning)?;
    Ok(image.filter(|image| image.pixels().inspect_err(|error| context.warn(Image::warning(name, error))).is_ok()))
}

fn bake_maps(
    color: Option<UnitTexture<'_>>,
    other: Option<UnitTexture<'_>>,
    invert_team_color: bool,
    context: &Context<'_>,
) -> Result<Vec<(TextureSlot, Image)>> {
    let color_at = |spot: Spot| color.map_or([u8::MAX; 4], |color| color.at(spot));
    let mut maps = Vec::new();
    let mut add = |slot: TextureSlot, sources: [Option<UnitTexture<'_>>; 2], pixel: &dyn Fn(Spot) -> [u8; 4]| {
        let image =
            bake(context, slot.name().to_owned(), sources.into_iter().flatten().map(|source| source.pixels), pixel)?;
        maps.push((slot, image));
        Ok::<_, crate::Error>(())
    };
    add(TextureSlot::BaseColor, [color, other], &|spot| {
        let [red, green, blue, _] = color_at(spot);
        [red, green, blue, other.map_or(u8::MAX, |other| other.at(spot)[3])]
    })?;
    if color.is_some() {
        add(TextureSlot::TintMask, [color, None], &|spot| {
            let mask = if invert_team_color { !color_at(spot)[3] } else { color_at(spot)[3] };
            [mask, mask, mask, u8::MAX]
        })?;
    }
    if let Some(other) = other {
        add(TextureSlot::Emissive, [color, Some(other)], &|spot| {
            // The engine multiplies the encoded colour, not the linear one.
            let glow = u16::from(other.at(spot)[0]);
            let [red, green, blue, _] = color_at(spot).map(|value| ((u16::from(value) * glow + 127) / 255) as u8);
            [red, green, blue, u8::MAX]
        })?;
        add(TextureSlot::MetallicRoughness, [Some(other), None], &|spot| {
            [u8::MAX, u8::MAX - (f32::from(other.at(spot)[1]) * FULL_SHINE) as u8, 0, u8::MAX]
        })?;
    }
    Ok(maps)
}
