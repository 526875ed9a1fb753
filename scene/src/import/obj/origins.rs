//! Keeps the shape of what lies far from the origin, as scans in survey coordinates do.
//!
//! Five million metres out, an `f32` moves in steps of half a metre. So the distance goes into a node's translation,
//! and the vertices count from there. Nodes share one origin where they can, so that their common edges stay closed.

use glam::DVec3;
use rigwork_obj::Obj;

use super::tree::FaceSet;
use crate::ModelBuilder;

/// How many positions are looked at to find the middle of a file or a node.
const SAMPLES: usize = 63;
/// What is nearer than this many times its own size gains too few bits from another origin to be worth moving.
const FAR_IN_SIZES: f64 = 32.0;
/// A file that is nearer than this is exact to a tenth of a millimetre as it is.
const FAR_FILE: f64 = 4096.0;
/// A node that is this far from the rest of its file would be off by millimetres, and takes its own origin.
const FAR_NODE: f64 = 65_536.0;

/// Sets the translation of each node, and the origin of each face set.
pub(super) fn set_origins(obj: &Obj, sets: &mut [FaceSet], builder: &mut ModelBuilder) {
    if !obj.has_far_positions() {
        return;
    }
    let shared = origin_for(obj, spaced(obj.positions().len()), DVec3::ZERO, FAR_FILE);

    // A node is judged by the first part that it draws.
    let mut origins = vec![None; builder.nodes.len()];
    for set in sets.iter() {
        let Some(part) = set.parts.first().map(|&part| &obj.parts()[part]) else { continue };
        let lists = [(obj.triangles(), part.triangles()), (obj.lines(), part.lines()), (obj.points(), part.points())];
        let lists = lists.map(|(list, corners)| &list.positions()[corners]);
        let samples = lists.iter().flat_map(|corners| spaced(corners.len()).map(|corner| corners[corner] as usize));
        origins[set.node.index()].get_or_insert_with(|| origin_for(obj, samples, shared, FAR_NODE));
    }

    // Parents come first. Vertices count from where their node really stands, once its translation is rounded.
    let mut standing = Vec::with_capacity(origins.len());
    for (node, origin) in builder.nodes.iter_mut().zip(origins) {
        let parent = node.parent.map_or(DVec3::ZERO, |parent| standing[parent.index()]);
        node.transform.translation = (origin.unwrap_or(shared) - parent).as_vec3();
        standing.push(parent + node.transform.translation.as_dvec3());
    }
    for set in sets {
        set.origin = standing[set.node.index()];
    }
}

/// At most [`SAMPLES`] indices below `count`, evenly apart.
fn spaced(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(SAMPLES).max(1))
}

/// The middle of the positions at `samples` in whole units, if that is `far` from `usual`; otherwise `usual`.
///
/// Quartiles, unlike bounds, ignore the stray point that CAD files keep at zero.
fn origin_for(obj: &Obj, samples: impl Iterator<Item = usize>, usual: DVec3, far: f64) -> DVec3 {
    let points = samples.map(|index| DVec3::from(obj.precise_position(index)));
    let points: Vec<DVec3> = points.filter(|point| point.is_finite()).collect();
    if points.is_empty() {
        return usual;
    }
    let quartile = |quarters: usize, measure: &dyn Fn(DVec3) -> f64| {
        let mut values: Vec<f64> = points.iter().copied().map(measure).collect();
        *values.select_nth_unstable_by(points.len() * quarters / 4, f64::total_cmp).1
    };
    let middle = DVec3::from([0, 1, 2].map(|axis| quartile(2, &|point| point[axis])));
    let size = quartile(3, &|point| (point - middle).abs().max_element());
    let distance = (middle - usual).abs().max_element();
    // A single point has no shape to lose.
    if size > 0.0 && distance >= far.max(FAR_IN_SIZES * size) { middle.round().as_vec3().as_dvec3() } else { usual }
}
