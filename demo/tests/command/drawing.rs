//! The flags that choose what is drawn, from where, and where it is posed.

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
