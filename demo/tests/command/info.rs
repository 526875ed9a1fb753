use crate::harness::{Desk, SQUARE, at, number};

#[test]
fn json_describes_a_model() {
    let info = Desk::new().json("info square.obj --json");
    assert_eq!(at(&info, "nodes/0/name").as_str(), Some("square"));
    let paths = ["parts", "materials/0/triangles", "lods/0/triangles", "surface/area", "surface/centroid/1"];
    assert_eq!(paths.map(|path| number(&info, path)), [1.0, 2.0, 2.0, 1.0, 0.5]);
}

#[test]
fn time_is_clamped_to_the_clip() {
    let desk = Desk::new();
    let left_edge = |flags| number(&desk.json(&format!("info slider.gltf --json {flags}")), "surface/min/0");
    let poses = ["--time 1", "--clip Slide --time 0.5", "--clip 0 --time 2", "--clip 0 --time 7", "--clip 0 --time -1"];
    assert_eq!(poses.map(left_edge), [0.0, 1.0, 4.0, 4.0, 0.0]);
}

#[test]
fn a_morph_changes_the_built_in_character() {
    let desk = Desk::new();
    let rest = desk.json("info --json");
    let surprised = desk.json("info --json --morph Surprise=1");
    assert!(number(&rest, "skins/0/joints") >= 50.0 && number(&rest, "surface/triangles") >= 5000.0);
    assert_ne!(number(&rest, "surface/area"), number(&surprised, "surface/area"));
}

#[test]
fn a_variant_moves_triangles_to_its_material() {
    let info = Desk::new().json("info slider.gltf --json --variant warm");
    assert_eq!(["materials/0/triangles", "materials/1/triangles"].map(|path| number(&info, path)), [0.0, 1.0]);
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let desk = Desk::new();
    assert_eq!(
        desk.fail("info slider.gltf --clip Run", 1),
        "error: slider.gltf: there is no clip \"Run\"; the model has \"Slide\"\n"
    );
    assert!(desk.fail("info slider.gltf --variant cold", 1).contains("\"warm\""));
    assert!(desk.fail("info --morph Sneer=1", 1).contains("Smile"));
    assert!(desk.fail("info square.obj --scene 2", 1).contains("no scene 2"));
}

#[test]
fn a_warning_is_an_error_when_strict() {
    let desk = Desk::new();
    desk.write("bare.obj", format!("mtllib absent.mtl\n{SQUARE}"));
    let info = desk.json("info bare.obj --json");
    assert!(at(&info, "warnings/0").as_str().unwrap().starts_with("bare.obj line 1: "));
    assert!(desk.fail("info bare.obj --strict", 1).contains("absent.mtl"));
}

#[test]
fn a_profile_reads_the_scene_that_is_asked_for() {
    let desk = Desk::new();
    let scenes = r#"[{"name": "whole"}, {"name": "wreck", "extras": {"radius": 3}}]"#;
    desk.write("unit.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, "scenes": {scenes}}}"#));
    let info = desk.json("info unit.gltf --json --profile recoil --scene 1");
    assert_eq!((at(&info, "nodes/0/name").as_str(), number(&info, "recoil/radius")), (Some("wreck"), 3.0));

    desk.write("bare.gltf", r#"{"asset": {"version": "2.0"}}"#);
    desk.succeed("info bare.gltf --scene 0");
}

#[test]
fn names_stay_text() {
    let desk = Desk::new();
    desk.write("odd.gltf", r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "a\"\u001b[2J\nb"}]}"#);
    assert!(desk.succeed("info odd.gltf").contains(r#"a"\u{1b}[2J\nb"#));
    let info = desk.json("info odd.gltf --json");
    assert_eq!(at(&info, "nodes/0/name").as_str(), Some("a\"\u{1b}[2J\nb"));
    assert_eq!(at(&info, "surface").as_object().unwrap().len(), 1);
}

#[test]
fn the_author_and_licence_of_an_xmp_packet_are_shown_and_outlast_conversion() {
    let desk = Desk::new();
    let file = r#"{"asset": {"version": "2.0", "extensions": {"KHR_xmp_json_ld": {"packet": 1}}},
        "extensionsUsed": ["KHR_xmp_json_ld"], "extensionsRequired": ["KHR_xmp_json_ld"],
        "extensions": {"KHR_xmp_json_ld": {"packets": [{"dc:creator": "of something else"}, {
            "dc:creator": {"@list": ["Ada", "Bo"]},
            "dc:rights": {"@type": "rdf:Alt", "rdf:_1": {"@language": "en", "@value": "CC BY 4.0"}}}]}}}"#;
    desk.write("signed.gltf", file);
    desk.succeed("convert signed.gltf signed.glb");
    let text = desk.succeed("info signed.glb");
    assert!(text.contains("Author     Ada, Bo\nLicence    CC BY 4.0"), "{text}");
    let report = desk.json("info signed.gltf --json");
    assert_eq!(
        [at(&report, "authors/1"), at(&report, "license")].map(|text| text.as_str()),
        [Some("Bo"), Some("CC BY 4.0")]
    );
}
