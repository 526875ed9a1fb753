//! A copy of egui's font atlas, so that the device always gets the whole of it.
//!
//! egui sends each new glyph as a patch. The backend writes a patch from the `UNDEFINED` layout, which lets a driver
//! throw away every other glyph.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use egui::{ColorImage, ImageData};

#[derive(Default)]
pub struct Atlas(Arc<ColorImage>);

impl Atlas {
    /// Applies `changes` in order, and gives one change that replaces the whole texture with the result.
    pub fn apply(&mut self, changes: &[ImageDelta]) -> Option<ImageDelta> {
        for change in changes {
            let ImageData::Color(patch) = &change.image;
            let Some([left, top]) = change.pos else {
                self.0 = Arc::clone(patch);
                continue;
            };
            let whole = Arc::make_mut(&mut self.0);
            let width = whole.width();
            for (row, texels) in patch.pixels.chunks(patch.width().max(1)).enumerate() {
                whole.pixels[(top + row) * width + left..][..texels.len()].copy_from_slice(texels);
            }
        }
        Some(ImageDelta::full(Arc::clone(&self.0), changes.last()?.options))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Context, RawInput, TextureId};

    use super::*;

    #[test]
    fn new_glyphs_arrive_as_a_whole_atlas_that_keeps_the_old_ones() {
        let context = Context::default();
        let mut atlas = Atlas::default();
        let mut patches = 0;
        for text in ["first", "THEN 123", "Ωмега"] {
            let mut output = context.run_ui(RawInput::default(), |ui| _ = ui.label(text));
            let changes = std::mem::take(&mut output.textures_delta.set).remove(&TextureId::default()).unwrap();
            patches += changes.iter().filter(|change| !change.is_whole()).count();
            let sent = atlas.apply(&changes).unwrap();
            assert!(sent.is_whole());
            let ImageData::Color(image) = sent.image;
            assert!(image.pixels == context.fonts(|fonts| fonts.image()).pixels, "after {text}");
        }
        assert!(patches > 0);
    }
}
