//! Finds the images of FBX textures, embedded or beside the file, and bakes those that glTF stores differently.

use std::collections::HashMap;

use glam::Vec2;

use super::{place, polygons};
use crate::import::Context;
use crate::import::baking::{Spot, bake};
use crate::import::coverage::Coverage;
use crate::import::obj::texels::{is_grey, normal_from_heights, value};
use crate::{Image, ImageId, ModelBuilder, Pixels, Result, Stamp, Texture, UvTransform, Warning, Wrap};

/// A texture whose image was found.
pub(super) struct Found<'a> {
    texture: &'a ufbx::Texture,
    image: Image,
}

/// What an image of the model was made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MadeFrom {
    AsItIs(Stamp),
    ColorAndOpacity(Option<Stamp>, Stamp),
    /// With whether the first is glossiness.
    RoughnessAndMetal([Option<Stamp>; 2], bool),
    NormalsFromHeights(Stamp),
}

pub(super) struct Textures<'a, 'c> {
    builder: &'a mut ModelBuilder,
    context: &'a mut Context<'c>,
    /// A texture names its UV set, and a material has to give an index that holds for every mesh.
    uv_sets: HashMap<&'a str, u32>,
    /// By the name of its file.
    loaded: HashMap<String, Option<Image>>,
    made: HashMap<MadeFrom, ImageId>,
    coverages: HashMap<ImageId, Coverage>,
}

impl<'a, 'c> Textures<'a, 'c> {
    pub fn new(scene: &'a ufbx::Scene, builder: &'a mut ModelBuilder, context: &'a mut Context<'c>) -> Self {
        let mut uv_sets = HashMap::new();
        for (set, index) in scene.meshes.iter().flat_map(|mesh| polygons::uv_sets(mesh).zip(0..)) {
            let lowest = uv_sets.entry(&*set.name).or_insert(index);
            *lowest = index.min(*lowest);
        }
        Self { builder, context, uv_sets, loaded: HashMap::new(), made: HashMap::new(), coverages: HashMap::new() }
    }

    /// Of a layered or procedural texture, it takes the first file.
    pub fn find<'m>(&mut self, map: &'m ufbx::MaterialMap) -> Result<Option<Found<'m>>> {
        let texture = map.texture.as_deref().filter(|_| map.texture_enabled);
        let Some(texture) = texture.and_then(|texture| texture.file_textures.first()) else { return Ok(None) };
        let names = [&*texture.relative_filename, &*texture.absolute_filename];
        let key = if names == [""; 2] { texture.element.element_id.to_string() } else { names.join("\n") };
        if !self.loaded.contains_key(&key) {
            let image = self.load(texture, names)?;
            self.loaded.insert(key.clone(), image);
        }
        Ok(self.loaded[&key].clone().map(|image| Found { texture, image }))
    }

    fn load(&mut self, texture: &ufbx::Texture, [relative, absolute]: [&str; 2]) -> Result<Option<Image>> {
        let locate = |warning: Warning| warning.at(place("texture", &texture.element));
        let stated = if relative.is_empty() { absolute } else { relative };
        let file_name = stated.rsplit(['/', '\\']).next().unwrap_or(stated);
        if !texture.content.is_empty() {
            return self.context.image_from_bytes(file_name, &texture.content, locate);
        }
        if stated.is_empty() {
            return Ok(None);
        }
        // Paths are those of the author's machine. Autodesk's tools unpack images into a folder named for the file.
        let folder = self.context.folder();
        let unpacked = self.context.path.with_extension("fbm");
        let folders = [folder, &unpacked, &folder.join("textures")];
        let mut references = [stated, absolute, file_name].into_iter().filter(|reference| !reference.is_empty());
        let found = references.find(|reference| self.context.find_in(&folders, reference).is_ok());
        self.context.image_from_file(&folders, found.unwrap_or(stated), locate)
    }

    pub fn as_it_is(&mut self, found: &Found<'_>) -> Texture {
        let made = self.made.entry(MadeFrom::AsItIs(found.image.stamp()));
        let image = *made.or_insert_with(|| self.builder.add_image(found.image.clone()));
        self.texture(found.texture, image)
    }

    pub fn base_color(&mut self, color: Option<&Found<'_>>, opacity: Option<&Found<'_>>) -> Result<Option<Texture>> {
        let color_stamp = color.map(|color| color.image.stamp());
        // Naming one image twice means its own alpha.
        let opacity = opacity.filter(|opacity| Some(opacity.image.stamp()) != color_stamp);
        let Some((opacity, mask)) = opacity.and_then(|opacity| Some((opacity, self.pixels(opacity)?))) else {
            return Ok(color.map(|color| self.as_it_is(color)));
        };
        let colors = color.and_then(|color| self.pixels(color));
        let has_alpha = mask.rgba().as_chunks::<4>().0.iter().any(|texel| texel[3] < u8::MAX);
        let made_from = MadeFrom::ColorAndOpacity(color_stamp, opacity.image.stamp());
        self.baked(made_from, color.unwrap_or(opacity), [colors, Some(mask)], |spot| {
            let [red, green, blue, _] = colors.map_or([u8::MAX; 4], |colors| spot.in_image(colors));
            let texel = spot.in_image(mask);
            [red, green, blue, if has_alpha { texel[3] } else { value(texel, None) }]
        })
    }

    pub fn metallic_roughness(
        &mut self,
        roughness: Option<&Found<'_>>,
        is_glossiness: bool,
        metal: Option<&Found<'_>>,
    ) -> Result<Option<Texture>> {
        let Some(first) = roughness.or(metal) else { return Ok(None) };
        let maps = [roughness, metal];
        let sources = maps.map(|found| self.pixels(found?));
        let made_from = MadeFrom::RoughnessAndMetal(maps.map(|found| Some(found?.image.stamp())), is_glossiness);
        self.baked(made_from, first, sources, |spot| {
            let [rough, metal] = sources.map(|pixels| Some(value(spot.in_image(pixels?), None)));
            let rough = rough.map(|stored| if is_glossiness { u8::MAX - stored } else { stored });
            [u8::MAX, rough.unwrap_or(u8::MAX), metal.unwrap_or(u8::MAX), u8::MAX]
        })
    }

    /// Exporters put normal maps and height maps in either slot, so the pixels decide: heights are grey.
    pub fn normal(&mut self, found: &Found<'_>) -> Result<Option<Texture>> {
        let Some(pixels) = self.pixels(found) else { return Ok(None) };
        if !is_grey(pixels) {
            return Ok(Some(self.as_it_is(found)));
        }
        let made_from = MadeFrom::NormalsFromHeights(found.image.stamp());
        self.baked(made_from, found, [Some(pixels), None], |spot| normal_from_heights(pixels, None, spot))
    }

    pub fn coverage(&mut self, texture: &Texture) -> Coverage {
        let image = &self.builder.assets.images[texture.image.index()];
        *self.coverages.entry(texture.image).or_insert_with(|| Coverage::of_image(image))
    }

    fn pixels<'f>(&mut self, found: &'f Found<'_>) -> Option<&'f Pixels> {
        let warn = |error| {
            self.context.warn(Image::warning(&found.image.name, &error).at(place("texture", &found.texture.element)));
        };
        found.image.pixels().map_err(warn).ok()
    }

    /// Bakes once for each way of making it. `first` names the image and places the texture.
    fn baked(
        &mut self,
        made_from: MadeFrom,
        first: &Found<'_>,
        sources: [Option<&Pixels>; 2],
        pixel: impl Fn(Spot) -> [u8; 4],
    ) -> Result<Option<Texture>> {
        if !self.made.contains_key(&made_from) {
            let name = format!("{} (baked)", first.image.name);
            let image = bake(self.context, name, sources.into_iter().flatten(), pixel)?;
            self.made.insert(made_from, self.builder.add_image(image));
        }
        Ok(Some(self.texture(first.texture, self.made[&made_from])))
    }

    fn texture(&self, source: &ufbx::Texture, image: ImageId) -> Texture {
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::ClampToEdge } else { Wrap::Repeat };
        let mut texture = Texture::new(image);
        texture.uv_set = self.uv_sets.get(&*source.uv_set).copied().unwrap_or(0);
        texture.sampler.wrap_u = wrap(source.wrap_u);
        texture.sampler.wrap_v = wrap(source.wrap_v);
        if source.has_uv_transform {
            texture.transform = uv_transform(&source.uv_transform).unwrap_or_default();
        }
        texture
    }
}

/// FBX's transform acts on UVs whose V runs upward, so it is put between two flips.
fn uv_transform(source: &ufbx::Transform) -> Option<UvTransform> {
    let scale = Vec2::new(source.scale.x as f32, source.scale.y as f32);
    let rotation = (2.0 * source.rotation.z.atan2(source.rotation.w)) as f32;
    let shift = Vec2::new(source.translation.x as f32, source.translation.y as f32);
    // Our origin is FBX's (0, 1).
    let origin = Vec2::from_angle(rotation).rotate(Vec2::new(0.0, scale.y)) + shift;
    let offset = Vec2::new(origin.x, 1.0 - origin.y);
    (offset.is_finite() && scale.is_finite()).then_some(UvTransform { offset, rotation, scale })
}
