//! What the Animation tab shows while a graph runs: its parameters, and each layer's states.

mod parameters;
mod states;

use egui::Ui;
use rigwork_anim::{Graph, LayerId};

use crate::viewer::state::Viewer;
use crate::viewer::ui::kit;

pub fn show(ui: &mut Ui, viewer: &mut Viewer, graph: &Graph) {
    let description = graph.description();
    if kit::heading(ui, "Graph", viewer.document().map(|_| "Stop")) {
        viewer.reload(|request| request.graph = None);
    }
    if description.parameters.is_empty() {
        kit::note(ui, "It has no parameters.");
    }
    for index in 0..description.parameters.len() {
        ui.push_id(index, |ui| parameters::control(ui, viewer, description, index));
    }

    for (index, layer) in description.layers.iter().enumerate() {
        let Some(status) = viewer.world.animator().and_then(|animator| animator.graph_status(LayerId::new(index)))
        else {
            continue;
        };
        kit::heading(ui, &kit::name_or(&layer.name, "Layer", index), None);
        if let Some(state) = ui.push_id(("layer", index), |ui| states::show(ui, layer, &status)).inner {
            viewer.edit(|playback, world| playback.go_to_state(world, &state.name));
        }
    }
    kit::heading(ui, "Playback", None);
    super::animation::speed(ui, &mut viewer.playback);
}
