//! Morphing a face's positions and normals on the CPU.

use std::hint::black_box;

use glam::Vec3A;
use rigwork_anim::{Deformer, PreparedMorphs, Vertices, VerticesMut};
use rigwork_scene::{Geometry, MorphTarget};

use super::plain::deform::SparseTarget;
use super::{assert_close, at_load, load, plain};
use crate::{Case, Side, Skipped, Work, simd};

const ACTIVE_TARGETS: usize = 20;

struct OurMesh {
    geometry: Geometry,
    morphs: PreparedMorphs,
    out: [Vec<[f32; 3]>; 2],
}

impl OurMesh {
    fn run(&mut self, deformer: &mut Deformer, weights: &[f32]) {
        let [positions, normals] = &mut self.out;
        let out = VerticesMut { positions, normals, tangents: &mut [] };
        deformer.morph(&self.morphs, weights, Vertices::from(&self.geometry), out).expect("the slices fit");
    }
}

/// The positions or the normals of one mesh.
struct PlainAttribute {
    base: Vec<Vec3A>,
    targets: Vec<SparseTarget>,
    out: Vec<Vec3A>,
}

impl PlainAttribute {
    fn new(base: &[[f32; 3]], targets: &[MorphTarget], offsets: fn(&MorphTarget) -> &[[f32; 3]]) -> Self {
        let sparse = |target: &MorphTarget| {
            let moved = offsets(target).iter().enumerate().filter(|&(_, &offset)| offset != [0.0; 3]);
            let (vertices, offsets) =
                moved.map(|(entry, &offset)| (target.vertex(entry) as u32, Vec3A::from(offset))).unzip();
            SparseTarget { vertices, offsets }
        };
        let base: Vec<_> = base.iter().copied().map(Vec3A::from).collect();
        Self { targets: targets.iter().map(sparse).collect(), out: base.clone(), base }
    }

    fn run(&mut self, weights: &[f32]) {
        plain::deform::morph(&self.base, &self.targets, weights, &mut self.out);
    }
}

pub(super) fn real() -> Result<Vec<Case>, Skipped> {
    let model = load("gltf/IctFaceBust/hologlyph-bust.glb")?;
    let geometries = model.assets().meshes().iter().map(|mesh| mesh.geometry().expect("the model keeps its meshes"));
    let faces: Vec<_> = geometries.filter(|geometry| !geometry.morph_targets.is_empty()).collect();
    let weight = |target: usize| if target < ACTIVE_TARGETS { 0.1 + 0.04 * target as f32 } else { 0.0 };
    let weights: Vec<_> = (0..faces[0].morph_targets.len()).map(weight).collect();

    let (prepared, remark) = at_load("targets packed", || -> Vec<_> {
        faces
            .iter()
            .map(|face| PreparedMorphs::new(face.positions.len(), &face.morph_targets).expect("the mesh is valid"))
            .collect()
    });
    let mut ours = Vec::new();
    let mut plain = Vec::new();
    let mut deformer = Deformer::with_path(simd::path());
    for (&face, morphs) in faces.iter().zip(prepared) {
        let mut mesh =
            OurMesh { geometry: face.clone(), morphs, out: [(); 2].map(|()| vec![[0.0; 3]; face.positions.len()]) };
        mesh.run(&mut deformer, &weights);
        let positions = PlainAttribute::new(&face.positions, &face.morph_targets, |target| &target.positions);
        let normals = PlainAttribute::new(&face.normals, &face.morph_targets, |target| &target.normals);
        for (ours, mut attribute) in mesh.out.iter().zip([positions, normals]) {
            attribute.run(&weights);
            let numbers: Vec<_> = attribute.out.iter().flat_map(Vec3A::to_array).collect();
            let largest = numbers.iter().fold(0.0, |largest: f32, number| largest.max(number.abs()));
            assert_close("IctFaceBust", ours.as_flattened(), &numbers, largest * 1e-5);
            plain.push(attribute);
        }
        ours.push(mesh);
    }
    let plain_weights = weights.clone();
    Ok(vec![Case {
        input: "IctFaceBust".into(),
        work: Work::Elements(faces.iter().map(|face| face.positions.len() as u64).sum()),
        ours: Side::new("rigwork", move || {
            for mesh in black_box(&mut ours) {
                mesh.run(&mut deformer, &weights);
            }
        }),
        peers: vec![Side::new("plain loop", move || {
            for mesh in black_box(&mut plain) {
                mesh.run(&plain_weights);
            }
        })],
        remark,
    }])
}
