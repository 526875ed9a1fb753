//! What a driver is asked for, and swapchains that fail, go out of date or are never quite right.

// It is compiled here only so that it is formatted and linted.
#[allow(unsafe_code)]
mod layer;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::desktop::{Desktop, PLAIN};
use crate::picture::MAGENTA;

const MANIFEST: &str = r#"{"file_format_version": "1.0.0", "layer": {
    "name": "VK_LAYER_RIGWORK_faults", "type": "GLOBAL", "description": "Swapchain faults",
    "library_path": "./libfaults.so", "api_version": "1.3.0", "implementation_version": "1",
    "functions": {"vkGetInstanceProcAddr": "fault_instance_lookup", "vkGetDeviceProcAddr": "fault_device_lookup"}
}}"#;

static LAYER_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fault-layer");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("faults.json"), MANIFEST).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "--crate-name=faults", "--out-dir"]).arg(&folder);
    assert!(
        rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/viewer/faults/layer.rs")).status().unwrap().success()
    );
    folder
});

fn start(desktop: &mut Desktop, flags: &str) {
    let layer =
        [("VK_ADD_LAYER_PATH", LAYER_FOLDER.to_str().unwrap()), ("VK_INSTANCE_LAYERS", "VK_LAYER_RIGWORK_faults")];
    desktop.start(&format!("view square.obj {PLAIN} {flags}"), &layer);
}

fn count(desktop: &Desktop, call: &str) -> usize {
    desktop.read("calls").lines().filter(|line| *line == call).count()
}

#[test]
fn the_device_is_made_with_robust_buffer_access() {
    let mut desktop = Desktop::new();
    start(&mut desktop, "--frames 1");
    assert_eq!(desktop.wait_for_exit().code, Some(0));
    assert_eq!(count(&desktop, "robust-device"), 1);
}

#[test]
fn a_swapchain_that_cannot_be_made_is_tried_again() {
    let mut desktop = Desktop::new();
    start(&mut desktop, "");
    desktop.wait_for_title("square.obj");
    let small = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA).area;

    desktop.write("no-swapchain", "");
    desktop.act("windowsize %w 700 600");
    desktop.wait_for("three tries", |desktop| (count(desktop, "refuse") >= 3).then_some(()));
    fs::remove_file(desktop.path("no-swapchain")).unwrap();
    desktop.wait_to_see("it larger", |screen| screen.patch(MAGENTA).area > small * 3);
    assert_eq!(desktop.quit().stderr.matches("create a swapchain").count(), 1);
}

#[test]
fn a_run_that_closes_itself_does_not_try_for_ever() {
    let mut desktop = Desktop::new();
    desktop.write("no-swapchain", "");
    start(&mut desktop, "--frames 1");
    let outcome = desktop.wait_for_exit();
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("error: Vulkan failed to create a swapchain"), "{}", outcome.stderr);
}

#[test]
fn a_window_that_is_always_suboptimal_gets_one_new_swapchain() {
    let mut desktop = Desktop::new();
    desktop.write("suboptimal", "");
    start(&mut desktop, "--frames 20");
    assert_eq!(desktop.wait_for_exit().code, Some(0));
    assert!(count(&desktop, "present") >= 20);
    assert_eq!([count(&desktop, "create"), count(&desktop, "replace")], [1, 1]);
}

#[test]
fn an_outdated_swapchain_hands_over_and_a_lost_surface_starts_afresh() {
    for (fault, made) in [("out-of-date", [1, 1]), ("surface-lost", [2, 0])] {
        let mut desktop = Desktop::new();
        desktop.write(fault, "");
        start(&mut desktop, "--frames 3");
        let outcome = desktop.wait_for_exit();
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{fault}");
        assert_eq!([count(&desktop, "create"), count(&desktop, "replace")], made, "{fault}");
    }
}

#[test]
fn the_scene_is_submitted_before_an_image_is_acquired() {
    let mut desktop = Desktop::new();
    start(&mut desktop, "--frames 5");
    assert_eq!(desktop.wait_for_exit().code, Some(0));
    let calls = desktop.read("calls");
    assert!(calls.matches("\nsubmit\nacquire\nsubmit-waiting\npresent").count() >= 5, "{calls}");
}
