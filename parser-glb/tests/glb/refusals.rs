use rigwork_glb::{Document, ErrorKind, Options, WarningKind};

use crate::{gltf, refusal};

const ACCESSORS: &str = r#""accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"},
    {"componentType": 5126, "count": 2, "type": "VEC3"}, {"componentType": 5126, "count": 3, "type": "SCALAR"}]"#;

#[test]
fn errors_give_the_pointer_of_the_fault() {
    for (members, pointer) in [
        (r#""nodes": [{}, {"mesh": 0}]"#, "/nodes/1/mesh"),
        (r#""nodes": [{"children": [1, 3]}, {}]"#, "/nodes/0/children/1"),
        (r#""nodes": [{"children": [-1]}]"#, "/nodes/0/children/0"),
        (r#""nodes": [{"mesh": 0.5}]"#, "/nodes/0/mesh"),
        (r#""nodes": [{"mesh": "box"}]"#, "/nodes/0/mesh"),
        (r#""nodes": [{"scale": [1, NaN, 1]}]"#, "/nodes/0/scale/1"),
        (r#""nodes": [{"scale": [1, 1]}]"#, "/nodes/0/scale"),
        (r#""nodes": [{"children": [1]}, {"children": [0]}]"#, "/nodes/0"),
        (r#""nodes": [{"children": [2]}, {"children": [2]}, {}]"#, "/nodes/1/children"),
        (
            r#""nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}]"#,
            "/nodes/0/extensions/KHR_lights_punctual/light",
        ),
        (r#""scene": 1, "scenes": [{}]"#, "/scene"),
        (r#""buffers": [{"byteLength": 4}, {}]"#, "/buffers/1"),
        (
            r#""buffers": [{"byteLength": 4}], "bufferViews": [{"buffer": 0, "byteOffset": 1, "byteLength": 4}]"#,
            "/bufferViews/0",
        ),
        (r#""cameras": [{"type": "orthographic"}]"#, "/cameras/0"),
        (r#""meshes": [{"primitives": [{"mode": 7}]}]"#, "/meshes/0/primitives/0/mode"),
        (
            r#""meshes": [{"primitives": [{"attributes": {"POSITION": 2}}]}]"#,
            "/meshes/0/primitives/0/attributes/POSITION",
        ),
        (
            r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}}]}]"#,
            "/meshes/0/primitives/0/attributes/NORMAL",
        ),
        (r#""skins": [{"joints": [], "inverseBindMatrices": 0}]"#, "/skins/0/inverseBindMatrices"),
        (r#""animations": [{"channels": [{"sampler": 0, "target": {}}]}]"#, "/animations/0/channels/0/sampler"),
    ] {
        let error = refusal(&gltf(&format!("{ACCESSORS}, {members}")));
        assert_eq!(error.pointer(), pointer, "{error}");
    }
}

#[test]
fn other_versions_are_named_before_their_shape_is_faulted() {
    for file in [
        r#"{"meshes": {"box": {}}, "asset": {"version": "1.0"}}"#,
        r#"{"meshes": {"box": {}}}"#,
        r#"{"asset": {"version": 1}}"#,
        r#"{"asset": {"version": "3.0"}}"#,
        r#"{"asset": {"version": "2.1", "minVersion": "2.1"}}"#,
    ] {
        let error = refusal(file.as_bytes());
        assert!(error.kind() == ErrorKind::Version && error.message().contains("version"), "{file}: {error}");
    }
    assert!(Document::parse(br#"{"asset": {"version": "2.1"}}"#).is_ok());
    assert_eq!(refusal(br#"{"name": "some package"}"#).to_string(), "`asset` is missing");
}

#[test]
fn a_required_extension_is_named_first_and_can_be_overridden() {
    let required = r#""extensionsRequired": ["KHR_mesh_quantization", "VENDOR_codec"]"#;
    let error = refusal(&gltf(&format!(r#""nodes": [{{"mesh": "odd"}}], {required}"#)));
    assert_eq!((error.kind(), error.pointer()), (ErrorKind::UnsupportedExtension, "/extensionsRequired/1"));
    assert!(error.message().contains("VENDOR_codec"));

    let file = gltf(required);
    let accepted = Document::parse_with(&file, &Options::default().accept_extension("VENDOR_codec")).unwrap();
    assert!(accepted.warnings().is_empty());
    let tolerated = Document::parse_with(&file, &Options::default().best_effort(true)).unwrap();
    assert_eq!(tolerated.warnings()[0].kind(), WarningKind::UnsupportedExtension);
}

#[test]
fn each_limit_is_named() {
    let options = Options::default;
    for (members, options, name) in [
        (ACCESSORS, options().max_depth(2), "limit max_depth"),
        (r#""nodes": [{}, {}, {}]"#, options().max_elements(2), "limit max_elements"),
        (r#""nodes": [{}, {}, {}]"#, options().max_decoded_bytes(100), "limit max_decoded_bytes"),
        (
            r#""accessors": [{"componentType": 5126, "count": 4000000000, "type": "SCALAR"}]"#,
            options(),
            "limit max_elements",
        ),
        (
            r#""accessors": [{"componentType": 5126, "count": 900000000, "type": "MAT4"}]"#,
            options(),
            "limit max_decoded_bytes",
        ),
    ] {
        let error = Document::parse_with(&gltf(members), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(name), "{error}");
    }
}

#[test]
fn text_from_the_file_cannot_control_a_terminal() {
    let error = refusal(&gltf(r#""extensionsRequired": ["\u001b[2J"]"#));
    assert!(error.message().contains(r"\u{1b}[2J"), "{error}");
}

#[test]
fn a_deep_node_tree_needs_no_stack() {
    let chain: String = (1..50_000).map(|child| format!(r#"{{"children": [{child}]}},"#)).collect();
    assert_eq!(Document::parse(&gltf(&format!(r#""nodes": [{chain}{{}}]"#))).unwrap().nodes.len(), 50_000);
}
