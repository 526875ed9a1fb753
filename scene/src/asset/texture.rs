//! How a material reads an image.

use glam::{Affine2, Mat2, Vec2};

use crate::{Extras, ImageId};

/// An image with its sampler, UV set and UV transform.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Texture {
    /// The image. The slot decides whether it is read as sRGB.
    pub image: ImageId,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// An index into the geometry's UV sets.
    pub uv_set: u32,
    /// Applied to the UVs before sampling.
    pub transform: UvTransform,
    /// Application data.
    pub extras: Extras,
    /// Its index in the model's file, by which export finds its name and its fallback images.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub(crate) source_index: Option<u32>,
}

/// Where it came from does not count.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        let Self { image, sampler, uv_set, transform, extras, source_index: _ } = self;
        (image, sampler, uv_set, transform, extras)
            == (&other.image, &other.sampler, &other.uv_set, &other.transform, &other.extras)
    }
}

impl Texture {
    /// Reads `image` through the first UV set, trilinear and repeating.
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: UvTransform::IDENTITY,
            extras: Extras::default(),
            source_index: None,
        }
    }
}

/// Filtering and wrapping. The default is trilinear and repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Used where a texel covers several pixels.
    pub mag_filter: Filter,
    /// Used where a pixel covers several texels.
    pub min_filter: Filter,
    /// Used between mip levels; `None` reads only the largest level.
    pub mip_filter: Option<Filter>,
    /// Along U.
    pub wrap_u: Wrap,
    /// Along V.
    pub wrap_v: Wrap,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mip_filter: Some(Filter::Linear),
            wrap_u: Wrap::Repeat,
            wrap_v: Wrap::Repeat,
        }
    }
}

/// How texels are combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A weighted mean of the closest ones.
    Linear,
}

/// What lies outside 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, every other copy reflected.
    MirroredRepeat,
    /// The edge texel.
    ClampToEdge,
}

/// Scales, then rotates, then offsets UVs, as `KHR_texture_transform` does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// Radians, anticlockwise as the image is seen.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl UvTransform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The same transform as a matrix.
    pub fn to_affine(&self) -> Affine2 {
        // V points down, so an anticlockwise turn is a negative angle.
        Affine2::from_mat2_translation(Mat2::from_scale_angle(self.scale, -self.rotation), self.offset)
    }
}

impl Default for UvTransform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
