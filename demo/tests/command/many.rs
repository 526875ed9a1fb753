//! Many inputs, many outputs, and flags that would do nothing.

use crate::harness::{Desk, SQUARE, number};

const CLIPS_ALONE: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{}],
    "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}],
    "accessors": [{"componentType": 5126, "type": "SCALAR", "count": 1}, {"componentType": 5126, "type": "VEC3", "count": 1}]}"#;

#[test]
fn a_folder_is_mirrored_past_a_bad_file_and_no_two_inputs_share_an_output() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("props")).unwrap();
    desk.write("props/crate.obj", SQUARE);
    desk.write("bad.glb", "glTF");
    desk.write("Slider.OBJ", SQUARE);
    // The second run must not take the first one's outputs for inputs.
    for _ in 0..2 {
        let message = desk.fail("convert . square.obj --out-dir out", 1);
        assert!(message.contains("4 of 5 files converted; 1 failed:\n  ./bad.glb"), "{message}");
    }
    let triangles = |name: &str| number(&desk.json(&format!("info out/{name}.glb --json")), "surface/triangles");
    assert_eq!(["props/crate", "square", "Slider", "slider-2"].map(triangles), [2.0, 2.0, 2.0, 1.0]);
    assert!(!desk.path("out/bad.glb").exists());
}

#[test]
fn many_inputs_need_a_folder_to_go_to() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("empty")).unwrap();
    for line in ["convert square.obj slider.gltf x.glb", "convert square.obj", "render square.obj slider.gltf -o x.png"]
    {
        assert!(desk.fail(line, 2).contains("--out-dir"));
    }
    assert!(desk.fail("convert empty --out-dir out", 1).contains("no model"));
}

#[test]
fn each_model_gets_its_numbered_frames() {
    let desk = Desk::new();
    desk.succeed("render slider.gltf square.obj --out-dir out --frames 2 --numbered --turntable --size 32x32");
    for name in ["slider", "square"] {
        let [first, second] = [1, 2].map(|frame| desk.frames(&format!("out/{name}_000{frame}.png")));
        assert!(first.len() == 1 && first != second);
    }
    assert_eq!(std::fs::read_dir(desk.path("out")).unwrap().count(), 4);
}

#[test]
fn a_picture_does_not_replace_the_texture_of_a_later_model() {
    let desk = Desk::new();
    desk.write("square.png", "a texture");
    desk.write("wall.mtl", "newmtl brick\nmap_Kd square.png\n");
    desk.write("wall.obj", format!("mtllib wall.mtl\nusemtl brick\n{SQUARE}"));
    assert!(desk.fail("render square.obj wall.obj --out-dir . --size 8x8", 1).contains("which this command reads"));
    assert_eq!(std::fs::read(desk.path("square.png")).unwrap(), b"a texture");
}

#[test]
fn nothing_to_draw_is_said() {
    let desk = Desk::new();
    desk.write("clips.gltf", CLIPS_ALONE);
    assert!(desk.succeed("info clips.gltf").contains("has clips and nothing to draw"));
    let warnings = |flags: &str| desk.run(&format!("render {flags} -o x.png --size 8x8")).stderr;
    assert!(warnings("clips.gltf --ground").contains("clips.gltf: the picture is empty: the file has clips"));
    assert!(warnings("square.obj --eye 0,0,5 --target 0,0,9").contains("nothing is in view"));
    assert_eq!(warnings("square.obj"), "");
}

#[test]
fn a_flag_that_does_nothing_says_so() {
    let desk = Desk::new();
    assert!(desk.fail("render square.obj -o x.png --fps 10", 2).contains("--frames"));
    assert!(desk.fail("info square.obj --lod-ratio 0.3", 2).contains("--lods"));
    let said =
        desk.run("render square.obj -o x.png --size 8x8 --time 1 --background-blur 1 --force-lod 1 --lods 2").stderr;
    for words in ["--time does nothing", "--background-blur does nothing", "--force-lod and", "--lods made no level"] {
        assert!(said.contains(words), "{said}");
    }
}
