//! Gives the corners of one mesh a single index each.
//!
//! OBJ gives a corner three indices, for its position, UV and normal, and a GPU takes one. In general each distinct
//! triple becomes a vertex, through a hash table. Where the three always agree, the positions are only renumbered.

use std::borrow::Cow;
use std::ops::Range;

use rigwork_obj::{Corner, Indexer, Indices};

/// A table over the span of the positions pays while it has at most this many entries for each corner.
const MOST_SPAN_A_CORNER: usize = 4;

/// Where a mesh's normals come from.
#[derive(Clone, Copy)]
pub(super) enum Normals<'a> {
    /// It has none, which shades it flat and lets its faces share vertices.
    None,
    Authored,
    /// From this index for each corner of the file.
    Completed(&'a [u32]),
}

/// The vertices of a mesh, as corners of the file.
pub(super) enum Vertices<'a> {
    Listed(Cow<'a, [Corner]>),
    Range(PositionRange),
}

/// Every position in a range, as in most scans. It needs no list, and the indices only move down.
#[derive(Clone)]
pub(super) struct PositionRange {
    positions: Range<u32>,
    has_texcoords: bool,
    has_normals: bool,
}

impl PositionRange {
    pub fn corners(self) -> impl ExactSizeIterator<Item = Corner> + Clone {
        let Self { positions, has_texcoords, has_normals } = self;
        positions.map(move |position| {
            let [texcoord, normal] = [has_texcoords, has_normals].map(|has| if has { position } else { Corner::NONE });
            Corner { position, texcoord, normal }
        })
    }
}

/// Gives the vertices, and the index of each corner in `ranges`.
pub(super) fn index<'a>(
    corners: &Indices,
    ranges: &[Range<usize>],
    position_count: usize,
    normals: Normals<'_>,
    indexer: &'a mut Indexer,
) -> (Vertices<'a>, Vec<u32>) {
    let mut indices = Vec::with_capacity(ranges.iter().map(Range::len).sum());
    if let Some(vertices) = index_by_position(corners, ranges, position_count, normals, &mut indices) {
        return (vertices, indices);
    }
    indexer.clear();
    for range in ranges {
        let corners = corners.corners(range.clone());
        match normals {
            Normals::None => indices.extend(corners.map(|it| indexer.index(Corner { normal: Corner::NONE, ..it }))),
            Normals::Authored => indices.extend(corners.map(|corner| indexer.index(corner))),
            Normals::Completed(all) => {
                let pairs = corners.zip(&all[range.clone()]);
                indices.extend(pairs.map(|(corner, &normal)| indexer.index(Corner { normal, ..corner })));
            }
        }
    }
    (Vertices::Listed(indexer.vertices().into()), indices)
}

/// Whether these indices are the position indices themselves, as the parser gives them when the file repeats them.
pub(super) fn follows_positions(corners: &Indices, indices: Option<&[u32]>) -> bool {
    indices.is_some_and(|indices| std::ptr::eq(indices, corners.positions()))
}

/// Where the position decides the whole vertex, as in a scan, it is enough to number the positions that are used.
/// That is several times quicker, and keeps the file's order of vertices.
fn index_by_position(
    corners: &Indices,
    ranges: &[Range<usize>],
    position_count: usize,
    normals: Normals<'_>,
    indices: &mut Vec<u32>,
) -> Option<Vertices<'static>> {
    let has_texcoords = corners.texcoords().is_some();
    let has_normals = match normals {
        Normals::None => false,
        Normals::Authored if follows_positions(corners, corners.normals()) => true,
        _ => return None,
    };
    if has_texcoords && !follows_positions(corners, corners.texcoords()) {
        return None;
    }
    let lists = || ranges.iter().map(|range| &corners.positions()[range.clone()]);
    let most_span = MOST_SPAN_A_CORNER * indices.capacity();
    let is_whole_file = indices.capacity() >= corners.len() && position_count <= most_span;
    let span = if is_whole_file { 0..position_count as u32 } else { span_of(lists()) };
    // Many small meshes that each reach across the file would make this quadratic.
    if span.is_empty() || span.len() > most_span {
        return None;
    }

    // Count each index from the span's start, and mark those that are used.
    let mut is_used = vec![false; span.len()];
    for list in lists() {
        indices.extend(list.iter().map(|&position| {
            is_used[(position - span.start) as usize] = true;
            position - span.start
        }));
    }
    let whole = PositionRange { positions: span, has_texcoords, has_normals };
    if !is_used.contains(&false) {
        return Some(Vertices::Range(whole));
    }

    // Otherwise number the used ones, and look each corner up.
    let mut numbers = Vec::with_capacity(is_used.len());
    let mut vertices = Vec::with_capacity(is_used.len().min(indices.len()));
    for (corner, is_used) in whole.corners().zip(is_used) {
        numbers.push(vertices.len() as u32);
        if is_used {
            vertices.push(corner);
        }
    }
    for index in indices {
        *index = numbers[*index as usize];
    }
    Some(Vertices::Listed(vertices.into()))
}

/// From the least index to past the greatest. Indices fit an `i32`, which every x86 can compare four at a time.
fn span_of<'a>(lists: impl Iterator<Item = &'a [u32]>) -> Range<u32> {
    let widen = |(low, high): (i32, i32), &index: &u32| (low.min(index as i32), high.max(index as i32));
    let (first, last) = lists.fold((i32::MAX, 0), |span, list| list.iter().fold(span, widen));
    first as u32..last as u32 + 1
}
