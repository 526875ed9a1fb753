//! Undoing changes, and saving them.

use std::fs;

use rigwork_scene::{Geometry, Model};

use crate::desktop::Desktop;
use crate::panels::{CROWD_TAB, GENERATE_LEVELS};
use crate::picture::{GREEN, MAGENTA, Picture};

/// A place on the sheet, clear of the brush's card.
const ON_THE_SHEET: [usize; 2] = [300, 200];

/// Shows the sheet, and opens the brush. Returns how much of the sheet is then to be seen.
fn about_to_paint(flags: &str) -> (Desktop, usize) {
    let mut desktop = Desktop::viewing(&format!("sheet.obj {flags}"), "sheet.obj");
    let uncovered = desktop.wait_to_see("the sheet", |screen| screen.shows(MAGENTA)).patch(MAGENTA).area;
    desktop.act("key p");
    let screen = desktop.wait_to_see("the brush's card", |screen| (1..uncovered).contains(&unpainted(screen)));
    (desktop, unpainted(&screen))
}

fn unpainted(screen: &Picture) -> usize {
    screen.patch(MAGENTA).area
}

/// Makes one stroke, and returns how much of the sheet is left unpainted.
fn stroke(desktop: &mut Desktop, [x, y]: [usize; 2], unpainted_before: usize) -> usize {
    desktop.drag(1, [x, y], [x + 20, y]);
    // The brush's ring would cover some of it.
    desktop.act("mousemove 900 600");
    let is_painted = |screen: &Picture| unpainted(screen) < unpainted_before && !screen.shows_brush();
    unpainted(&desktop.wait_to_see("the stroke", is_painted))
}

/// The geometry of each level of the model's first part.
fn levels(model: &Model) -> Vec<&Geometry> {
    let layout = model.nodes().layout();
    let mesh = |level| &model.assets().meshes()[layout.parts(level)[0].mesh.index()];
    (0..layout.level_count()).map(|level| mesh(level).geometry().unwrap()).collect()
}

fn painted_vertices(geometry: &Geometry) -> usize {
    geometry.colors.iter().filter(|color| color[2] < 0.9).count()
}

#[test]
fn strokes_are_undone_and_redone_one_at_a_time() {
    let (mut desktop, bare) = about_to_paint("");
    let once = stroke(&mut desktop, ON_THE_SHEET, bare);
    let twice = stroke(&mut desktop, [290, 250], once);
    for (keys, left) in [("ctrl+z", once), ("ctrl+z", bare), ("ctrl+y", once), ("ctrl+shift+z", twice)] {
        desktop.act(&format!("key {keys}"));
        desktop.wait_to_see(keys, |screen| unpainted(screen) == left);
    }
    desktop.act("key ctrl+z ctrl+z");
    desktop.wait_to_see("no paint", |screen| unpainted(screen) == bare);
    desktop.quit();
}

#[test]
fn hiding_is_undone_and_is_not_saved_by_default() {
    let mut desktop = Desktop::viewing("pair.gltf", "pair.gltf");
    let start = desktop.wait_to_see("both", |screen| screen.shows(MAGENTA) && screen.shows(GREEN)).patch(MAGENTA);
    desktop.click(start.center);
    desktop.wait_to_see("it selected", |screen| screen.patch(MAGENTA) != start);
    for (keys, is_shown) in [("h", false), ("u", true), ("ctrl+z", false), ("ctrl+z", true), ("ctrl+y", false)] {
        desktop.act(&format!("key {keys}"));
        desktop.wait_to_see(keys, |screen| screen.shows(MAGENTA) == is_shown);
    }
    desktop.save_as("whole");
    desktop.wait_for_message("whole.glb");
    let saved = Model::load(desktop.path("whole.glb")).unwrap();
    assert!(saved.nodes().iter().all(|node| node.is_visible()));
    desktop.quit();
}

#[test]
fn paint_outlasts_new_levels_and_is_saved_in_each() {
    let (mut desktop, bare) = about_to_paint("");
    stroke(&mut desktop, ON_THE_SHEET, bare);
    desktop.save_as("plain");
    desktop.wait_for_message("plain.glb");

    desktop.widen();
    desktop.click(CROWD_TAB);
    desktop.wait_for("the levels", |desktop| {
        desktop.click(GENERATE_LEVELS);
        desktop.has_said("Reloaded sheet.obj").then_some(())
    });
    desktop.save_as("levels");
    desktop.wait_for_message("levels.glb");
    desktop.quit();

    let [plain, with_levels] = ["plain.glb", "levels.glb"].map(|name| Model::load(desktop.path(name)).unwrap());
    let painted = painted_vertices(levels(&plain)[0]);
    assert!((1..levels(&plain)[0].positions.len() / 4).contains(&painted), "{painted} vertices are painted");
    assert_eq!(painted_vertices(levels(&with_levels)[0]), painted);
    assert!(levels(&with_levels).len() > 1);
    assert!(levels(&with_levels).iter().all(|level| !level.colors.is_empty()));
}

#[test]
fn a_file_is_replaced_only_when_the_user_agrees() {
    let mut desktop = Desktop::viewing("square.obj", "square.obj");
    let start = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    desktop.write("taken.glb", "mine");
    let files_before = fs::read_dir(desktop.path("")).unwrap().count();
    for (name, cause) in [("square.obj", "name it .glb"), ("absent/new.glb", "absent/new.glb")] {
        desktop.save_as(name);
        desktop.wait_for_message(cause);
    }

    desktop.act("key Escape");
    desktop.wait_to_see("the errors gone", |screen| screen.patch(MAGENTA) == start);
    desktop.save_as("taken.glb");
    desktop.wait_for_question();
    desktop.act("key Return Escape");
    desktop.wait_to_see("the question gone", |screen| screen.shows(MAGENTA));
    assert_eq!(fs::read(desktop.path("taken.glb")).unwrap(), b"mine");

    desktop.save_as("taken.glb");
    desktop.wait_for_question();
    desktop.act("key r");
    desktop.wait_for_message("Saved");
    assert_eq!(levels(&Model::load(desktop.path("taken.glb")).unwrap())[0].triangle_count(), 2);
    assert_eq!(fs::read_dir(desktop.path("")).unwrap().count(), files_before);
    desktop.quit();
}

#[test]
fn unsaved_paint_is_not_lost_unasked() {
    let (mut desktop, bare) = about_to_paint("pair.gltf");
    let painted = stroke(&mut desktop, ON_THE_SHEET, bare);
    for key in ["q", "Right"] {
        desktop.act(&format!("key {key}"));
        desktop.wait_for_question();
        desktop.act("key Escape");
        desktop.wait_to_see("the paint", |screen| unpainted(screen) == painted);
    }
    desktop.act("key q");
    desktop.wait_for_question();
    desktop.act("key d");
    assert_eq!(desktop.wait_for_exit().code, Some(0));
}
