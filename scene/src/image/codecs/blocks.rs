//! The block compression formats BC1 to BC5 and BC7, as DDS and KTX2 hold them.
//!
//! Each block is 4x4 texels, and decodes by itself. Those at the right and bottom edges may reach past the image.

use super::ImageBytes;
use crate::Result;
use crate::error::ensure;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc7,
}

impl BlockFormat {
    fn block_bytes(self) -> usize {
        if matches!(self, Self::Bc1 | Self::Bc4) { 8 } else { 16 }
    }

    pub fn image_bytes(self, [width, height]: [u32; 2]) -> u64 {
        (u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4))).saturating_mul(self.block_bytes() as u64)
    }

    pub fn to_rgba(self, data: &[u8], size: [u32; 2]) -> Result<ImageBytes> {
        ensure!(data.len() as u64 >= self.image_bytes(size), "its pixel data is truncated");
        let [width, height] = size.map(|side| side as usize);
        let mut rgba = ImageBytes::zeroed((width * height).saturating_mul(4))?;
        let pixels = rgba.as_chunks_mut::<4>().0;
        let block_rows = data.chunks_exact(width.div_ceil(4) * self.block_bytes());
        for (rows, blocks) in pixels.chunks_mut(4 * width).zip(block_rows) {
            for (block, left) in blocks.chunks_exact(self.block_bytes()).zip((0..).step_by(4)) {
                let texels = self.decode_block(block);
                let columns = (width - left).min(4);
                for (row, texels) in rows.chunks_exact_mut(width).zip(texels.chunks_exact(4)) {
                    row[left..left + columns].copy_from_slice(&texels[..columns]);
                }
            }
        }
        Ok(rgba)
    }

    fn decode_block(self, block: &[u8]) -> [[u8; 4]; 16] {
        let single_channel = |block: &[u8]| {
            let mut values = [0; 16];
            bcdec_rs::bc4(block, &mut values, 4, false);
            values
        };
        let decode = match self {
            Self::Bc1 => bcdec_rs::bc1,
            Self::Bc2 => bcdec_rs::bc2,
            Self::Bc3 => bcdec_rs::bc3,
            Self::Bc7 => bcdec_rs::bc7,
            Self::Bc4 => return single_channel(block).map(|grey| [grey, grey, grey, u8::MAX]),
            Self::Bc5 => {
                let red = single_channel(&block[..8]);
                let green = single_channel(&block[8..]);
                return std::array::from_fn(|texel| normal_from(red[texel], green[texel]));
            }
        };
        let mut texels = [[0; 4]; 16];
        decode(block, texels.as_flattened_mut(), 16);
        texels
    }
}

/// BC5 holds normal maps, less the Z that follows from their unit length.
fn normal_from(red: u8, green: u8) -> [u8; 4] {
    let [x, y] = [red, green].map(|value| f32::from(value) / 127.5 - 1.0);
    [red, green, ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8, u8::MAX]
}
