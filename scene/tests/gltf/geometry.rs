use rigwork_scene::PrimitiveMode;

use crate::fixture::{Fixture, TRIANGLE, assert_warns, geometry, node, one_primitive};

const SPARSE: &str = r#""componentType": 5126, "type": "VEC3", "count": 3,
    "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 12}}"#;

#[test]
fn every_mode_is_kept_and_byte_indices_are_widened() {
    use PrimitiveMode::*;
    let fixture = Fixture::triangle().bytes("SCALAR", &[0, 1, 2, 1]);
    for (code, mode) in [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan].iter().enumerate() {
        let model =
            fixture.load(&one_primitive(&format!(r#""attributes": {{"POSITION": 0}}, "indices": 1, "mode": {code}"#)));
        assert_eq!(
            (geometry(&model, 0).mode, geometry(&model, 0).indices.as_deref()),
            (*mode, Some(&[0, 1, 2, 1][..]))
        );
    }
}

#[test]
fn a_primitive_without_positions_is_skipped() {
    let model =
        Fixture::triangle().load(&one_primitive(r#""attributes": {"NORMAL": 0}}, {"attributes": {"POSITION": 0}"#));
    assert_eq!((model.assets().meshes().len(), node(&model, 0).parts.len()), (1, 1));
    assert_warns(&model, &["/meshes/0/primitives/0: a primitive without positions"]);
}

#[test]
fn faults_without_a_repair_name_their_primitive() {
    let fixture = Fixture::triangle().bytes("SCALAR", &[0, 1, 3]).floats("VEC3", &[f32::NAN; 3]);
    for primitive in [r#""attributes": {"POSITION": 0}, "indices": 1"#, r#""attributes": {"POSITION": 2}"#] {
        assert_eq!(fixture.try_load(&one_primitive(primitive)).unwrap_err().place(), Some("/meshes/0/primitives/0"));
    }
}

#[test]
fn quantised_attributes_are_scaled_only_if_normalised() {
    let fixture = Fixture::default().bytes("VEC3", &[1, 2, 200]).normalized_bytes("VEC3", &[255, 51, 0]);
    let model = fixture.load(&one_primitive(r#""attributes": {"POSITION": 0, "COLOR_0": 1, "NORMAL": 1}, "mode": 0"#));
    let geometry = geometry(&model, 0);
    assert_eq!((geometry.positions[0], geometry.colors[0]), ([1.0, 2.0, 200.0], [1.0, 0.2, 0.0, 1.0]));
    assert!(rigwork_scene::glam::Vec3::from(geometry.normals[0]).is_normalized());
}

#[test]
fn without_normals_none_are_made_and_tangents_are_dropped() {
    let fixture = Fixture::triangle().floats("VEC4", &[1.0, 0.0, 0.0, 1.0].repeat(3));
    let model = fixture.load(&one_primitive(r#""attributes": {"POSITION": 0, "TANGENT": 1}"#));
    assert!(geometry(&model, 0).normals.is_empty() && geometry(&model, 0).tangents.is_empty());
}

#[test]
#[cfg(feature = "png")]
fn tangents_are_made_from_the_normal_maps_uv_set_unless_authored() {
    let fixture = Fixture::triangle()
        .floats("VEC3", &[0.0, 0.0, 1.0].repeat(3))
        .floats("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0])
        .floats("VEC2", &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0])
        .floats("VEC4", &[-1.0, 0.0, 0.0, 1.0].repeat(3))
        .side_file("map.png", &crate::fixture::png());
    let tangent = |more: &str| {
        let attributes = format!(r#"{{"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 3{more}}}"#);
        let model = fixture.load(&format!(
            r#"{}, "materials": [{{"normalTexture": {{"index": 0, "texCoord": 1}}}}],
            "textures": [{{"source": 0}}], "images": [{{"uri": "map.png"}}]"#,
            one_primitive(&format!(r#""attributes": {attributes}, "material": 0"#))
        ));
        geometry(&model, 0).tangents[0]
    };
    assert_eq!(tangent("")[..3], [0.0, 1.0, 0.0]);
    assert_eq!(tangent(r#", "TANGENT": 4"#), [-1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn unusable_normals_and_uvs_are_repaired() {
    let fixture = Fixture::triangle()
        .floats("VEC3", &[0.0, 0.0, 0.0, f32::NAN, 0.0, 0.0, 0.0, 2.0, 0.0])
        .floats("VEC2", &[0.5, f32::INFINITY].repeat(3));
    let model = fixture.load(&one_primitive(r#""attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_1": 2, "ID": 0}"#));
    assert_eq!(geometry(&model, 0).normals, [[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    assert_eq!(geometry(&model, 0).uv_sets, [vec![], vec![[0.5, 0.0]; 3]]);
    assert_warns(&model, &["\"ID\" is not kept", "normals", "UVs"]);
}

#[test]
fn every_influence_set_is_kept_and_renormalised() {
    let fixture = Fixture::default()
        .floats("VEC3", &[0.0; 6])
        .bytes("VEC4", &[0, 1, 2, 3, 2, 0, 0, 0])
        .floats("VEC4", &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0])
        .bytes("VEC4", &[4, 99, 0, 0, 0, 0, 0, 0])
        .floats("VEC4", &[4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let attributes = r#""attributes": {"JOINTS_1": 3, "WEIGHTS_1": 4, "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}"#;
    let model = fixture.load(&one_primitive(attributes));
    let [first, second] = &geometry(&model, 0).influences[..] else { panic!("there are two sets") };
    assert_eq!(
        (first.weights[0], second.weights[0], second.joints[0]),
        ([0.125; 4], [0.5, 0.0, 0.0, 0.0], [4, 0, 0, 0])
    );
    assert_eq!((first.joints[1][0], first.weights[1][0]), (2, 1.0));
}

#[test]
fn morph_targets_may_be_sparse_or_have_no_data() {
    let fixture = Fixture::triangle()
        .view(&[2])
        .accessor(SPARSE)
        .accessor(r#""componentType": 5126, "type": "VEC3", "count": 3"#);
    let model = fixture.load(
        r#""nodes": [{"mesh": 0}, {"mesh": 0, "weights": [1]}], "meshes": [{"weights": [0.5, 0.25],
        "extras": {"targetNames": ["Smile", "Idle"]},
        "primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}, {"POSITION": 2}]}]}]"#,
    );
    let [smile, idle] = &geometry(&model, 0).morph_targets[..] else { panic!("there are two targets") };
    assert_eq!(
        (&*smile.name, smile.vertices.as_deref(), &*smile.positions),
        ("Smile", Some(&[2][..]), &[[1.0, 0.0, 0.0]][..])
    );
    assert_eq!((&*idle.name, idle.positions.len()), ("Idle", 0));
    assert_eq!([0, 1].map(|index| node(&model, index).morph_weights), [[0.5, 0.25], [1.0, 0.0]]);
}

#[test]
fn primitives_that_share_vertices_take_only_their_own() {
    let positions: Vec<f32> = (0..100).flat_map(|vertex| [vertex as f32, 0.0, 0.0]).collect();
    let fixture = Fixture::default()
        .floats("VEC3", &positions)
        .view(&[99])
        .accessor(&SPARSE.replace(r#""count": 3"#, r#""count": 100"#))
        .bytes("SCALAR", &[7, 5, 6])
        .bytes("SCALAR", &[99, 0, 50]);
    let primitive =
        |indices| format!(r#""attributes": {{"POSITION": 0}}, "targets": [{{"POSITION": 1}}], "indices": {indices}"#);
    let model = fixture.load(&one_primitive(&format!("{}}}, {{{}", primitive(2), primitive(3))));
    for (mesh, corners, moved) in [(0, [7.0, 5.0, 6.0], vec![]), (1, [99.0, 0.0, 50.0], vec![2])] {
        let geometry = geometry(&model, mesh);
        let triangle = geometry.triangles().next().unwrap().map(|vertex| geometry.positions[vertex as usize][0]);
        assert_eq!((geometry.positions.len(), triangle), (3, corners));
        assert_eq!(geometry.morph_targets[0].vertices, Some(moved));
    }
}

#[test]
fn primitives_that_differ_only_in_material_share_a_mesh() {
    let primitives = [r#""material": 0"#, r#""material": 1"#, r#""mode": 0"#];
    let primitives = primitives.map(|member| format!(r#""attributes": {{"POSITION": 0}}, {member}"#)).join("}, {");
    let model = Fixture::triangle().load(&format!(r#""materials": [{{}}, {{}}], {}"#, one_primitive(&primitives)));
    let parts = model.nodes().layout().parts(0).iter().map(|part| (part.mesh.index(), part.material.index()));
    assert_eq!(parts.collect::<Vec<_>>(), [(0, 0), (0, 1), (1, 2)]);
}

#[test]
fn attributes_longer_than_the_positions_are_cut() {
    let fixture = Fixture::triangle().floats("VEC2", &[0.5; 10]);
    let model = fixture.load(&one_primitive(r#""attributes": {"POSITION": 0, "TEXCOORD_0": 1}"#));
    assert_eq!(
        (geometry(&model, 0).positions.as_flattened(), geometry(&model, 0).uv_sets[0].len()),
        (&TRIANGLE[..], 3)
    );
    assert_warns(&model, &["has 5 elements for 3 vertices"]);
}

#[test]
fn a_wrong_min_or_max_is_a_warning() {
    let load = |max: &str| {
        let accessor = format!(
            r#""bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": {max}"#
        );
        Fixture::triangle().accessor(&accessor).load(&one_primitive(r#""attributes": {"POSITION": 1}"#))
    };
    assert_warns(&load("[1.0001, 0.9999, 0]"), &[]);
    for max in ["[0.5, 1, 0]", "[1, 1, 9]"] {
        assert_warns(&load(max), &["/accessors/1: min or max"]);
    }
}
