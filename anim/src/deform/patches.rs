//! Morph deltas in patches, as floats or, where that keeps their values, as shorts or bytes.
//!
//! Reading them is most of the work of morphing, so those that came from a quantised file stay small.

use crate::simd::{Floats16, Register, TILE};

/// An attribute is taken as a flat list of floats, in patches of this many tiles. Their sums take half of AVX2's
/// registers, and larger patches would hold more zeros.
pub(super) const PATCH_TILES: usize = 4;
pub(super) const PATCH_FLOATS: usize = PATCH_TILES * TILE;

/// The steps in one unit of each type that `KHR_mesh_quantization` allows for offsets: integers, and normalised bytes and
/// shorts.
const STEPS_A_UNIT: [f32; 3] = [1.0, i8::MAX as f32, i16::MAX as f32];

/// What one target adds to one patch.
pub(super) trait Deltas {
    fn read<R: Register>(&self, tile: usize, register: usize) -> R;

    /// How much of the tile before it is mixed into a tile, if any. That is taken out again once, from their sums.
    #[inline(always)]
    fn leak(_index: usize) -> Option<f32> {
        None
    }
}

/// Four whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct FloatDeltas(pub [f32; PATCH_FLOATS]);

impl Deltas for FloatDeltas {
    #[inline(always)]
    fn read<R: Register>(&self, tile: usize, register: usize) -> R {
        R::read(&Floats16(self.0.as_chunks().0[tile]), register)
    }
}

/// `ROWS` of words, whose signed digits are the values of tiles that follow one another, the first lowest.
///
/// A shift to the left brings a digit to the top of its word, and the digits below it are left in as a
/// [leak](Deltas::leak). That is half the unpacking of numbers that are stored in their order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PackedDeltas<const ROWS: usize>([[i32; TILE]; ROWS]);

type ShortDeltas = PackedDeltas<{ PATCH_TILES / 2 }>;
type ByteDeltas = PackedDeltas<{ PATCH_TILES / 4 }>;

impl<const ROWS: usize> Deltas for PackedDeltas<ROWS> {
    /// Times [`TOP_DIGIT`](Self::TOP_DIGIT).
    #[inline(always)]
    fn read<R: Register>(&self, tile: usize, register: usize) -> R {
        let digits_above = Self::DIGITS - 1 - tile % Self::DIGITS;
        R::convert_shifted(&self.0[tile / Self::DIGITS], register, digits_above * Self::DIGIT_BITS / 8)
    }

    #[inline(always)]
    fn leak(index: usize) -> Option<f32> {
        (!index.is_multiple_of(Self::DIGITS)).then_some(1.0 / Self::BASE as f32)
    }
}

impl<const ROWS: usize> PackedDeltas<ROWS> {
    const DIGITS: usize = PATCH_TILES / ROWS;
    const DIGIT_BITS: usize = i32::BITS as usize / Self::DIGITS;
    const BASE: i32 = 1 << Self::DIGIT_BITS;
    /// What one counts for in the top digit.
    const TOP_DIGIT: f32 = Self::BASE.pow(Self::DIGITS as u32 - 1) as f32;

    /// `None` if that would change any value.
    fn new(floats: &FloatDeltas, steps_a_unit: f32) -> Option<Self> {
        let most = Self::BASE / 2 - 1;
        let steps = floats.0.map(|value| ((value * steps_a_unit + 0.5_f32.copysign(value)) as i32).clamp(-most, most));
        let word = |row: usize, lane: usize| {
            let tiles = row * Self::DIGITS..(row + 1) * Self::DIGITS;
            tiles.rfold(0, |above, tile| above * Self::BASE + steps[tile * TILE + lane])
        };
        let words = std::array::from_fn(|row| std::array::from_fn(|lane| word(row, lane)));
        (steps.map(|steps| steps as f32 / steps_a_unit) == floats.0).then_some(Self(words))
    }

    /// All of `floats`, and what their tiles are multiplied by, if any size of step keeps their values.
    fn of_all(floats: &[FloatDeltas]) -> Option<(Box<[Self]>, f32)> {
        STEPS_A_UNIT.into_iter().find_map(|steps_a_unit| {
            let packed = floats.iter().map(|floats| Self::new(floats, steps_a_unit)).collect::<Option<_>>()?;
            Some((packed, (steps_a_unit * Self::TOP_DIGIT).recip()))
        })
    }
}

/// The deltas of one attribute. Packed ones come with what their tiles are multiplied by.
#[derive(Clone)]
pub(super) enum Patches {
    Floats(Box<[FloatDeltas]>),
    Shorts(Box<[ShortDeltas]>, f32),
    Bytes(Box<[ByteDeltas]>, f32),
}

impl Patches {
    pub fn new(floats: Vec<FloatDeltas>) -> Self {
        if let Some((bytes, unit)) = ByteDeltas::of_all(&floats) {
            Self::Bytes(bytes, unit)
        } else if let Some((shorts, unit)) = ShortDeltas::of_all(&floats) {
            Self::Shorts(shorts, unit)
        } else {
            Self::Floats(floats.into())
        }
    }
}
