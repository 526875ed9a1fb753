//! The mouse and the keys.

use crate::desktop::Desktop;
use crate::picture::{GREEN, MAGENTA, Patch};

fn viewing_the_pair() -> (Desktop, Patch) {
    let mut desktop = Desktop::viewing("pair.gltf", "pair.gltf");
    let start = desktop.wait_to_see("both triangles", |screen| screen.shows(MAGENTA) && screen.shows(GREEN));
    (desktop, start.patch(MAGENTA))
}

#[test]
fn the_camera_orbits_pans_zooms_and_goes_home() {
    let (mut desktop, start) = viewing_the_pair();
    let go_home = |desktop: &mut Desktop| {
        desktop.act("key Home");
        desktop.wait_to_see("the first view", |screen| screen.patch(MAGENTA) == start);
    };
    desktop.drag(1, [300, 80], [200, 80]);
    desktop.wait_to_see("it turned away", |screen| (1..start.area * 2 / 3).contains(&screen.patch(MAGENTA).area));
    go_home(&mut desktop);
    desktop.drag(3, [200, 80], [260, 80]);
    desktop.wait_to_see("it moved right", |screen| {
        (45..75).contains(&screen.patch(MAGENTA).center[0].saturating_sub(start.center[0]))
    });
    go_home(&mut desktop);
    desktop.act("click --repeat 4 5");
    let small = desktop.wait_to_see("it shrunk", |screen| (1..start.area / 3).contains(&screen.patch(MAGENTA).area));
    desktop.act("key f");
    desktop.wait_to_see("it framed", |screen| screen.patch(MAGENTA).area > small.patch(MAGENTA).area * 2);
    desktop.quit();
}

#[test]
fn keys_and_buttons_switch_clips() {
    let (mut desktop, _) = viewing_the_pair();
    desktop.act("key space");
    desktop.wait_to_see("the first clip", |screen| screen.shows(MAGENTA) && !screen.shows(GREEN));
    desktop.act("key Down");
    desktop.wait_to_see("the second clip", |screen| screen.shows(GREEN) && !screen.shows(MAGENTA));
    let next_clip_button = [89, 312];
    desktop.click(next_clip_button);
    desktop.wait_to_see("the first clip again", |screen| screen.shows(MAGENTA) && !screen.shows(GREEN));
    desktop.quit();
}

#[test]
fn a_clicked_node_is_hidden_and_shown_again() {
    let (mut desktop, start) = viewing_the_pair();
    desktop.click(start.center);
    // Its outline covers some of it.
    desktop.wait_to_see("it selected", |screen| screen.patch(MAGENTA) != start);
    desktop.act("key h");
    desktop.wait_to_see("it hidden", |screen| screen.shows(GREEN) && !screen.shows(MAGENTA));
    desktop.act("key u Escape");
    desktop.wait_to_see("it shown", |screen| screen.patch(MAGENTA) == start);
    desktop.act("key v");
    desktop.wait_to_see("the variant", |screen| screen.shows(GREEN) && !screen.shows(MAGENTA));
    desktop.quit();
}

#[test]
fn the_brush_paints_the_vertices_under_it() {
    let mut desktop = Desktop::viewing("square.obj --eye=0.85,0.02,1 --target=0.85,0.02,0", "square.obj");
    let start = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    // Without the bars, the lower right corner of the square lies at about (340, 193).
    desktop.act("key z");
    let bare = desktop.wait_to_see("only the picture", |screen| screen.patch(MAGENTA).area > start.area).patch(MAGENTA);
    desktop.act("key p");
    let covered =
        desktop.wait_to_see("the brush's card", |screen| (1..bare.area).contains(&screen.patch(MAGENTA).area));
    desktop.click([333, 186]);
    desktop.wait_to_see("paint", |screen| screen.patch(MAGENTA).area < covered.patch(MAGENTA).area / 10);
    desktop.act("key ctrl+z");
    desktop.wait_to_see("it undone", |screen| screen.patch(MAGENTA).area > covered.patch(MAGENTA).area / 2);
    desktop.quit();
}

#[test]
fn screenshots_hold_the_picture_and_replace_nothing() {
    let (mut desktop, start) = viewing_the_pair();
    desktop.write("rigwork-001.png", "taken");
    desktop.act("key s");
    desktop.wait_for_message("rigwork-002.png");
    let file = std::io::BufReader::new(std::fs::File::open(desktop.path("rigwork-002.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![[0; 4]; reader.output_buffer_size().unwrap() / 4];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    assert_eq!(pixels.iter().filter(|pixel| pixel[..3] == MAGENTA).count(), start.area);
    assert_eq!(std::fs::read(desktop.path("rigwork-001.png")).unwrap(), b"taken");
    desktop.quit();
}
