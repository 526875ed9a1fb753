use fastrand::Rng;
use rigwork_anim::glam::{DMat4, DVec3, Vec3};
use rigwork_anim::{Deformer, InfluenceSet, Mat3x4, PreparedSkin, SimdPath, Transform, Vertices, VerticesMut};
use rigwork_scene::{Geometry, PrimitiveMode};

use crate::random;
use crate::reference::widen;

pub fn random_vertices(rng: &mut Rng, count: usize) -> Geometry {
    let mut geometry = Geometry::new(PrimitiveMode::Points, Vec::new());
    for _ in 0..count {
        geometry.positions.push(random::vector(rng).into());
        geometry.normals.push(random::vector(rng).normalize().into());
        geometry.tangents.push(random::vector(rng).normalize().extend(random::number(rng).signum()).into());
    }
    geometry
}

/// What `deform` writes on each path.
pub fn on_each_path(source: &Geometry, deform: impl Fn(&mut Deformer, Vertices, VerticesMut)) -> Vec<Geometry> {
    let on_path = |path| {
        let mut out = source.clone();
        let Geometry { positions, normals, tangents, .. } = &mut out;
        for numbers in [positions.as_flattened_mut(), normals.as_flattened_mut(), tangents.as_flattened_mut()] {
            numbers.fill(f32::NAN);
        }
        deform(&mut Deformer::with_path(path), source.into(), VerticesMut { positions, normals, tangents });
        out
    };
    SimdPath::available().map(on_path).collect()
}

fn skinned(geometry: &Geometry, palette: &[Mat3x4]) -> Vec<Geometry> {
    let skin = PreparedSkin::new(&geometry.influences).unwrap();
    on_each_path(geometry, |deformer, source, out| deformer.skin(&skin, palette, source, out).unwrap())
}

fn one_vertex(normal: Vec3, joints: [u16; 4], weights: [f32; 4]) -> Geometry {
    let mut geometry = Geometry::new(PrimitiveMode::Points, vec![[1.0, 0.0, 0.0]]);
    geometry.normals.push(normal.into());
    geometry.influences.push(InfluenceSet { joints: vec![joints], weights: vec![weights] });
    geometry
}

#[test]
fn weights_are_normalised_and_a_vertex_without_any_follows_its_first_joint() {
    let palette = [Vec3::Y * 4.0, Vec3::Z * 8.0].map(Mat3x4::from_translation);
    for (weights, expected) in [([2.0, 6.0, 0.0, 0.0], [1.0, 3.0, 2.0]), ([0.0; 4], [1.0, 0.0, 8.0])] {
        for out in skinned(&one_vertex(Vec3::Y, [1, 0, 999, 999], weights), &palette) {
            assert_eq!((out.positions[0], out.normals[0]), (expected, [0.0, 1.0, 0.0]));
        }
    }
}

#[test]
fn normals_stay_perpendicular_under_uneven_scale_and_finite_under_none() {
    let slope = one_vertex(Vec3::new(1.0, 1.0, 0.0).normalize(), [0; 4], [1.0, 0.0, 0.0, 0.0]);
    let cases = [
        ([4.0, 3.0, 1.0], [0.6, 0.8, 0.0]),
        ([-4.0, 3.0, 1.0], [-0.6, 0.8, 0.0]),
        ([1.0, 0.0, 1.0], [0.0, 1.0, 0.0]),
        ([0.0; 3], [0.0; 3]),
    ];
    for (scale, normal) in cases {
        for out in skinned(&slope, &[Transform::from_scale(scale.into()).into()]) {
            assert!(Vec3::from(out.normals[0]).abs_diff_eq(normal.into(), 1e-6), "{scale:?}: {:?}", out.normals);
            assert_eq!(out.positions[0], [scale[0], 0.0, 0.0]);
        }
    }
}

#[test]
fn random_meshes_follow_the_specification() {
    for seed in 0..42 {
        let rng = &mut Rng::with_seed(seed);
        let count = [0, 1, 7, 8, 9, 64, 101][seed as usize % 7];
        let joint_count = [1, 5, 2000][seed as usize % 3];
        let set_count = [1, 3][seed as usize % 2];
        let mut geometry = random_vertices(rng, count);
        let set = |index: usize| InfluenceSet {
            joints: (0..count).map(|_| [(); 4].map(|()| rng.u16(..joint_count))).collect(),
            weights: (0..count)
                .map(|_| [0, 1, 2, 3].map(|slot| if index + slot > 0 && rng.bool() { 0.0 } else { rng.f32() + 0.1 }))
                .collect(),
        };
        geometry.influences = (0..set_count).map(set).collect();
        let even = |_| Transform { scale: Vec3::splat(rng.f32() + 0.5), ..random::transform(rng) }.into();
        let palette: Vec<Mat3x4> = (0..joint_count).map(even).collect();
        for out in skinned(&geometry, &palette) {
            for vertex in 0..count {
                assert_vertex(&geometry, &palette, &out, vertex);
            }
        }
    }
}

fn assert_vertex(source: &Geometry, palette: &[Mat3x4], out: &Geometry, vertex: usize) {
    let influences = source.influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
    let sum: DMat4 = influences.map(|(joint, weight)| widen(palette[usize::from(joint)]) * f64::from(weight)).sum();
    let blended = sum / sum.w_axis.w;
    let wide = |numbers: &[f32]| Vec3::from_slice(numbers).as_dvec3();
    let turned = |numbers: &[f32]| blended.transform_vector3(wide(numbers)).normalize();
    let is_near = |got: &[f32], want: DVec3| wide(got).abs_diff_eq(want, 1e-4);
    assert!(is_near(&out.positions[vertex], blended.transform_point3(wide(&source.positions[vertex]))));
    assert!(is_near(&out.normals[vertex], turned(&source.normals[vertex])));
    assert!(is_near(&out.tangents[vertex], turned(&source.tangents[vertex])));
    assert_eq!(out.tangents[vertex][3], source.tangents[vertex][3]);
}
