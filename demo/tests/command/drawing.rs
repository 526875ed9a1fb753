//! The flags that choose what is drawn, from where, and where it is posed.

use std::collections::HashSet;

use crate::harness::{Desk, SLIDER, number};

const FLAT: &str = "-o out.png --size 64x64 --msaa 1 --background transparent";

fn picture(desk: &Desk, line: &str) -> Vec<[u8; 4]> {
    desk.succeed(&format!("render {line} {FLAT}"));
    desk.frames("out.png").remove(0)
}

#[test]
fn a_camera_is_found_by_name_and_a_node_is_hidden_by_name() {
    let desk = Desk::new();
    desk.write(
        "named.gltf",
        SLIDER.replace(r#"{"type": "orthographic""#, r#"{"name": "Front", "type": "orthographic""#),
    );
    let through = |flags: &str| picture(&desk, &format!("named.gltf --channel id {flags}"));
    let by_index = through("--camera 0");
    assert!(by_index.iter().any(|pixel| pixel[3] > 0) && through("--camera Front") == by_index);
    assert!(through("--camera 0 --hide slider").iter().all(|pixel| pixel[3] == 0));
    for (flag, known) in [("--camera Back", "\"Front\""), ("--hide nothing", "\"slider\"")] {
        assert!(desk.fail(&format!("render named.gltf {flag} {FLAT}"), 1).contains(known));
    }
}

#[test]
fn an_orbit_looks_from_the_side_that_it_names() {
    let desk = Desk::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n";
    desk.write("cube.obj", format!("{corners}f 5 6 7 8\nf 2 1 4 3\nf 2 3 7 6\nf 1 5 8 4\nf 4 8 7 3\nf 1 2 6 5\n"));
    for (orbit, normal) in [("90,0", [255, 128, 128]), ("-180,0", [128, 128, 0]), ("30,90", [128, 255, 128])] {
        let middle = picture(&desk, &format!("cube.obj --channel normal --orbit {orbit}"))[32 * 64 + 32];
        assert!((0..3).all(|axis| middle[axis].abs_diff(normal[axis]) <= 1), "{orbit}: {middle:?}");
    }
    assert!(desk.fail(&format!("render cube.obj --orbit 0,91 {FLAT}"), 2).contains("-90 to 90"));
}

#[test]
fn a_still_shows_its_motion_wherever_it_is_posed() {
    let desk = Desk::new();
    for pose in ["cpu", "gpu"] {
        // In 1/30 s it slides 1/30 of the picture.
        let flags = format!("slider.gltf --camera 0 --clip 0 --time 0.1 --channel motion --pose {pose} --validate");
        assert!(matches!(picture(&desk, &flags)[28 * 64 + 42], [195..=196, 127..=128, _, 255]), "{pose}");
    }
}

#[test]
fn lod_dither_shows_two_levels_at_once_where_they_would_cut() {
    // The clip's track now carries a camera back from the triangle, which has a second level.
    let nodes = r#"{"mesh": 0, "extensions": {"MSFT_lod": {"ids": [3]}}, "extras": {"MSFT_screencoverage": [0.4, 0]}},
        {"camera": 0, "rotation": [0, 0.70711, 0, 0.70711]},
        {"children": [1], "rotation": [0, -0.70711, 0, 0.70711], "translation": [0.3, 0.3, 1]}, {"mesh": 0}"#;
    let lens = r#""perspective", "perspective": {"yfov": 1, "znear": 0.1}"#;
    let receding = SLIDER
        .replace(r#"{"name": "slider", "mesh": 0}, {"camera": 0, "translation": [0, 0, 5]}"#, nodes)
        .replace(r#""orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}"#, lens)
        .replace(r#""node": 0"#, r#""node": 1"#);
    let desk = Desk::new();
    desk.write("receding.gltf", receding);

    // For each frame, how many levels' tints it has.
    let levels_shown = |flag: &str| -> Vec<usize> {
        let flags = "--camera 0 --clip 0 --frames 12 --fps 6 --channel base-color --lod-tint";
        desk.succeed(&format!("render receding.gltf {flags} {flag} {FLAT}"));
        let tints = |frame: &Vec<[u8; 4]>| frame.iter().filter(|pixel| pixel[3] > 0).collect::<HashSet<_>>().len();
        desk.frames("out.png").iter().map(tints).collect()
    };
    assert_eq!(levels_shown(""), [1; 12]);
    let dithered = levels_shown("--lod-dither");
    assert!(dithered[0] == 1 && dithered.contains(&2), "{dithered:?}");
}

#[test]
fn the_benchmark_makes_levels_and_uploads_little_for_what_the_gpu_poses() {
    let desk = Desk::new();
    let bench = |flags: &str| {
        desk.json(&format!("bench --instances 200 --size 16x16 --msaa 1 --frames 1 --lod-bias 3 --json {flags}"))
    };
    let [cpu, gpu] = ["--pose auto", "--pose gpu --lod-dither"].map(bench);
    assert_eq!(gpu.get("levels").and_then(|levels| levels.as_str()), Some("6, generated"));
    assert!(number(&gpu, "triangles") < 200.0 * 200.0 && number(&gpu, "shadow_triangles") > 0.0);
    assert_eq!([&cpu, &gpu].map(|report| number(report, "posed_on_gpu")), [0.0, 200.0]);
    assert!(number(&gpu, "uploaded_bytes") <= 200.0 * 160.0 && number(&cpu, "uploaded_bytes") > 200.0 * 1000.0);
}
