//! Finding clips, and adding those of other files.

use rigwork_scene::Model;

use crate::desktop::Desktop;
use crate::models::write_clip_file;
use crate::picture::{GREEN, MAGENTA, Picture};

fn clip_names(model: &Model) -> Vec<&str> {
    model.assets().clips().iter().map(|clip| clip.name.as_str()).collect()
}

#[test]
fn a_search_plays_the_clip_that_it_finds() {
    let mut desktop = Desktop::viewing("pair.gltf", "pair.gltf");
    desktop.widen();
    desktop.act("key slash");
    desktop.wait_to_see("the search", Picture::has_focused_field);
    desktop.act("type GREE");
    desktop.act("key Return");
    desktop.wait_to_see("the second clip", |screen| screen.shows(GREEN) && !screen.shows(MAGENTA));
    desktop.quit();
}

#[test]
fn dropped_clips_are_played_and_saved_once() {
    let mut desktop = Desktop::new();
    rigwork::character().save_glb(desktop.path("hero.glb")).unwrap();
    write_clip_file(&desktop.path("moves.glb"));
    let own = clip_names(&rigwork::character()).len();
    desktop.view("hero.glb", "hero.glb");
    desktop.drop_files(&["moves.glb"]);
    desktop.wait_for_message("Added the clips of moves.glb");

    // Saved over its own file, it is loaded again, and must not get the clips a second time.
    desktop.save_as("hero.glb");
    desktop.wait_for_question();
    desktop.act("key r");
    desktop.wait_for_message("Reloaded hero.glb");
    desktop.save_as("again.glb");
    desktop.wait_for_message("again.glb");
    assert_eq!(clip_names(&Model::load(desktop.path("again.glb")).unwrap())[own..], ["Borrowed"]);
    desktop.quit();
}

#[test]
fn a_dropped_model_is_opened_unless_its_clips_are_wanted() {
    let mut desktop = Desktop::new();
    rigwork::character().save_glb(desktop.path("hero.glb")).unwrap();
    rigwork::character().save_glb(desktop.path("twin.glb")).unwrap();
    desktop.view("hero.glb", "hero.glb");
    desktop.drop_files(&["twin.glb"]);
    desktop.wait_for_question();
    desktop.act("key a");
    desktop.wait_for_message("Added the clips of twin.glb");
    desktop.drop_files(&["broken.gltf"]);
    desktop.wait_for_message("broken.gltf /nodes/0/mesh");
    desktop.drop_files(&["square.obj", "pair.gltf"]);
    desktop.wait_for_title("square.obj");
    desktop.act("key Right");
    desktop.wait_for_title("pair.gltf");
    desktop.quit();
}
