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
    strip.morph_targets[0].colors = strip.positions.iter().map(|&[x, y, z]| [x, y, z, 0.0]).collect();
    let before = strip.clone();
    strip.generate_tangents(0).unwrap();

    assert_eq!((strip.positions.len(), strip.mode), (8, PrimitiveMode::Triangles));
    assert!(corners(&strip).eq(corners(&before)));
    assert_frames_fit(&strip);
    for (position, joints) in strip.positions.iter().zip(&strip.influences[0].joints) {
        assert_eq!(*position, before.positions[usize::from(joints[0])]);
    }
    assert_eq!(strip.morph_targets[0].positions, strip.positions);
    assert!(strip.morph_targets[0].colors.iter().map(|color| &color[..3]).eq(&strip.positions));
    let sparse = &strip.morph_targets[1];
    let moved: Vec<_> = (0..sparse.positions.len()).filter(|&entry| sparse.positions[entry] != [0.0; 3]).collect();
    assert_eq!(moved.len(), 3);
    assert!(moved.iter().all(|&entry| sparse.positions[entry] == strip.positions[sparse.vertex(entry)]));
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

#[test]
fn a_morphed_tangent_is_that_of_the_morphed_mesh() {
    let mut sphere = shapes::sphere(1.0, 16);
    let sheared = sphere.positions.iter().map(|&[x, _, z]| [0.0, 0.3 * x, 0.2 * z]).collect();
    let mut dent = MorphTarget::new("dent", vec![[0.05, 0.1, 0.0]]);
    dent.vertices = Some(vec![sphere.positions.len() as u32 / 2]);
    dent.normals = vec![[0.0, 0.2, 0.0]];
    dent.uv_sets = vec![vec![[0.0, 0.01]]];
    sphere.morph_targets = vec![MorphTarget::new("shear", sheared), dent];
    sphere.generate_tangents(0).unwrap();

    for target in &sphere.morph_targets {
        let mut morphed = sphere.clone();
        let mut tangents: Vec<Vec3> = sphere.tangents.iter().map(|tangent| Vec3::from_slice(tangent)).collect();
        for entry in 0..target.positions.len() {
            let vertex = target.vertex(entry);
            let moved =
                |base: [f32; 3], by: &[[f32; 3]]| Vec3::from(base) + by.get(entry).map_or(Vec3::ZERO, |&by| by.into());
            morphed.positions[vertex] = moved(sphere.positions[vertex], &target.positions).into();
            morphed.normals[vertex] = moved(sphere.normals[vertex], &target.normals).normalize().into();
            morphed.uv_sets[0][vertex][1] += target.uv_sets.first().map_or(0.0, |uvs| uvs[entry][1]);
            tangents[vertex] = moved(tangents[vertex].into(), &target.tangents);
        }
        morphed.generate_tangents(0).unwrap();
        for (ours, theirs) in sphere.triangles().flatten().zip(morphed.triangles().flatten()) {
            let ours = tangents[ours as usize];
            let theirs = Vec3::from_slice(&morphed.tangents[theirs as usize]);
            assert!(ours.abs_diff_eq(theirs, 1e-3), "{}: {ours} is not {theirs}", target.name);
        }
    }
}

/// MikkTSpace would search every corner of the mesh for each of these, which takes minutes.
#[test]
fn collapsed_triangles_are_passed_over() {
    const COLLAPSED: u32 = 200_000;
    let mut sphere = shapes::sphere(1.0, 200);
    let first = sphere.positions.len() as u32;
    let whole = sphere.triangle_count();
    for step in 0..COLLAPSED {
        sphere.positions.push([2.0, step as f32, 0.0]);
        sphere.indices.as_mut().unwrap().extend([first + step; 3]);
    }
    sphere.normals.resize(sphere.positions.len(), [1.0, 0.0, 0.0]);
    sphere.uv_sets[0].resize(sphere.positions.len(), [0.0; 2]);
    sphere.tangents.clear();
    sphere.generate_tangents(0).unwrap();
    assert_eq!(sphere.triangle_count(), whole + COLLAPSED as usize);
    let last = Vec3::from_slice(&sphere.tangents[(first + COLLAPSED - 1) as usize]);
    assert!(last.is_normalized() && last.x.abs() < 1e-6, "{last}");
}
