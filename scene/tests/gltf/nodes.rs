use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{LightKind, Mat3x4, NodeId, Projection, SkinId, Transform};

use crate::fixture::{Fixture, assert_warns, node};

const MESH: &str = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]"#;
const SHEAR: &str = r#""matrix": [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]"#;

#[test]
fn a_matrix_is_split_only_if_nothing_is_lost_or_it_is_animated() {
    let model = Fixture::triangle().floats("SCALAR", &[0.0, 1.0, 2.0]).load(&format!(
        r#""nodes": [{{"matrix": [-2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 4, 5, 6, 1]}}, {{{SHEAR}}}, {{{SHEAR}}}],
        "animations": [{{"samplers": [{{"input": 1, "output": 0}}],
            "channels": [{{"sampler": 0, "target": {{"node": 2, "path": "translation"}}}}]}}]"#
    ));
    assert_eq!([0, 1, 2].map(|index| node(&model, index).matrix.is_some()), [false, true, false]);
    let moved = |index: usize| model.nodes().globals()[index].transform_point(Vec3::ONE);
    assert!(moved(0).abs_diff_eq(Vec3::new(2.0, 5.0, 9.0), 1e-5) && moved(1) == Vec3::new(1.5, 1.0, 1.0));
    assert_warns(&model, &["/nodes/2: the shear"]);
}

#[test]
fn rounded_rotations_are_normalised_and_others_act_as_in_viewers() {
    let rotations =
        r#""nodes": [{"rotation": [0, 0.71, 0, 0.71]}, {"rotation": [0, 0, 0, 0]}, {"rotation": [-0.3, 0, 0, 0.9]}]"#;
    let model = Fixture::default().load(rotations);
    let [rounded, zero, short] = [0, 1, 2].map(|index| node(&model, index).transform.rotation);
    assert!(rounded.abs_diff_eq(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2), 1e-6));
    assert!(zero == Quat::IDENTITY && short.is_normalized());
    assert!(model.nodes().globals()[2].transform_point(Vec3::Y).abs_diff_eq(Vec3::new(0.0, 0.82, -0.54), 1e-6));
    assert_warns(&model, &["/nodes/1"]);
}

#[test]
fn ids_are_file_indices_and_names_may_repeat() {
    let model = Fixture::default().load(r#""nodes": [{"name": "Wheel"}, {"name": "Wheel", "children": [0]}]"#);
    assert_eq!((node(&model, 0).parent, model.nodes().find("Wheel")), (Some(NodeId::new(1)), Some(NodeId::new(0))));
}

#[test]
fn the_files_scene_is_shown_and_may_be_empty_or_list_a_child() {
    let scenes = r#""nodes": [{"children": [1]}, {}], "scenes": [{"nodes": [0, 1]}, {"name": "empty"}]"#;
    let shown = |members: &str| Fixture::default().load(members).nodes().iter().filter(|node| node.is_shown()).count();
    assert_eq!([shown(scenes), shown(&format!(r#"{scenes}, "scene": 1"#)), shown(r#""nodes": [{}]"#)], [2, 0, 1]);
    assert_warns(&Fixture::default().load(scenes), &["node 1 is a child of node 0"]);
}

#[test]
fn skinning_is_decided_per_node_and_binds_default_to_identity() {
    let fixture =
        Fixture::triangle().bytes("VEC4", &[1, 0, 0, 0].repeat(3)).normalized_bytes("VEC4", &[255, 0, 0, 0].repeat(3));
    let file = |joints: &str| {
        format!(
            r#""nodes": [{{"mesh": 0, "skin": 0, "translation": [9, 0, 0]}}, {{"mesh": 0}}, {{"translation": [0, 2, 0]}}],
            "skins": [{{"joints": {joints}}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}}}]}}]"#
        )
    };
    let model = fixture.load(&file("[1, 2]"));
    assert_eq!([0, 1].map(|index| node(&model, index).parts[0].skin), [Some(SkinId::new(0)), None]);
    assert_eq!(model.assets().skins()[0].inverse_binds, [Mat3x4::IDENTITY; 2]);
    // The skinned copy follows its joint, not its own node.
    assert_eq!(model.bounds().max, Vec3::new(1.0, 3.0, 0.0));
    assert_eq!(fixture.try_load(&file("[1]")).unwrap_err().place(), Some("/nodes/0"));
}

#[test]
fn joints_and_morph_targets_have_no_cap() {
    let joints: Vec<String> = (0..1500).map(|joint| joint.to_string()).collect();
    let model = Fixture::triangle().load(&format!(
        r#""nodes": [{}{{"mesh": 0}}], "skins": [{{"joints": [{}]}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "targets": [{}]}}]}}]"#,
        "{},".repeat(1500),
        joints.join(","),
        [r#"{"POSITION": 0}"#; 150].join(",")
    ));
    assert_eq!((model.assets().skins()[0].joints.len(), model.nodes().morph_weights().len()), (1500, 150));
}

#[test]
fn instancing_and_visibility_are_read() {
    let model = Fixture::triangle().normalized_bytes("VEC4", &[0, 0, 255, 0].repeat(3)).load(&format!(
        r#"{MESH}, "nodes": [
        {{"mesh": 0, "extensions": {{"EXT_mesh_gpu_instancing": {{"attributes": {{"TRANSLATION": 0, "ROTATION": 1}}}}}}}},
        {{"children": [2], "extensions": {{"KHR_node_visibility": {{"visible": false}}}}}}, {{"mesh": 0}}]"#
    ));
    let second = Transform { translation: Vec3::X, rotation: Quat::from_xyzw(0.0, 0.0, 1.0, 0.0), scale: Vec3::ONE };
    assert_eq!(node(&model, 0).copies[1], second);
    let drawn: Vec<_> =
        model.nodes().layout().parts(0).iter().map(|part| (part.node.index(), part.copy_count())).collect();
    assert_eq!(drawn, [(0, 3)]);
}

#[test]
fn cameras_and_lights_are_read_and_made_usable() {
    let model = Fixture::default().load(
        r#""nodes": [{"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0, "aspectRatio": 2}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 0, "spot": {"outerConeAngle": 0.5}}]}}"#,
    );
    let camera = &model.assets().cameras()[0];
    let light = &model.assets().lights()[0];
    assert_eq!(camera.projection, Projection::Perspective { fov_y: 0.5, aspect: Some(2.0), near: 0.01, far: None });
    assert_eq!((light.kind, light.range), (LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 }, None));
    assert!(node(&model, 0).camera.is_some() && node(&model, 0).light.is_some());
    assert_warns(&model, &["/cameras/0"]);
}

#[test]
fn extras_and_unknown_extensions_are_kept() {
    let model =
        Fixture::default().load(r#""extras": 7, "nodes": [{"extras": {"hp": 3}, "extensions": {"VENDOR_x": [1]}}]"#);
    let extras = node(&model, 0).extras;
    assert_eq!(
        [model.extras().json(), extras.json(), extras.extension("VENDOR_x")],
        ["7", r#"{"hp": 3}"#, "[1]"].map(Some)
    );
}

#[test]
fn selectability_and_hoverability_are_read_inherited_and_written() {
    let mut model = Fixture::default().load(
        r#""extensionsUsed": ["KHR_node_selectability", "KHR_node_hoverability"],
        "extensionsRequired": ["KHR_node_selectability", "KHR_node_hoverability"],
        "nodes": [{"children": [1], "extensions": {"KHR_node_selectability": {"selectable": false}}},
            {"extensions": {"KHR_node_hoverability": {"hoverable": false}, "KHR_node_selectability": {}}}]"#,
    );
    let abilities = |model: &rigwork_scene::Model| {
        model.nodes().iter().map(|node| [node.can_be_selected(), node.can_be_hovered()]).collect::<Vec<_>>()
    };
    assert_eq!(abilities(&model), [[false, true], [false, false]]);
    model.nodes_mut().set_selectable(NodeId::new(0), true).unwrap();
    model.nodes_mut().set_selectable(NodeId::new(1), false).unwrap();
    #[cfg(feature = "export")]
    let model = rigwork_scene::Loader::new().load_bytes(model.to_glb().unwrap().bytes(), "copy.glb").unwrap();
    assert_eq!(abilities(&model), [[true, true], [false, false]]);
}

#[test]
fn editing_a_node_leaves_the_others_that_draw_its_mesh() {
    let mut model = Fixture::triangle().load(&format!(r#"{MESH}, "nodes": [{}]"#, [r#"{"mesh": 0}"#; 4].join(",")));
    let part = node(&model, 0).parts[0].clone();
    let mut nodes = model.nodes_mut();
    nodes.set_part_enabled(NodeId::new(0), 0, false).unwrap();
    nodes.add_part(NodeId::new(1), part.clone()).unwrap();
    nodes.remove_part(NodeId::new(2), 0).unwrap();
    drop(nodes);
    let drawn: Vec<_> = model.nodes().layout().parts(0).iter().map(|part| (part.node.index(), part.part)).collect();
    assert_eq!(drawn, [(1, 0), (1, 1), (3, 0)]);
    assert_eq!(node(&model, 3).parts, [part]);
}
