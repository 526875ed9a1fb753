//! Tells from an image's alpha how it should be drawn, which neither MTL nor FBX says.

use crate::{Image, Pixels};

/// Alpha this near either end counts as that end, which allows for the noise of lossy compression.
const NOISE: u8 = 8;
/// A cut-out's soft edges are at most this share of it.
const MOST_IN_EDGES: f64 = 0.25;
/// A translucent texel is on an edge if one this many texels away, along a row or column, is not translucent.
const EDGE_REACH: usize = 2;
/// Where edges meet they make thicker spots. More than this share of an image is a pane that is meant to be seen
/// through.
const MOST_IN_PANES: f64 = 0.002;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    /// Opaque all over.
    Solid,
    /// Clear all over.
    Clear,
    /// Opaque in places and clear in others, with at most soft edges between.
    CutOut,
    Translucent,
}

impl Coverage {
    /// An image that cannot be decoded is drawn without, and so counts as solid.
    pub fn of_image(image: &Image) -> Self {
        let pixels = image.may_have_alpha().then(|| image.pixels().ok()).flatten();
        pixels.map_or(Self::Solid, Self::of)
    }

    fn of(pixels: &Pixels) -> Self {
        let texels = pixels.rgba().as_chunks::<4>().0;
        let clear = texels.iter().filter(|texel| texel[3] <= NOISE).count();
        let opaque = texels.iter().filter(|texel| texel[3] >= u8::MAX - NOISE).count();
        let share = |count: usize| count as f64 / texels.len() as f64;
        if opaque == texels.len() {
            Self::Solid
        } else if clear == texels.len() {
            Self::Clear
        } else if clear.min(opaque) > 0
            && share(texels.len() - clear - opaque) <= MOST_IN_EDGES
            && share(count_in_panes(texels, pixels.width() as usize)) <= MOST_IN_PANES
        {
            Self::CutOut
        } else {
            Self::Translucent
        }
    }
}

/// How many texels are translucent and on no edge. What lies past the first or last row counts as translucent.
fn count_in_panes(texels: &[[u8; 4]], width: usize) -> usize {
    let is_translucent = |at: usize| texels.get(at).is_none_or(|texel| texel[3] > NOISE && texel[3] < u8::MAX - NOISE);
    let is_inside = |at: usize| {
        let steps = [EDGE_REACH, EDGE_REACH * width];
        steps.into_iter().all(|step| is_translucent(at + step) && is_translucent(at.wrapping_sub(step)))
    };
    (0..texels.len()).filter(|&at| is_translucent(at) && is_inside(at)).count()
}
