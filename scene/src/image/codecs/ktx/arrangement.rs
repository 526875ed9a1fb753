//! How a KTX2 file's keys say that its texels are stored: `KTXorientation` and `KTXswizzle`.

use super::container::Container;

/// Where each of red, green, blue and alpha comes from: a stored channel, or the constant 0 or 1.
const SOURCES: &[u8; 6] = b"rgba01";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrangement {
    runs_left: bool,
    runs_up: bool,
    /// Indices into [`SOURCES`].
    swizzle: [usize; 4],
}

impl Arrangement {
    /// Top row first, with the channels in order. glTF allows no other.
    pub const USUAL: Self = Self { runs_left: false, runs_up: false, swizzle: [0, 1, 2, 3] };

    /// A key whose value cannot be read counts as absent.
    pub fn of(file: &Container<'_>) -> Self {
        let orientation = file.value("KTXorientation").unwrap_or_default();
        Self {
            runs_left: orientation.first() == Some(&b'l'),
            runs_up: orientation.get(1) == Some(&b'u'),
            swizzle: file.value("KTXswizzle").and_then(read_swizzle).unwrap_or(Self::USUAL.swizzle),
        }
    }

    /// Turns stored RGBA rows of `width` texels into the usual arrangement.
    pub fn undo(self, rgba: &mut [u8], width: u32) {
        let texels = rgba.as_chunks_mut::<4>().0;
        // Reversing all texels turns both axes over, and reversing each row turns the first back.
        if self.runs_up {
            texels.reverse();
        }
        if self.runs_left != self.runs_up {
            for row in texels.chunks_mut(width as usize) {
                row.reverse();
            }
        }
        if self.swizzle != Self::USUAL.swizzle {
            for texel in texels {
                let [red, green, blue, alpha] = *texel;
                *texel = self.swizzle.map(|source| [red, green, blue, alpha, 0, u8::MAX][source]);
            }
        }
    }
}

fn read_swizzle(value: &[u8]) -> Option<[usize; 4]> {
    let letters: &[u8; 4] = value.first_chunk()?;
    let [red, green, blue, alpha] = letters.map(|letter| SOURCES.iter().position(|&source| source == letter));
    Some([red?, green?, blue?, alpha?])
}
