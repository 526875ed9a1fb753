//! A clip's curves, gathered on shared timelines.
//!
//! A straight line, a great arc and a step can all be cut at any time without changing them. So every such curve of a
//! joint gets a key at every other's times, and one search then finds two adjacent rows that hold the whole pose.
//! Splines, morph weights and curves whose times have little in common form *strands* instead: the curves of one tile
//! that already have the same times.

use glam::Vec4;
use rigwork_scene::Interpolation;

use super::curve::{Curve, curves};
use super::timeline::Between;
use super::{Track, TrackTarget, slerp};
use crate::Skeleton;
use crate::pose::Property;
use crate::simd::TILE;

/// Curves whose times have little in common would make a grid of quadratic size. It may have this many times their
/// values, plus a small allowance.
const MOST_GROWTH: usize = 24;
const ALLOWANCE: usize = 1024;

/// A clip that is ready to be packed, or to be thinned out first.
#[derive(Debug, Clone)]
pub(crate) struct Draft {
    pub duration: f32,
    pub constants: Vec<Constant>,
    pub main: Grid,
    pub strands: Vec<Grid>,
    /// The runs of morph weights that were given tracks.
    pub weight_targets: Vec<TrackTarget>,
}

/// A value that a clip holds throughout.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Constant {
    pub property: Property,
    pub index: usize,
    pub value: Vec4,
}

/// Curves that have their keys at the same times.
#[derive(Debug, Clone, Default)]
pub(crate) struct Grid {
    /// A jump has two rows at one time.
    pub times: Vec<f32>,
    /// Sorted by property and index.
    pub columns: Vec<Column>,
    /// Whether each time has three rows: an arriving tangent, a value and a leaving tangent.
    pub is_cubic: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub property: Property,
    pub index: usize,
    /// One for each row. Outside splines, each rotation is a [short arc](slerp::SHORT_ARC) from the one before.
    pub values: Vec<Vec4>,
}

impl Draft {
    /// `tracks` must have been checked.
    pub fn new(skeleton: &Skeleton, tracks: &[Track<'_>], duration: f32) -> Self {
        // Sort the curves into those that stand still, those that can share the main grid, and the others.
        let mut constants = Vec::new();
        let mut lines = Vec::new();
        let mut loose = Vec::new();
        for curve in curves(skeleton, tracks) {
            match curve.constant() {
                Some(value) => constants.push(Constant { property: curve.property, index: curve.index, value }),
                None if curve.is_cubic() || curve.property == Property::MorphWeight => loose.push(curve),
                None => lines.push(curve),
            }
        }

        // The grid has a row for every time of every line. If that is too many, all become strands.
        let mut times = merged_times(&lines);
        if !fits_one_grid(&lines, times.len()) {
            loose.append(&mut lines);
            times.clear();
        }

        let keyed = tracks.iter().filter(|track| track.target.joint().is_none() && !track.values.is_empty());
        let mut weight_targets: Vec<_> = keyed.map(|track| track.target).collect();
        weight_targets.sort_by_key(|target| (target.indices().start, target.indices().end));
        weight_targets.dedup();
        Self { duration, constants, main: Grid::of_lines(&lines, times), strands: strands(loose), weight_targets }
    }
}

/// Whether a grid of so many rows, counted in whole tiles, is in proportion to the keys of `curves`.
fn fits_one_grid(curves: &[Curve], row_count: usize) -> bool {
    let tiles = curves.chunk_by(|a, b| a.property == b.property && a.index / TILE == b.index / TILE).count();
    let value_count: usize = curves.iter().map(|curve| curve.values.len()).sum();
    row_count.saturating_mul(tiles * TILE) <= value_count * MOST_GROWTH + ALLOWANCE
}

/// Groups the curves that are of one tile and kind, and have the same times.
fn strands(mut curves: Vec<Curve>) -> Vec<Grid> {
    let compare = |a: &Curve, b: &Curve| {
        let kind = |curve: &Curve| (curve.property, curve.index / TILE, curve.is_cubic());
        let bits: [&[u32]; 2] = [a.times, b.times].map(bytemuck::cast_slice);
        kind(a).cmp(&kind(b)).then_with(|| bits[0].cmp(bits[1]))
    };
    curves.sort_by(|a, b| compare(a, b).then(a.index.cmp(&b.index)));
    let strand = |curves: &[Curve]| match curves[0].is_cubic() {
        true => Grid::of_splines(curves),
        false => Grid::of_lines(curves, merged_times(curves)),
    };
    curves.chunk_by(|a, b| compare(a, b).is_eq()).map(strand).collect()
}

impl Grid {
    fn of_lines(curves: &[Curve], times: Vec<f32>) -> Self {
        Self { columns: curves.iter().map(|curve| resample(curve, &times)).collect(), times, is_cubic: false }
    }

    fn of_splines(curves: &[Curve]) -> Self {
        let column =
            |curve: &Curve| Column { property: curve.property, index: curve.index, values: curve.values.clone() };
        Self { times: curves[0].times.to_vec(), columns: curves.iter().map(column).collect(), is_cubic: true }
    }
}

/// A step or linear curve's values at `times`, which must include its own.
fn resample(curve: &Curve, times: &[f32]) -> Column {
    let value_in_row = |(row, &time): (usize, &f32)| {
        let jumps_next = times.get(row + 1) == Some(&time);
        let find = if jumps_next { Between::just_before } else { Between::at };
        curve.interpolate(find(curve.times, time))
    };
    let has_these_keys = curve.interpolation == Interpolation::Linear && curve.times == times;
    let mut values: Vec<Vec4> =
        if has_these_keys { curve.values.clone() } else { times.iter().enumerate().map(value_in_row).collect() };
    if curve.property == Property::Rotation {
        // With each on the side of the one before, sampling needs no test for the short way.
        for row in 1..values.len() {
            values[row] = slerp::on_side_of(values[row - 1], values[row]);
        }
    }
    Column { property: curve.property, index: curve.index, values }
}

/// Every key's time once, or twice where a curve jumps, with more where a rotation's arc is long.
fn merged_times(curves: &[Curve]) -> Vec<f32> {
    let mut times = Vec::new();
    let mut jumps = Vec::new();
    let mut last_times: &[f32] = &[];
    for curve in curves {
        if curve.times != last_times {
            times.extend_from_slice(curve.times);
            last_times = curve.times;
        }
        for (&[start, end], &[from, to]) in curve.times.array_windows().zip(curve.values.array_windows()) {
            if curve.interpolation == Interpolation::Step || start == end {
                jumps.extend((from != to).then_some(end));
            } else if curve.property == Property::Rotation {
                times.extend(cuts_of_arc(slerp::arc(from, to)).iter().map(|cut| start * (1.0 - cut) + end * cut));
            }
        }
    }
    with_jumps(times, jumps)
}

/// Each of `times` once and in order, and once more if it is among `jumps`.
pub(super) fn with_jumps(mut times: Vec<f32>, mut jumps: Vec<f32>) -> Vec<f32> {
    for list in [&mut times, &mut jumps] {
        list.sort_by(f32::total_cmp);
        list.dedup();
    }
    times.extend(jumps);
    times.sort_by(f32::total_cmp);
    times
}

/// Where to cut an arc so that each piece is short. Halves and quarters, so that different curves' cuts coincide.
fn cuts_of_arc(arc: f32) -> &'static [f32] {
    // Arcs are measured as `1 - cos`, and `1 - cos 2x = (1 - cos x) (4 - 2 (1 - cos x))`.
    const TWICE_SHORT: f32 = slerp::SHORT_ARC * (4.0 - 2.0 * slerp::SHORT_ARC);
    match arc {
        ..=slerp::SHORT_ARC => &[],
        ..=TWICE_SHORT => &[0.5],
        _ => &[0.25, 0.5, 0.75],
    }
}
