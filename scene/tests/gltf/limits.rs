use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rigwork_scene::{ErrorKind, Format, Limits, Loader};

use crate::fixture::{Fixture, load_with, one_primitive};

fn small_loader() -> Loader {
    let mut limits = Limits::default();
    limits.max_decoded_bytes = 2 << 20;
    Loader::new().format(Format::Gltf).limits(limits)
}

/// Each use is small beside the limit, but not all of them together.
#[test]
fn many_references_to_one_thing_share_one_budget() {
    let fixture = Fixture::default().floats("VEC3", &[0.0; 30_000]).floats("SCALAR", &[0.0; 10_000]);
    let list = |item: &str, count: usize| vec![item; count].join(",");
    let primitives = r#"{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "mode": 0}"#;
    let channel = r#"{"sampler": 0, "target": {"node": 0, "path": "scale"}}"#;
    let copies = r#"{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}}"#;
    let files = |count: usize| {
        [
            format!(r#""meshes": [{{"primitives": [{}]}}]"#, list(primitives, count)),
            one_primitive(&format!(
                r#""attributes": {{"POSITION": 0}}, "targets": [{}]"#,
                list(r#"{"POSITION": 0}"#, count)
            )),
            format!(
                r#""nodes": [{{}}], "animations": [{{"samplers": [{{"input": 1, "output": 0}}], "channels": [{}]}}]"#,
                list(channel, count)
            ),
            format!(r#""nodes": [{}], "meshes": [{{"primitives": [{{}}]}}]"#, list(copies, count.div_ceil(4))),
        ]
    };
    for (few, many) in files(1).iter().zip(files(20)) {
        load_with(small_loader(), &fixture.glb(few)).unwrap();
        let error = load_with(small_loader(), &fixture.glb(&many)).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains("max_decoded_bytes"), "{error}");
    }
}

/// The first primitive would fail if it were read, and the others would all share one mesh.
#[test]
fn references_are_added_up_before_any_is_read() {
    let fixture = Fixture::default().floats("VEC3", &[0.0; 30_000]).floats("VEC3", &[f32::NAN; 9]);
    let repeats = r#", {"attributes": {"POSITION": 0}}"#.repeat(20);
    let file = fixture.glb(&format!(r#""meshes": [{{"primitives": [{{"attributes": {{"POSITION": 1}}}}{repeats}]}}]"#));
    let error = load_with(small_loader(), &file).unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::Limit, Some("/meshes/0")));
}

#[test]
fn a_tiny_file_cannot_claim_gigabytes_of_zeros() {
    let fixture = Fixture::default().accessor(r#""componentType": 5126, "type": "VEC3", "count": 400000000"#);
    let error = fixture.try_load(&one_primitive(r#""attributes": {"POSITION": 0}"#)).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("max_expansion"), "{error}");
}

#[test]
fn a_deep_node_tree_needs_no_stack() {
    let chain: String = (1..30_000).map(|child| format!(r#"{{"children": [{child}]}},"#)).collect();
    assert_eq!(Fixture::default().load(&format!(r#""nodes": [{chain}{{}}]"#)).nodes().len(), 30_000);
}

fn skinned_and_animated() -> Vec<u8> {
    let fixture = Fixture::triangle()
        .bytes("SCALAR", &[0, 1, 2])
        .bytes("VEC4", &[0; 12])
        .normalized_bytes("VEC4", &[255; 12])
        .floats("MAT4", &[1.0; 16]);
    let primitive = r#"{"attributes": {"POSITION": 0, "NORMAL": 0, "TANGENT": 3, "COLOR_0": 3, "JOINTS_0": 2, "WEIGHTS_0": 3},
        "indices": 1, "material": 0, "mode": 4, "targets": [{"POSITION": 0}]}"#;
    fixture.glb(&format!(
        r#""scenes": [{{"nodes": [0]}}], "materials": [{{}}], "meshes": [{{"primitives": [{primitive}, {primitive}]}}],
        "nodes": [{{"mesh": 0, "skin": 0, "children": [1], "extensions": {{"MSFT_lod": {{"ids": [2]}}}}}},
            {{"matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]}}, {{"mesh": 0, "skin": 0}}],
        "skins": [{{"joints": [1], "inverseBindMatrices": 4}}],
        "animations": [{{"samplers": [{{"input": 1, "output": 3}}, {{"input": 1, "output": 1}}], "channels": [
            {{"sampler": 0, "target": {{"node": 1, "path": "rotation"}}}},
            {{"sampler": 1, "target": {{"node": 0, "path": "weights"}}}}]}}]"#
    ))
}

#[test]
fn every_cut_is_refused() {
    let file = skinned_and_animated();
    load_with(small_loader(), &file).unwrap();
    assert!((0..file.len()).all(|length| load_with(small_loader(), &file[..length]).is_err()));
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    /// Changed digits keep the JSON well-formed, and so reach much further than other damage does.
    #[test]
    fn damaged_files_give_an_error_or_a_sound_model(
        digits in prop::collection::vec((any::<prop::sample::Index>(), b'0'..b'5'), 0..3),
        (from_end, byte) in (1..140_usize, any::<u8>()),
    ) {
        let mut file = skinned_and_animated();
        let places: Vec<usize> = (20..file.len()).filter(|&place| file[place].is_ascii_digit()).collect();
for (place, digit) in digits { file[*place.get(&places)] = digit; }
        let place = file.len() - from_end;
        file[place] = byte;
        if let Err(error) = load_with(small_loader(), &file) {
            prop_assert_eq!(error.file(), Some("model.glb"));
        }
    }
}
