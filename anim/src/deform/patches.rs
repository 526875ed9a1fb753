//! Morph deltas in patches, as floats or, where that keeps their values, as shorts.
//!
//! Reading them is most of the work of morphing, so those that came from a quantised file stay small.

use crate::simd::{LANES, SHORT_FACTOR};

/// An attribute is taken as a flat list of floats, in patches of this many chunks of eight. Their sums take half of
/// AVX2's registers, and larger patches would hold more zeros.
pub(super) const PATCH_CHUNKS: usize = 8;
pub(super) const PATCH_FLOATS: usize = PATCH_CHUNKS * LANES;

/// The steps in one unit of each type that `KHR_mesh_quantization` allows for offsets: integers, and normalised bytes and
/// shorts.
const STEPS_A_UNIT: [f32; 3] = [1.0, i8::MAX as f32, i16::MAX as f32];

/// What one target adds to one patch.
pub(super) trait Deltas {
    /// How much of each even chunk is mixed into the one after it. That is taken out again once, from their sums.
    const LEAK: f32 = 0.0;

    fn chunk(&self, index: usize) -> [f32; LANES];
}

/// Four whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct FloatDeltas(pub [f32; PATCH_FLOATS]);

/// Each word is a value of an even chunk, plus one of the next chunk times [`SHORT_FACTOR`]. A shift gives the first, and
/// the word as it is stands for the second. That is half the unpacking of shorts in their order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct ShortDeltas([[i32; LANES]; PATCH_CHUNKS / 2]);

impl Deltas for FloatDeltas {
    #[inline(always)]
    fn chunk(&self, index: usize) -> [f32; LANES] {
        self.0.as_chunks().0[index]
    }
}

impl Deltas for ShortDeltas {
    const LEAK: f32 = 1.0 / SHORT_FACTOR;

    /// Times [`SHORT_FACTOR`].
    #[inline(always)]
    fn chunk(&self, index: usize) -> [f32; LANES] {
        let mut floats = [0.0; LANES];
        for (float, word) in floats.iter_mut().zip(self.0[index / 2]) {
            *float = if index.is_multiple_of(2) { word << 16 } else { word } as f32;
        }
        floats
    }
}

impl ShortDeltas {
    /// `None` if that would change any value.
    fn new(floats: &FloatDeltas, steps_a_unit: f32) -> Option<Self> {
        let steps = floats.0.map(|value| ((value * steps_a_unit + 0.5_f32.copysign(value)) as i16).max(-i16::MAX));
        let word = |low: usize| (i32::from(steps[low + LANES]) << 16) + i32::from(steps[low]);
        let words = std::array::from_fn(|pair| std::array::from_fn(|lane| word(pair * 2 * LANES + lane)));
        (steps.map(|steps| f32::from(steps) / steps_a_unit) == floats.0).then_some(Self(words))
    }
}

/// The deltas of one attribute.
#[derive(Clone)]
pub(super) enum Patches {
    Floats(Box<[FloatDeltas]>),
    /// With what their chunks are multiplied by.
    Shorts(Box<[ShortDeltas]>, f32),
}

impl Patches {
    pub fn new(floats: Vec<FloatDeltas>) -> Self {
        let in_steps = |steps_a_unit: f32| {
            let shorts = floats.iter().map(|floats| ShortDeltas::new(floats, steps_a_unit)).collect::<Option<_>>()?;
            Some(Self::Shorts(shorts, (steps_a_unit * SHORT_FACTOR).recip()))
        };
        STEPS_A_UNIT.into_iter().find_map(in_steps).unwrap_or_else(|| Self::Floats(floats.into()))
    }
}
