//! Makes glTF's maps out of other conventions' images.

use super::Context;
use crate::{Image, Pixels, Result};

/// A pixel of the image being made.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub x: u32,
    pub y: u32,
    pub size: [u32; 2],
}

impl Spot {
    /// The pixel of `source` that covers the same point, whatever its size.
    pub fn in_image(self, source: &Pixels) -> [u8; 4] {
        let width = source.width();
        let height = source.height();
        let scale = |at: u32, from: u32, to: u32| {
            if from == to { at as usize } else { (u64::from(at) * u64::from(to) / u64::from(from)) as usize }
        };
        let x = scale(self.x, self.size[0], width);
        let y = scale(self.y, self.size[1], height);
        source.rgba().as_chunks().0[y * width as usize + x]
    }
}

/// An image as large as the largest of `sources`, of which there is one at least.
pub(super) fn bake<'a>(
    context: &Context<'_>,
    name: String,
    sources: impl IntoIterator<Item = &'a Pixels>,
    pixel: impl Fn(Spot) -> [u8; 4],
) -> Result<Image> {
    let largest = sources.into_iter().max_by_key(|pixels| pixels.rgba().len());
    let size @ [width, height] = largest.map_or([1, 1], |pixels| [pixels.width(), pixels.height()]);
    context.spend_on_pixels(4 * u64::from(width) * u64::from(height))?;
    let mut rgba = Vec::with_capacity(width as usize * height as usize);
    for y in 0..height {
        rgba.extend((0..width).map(|x| pixel(Spot { x, y, size })));
    }
    Ok(Image::from_pixels(name, Pixels::new(width, height, rgba.into_flattened())?))
}
