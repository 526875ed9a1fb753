use std::path::{Path, PathBuf};

use rigwork_scene::{ErrorKind, Loader, MemoryResolver, Model};

use crate::fixture::{Fixture, TRIANGLE, assert_warns, geometry, load_with, node, one_primitive};

/// A .gltf file of one triangle, in a buffer at `uri`.
fn text(uri: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": 36, "uri": "{uri}"}}, {{"byteLength": 1, "uri": "unused"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}}], {}}}"#,
        one_primitive(r#""attributes": {"POSITION": 0}"#).replace(r#"{"mesh""#, r#"{"name": "Tür", "mesh""#)
    )
}

fn loader() -> Loader {
    let bytes = TRIANGLE.map(f32::to_le_bytes);
    Loader::new().resolver(MemoryResolver::new().with_file("data/a b.bin", bytes.as_flattened()))
}

#[test]
fn buffers_are_found_by_encoded_raw_and_windows_paths() {
    for uri in ["data/a%20b.bin", "data/a b.bin", r".\\data\\a b.bin"] {
        let model = load_with(loader(), text(uri).as_bytes()).unwrap();
        assert_eq!(geometry(&model, 0).positions.as_flattened(), TRIANGLE);
    }
    let error = load_with(loader(), text("gone.bin").as_bytes()).unwrap_err();
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::Io, "model.glb /buffers/0: gone.bin not found".into()));
}

#[test]
fn other_encodings_give_the_same_names() {
    let text = text("data/a b.bin");
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    for (file, warnings) in [
        (marked.clone().into_bytes(), &[][..]),
        (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), &["UTF-16"]),
        (text.encode_utf16().flat_map(u16::to_be_bytes).collect(), &["UTF-16"]),
        (text.chars().map(|character| character as u8).collect(), &["/nodes/0/name: text that is not UTF-8"]),
    ] {
        let model = load_with(loader(), &file).unwrap();
        assert_eq!(node(&model, 0).name, "Tür");
        assert_warns(&model, warnings);
    }
}

#[test]
fn an_unknown_required_extension_is_refused_unless_best_effort_is_on() {
    let file = br#"{"asset": {"version": "2.0"}, "extensionsRequired": ["VENDOR_codec"]}"#;
    let error = load_with(Loader::new(), file).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("VENDOR_codec"), "{error}");
    assert_warns(&load_with(Loader::new().best_effort(true), file).unwrap(), &["VENDOR_codec"]);
}

/// The folder of public models, or `None` after saying that it is missing.
pub fn corpus() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/gltf");
    if !folder.is_dir() {
        eprintln!("SKIPPED the real glTF files: no {}", folder.display());
    }
    Some(folder).filter(|folder| folder.is_dir())
}

#[test]
fn real_files_load_or_name_the_feature_that_they_need() {
    let Some(corpus) = corpus() else { return };
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_model = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb");
    let mut loaded = 0;
    for path in entries(corpus).flat_map(entries).filter(is_model) {
        match Model::load(&path) {
            Ok(model) => loaded += model.validate().map(|()| 1).unwrap(),
            Err(error) => assert!(error.message().contains("feature of rigwork-scene"), "{error}"),
        }
    }
    assert!(loaded > 0);
}

#[test]
fn a_name_that_was_cut_inside_an_emoji_still_loads() {
    let model = Fixture::triangle().load(
        r#""nodes": [{"name": "cut \ud83d", "mesh": 0}, {"name": "\ude00\ud83d\u0041\ud83d\ude00"}],
        "meshes": [{"extras": {"targetNames": ["smile \ud83d"]},
            "primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}]"#,
    );
    assert_eq!([0, 1].map(|index| node(&model, index).name), ["cut \u{FFFD}", "\u{FFFD}\u{FFFD}A\u{1F600}"]);
    assert_eq!(model.assets().meshes()[0].morph_names(), ["smile \u{FFFD}"]);
}

#[cfg(all(feature = "legacy-images", feature = "png"))]
#[test]
fn a_dds_image_serves_where_a_texture_has_no_other() {
    use rigwork_scene::{ImageFormat, TextureSlot};

    let fixture = Fixture::triangle().view(include_bytes!("../loading/images/colour-dxt1.dds"));
    let fixture = fixture.view(&crate::fixture::png());
    for (fallback, format) in [("", ImageFormat::Dds), (r#""source": 1,"#, ImageFormat::Png)] {
        let model = fixture.load(&format!(
            r#""extensionsRequired": ["MSFT_texture_dds"], "images": [{{"bufferView": 1}}, {{"bufferView": 2}}],
            "textures": [{{{fallback} "extensions": {{"MSFT_texture_dds": {{"source": 0}}}}}}],
            "materials": [{{"emissiveTexture": {{"index": 0}}}}]"#
        ));
        let texture = model.assets().materials()[0].texture(TextureSlot::Emissive).unwrap();
        assert_eq!(model.assets().images()[texture.image.index()].encoded().unwrap().0, format);
        assert_warns(&model, &[]);
    }
}
