//! The way from bytes to pixels.

use libfuzzer_sys::Corpus;
use rigwork_scene::{Image, ImageFormat, TexelFormat};

/// Larger images have their header read and are not decoded, which keeps each run short. So no allocation of more than
/// a few megabytes has an excuse.
const MOST_PIXELS: u64 = 256 * 256;

/// A refusal is fine. What decodes must have the size that its header gave.
///
/// `rigwork-scene` turns a decoder's panic into an error, but under libFuzzer any panic is a finding, as it would end a
/// program that is built to abort on one.
pub fn decode(bytes: &[u8], format: ImageFormat) -> Corpus {
    if ImageFormat::detect(bytes) != Some(format) {
        return Corpus::Reject;
    }
    let Ok(image) = Image::from_encoded("", bytes) else { return Corpus::Keep };
    if u64::from(image.width()) * u64::from(image.height()) > MOST_PIXELS {
        return Corpus::Keep;
    }
    if let Ok(pixels) = image.pixels() {
        assert_eq!((pixels.width(), pixels.height()), (image.width(), image.height()));
    }
    for (texels, block_side, block_bytes) in [(TexelFormat::Rgba8, 1, 4), (TexelFormat::Bc7, 4, 16)] {
        for level in image.mip_levels(texels).ok().flatten().unwrap_or_default() {
            let blocks = level.width().div_ceil(block_side) * level.height().div_ceil(block_side);
            assert_eq!(level.bytes().len(), blocks as usize * block_bytes);
        }
    }
    Corpus::Keep
}

/// Tells the two kinds of KTX2 apart, so that each decoder has its own target's whole time. Basis Universal names none.
pub fn names_a_vulkan_format(ktx2: &[u8]) -> bool {
    ktx2.get(12..16) != Some(&[0; 4])
}
