//! OBJ geometry and nodes.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{Geometry, Loader, PrimitiveMode, WarningKind};

use crate::{TRIANGLE, geometry, load_obj, load_with, warnings};

/// Two faces at a right angle, facing +Z and +Y, that share the edge of vertices 1 and 2.
const FOLD: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";

fn corner_normals(geometry: &Geometry) -> Vec<Vec3> {
    geometry.triangles().flatten().map(|vertex| geometry.normals[vertex as usize].into()).collect()
}

#[test]
fn v_is_flipped_and_corners_are_filled_in() {
    let model = load_obj(&format!("{FOLD}vt 0.25 0.25\nvn 2 0 0\nf 1/1/1 2/1/1 3/1/1\nf 2 1 4\n"));
    let geometry = geometry(&model, 0);
    let uvs: Vec<_> = geometry.triangles().map(|triangle| geometry.uv_sets[0][triangle[0] as usize]).collect();
    assert_eq!(uvs, [[0.25, 0.75], [0.0, 0.0]]);
    assert_eq!(corner_normals(geometry), [[Vec3::X; 3], [Vec3::Y; 3]].concat());
}

#[test]
fn normals_follow_smoothing_groups() {
    let normals = |first, second| {
        corner_normals(geometry(&load_obj(&format!("{FOLD}s {first}\nf 1 2 3\ns {second}\nf 2 1 4")), 0))
    };
    let between = Vec3::new(0.0, 1.0, 1.0).normalize();
    let expected = [between, between, Vec3::Z, between, between, Vec3::Y];
    assert!(normals("1", "1").iter().zip(expected).all(|(normal, expected)| normal.abs_diff_eq(expected, 1e-6)));
    for (first, second) in [("1", "2"), ("1", "off"), ("0", "1")] {
        assert_eq!(normals(first, second), [[Vec3::Z; 3], [Vec3::Y; 3]].concat());
    }
}

#[test]
fn smoothing_crosses_materials() {
    let model = load_obj(&format!("{FOLD}s 1\nusemtl a\nf 1 2 3\nusemtl b\nf 1 4 2"));
    assert_eq!(geometry(&model, 0).normals[0], geometry(&model, 1).normals[0]);
}

#[test]
fn a_mesh_that_is_flat_throughout_needs_no_normals() {
    let model = load_obj(&format!("{FOLD}f 1 2 3\nf 2 1 4"));
    assert_eq!((geometry(&model, 0).positions.len(), geometry(&model, 0).normals.len()), (4, 0));
}

#[test]
fn unusable_normals_are_made_again_with_a_warning() {
    for broken in ["-nan(ind) 0 0", "0 0 0"] {
        let model = load_obj(&format!("{TRIANGLE}vn {broken}\nvn 1 0 0\nf 1//1 2//1 3//2"));
        assert_eq!(corner_normals(geometry(&model, 0)), [Vec3::Z, Vec3::Z, Vec3::X]);
        assert_eq!(model.warnings().iter().map(|it| it.kind()).collect::<Vec<_>>(), [WarningKind::Repaired]);
    }
}

#[test]
fn a_position_that_is_not_finite_matters_only_where_it_is_used() {
    let text = format!("{TRIANGLE}v nan 0 0\n");
    assert_eq!(warnings(&load_obj(&format!("{text}f 1 2 3"))).len(), 1);
    assert_eq!(geometry(&load_obj(&text), 0).positions.len(), 3);
    let error = load_with(Loader::new(), &[("a.obj", format!("{text}f 1 2 4").as_bytes())]).unwrap_err();
    assert_eq!(error.to_string(), "a.obj line 4: a position is not a finite number");
}

#[test]
fn objects_and_groups_become_nodes_with_a_part_for_each_material() {
    let face = "f 1 2 3\n";
    let model = load_obj(&format!(
        "{TRIANGLE}{face}o car\nusemtl a\n{face}usemtl b\n{face}usemtl a\n{face}g left wheel\n{face}o box\ng box\n{face}o empty"
    ));
    let nodes = model.nodes().iter().map(|node| (node.name(), node.parent().map(|id| id.index()), node.parts().len()));
    let expected =
        [("car", None, 2), ("box", None, 1), ("empty", None, 0), ("default", None, 1), ("left wheel", Some(0), 1)];
    assert_eq!(nodes.collect::<Vec<_>>(), expected);
    let mut triangles = [0; 3];
    for part in model.nodes().layout().parts(0) {
        triangles[part.material.index()] += model.assets().meshes()[part.mesh.index()].triangle_count();
    }
    assert_eq!(triangles, [4, 1, 1]);
}

/// Large enough to be made in several rounds, with the parsed file shrinking between them.
#[test]
fn a_large_file_keeps_each_group_with_its_own_vertices() {
    let group = |index: usize| {
        let faces = if index.is_multiple_of(2) { "f -3//-1 -2//-1 -1//-1\n" } else { "f -3 -1 -2\n" }.repeat(12_000);
        format!("g {index}\ns {index}\nv 0 0 {index}\nv 1 0 {index}\nv 0 1 {index}\nvn 1 0 0\n{faces}")
    };
    let model = load_obj(&(0..6).map(group).collect::<String>());
    for (index, node) in model.nodes().iter().enumerate() {
        let geometry = geometry(&model, node.parts()[0].level(0).unwrap().mesh.index());
        let normal = if index.is_multiple_of(2) { [1.0, 0.0, 0.0] } else { [0.0, 0.0, -1.0] };
        assert_eq!(
            (geometry.triangle_count(), geometry.positions[2][2], geometry.normals[2]),
            (12_000, index as f32, normal)
        );
    }
    assert_eq!(model.nodes().len(), 6);
}

#[test]
fn a_scan_keeps_its_order_of_vertices_less_the_unused() {
    let model = load_obj(&format!("{FOLD}vt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\nf 4/4 1/1 3/3"));
    assert_eq!(geometry(&model, 0).indices, Some(vec![2, 0, 1]));
    assert_eq!(geometry(&model, 0).uv_sets, [[[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]]);
}

#[test]
fn lines_points_and_point_clouds() {
    let model = load_obj(&format!("{TRIANGLE}f 1 2 3\nl 1 2 3\np 1"));
    let shapes = [0, 1, 2].map(|mesh| (geometry(&model, mesh).mode, geometry(&model, mesh).corner_count()));
    assert_eq!(shapes, [(PrimitiveMode::Triangles, 3), (PrimitiveMode::Lines, 4), (PrimitiveMode::Points, 1)]);
    let cloud = load_obj("vn 0 0 1\nv 1 2 3\nvn 0 1 0\nv 4 5 6");
    assert_eq!((geometry(&cloud, 0).mode, geometry(&cloud, 0).normals[1]), (PrimitiveMode::Points, [0.0, 1.0, 0.0]));
}

#[test]
fn colours_are_taken_as_written_unless_they_are_bytes() {
    let colours = |first| geometry(&load_obj(&format!("v 0 0 0 {first}\nv 1 0 0\nl 1 2")), 0).colors.clone();
    assert_eq!(colours("0.5 0.25 1"), [[0.5, 0.25, 1.0, 1.0], [1.0; 4]]);
    assert_eq!(colours("255 51 0"), [[1.0, 0.2, 0.0, 1.0], [1.0; 4]]);
}
