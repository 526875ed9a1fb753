//! What a map reads from its image's texels.

use glam::{Vec2, Vec3};
use rigwork_obj::{Map, MapChannel};

use crate::Pixels;
use crate::import::baking::Spot;

/// The options of a map that change its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub channel: Option<MapChannel>,
    /// The bits of the base and gain of `-mm`.
    range: [u32; 2],
}

impl Reading {
    pub fn of(map: &Map) -> Self {
        Self { channel: map.channel, range: [map.base, map.gain].map(f32::to_bits) }
    }

    /// Whether `-mm` leaves the values as they are.
    pub fn keeps_values(self) -> bool {
        self.range.map(f32::from_bits) == [0.0, 1.0]
    }

    /// `-mm` acts on values as they are stored, since the format knows nothing of sRGB.
    fn in_range(self, value: u8) -> u8 {
        let [base, gain] = self.range.map(f32::from_bits);
        (255.0 * base + gain * f32::from(value) + 0.5) as u8
    }

    pub fn color(self, [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
        [self.in_range(red), self.in_range(green), self.in_range(blue), alpha]
    }

    pub fn value(self, texel: [u8; 4]) -> u8 {
        self.in_range(value(texel, self.channel))
    }
}

/// The single value that a map reads from a pixel: its luminance, unless it names a channel.
pub(in crate::import) fn value([red, green, blue, alpha]: [u8; 4], channel: Option<MapChannel>) -> u8 {
    match channel {
        Some(MapChannel::Red) => red,
        Some(MapChannel::Green) => green,
        Some(MapChannel::Blue) => blue,
        Some(MapChannel::Matte) => alpha,

        // Rec. 709's weights, in 256ths.
        _ => ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8,
    }
}

/// How far JPEG may take the channels of a grey texel apart.
const GREY_NOISE: u8 = 16;
/// One texel in this many may be further off. A normal map is blue nearly everywhere.
const TEXELS_A_COLORED_ONE: usize = 20;

/// Whether a bump map holds heights, and not normals.
pub(in crate::import) fn is_grey(pixels: &Pixels) -> bool {
    let all = pixels.rgba().as_chunks::<4>().0;
    let coloured =
        all.iter().filter(|[red, green, blue, _]| red.abs_diff(*blue).max(green.abs_diff(*blue)) > GREY_NOISE);
    coloured.count() * TEXELS_A_COLORED_ONE <= all.len()
}

/// The format gives heights no unit. White stands this far above black, as a share of the image's longer side.
const BUMP_DEPTH: f32 = 1.0 / 128.0;
/// And at least this many texels, so that a small image still shows.
const LEAST_BUMP_TEXELS: f32 = 2.0;

/// One texel of the normal map for `heights`, which repeats at its edges.
pub(in crate::import) fn normal_from_heights(heights: &Pixels, channel: Option<MapChannel>, spot: Spot) -> [u8; 4] {
    let Spot { x, y, size: [width, height] } = spot;
    let at = |x: u32, y: u32| f32::from(value(Spot { x: x % width, y: y % height, ..spot }.in_image(heights), channel));

    // The slope is the difference between the neighbours on each side, which are two texels apart.
    let per_step = (width.max(height) as f32 * BUMP_DEPTH).max(LEAST_BUMP_TEXELS) / (2.0 * 255.0);
    // Rows run down, and a normal map's Y runs up.
    let slope = Vec2::new(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + height - 1)) * per_step;
    let [red, green, blue] = (slope.extend(1.0).normalize() * 127.5 + Vec3::splat(128.0)).to_array().map(|it| it as u8);
    [red, green, blue, u8::MAX]
}
