//! Packs a draft into the tables that are sampled.
//!
//! Every value is sampled as what the clip *holds* there plus its keys. So a constant is held and has no keys, a value
//! with float keys holds zero, and a vector with short keys holds its rest value, which leaves the sixteen bits for the
//! change.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use glam::Vec4;

use super::curve::is_close;
use super::draft::Grid;
use super::prepared::{ClipPlane, ClipTile, Tiling};
use super::table::{FULL_SHORT, Keys, Run, Strand, Table, WINDOW};
use super::timeline::Timeline;
use super::{ClipData, Column, Constant, Draft, PreparedClip, slerp};
use crate::Skeleton;
use crate::pose::{Extent, PerProperty, Planes, Property, Selection};
use crate::simd::{Floats16, SHORT_FACTOR, TILE, paired_position};

/// How the keys of a draft's main grid are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Floats,
    /// Sixteen bits: a rotation's components as they are, and a vector as its difference from the rest pose.
    Shorts,
}

/// A run of this many lanes takes all sixteen, which are quicker to read.
const FEWEST_DENSE_LANES: u32 = 13;

/// One tile of one plane, while it is being put together.
struct TileDraft {
    driven: u16,
    /// What the keys are added to. It starts as the rest pose.
    held: [Vec4; TILE],
    has_strand: bool,
    run: Run,
}

struct Packer<'a> {
    rest: &'a Planes,
    /// By tile and plane.
    drafts: BTreeMap<(usize, Property), TileDraft>,
    changes: Extent,
    moving: PerProperty<Selection>,
}

impl Draft {
    pub fn pack(&self, skeleton: &Skeleton, precision: Precision) -> PreparedClip {
        let mut packer = Packer {
            rest: &skeleton.data.rest,
            drafts: BTreeMap::new(),
            changes: Extent::NOTHING,
            moving: PerProperty::default(),
        };

        // The main table comes last, since it needs to know what is held in its tiles and which have strands.
        for constant in &self.constants {
            packer.hold(constant);
        }
        let mut planes = PerProperty::<ClipPlane>::default();
        for grid in &self.strands {
            planes[grid.columns[0].property].strands.push(packer.pack_strand(grid));
        }
        let table = packer.pack_main(&self.main, precision);
        let tiling = packer.list_tiles();
        for property in Property::ALL {
            planes[property].moving = packer.moving[property];
            planes[property].strands.shrink_to_fit();
        }
        static PACKED: AtomicU32 = AtomicU32::new(1);
        let data = ClipData {
            number: PACKED.fetch_add(1, Ordering::Relaxed),
            skeleton: skeleton.clone(),
            duration: self.duration,
            changes: packer.changes,
            plain: tiling.plain_extent(&planes),
            tiling,
            table,
            planes,
            weight_targets: self.weight_targets.clone().into(),
            first_frame: OnceLock::new(),
        };
        PreparedClip { data: Arc::new(data) }
    }
}

/// The sixteen values of a tile of `planes`, padded with zeros.
fn values_of_tile(planes: &Planes, property: Property, tile: usize) -> [Vec4; TILE] {
    std::array::from_fn(|lane| planes.padded_value(property, tile * TILE + lane))
}

impl Packer<'_> {
    /// Notes that the clip has a track for a value, and gives its tile.
    fn drive(&mut self, property: Property, index: usize) -> &mut TileDraft {
        let tile = index / TILE;
        let at_rest = || TileDraft {
            driven: 0,
            held: values_of_tile(self.rest, property, tile),
            has_strand: false,
            run: Run::EMPTY,
        };
        let draft = self.drafts.entry((tile, property)).or_insert_with(at_rest);
        draft.driven |= 1 << (index % TILE);
        draft
    }

    fn hold(&mut self, &Constant { property, index, value }: &Constant) {
        let held = &mut self.drive(property, index).held[index % TILE];
        if !is_close(value, *held) {
            *held = value;
            self.changes.include(property, index);
        }
    }

    /// Notes that the `columns` of one tile move, and gives their lanes and what each one's keys count from.
    fn set_moving(&mut self, columns: &[Column], counts_from_rest: bool) -> (u16, Vec<Vec4>) {
        let mut lanes = 0;
        let mut origins = Vec::with_capacity(columns.len());
        for &Column { property, index, .. } in columns {
            self.changes.include(property, index);
            self.moving[property] = self.moving[property] | Selection::of(index);
            lanes |= 1 << (index % TILE);
            let held = &mut self.drive(property, index).held[index % TILE];
            if !counts_from_rest {
                *held = Vec4::ZERO;
            }
            origins.push(*held);
        }
        (lanes, origins)
    }

    fn pack_main(&mut self, grid: &Grid, precision: Precision) -> Table {
        let mut runs = Vec::new();
        let mut row_len = 0;

        // Lay out one row: a run for each tile that moves.
        for columns in grid.columns.chunk_by(|a, b| a.property == b.property && a.index / TILE == b.index / TILE) {
            let Column { property, index, .. } = columns[0];

            // Shorts span the largest change of a run of vectors. A rotation's components are within one anyway.
            let is_ranged = precision == Precision::Shorts && property != Property::Rotation;
            let (mut lanes, origins) = self.set_moving(columns, is_ranged);
            let range = if is_ranged { largest_change(columns, &origins) } else { 1.0 };
            let mut unit = range / (FULL_SHORT * SHORT_FACTOR);

            // Floats take every lane, so that sampling needs no shuffle.
            if precision == Precision::Floats {
                lanes = u16::MAX;
                unit = 1.0;
            }
            let run = Run { lanes, is_dense: lanes.count_ones() >= FEWEST_DENSE_LANES, start: row_len as u32, unit };
            let has_arcs = property == Property::Rotation;
            let is_paired = run.is_dense && precision == Precision::Shorts;
            let mut filling = Filling { run, columns, origins, still: None, range, has_arcs, is_paired };
            row_len += filling.len();
            let draft = self.drive(property, index);
            draft.run = run;
            // Lanes that stand still have keys anyway. With their values there, the tile holds only zeros.
            if precision == Precision::Floats && !draft.has_strand {
                filling.still = Some(std::mem::take(&mut draft.held));
            }
            runs.push(filling);
        }

        // Fill in all the rows.
        let key_count = row_len * grid.times.len();
        let keys = match precision {
            Precision::Floats => float_keys(&runs, row_len, key_count),
            Precision::Shorts => short_keys(&runs, row_len, key_count),
        };
        Table { timeline: Timeline::new(&grid.times), row_len, keys }
    }

    fn pack_strand(&mut self, grid: &Grid) -> Strand {
        let Column { property, index, ref values } = grid.columns[0];
        let (lanes, origins) = self.set_moving(&grid.columns, false);
        self.drive(property, index).has_strand = true;
        let run = Run { lanes, ..Run::EMPTY };
        let has_arcs = property == Property::Rotation && !grid.is_cubic;
        let filling =
            Filling { run, columns: &grid.columns, origins, still: None, range: 1.0, has_arcs, is_paired: false };
        let row_len = filling.len();
        let keys = float_keys(&[filling], row_len, row_len * values.len());
        let table = Table { timeline: Timeline::new(&grid.times), row_len, keys };
        Strand { tile: index / TILE, run, table, is_cubic: grid.is_cubic }
    }

    /// It holds only the values that are not the rest pose's.
    fn list_tiles(&self) -> Tiling {
        let Tiling { mut tiles, mut held } = Tiling::default();
        // A tile in which everything moves holds nothing but zeros, so all such tiles share their held values.
        let mut zeros = PerProperty::<Option<u32>>::default();
        for (&(index, property), draft) in &self.drafts {
            if tiles.last().is_none_or(|tile| tile.index as usize != index) {
                tiles.push(ClipTile { index: index as u32, ..ClipTile::UNDRIVEN });
            }
            let last = tiles.len() - 1;
            let tile = &mut tiles[last];
            tile.driven[property] = draft.driven;
            tile.runs[property] = draft.run;

            // Sampling adds strands into a tile's held values, so those must be its own. Others are shared where they
            // can be.
            let held = &mut held[property];
            let mut append = || {
                let axes = 0..property.components();
                held.extend(axes.map(|axis| Floats16(draft.held.map(|value| value[axis]))));
                (held.len() / property.components() - 1) as u32
            };
            if draft.has_strand {
                tile.held[property] = append();
            } else if draft.held == [Vec4::ZERO; TILE] {
                tile.held[property] = *zeros[property].get_or_insert_with(append);
            } else if draft.held != values_of_tile(self.rest, property, index) {
                tile.held[property] = append();
            }
        }
        tiles.shrink_to_fit();
        for held in &mut held.0 {
            held.shrink_to_fit();
        }
        Tiling { tiles, held }
    }
}

fn largest_change(columns: &[Column], origins: &[Vec4]) -> f32 {
    let mut largest = f32::MIN_POSITIVE;
    for (column, &origin) in columns.iter().zip(origins) {
        largest =
            column.values.iter().fold(largest, |largest, &value| largest.max((value - origin).abs().max_element()));
    }
    largest
}

fn float_keys(runs: &[Filling], row_len: usize, key_count: usize) -> Keys {
    let mut keys = vec![Floats16::default(); (key_count + WINDOW).div_ceil(TILE)];
    for filling in runs {
        filling.write(bytemuck::cast_slice_mut(&mut keys), row_len);
    }
    Keys::Floats(keys.into())
}

fn short_keys(runs: &[Filling], row_len: usize, key_count: usize) -> Keys {
    let mut exact = vec![0.0; key_count];
    let mut keys = vec![0_i16; key_count + WINDOW];
    for filling in runs {
        filling.write(&mut exact, row_len);
        for start in (filling.run.start as usize..key_count).step_by(row_len) {
            // A paired short is read with the one before it as a fraction, which its rounding makes up for.
            let mut fraction = 0.0;
            for index in start..start + filling.len() {
                keys[index] = (exact[index] / filling.range * FULL_SHORT - fraction).round() as i16;
                if filling.is_paired {
                    fraction = f32::from(keys[index] as u16) / SHORT_FACTOR;
                }
            }
        }
    }
    Keys::Shorts(keys.into())
}

/// What goes into one run.
struct Filling<'a> {
    run: Run,
    columns: &'a [Column],
    origins: Vec<Vec4>,
    /// For a run of all lanes, the keys of those that have no column.
    still: Option<[Vec4; TILE]>,
    /// The largest size of any key.
    range: f32,
    has_arcs: bool,
    /// Whether it is a dense run of shorts, which begins with a spare one.
    is_paired: bool,
}

impl Filling<'_> {
    /// How many keys each component has.
    fn lane_count(&self) -> usize {
        if self.run.is_dense { TILE } else { self.run.lanes.count_ones() as usize }
    }

    /// How many keys it takes in each row.
    fn len(&self) -> usize {
        let components = self.columns[0].property.components() + usize::from(self.has_arcs);
        usize::from(self.is_paired) + self.lane_count() * components
    }

    /// Where the first component of a lane lies in a row.
    fn position(&self, lane: usize) -> usize {
        let earlier_lanes = self.run.lanes & !(u16::MAX << lane);
        self.run.start as usize
            + if self.is_paired { paired_position(lane) } else { earlier_lanes.count_ones() as usize }
    }

    /// Writes the run into every row.
    fn write(&self, keys: &mut [f32], row_len: usize) {
        let count = self.lane_count();
        let Column { property, ref values, .. } = self.columns[0];

        // Fill every lane with what it holds, if the run has all lanes.
        for (lane, value) in self.still.iter().flatten().enumerate() {
            for row in 0..values.len() {
                for axis in 0..property.components() {
                    keys[row * row_len + self.position(lane) + axis * count] = value[axis];
                }
            }
        }

        // Then write the moving lanes: component after component, and for a rotation the arc to its next key.
        for (column, &origin) in self.columns.iter().zip(&self.origins) {
            let first = self.position(column.index % TILE);
            for (row, &value) in column.values.iter().enumerate() {
                let key = (value - origin).to_array();
                for (axis, &component) in key[..column.property.components()].iter().enumerate() {
                    keys[row * row_len + first + axis * count] = component;
                }
                if let Some(&next) = column.values.get(row + 1).filter(|_| self.has_arcs) {
                    keys[row * row_len + first + key.len() * count] = slerp::arc(value, next);
                }
            }
        }
    }
}
