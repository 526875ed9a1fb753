//! Compressed geometry, with each decoder on or off.

use rigwork_scene::{Loader, MemoryResolver, Model, Result};

use crate::fixture::{Fixture, TRIANGLE, geometry, load_with, one_primitive};

/// A triangle in the meshopt `stream`, whose fallback buffer has these members.
fn meshopt_file(extension: &str, stream: &[u8], fallback: &str) -> Result<Model> {
    let length = stream.len();
    let compressed =
        format!(r#"{{"buffer": 0, "byteLength": {length}, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}}"#);
    let file = format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": {length}, "uri": "stream"}},
            {{{fallback} "byteLength": 36, "extensions": {{"{extension}": {{"fallback": true}}}}}}],
        "bufferViews": [{{"buffer": 1, "byteLength": 36, "extensions": {{"{extension}": {compressed}}}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}}], {}}}"#,
        one_primitive(r#""attributes": {"POSITION": 0}"#)
    );
    let plain = TRIANGLE.map(f32::to_le_bytes);
    let files = MemoryResolver::new().with_file("stream", stream).with_file("plain", plain.as_flattened());
    load_with(Loader::new().resolver(files), file.as_bytes())
}

#[test]
#[cfg(feature = "meshopt")]
fn meshopt_is_decoded_and_its_fallback_is_not_read() {
    let plain = TRIANGLE.map(f32::to_le_bytes);
    let stream = meshoptimizer_rs::codec::encode_vertex_buffer(
        plain.as_flattened(),
        3,
        12,
        Default::default(),
        &mut Default::default(),
    )
    .unwrap();
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let model = meshopt_file(extension, &stream, r#""uri": "not shipped","#).unwrap();
        assert_eq!(geometry(&model, 0).positions.as_flattened(), TRIANGLE);
        assert_eq!(meshopt_file(extension, &stream[..9], "").unwrap_err().place(), Some("/bufferViews/0"));
    }
}

#[test]
#[cfg(not(feature = "meshopt"))]
fn without_meshopt_the_fallback_is_read_or_the_feature_is_named() {
    let model = meshopt_file("EXT_meshopt_compression", b"unread", r#""uri": "plain","#).unwrap();
    assert_eq!(geometry(&model, 0).positions.as_flattened(), TRIANGLE);
    assert!(
        meshopt_file("KHR_meshopt_compression", b"unread", "").unwrap_err().message().contains("`meshopt` feature")
    );
}

/// A primitive whose Draco stream is not one. Accessor 0 has a view to fall back on, and accessor 1 has none.
fn draco_file(positions: usize) -> Result<Model> {
    let fixture = Fixture::triangle().accessor(r#""componentType": 5126, "type": "VEC3", "count": 3"#);
    fixture.try_load(&one_primitive(&format!(
        r#""attributes": {{"POSITION": {positions}}},
        "extensions": {{"KHR_draco_mesh_compression": {{"bufferView": 0, "attributes": {{"POSITION": 0}}}}}}"#
    )))
}

#[test]
#[cfg(not(feature = "draco"))]
fn without_draco_the_fallback_is_read_or_the_feature_is_named() {
    assert_eq!(geometry(&draco_file(0).unwrap(), 0).positions.as_flattened(), TRIANGLE);
    assert!(draco_file(1).unwrap_err().message().contains("`draco` feature"));
}

#[test]
#[cfg(feature = "draco")]
fn a_broken_draco_stream_names_its_primitive() {
    assert_eq!(draco_file(1).unwrap_err().place(), Some("/meshes/0/primitives/0"));
}

#[test]
#[cfg(feature = "draco")]
fn a_draco_character_matches_its_plain_twin() {
    let Some(corpus) = crate::files::corpus() else { return };
    let [plain, packed] = ["CesiumMan/CesiumMan.glb", "CesiumManDraco/CesiumMan.gltf"]
        .map(|path| Model::load(corpus.join(path)).unwrap());
    packed.validate().unwrap();
    assert_eq!(geometry(&packed, 0).triangle_count(), geometry(&plain, 0).triangle_count());
    let [plain, packed] = [plain, packed].map(|model| model.bounds());
    assert!(plain.min.abs_diff_eq(packed.min, 0.01) && plain.max.abs_diff_eq(packed.max, 0.01), "{plain:?} {packed:?}");
}
