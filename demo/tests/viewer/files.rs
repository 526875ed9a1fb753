//! Files that change, fail, or come several at a time.

use crate::desktop::Desktop;
use crate::models::{BROKEN, GREEN_PAINT, MAGENTA_PAINT, SQUARE};
use crate::picture::{GREEN, MAGENTA};

#[test]
fn a_changed_file_is_reloaded_and_a_bad_one_leaves_the_model() {
    let mut desktop = Desktop::viewing("square.obj", "square.obj");
    let start = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    desktop.write("paint.mtl", GREEN_PAINT);
    desktop.wait_to_see("its new material", |screen| screen.patch(GREEN) == start);

    desktop.write("square.obj", BROKEN);
    desktop.wait_for_message("error: square.obj");
    desktop.wait_to_see("the error over the square", |screen| (200..start.area).contains(&screen.patch(GREEN).area));
    desktop.act("key Escape");
    desktop.wait_to_see("the square as it was", |screen| screen.patch(GREEN) == start);

    desktop.write("paint.mtl", MAGENTA_PAINT);
    desktop.write("square.obj", SQUARE);
    desktop.wait_to_see("the mended file", |screen| screen.patch(MAGENTA) == start);
    desktop.quit();
}

#[test]
fn a_reload_keeps_the_clip() {
    let mut desktop = Desktop::viewing("pair.gltf", "pair.gltf");
    desktop.act("key Up");
    desktop.wait_to_see("the last clip", |screen| screen.shows(GREEN) && !screen.shows(MAGENTA));
    let text = std::fs::read_to_string(desktop.path("pair.gltf")).unwrap();
    desktop.write("pair.gltf", &text.replace("[0, 1, 0, 1]", "[1, 0, 1, 1.0]").replace("[1, 0, 1, 1]", "[0, 1, 0, 1]"));
    desktop.wait_to_see("the colours swapped", |screen| screen.shows(MAGENTA) && !screen.shows(GREEN));
    desktop.quit();
}

#[test]
fn the_arrows_go_through_the_files_past_a_bad_one() {
    let mut desktop = Desktop::viewing("broken.gltf square.obj pair.gltf", "square.obj");
    desktop.wait_for_message("error: broken.gltf");
    desktop.act("key Right");
    desktop.wait_for_title("pair.gltf");
    desktop.wait_to_see("the pair", |screen| screen.shows(MAGENTA) && screen.shows(GREEN));
    desktop.quit();
}
