use rigwork_scene::glam::Vec3;
use rigwork_scene::{Geometry, InfluenceSet, Mesh, MorphTarget, PrimitiveMode, shapes};

use crate::measure::{area, assert_frames_fit, corners};

/// Two quads side by side as one strip, with the image mirrored about the edge that they share.
fn mirrored_strip() -> Geometry {
    let positions = (0..6).map(|vertex| [(vertex / 2) as f32, 1.0 - (vertex % 2) as f32, 0.0]).collect();
    let mut strip = Geometry::new(PrimitiveMode::TriangleStrip, positions);
    strip.normals = vec![[0.0, 0.0, 1.0]; 6];
    strip.uv_sets = vec![strip.positions.iter().map(|[x, y, _]| [(x - 1.0).abs(), 1.0 - y]).collect()];
    strip
}

#[test]
fn generated_tangents_agree_with_the_shapes_own() {
    for mut shape in [shapes::cuboid(Vec3::ONE), shapes::sphere(1.0, 32), shapes::cylinder(1.0, 1.0, 32)] {
        shape.tangents.clear();
        shape.generate_tangents(0).unwrap();
        assert_frames_fit(&shape);
    }
}

#[test]
fn a_mirror_seam_splits_vertices_with_their_weights_and_morphs() {
    let mut strip = mirrored_strip();
    let joints = (0..6).map(|vertex| [vertex, 0, 0, 0]).collect();
    strip.influences = vec![InfluenceSet { joints, weights: vec![[1.0, 0.0, 0.0, 0.0]; 6] }];
    let mut sparse = MorphTarget::new("sparse", vec![strip.positions[2], strip.positions[5]]);
    sparse.vertices = Some(vec![2, 5]);
    strip.morph_targets = vec![MorphTarget::new("dense", strip.positions.clone()), sparse];
    let before = strip.clone();
    strip.generate_tangents(0).unwrap();

    assert_eq!((strip.positions.len(), strip.mode), (8, PrimitiveMode::Triangles));
    assert!(corners(&strip).eq(corners(&before)));
    assert_frames_fit(&strip);
    for (position, joints) in strip.positions.iter().zip(&strip.influences[0].joints) {
        assert_eq!(*position, before.positions[usize::from(joints[0])]);
    }
    assert_eq!(strip.morph_targets[0].positions, strip.positions);
    let sparse = &strip.morph_targets[1];
    assert_eq!(sparse.positions.len(), 3);
    assert!((0..3).all(|entry| sparse.positions[entry] == strip.positions[sparse.vertex(entry)]));
    Mesh::new(strip).unwrap();
}

#[test]
fn the_given_uv_set_decides_and_a_missing_one_is_an_error() {
    let mut strip = mirrored_strip();
    strip.uv_sets.push(strip.positions.iter().map(|&[x, y, _]| [y, x]).collect());
    assert!(strip.generate_tangents(2).unwrap_err().to_string().contains("UV set 2"));
    strip.generate_tangents(1).unwrap();
    assert_eq!(strip.tangents, [[0.0, 1.0, 0.0, 1.0]; 6]);
}

#[test]
fn collapsed_uvs_still_give_unit_tangents_across_the_normal() {
    let mut shape = shapes::cuboid(Vec3::ONE);
    shape.uv_sets[0].fill([0.5; 2]);
    shape.generate_tangents(0).unwrap();
    for (tangent, &normal) in shape.tangents.iter().zip(&shape.normals) {
        let tangent = Vec3::from_slice(tangent);
        assert!(tangent.is_normalized() && tangent.dot(normal.into()).abs() < 1e-5, "{tangent} on {normal:?}");
    }
}

#[test]
fn a_fan_of_very_many_triangles_keeps_its_surface() {
    let rim = (0..2000).map(|step| (step as f32 / 400.0).sin_cos()).map(|(y, x)| [x, y, 0.0]);
    let mut fan = Geometry::new(PrimitiveMode::TriangleFan, [[0.0; 3]].into_iter().chain(rim).collect());
    fan.normals = vec![[0.0, 0.0, 1.0]; fan.positions.len()];
    fan.uv_sets = vec![fan.positions.iter().map(|&[x, y, _]| [x, -y]).collect()];
    let before = area(corners(&fan));
    fan.generate_tangents(0).unwrap();
    assert_eq!(area(corners(&fan)), before);
    assert_frames_fit(&fan);
}
