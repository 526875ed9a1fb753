//! Decides which materials show from behind.
//!
//! OBJ cannot ask for culling, so an open shell must be double-sided. A closed one need not be, and faces that their
//! author laid back to back must not be, or they would fight. One number answers both questions without a table of
//! edges. Each directed edge gets a hash that changes sign with its direction, and a surface's *rim* is the sum over
//! its triangles. Inner edges cancel, so a closed surface's rim is zero, and a face and its reverse have opposite rims
//! however each was cut.

use std::num::Wrapping;
use std::ops::Range;

use rigwork_obj::Obj;

use super::tree::FaceSet;
use crate::ModelBuilder;

type Rim = Wrapping<i64>;

const CLOSED: Rim = Wrapping(0);
/// About this many faces are searched for their reverses, however large the file.
const SAMPLED_FACES: usize = 1 << 13;
/// Scans have the odd reversed face by accident. From one in this many, the author relies on culling.
const FACES_PER_DOUBLED: usize = 100;
/// The golden ratio's bits, which spread any pattern in a number over its product.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

struct Sample {
    rim: i64,
    material: usize,
}

pub(super) fn show_open_shells_from_behind(obj: &Obj, sets: &[FaceSet], builder: &mut ModelBuilder) {
    let mut set_of_part = vec![0; obj.parts().len()];
    for (index, set) in sets.iter().enumerate() {
        for &part in &set.parts {
            set_of_part[part] = index;
        }
    }

    // Sum the rim of each face set. A face is sampled by the size of its rim, so that its reverse is sampled too.
    let hashes = hash_positions(obj);
    let corners = obj.triangles().positions();
    let sampled_share = u64::MAX / (corners.len() / 3 / SAMPLED_FACES).max(1) as u64;
    let mut samples = Vec::new();
    let mut set_rims = vec![CLOSED; sets.len()];
    let rims_of = |range: Range<usize>| {
        corners[range].as_chunks().0.iter().map(|triangle| rim_of(triangle.map(|index| hashes[index as usize])))
    };
    let mut polygons = obj.polygons().peekable();
    for (part, set) in obj.parts().iter().zip(set_of_part) {
        let material = sets[set].material.index();
        let mut part_rim = CLOSED;
        let mut add_face = |rim: Rim| {
            part_rim += rim;
            if rim.0.unsigned_abs().wrapping_mul(MIXER) <= sampled_share && rim != CLOSED {
                samples.push(Sample { rim: rim.0, material });
            }
        };

        // A triangle outside any polygon is a face by itself. A scan has only those, so they have a loop of their own.
        let Range { mut start, end } = part.triangles();
        loop {
            let polygon = polygons.next_if(|polygon| polygon.start < end);
            for rim in rims_of(start..polygon.as_ref().map_or(end, |polygon| polygon.start)) {
                add_face(rim);
            }
            let Some(polygon) = polygon else { break };
            start = polygon.end;
            add_face(rims_of(polygon).sum());
        }
        set_rims[set] += part_rim;
    }

    // A set may be closed by itself, with the rest of its node, or with the rest of the file.
    let mut node_rims = vec![CLOSED; builder.nodes.len()];
    for (set, rim) in sets.iter().zip(&set_rims) {
        node_rims[set.node.index()] += rim;
    }
    if node_rims.iter().sum::<Rim>() == CLOSED {
        return;
    }
    let materials = &mut builder.assets.materials;
    let relies_on_culling = doubled_materials(samples, materials.len());
    for (set, rim) in sets.iter().zip(set_rims) {
        let is_open = rim != CLOSED && node_rims[set.node.index()] != CLOSED;
        materials[set.material.index()].double_sided |= is_open && !relies_on_culling[set.material.index()];
    }
}

/// By coordinates and not by index, since files repeat a position for each face or group that has it.
fn hash_positions(obj: &Obj) -> Vec<u32> {
    // Rotating brings a product's well-mixed top bits down, where the next product spreads them.
    let hash = |bits: [u64; 3]| {
        bits.iter().fold(0, |hash: u64, bits| (hash ^ bits).wrapping_mul(MIXER).rotate_left(32)) as u32
    };
    // Adding zero makes the two zeros one.
    if obj.has_far_positions() {
        let positions = (0..obj.positions().len()).map(|index| obj.precise_position(index));
        positions.map(|position| hash(position.map(|value| (value + 0.0).to_bits().rotate_left(32)))).collect()
    } else {
        obj.positions().iter().map(|position| hash(position.map(|value| (value + 0.0).to_bits().into()))).collect()
    }
}

/// Takes each corner's hash, and the same with its halves swapped, for a point in a plane. The cross product of an
/// edge's ends changes sign with its direction, and the sum of three is the triangle's doubled area there.
#[inline]
fn rim_of(hashes: [u32; 3]) -> Rim {
    let [a, b, c] = hashes.map(|hash| [Wrapping(i64::from(hash)), Wrapping(i64::from(hash.rotate_left(16)))]);
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// For each material, whether enough of its faces have a reverse, of any material.
fn doubled_materials(mut samples: Vec<Sample>, material_count: usize) -> Vec<bool> {
    let mut sampled = vec![0; material_count];
    let mut doubled = vec![0; material_count];
    samples.sort_unstable_by_key(|sample| sample.rim.unsigned_abs());
    for twins in samples.chunk_by(|a, b| a.rim.unsigned_abs() == b.rim.unsigned_abs()) {
        let has_both_sides = twins.iter().any(|twin| twin.rim != twins[0].rim);
        for twin in twins {
            sampled[twin.material] += 1;
            doubled[twin.material] += usize::from(has_both_sides);
        }
    }
    doubled
        .iter()
        .zip(sampled)
        .map(|(&doubled, sampled)| doubled > 0 && doubled * FACES_PER_DOUBLED >= sampled)
        .collect()
}
