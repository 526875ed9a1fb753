//! What a file holds comes out again at the same index, whether or not Rigwork has a use for it.

use rigwork_glb::{AccessorIndex, BufferViewIndex, Buffers, Container, Document};
use rigwork_json::Value;
use rigwork_scene::{Glb, Image, ImageId, Loader, Model, NodeId, Pixels};

use crate::fixture::{Fixture, geometry, load_with, one_primitive, png};

const TRIANGLE_MESH: &str = r#""primitives": [{"attributes": {"POSITION": 0}}]"#;

/// The compact text of the value at `path`, or nothing.
fn at(glb: &Glb, path: &str) -> String {
    let root = Value::parse(Container::split(glb.bytes()).unwrap().json()).unwrap();
    let found = path.split('/').try_fold(&root, |value, step| match step.parse::<usize>() {
        Ok(index) => value.as_array()?.get(index),
        Err(_) => value.get(step),
    });
    found.map(Value::to_string).unwrap_or_default()
}

fn exported(model: &Model) -> Glb {
    let glb = model.to_glb().unwrap();
    assert_eq!(glb.warnings(), []);
    glb
}

#[test]
fn further_attributes_keep_their_types_and_morphs_and_survive_merging() {
    let fixture = Fixture::triangle().normalized_bytes("VEC4", &[51; 12]).bytes("SCALAR", &[7, 200, 2]);
    let attributes = r#""attributes": {"POSITION": 0, "COLOR_0": 1, "COLOR_1": 1, "_ID": 2, "_PULL": 0}"#;
    let model = fixture.load(&one_primitive(&format!(r#"{attributes}, "targets": [{{"_PULL": 0}}]"#)));
    let copy = load_with(Loader::new().strict(true), exported(&model).bytes()).unwrap();
    for attribute in &geometry(&model, 0).attributes {
        assert!(geometry(&copy, 0).attributes.contains(attribute), "{attribute:?}");
    }
    assert_eq!(geometry(&copy, 0).attributes.len(), 3);
    assert_eq!(geometry(&copy, 0).morph_targets[0].attributes[0].values, crate::fixture::TRIANGLE);

    let meshes = format!(r#"{{{TRIANGLE_MESH}}}, {{"primitives": [{{{attributes}}}]}}"#);
    let mut model = fixture.load(&format!(r#""nodes": [{{"mesh": 0}}, {{"mesh": 1}}], "meshes": [{meshes}]"#));
    model.merge_static().unwrap();
    let ids = geometry(&model, 2).attributes.iter().find(|attribute| attribute.name == "_ID").unwrap();
    assert_eq!(ids.values, [0.0, 0.0, 0.0, 7.0, 200.0, 2.0]);
}

#[test]
fn a_mesh_that_was_never_drawn_stays_and_one_that_an_edit_freed_goes_unless_it_may_be_named() {
    let load = |extensions: &str| {
        let meshes = ["used", "spare"].map(|name| format!(r#"{{"name": "{name}", {TRIANGLE_MESH}}}"#)).join(",");
        let mut model =
            Fixture::triangle().load(&format!(r#"{extensions} "nodes": [{{"mesh": 0}}], "meshes": [{meshes}]"#));
        assert_eq!(at(&exported(&model), "meshes/1/name"), r#""spare""#);
        model.nodes_mut().remove_part(NodeId::new(0), 0).unwrap();
        exported(&model)
    };
    assert_eq!(at(&load(""), "meshes/0/name"), r#""spare""#);
    let named = load(r#""extensions": {"ACME_shop": {"mesh": 1}},"#);
    assert_eq!(
        [at(&named, "meshes/1/name"), at(&named, "extensions"), at(&named, "materials")],
        [r#""spare""#, r#"{"ACME_shop":{"mesh":1}}"#, ""]
    );
}

#[test]
fn accessors_and_views_that_an_extension_may_name_keep_their_indices() {
    let fixture = Fixture::triangle().floats("SCALAR", &[9.0]).floats("SCALAR", &[8.0]).floats("SCALAR", &[1.0, 2.0]);
    let extension = r#""extensions": {"ACME_data": {"path": 3, "shape": 0, "blob": 6}}"#;
    let fixture = fixture.view(b"-").view(b"-").view(b"secret");
    let model = fixture.load(&format!(r#"{extension}, {}"#, one_primitive(r#""attributes": {"POSITION": 0}"#)));
    let glb = exported(&model);
    let document = Document::parse(glb.bytes()).unwrap();
    let buffers = Buffers::embedded(&document).unwrap();
    assert_eq!(*buffers.read_floats(AccessorIndex::new(3)).unwrap(), [1.0, 2.0]);
    assert_eq!(buffers.view(BufferViewIndex::new(6)).unwrap(), b"secret");
    assert_eq!(at(&glb, "meshes/0/primitives/0/attributes/POSITION"), "0");
}

#[test]
fn textures_keep_their_names_and_fallbacks_until_their_image_is_replaced() {
    let mut model = Fixture::default().view(&png()).view(b"DDS fallback").view(&png()).load(
        r#""images": [{"bufferView": 0}, {"bufferView": 1}, {"bufferView": 2, "name": "thumbnail"}],
        "samplers": [{"name": "crisp", "magFilter": 9728}],
        "textures": [{"name": "oak", "source": 0, "sampler": 0, "extensions": {"MSFT_texture_dds": {"source": 1}}}],
        "materials": [{"emissiveTexture": {"index": 0, "extras": 5}}]"#,
    );
    let glb = exported(&model);
    assert_eq!(
        at(&glb, "textures"),
        r#"[{"source":0,"sampler":0,"name":"oak","extensions":{"MSFT_texture_dds":{"source":1}}}]"#
    );
    assert_eq!(at(&glb, "samplers"), r#"[{"magFilter":9728,"name":"crisp"}]"#);
    assert_eq!([at(&glb, "materials/0/emissiveTexture/extras"), at(&glb, "extensionsRequired")], ["5", ""]);

    model.replace_image(ImageId::new(0), Image::from_pixels("", Pixels::new(1, 1, vec![9; 4]).unwrap())).unwrap();
    let glb = exported(&model);
    assert_eq!([at(&glb, "textures/0/extensions"), at(&glb, "images/1/name")], ["", r#""thumbnail""#]);
}

#[test]
fn levels_are_written_as_they_were_until_one_is_edited() {
    let meshes = ["fine", "coarse"].map(|name| format!(r#"{{"name": "{name}", {TRIANGLE_MESH}}}"#)).join(",");
    let nodes = r#"[{"children":[2],"extensions":{"MSFT_lod":{"ids":[1]}},"extras":{"MSFT_screencoverage":[0.3,0.01]}},{"scale":[2,2,2],"mesh":1},{"mesh":0},{"mesh":0,"extensions":{"MSFT_lod":{"ids":[4]}}},{"name":"far","mesh":1}]"#;
    let mut model = Fixture::triangle()
        .load(&format!(r#""meshes": [{meshes}], "scenes": [{{"nodes": [0, 3]}}], "nodes": {nodes}"#));
    let glb = exported(&model);
    assert_eq!([at(&glb, "nodes"), at(&glb, "scenes/0/nodes")], [nodes, "[0,3]"]);

    model.nodes_mut().remove_part(NodeId::new(3), 0).unwrap();
    let copy = load_with(Loader::new().strict(true), exported(&model).bytes()).unwrap();
    assert_eq!([0, 1].map(|level| copy.nodes().layout().parts(level).len()), [1, 1]);
}

#[test]
fn an_appended_models_extensions_count_in_other_indices_and_are_left_out() {
    let load =
        |name: &str| Fixture::triangle().load(&format!(r#""nodes": [{{"extensions": {{"{name}": {{"node": 0}}}}}}]"#));
    let mut model = load("ACME_own");
    model.append(&load("ACME_guest"), None).unwrap();
    let glb = model.to_glb().unwrap();
    assert_eq!(at(&glb, "extensionsUsed"), r#"["ACME_own"]"#);
    assert!(glb.warnings()[0].to_string().contains("\"ACME_guest\" was left out: it came with an appended model"));
}

/// A triangle whose views and buffer all have names. Its positions and normals share a view, and its two UV sets have
/// the same bytes.
fn with_named_storage() -> Model {
    let mut binary: Vec<u8> = bytemuck::cast_slice(&crate::fixture::TRIANGLE).to_vec();
    binary.extend(bytemuck::cast_slice::<f32, u8>(&[[0.0, 0.0, 1.0]; 3].concat()));
    binary.extend(bytemuck::cast_slice::<f32, u8>(&[0.3; 6]));
    binary.extend(png());
    let image = format!(r#""buffer": 0, "byteOffset": 96, "byteLength": {}"#, png().len());
    let floats = r#""componentType": 5126, "count": 3"#;
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}},
        "buffers": [{{"byteLength": {}, "name": "all", "extras": {{"tool": 1}}}}],
        "bufferViews": [
            {{"buffer": 0, "byteLength": 72, "byteStride": 12, "name": "vertices", "extras": [2],
              "extensions": {{"ACME_packing": {{}}}}}},
            {{"buffer": 0, "byteOffset": 72, "byteLength": 24, "name": "first UVs"}},
            {{"buffer": 0, "byteOffset": 72, "byteLength": 24, "name": "second UVs"}},
            {{{image}, "name": "shown"}},
            {{{image}, "name": "thumbnail"}},
            {{"buffer": 0, "byteLength": 36, "name": "copies"}},
            {{"buffer": 0, "byteLength": 12, "name": "times"}},
            {{"buffer": 0, "byteLength": 36, "name": "keys"}}],
        "accessors": [
            {{"bufferView": 0, "type": "VEC3", {floats}}},
            {{"bufferView": 0, "byteOffset": 36, "type": "VEC3", {floats}}},
            {{"bufferView": 1, "type": "VEC2", {floats}}},
            {{"bufferView": 2, "type": "VEC2", {floats}}},
            {{"bufferView": 5, "type": "VEC3", {floats}, "name": "offsets"}},
            {{"bufferView": 6, "type": "SCALAR", {floats}}},
            {{"bufferView": 7, "type": "VEC3", {floats}}}],
        "images": [{{"bufferView": 3}}, {{"bufferView": 4}}],
        "textures": [{{"source": 0}}],
        "materials": [{{"emissiveTexture": {{"index": 0}}}}],
        "meshes": [{{"primitives": [
            {{"attributes": {{"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 3}}, "material": 0}}]}}],
        "nodes": [{{"mesh": 0, "extensions": {{"EXT_mesh_gpu_instancing": {{"attributes": {{"TRANSLATION": 4}}}}}}}}],
        "animations": [{{"samplers": [{{"input": 5, "output": 6}}],
            "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "translation"}}}}]}}]}}"#,
        binary.len()
    );
    load_with(Loader::new(), &rigwork_glb::write_glb(json.as_bytes(), &binary).unwrap()).unwrap()
}

/// A member of the view of the accessor or image at `path`.
fn of_view(glb: &Glb, path: &str, member: &str) -> String {
    at(glb, &format!("bufferViews/{}/{member}", at(glb, &format!("{path}/bufferView"))))
}

#[test]
fn views_and_the_buffer_keep_their_names_and_extras() {
    let first = exported(&with_named_storage());
    let second = exported(&load_with(Loader::new(), first.bytes()).unwrap());
    for glb in [first, second] {
        assert_eq!([at(&glb, "buffers/0/name"), at(&glb, "buffers/0/extras")], [r#""all""#, r#"{"tool":1}"#]);
        let accessor = |path: &str| format!("accessors/{}", at(&glb, path));
        let attribute = |name: &str| accessor(&format!("meshes/0/primitives/0/attributes/{name}"));
        let copies = accessor("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION");
        assert_eq!(at(&glb, &format!("{copies}/name")), r#""offsets""#);
        for (path, name) in [
            (attribute("POSITION"), r#""vertices""#),
            (attribute("NORMAL"), ""),
            (attribute("TEXCOORD_0"), r#""first UVs""#),
            (attribute("TEXCOORD_1"), r#""second UVs""#),
            (copies, r#""copies""#),
            (accessor("animations/0/samplers/0/input"), r#""times""#),
            (accessor("animations/0/samplers/0/output"), r#""keys""#),
            ("images/0".to_owned(), r#""shown""#),
            ("images/1".to_owned(), r#""thumbnail""#),
        ] {
            assert_eq!(of_view(&glb, &path, "name"), name, "{path}");
        }
        assert_eq!(["extras", "extensions"].map(|member| of_view(&glb, &attribute("POSITION"), member)), ["[2]", ""]);
    }
}

#[cfg(feature = "compress")]
#[test]
fn compression_joins_the_views_of_accessors_and_drops_only_their_names() {
    let glb = with_named_storage().to_compressed_glb(&Default::default()).unwrap();
    assert_eq!([at(&glb, "buffers/0/name"), of_view(&glb, "images/0", "name")], [r#""all""#, r#""shown""#]);
    assert!(!at(&glb, "bufferViews").contains("vertices"));
}
