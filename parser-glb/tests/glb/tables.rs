use proptest::prelude::*;
use rigwork_glb::*;

use crate::{glb, gltf, warnings};

/// A GLB that uses every table and every typed extension.
pub fn sample() -> Vec<u8> {
    glb(include_str!("every_member.txt"), &[0; 48])
}

#[test]
fn nodes_and_what_they_carry_are_typed() {
    let file = sample();
    let document = Document::parse(&file).unwrap();
    assert_eq!(warnings(&document), [""; 0]);
    let [root, child, stand_in] = &document.nodes[..] else { panic!("there are three nodes") };
    assert_eq!((root.name.as_deref(), root.translation, root.scale), (Some("Root"), [1.0, -2.5, 3.0], [1.0; 3]));
    assert_eq!((root.visible, child.visible, &root.lods[..]), (true, false, &[NodeIndex::new(2)][..]));
    assert_eq!([0, 1].map(|node| document.parent(NodeIndex::new(node))), [None, Some(NodeIndex::new(0))]);
    assert_eq!(stand_in.instancing.as_ref().unwrap().get(&Semantic::Scale), Some(AccessorIndex::new(0)));
    let light = &document[child.light.unwrap()];
    assert_eq!((light.kind, light.spot.inner_cone_angle, light.intensity), (LightKind::Spot, 0.5, 1.0));
    assert_eq!(document.animations[0].channels[1].target.pointer.as_deref(), Some("/x"));
}

#[test]
fn meshes_and_materials_are_typed() {
    let file = sample();
    let document = Document::parse(&file).unwrap();
    let primitive = &document.meshes[0].primitives[0];
    assert_eq!(primitive.attributes.get(&Semantic::Other("_HEAT".into())), Some(AccessorIndex::new(1)));
    assert_eq!(primitive.draco.as_ref().unwrap().attributes.get(&Semantic::Position), Some(7));
    assert_eq!(document[primitive.variant_mappings[0].variants[0]].name.as_deref(), Some("red"));
    assert_eq!(document.buffer_views[1].meshopt.as_ref().unwrap().filter, MeshoptFilter::Color);
    assert_eq!(*document.accessors[0].max, [1.0, 2.0, 3.0]);

    let material = &document.materials[0];
    assert_eq!((material.alpha_mode, material.alpha_cutoff, material.emissive_strength), (AlphaMode::Mask, 0.5, 4.0));
    assert!(material.unlit.is_some() && material.specular_glossiness.as_ref().unwrap().glossiness_factor == 0.25);
    let normal = material.normal_texture.as_ref().unwrap();
    assert_eq!((normal.scale, normal.transform.as_ref().unwrap().tex_coord), (2.0, Some(1)));
    let texture = &document[normal.index.unwrap()];
    assert_eq!([texture.source, texture.webp_source], [None, texture.basisu_source]);
    assert_eq!(document[texture.sampler.unwrap()].wrap_t, Wrap::MirroredRepeat);
}

#[test]
fn extras_and_unknown_extensions_are_kept() {
    let file = sample();
    let document = Document::parse(&file).unwrap();
    let extra = &document.nodes[0].extra;
    assert_eq!(extra.extras(), Some(r#"{"a": [1]}"#));
    assert_eq!(extra.extensions().collect::<Vec<_>>(), [("VENDOR_x", r#"{"b": null}"#)]);
    assert_eq!(document.parse_texture_info(r#"{"index": 0, "texCoord": 2}"#).unwrap().tex_coord, 2);
    assert!(document.parse_texture_info(r#"{"index": 1}"#).is_err());
}

#[test]
fn integers_may_be_written_as_floats() {
    let file = gltf(
        r#""buffers": [{"byteLength": 1e8}], "bufferViews": [{"buffer": 0.0, "byteLength": 4.0, "byteOffset": 16777217.0}]"#,
    );
    assert_eq!(Document::parse(&file).unwrap().buffer_views[0].byte_offset, 16_777_217);
}

#[test]
fn optional_members_may_be_absent() {
    let file = gltf(
        r#""scenes": [{}], "nodes": [{}], "skins": [{"joints": [0]}], "materials": [{}],
        "accessors": [{"componentType": 5126, "count": 1, "type": "SCALAR"}],
        "animations": [{"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0, "target": {"path": "scale"}}]}]"#,
    );
    let document = Document::parse(&file).unwrap();
    assert_eq!((warnings(&document).len(), &document.materials[0]), (0, &Material::default()));
}

#[test]
fn harmless_faults_leave_warnings_with_their_pointers() {
    let file = gltf(
        r#""nodes": [{"children": [1, 1], "mesh": -1}, {"name": 7}], "scenes": [{"nodes": [0, 1]}],
        "accessors": [{"componentType": 5126, "count": 1, "type": "SCALAR", "byteOffset": null, "min": 0, "max": [NaN]},
            {"componentType": 5126, "count": 1, "type": "SCALAR", "byteOffset": 4, "min": [-inf], "max": [null]}],
        "animations": [{"samplers": [{"input": 0, "output": 0}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "colour"}}]}]"#,
    );
    let document = Document::parse(&file).unwrap();
    let pointers: Vec<_> = document.warnings().iter().map(Warning::pointer).collect();
    let expected = "/nodes/0/mesh /nodes/1/name /accessors/0/byteOffset /accessors/0/min /accessors/0/max /accessors/1/min \
        /accessors/1/max /animations/0/channels/0/target/path /accessors/1 /nodes/0/children /scenes/0/nodes";
    assert_eq!(pointers.join(" "), expected);
    assert_eq!((document.nodes[0].children.len(), document.accessors[0].max.len()), (1, 0));
}

#[test]
fn a_default_scene_is_ignored_if_there_are_no_scenes() {
    let file = gltf(r#""scene": 0"#);
    let document = Document::parse(&file).unwrap();
    assert_eq!((document.scene, document.warnings()[0].pointer()), (None, "/scene"));
}

#[test]
fn colours_may_have_the_wrong_alpha_and_extensions_may_be_an_empty_array() {
    let file = gltf(
        r#""materials": [{"emissiveFactor": [1, 0, 0, 1], "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0]},
        "extensions": []}]"#,
    );
    let document = Document::parse(&file).unwrap();
    let material = &document.materials[0];
    assert_eq!((material.emissive_factor, material.pbr.base_color_factor), ([1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]));
    assert_eq!(document.warnings().len(), 3);
}

#[test]
fn many_attributes_are_all_found() {
    let attributes: Vec<_> = (0..40).rev().map(|set| format!(r#""JOINTS_{set}": 0"#)).collect();
    let file = gltf(&format!(
        r#""accessors": [{{"componentType": 5121, "count": 1, "type": "VEC4"}}],
        "meshes": [{{"primitives": [{{"attributes": {{{}}}}}]}}]"#,
        attributes.join(",")
    ));
    let document = Document::parse(&file).unwrap();
    let found = |&set: &u32| document.meshes[0].primitives[0].attributes.get(&Semantic::Joints(set)).is_some();
    assert!((0..50).filter(found).eq(0..40));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn nodes_survive_writing_and_reading(name in any::<[char; 6]>(), scale in any::<[f32; 3]>(), pretty: bool) {
        let name = String::from_iter(name);
        let style = [rigwork_json::Style::Compact, rigwork_json::Style::Pretty];
        let json = rigwork_json::write_object(style[usize::from(pretty)], |root| {
            root.objects("nodes", [&name], |node, name| node.member("scale", scale).member("name", name).end());
            root.object("asset", |asset| asset.member("version", "2.0").member("generator", "a round trip").end());
        });
        let document = Document::parse(json.as_bytes()).unwrap();
        prop_assert_eq!((document.nodes[0].name.as_deref(), document.nodes[0].scale), (Some(&*name), scale));
    }
}

#[test]
fn a_repeated_member_replaces_the_whole_of_the_first() {
    let text = br#"{"asset": {"version": "2.0"},
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}, "pbrMetallicRoughness": {"roughnessFactor": 0}}]}"#;
    let document = Document::parse(text).unwrap();
    assert_eq!((document.materials[0].pbr.metallic_factor, document.materials[0].pbr.roughness_factor), (1.0, 0.0));
}
