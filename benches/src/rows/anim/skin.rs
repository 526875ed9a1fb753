//! Skinning positions and normals on the CPU.

use std::hint::black_box;

use glam::{Affine3A, Quat, Vec3};
use rigwork_anim::{Deformer, Poser, PreparedClip, PreparedSkin, Sample, Skeleton, Vertices, VerticesMut};
use rigwork_scene::{Geometry, InfluenceSet, Mat3x4, Model, PrimitiveMode};

use super::figure::random_vector;
use super::plain::deform::{SkinnedVertex, Vertex};
use super::{CESIUM_MAN, KNIGHT, assert_close, at_load, load, plain};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work, simd};

const VERTICES: usize = 100_000;
const JOINTS: usize = 64;
const TOLERANCE: f32 = 1e-3;

pub(super) fn generated() -> Result<Vec<Case>, Skipped> {
    let mut random = Random::new(4);
    let mut geometry = Geometry::new(PrimitiveMode::Points, Vec::new());
    let mut set = InfluenceSet::default();
    for _ in 0..VERTICES {
        geometry.positions.push(random_vector(&mut random).into());
        geometry.normals.push(random_vector(&mut random).normalize().into());
        set.joints.push([(); 4].map(|()| random.below(JOINTS) as u16));
        let shares = [(); 4].map(|()| random.between(0.05, 1.0));
        set.weights.push(shares.map(|share| share / shares.iter().sum::<f32>()));
    }
    geometry.influences.push(set);
    let palette = (0..JOINTS).map(|_| random_joint_matrix(&mut random).into()).collect();
    Ok(vec![case("100,000 random vertices", vec![(geometry, palette)])])
}

pub(super) fn random_joint_matrix(random: &mut Random) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_scaled_axis(random_vector(random)), random_vector(random))
}

pub(super) fn real() -> Result<Vec<Case>, Skipped> {
    Ok(vec![case("KayKitKnight", posed_meshes(&load(KNIGHT)?)), case("CesiumMan", posed_meshes(&load(CESIUM_MAN)?))])
}

/// The skinned meshes, each with its palette a third of the way through the first clip.
fn posed_meshes(model: &Model) -> Vec<(Geometry, Vec<Mat3x4>)> {
    let skeleton = Skeleton::from_nodes(model.nodes());
    let clip = PreparedClip::from_clip(&skeleton, &model.assets().clips()[0]).expect("a model's clip is valid");
    let mut palette = vec![Mat3x4::IDENTITY; skeleton.palette_len()];
    let sample = Sample::new(&clip, clip.duration() / 3.0, 1.0);
    Poser::new().batch(&skeleton, &mut palette).push(0, [sample]).expect("the palette fits");
    let parts = model.nodes().layout().parts(0).iter().filter(|part| part.skinned);
    let geometry = |mesh: usize| model.assets().meshes()[mesh].geometry().expect("the model keeps its meshes").clone();
    parts.map(|part| (geometry(part.mesh.index()), palette[part.palette.clone()].to_vec())).collect()
}

struct OurMesh {
    geometry: Geometry,
    palette: Vec<Mat3x4>,
    skin: PreparedSkin,
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
}

impl OurMesh {
    fn run(&mut self, deformer: &mut Deformer) {
        let out = VerticesMut { positions: &mut self.positions, normals: &mut self.normals, tangents: &mut [] };
        deformer.skin(&self.skin, &self.palette, Vertices::from(&self.geometry), out).expect("the slices fit");
    }
}

struct PlainMesh {
    vertices: Vec<SkinnedVertex>,
    palette: Vec<Affine3A>,
    out: Vec<Vertex>,
}

impl PlainMesh {
    fn new(geometry: &Geometry, palette: &[Mat3x4]) -> Self {
        let [set] = &geometry.influences[..] else { panic!("the plain loop takes four influences") };
        let vertex = |index: usize| SkinnedVertex {
            position: Vec3::from(geometry.positions[index]),
            normal: Vec3::from(geometry.normals[index]),
            joints: set.joints[index],
            weights: set.weights[index],
        };
        let count = geometry.positions.len();
        let palette = palette.iter().map(|&matrix| matrix.into()).collect();
        Self { vertices: (0..count).map(vertex).collect(), palette, out: vec![Vertex::default(); count] }
    }

    fn run(&mut self) {
        plain::deform::skin(&self.vertices, &self.palette, &mut self.out);
    }
}

fn case(input: &str, meshes: Vec<(Geometry, Vec<Mat3x4>)>) -> Case {
    let mut plain: Vec<_> = meshes.iter().map(|(geometry, palette)| PlainMesh::new(geometry, palette)).collect();
    let (skins, remark) = at_load("influences grouped", || -> Vec<_> {
        meshes.iter().map(|(geometry, _)| PreparedSkin::new(&geometry.influences).expect("the mesh is valid")).collect()
    });
    let our_mesh = |((geometry, palette), skin): ((Geometry, _), _)| {
        let blank = vec![[0.0; 3]; geometry.positions.len()];
        OurMesh { geometry, palette, skin, positions: blank.clone(), normals: blank }
    };
    let mut ours: Vec<_> = meshes.into_iter().zip(skins).map(our_mesh).collect();
    let mut deformer = Deformer::with_path(simd::path());
    for (ours, plain) in ours.iter_mut().zip(&mut plain) {
        ours.run(&mut deformer);
        plain.run();
        let numbers =
            |pick: fn(&Vertex) -> Vec3| -> Vec<_> { plain.out.iter().flat_map(|out| pick(out).to_array()).collect() };
        assert_close(input, ours.positions.as_flattened(), &numbers(|out| out.position), TOLERANCE);
        assert_close(input, ours.normals.as_flattened(), &numbers(|out| out.normal), TOLERANCE);
    }
    Case {
        input: input.into(),
        work: Work::Elements(ours.iter().map(|mesh| mesh.positions.len() as u64).sum()),
        ours: Side::new("rigwork", move || {
            for mesh in black_box(&mut ours) {
                mesh.run(&mut deformer);
            }
        }),
        peers: vec![Side::new("plain loop", move || {
            for mesh in black_box(&mut plain) {
                mesh.run();
            }
        })],
        remark,
    }
}
