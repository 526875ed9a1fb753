//! Linear blend skinning, eight vertices at a time.
//!
//! A vertex's matrix is the weighted sum of its joints'. The sums of eight vertices end up with one vertex in each
//! lane, so that positions, normals and tangents are each transformed by plain products.

use bytemuck::{Pod, cast_ref};
use glam::Vec3;

use super::skin_palette::{JointMatrix, Matrices};
use super::skin_weights::{GroupData, OwnSet};
use super::{PreparedSkin, Vertices, VerticesMut};
use crate::simd::matrix::WideMatrix;
use crate::simd::{Floats8, Kernel, LANES, Lanes};

/// Transforms each attribute that `out` asks for by the vertex's blend of `matrices`.
pub(super) struct Skin<'a> {
    pub skin: &'a PreparedSkin,
    /// One for each of the skin's used joints, padded to a power of two.
    pub matrices: &'a [JointMatrix],
    pub source: Vertices<'a>,
    pub out: VerticesMut<'a>,
}

impl Kernel for Skin<'_> {
    fn scalar(self) {
        let Self { skin, matrices, source, out } = self;
        let matrices = Matrices::new(matrices);
        for (first, group) in (0..).step_by(LANES).zip(skin.group_data()) {
            for vertex in first..skin.vertex_count().min(first + LANES) {
                // Blend the matrices, and apply the result to each attribute that is asked for.
                let mut blended = [[0.0_f32; 4]; 3];
                group.visit_influences(vertex - first, |(joint, weight)| {
                    let matrix = matrices.get(joint).0.as_flattened();
                    for (sum, value) in blended.as_flattened_mut().iter_mut().zip(matrix) {
                        *sum += value * weight;
                    }
                });
                let apply = |[x, y, z]: [f32; 3], w: f32| {
                    Vec3::from(blended.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3] * w))
                };
                if let Some(position) = out.positions.get_mut(vertex) {
                    *position = apply(source.positions[vertex], 1.0).into();
                }
                if let Some(normal) = out.normals.get_mut(vertex) {
                    *normal = apply(source.normals[vertex], 0.0).normalize_or_zero().into();
                }
                if let Some(tangent) = out.tangents.get_mut(vertex) {
                    let [x, y, z, handedness] = source.tangents[vertex];
                    *tangent = apply([x, y, z], 0.0).normalize_or_zero().extend(handedness).into();
                }
            }
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        let Self { skin, matrices, source, out } = self;
        let matrices = Matrices::new(matrices);
        let mut positions = Stream::new(source.positions, out.positions);
        let mut normals = Stream::new(source.normals, out.normals);
        let mut tangents = Stream::new(source.tangents, out.tangents);
        // A group's normals are finished during the next group, which hides the latency of the square root.
        let mut previous_normals = [L::splat(0.0); 3];
        for (index, group) in skin.group_data().enumerate() {
            let blended: WideMatrix<L> = match group {
                GroupData::Shared(joints, weights) => blend_shared(matrices, joints, weights),
                GroupData::Own(sets) => blend_own(matrices, sets),
            };
            if let Some((source, out)) = positions.group(index) {
                L::join_vectors(transform_points(&blended, L::split_vectors(source)), out);
            }
            if let Some((source, out)) = tangents.group(index) {
                *out = transform_tangents(&blended, source);
            }
            if let Some((source, _)) = normals.group(index) {
                let turned = transform_directions(&blended, L::split_vectors(source));
                if let Some((_, out)) = index.checked_sub(1).and_then(|previous| normals.group(previous)) {
                    L::join_vectors(L::normalize(previous_normals), out);
                }
                previous_normals = turned;
            }
        }
        if let Some((_, out)) = skin.groups.len().checked_sub(1).and_then(|last| normals.group(last)) {
            L::join_vectors(L::normalize(previous_normals), out);
        }
        positions.finish();
        normals.finish();
        tangents.finish();
    }
}

/// An attribute's input and output in groups of eight. A last, partial group goes through padded copies.
struct Stream<'a, T> {
    source: &'a [[T; LANES]],
    out: &'a mut [[T; LANES]],
    last_source: [T; LANES],
    last_out: [T; LANES],
    remainder: &'a mut [T],
}

impl<'a, T: Pod> Stream<'a, T> {
    #[inline(always)]
    fn new(source: &'a [T], out: &'a mut [T]) -> Self {
        let (source, source_remainder) = source[..out.len()].as_chunks();
        let (out, remainder) = out.as_chunks_mut();
        let mut last_source = [T::zeroed(); LANES];
        last_source[..source_remainder.len()].copy_from_slice(source_remainder);
        Self { source, out, last_source, last_out: last_source, remainder }
    }

    #[inline(always)]
    fn group(&mut self, index: usize) -> Option<(&[T; LANES], &mut [T; LANES])> {
        match self.out.get_mut(index) {
            Some(out) => Some((&self.source[index], out)),
            None if self.remainder.is_empty() => None,
            None => Some((&self.last_source, &mut self.last_out)),
        }
    }

    #[inline(always)]
    fn finish(self) {
        let len = self.remainder.len();
        self.remainder.copy_from_slice(&self.last_out[..len]);
    }
}

/// With a vertex in each lane from the start: each joint's matrix is spread over the lanes, and weighed for each.
#[inline(always)]
fn blend_shared<L: Lanes>(matrices: Matrices, joints: &[u16], weights: &[Floats8]) -> WideMatrix<L> {
    // Adding negative zero changes no value, so the first joint's sums compile to plain products.
    let mut blended = [[L::splat(-0.0); 4]; 3];
    add_joint(matrices.get(joints[0]), &weights[0], &mut blended);
    for (&joint, weights) in joints[1..].iter().zip(&weights[1..]) {
        add_joint(matrices.get(joint), weights, &mut blended);
    }
    blended
}

#[inline(always)]
fn add_joint<L: Lanes>(matrix: &JointMatrix, weights: &Floats8, blended: &mut WideMatrix<L>) {
    let weights = L::load(weights);
    for (sum, &element) in blended.as_flattened_mut().iter_mut().zip(matrix.0.as_flattened()) {
        *sum = L::splat(element).mul_add(weights, *sum);
    }
}

#[inline(always)]
fn blend_own<L: Lanes>(matrices: Matrices, sets: &[OwnSet]) -> WideMatrix<L> {
    let mut blended = blend_set(matrices, &sets[0]);
    for set in &sets[1..] {
        for (sum, more) in blended.as_flattened_mut().iter_mut().zip(blend_set::<L>(matrices, set).as_flattened()) {
            *sum = *sum + *more;
        }
    }
    blended
}

/// Blends each vertex's four joints with a matrix's rows in the lanes, and then transposes to a vertex in each lane.
#[inline(always)]
fn blend_set<L: Lanes>(matrices: Matrices, set: &OwnSet) -> WideMatrix<L> {
    let [a, b] = [blend_pair::<L>(matrices, set, 0), blend_pair::<L>(matrices, set, 1)];
    let [c, d] = [blend_pair::<L>(matrices, set, 2), blend_pair::<L>(matrices, set, 3)];
    [
        L::transpose_halves([a[0], b[0], c[0], d[0]]),
        L::transpose_halves([a[1], b[1], c[1], d[1]]),
        L::transpose_halves([a[2], b[2], c[2], d[2]]),
    ]
}

/// The rows of the matrices of vertex `lane`, in the low halves, and of the vertex four later.
#[inline(always)]
fn blend_pair<L: Lanes>(matrices: Matrices, set: &OwnSet, lane: usize) -> [L; 3] {
    let low = blend_vertex::<L>(matrices, set, lane);
    let high = blend_vertex::<L>(matrices, set, lane + 4);
    let [x, y] = low[0].zip_halves(high[0]);
    [x, y, low[1].zip_halves(high[1])[0]]
}

/// One vertex's matrix: the first two rows, then the third.
#[inline(always)]
fn blend_vertex<L: Lanes>(matrices: Matrices, set: &OwnSet, lane: usize) -> [L; 2] {
    // Adding negative zero changes no value, so the first sums compile to plain products.
    let mut blended = [L::splat(-0.0); 2];
    for (&joint, &weight) in set.joints[lane].iter().zip(&set.weights[lane]) {
        let weight = L::splat(weight);
        let [front, back]: &[Floats8; 2] = cast_ref(matrices.get(joint));
        blended = [L::load(front).mul_add(weight, blended[0]), L::load(back).mul_add(weight, blended[1])];
    }
    blended
}

#[inline(always)]
fn transform_points<L: Lanes>(matrix: &WideMatrix<L>, [x, y, z]: [L; 3]) -> [L; 3] {
    let mut points = [x; 3];
    for (out, row) in points.iter_mut().zip(matrix) {
        *out = row[2].mul_add(z, row[1].mul_add(y, row[0].mul_add(x, row[3])));
    }
    points
}

#[inline(always)]
fn transform_directions<L: Lanes>(matrix: &WideMatrix<L>, direction: [L; 3]) -> [L; 3] {
    let mut turned = direction;
    for (out, &[x, y, z, _]) in turned.iter_mut().zip(matrix) {
        *out = L::dot(&[x, y, z], &direction);
    }
    turned
}

#[inline(always)]
fn transform_tangents<L: Lanes>(matrix: &WideMatrix<L>, tangents: &[[f32; 4]; LANES]) -> [[f32; 4]; LANES] {
    let mut tangents = *tangents;

    // Transpose to a tangent in each lane, turn all but the handedness, and transpose back.
    let mut pairs = [L::splat(0.0); 4];
    for (lane, pair) in pairs.iter_mut().enumerate() {
        *pair = L::from_halves(&tangents[lane], &tangents[lane + 4]);
    }
    let [x, y, z, handedness] = L::transpose_halves(pairs);
    let [x, y, z] = L::normalize(transform_directions(matrix, [x, y, z]));
    for (lane, pair) in L::transpose_halves([x, y, z, handedness]).into_iter().enumerate() {
        [tangents[lane], tangents[lane + 4]] = pair.to_halves();
    }
    tangents
}
