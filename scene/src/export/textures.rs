//! Samplers, textures, and the references that materials make to them.
//!
//! The textures and samplers of the model's file come first, as they were written, and a material that still has one of
//! them refers to it. One that was made or changed since goes after them.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use glam::Vec2;
use rigwork_json::ObjectWriter;

use super::Document;
use super::extras::Additions;
use super::images::WrittenImage;
use super::table::{Table, object, unless};
use crate::extras::Label;
use crate::model::source::{SourceImage, SourceSampler, SourceTexture};
use crate::{Extras, Filter, ImageId, Result, Sampler, Texture, UvTransform, Wrap};

// OpenGL's numbers, which glTF uses.
const NEAREST: u32 = 9728;
const NEAREST_MIPMAP_NEAREST: u32 = 9984;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

#[derive(Default)]
pub(super) struct Textures {
    samplers: Table,
    textures: Table,
    /// Where each of the file's textures went.
    by_source_index: Vec<Option<usize>>,
    written_samplers: HashMap<String, usize>,
    written_textures: HashMap<String, usize>,
}

impl Textures {
    pub fn write(&self, root: &mut ObjectWriter<'_>) {
        self.textures.write(root, "textures");
        self.samplers.write(root, "samplers");
    }

    fn add_sampler(&mut self, sampler: Sampler) -> usize {
        let entry = object(|entry| write_sampler(entry, sampler, [true; 2]));
        *self.written_samplers.entry(entry).or_insert_with_key(|entry| self.samplers.push(entry.clone()))
    }
}

fn write_sampler(entry: &mut ObjectWriter<'_>, sampler: Sampler, [states_mag, states_min]: [bool; 2]) {
    let filter = |filter: Filter| u32::from(filter == Filter::Linear);
    let wrap = |wrap: Wrap| match wrap {
        Wrap::Repeat => None,
        Wrap::MirroredRepeat => Some(MIRRORED_REPEAT),
        Wrap::ClampToEdge => Some(CLAMP_TO_EDGE),
    };
    // Linear within a level is one more than nearest, and linear between levels is two more.
    let minification =
        sampler.mip_filter.map_or(NEAREST, |mip| NEAREST_MIPMAP_NEAREST + 2 * filter(mip)) + filter(sampler.min_filter);
    entry.optional("magFilter", states_mag.then_some(NEAREST + filter(sampler.mag_filter)));
    entry.optional("minFilter", states_min.then_some(minification));
    entry.optional("wrapS", wrap(sampler.wrap_u)).optional("wrapT", wrap(sampler.wrap_v));
}

impl<'a> Document<'a> {
    /// Writes the file's textures, samplers and images, and the images that `shown` need. What an edit has put out of
    /// use is left out, unless an extension may still name it.
    pub fn add_textures(&mut self, shown: &[&Texture]) -> Result<()> {
        let source = self.source;

        // A texture stays if a material shows it, if none ever did, or if an extension may name it.
        let mut is_kept: Vec<bool> =
            source.textures.iter().map(|texture| source.has_foreign_indices || !texture.was_used).collect();
        for (index, _) in shown.iter().filter_map(|texture| self.source_of(texture)) {
            is_kept[index] = true;
        }

        // Likewise an image, by the textures that have it.
        let mut is_wanted = vec![true; source.images.len()];
        for &image in source.textures.iter().flat_map(|texture| &texture.images) {
            is_wanted[image] = source.has_foreign_indices;
        }
        for (texture, _) in source.textures.iter().zip(&is_kept).filter(|&(_, &is_kept)| is_kept) {
            for image in self.current_images(texture) {
                is_wanted[image] = true;
            }
        }
        self.add_images(&shown.iter().map(|texture| texture.image).collect::<BTreeSet<ImageId>>(), &is_wanted)?;

        // Write the file's samplers, and then the textures that stay.
        for (index, SourceSampler { label, sampler, states_mag_filter, states_min_filter }) in
            source.samplers.iter().enumerate()
        {
            let entry = object(|entry| {
                write_sampler(entry, *sampler, [*states_mag_filter, *states_min_filter]);
                self.write_label(entry, label, format_args!("/samplers/{index}"));
            });
            self.textures.samplers.push(entry.clone());
            self.textures.written_samplers.entry(entry).or_insert(index);
        }
        for (index, texture) in source.textures.iter().enumerate() {
            let written = is_kept[index].then(|| {
                let images =
                    self.current_images(texture).into_iter().filter_map(|image| self.images.by_source_index[image]);
                let entry = self.texture_entry(
                    images.collect(),
                    texture.sampler,
                    &texture.label,
                    format_args!("/textures/{index}"),
                );
                self.textures.textures.push(entry)
            });
            self.textures.by_source_index.push(written);
        }
        Ok(())
    }

    /// The file's texture that `texture` was loaded from, with its index, unless its image or sampler has changed.
    fn source_of(&self, texture: &Texture) -> Option<(usize, &'a SourceTexture)> {
        let index = texture.source_index? as usize;
        let source = self.source.textures.get(index)?;
        let loaded = source.loaded.as_ref()?;
        ((loaded.image, loaded.sampler) == (texture.image, texture.sampler)).then_some((index, source))
    }

    /// A texture's images, by the file's indices. Once the one that is drawn has been replaced, the others are stale.
    fn current_images(&self, texture: &SourceTexture) -> Vec<usize> {
        let is_replaced = |&index: &usize| match self.source.images[index] {
            SourceImage::Loaded(id, stamp) => {
                texture.loaded.as_ref().is_some_and(|loaded| loaded.image == id)
                    && self.model.assets().images()[id.index()].stamp() != stamp
            }
            _ => false,
        };
        texture.images.iter().copied().find(is_replaced).map_or_else(|| texture.images.clone(), |image| vec![image])
    }

    /// Each image goes where its format belongs, unless an earlier one is there.
    fn texture_entry(
        &mut self,
        mut images: Vec<WrittenImage>,
        sampler: Option<usize>,
        label: &Label,
        place: impl Display,
    ) -> String {
        images.sort_by_key(|image| image.extension());
        images.dedup_by_key(|image| image.extension());
        object(|entry| {
            let mut additions = Additions::default();
            for image in &images {
                match image.extension() {
                    Some(name) => additions.extension(name, |extension| extension.member("source", image.index).end()),
                    None => entry.member("source", image.index).end(),
                }
            }
            // A plain image would be first.
            if let Some(without_fallback) = images.first().and_then(|image| image.extension()) {
                self.extensions.need(without_fallback);
            }
            entry.optional("sampler", sampler).optional("name", unless(label.name.as_str(), ""));
            self.write_extras(entry, &label.extras, place, additions);
        })
    }

    /// The index of the glTF texture for `texture`; `None` when its image was left out.
    pub fn add_texture(&mut self, texture: &Texture) -> Option<usize> {
        let image = (*self.images.by_id.get(&texture.image)?)?;
        if let Some((index, _)) = self.source_of(texture) {
            return self.textures.by_source_index[index];
        }
        let sampler = self.textures.add_sampler(texture.sampler);
        let label = Label { name: String::new(), extras: texture.extras.clone() };
        let entry = self.texture_entry(vec![image], Some(sampler), &label, texture.image);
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
        // A texture's extras are those of the reference to it, if that had any.
        let is_of_reference = self.source_of(texture).is_some_and(|(_, source)| source.label.extras != texture.extras);
        let extras = if is_of_reference { &texture.extras } else { &Extras::default() };
        parent.object(key, |reference| {
            reference.member("index", index).optional("texCoord", unless(self.uv_set(texture.uv_set.into()), 0));
            if let Some((name, factor)) = factor {
                reference.optional(name, unless(factor, 1.0));
            }
            self.write_extras(reference, extras, path, additions);
        });
    }
}
