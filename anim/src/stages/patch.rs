//! Brings a clip, for one sample, into the plain form that [`sample`](super::sample) loops over.
//!
//! That loop knows only held values and the keys of one table, and wants an entry for every tile. So a copy of the clip's
//! tiling takes in all else: the tiles that it has no tracks for, its strands, and the turn that is taken from its root.

use glam::{Quat, Vec4};

use super::playlist::Entry;
use crate::SimdPath;
use crate::clip::{ClipData, ClipTile, Tiling};
use crate::pose::{Coverage, Extent, Property, Selection, tile_of, tile_of_mut};
use crate::same_bits::Rotation;
use crate::simd::{Register, Stage, TILE};

#[derive(Debug, Clone, Default)]
pub(super) struct Patch(Tiling);

fn tile_count(extent: Extent) -> usize {
    (extent.0.into_iter().max().unwrap_or(0) as usize).div_ceil(TILE)
}

impl Patch {
    pub fn make_room(&mut self, extent: Extent) {
        self.0.tiles.clear();
        self.0.tiles.reserve(tile_count(extent));
        for property in Property::ALL {
            // A root that is turned takes one more tile.
            let tiles = (extent[property] as usize).div_ceil(TILE) + 1;
            self.0.held[property].clear();
            self.0.held[property].reserve(tiles * property.components());
        }
    }

    /// A tiling that holds within `extent` and `selection`.
    #[inline(never)]
    pub fn make(&mut self, path: SimdPath, entry: &Entry, extent: Extent, selection: Selection) -> &Tiling {
        let Entry { clip, time, rows, .. } = *entry;
        let tiling = &mut self.0;
        tiling.tiles.clear();
        tiling.tiles.resize(tile_count(extent), ClipTile::UNDRIVEN);
        for tile in &clip.tiling.tiles {
            let Some(copy) = tiling.tiles.get_mut(tile.index as usize) else { break };
            *copy = *tile;
        }
        for property in Property::ALL.into_iter().filter(|&property| extent[property] > 0) {
            tiling.held[property].clone_from(&clip.tiling.held[property]);
        }

        if clip.planes.0.iter().any(|plane| !plane.strands.is_empty()) {
            path.run_stage(AddStrands { clip, time, extent, selection, tiling });
        }
        if let Some(root) = entry.root.filter(|root| root.place() < extent[Property::Rotation] as usize)
            && let Some(turn) = root.turn(time, rows)
        {
            turn_joint(tiling, entry, root.place(), turn.conjugate());
        }
        tiling
    }
}

/// Keys are added to what is held, so holding the difference as well gives the turned rotation.
fn turn_joint(tiling: &mut Tiling, entry: &Entry, place: usize, by: Quat) {
    const PLANE: Property = Property::Rotation;
    let Tiling { tiles, held } = tiling;
    let tile = &mut tiles[place / TILE];
    let rest = entry.clip.skeleton.data.rest.tiles::<4>(PLANE);
    let mut own = *tile_of(&held[PLANE], tile.held[PLANE] as usize).unwrap_or(&rest[place / TILE]);

    let before = f32::read_all(&own, place);
    let value = entry.clip.table.add_to_lane(before, tile.runs[PLANE], place % TILE, entry.rows);
    let change = Vec4::from(by.after(Quat::from_array(value))) - Vec4::from(value);
    f32::write_all((Vec4::from(before) + change).into(), &mut own, place);

    // Other tiles may share the values that it held.
    tile.held[PLANE] = (held[PLANE].len() / own.len()) as u32;
    held[PLANE].extend(own);
}

/// Strands have timelines of their own, so they are sampled first and then count as held.
struct AddStrands<'a> {
    clip: &'a ClipData,
    time: f32,
    extent: Extent,
    selection: Selection,
    tiling: &'a mut Tiling,
}

impl Stage for AddStrands<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.add_plane::<R, 4>(Property::Rotation);
        for property in [Property::Translation, Property::Scale] {
            self.add_plane::<R, 3>(property);
        }
        self.add_plane::<R, 1>(Property::MorphWeight);
    }
}

impl AddStrands<'_> {
    #[inline(always)]
    fn add_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.extent, self.selection);
        for strand in &self.clip.planes[property].strands {
            if (0..R::PER_TILE).any(|register| coverage.has::<R>(strand.tile, register)) {
                let own = self.tiling.tiles[strand.tile].held[property] as usize;
                let tile = tile_of_mut(&mut self.tiling.held[property], own).expect("a strand's tile has held values");
                strand.add_to::<R, N>(self.time, tile, 0..R::PER_TILE);
            }
        }
    }
}
