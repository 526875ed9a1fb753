//! Starting and ending.

use rigwork_json::Value;

use crate::desktop::Desktop;

fn count(stats: &str, key: &str) -> Option<f64> {
    Value::parse(stats.as_bytes()).unwrap().get(key)?.as_f64()
}

#[test]
fn sixty_frames_pass_validation() {
    let outcome =
        Desktop::new().run("view pair.gltf --frames 60 --validate --size 400x300 --instances 4 --clip 0 --stats");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    assert_eq!((count(&outcome.stdout, "instances"), count(&outcome.stdout, "triangles")), (Some(4.0), Some(8.0)));
}

#[test]
fn with_no_arguments_it_shows_the_crowd_and_writes_no_picture() {
    let mut desktop = Desktop::new();
    desktop.start("", &[]);
    desktop.wait_for_title("Built-in");
    assert_eq!(desktop.quit().stdout, "");
    assert!(!desktop.path("rigwork.png").exists());
}

#[test]
fn without_a_display_it_says_so() {
    let mut desktop = Desktop::new();
    desktop.start("view square.obj", &[("DISPLAY", "")]);
    let outcome = desktop.wait_for_exit();
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("no display") && outcome.stderr.lines().count() == 1, "{}", outcome.stderr);
}

#[test]
fn with_no_model_to_fall_back_on_a_bad_file_or_flag_ends_it() {
    let mut desktop = Desktop::new();
    for (arguments, cause) in [
        ("broken.gltf", "broken.gltf /nodes/0/mesh"),
        ("absent.glb", "absent.glb"),
        ("pair.gltf --clip Run", "Only green"),
        ("broken.gltf square.obj --frames 1", "broken.gltf"),
    ] {
        let outcome = desktop.run(&format!("view {arguments}"));
        assert_eq!(outcome.code, Some(1), "{arguments}");
        assert!(outcome.stderr.contains(cause), "{arguments}: {}", outcome.stderr);
    }
}
