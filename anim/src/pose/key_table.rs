//! A clip's step and linear tracks on one timeline, eight joints to a vector.
//!
//! A straight line, a great arc and a step can all be cut at any time without changing them. So every track gets a key
//! at every other track's times, and one search then finds two adjacent rows that hold the whole pose.

use glam::Vec4;
use rigwork_scene::Interpolation;

use super::block::{self, Block};
use super::track::Between;
use super::{Skeleton, Track, slerp};
use crate::simd::{Floats8, LANES};

/// Tracks whose times have little in common would make a table of quadratic size. It may be this many times larger than
/// its tracks, plus a small allowance.
const MOST_GROWTH: usize = 24;
const ALLOWANCE_FLOATS: usize = 4096;

/// The vectors in a row for a block's translation, rotation and scale. A rotation has the arc to the next row as well.
const VECTORS: [usize; 3] = [3, 5, 3];

/// A block of joints that the clip has tracks for.
#[derive(Debug)]
pub(super) struct DrivenBlock {
    /// The values of whatever does not move.
    pub held: Block,
    /// Which block of the skeleton this is.
    pub index: usize,
    /// Whether translation, rotation and scale are in the rows.
    pub moving: [bool; 3],
}

#[derive(Debug, Default)]
pub(super) struct KeyTable {
    pub blocks: Vec<DrivenBlock>,
    /// Each row's time. A jump has two rows.
    pub times: Vec<f32>,
    /// Row after row: what moves in each block, in order.
    pub rows: Vec<Floats8>,
    pub row_len: usize,
    /// Set when the times are evenly spaced, as most exporters write them.
    rows_per_second: Option<f32>,
}

/// A joint's track, with the joint's place in the skeleton's order.
pub(super) type PlacedTrack<'a> = (usize, Track<'a>);

fn property(track: &Track) -> usize {
    track.target.range().start / 3
}

fn moves_in_lines(track: &Track) -> bool {
    track.times.len() > 1 && !track.is_cubic()
}

impl KeyTable {
    /// Takes tracks sorted by place. Also returns the indices of those that the table leaves out.
    pub(super) fn new(skeleton: &Skeleton, tracks: &[PlacedTrack]) -> (Self, Vec<usize>) {
        let lines = || tracks.iter().map(|(_, track)| track).filter(|track| moves_in_lines(track));
        let mut table =
            Self { blocks: driven_blocks(skeleton, tracks), times: merged_times(lines()), ..Self::default() };
        table.row_len = table.blocks.iter().map(|block| vectors_before(block, 3)).sum();
        let most_floats = lines().map(|track| track.values.len()).sum::<usize>() * MOST_GROWTH + ALLOWANCE_FLOATS;
        let fits = table.times.len().saturating_mul(table.row_len * LANES) <= most_floats;
        if fits {
            table.fill_rows(tracks);
            table.rows_per_second = even_rate(&table.times);
        } else {
            table.blocks.iter_mut().for_each(|block| block.moving = [false; 3]);
            (table.times, table.row_len) = (Vec::new(), 0);
        }
        let is_left_out = |track: &Track| track.times.len() > 1 && (track.is_cubic() || !fits);
        (table, (0..tracks.len()).filter(|&index| is_left_out(&tracks[index].1)).collect())
    }

    /// The rows around `time`. There must be some.
    #[inline(always)]
    pub(super) fn locate(&self, time: f32) -> Between {
        if let Some(rate) = self.rows_per_second {
            let guess = ((time - self.times[0]) * rate) as u32 as usize;
            if matches!(self.times.get(guess..), Some(&[from, to, ..]) if from <= time && time < to) {
                return Between::after_keys(guess + 1, &self.times, time);
            }
        }
        Between::at(&self.times, time)
    }

    fn fill_rows(&mut self, tracks: &[PlacedTrack]) {
        let mut held_row = Vec::with_capacity(self.row_len);
        for block in &self.blocks {
            let ranges = [block::TRANSLATION, block::ROTATION, block::SCALE];
            for (property, range) in ranges.into_iter().enumerate().filter(|(property, _)| block.moving[*property]) {
                let end = held_row.len() + VECTORS[property];
                held_row.extend_from_slice(&block.held.components()[range]);
                held_row.resize(end, Floats8::default());
            }
        }
        self.rows = held_row.repeat(self.times.len());

        let mut block_start = 0;
        for (index, tracks) in by_block(tracks).enumerate() {
            for (place, track) in tracks.iter().filter(|(_, track)| moves_in_lines(track)) {
                let column = block_start + vectors_before(&self.blocks[index], property(track));
                self.fill_column(column, place % LANES, track);
            }
            block_start += vectors_before(&self.blocks[index], 3);
        }
    }

    fn fill_column(&mut self, column: usize, lane: usize, track: &Track) {
        let mut previous = Vec4::ZERO;
        for (row, &time) in self.times.iter().enumerate() {
            let jumps_next = self.times.get(row + 1) == Some(&time);
            let between =
                if jumps_next { Between::just_before(track.times, time) } else { Between::at(track.times, time) };
            let mut value = [0.0; 4];
            track.interpolate(between, &mut value[..track.width()]);
            let start = row * self.row_len + column;
            if track.target.is_rotation() {
                let rotation = slerp::on_side_of(previous, Vec4::from(value));
                if row > 0 {
                    self.rows[start - self.row_len + 4].0[lane] = slerp::arc(previous, rotation);
                }
                (previous, value) = (rotation, rotation.into());
            }
            block::write_lane(&mut self.rows[start..], lane, &value[..track.width()]);
        }
    }
}

fn even_rate(times: &[f32]) -> Option<f32> {
    let first = times.first()?;
    let rate = (times.len() - 1) as f32 / (times.last()? - first);
    times.iter().enumerate().all(|(row, time)| ((time - first) * rate - row as f32).abs() < 0.05).then_some(rate)
}

fn by_block<'a, 'b>(tracks: &'a [PlacedTrack<'b>]) -> impl Iterator<Item = &'a [PlacedTrack<'b>]> {
    tracks.chunk_by(|a, b| a.0 / LANES == b.0 / LANES)
}

fn vectors_before(block: &DrivenBlock, property: usize) -> usize {
    (0..property).filter(|&earlier| block.moving[earlier]).map(|earlier| VECTORS[earlier]).sum()
}

fn driven_blocks(skeleton: &Skeleton, tracks: &[PlacedTrack]) -> Vec<DrivenBlock> {
    let drive = |tracks: &[PlacedTrack]| {
        let index = tracks[0].0 / LANES;
        let mut block = DrivenBlock { held: skeleton.data.rest[index], index, moving: [false; 3] };
        for (place, track) in tracks {
            block.moving[property(track)] |= moves_in_lines(track);
            if track.times.len() == 1 {
                block::write_lane(
                    &mut block.held.components_mut()[track.target.range()],
                    place % LANES,
                    track.value(0),
                );
            }
        }
        block
    };
    by_block(tracks).map(drive).collect()
}

/// Every key's time once, or twice where a track jumps, with more where a rotation's arc is long.
fn merged_times<'a>(tracks: impl Iterator<Item = &'a Track<'a>>) -> Vec<f32> {
    let (mut times, mut jumps) = (Vec::new(), Vec::new());
    let mut last_times: &[f32] = &[];
    for track in tracks {
        if track.times != last_times {
            times.extend_from_slice(track.times);
            last_times = track.times;
        }
        for (key, pair) in track.times.windows(2).enumerate() {
            let (from, to) = (track.value(key), track.value(key + 1));
            if track.interpolation == Interpolation::Step || pair[0] == pair[1] {
                jumps.extend((from != to).then_some(pair[1]));
            } else if track.target.is_rotation() {
                let cuts = cuts_of_arc(slerp::arc(Vec4::from_slice(from), Vec4::from_slice(to)));
                times.extend(cuts.iter().map(|cut| pair[0] * (1.0 - cut) + pair[1] * cut));
            }
        }
    }
    for list in [&mut times, &mut jumps] {
        list.sort_by(f32::total_cmp);
        list.dedup();
    }
    times.extend(jumps);
    times.sort_by(f32::total_cmp);
    times
}

/// Where to cut an arc so that each piece is short. Halves and quarters, so that different tracks' cuts coincide.
fn cuts_of_arc(arc: f32) -> &'static [f32] {
    const TWICE_SHORT: f32 = slerp::SHORT_ARC * (4.0 - 2.0 * slerp::SHORT_ARC);
    match arc {
        ..=slerp::SHORT_ARC => &[],
        ..=TWICE_SHORT => &[0.5],
        _ => &[0.25, 0.5, 0.75],
    }
}
