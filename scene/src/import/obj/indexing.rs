//! Gives the corners of one mesh a single index each.

use std::ops::Range;

use rigwork_obj::{Corner, Indexer, Indices};

/// Where a mesh's normals come from.
#[derive(Clone, Copy)]
pub(super) enum Normals<'a> {
    /// It has none, which shades it flat and lets its faces share vertices.
    None,
    Authored,
    /// From this index for each corner of the file.
    Completed(&'a [u32]),
}

/// Gives the vertices, and the index of each corner in `ranges`.
pub(super) fn index(
    corners: &Indices,
    ranges: &[Range<usize>],
    normals: Normals<'_>,
    indexer: &mut Indexer,
) -> (Vec<Corner>, Vec<u32>) {
    let mut indices = Vec::with_capacity(ranges.iter().map(Range::len).sum());
    if let Some(vertices) = index_by_position(corners, ranges, normals, &mut indices) {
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
    (indexer.vertices().to_vec(), indices)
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
    normals: Normals<'_>,
    indices: &mut Vec<u32>,
) -> Option<Vec<Corner>> {
    let has_texcoords = corners.texcoords().is_some();
    let has_normals = match normals {
        Normals::None => false,
        Normals::Authored if follows_positions(corners, corners.normals()) => true,
        _ => return None,
    };
    if has_texcoords && !follows_positions(corners, corners.texcoords()) {
        return None;
    }
    let runs = || ranges.iter().map(|range| &corners.positions()[range.clone()]);
    // Indices fit an `i32`, which every x86 can compare four at a time.
    let widen = |(low, high): (i32, i32), &index: &u32| (low.min(index as i32), high.max(index as i32));
    let (first, last) = runs().fold((i32::MAX, 0), |span, run| run.iter().fold(span, widen));
    let (first, span) = (first as u32, usize::try_from(last - first).ok()? + 1);
    // Many small meshes that each reach across the file would make this quadratic.
    if span > 4 * indices.capacity() {
        return None;
    }
    let mut numbers = vec![0; span];
    runs().flatten().for_each(|&position| numbers[(position - first) as usize] = 1);
    let mut vertices = Vec::with_capacity(span.min(indices.capacity()));
    for (number, position) in numbers.iter_mut().zip(first..).filter(|(is_used, _)| **is_used == 1) {
        *number = vertices.len() as u32;
        let [texcoord, normal] = [has_texcoords, has_normals].map(|has| if has { position } else { Corner::NONE });
        vertices.push(Corner { position, texcoord, normal });
    }
    runs().for_each(|run| indices.extend(run.iter().map(|&position| numbers[(position - first) as usize])));
    Some(vertices)
}
