//! Keeps a masked texture's cover as it shrinks.
//!
//! Each mip level averages alpha, which draws it toward the mean, so fewer and fewer texels pass a fixed cutoff and
//! foliage thins with distance. Castaño, "Computing Alpha Mipmaps" (2010), rescales each level until as many pass as on
//! the first. Moving each level's cutoff does the same and leaves the image alone, so the material can still be edited.

use rigwork_scene::{Image, TexelFormat};

use crate::constants::shared;
use crate::layouts::{CUTOFF_LEVELS, CutoffData};

/// A level of nearly even alpha could only pass whole or not at all, so there the shader dithers the cutoff over this
/// many steps of alpha.
const DITHER: f32 = shared("CUTOFF_DITHER") as f32;

/// A level counts as even when this share of its texels lies within the dither of its cutoff.
const EVEN: f32 = 0.25;

/// Finds a cutoff to a sixteenth of a step of alpha.
const BISECTIONS: usize = 12;

/// A cover is near enough when it is off by less than the smaller of what is kept and removed, over this.
const SLACK_DIVISOR: f32 = 100.0;

/// The share of a level's texels that has each alpha.
type Histogram = [f32; 256];

/// How alpha is spread on each mip level of an image.
pub(super) struct AlphaLevels(Vec<Histogram>);

struct Mip {
    width: usize,
    alphas: Vec<u8>,
}

impl Mip {
    fn of(width: u32, rgba: &[u8]) -> Self {
        Self { width: width as usize, alphas: rgba.as_chunks().0.iter().map(|&[_, _, _, alpha]| alpha).collect() }
    }

    /// The next level, as the device makes it.
    fn halved(&self) -> Self {
        let height = self.alphas.len() / self.width;
        let width = (self.width / 2).max(1);
        // A side of one texel is read twice.
        let row = |y: usize| &self.alphas[y.min(height - 1) * self.width..][..self.width];
        let pair = |row: &[u8], x: usize| u16::from(row[2 * x]) + u16::from(row[(2 * x + 1).min(self.width - 1)]);
        let mut alphas = Vec::with_capacity(self.alphas.len() / 4 + 1);
        for y in 0..(height / 2).max(1) {
            let [upper, lower] = [row(2 * y), row(2 * y + 1)];
            // Halves round up and down in turn, or alpha would drift upward from level to level.
            alphas.extend((0..width).map(|x| ((pair(upper, x) + pair(lower, x) + 1 + (x & 1) as u16) / 4) as u8));
        }
        Self { width, alphas }
    }

    fn histogram(&self) -> Histogram {
        let mut counts = [0_u32; 256];
        for &alpha in &self.alphas {
            counts[usize::from(alpha)] += 1;
        }
        counts.map(|count| count as f32 / self.alphas.len() as f32)
    }
}

impl AlphaLevels {
    /// `None` if the image's pixels cannot be had.
    pub(super) fn of(image: &Image) -> Option<Self> {
        let mut levels: Vec<Mip> = match image.mip_levels(TexelFormat::Rgba8).ok()? {
            Some(given) => given.iter().map(|level| Mip::of(level.width(), level.bytes())).collect(),
            None => vec![Mip::of(image.width(), image.pixels().ok()?.rgba())],
        };
        while let Some(last) = levels.last().filter(|last| last.alphas.len() > 1) {
            levels.push(last.halved());
        }
        Some(Self(levels.iter().map(Mip::histogram).collect()))
    }

    /// How to change `cutoff` on each level, so that it covers as much as the first does. `None` if the cutoff leaves
    /// the image whole or removes it all.
    pub(super) fn cutoffs(&self, cutoff: f32) -> Option<CutoffData> {
        // The cover to keep is that of the first level.
        let first_passing = ((cutoff * 255.0).ceil() as usize).min(256);
        let (below, above) = self.0.first()?.split_at(first_passing);
        let kept: f32 = above.iter().sum();
        let removed: f32 = below.iter().sum();
        if kept == 0.0 || removed == 0.0 {
            return None;
        }

        // From the smallest level up, so that `first_dithered` ends at the largest that is even.
        let mut data = CutoffData { first_dithered: CUTOFF_LEVELS as f32, ..CutoffData::default() };
        for level in (1..CUTOFF_LEVELS).rev() {
            let histogram = &self.0[level.min(self.0.len() - 1)];
            let moved = cutoff_for(histogram, kept, cutoff * 255.0);
            data.shifts[level] = moved / 255.0 - cutoff;
            if cover(histogram, moved - DITHER / 2.0) - cover(histogram, moved + DITHER / 2.0) > EVEN {
                data.first_dithered = level as f32;
            }
        }
        Some(data)
    }
}

/// The share of a level that passes a dithered cutoff, which is in steps of alpha.
fn cover(histogram: &Histogram, cutoff: f32) -> f32 {
    let passing = |alpha: u8| ((f32::from(alpha) - cutoff) / DITHER + 0.5).clamp(0.0, 1.0);
    (0..=u8::MAX).zip(histogram).map(|(alpha, share)| passing(alpha) * share).sum()
}

/// The cutoff nearest to `authored` at which a level has the `wanted` cover.
fn cutoff_for(histogram: &Histogram, wanted: f32, authored: f32) -> f32 {
    // Whole ranges of cutoffs give the same cover where edges are hard, and rounding must not pick a far end of one.
    let slack = wanted.min(1.0 - wanted) / SLACK_DIVISOR;
    let excess = cover(histogram, authored) - wanted;
    if excess.abs() <= slack {
        return authored;
    }

    // Bisect between the authored cutoff and the end of the range that lies the right way. That end is half the dither
    // inside the range of alpha, so that clear texels stay clear and solid ones solid.
    let mut near = authored;
    let mut far = if excess > 0.0 { 255.0 - DITHER / 2.0 } else { DITHER / 2.0 + 0.5 };
    for _ in 0..BISECTIONS {
        let middle = near.midpoint(far);
        if (cover(histogram, middle) - wanted) * excess.signum() > slack {
            near = middle;
        } else {
            far = middle;
        }
    }
    far
}
