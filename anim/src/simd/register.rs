//! The operations that the stages of a pose are written in, for a register of any width.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use rigwork_scene::Mat3x4;

/// The floats of a *tile*: those that are stored together, whatever the width of a register. It is that of the widest.
pub(crate) const TILE: usize = 16;

/// What [`Register::expand_shorts`] multiplies by, since a shuffle puts a short in the high half of a lane for free.
pub(crate) const SHORT_FACTOR: f32 = 65536.0;

/// Where a lane's short lies among a tile's *paired* ones.
///
/// It is read as the high half of an integer whose low half is the short before it, so converting takes one instruction
/// and no shuffle. The even positions are the lanes of the tile's second half.
#[inline(always)]
pub(crate) const fn paired_position(lane: usize) -> usize {
    1 + lane % (TILE / 2) * 2 + lane % TILE / (TILE / 2)
}

/// The integers of one half of a tile of [paired](paired_position) shorts.
#[inline(always)]
pub(super) fn pairs_of_half(shorts: &[i16; TILE + 1], half: usize) -> [i32; TILE / 2] {
    let pairs: [i32; TILE / 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&shorts[half % 2..][..TILE]));
    if cfg!(target_endian = "big") { pairs.map(|pair| pair.rotate_left(16)) } else { pairs }
}

/// One cache line of floats. A narrower register takes it in several loads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Floats16(pub [f32; TILE]);

/// A power of two of floats in a register, from one to [`TILE`]. Lanes never affect each other's rounding.
///
/// A set of `lanes` has a bit for each, from the lowest up, and none past the width.
pub(crate) trait Register:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const WIDTH: usize;
    /// Whether [`mul_add`](Self::mul_add) rounds once.
    const IS_FUSED: bool;
    /// How many registers a [`Floats16`] fills.
    const PER_TILE: usize = TILE / Self::WIDTH;

    fn splat(value: f32) -> Self;
    /// `self * factor + addend`.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    /// Negates the lanes where `sign` has its sign bit set.
    fn flip_sign(self, sign: Self) -> Self;
    /// `then` where `self < limit`, and `otherwise` in the other lanes, those with a NaN among them.
    fn if_less(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// Zeroes all but `lanes`.
    fn keep(self, lanes: u16) -> Self;

    /// Deals the first of `values` to `lanes` in turn, and zeroes the other lanes.
    fn expand_floats(values: &[f32; TILE], lanes: u16) -> Self;
    /// As [`expand_floats`](Self::expand_floats), times [`SHORT_FACTOR`].
    fn expand_shorts(values: &[i16; TILE], lanes: u16) -> Self;

    /// One register of a tile of [paired](paired_position) shorts, times [`SHORT_FACTOR`].
    fn convert_pairs(shorts: &[i16; TILE + 1], register: usize) -> Self;

    /// One register of `words`, each shifted left by up to three whole `bytes`.
    #[inline(always)]
    fn convert_shifted(words: &[i32; TILE], register: usize, bytes: usize) -> Self {
        let mut floats = [Self::zeroed()];
        let own = &words[register % Self::PER_TILE * Self::WIDTH..];
        for (float, word) in bytemuck::cast_slice_mut::<_, f32>(&mut floats).iter_mut().zip(own) {
            *float = (word << (8 * bytes)) as f32;
        }
        floats[0]
    }

    /// Transposes the first [`WIDTH`](Self::WIDTH) of `rows`.
    fn transpose_square(rows: &mut [Self; TILE]);
    /// Hands over each lane's matrix. `rows` are three of `[x, y, z, translation]`.
    fn split_matrices(rows: &[[Self; 4]; 3], receive: impl FnMut(usize, Mat3x4));

    /// Runs `work`, which must be `#[inline(always)]`, in a function of its own that has this register's instructions.
    /// Without such breaks an unoptimised build would give a large stage one enormous stack frame.
    fn apart<T>(work: impl FnOnce() -> T) -> T;

    /// One of the registers of a tile. The index wraps round, so it may count from the start of a plane.
    #[inline(always)]
    fn read(stored: &Floats16, register: usize) -> Self {
        bytemuck::cast_slice(std::slice::from_ref(stored))[register % Self::PER_TILE]
    }

    #[inline(always)]
    fn write(self, stored: &mut Floats16, register: usize) {
        bytemuck::cast_slice_mut(std::slice::from_mut(stored))[register % Self::PER_TILE] = self;
    }

    #[inline(always)]
    fn read_all<const N: usize>(stored: &[Floats16; N], register: usize) -> [Self; N] {
        let mut values = [Self::zeroed(); N];
        for index in 0..N {
            values[index] = Self::read(&stored[index], register);
        }
        values
    }

    #[inline(always)]
    fn write_all<const N: usize>(values: [Self; N], stored: &mut [Floats16; N], register: usize) {
        for index in 0..N {
            values[index].write(&mut stored[index], register);
        }
    }

    #[inline(always)]
    fn splat_all<const N: usize>(values: [f32; N]) -> [Self; N] {
        let mut wide = [Self::zeroed(); N];
        for index in 0..N {
            wide[index] = Self::splat(values[index]);
        }
        wide
    }

    /// The lanes of one register, out of a bit for each float of a [`Floats16`].
    #[inline(always)]
    fn lanes_of_register(bits: u16, register: usize) -> u16 {
        let first = register % Self::PER_TILE * Self::WIDTH;
        let all_lanes = u16::MAX >> (TILE - Self::WIDTH);
        (bits >> first) & all_lanes
    }

    /// `minuend - self * factor`.
    #[inline(always)]
    fn mul_subtract(self, factor: Self, minuend: Self) -> Self {
        self.negated().mul_add(factor, minuend)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::splat(-0.0) - self
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.flip_sign(self)
    }

    /// Whether every lane is zero.
    #[inline(always)]
    fn is_zero(self) -> bool {
        bytemuck::cast_slice::<_, f32>(&[self]).iter().fold(true, |all, &lane| all & (lane == 0.0))
    }

    /// `other` if either is NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }

    /// `other` if either is NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.if_less(self, self, other)
    }

    /// [`if_less`](Self::if_less) for each of several values.
    #[inline(always)]
    fn all_if_less<const N: usize>(self, limit: Self, then: [Self; N], mut otherwise: [Self; N]) -> [Self; N] {
        for index in 0..N {
            otherwise[index] = self.if_less(limit, then[index], otherwise[index]);
        }
        otherwise
    }

    /// [`all_if_less`](Self::all_if_less), for an `otherwise` that is seldom needed and must be `#[inline(always)]`.
    #[inline(always)]
    fn usually_less<const N: usize>(
        self,
        limit: Self,
        then: [Self; N],
        otherwise: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let mut all_are_less = true;
        for (value, limit) in
            bytemuck::cast_slice::<_, f32>(&[self]).iter().zip(bytemuck::cast_slice::<_, f32>(&[limit]))
        {
            all_are_less &= value < limit;
        }
        if all_are_less { then } else { self.all_if_less(limit, then, otherwise()) }
    }

    #[inline(always)]
    fn scale_all<const N: usize>(mut values: [Self; N], factor: Self) -> [Self; N] {
        for value in &mut values {
            *value = *value * factor;
        }
        values
    }

    /// `values * factor + addends`.
    #[inline(always)]
    fn mul_add_all<const N: usize>(values: [Self; N], factor: Self, mut addends: [Self; N]) -> [Self; N] {
        for index in 0..N {
            addends[index] = values[index].mul_add(factor, addends[index]);
        }
        addends
    }

    #[inline(always)]
    fn subtract_all<const N: usize>(mut values: [Self; N], others: [Self; N]) -> [Self; N] {
        for index in 0..N {
            values[index] = values[index] - others[index];
        }
        values
    }

    #[inline(always)]
    fn dot<const N: usize>(a: &[Self; N], b: &[Self; N]) -> Self {
        // Two short chains of sums end sooner than one long one.
        if let Some((a, b)) = a.as_array::<4>().zip(b.as_array::<4>()) {
            return a[1].mul_add(b[1], a[0] * b[0]) + a[3].mul_add(b[3], a[2] * b[2]);
        }
        let mut sum = a[0] * b[0];
        for index in 1..N {
            sum = a[index].mul_add(b[index], sum);
        }
        sum
    }

    /// The squared length, nudged so that dividing by it is finite for a zero vector too.
    #[inline(always)]
    fn nonzero_length_squared<const N: usize>(vector: &[Self; N]) -> Self {
        let mut sum = Self::splat(f32::MIN_POSITIVE);
        for &component in vector {
            sum = component.mul_add(component, sum);
        }
        sum
    }

    /// Scales to unit length. A zero vector stays zero.
    #[inline(always)]
    fn normalize<const N: usize>(vector: [Self; N]) -> [Self; N] {
        Self::scale_all(vector, Self::splat(1.0) / Self::nonzero_length_squared(&vector).sqrt())
    }

    /// Scales to unit length, or gives `fallback` for a vector that is too short, too long or not finite.
    #[inline(always)]
    fn normalize_or<const N: usize>(vector: [Self; N], fallback: [Self; N]) -> [Self; N] {
        let length_squared = Self::dot(&vector, &vector);
        let inverse = Self::splat(1.0) / length_squared.sqrt();
        // This is the length, but NaN where that is zero or infinite.
        let length = length_squared * inverse;
        Self::splat(SHORTEST).all_if_less(length, Self::scale_all(vector, inverse), fallback)
    }
}

/// Below this length, its square has lost precision.
const SHORTEST: f32 = 1e-18;
