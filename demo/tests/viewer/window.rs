//! What the system does to the window.

use crate::desktop::{Desktop, PLAIN};
use crate::models::GREEN_PAINT;
use crate::picture::{GREEN, MAGENTA};

#[test]
fn the_picture_follows_the_size_of_the_window() {
    let mut desktop = Desktop::viewing("square.obj", "square.obj");
    let start = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    desktop.act("windowsize %w 900 650");
    desktop.wait_to_see("it larger", |screen| screen.patch(MAGENTA).area > start.area * 3);
    desktop.act("windowsize %w 30 20");
    desktop.wait_to_see("no room for it", |screen| !screen.shows(MAGENTA));
    desktop.act("windowsize %w 1 1 windowsize %w 700 100 windowsize %w 480 360");
    desktop.wait_to_see("it as it was", |screen| screen.patch(MAGENTA) == start);
    desktop.quit();
}

#[test]
fn a_window_that_was_unmapped_comes_back_up_to_date() {
    let mut desktop = Desktop::viewing("square.obj", "square.obj");
    let start = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    desktop.act("windowunmap %w");
    desktop.wait_to_see("the window gone", |screen| !screen.shows(MAGENTA));
    desktop.write("paint.mtl", GREEN_PAINT);
    desktop.wait_for_message("Reloaded square.obj");
    desktop.act("windowmap %w");
    desktop.wait_to_see("the window back", |screen| screen.patch(GREEN) == start);
    desktop.focus();
    desktop.quit();
}

#[test]
fn a_window_that_is_destroyed_in_mid_animation_ends_the_viewer_cleanly() {
    let mut desktop = Desktop::viewing("pair.gltf --clip 0", "pair.gltf");
    desktop.act("windowclose %w");
    let outcome = desktop.wait_for_exit();
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
}

#[test]
fn a_dense_display_gets_the_same_layout_in_more_pixels() {
    let mut desktop = Desktop::new();
    let areas = ["1", "1.5"].map(|scale| {
        desktop.start(&format!("view square.obj {PLAIN}"), &[("WINIT_X11_SCALE_FACTOR", scale)]);
        desktop.wait_for_title("square.obj");
        let area = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA).area;
        desktop.quit();
        area as f32
    });
    assert!((areas[1] / areas[0] - 2.25).abs() < 0.1, "{areas:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn it_rests_while_nothing_moves() {
    const QUIET_POLLS: usize = 20;
    let mut desktop = Desktop::viewing("pair.gltf --clip 0", "pair.gltf");
    desktop.act("key space");
    let mut ticks = Vec::new();
    desktop.wait_for("it to stop using the processor", |desktop| {
        ticks.push(desktop.viewer_ticks());
        ticks.last_chunk::<QUIET_POLLS>().filter(|recent| recent[QUIET_POLLS - 1] - recent[0] <= 1).map(drop)
    });
    desktop.quit();
}
