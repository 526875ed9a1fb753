//! Keys packed in rows, and their values at a time.
//!
//! A row holds only what moves. For each tile it has a *run*: the first component of the tile's moving lanes, then the
//! second, and so on, and for rotations the arc to the next row. One shuffle deals them out to their lanes and zeroes
//! the others, so that adding the result to the values that the clip holds gives the whole tile.
//!
//! ```text
//! the run of a tile in which joints 1 and 4 turn   x1 x4 y1 y4 z1 z4 w1 w4 arc1 arc4
//! its first component, dealt out                   0 x1 0 0 x4 0 0 0 ...
//! ```
//!
//! A *dense* run has keys for all lanes, and needs no shuffle. Floats are always so, and shorts where most lanes move.

use std::sync::Arc;

use rigwork_scene::internal::prefetch;

use super::slerp;
use super::timeline::{Between, Timeline};
use crate::simd::{Floats16, Register, SHORT_FACTOR, TILE, quaternion};

/// A run is read through a window of a fixed size, which takes one bounds check. Keys end with this many spare ones. A
/// rotation's run has five tiles of keys at most, and a load may reach one tile past its start.
pub(super) const WINDOW: usize = 6 * TILE;

/// The short that stands for one in a rotation, and for the largest change in a run of vectors.
pub(super) const FULL_SHORT: f32 = i16::MAX as f32;

/// Where one tile's keys lie in each row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    /// Those that move.
    pub lanes: u16,
    pub is_dense: bool,
    pub start: u32,
    /// What a translation's or a scale's keys are multiplied by.
    pub unit: f32,
}

impl Run {
    pub const EMPTY: Self = Self { lanes: 0, is_dense: false, start: 0, unit: 1.0 };
}

/// Clones share its keys.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub timeline: Timeline,
    pub row_len: usize,
    pub keys: Keys,
}

#[derive(Debug, Clone)]
pub(crate) enum Keys {
    Floats(Arc<[Floats16]>),
    Shorts(Arc<[i16]>),
}

/// One way of storing keys.
pub(crate) trait KeyFormat {
    type Key: 'static;
    /// What a rotation's keys are multiplied by.
    const ROTATION_UNIT: f32;
    /// Whether it is precise enough to show the third term of the series for slerp.
    const IS_FINE: bool = true;
    /// Whether every run is dense, and has the values of the lanes that stand still too.
    const IS_WHOLE: bool = false;

    fn expand<R: Register>(keys: &[Self::Key; TILE], lanes: u16) -> R;
    /// One register of one component of a dense run.
    fn read_dense<R: Register>(keys: &[Self::Key; TILE + 1], register: usize) -> R;
}

/// A clip's main table has `WHOLE` ones, and a strand's are packed.
pub(crate) struct Floats<const WHOLE: bool>;
pub(crate) type WholeFloats = Floats<true>;
type PackedFloats = Floats<false>;
pub(crate) struct Shorts;

impl<const WHOLE: bool> KeyFormat for Floats<WHOLE> {
    type Key = f32;
    const ROTATION_UNIT: f32 = 1.0;
    const IS_WHOLE: bool = WHOLE;

    #[inline(always)]
    fn expand<R: Register>(keys: &[f32; TILE], lanes: u16) -> R {
        R::expand_floats(keys, lanes)
    }

    #[inline(always)]
    fn read_dense<R: Register>(keys: &[f32; TILE + 1], register: usize) -> R {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&keys[register % R::PER_TILE * R::WIDTH..][..R::WIDTH]))
    }
}

impl KeyFormat for Shorts {
    type Key = i16;
    const ROTATION_UNIT: f32 = 1.0 / (FULL_SHORT * SHORT_FACTOR);
    const IS_FINE: bool = false;

    #[inline(always)]
    fn expand<R: Register>(keys: &[i16; TILE], lanes: u16) -> R {
        R::expand_shorts(keys, lanes)
    }

    #[inline(always)]
    fn read_dense<R: Register>(keys: &[i16; TILE + 1], register: usize) -> R {
        R::convert_pairs(keys, register)
    }
}

/// A time between two rows of a table.
pub(crate) struct Rows<'a, R, K: KeyFormat> {
    /// The keys from the start of each row on. They have one length, so that one bounds check serves both.
    from: &'a [K::Key],
    to: &'a [K::Key],
    fraction: R,
}

/// The keys of one run in the two rows around a time.
pub(crate) struct AtTime<'a, R, K: KeyFormat> {
    rows: &'a Rows<'a, R, K>,
    run: Run,
    from: &'a [K::Key; WINDOW],
    to: &'a [K::Key; WINDOW],
}

impl<'a, R: Register, K: KeyFormat> Rows<'a, R, K> {
    #[inline(always)]
    pub fn new(table: &Table, keys: &'a [K::Key], Between { from, to, fraction }: Between) -> Self {
        let to = &keys[to * table.row_len..];
        Self { from: &keys[from * table.row_len..][..to.len()], to, fraction: R::splat(fraction) }
    }

    /// `run` must have some lane.
    #[inline(always)]
    pub fn of_run(&self, run: Run) -> AtTime<'_, R, K> {
        let run = if K::IS_WHOLE { Run { lanes: u16::MAX, is_dense: true, unit: 1.0, ..run } } else { run };
        AtTime { rows: self, run, from: window(self.from, 0, run), to: window(self.to, 0, run) }
    }
}

#[inline(always)]
fn window<T>(keys: &[T], row_start: usize, run: Run) -> &[T; WINDOW] {
    let start = row_start + run.start as usize;
    keys[start..start + WINDOW].try_into().expect("a window has its own length")
}

/// The keys of one register of a run.
#[inline(always)]
fn read<R: Register, K: KeyFormat, const N: usize>(window: &[K::Key; WINDOW], run: Run, register: usize) -> [R; N] {
    let mut values = [R::zeroed(); N];
    if run.is_dense {
        for (component, value) in values.iter_mut().enumerate() {
            *value = K::read_dense(
                window[component * TILE..].first_chunk().expect("a window holds a run and more"),
                register,
            );
        }
        return values;
    }

    // Each component has a key for every moving lane, and those of the tile's earlier registers come first.
    let count = run.lanes.count_ones() as usize;
    let earlier_lanes = !(u16::MAX << (register % R::PER_TILE * R::WIDTH));
    let skipped = (run.lanes & earlier_lanes).count_ones() as usize;
    let window = &window[skipped..];
    for (component, value) in values.iter_mut().enumerate() {
        let keys = window[component * count..].first_chunk().expect("a window holds a run and more");
        *value = K::expand(keys, R::lanes_of_register(run.lanes, register));
    }
    values
}

impl<R: Register, K: KeyFormat> AtTime<'_, R, K> {
    /// Paired shorts are not quite zero in the lanes that stand still.
    #[inline(always)]
    fn where_moving(&self, weight: R, register: usize) -> R {
        if self.run.is_dense && !K::IS_WHOLE {
            weight.keep(R::lanes_of_register(self.run.lanes, register))
        } else {
            weight
        }
    }

    /// Adds the interpolated keys of one register to `held`. Four components are a rotation.
    #[inline(always)]
    pub fn add_to<const N: usize>(&self, held: [R; N], register: usize) -> [R; N] {
        let run = self.run;
        // In a wide register, keys of zero cost less than a branch.
        if R::WIDTH == 1 && R::lanes_of_register(run.lanes, register) == 0 {
            return held;
        }
        let from = read::<R, K, N>(self.from, run, register);
        let to = read::<R, K, N>(self.to, run, register);

        // A vector goes in a straight line.
        if N != 4 {
            let between = R::mul_add_all(R::subtract_all(to, from), self.rows.fraction, from);
            return R::mul_add_all(between, self.where_moving(R::splat(run.unit), register), held);
        }

        // A rotation is slerped, with weights from the arc that is stored after its four components.
        let [.., arc] = read::<R, K, 5>(self.from, run, register);
        let [from_weight, to_weight] = slerp_weights::<R, K>(self.rows.fraction, arc);
        R::mul_add_all(
            to,
            self.where_moving(to_weight, register),
            R::mul_add_all(from, self.where_moving(from_weight, register), held),
        )
    }
}

/// The weights of two rows' rotations. All but the last step is the same for every run, and is lifted out of their loop.
#[inline(always)]
fn slerp_weights<R: Register, K: KeyFormat>(fraction: R, arc: R) -> [R; 2] {
    // The arc and the rotation are both read as keys, which the unit makes up for.
    let mut weights = [arc; 2];
    for (weight, [constant, linear, square]) in weights.iter_mut().zip(slerp::weight_series(fraction, K::ROTATION_UNIT))
    {
        let slope = if K::IS_FINE { square.mul_add(arc, linear) } else { linear };
        *weight = slope.mul_add(arc, constant);
    }
    weights
}

/// Lanes of one tile that have a timeline of their own.
#[derive(Debug, Clone)]
pub(crate) struct Strand {
    pub tile: usize,
    pub run: Run,
    /// Of floats.
    pub table: Table,
    pub is_cubic: bool,
}

impl Strand {
    /// Adds its values at `time` to the given registers of a tile.
    #[inline(always)]
    pub fn add_to<R: Register, const N: usize>(
        &self,
        time: f32,
        tile: &mut [Floats16; N],
        registers: std::ops::Range<usize>,
    ) {
        let Keys::Floats(keys) = &self.table.keys else { unreachable!("strands are not quantised") };
        let keys: &[f32] = bytemuck::cast_slice(keys);
        let between = self.table.timeline.locate(time);
        let registers = registers.filter(|&register| R::lanes_of_register(self.run.lanes, register) != 0);
        if self.is_cubic {
            for register in registers {
                let spline = self.spline::<R, N>(keys, between, register);
                R::write_all(R::mul_add_all(spline, R::splat(1.0), R::read_all(tile, register)), tile, register);
            }
        } else {
            let rows = Rows::<R, PackedFloats>::new(&self.table, keys, between);
            for register in registers {
                R::write_all(
                    rows.of_run(self.packed_run()).add_to(R::read_all(tile, register), register),
                    tile,
                    register,
                );
            }
        }
    }

    /// Spares the code for dense runs.
    #[inline(always)]
    fn packed_run(&self) -> Run {
        Run { is_dense: false, ..self.run }
    }

    /// One lane's key in one row.
    pub fn key<const N: usize>(&self, row: usize, lane: usize) -> [f32; N] {
        let Keys::Floats(keys) = &self.table.keys else { unreachable!("strands are not quantised") };
        read::<f32, PackedFloats, N>(
            window(bytemuck::cast_slice(keys), row * self.table.row_len, self.run),
            self.run,
            lane,
        )
    }

    /// The cubic Hermite spline of the glTF specification, appendix C.
    #[inline(always)]
    fn spline<R: Register, const N: usize>(&self, keys: &[f32], between: Between, register: usize) -> [R; N] {
        let Between { from, to, fraction } = between;
        // Each key has three rows: its arriving tangent, its value and its leaving tangent.
        let mut rows = [[R::zeroed(); N]; 4];
        for (values, row) in rows.iter_mut().zip([from * 3 + 1, from * 3 + 2, to * 3, to * 3 + 1]) {
            *values = read::<R, PackedFloats, N>(
                window(keys, row * self.table.row_len, self.run),
                self.packed_run(),
                register,
            );
        }
        let [start, leaving, arriving, end] = rows;

        // The four basis functions, regrouped as an eased line between the values and a bulge for each tangent.
        let times = self.table.timeline.times();
        let remaining = 1.0 - fraction;
        let bulge = (times[to] - times[from]) * fraction * remaining;
        let ease = fraction * fraction * (3.0 - 2.0 * fraction);
        let mut value = R::mul_add_all(R::subtract_all(end, start), R::splat(ease), start);
        value = R::mul_add_all(leaving, R::splat(bulge * remaining), value);
        value = R::mul_add_all(arriving, R::splat(-bulge * fraction), value);

        if let Ok(rotation) = <&mut [R; 4]>::try_from(&mut value[..]) {
            *rotation = quaternion::unit(*rotation);
            // The other lanes have become the identity.
            rotation[3] = rotation[3].keep(R::lanes_of_register(self.run.lanes, register));
        }
        value
    }
}

impl Table {
    /// Adds one lane of a run, interpolated between `rows`, to `held`.
    #[inline]
    pub fn add_to_lane<const N: usize>(&self, held: [f32; N], run: Run, lane: usize, rows: Between) -> [f32; N] {
        match &self.keys {
            _ if run.lanes == 0 => held,
            Keys::Floats(keys) => {
                Rows::<f32, WholeFloats>::new(self, bytemuck::cast_slice(keys), rows).of_run(run).add_to(held, lane)
            }
            Keys::Shorts(keys) => Rows::<f32, Shorts>::new(self, keys, rows).of_run(run).add_to(held, lane),
        }
    }

    /// Asks for two rows ahead of their use.
    #[inline(always)]
    pub(super) fn prefetch(&self, &Between { from, to, .. }: &Between) {
        let rows = from * self.row_len..(to + 1) * self.row_len;
        match &self.keys {
            Keys::Floats(keys) => prefetch(&bytemuck::cast_slice::<_, f32>(keys)[rows]),
            Keys::Shorts(keys) => prefetch(&keys[rows]),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let keys = match &self.keys {
            Keys::Floats(keys) => size_of_val(&**keys),
            Keys::Shorts(keys) => size_of_val(&**keys),
        };
        keys + self.timeline.heap_bytes()
    }
}
