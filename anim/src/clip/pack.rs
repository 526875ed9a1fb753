//! Packs a draft into the tables that are sampled.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use glam::Vec4;

use super::curve::is_close;
use super::draft::Grid;
use super::prepared::{ClipPlane, ClipTile};
use super::table::{FULL_SHORT, Keys, Run, Strand, Table, WINDOW};
use super::timeline::Timeline;
use super::{ClipData, Column, Constant, Draft, PreparedClip, slerp};
use crate::Skeleton;
use crate::pose::{Extent, PerProperty, Planes, Property};
use crate::simd::{Floats16, SHORT_FACTOR, STORED};

/// How the keys of a draft's main grid are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Floats,
    /// Sixteen bits: a rotation's components as they are, and a vector as its difference from the rest pose.
    Shorts,
}

/// One tile of one plane, while it is being put together.
struct Source {
    driven: u16,
    /// What the keys are added to. It starts as the rest pose.
    held: [Vec4; STORED],
    has_strand: bool,
    run: Run,
}

struct Packer<'a> {
    rest: &'a Planes,
    /// By tile and plane.
    sources: BTreeMap<(usize, Property), Source>,
    changes: Extent,
}

impl Draft {
    pub fn pack(&self, skeleton: &Skeleton, precision: Precision) -> PreparedClip {
        let mut packer = Packer { rest: &skeleton.data.rest, sources: BTreeMap::new(), changes: Extent::NOTHING };
        for constant in &self.constants {
            packer.hold(constant);
        }
        let mut planes = PerProperty::<ClipPlane>::default();
        for grid in &self.strands {
            planes[grid.columns[0].property].strands.push(packer.pack_strand(grid));
        }
        let table = packer.pack_main(&self.main, precision);
        let tiles = packer.list_tiles(&mut planes);
        static PACKED: AtomicU32 = AtomicU32::new(1);
        let data = ClipData {
            number: PACKED.fetch_add(1, Ordering::Relaxed),
            skeleton: skeleton.clone(),
            duration: self.duration,
            changes: packer.changes,
            tiles,
            table,
            planes,
            weight_targets: self.weight_targets.clone().into(),
            first_frame: OnceLock::new(),
        };
        PreparedClip { data: Arc::new(data) }
    }
}

/// The sixteen values of a tile of `planes`, padded with zeros.
fn values_of_tile(planes: &Planes, property: Property, tile: usize) -> [Vec4; STORED] {
    let components = &planes.plane(property)[tile * property.components()..][..property.components()];
    let component = |axis: usize, lane: usize| components.get(axis).map_or(0.0, |stored| stored.0[lane]);
    std::array::from_fn(|lane| Vec4::from_array(std::array::from_fn(|axis| component(axis, lane))))
}

impl Packer<'_> {
    /// Notes that the clip has a track for a value, and gives its tile.
    fn drive(&mut self, property: Property, index: usize) -> &mut Source {
        let tile = index / STORED;
        let at_rest = || Source {
            driven: 0,
            held: values_of_tile(self.rest, property, tile),
            has_strand: false,
            run: Run::EMPTY,
        };
        let source = self.sources.entry((tile, property)).or_insert_with(at_rest);
        source.driven |= 1 << (index % STORED);
        source
    }

    fn hold(&mut self, &Constant { property, index, value }: &Constant) {
        let held = &mut self.drive(property, index).held[index % STORED];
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
            lanes |= 1 << (index % STORED);
            let held = &mut self.drive(property, index).held[index % STORED];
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
        for columns in grid.columns.chunk_by(|a, b| a.property == b.property && a.index / STORED == b.index / STORED) {
            let Column { property, index, .. } = columns[0];
            let is_ranged = precision == Precision::Shorts && property != Property::Rotation;
            let (mut lanes, origins) = self.set_moving(columns, is_ranged);
            let range = if is_ranged { largest_change(columns, &origins) } else { 1.0 };
            let mut step = range / (FULL_SHORT * SHORT_FACTOR);
            if precision == Precision::Floats {
                lanes = u16::MAX;
                step = 1.0;
            }
            let run = Run { lanes, start: row_len as u32, step };
            let has_arcs = property == Property::Rotation;
            let mut filling = Filling { run, columns, origins, still: None, range, has_arcs };
            row_len += filling.len();
            let source = self.drive(property, index);
            source.run = run;
            // Lanes that stand still have keys anyway. With their values there, the tile is dense.
            if precision == Precision::Floats && !source.has_strand {
                filling.still = Some(std::mem::take(&mut source.held));
            }
            runs.push(filling);
        }

        let key_count = row_len * grid.times.len();
        let keys = match precision {
            Precision::Floats => float_keys(&runs, row_len, key_count),
            Precision::Shorts => {
                let mut keys = vec![0; key_count + WINDOW];
                for filling in &runs {
                    filling.write(&mut keys, row_len, |value| (value / filling.range * FULL_SHORT).round() as i16);
                }
                Keys::Shorts(keys.into())
            }
        };
        Table { timeline: Timeline::new(&grid.times), row_len, keys }
    }

    fn pack_strand(&mut self, grid: &Grid) -> Strand {
        let Column { property, index, ref values } = grid.columns[0];
        let (lanes, origins) = self.set_moving(&grid.columns, false);
        self.drive(property, index).has_strand = true;
        let run = Run { lanes, ..Run::EMPTY };
        let has_arcs = property == Property::Rotation && !grid.is_cubic;
        let filling = Filling { run, columns: &grid.columns, origins, still: None, range: 1.0, has_arcs };
        let row_len = filling.len();
        let keys = float_keys(&[filling], row_len, row_len * values.len());
        let table = Table { timeline: Timeline::new(&grid.times), row_len, keys };
        Strand { tile: index / STORED, run, table, is_cubic: grid.is_cubic }
    }

    /// Adds to `planes` the held values that are not the rest pose's.
    fn list_tiles(&self, planes: &mut PerProperty<ClipPlane>) -> Box<[ClipTile]> {
        let mut tiles: Vec<ClipTile> = Vec::new();
        // A tile in which everything moves holds nothing but zeros, so all such tiles share their held values.
        let mut zeros = PerProperty::<Option<u32>>::default();
        for (&(index, property), source) in &self.sources {
            if tiles.last().is_none_or(|tile| tile.index as usize != index) {
                tiles.push(ClipTile { index: index as u32, ..ClipTile::UNDRIVEN });
            }
            let last = tiles.len() - 1;
            let tile = &mut tiles[last];
            tile.driven[property] = source.driven;
            tile.runs[property] = source.run;

            let plane = &mut planes[property];
            let is_only_keys =
                source.run.lanes == u16::MAX && !source.has_strand && source.held == [Vec4::ZERO; STORED];
            let is_unscaled = property == Property::Rotation || source.run.step == 1.0;
            plane.dense_tiles += usize::from(index == plane.dense_tiles && is_only_keys && is_unscaled);

            let held = &mut plane.held;
            let mut append = || {
                let axes = 0..property.components();
                held.extend(axes.map(|axis| Floats16(source.held.map(|value| value[axis]))));
                (held.len() / property.components() - 1) as u32
            };
            if source.has_strand {
                tile.held[property] = append();
            } else if source.held == [Vec4::ZERO; STORED] {
                tile.held[property] = *zeros[property].get_or_insert_with(append);
            } else if source.held != values_of_tile(self.rest, property, index) {
                tile.held[property] = append();
            }
        }
        for plane in &mut planes.0 {
            plane.held.shrink_to_fit();
            plane.strands.shrink_to_fit();
        }
        tiles.into()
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
    let mut keys = vec![Floats16::default(); (key_count + WINDOW).div_ceil(STORED)];
    for filling in runs {
        filling.write(bytemuck::cast_slice_mut(&mut keys), row_len, |value| value);
    }
    Keys::Floats(keys.into())
}

/// What goes into one run.
struct Filling<'a> {
    run: Run,
    columns: &'a [Column],
    origins: Vec<Vec4>,
    /// For a run of all lanes, the keys of those that have no column.
    still: Option<[Vec4; STORED]>,
    /// The largest size of any key.
    range: f32,
    has_arcs: bool,
}

impl Filling<'_> {
    /// How many keys it takes in each row.
    fn len(&self) -> usize {
        self.run.lanes.count_ones() as usize * (self.columns[0].property.components() + usize::from(self.has_arcs))
    }

    fn write<T>(&self, keys: &mut [T], row_len: usize, encode: impl Fn(f32) -> T) {
        let count = self.run.lanes.count_ones() as usize;
        let Column { property, ref values, .. } = self.columns[0];
        for (lane, value) in self.still.iter().flatten().enumerate() {
            for row in 0..values.len() {
                for axis in 0..property.components() {
                    keys[row * row_len + self.run.start as usize + axis * count + lane] = encode(value[axis]);
                }
            }
        }
        for (column, &origin) in self.columns.iter().zip(&self.origins) {
            let earlier_lanes = self.run.lanes & !(u16::MAX << (column.index % STORED));
            let first = self.run.start as usize + earlier_lanes.count_ones() as usize;
            for (row, &value) in column.values.iter().enumerate() {
                let key = (value - origin).to_array();
                for (axis, &component) in key[..column.property.components()].iter().enumerate() {
                    keys[row * row_len + first + axis * count] = encode(component);
                }
                if let Some(&next) = column.values.get(row + 1).filter(|_| self.has_arcs) {
                    keys[row * row_len + first + key.len() * count] = encode(slerp::arc(value, next));
                }
            }
        }
    }
}
