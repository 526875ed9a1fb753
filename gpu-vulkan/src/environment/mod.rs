//! The light that comes from all around.

mod studio;

use std::fmt;
use std::sync::Arc;

use ash::vk;
use half::f16;

use crate::error::{Error, Result};
use crate::gpu::{Gpu, Image, ImageDescription};
use crate::upload::{Destination, Uploads, Urgency};

/// Wider pictures are scaled down until they fit. Every device has images of this width.
const WIDEST: u32 = 4096;

/// An equirectangular picture of the light around a scene. Clones share the pixels, and only clones are equal.
#[derive(Clone)]
pub struct Environment {
    pub(crate) size: [u32; 2],
    pixels: Arc<[[u16; 4]]>,
}

impl Environment {
    /// Takes linear RGB radiance, three floats a pixel, row by row from straight up to straight down. The middle of
    /// the picture lies toward -Z, with +X to its right. Negative values and NaN count as 0.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a side is zero, or `rgb` is not `width * height * 3` long.
    pub fn from_equirectangular(width: u32, height: u32, rgb: &[f32]) -> Result<Self> {
        if rgb.is_empty() || rgb.len() as u128 != u128::from(width) * u128::from(height) * 3 {
            let count = rgb.len();
            return Err(Error::Invalid(format!(
                "an environment of {width}x{height} RGB pixels was given {count} floats"
            )));
        }
        Ok(Self::from_pixels([width, height], rgb.as_chunks().0))
    }

    /// The picture that `Settings::environment` stands for.
    pub(crate) fn or_studio(chosen: &Option<Self>) -> Self {
        chosen.clone().unwrap_or_else(|| Self::from_pixels(studio::SIZE, &studio::pixels()))
    }

    /// The picture with its mip levels, which is on the device after the next frame's copies.
    pub(crate) fn upload(&self, gpu: &Arc<Gpu>, uploads: &mut Uploads) -> Result<Arc<Image>> {
        let description = ImageDescription::texture("environment picture", self.size, vk::Format::R16G16B16A16_SFLOAT);
        let image = Arc::new(Image::new(gpu, &description)?);
        let destination = Destination::Mip { image: Arc::downgrade(&image), level: 0, given: 1 };
        uploads.add(destination, bytemuck::cast_slice(&self.pixels), Urgency::Now)?;
        Ok(image)
    }

    /// Shrinks the picture by a whole factor until it fits, and turns it into half floats.
    fn from_pixels([width, height]: [u32; 2], pixels: &[[f32; 3]]) -> Self {
        let step = width.max(height).div_ceil(WIDEST) as usize;
        // The mean of a square of `step` pixels a side. At an edge it has fewer, so `w` counts them.
        let average = |rows: &[[f32; 3]], left: usize| {
            let mut sum = glam::Vec4::ZERO;
            for pixel in rows.chunks(width as usize).flat_map(|row| row[left..].iter().take(step)) {
                sum += glam::Vec3::from(pixel.map(|value| value.max(0.0))).extend(1.0);
            }
            (sum / sum.w).to_array().map(|value| f16::from_f32(value.min(f16::MAX.to_f32())).to_bits())
        };
        let stripes = pixels.chunks(width as usize * step);
        let pixels = stripes.flat_map(|rows| (0..width as usize).step_by(step).map(move |left| average(rows, left)));
        Self { size: [width, height].map(|side| side.div_ceil(step as u32)), pixels: pixels.collect() }
    }
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pixels, &other.pixels)
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").field("size", &self.size).finish_non_exhaustive()
    }
}
