//! Images: first those of the model's file, in its order, and then the others that materials show.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::Document;
use super::table::{Table, object};
use crate::extras::Label;
use crate::image::encode::encode_png;
use crate::model::source::SourceImage;
use crate::{ErrorKind, Image, ImageFormat, ImageId, Pixels, Result, Stamp, WarningKind};

/// An image in the output.
#[derive(Clone, Copy)]
pub(super) struct WrittenImage {
    pub index: usize,
    /// `None` for one that Rigwork does not know.
    pub format: Option<ImageFormat>,
}

impl WrittenImage {
    /// The extension through which a texture must name it.
    pub fn extension(self) -> Option<&'static str> {
        match self.format? {
            ImageFormat::WebP => Some("EXT_texture_webp"),
            ImageFormat::Ktx2 => Some("KHR_texture_basisu"),
            ImageFormat::Dds => Some("MSFT_texture_dds"),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Images {
    pub table: Table,
    /// `None` for one that cannot be written.
    pub by_id: HashMap<ImageId, Option<WrittenImage>>,
    pub by_source_index: Vec<Option<WrittenImage>>,
    views: HashMap<Stamp, (usize, ImageFormat)>,
}

impl Document<'_> {
    /// Writes the `shown` images, and those of the file for which `is_wanted` holds.
    pub fn add_images(&mut self, shown: &BTreeSet<ImageId>, is_wanted: &[bool]) -> Result<()> {
        let source = self.source;
        for (index, image) in source.images.iter().enumerate() {
            let place = format_args!("/images/{index}");
            let written = match image {
                SourceImage::Loaded(id, _) if is_wanted[index] || shown.contains(id) => self.add_image(*id)?,
                _ if !is_wanted[index] => None,
                SourceImage::Kept { label, bytes, media_type } => {
                    let view_label = self.view_label_text(&label.extras, place);
                    let view = self.buffer.add_view(bytes.to_vec(), view_label);
                    Some(self.push_image(label, view, ImageFormat::detect(bytes), media_type))
                }
                SourceImage::Missing => {
                    self.warn(
                        WarningKind::MissingFile,
                        place,
                        "an image that nothing shows cannot be read, and was left out",
                    );
                    None
                }
                _ => None,
            };
            if written.is_none() && source.has_foreign_indices {
                // The later ones must keep their indices.
                let view = self.buffer.add_view(encode_png(&Pixels::new(1, 1, vec![u8::MAX; 4])?)?, String::new());
                self.push_image(&Label::default(), view, Some(ImageFormat::Png), "");
            }
            self.images.by_source_index.push(written);
        }
        for &id in shown {
            if !self.images.by_id.contains_key(&id) {
                self.add_image(id)?;
            }
        }
        Ok(())
    }

    fn add_image(&mut self, id: ImageId) -> Result<Option<WrittenImage>> {
        let image = &self.model.assets().images()[id.index()];
        let view = match self.images.views.get(&image.stamp()) {
            Some(&view) => Ok(view),
            None => allowed_encoding(image).map(|(format, bytes)| {
                let view_label = self.view_label_text(&image.extras, id);
                (self.buffer.add_view(bytes.into_owned(), view_label), format)
            }),
        };
        let written = match view {
            Err(error) if error.kind() == ErrorKind::Disposed => return Err(error.at(id)),
            Err(error) => {
                self.warn(WarningKind::BadImage, id, format!("it was left out: {}", error.message()));
                None
            }
            Ok((view, format)) => {
                self.images.views.insert(image.stamp(), (view, format));
                let label = Label { name: image.name.clone(), extras: image.extras.clone() };
                Some(self.push_image(&label, view, Some(format), ""))
            }
        };
        self.images.by_id.insert(id, written);
        Ok(written)
    }

    /// `stated_type` is what the file called it, which serves when its format is unknown.
    fn push_image(
        &mut self,
        label: &Label,
        view: usize,
        format: Option<ImageFormat>,
        stated_type: &str,
    ) -> WrittenImage {
        let unknown = if stated_type.is_empty() { "application/octet-stream" } else { stated_type };
        let entry = object(|entry| {
            entry.member("bufferView", view).member("mimeType", format.map_or(unknown, |format| format.media_type()));
            self.write_label(entry, label, format_args!("image {:?}", label.name));
        });
        let written = WrittenImage { index: self.images.table.push(entry), format };
        self.extensions.used.extend(written.extension().map(str::to_owned));
        written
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
        _ => Ok((ImageFormat::Png, encode_png(image.pixels()?)?.into())),
    }
}
