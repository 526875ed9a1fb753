//! Reads the keys of one value back out of a prepared clip, for a GPU's table.

use super::prepared::ClipData;
use super::timeline::Between;
use crate::pose::Property;
use crate::simd::{Register, TILE};

/// When the keys of a value are.
pub(crate) struct KeyTimes<'a> {
    pub times: &'a [f32],
    /// Whether each time has three keys, as a glTF spline does.
    pub is_cubic: bool,
    /// The position of its strand among those of its property, or `None` for the clip's main table.
    pub strand: Option<usize>,
}

impl ClipData {
    /// Replaces `keys` with those of the joint at a place, or of a morph weight, padded with zeros. One that holds still
    /// has a single key and no times.
    pub fn read_keys(&self, property: Property, index: usize, keys: &mut Vec<[f32; 4]>) -> Option<KeyTimes<'_>> {
        keys.clear();
        let times = match property {
            Property::Rotation => self.read_keys_of::<4>(property, index, keys),
            Property::Translation | Property::Scale => self.read_keys_of::<3>(property, index, keys),
            Property::MorphWeight => self.read_keys_of::<1>(property, index, keys),
        };
        let moves = times.as_ref().is_some_and(|times| times.is_cubic || keys.iter().any(|key| *key != keys[0]));
        if !moves {
            keys.truncate(1);
        }
        times.filter(|_| moves)
    }

    fn read_keys_of<const N: usize>(
        &self,
        property: Property,
        index: usize,
        keys: &mut Vec<[f32; 4]>,
    ) -> Option<KeyTimes<'_>> {
        let padded = |key: [f32; N]| std::array::from_fn(|axis| key.get(axis).copied().unwrap_or(0.0));
        let lane = index % TILE;
        let has_lane = |lanes: u16| lanes >> lane & 1 != 0;

        // A value is in a strand, or in the main table, or held.
        let all_strands = &self.planes[property].strands;
        if let Some(strand) = self.strands(property, index / TILE).iter().find(|strand| has_lane(strand.run.lanes)) {
            let times = strand.table.timeline.times();
            let rows = if strand.is_cubic { 3 * times.len() } else { times.len() };
            keys.extend((0..rows).map(|row| padded(strand.key(row, lane))));
            return Some(KeyTimes { times, is_cubic: strand.is_cubic, strand: all_strands.element_offset(strand) });
        }

        let held = f32::read_all(self.held_tile::<N>(property, index / TILE), lane);
        let run = self.tile(index / TILE).runs[property];
        if !has_lane(run.lanes) {
            keys.push(padded(held));
            return None;
        }
        let times = self.table.timeline.times();
        for row in 0..times.len() {
            let at = Between { from: row, to: row, fraction: 0.0 };
            keys.push(padded(self.table.add_to_lane(held, run, lane, at)));
        }
        Some(KeyTimes { times, is_cubic: false, strand: None })
    }
}
