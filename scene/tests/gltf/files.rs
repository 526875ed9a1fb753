use std::path::{Path, PathBuf};

use rigwork_scene::{ErrorKind, Loader, MemoryResolver, Model};

use crate::fixture::{TRIANGLE, assert_warns, geometry, load_with, node, one_primitive};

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
