//! Small pictures of a model's images, made when they are first seen.

use std::collections::HashMap;

use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use rigwork_scene::{Image, Pixels, Stamp};

const SIDE: usize = 64;
/// Each texel averages this many samples, squared, whatever the size of the image.
const SAMPLES: usize = 3;
/// The overlay has room for about a thousand textures.
const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct Thumbnails(HashMap<Stamp, Option<TextureHandle>>);

impl Thumbnails {
    /// `None` when the image cannot be decoded.
    pub fn of(&mut self, context: &Context, image: &Image) -> Option<TextureId> {
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        let make = || Some(context.load_texture("thumbnail", shrink(image.pixels().ok()?), TextureOptions::LINEAR));
        self.0.entry(image.stamp()).or_insert_with(make).as_ref().map(TextureHandle::id)
    }
}

fn shrink(pixels: &Pixels) -> ColorImage {
    let width = pixels.width() as usize;
    let height = pixels.height() as usize;
    let texels = pixels.rgba().as_chunks::<4>().0;
    let average = |index: usize| {
        let mut sum = [0; 3];
        for sample in 0..SAMPLES * SAMPLES {
            let x = (index % SIDE * SAMPLES + sample % SAMPLES) * width / (SIDE * SAMPLES);
            let y = (index / SIDE * SAMPLES + sample / SAMPLES) * height / (SIDE * SAMPLES);
            for (sum, value) in sum.iter_mut().zip(texels[y * width + x]) {
                *sum += usize::from(value);
            }
        }
        let [red, green, blue] = sum.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8);
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new([SIDE; 2], (0..SIDE * SIDE).map(average).collect())
}
