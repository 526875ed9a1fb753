//! A graph, running and steered.

use crate::desktop::Desktop;
use crate::picture::{GREEN, MAGENTA, Picture};

/// It is magenta while `level` is low, and green while it is high.
const GRAPH: &str = r#"{
    "rigwork_graph": 1,
    "parameters": [{"name": "level", "type": "float"}],
    "layers": [{
        "name": "Base",
        "states": [{"name": "Low", "clip": "Only magenta"}, {"name": "High", "clip": "Only green"}],
        "transitions": [
            {"from": "Low", "to": "High", "fade": 0.1, "when": [["level", ">", 2]]},
            {"from": "High", "to": "Low", "fade": 0.1, "when": [["level", "<", 1]]}
        ]
    }]
}"#;
const SLIDER_ENDS: [[usize; 2]; 2] = [[806, 134], [915, 134]];
const STATE_ROWS: [[usize; 2]; 2] = [[780, 198], [780, 226]];

fn is_low(screen: &Picture) -> bool {
    screen.shows(MAGENTA) && !screen.shows(GREEN)
}

fn is_high(screen: &Picture) -> bool {
    screen.shows(GREEN) && !screen.shows(MAGENTA)
}

#[test]
fn a_slider_steers_a_graph_that_follows_its_file() {
    let mut desktop = Desktop::new();
    desktop.write("graph.json", GRAPH);
    desktop.view("pair.gltf --graph graph.json", "pair.gltf");
    desktop.widen();
    desktop.wait_to_see("the first state", |screen| is_low(screen) && screen.is_chosen_at(STATE_ROWS[0]));
    desktop.click(SLIDER_ENDS[1]);
    desktop.wait_to_see("the second state", |screen| is_high(screen) && screen.is_chosen_at(STATE_ROWS[1]));

    // The new graph keeps the level, and so goes to its second state again.
    desktop.write(
        "graph.json",
        &GRAPH
            .replace("Only magenta", "Only  green")
            .replace("Only green", "Only magenta")
            .replace("  green", " green"),
    );
    desktop.wait_to_see("the clips swapped", |screen| is_low(screen) && screen.is_chosen_at(STATE_ROWS[1]));
    desktop.click(SLIDER_ENDS[0]);
    desktop.wait_to_see("the first state again", |screen| screen.is_chosen_at(STATE_ROWS[0]));
    desktop.quit();
}

#[test]
fn a_dropped_graph_runs_unless_it_does_not_fit() {
    let mut desktop = Desktop::viewing("pair.gltf", "pair.gltf");
    desktop.write("other.json", &GRAPH.replace("Only green", "Jump"));
    desktop.drop_files(&["other.json"]);
    desktop.wait_for_message("other.json: ");
    assert!(desktop.has_said("High") && desktop.has_said("Jump"));

    desktop.write("graph.json", &GRAPH.replace(", 1]]", ", -1]]"));
    desktop.drop_files(&["graph.json"]);
    desktop.widen();
    desktop.wait_to_see("the first state", |screen| is_low(screen) && screen.is_chosen_at(STATE_ROWS[0]));
    desktop.click(STATE_ROWS[1]);
    desktop.wait_to_see("the state that was clicked", is_high);
    desktop.quit();
}
