//! Scales images down. Each new pixel is the mean of the area that it covers, taken in linear light and by alpha.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;

use super::map_on_every_core;
use crate::error::ensure;
use crate::image::encode::{encode_jpeg, encode_png};
use crate::model::source::SourceImage;
use crate::{AlphaMode, Image, ImageFormat, ImageId, Model, Pixels, Result, TextureSlot, Warning};

/// A clear pixel still counts a little, so that a wholly clear area keeps its colour.
const CLEAR_WEIGHT: f32 = 1e-3;

/// What an image's channels mean.
#[derive(Clone, Copy, Default)]
struct ImageUse {
    is_srgb: bool,
    /// Whether alpha is coverage, so that the colour under a clear pixel must not bleed into its neighbours.
    has_coverage: bool,
}

impl Model {
    /// Scales down each image that has a side over `max_side` pixels, keeping its shape. A JPEG stays one, and any
    /// other becomes a PNG. Gives a warning for each that cannot be decoded, and so stays as it is.
    ///
    /// # Errors
    /// When `max_side` is zero.
    pub fn limit_image_size(&mut self, max_side: u32) -> Result<Vec<Warning>> {
        ensure!(max_side > 0, "an image's side cannot be limited to zero pixels");

        // Learn from the materials what each image holds.
        let mut usages = HashMap::<_, ImageUse>::new();
        let images = self.assets().images();
        for material in self.assets().materials() {
            for (slot, texture) in material.textures() {
                let usage = usages.entry(images[texture.image.index()].stamp()).or_default();
                usage.is_srgb |= slot.is_srgb();
                usage.has_coverage |= slot == TextureSlot::BaseColor && material.alpha_mode != AlphaMode::Opaque;
            }
        }

        // Clones share their content, and go on doing so.
        let is_large = |image: &Image| image.width().max(image.height()) > max_side;
        let large: HashMap<_, _> =
            images.iter().filter(|image| is_large(image)).map(|image| (image.stamp(), image)).collect();
        let shrink = |(stamp, image)| (stamp, shrunk(image, max_side, usages.get(&stamp).copied().unwrap_or_default()));
        let small: HashMap<_, _> = map_on_every_core(large.into_iter().collect(), shrink).into_iter().collect();

        // Swap them in, under their old names.
        let mut warnings = Vec::new();
        self.edit_assets(|assets| {
            for (index, image) in assets.images.iter_mut().enumerate() {
                match small.get(&image.stamp()) {
                    Some(Ok(small)) => {
                        let old = std::mem::replace(image, small.clone());
                        image.name = old.name;
                        image.extras = old.extras;
                    }
                    Some(Err(error)) => warnings.push(Image::warning(&image.name, error).at(ImageId::new(index))),
                    None => {}
                }
            }
        });

        // Those that are only kept for export, such as thumbnails.
        for kept in &mut Arc::make_mut(&mut self.notes.source).images {
            if let SourceImage::Kept { bytes, .. } = kept
                && let Some(image) = Image::from_encoded("", &bytes[..]).ok().filter(is_large)
                && let Ok(small) = shrunk(&image, max_side, ImageUse { is_srgb: true, has_coverage: false })
                && let Some((_, encoded)) = small.encoded()
            {
                *bytes = encoded.into();
            }
        }
        Ok(warnings)
    }
}

fn shrunk(image: &Image, max_side: u32, usage: ImageUse) -> Result<Image> {
    let scale = f64::from(max_side) / f64::from(image.width().max(image.height()));
    let size = [image.width(), image.height()].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
    let pixels = resampled(image.pixels()?, size, usage)?;
    let is_jpeg = matches!(image.encoded(), Some((ImageFormat::Jpeg, _)));
    Image::from_encoded("", if is_jpeg { encode_jpeg(&pixels)? } else { encode_png(&pixels)? })
}

fn resampled(pixels: &Pixels, [width, height]: [u32; 2], usage: ImageUse) -> Result<Pixels> {
    let linear: [f32; 256] = std::array::from_fn(|byte| {
        let value = byte as f32 / 255.0;
        if usage.is_srgb { srgb_to_linear(value) } else { value }
    });

    let weight_of = |alpha: f32| if usage.has_coverage { alpha + CLEAR_WEIGHT } else { 1.0 };
    let decode = |[red, green, blue, alpha]: [u8; 4]| {
        let alpha = f32::from(alpha) / 255.0;
        (glam::Vec3::from([red, green, blue].map(|byte| linear[usize::from(byte)])) * weight_of(alpha)).extend(alpha)
    };
    let encode = |mean: Vec4| {
        let color = mean.truncate() / weight_of(mean.w);
        let color = if usage.is_srgb { color.map(linear_to_srgb) } else { color };
        color.extend(mean.w).to_array().map(|value| (value * 255.0).round() as u8)
    };

    let rows: Vec<&[[u8; 4]]> = pixels.rgba().as_chunks().0.chunks(pixels.width() as usize).collect();
    let columns: Vec<Vec<_>> = (0..width).map(|x| covered(x, width, pixels.width()).collect()).collect();
    let mut rgba = Vec::with_capacity(width as usize * height as usize);
    let mut blended = vec![Vec4::ZERO; pixels.width() as usize];
    for y in 0..height {
        // Blend the rows that this one covers, and then the columns.
        blended.fill(Vec4::ZERO);
        for (row, share) in covered(y, height, pixels.height()) {
            for (sum, &pixel) in blended.iter_mut().zip(rows[row]) {
                *sum += decode(pixel) * share;
            }
        }
        rgba.extend(columns.iter().map(|taps| encode(taps.iter().map(|&(x, share)| blended[x] * share).sum())));
    }
    Pixels::new(width, height, rgba.into_flattened())
}

/// The old pixels that new pixel `at` covers along one axis, each with its share.
fn covered(at: u32, new_count: u32, old_count: u32) -> impl Iterator<Item = (usize, f32)> {
    let step = f64::from(old_count) / f64::from(new_count);
    let span = f64::from(at) * step..f64::from(at + 1) * step;
    (span.start as usize..(span.end.ceil() as usize).min(old_count as usize))
        .map(move |old| (old, ((span.end.min(old as f64 + 1.0) - span.start.max(old as f64)) / step) as f32))
}

/// This and its inverse are the curve of IEC 61966-2-1.
fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(2.4_f32.recip()) - 0.055 }
}
