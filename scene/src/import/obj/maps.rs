//! MTL maps become textures. Those that glTF stores differently are baked into new images.

use std::collections::HashMap;
use std::path::Path;

use glam::Vec2;
use rigwork_obj::{Map, MapChannel, MapKind, Material as MtlMaterial};

use super::library::without_comment;
use super::place;
use super::texels::{Reading, is_grey, normal_from_heights};
use crate::image::decode_all;
use crate::import::Context;
use crate::import::baking::bake;
use crate::import::coverage::Coverage;
use crate::{Image, ImageId, Material, ModelBuilder, Result, Stamp, Texture, TextureSlot, Warning, Wrap};

/// The kinds whose pixels are looked at while loading.
const INSPECTED: [MapKind; 5] =
    [MapKind::Bump, MapKind::Dissolve, MapKind::Transparency, MapKind::Roughness, MapKind::Metallic];
const TAKEN_AS_THEY_ARE: [MapKind; 4] = [MapKind::Diffuse, MapKind::Normal, MapKind::Emissive, MapKind::Occlusion];

/// A map whose image was found.
struct Found<'a> {
    map: &'a Map,
    image: Image,
}

/// What an image of the model was made from.
#[derive(PartialEq, Eq, Hash)]
enum MadeFrom {
    AsItIs(Stamp),
    Baked(TextureSlot, [Option<(Stamp, MapKind, Reading)>; 2]),
    WithoutAlpha(ImageId),
}

pub(super) struct Maps<'a, 'c> {
    pub builder: &'a mut ModelBuilder,
    pub context: &'a mut Context<'c>,
    images: HashMap<MadeFrom, ImageId>,
    coverages: HashMap<ImageId, Coverage>,
}

impl<'a, 'c> Maps<'a, 'c> {
    pub fn new(builder: &'a mut ModelBuilder, context: &'a mut Context<'c>) -> Self {
        Self { builder, context, images: HashMap::new(), coverages: HashMap::new() }
    }

    /// Decodes together, and so on every core, the images that would otherwise be decoded one by one.
    pub fn decode_ahead<'m>(&mut self, materials: impl Iterator<Item = (&'m MtlMaterial, &'m Path)>) -> Result<()> {
        let mut images = Vec::new();
        for (source, library) in materials {
            for map in INSPECTED.into_iter().filter_map(|kind| source.map(kind)) {
                images.extend(self.load(map, library)?);
            }
            // A colour map is looked at only for its alpha.
            if let Some(map) = source.map(MapKind::Diffuse) {
                images.extend(self.load(map, library)?.filter(Image::may_have_alpha));
            }
        }
        decode_all(&images);
        Ok(())
    }

    /// Gives the kinds of map that were put to use.
    pub fn fill_slots(
        &mut self,
        source: &MtlMaterial,
        library: &Path,
        material: &mut Material,
    ) -> Result<Vec<MapKind>> {
        // A map that has no slot is only checked for being there.
        let mut found = Vec::new();
        for map in
            source.maps.iter().filter(|map| !INSPECTED.contains(&map.kind) && !TAKEN_AS_THEY_ARE.contains(&map.kind))
        {
            let reference = self.reference(map, library);
            self.context.warn_if_missing(&self.folders(library), &reference, locate(map, library));
        }

        // Load the others. One whose pixels are needed must decode.
        for map in TAKEN_AS_THEY_ARE.iter().chain(&INSPECTED).filter_map(|&kind| source.map(kind)) {
            let needs_pixels = INSPECTED.contains(&map.kind) || !Reading::of(map).keeps_values();
            let Some(image) = self.load(map, library)? else { continue };
            match needs_pixels.then(|| image.pixels().err()).flatten() {
                Some(error) => self.context.warn(locate(map, library)(Image::warning(&image.name, &error))),
                None => found.push(Found { map, image }),
            }
        }

        // Fill each slot from its maps.
        let of = |kind| found.iter().find(|found| found.map.kind == kind);
        let normal = of(MapKind::Normal).map(|found| self.as_it_is(found));
        let opacity = of(MapKind::Dissolve).or(of(MapKind::Transparency));
        let textures = [
            (TextureSlot::BaseColor, self.base_color(of(MapKind::Diffuse), opacity)?),
            (TextureSlot::MetallicRoughness, self.metallic_roughness(of(MapKind::Roughness), of(MapKind::Metallic))?),
            (TextureSlot::Normal, if normal.is_some() { normal } else { self.bump(of(MapKind::Bump))? }),
            (TextureSlot::Occlusion, self.color(TextureSlot::Occlusion, of(MapKind::Occlusion))?),
            (TextureSlot::Emissive, self.color(TextureSlot::Emissive, of(MapKind::Emissive))?),
        ];
        for (slot, texture) in textures {
            *material.texture_mut(slot) = texture;
        }
        Ok(found.iter().map(|found| found.map.kind).collect())
    }

    /// What an image's alpha holds.
    pub fn coverage(&mut self, id: ImageId) -> Coverage {
        let image = &self.builder.assets.images[id.index()];
        *self.coverages.entry(id).or_insert_with(|| Coverage::of_image(image))
    }

    /// An opaque copy of an image that is known to decode.
    pub fn without_alpha(&mut self, id: ImageId) -> Result<ImageId> {
        if let Some(&known) = self.images.get(&MadeFrom::WithoutAlpha(id)) {
            return Ok(known);
        }
        let image = &self.builder.assets.images[id.index()];
        let pixels = image.pixels()?;
        let opaque = bake(self.context, format!("{} (opaque)", image.name), [pixels], |spot| {
            let [red, green, blue, _] = spot.in_image(pixels);
            [red, green, blue, u8::MAX]
        })?;
        let opaque = self.builder.add_image(opaque);
        self.images.insert(MadeFrom::WithoutAlpha(id), opaque);
        Ok(opaque)
    }

    /// Paths start from the library, though some exporters start from the model.
    fn folders<'p>(&self, library: &'p Path) -> [&'p Path; 2]
    where
        'c: 'p,
    {
        [library.parent().unwrap_or(Path::new("")), self.context.folder()]
    }

    /// What follows a `#` is a comment, unless a file has that whole name.
    fn reference(&self, map: &Map, library: &Path) -> String {
        let whole = map.path.to_text();
        let shorter = without_comment(&whole);
        let is_whole = shorter.len() == whole.len() || self.context.find_in(&self.folders(library), &whole).is_ok();
        if is_whole { whole.into_owned() } else { shorter.to_owned() }
    }

    fn load(&mut self, map: &Map, library: &Path) -> Result<Option<Image>> {
        let reference = self.reference(map, library);
        let image = self.context.image_from_file(&self.folders(library), &reference, locate(map, library));
        image.map_err(|error| error.in_file(library.display()).at(place(map.path.line())))
    }

    fn as_it_is(&mut self, found: &Found<'_>) -> Texture {
        let made_from = MadeFrom::AsItIs(found.image.stamp());
        texture(found.map, *self.images.entry(made_from).or_insert_with(|| self.builder.add_image(found.image.clone())))
    }

    /// Runs `make` once for each distinct pair of sources. The first source's options place the texture.
    fn baked(
        &mut self,
        slot: TextureSlot,
        sources: [Option<&Found<'_>>; 2],
        make: impl FnOnce(&Context<'_>, String) -> Result<Image>,
    ) -> Result<Option<Texture>> {
        let Some(first) = sources[0].or(sources[1]) else { return Ok(None) };
        let made_from = MadeFrom::Baked(
            slot,
            sources.map(|found| found.map(|it| (it.image.stamp(), it.map.kind, Reading::of(it.map)))),
        );
        let image = match self.images.get(&made_from) {
            Some(&image) => image,
            None => {
                let image = make(self.context, format!("{} ({})", first.image.name, slot.name()))?;

                // `make` may have given back a source unchanged.
                let known = self.images.get(&MadeFrom::AsItIs(image.stamp())).copied();
                let stamp = image.stamp();
                let id = known.unwrap_or_else(|| self.builder.add_image(image));
                self.images.extend([(made_from, id), (MadeFrom::AsItIs(stamp), id)]);
                id
            }
        };
        Ok(Some(texture(first.map, image)))
    }

    fn color(&mut self, slot: TextureSlot, color: Option<&Found<'_>>) -> Result<Option<Texture>> {
        let Some(color) = color else { return Ok(None) };
        let reading = Reading::of(color.map);
        if reading.keeps_values() {
            return Ok(Some(self.as_it_is(color)));
        }
        self.baked(slot, [Some(color), None], |context, name| {
            let pixels = color.image.pixels()?;
            bake(context, name, [pixels], |spot| reading.color(spot.in_image(pixels)))
        })
    }

    fn base_color(&mut self, color: Option<&Found<'_>>, opacity: Option<&Found<'_>>) -> Result<Option<Texture>> {
        let Some(opacity) = opacity else { return self.color(TextureSlot::BaseColor, color) };
        self.baked(TextureSlot::BaseColor, [color, Some(opacity)], |context, name| {
            let mask = opacity.image.pixels()?;
            // Naming one image twice means its own alpha, even where that is opaque throughout.
            let is_own_alpha = color.is_some_and(|color| color.image.stamp() == opacity.image.stamp());
            let has_alpha = || mask.rgba().as_chunks::<4>().0.iter().any(|pixel| pixel[3] < u8::MAX);
            let mut reading = Reading::of(opacity.map);
            reading.channel = reading.channel.or_else(|| (is_own_alpha || has_alpha()).then_some(MapChannel::Matte));
            let reads_alpha = reading.channel == Some(MapChannel::Matte);
            let keeps_values = color.into_iter().chain([opacity]).all(|found| Reading::of(found.map).keeps_values());
            if is_own_alpha && reads_alpha && keeps_values {
                return Ok(opacity.image.clone());
            }
            // White in `map_Tr` is clear, as `Tr 1` is. An alpha channel is opacity whichever statement names it.
            let is_inverted = opacity.map.kind == MapKind::Transparency && !reads_alpha && !context.options.invert_tr;
            let color = color.and_then(|color| Some((color.image.pixels().ok()?, Reading::of(color.map))));
            bake(context, name, color.map(|(pixels, _)| pixels).into_iter().chain([mask]), |spot| {
                let [red, green, blue, _] =
                    color.map_or([u8::MAX; 4], |(pixels, reading)| reading.color(spot.in_image(pixels)));
                let value = reading.value(spot.in_image(mask));
                [red, green, blue, if is_inverted { u8::MAX - value } else { value }]
            })
        })
    }

    fn metallic_roughness(
        &mut self,
        roughness: Option<&Found<'_>>,
        metallic: Option<&Found<'_>>,
    ) -> Result<Option<Texture>> {
        self.baked(TextureSlot::MetallicRoughness, [roughness, metallic], |context, name| {
            let sources =
                [roughness, metallic].map(|found| Some((found?.image.pixels().ok()?, Reading::of(found?.map))));
            bake(context, name, sources.into_iter().flatten().map(|(pixels, _)| pixels), |spot| {
                let [green, blue] =
                    sources.map(|it| it.map_or(u8::MAX, |(image, reading)| reading.value(spot.in_image(image))));
                [u8::MAX, green, blue, u8::MAX]
            })
        })
    }

    fn bump(&mut self, bump: Option<&Found<'_>>) -> Result<Option<Texture>> {
        let Some(bump) = bump else { return Ok(None) };
        self.baked(TextureSlot::Normal, [Some(bump), None], |context, name| {
            let pixels = bump.image.pixels()?;
            if !is_grey(pixels) {
                return Ok(bump.image.clone());
            }
            bake(context, name, [pixels], |spot| normal_from_heights(pixels, bump.map.channel, spot))
        })
    }
}

fn locate(map: &Map, library: &Path) -> impl FnOnce(Warning) -> Warning {
    move |warning| warning.in_file(library.display()).at(place(map.path.line()))
}

fn texture(map: &Map, image: ImageId) -> Texture {
    let mut texture = Texture::new(image);
    let [scale_u, scale_v, _] = map.scale;
    let [offset_u, offset_v, _] = map.offset;
    // The options act on V before it is flipped.
    let offset = Vec2::new(offset_u, 1.0 - scale_v - offset_v);
    if offset.is_finite() {
        texture.transform.scale = Vec2::new(scale_u, scale_v);
        texture.transform.offset = offset;
    }
    if map.clamp {
        texture.sampler.wrap_u = Wrap::ClampToEdge;
        texture.sampler.wrap_v = Wrap::ClampToEdge;
    }
    texture
}
