//! Plain skinning with a blended matrix for each vertex, and plain morphing that skips zero offsets.

use glam::{Affine3A, Vec3, Vec3A};

pub struct SkinnedVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
}

pub fn skin(vertices: &[SkinnedVertex], palette: &[Affine3A], out: &mut [Vertex]) {
    for (vertex, out) in vertices.iter().zip(out) {
        let weighted = |influence: usize| {
            let joint = &palette[usize::from(vertex.joints[influence])];
            let weight = vertex.weights[influence];
            Affine3A { matrix3: joint.matrix3 * weight, translation: joint.translation * weight }
        };
        let mut blended = weighted(0);
        for next in (1..4).map(weighted) {
            blended.matrix3 += next.matrix3;
            blended.translation += next.translation;
        }
        out.position = blended.transform_point3a(Vec3A::from(vertex.position)).into();
        out.normal = blended.transform_vector3a(Vec3A::from(vertex.normal)).normalize().into();
    }
}

/// The offsets of one target that are not zero, and the vertex of each.
pub struct SparseTarget {
    pub vertices: Vec<u32>,
    pub offsets: Vec<Vec3A>,
}

/// Morphs one attribute. Vectors are padded to four floats, which makes each step one SIMD operation.
pub fn morph(base: &[Vec3A], targets: &[SparseTarget], weights: &[f32], out: &mut [Vec3A]) {
    out.copy_from_slice(base);
    for (target, &weight) in targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
        for (&vertex, &offset) in target.vertices.iter().zip(&target.offsets) {
            out[vertex as usize] += offset * weight;
        }
    }
}
