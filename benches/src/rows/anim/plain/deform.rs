//! Plain skinning with a blended matrix for each vertex, and plain morphing over dense deltas.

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
            let (joint, weight) = (&palette[usize::from(vertex.joints[influence])], vertex.weights[influence]);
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

/// Morphs one attribute. Each target has a delta for every vertex.
pub fn morph(base: &[Vec3], targets: &[Vec<Vec3>], weights: &[f32], out: &mut [Vec3]) {
    out.copy_from_slice(base);
    for (deltas, &weight) in targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
        for (out, &delta) in out.iter_mut().zip(deltas) {
            *out += delta * weight;
        }
    }
}
