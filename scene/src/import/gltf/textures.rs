//! Textures, and the images that they use. An image that no material shows is only kept for export.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec2;
use rigwork_glb::{self as glb, BufferViewIndex, ImageIndex, TextureIndex};

use super::{Importer, extras, extras_except, glb_error, json_tree, label, text};
use crate::extras::Label;
use crate::model::source::{SourceImage, SourceSampler, SourceTexture};
use crate::{ErrorKind, Filter, Image, ImageId, Result, Sampler, Texture, UvTransform, Warning, WarningKind, Wrap};

pub(super) const DDS_EXTENSION: &str = "MSFT_texture_dds";

/// What has been read so far. `None` stands for what could not be, and has been warned of.
#[derive(Default)]
pub(super) struct Textures {
    textures: HashMap<TextureIndex, Option<Texture>>,
    images: HashMap<ImageIndex, Option<ImageId>>,
    views: HashMap<BufferViewIndex, Option<Image>>,
}

impl Textures {
    /// The texture as one material slot uses it.
    pub fn in_slot(&mut self, importer: &mut Importer<'_, '_>, info: &glb::TextureInfo<'_>) -> Result<Option<Texture>> {
        let Some(index) = info.index else { return Ok(None) };
        let Some(mut texture) = self.texture(importer, index)? else { return Ok(None) };
        texture.uv_set = info.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(info.tex_coord);
        if let Some(&glb::TextureTransform { offset, rotation, scale, .. }) = info.transform.as_ref() {
            texture.transform = UvTransform { offset: Vec2::from(offset), rotation, scale: Vec2::from(scale) };
        }
        if !info.extra.is_empty() {
            texture.extras = extras(&info.extra);
        }
        Ok(Some(texture))
    }

    pub fn texture(&mut self, importer: &mut Importer<'_, '_>, index: TextureIndex) -> Result<Option<Texture>> {
        if let Some(known) = self.textures.get(&index) {
            return Ok(known.clone());
        }
        let document = importer.document;
        let described = &document[index];
        let texture = self.best_image(importer, index)?.map(|image| {
            let mut texture = Texture::new(image);
            texture.sampler = described.sampler.map(|index| sampler(&document[index])).unwrap_or_default();
            texture.extras = extras_except(&described.extra, Some(DDS_EXTENSION));
            texture.source_index = Some(index.get() as u32);
            texture
        });
        self.textures.insert(index, texture.clone());
        Ok(texture)
    }

    /// An extension's image wins where its codec is there. With no fallback it is tried anyway, for the warning.
    fn best_image(&mut self, importer: &mut Importer<'_, '_>, index: TextureIndex) -> Result<Option<ImageId>> {
        let &glb::Texture { source, basisu_source, webp_source, .. } = &importer.document[index];
        let candidates = [
            basisu_source.filter(|_| cfg!(feature = "basisu") || source.is_none()),
            webp_source.filter(|_| cfg!(feature = "webp") || source.is_none()),
            source,
            // It would be decoded like any other, and exported as PNG, so the fallback is the better image.
            dds_source(importer.document, index),
        ];
        if candidates == [None; 4] {
            importer.warn(WarningKind::BadImage, format_args!("/textures/{index}"), "a texture has no image");
        }
        for candidate in candidates.into_iter().flatten() {
            if let Some(image) = self.image(importer, candidate)? {
                return Ok(Some(image));
            }
        }
        Ok(None)
    }

    fn image(&mut self, importer: &mut Importer<'_, '_>, index: ImageIndex) -> Result<Option<ImageId>> {
        if let Some(&known) = self.images.get(&index) {
            return Ok(known);
        }
        let document = importer.document;
        let place = format!("/images/{index}");
        let described = &document[index];
        let id = self.read_image(importer, described, &place).map_err(|error| error.at(&place))?.map(|mut image| {
            if described.name.is_some() || described.buffer_view.is_some() {
                image.name = text(&described.name);
            }
            image.extras = extras(&described.extra);
            importer.take_view_label(&mut image.extras, described.buffer_view);
            importer.builder.add_image(image)
        });
        self.images.insert(index, id);
        Ok(id)
    }

    fn read_image(
        &mut self,
        importer: &mut Importer<'_, '_>,
        image: &glb::Image<'_>,
        place: &str,
    ) -> Result<Option<Image>> {
        let context = &mut *importer.context;
        let locate = |warning: Warning| warning.at(place);
        let name = image.name.as_deref().unwrap_or_default();
        if let Some(view) = image.buffer_view {
            if let Some(known) = self.views.get(&view) {
                return Ok(known.clone());
            }
            let bytes = importer.accessors.buffers.view(view).map_err(glb_error)?;
            let mut read = context.image_from_bytes(name, bytes, locate)?;
            if let Some(image) = &mut read {
                image.name.clear();
            }
            self.views.insert(view, read.clone());
            return Ok(read);
        }
        let fault = match &image.uri {
            Some(uri) => match uri.path().ok_or_else(|| uri.data()) {
                Ok(path) => return context.image_from_file(&[context.folder()], &path, locate),
                Err(Ok(bytes)) => return context.image_from_bytes(name, &bytes, locate),
                Err(Err(error)) => error.message().to_owned(),
            },
            None => "an image has neither a uri nor a bufferView".to_owned(),
        };
        importer.warn(WarningKind::BadImage, place, fault);
        Ok(None)
    }
}

impl Textures {
    /// Notes the file's textures, samplers and images as they are, once the materials have taken theirs.
    pub fn keep_source(mut self, importer: &mut Importer<'_, '_>) -> Result<()> {
        let document = importer.document;
        // These served only readers without specular-glossiness, and export needs no such fallback.
        let glossy = document.materials.iter().filter(|material| material.specular_glossiness.is_some());
        let infos =
            glossy.flat_map(|material| [&material.pbr.base_color_texture, &material.pbr.metallic_roughness_texture]);
        let superseded: HashSet<TextureIndex> = infos.flatten().filter_map(|info| info.index).collect();

        for (index, texture) in (0..).map(TextureIndex::new).zip(&document.textures) {
            let images = [texture.source, texture.basisu_source, texture.webp_source, dds_source(document, index)];
            let loaded = self.textures.remove(&index);
            importer.source.textures.push(SourceTexture {
                label: Label { name: text(&texture.name), extras: extras_except(&texture.extra, Some(DDS_EXTENSION)) },
                sampler: texture.sampler.map(glb::SamplerIndex::get),
                images: images.into_iter().flatten().map(ImageIndex::get).collect(),
                was_used: loaded.is_some() || superseded.contains(&index),
                loaded: loaded.flatten(),
            });
        }
        for described in &document.samplers {
            importer.source.samplers.push(SourceSampler {
                label: label(&described.name, &described.extra),
                sampler: sampler(described),
                states_mag_filter: described.mag_filter.is_some(),
                states_min_filter: described.min_filter.is_some(),
            });
        }
        for (index, image) in (0..).map(ImageIndex::new).zip(&document.images) {
            let kept = match self.images.get(&index) {
                Some(&Some(id)) => SourceImage::Loaded(id, importer.builder.assets.images[id.index()].stamp()),
                Some(None) => SourceImage::Broken,
                None => undrawn_image(importer, image).map_err(|error| error.at(format_args!("/images/{index}")))?,
            };
            importer.source.images.push(kept);
        }
        Ok(())
    }
}

/// The bytes of an image that no material shows. Only a limit is an error.
fn undrawn_image(importer: &mut Importer<'_, '_>, image: &glb::Image<'_>) -> Result<SourceImage> {
    let context = &*importer.context;
    let copy = |bytes: &[u8]| context.spend(bytes.len() as u64).map(|()| Arc::<[u8]>::from(bytes));
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => importer.accessors.buffers.view(view).map_err(glb_error).and_then(copy),
        (None, Some(uri)) => match uri.path() {
            Some(path) => context.read_side_file(context.folder(), &path).map(|file| Arc::from(&*file.data)),
            None => uri.data().map_err(glb_error).and_then(|bytes| copy(&bytes)),
        },
        (None, None) => return Ok(SourceImage::Missing),
    };
    match bytes {
        Ok(bytes) if !bytes.is_empty() => {
            let mut label = label(&image.name, &image.extra);
            importer.take_view_label(&mut label.extras, image.buffer_view);
            Ok(SourceImage::Kept { label, bytes, media_type: text(&image.mime_type) })
        }
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        _ => Ok(SourceImage::Missing),
    }
}

fn dds_source(document: &glb::Document<'_>, texture: TextureIndex) -> Option<ImageIndex> {
    let source = json_tree(document[texture].extra.extension(DDS_EXTENSION)?).get("source")?.as_i64()?;
    usize::try_from(source).ok().filter(|&source| source < document.images.len()).map(ImageIndex::new)
}

fn sampler(sampler: &glb::Sampler<'_>) -> Sampler {
    use Filter::{Linear, Nearest};
    let filters = |filter: Option<glb::Filter>| match filter {
        Some(glb::Filter::Nearest) => (Nearest, None),
        Some(glb::Filter::Linear) => (Linear, None),
        Some(glb::Filter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(glb::Filter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(glb::Filter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = |wrap: glb::Wrap| match wrap {
        glb::Wrap::ClampToEdge => Wrap::ClampToEdge,
        glb::Wrap::MirroredRepeat => Wrap::MirroredRepeat,
        _ => Wrap::Repeat,
    };
    let (mag_filter, _) = filters(sampler.mag_filter);
    let (min_filter, mip_filter) = filters(sampler.min_filter);
    Sampler { mag_filter, min_filter, mip_filter, wrap_u: wrap(sampler.wrap_s), wrap_v: wrap(sampler.wrap_t) }
}
