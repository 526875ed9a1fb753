//! Flat shapes in pure colours, which face +Z.

use std::fs;
use std::path::Path;

pub const SQUARE: &str = "mtllib paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
pub const MAGENTA_PAINT: &str = "newmtl paint\nKd 1 0 1\n";
pub const GREEN_PAINT: &str = "newmtl paint\nKd 0 1 0.0\n";
pub const BROKEN: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 3}]}"#;

/// A magenta triangle left of a green one. Each clip shrinks one of them to nothing, and a variant turns both green.
const PAIR: &str = r#"{
    "asset": {"version": "2.0"},
    "extensions": {"KHR_materials_variants": {"variants": [{"name": "matching"}]}},
    "nodes": [{"name": "magenta", "mesh": 0}, {"name": "green", "mesh": 1, "translation": [1.2, 0, 0]}],
    "materials": [
        {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1]}},
        {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}}
    ],
    "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0}, "material": 0,
            "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}}]},
        {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}
    ],
    "animations": [
        {"name": "Only magenta", "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]},
        {"name": "Only green", "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}
    ],
    "buffers": [{"uri": "pair.bin", "byteLength": 68}],
    "bufferViews": [{"buffer": 0, "byteLength": 68}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0]},
        {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "byteOffset": 36},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2, "byteOffset": 44}
    ]
}"#;

pub fn write_all(folder: &Path) {
    let numbers: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 0., 0., 0., 0., 0., 0.];
    fs::write(folder.join("pair.bin"), numbers.map(f32::to_le_bytes).as_flattened()).unwrap();
    for (name, text) in
        [("square.obj", SQUARE), ("paint.mtl", MAGENTA_PAINT), ("pair.gltf", PAIR), ("broken.gltf", BROKEN)]
    {
        fs::write(folder.join(name), text).unwrap();
    }
}
