//! Images, samplers, textures, and the references that materials make to them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use glam::Vec2;
use rigwork_json::ObjectWriter;

use super::buffer::Usage;
use super::document::{Document, Table, object, unless};
use super::extras::Additions;
use crate::{
    Error, ErrorKind, Extras, Filter, Image, ImageFormat, ImageId, Pixels, Result, Sampler, Stamp, Texture,
    UvTransform, WarningKind, Wrap,
};

#[derive(Default)]
pub(super) struct Textures {
    images: Table,
    samplers: Table,
    textures: Table,
    /// Each image's index and format; `None` for one that cannot be written.
    written_images: HashMap<ImageId, Option<(usize, ImageFormat)>>,
    written_views: HashMap<Stamp, (usize, ImageFormat)>,
    written_samplers: HashMap<Sampler, usize>,
    written_textures: HashMap<String, usize>,
}

impl Textures {
    pub fn write(&self, root: &mut ObjectWriter<'_>) {
        self.textures.write(root, "textures");
        self.samplers.write(root, "samplers");
        self.images.write(root, "images");
    }

    fn add_sampler(&mut self, sampler: Sampler) -> usize {
        let filter = |filter: Filter| u32::from(filter == Filter::Linear);
        let wrap = |wrap: Wrap| match wrap {
            Wrap::Repeat => None,
            Wrap::MirroredRepeat => Some(33648),
            Wrap::ClampToEdge => Some(33071),
        };
        // OpenGL numbers its filters in this order: nearest, linear, and then the four that use mip levels.
        let minification = sampler.mip_filter.map_or(9728, |mip| 9984 + 2 * filter(mip)) + filter(sampler.min_filter);
        *self.written_samplers.entry(sampler).or_insert_with(|| {
            self.samplers.push(object(|entry| {
                entry.member("magFilter", 9728 + filter(sampler.mag_filter)).member("minFilter", minification);
                entry.optional("wrapS", wrap(sampler.wrap_u)).optional("wrapT", wrap(sampler.wrap_v));
            }))
        })
    }
}

impl Document<'_> {
    /// Writes the images that `textures` show, in the model's order.
    pub fn add_images<'t>(&mut self, textures: impl Iterator<Item = &'t Texture>) -> Result<()> {
        let mut shown: Vec<ImageId> = textures.map(|texture| texture.image).collect();
        shown.sort_unstable();
        shown.dedup();
        for id in shown {
            let written = match self.add_image(id) {
                Err(error) if error.kind() == ErrorKind::Disposed => return Err(error.at(id)),
                Err(error) => {
                    self.warn(WarningKind::BadImage, id, format!("it was left out: {}", error.message()));
                    None
                }
                Ok(written) => Some(written),
            };
            self.textures.written_images.insert(id, written);
        }
        Ok(())
    }

    fn add_image(&mut self, id: ImageId) -> Result<(usize, ImageFormat)> {
        let image = &self.model.assets().images()[id.index()];
        let (view, format) = match self.textures.written_views.get(&image.stamp()) {
            Some(&written) => written,
            None => {
                allowed_encoding(image).map(|(format, bytes)| (self.buffer.add_view(&bytes, Usage::Other), format))?
            }
        };
        self.textures.written_views.insert(image.stamp(), (view, format));
        let entry = object(|entry| {
            entry.optional("name", unless(image.name.as_str(), ""));
            entry.member("bufferView", view).member("mimeType", format.media_type());
            self.write_extras(entry, &image.extras, id, Additions::default());
        });
        Ok((self.textures.images.push(entry), format))
    }

    /// The index of the glTF texture for `texture`; `None` when its image was left out.
    pub fn add_texture(&mut self, texture: &Texture) -> Option<usize> {
        let (image, format) = (*self.textures.written_images.get(&texture.image)?)?;
        let extension = match format {
            ImageFormat::WebP => Some("EXT_texture_webp"),
            ImageFormat::Ktx2 => Some("KHR_texture_basisu"),
            _ => None,
        };
        let entry = object(|entry| {
            let mut additions = Additions::default();
            match extension {
                Some(name) => additions.extension(name, |extension| extension.member("source", image).end()),
                None => entry.member("source", image).end(),
            }
            self.extensions.required.extend(extension);
            entry.member("sampler", self.textures.add_sampler(texture.sampler));
            self.write_extras(entry, &texture.extras, texture.image, additions);
        });
        let Textures { written_textures, textures, .. } = &mut self.textures;
        Some(*written_textures.entry(entry).or_insert_with_key(|entry| textures.push(entry.clone())))
    }

    /// The UV set that is written for `given`. All those past the last that any mesh has are alike.
    pub fn uv_set(&self, given: u64) -> usize {
        given.min(self.uv_set_count as u64) as usize
    }

    /// Writes the reference to `texture` as member `key` of the object at `path`, with `factor` beside it.
    pub fn write_texture(
        &mut self,
        (parent, path): (&mut ObjectWriter<'_>, impl Display),
        key: &str,
        texture: Option<&Texture>,
        factor: Option<(&str, f32)>,
    ) {
        let Some((texture, index)) = texture.and_then(|texture| Some((texture, self.add_texture(texture)?))) else {
            return;
        };
        let mut additions = Additions::default();
        let UvTransform { offset, rotation, scale } = texture.transform;
        if texture.transform != UvTransform::IDENTITY || self.is_animated(format_args!("{path}/{key}/extensions")) {
            additions.extension("KHR_texture_transform", |transform| {
                transform.optional("offset", unless(offset, Vec2::ZERO).map(|by| by.to_array()));
                transform.optional("rotation", unless(rotation, 0.0));
                transform.optional("scale", unless(scale, Vec2::ONE).map(|by| by.to_array()));
            });
        }
        parent.object(key, |reference| {
            reference.member("index", index).optional("texCoord", unless(self.uv_set(texture.uv_set.into()), 0));
            factor.into_iter().for_each(|(name, factor)| reference.optional(name, unless(factor, 1.0)).end());
            self.write_extras(reference, &Extras::default(), path, additions);
        });
    }
}

/// The image's own bytes where glTF allows them, and otherwise PNG.
fn allowed_encoding(image: &Image) -> Result<(ImageFormat, Cow<'_, [u8]>)> {
    let is_whole_blocks = image.width().is_multiple_of(4) && image.height().is_multiple_of(4);
    match image.encoded() {
        Some((format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP), bytes)) => {
            Ok((format, bytes.into()))
        }
        Some((format, bytes)) if image.is_basis() && is_whole_blocks => Ok((format, bytes.into())),
        _ => {
            let unwritable = |error: png::EncodingError| Error::invalid(error.to_string());
            Ok((ImageFormat::Png, encode_png(image.pixels()?).map_err(unwritable)?.into()))
        }
    }
}

fn encode_png(pixels: &Pixels) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.rgba())?;
    writer.finish()?;
    Ok(bytes)
}
