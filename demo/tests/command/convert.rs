use crate::harness::{Desk, SQUARE, at, number};

#[test]
fn a_converted_model_needs_no_other_file_and_poses_the_same() {
    let desk = Desk::new();
    let posed = |file: &str| desk.json(&format!("info {file} --json --clip Slide --time 0.5"));
    let before = posed("slider.gltf");
    assert_eq!(desk.succeed("convert slider.gltf copy.glb"), "");
    std::fs::remove_file(desk.path("slider.bin")).unwrap();
    assert_eq!(at(&posed("copy.glb"), "surface"), at(&before, "surface"));
}

#[test]
fn merging_and_generated_levels_reach_the_file() {
    let desk = Desk::new();
    desk.write("two.obj", format!("{SQUARE}o back\nf 4 3 2 1\n"));
    desk.succeed("convert two.obj merged.glb --merge-static");
    let parts = ["two.obj", "merged.glb"].map(|file| number(&desk.json(&format!("info {file} --json")), "parts"));
    assert_eq!(parts, [2.0, 1.0]);

    rigwork::character().save_glb(desk.path("panda.glb")).unwrap();
    desk.succeed("convert panda.glb levels.glb --lods 3");
    let info = desk.json("info levels.glb --json");
    assert_eq!(at(&info, "lods").as_array().unwrap().len(), 3);
    assert!(number(&info, "lods/2/triangles") <= number(&info, "lods/0/triangles") / 4.0);
}

#[test]
fn a_failure_leaves_the_old_file() {
    let desk = Desk::new();
    desk.write("old.glb", "old");
    desk.write("odd.gltf", r#"{"asset": {"version": "2.0"}, "extensions": {"ACME_link": {"uri": "sound.ogg"}}}"#);
    assert!(desk.fail("convert absent.obj old.glb", 1).contains("absent.obj"));
    assert!(desk.fail("convert odd.gltf old.glb --strict", 1).contains("ACME_link"));
    assert_eq!(std::fs::read(desk.path("old.glb")).unwrap(), b"old");

    assert!(desk.run("convert odd.gltf new.glb").stderr.contains("warning: odd.gltf model: extension \"ACME_link\""));
    assert!(desk.fail("convert square.obj absent/new.glb", 1).contains("absent/new.glb"));
    assert!(desk.fail("convert square.obj square.obj", 2).contains(".glb"));
    desk.fail("convert square.obj new.glb --lods 0", 2);
}

#[test]
fn compressing_makes_the_file_small_and_limits_its_images() {
    let desk = Desk::new();
    rigwork::character().save_glb(desk.path("panda.glb")).unwrap();
    desk.succeed("convert panda.glb small.glb --compress --max-texture-size 64");
    let [before, after] =
        ["panda", "small"].map(|name| desk.json(&format!("info {name}.glb --json --clip Run --time 0.3")));
    assert!(number(&after, "file_bytes") < number(&before, "file_bytes") / 3.0);
    assert!(number(&after, "gpu_bytes") < number(&before, "gpu_bytes"));
    assert!((number(&after, "surface/area") / number(&before, "surface/area") - 1.0).abs() < 1e-3);
    assert_eq!(number(&after, "images/0/width").max(number(&after, "images/0/height")), 64.0);
    assert_eq!(at(&after, "extensions/0").as_str(), Some("EXT_meshopt_compression"));
}
