//! Flat shapes in pure colours, which face +Z.

use std::fs;
use std::path::Path;

use rigwork_scene::ModelBuilder;

use crate::picture::GREEN;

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
    fs::write(folder.join("sheet.obj"), sheet()).unwrap();
    for (name, text) in
        [("square.obj", SQUARE), ("paint.mtl", MAGENTA_PAINT), ("pair.gltf", PAIR), ("broken.gltf", BROKEN)]
    {
        fs::write(folder.join(name), text).unwrap();
    }
}

/// The square, with enough vertices to paint on and to simplify.
fn sheet() -> String {
    const CELLS: usize = 20;
    let mut text = "mtllib paint.mtl\nusemtl paint\n".to_owned();
    for vertex in 0..(CELLS + 1).pow(2) {
        let [x, y] = [vertex % (CELLS + 1), vertex / (CELLS + 1)].map(|step| step as f32 / CELLS as f32);
        text += &format!("v {x} {y} 0\nvt {x} {y}\n");
    }
    for cell in 0..CELLS * CELLS {
        let first = cell / CELLS * (CELLS + 1) + cell % CELLS + 1;
        let corners =
            [first, first + 1, first + CELLS + 2, first + CELLS + 1].map(|corner| format!("{corner}/{corner}"));
        text += &format!("f {}\n", corners.join(" "));
    }
    text
}

/// A black PNG with a green square in its middle.
pub fn write_texture(path: &Path, [width, height]: [usize; 2], square_side: usize) {
    let mut texels = vec![[0; 3]; width * height];
    for row in texels.chunks_mut(width).skip((height - square_side) / 2).take(square_side) {
        row[(width - square_side) / 2..][..square_side].fill(GREEN);
    }
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(texels.as_flattened()).unwrap();
}

/// The built-in character's bones with nothing on them, and its first clip under the name "Borrowed".
pub fn write_clip_file(path: &Path) {
    let character = rigwork::character();
    let mut builder = ModelBuilder::new();
    for node in character.nodes().iter() {
        let mut bone = node.to_node();
        bone.parts.clear();
        builder.add_node(bone);
    }
    let mut clip = character.assets().clips()[0].clone();
    clip.name = "Borrowed".to_owned();
    builder.add_clip(clip);
    builder.build().unwrap().save_glb(path).unwrap();
}
