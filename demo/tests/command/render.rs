use std::collections::HashSet;

use crate::harness::{Desk, number};

const SIDE: usize = 64;
const FLAT: &str = "-o out.png --size 64x64 --msaa 1 --channel base-color --background transparent --validate";

/// The first and last covered column, then row.
fn covered(picture: &[[u8; 4]]) -> [usize; 4] {
    let places = || (0..picture.len()).filter(|&place| picture[place][3] > 0);
    let columns = || places().map(|place| place % SIDE);
    let rows = || places().map(|place| place / SIDE);
    [columns().min(), columns().max(), rows().min(), rows().max()].map(|edge| edge.expect("the picture is empty"))
}

fn assert_well_framed(picture: &[[u8; 4]]) {
    let [left, right, top, bottom] = covered(picture);
    assert!(left > 0 && top > 0 && right < SIDE - 1 && bottom < SIDE - 1, "cut off: {:?}", covered(picture));
    assert!((right - left).max(bottom - top) > SIDE / 2, "too small: {:?}", covered(picture));
}

#[test]
fn with_no_display_the_bare_command_draws_a_crowd() {
    let desk = Desk::new();
    assert!(desk.succeed("").contains("rigwork.png"));
    let colors: HashSet<_> = desk.frames("rigwork.png").remove(0).into_iter().collect();
    assert!(colors.len() > 5000, "only {} colours", colors.len());
}

#[test]
fn millimetres_and_kilometres_are_framed_alike() {
    let desk = Desk::new();
    for size in [1e-3, 1.0, 5e3] {
        desk.write("sized.obj", format!("v {size} 0 0\nv {0} 0 0\nv {0} {size} 0\nf 1 2 3\n", size * 2.0));
        desk.succeed(&format!("render sized.obj {FLAT}"));
        assert_well_framed(&desk.frames("out.png")[0]);
    }
}

#[test]
fn a_vertex_that_is_not_drawn_is_not_framed() {
    let desk = Desk::new();
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5121, "type": "SCALAR", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 51}], "buffers": [{"uri": "stray.bin", "byteLength": 51}]}"#;
    let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1000.0, 0.0, 0.0]];
    let bytes = positions.into_iter().flatten().flat_map(f32::to_le_bytes).chain([0, 1, 2]);
    desk.write("stray.bin", bytes.collect::<Vec<u8>>());
    desk.write("stray.gltf", gltf);
    desk.succeed(&format!("render stray.gltf {FLAT}"));
    assert_well_framed(&desk.frames("out.png")[0]);
}

#[test]
fn a_crowd_is_one_draw() {
    let desk = Desk::new();
    let stats = desk.json(&format!("render slider.gltf --clip Slide --instances 1000 --stats {FLAT}"));
    let paths = ["instances", "visible", "visible_by_lod/0", "draw_calls", "triangles"];
    assert_eq!(paths.map(|path| number(&stats, path)), [1000.0, 1000.0, 1000.0, 1.0, 1000.0]);
}

#[test]
fn a_camera_of_the_file_sees_the_variant_in_its_tint() {
    let desk = Desk::new();
    desk.succeed(&format!("render slider.gltf --camera 0 --variant warm --tint 80ffff {FLAT}"));
    let picture = desk.frames("out.png").remove(0);
    let near = |(edge, expected): (usize, usize)| edge.abs_diff(expected) <= 1;
    assert!(covered(&picture).into_iter().zip([32, 63, 0, 31]).all(near), "{:?}", covered(&picture));
    assert!(matches!(picture[28 * SIDE + 36], [127..=129, 0, 0, 255]));
    assert!(desk.fail(&format!("render slider.gltf --camera 1 {FLAT}"), 1).contains("no camera 1"));
}

#[test]
fn an_animated_png_plays_the_clip() {
    let desk = Desk::new();
    desk.succeed(&format!("render slider.gltf --camera 0 --clip 0 --frames 3 --fps 8 {FLAT}"));
    let left_edges: Vec<_> = desk.frames("out.png").iter().map(|frame| covered(frame)[0]).collect();
    assert_eq!(left_edges, [32, 40, 48]);
}

#[test]
fn a_turntable_keeps_every_side_in_the_picture() {
    let desk = Desk::new();
    desk.succeed(&format!("render --frames 4 --turntable {FLAT}"));
    let frames = desk.frames("out.png");
    for frame in frames.iter() {
        assert_well_framed(frame);
    }
    assert_eq!(frames.iter().collect::<HashSet<_>>().len(), 4);
}

#[test]
fn an_environment_colours_the_light() {
    let desk = Desk::new();
    let green_sky =
        [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".to_vec(), [0, 128, 0, 130].repeat(8)].concat();
    desk.write("sky.hdr", &green_sky);
    desk.succeed("render square.obj -o out.png --size 64x64 --environment sky.hdr --exposure 0.2 --validate");
    let [red, green, ..] = desk.frames("out.png")[0][32 * SIDE + 32];
    assert!(u32::from(green) > u32::from(red) + 40, "{red} {green}");

    desk.write("sky.hdr", &green_sky[..50]);
    assert!(desk.fail("render square.obj -o out.png --environment sky.hdr", 1).starts_with("error: sky.hdr: "));
}

#[test]
fn a_failure_leaves_the_old_picture_and_no_draft() {
    let desk = Desk::new();
    desk.write("out.png", "old");
    let files = || std::fs::read_dir(desk.path("")).unwrap().count();
    let before = files();
    assert!(desk.fail("render square.obj -o out.png --size 1000000x1", 1).contains("1000000"));
    assert_eq!((std::fs::read(desk.path("out.png")).unwrap().as_slice(), files()), (&b"old"[..], before));
    assert!(desk.fail("render square.obj -o absent/out.png", 1).starts_with("error: cannot write absent/out.png: "));
}

#[test]
fn without_a_driver_only_drawing_fails() {
    let desk = Desk::new();
    let no_driver = [("VK_ICD_FILENAMES", "absent.json"), ("VK_DRIVER_FILES", "absent.json")];
    assert_eq!(desk.run_with("info square.obj", &no_driver).code, Some(0));
    let outcome = desk.run_with("render square.obj -o out.png", &no_driver);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("install"), "{}", outcome.stderr);
}

#[test]
fn the_benchmark_times_each_step() {
    let report = Desk::new().json("bench --instances 4 --size 64x64 --frames 3 --json --validate");
    assert_eq!(number(&report, "visible"), 4.0);
    assert!(number(&report, "cpu_ms/total") >= number(&report, "cpu_ms/pose") && number(&report, "gpu_ms/main") > 0.0);
}

#[test]
fn the_game_workload_sets_goals_and_names_its_path() {
    let report = Desk::new().json("bench --workload game --instances 20 --size 64x64 --frames 3 --json --validate");
    let text = |key| report.get(key).and_then(|value| value.as_str());
    assert_eq!((number(&report, "visible"), text("workload")), (20.0, Some("game")));
    assert_eq!(text("simd_path"), Some(rigwork_anim::SimdPath::best().to_string().as_str()));
    assert!(number(&report, "cpu_ms/aim") > 0.0 && number(&report, "cpu_ms/pose") > 0.0);
}

#[test]
fn a_model_in_survey_coordinates_is_framed_whole() {
    let desk = Desk::new();
    let corners =
        "v 500122.3 5000455.3 312\nv 500123.7 5000455.3 312\nv 500123.7 5000456.7 312\nv 500122.3 5000456.7 312\n";
    desk.write("far.obj", format!("{corners}f 1 2 3 4\n"));
    desk.succeed("render far.obj -o far.png --size 64x64 --channel base-color");
    let pixels = desk.frames("far.png").remove(0);
    // It is white, on a dark backdrop.
    let is_drawn = |index: usize| pixels[index][0] > 180;
    assert!((0..64 * 64).filter(|&index| is_drawn(index)).count() > 500);
    assert!(!(0..64).flat_map(|along| [along, 63 * 64 + along, along * 64, along * 64 + 63]).any(is_drawn));
}
