//! Morph targets, turned from a list of vertices for each target into a list of targets for each vertex.
//!
//! A vertex shader then reads only what moves its own vertex. The lists lie end to end, after a table of where each
//! starts. If any target changes UVs or colours, every vertex has a second list for those, after all the first ones.

use bytemuck::{Pod, Zeroable};
use rigwork_scene::{Geometry, MorphTarget};

use super::bytes::{QUAD, WORD, append, put, reserve};
use super::quantize::half;
use crate::constants::shared;
use crate::layouts::MeshData;
use crate::variant::{Variant, When};

/// What one target does to the shape at one vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MorphDelta {
    position: [f32; 3],
    target: u32,
    normal: [u16; 4],
    tangent: [u16; 4],
}

/// What one target adds to one UV or to the colour of one vertex. It takes the room of a [`MorphDelta`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SurfaceDelta {
    offset: [f32; 4],
    target: u32,
    /// The UV set, or `RIGWORK_MORPH_OF_COLOR`.
    subject: u32,
    unused: [u32; 2],
}

/// Appends the lists to `storage` by a counting sort, and notes in `data` where they are. Returns the bits that say
/// which kinds there are.
pub(super) fn add(storage: &mut Vec<u8>, geometry: &Geometry, data: &mut MeshData) -> Variant {
    // Every delta, with the number of the list that it belongs in.
    let count = geometry.positions.len();
    let targets = || (0..).zip(&geometry.morph_targets);
    let of_surface = || targets().flat_map(|(index, target)| surface_deltas(index, target));
    let all = || {
        let second_lists = of_surface().map(|(vertex, delta)| (count + vertex, bytemuck::cast(delta)));
        targets().flat_map(|(index, target)| deltas(index, target)).chain(second_lists)
    };
    if all().next().is_none() {
        return Variant::empty();
    }

    // Count each list. One more entry gives the end of the last.
    let changes_surface = of_surface().next().is_some();
    let list_count = if changes_surface { 2 * count } else { count };
    let mut starts = vec![0u32; list_count + 1];
    for (list, _) in all() {
        starts[list] += 1;
    }

    // Turn the counts into starts.
    let mut total = 0;
    for start in &mut starts {
        let length = *start;
        *start = total;
        total += length;
    }
    data.morph_starts = (append(storage, starts.iter().copied()) as usize / WORD) as u32;

    // Put each delta at the end of what its list has so far.
    let first = reserve::<MorphDelta>(storage, total as usize);
    data.morph_deltas = (first / QUAD) as u32;
    for (list, delta) in all() {
        put(storage, first, starts[list] as usize, delta);
        starts[list] += 1;
    }
    Variant::MORPHED | Variant::SURFACE_MORPHS.when(changes_surface)
}

/// The vertices that a target moves, and how.
fn deltas(index: u32, target: &MorphTarget) -> impl Iterator<Item = (usize, MorphDelta)> {
    let arrays = [&target.positions, &target.normals, &target.tangents];
    (0..arrays.map(Vec::len).into_iter().max().unwrap_or(0)).filter_map(move |entry| {
        let offsets @ [position, normal, tangent] =
            arrays.map(|offsets| offsets.get(entry).copied().unwrap_or_default());
        let halves = |[x, y, z]: [f32; 3]| [x, y, z, 0.0].map(half);
        let delta = || MorphDelta { position, target: index, normal: halves(normal), tangent: halves(tangent) };
        (offsets != [[0.0; 3]; 3]).then(|| (target.vertex(entry), delta()))
    })
}

/// The vertices whose UVs or colour a target changes, and how.
fn surface_deltas(index: u32, target: &MorphTarget) -> impl Iterator<Item = (usize, SurfaceDelta)> {
    let uvs = (0..).zip(&target.uv_sets).flat_map(|(set, offsets)| {
        offsets.iter().enumerate().map(move |(entry, &[u, v])| (entry, set, [u, v, 0.0, 0.0]))
    });
    let colors =
        target.colors.iter().enumerate().map(|(entry, &offset)| (entry, const { shared("MORPH_OF_COLOR") }, offset));
    uvs.chain(colors).filter(|&(.., offset)| offset != [0.0; 4]).map(move |(entry, subject, offset)| {
        (target.vertex(entry), SurfaceDelta { offset, target: index, subject, unused: [0; 2] })
    })
}
