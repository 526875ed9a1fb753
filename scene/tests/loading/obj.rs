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
fn colours_are_srgb_as_fractions_or_as_bytes() {
    for (first, linear) in [("0.5 0.02 1", [0.214_041, 0.001_548, 1.0]), ("255 128 0", [1.0, 0.215_861, 0.0])] {
        let model = load_obj(&format!("v 0 0 0 {first}\nv 1 0 0\nl 1 2"));
        let colours = &geometry(&model, 0).colors;
        assert!(Vec3::from_slice(&colours[0]).abs_diff_eq(linear.into(), 1e-6), "{colours:?}");
        assert_eq!(colours[1], [1.0; 4]);
    }
}

/// A right triangle whose sides of a centimetre meet at `corner`.
fn small_triangle([x, y, z]: [f64; 3]) -> String {
    format!("v {x:.3} {y:.3} {z:.3}\nv {:.3} {y:.3} {z:.3}\nv {x:.3} {:.3} {z:.3}\nf -3 -2 -1\n", x + 0.01, y + 0.01)
}

#[test]
fn far_geometry_keeps_its_shape_and_its_place() {
    const SITE: [f64; 3] = [500_122.301, 5_000_455.307, 312.024];
    let places = [SITE, [SITE[0] + 30.0, SITE[1], SITE[2]], [0.0; 3]];
    let [site, beside, marker] = places.map(small_triangle);
    let model = load_obj(&format!("s 1\no site\n{site}{site}{site}g beside\n{beside}g marker\n{marker}"));
    let mut origins = Vec::new();
    for (node, place) in model.nodes().iter().zip(places) {
        let geometry = geometry(&model, node.parts()[0].level(0).unwrap().mesh.index());
        let [a, b, c] = [0, 1, 2].map(|vertex| Vec3::from(geometry.positions[vertex]));
        assert!((b - a).abs_diff_eq(Vec3::X * 0.01, 1e-5) && (c - a).abs_diff_eq(Vec3::Y * 0.01, 1e-5), "{a} {b} {c}");
        assert_eq!(geometry.normals[0], [0.0, 0.0, 1.0]);
        origins.push(node.global().translation());
        assert!((node.global().translation().as_dvec3() + a.as_dvec3()).abs_diff_eq(place.into(), 1e-5));
    }
    assert_eq!(origins[0], origins[1]);
}

#[test]
fn a_large_model_round_the_origin_is_left_as_written() {
    let model = load_obj("v 0 0 0\nv 90000 0 0\nv 0 50000 0\nv 90000 50000 0\nf 1 2 4 3");
    assert_eq!(model.nodes().iter().next().unwrap().global().translation(), Vec3::ZERO);
    assert_eq!(geometry(&model, 0).positions[1], [90000.0, 0.0, 0.0]);
}

#[test]
fn open_shells_show_from_behind_unless_their_faces_lie_back_to_back() {
    let sides = |faces: &str| -> Vec<bool> {
        let model = load_obj(&format!("{FOLD}v 1 1 0\nv -0 0 0\n{faces}"));
        model.assets().materials().iter().map(|material| material.double_sided).collect()
    };
    assert_eq!(sides("f 1 2 3"), [true]);
    // A tetrahedron: with a repeated position, in two materials, in two groups, and beside an open face.
    assert_eq!(sides("f 1 3 2\nf 6 2 4\nf 1 4 3\nf 2 3 4"), [false]);
    assert_eq!(sides("usemtl a\nf 1 3 2\nf 1 2 4\ng other\nusemtl b\nf 1 4 3\nf 2 3 4"), [false; 2]);
    assert_eq!(sides("usemtl a\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\nusemtl b\nf 2 5 3"), [false, true]);
    // A sign whose two faces are cut along different diagonals, on an open post.
    let sign = "usemtl front\nf 1 2 5 3\nusemtl back\nf 3 5 2 1\nusemtl post\nf 1 2 4";
    assert_eq!(sides(sign), [false, false, true]);
}
