//! The Scene tab: what the model holds, its warnings, its nodes and the selected one.

use egui::{Label, RichText, ScrollArea, Ui};
use glam::{EulerRot, Vec3};
use rigwork_scene::{Assets, DrawPart, MaterialId, ModelInstance, NodeRef, Transform, Warning};

use super::tree::Tree;
use crate::output;
use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, theme};

const MOST_WARNINGS: usize = 100;

#[derive(Default)]
pub struct SceneTab {
    pub hides_warnings: bool,
    tree: Tree,
}

pub fn triangles_in<'a>(parts: impl IntoIterator<Item = &'a DrawPart>, assets: &Assets) -> u64 {
    parts.into_iter().map(|part| (assets.meshes()[part.mesh.index()].triangle_count() * part.copy_count()) as u64).sum()
}

impl SceneTab {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer) {
        let Some(instance) = viewer.world.instance() else { return };
        summary(ui, viewer, instance);
        if let Some(node) = viewer.world.selected.and_then(|id| instance.nodes().get(id).ok()) {
            super::footer(ui, "node", 144.0, |ui| details(ui, node, instance, viewer.world.selected_material()));
        }
        scene_choice(ui, viewer);
        if let Some(document) = viewer.document() {
            self.warnings(ui, document.model.warnings());
        }
        let title = match viewer.world.focus.filter(|_| viewer.world.scene.len() > 1) {
            Some(id) => format!("Nodes of instance {}", id.index()),
            None => "Nodes".to_owned(),
        };
        if kit::heading(ui, &title, viewer.world.has_hidden_nodes().then_some("Show hidden")) {
            viewer.edit(|_, world| world.show_hidden_nodes());
        }
        self.tree.show(ui, viewer);
    }

    fn warnings(&mut self, ui: &mut Ui, warnings: &[Warning]) {
        if warnings.is_empty() {
            return;
        }
        let title = kit::counted(warnings.len() as u64, "warning");
        self.hides_warnings ^= kit::heading(ui, &title, Some(if self.hides_warnings { "Show" } else { "Hide" }));
        if self.hides_warnings {
            return;
        }
        ScrollArea::vertical()
            .id_salt("warnings")
            .max_height(ui.available_height() * 0.35)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for warning in warnings.iter().take(MOST_WARNINGS) {
                    let text =
                        warning.place().map(|place| format!("{place}: ")).unwrap_or_default() + warning.message();
                    let label =
                        Label::new(RichText::new(output::printable(&text)).small().color(theme::WARNING)).wrap();
                    ui.add(label).on_hover_text(output::printable(warning.file().unwrap_or("the model")));
                }
                if warnings.len() > MOST_WARNINGS {
                    kit::note(ui, "The terminal lists them all.");
                }
            });
    }
}

fn summary(ui: &mut Ui, viewer: &Viewer, instance: &ModelInstance) {
    let assets = instance.assets();
    let parts = instance.nodes().layout().parts(0);
    let vertices =
        parts.iter().map(|part| (assets.meshes()[part.mesh.index()].vertex_count() * part.copy_count()) as u64);
    kit::heading(ui, "Model", None);
    kit::fact(ui, "Triangles", &kit::grouped(triangles_in(parts, &assets)));
    kit::fact(ui, "Vertices", &kit::grouped(vertices.sum()));
    kit::fact(ui, "Nodes", &kit::grouped(instance.nodes().len() as u64));
    let size = viewer.world.subject.bounds.size();
    let label = if viewer.world.scene.len() > 1 { "Size of the scene" } else { "Size" };
    kit::fact(ui, label, &format!("{} m", size.to_array().map(brief).join(" × ")));
    if let Some(copyright) =
        viewer.document().map(|document| document.model.copyright()).filter(|text| !text.is_empty())
    {
        kit::fact(ui, "Copyright", &kit::name_or(copyright, "", 0));
    }
}

fn scene_choice(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(model) = viewer.document().map(|document| &document.model) else { return };
    let scenes = model.scenes();
    let names: Vec<_> =
        scenes.iter().zip(0..).map(|(scene, index)| (index, kit::name_or(&scene.name, "Scene", index))).collect();
    let mut chosen = model.chosen_scene().unwrap_or(0);
    if names.len() > 1 && kit::choice(ui, "Scene", &mut chosen, &names) {
        viewer.reload(|request| request.flags.loading.scene = Some(chosen));
    }
}

fn details(ui: &mut Ui, node: NodeRef<'_>, instance: &ModelInstance, material: Option<MaterialId>) {
    let Transform { translation, rotation, scale } = Transform::from_matrix_lossy(&node.local());
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    let three = |values: Vec3| values.to_array().map(brief).join(",  ");
    kit::heading(ui, &kit::name_or(node.name(), "Node", node.id().index()), None);
    kit::fact(ui, "Position", &three(translation));
    kit::fact(
        ui,
        "Rotation",
        &[pitch, yaw, roll].map(|angle| format!("{}°", angle.to_degrees().round() + 0.0)).join(",  "),
    );
    kit::fact(ui, "Scale", &three(scale));

    let assets = instance.assets();
    let parts = || instance.nodes().layout().parts(0).iter().filter(|part| part.node == node.id());
    if let Some(material) = material.map(MaterialId::index) {
        let count = kit::counted(parts().count() as u64, "part");
        kit::fact(ui, "Draws", &format!("{} in {count}", kit::counted(triangles_in(parts(), &assets), "triangle")));
        kit::fact(ui, "Material", &kit::name_or(&assets.materials()[material].name, "Material", material));
    }
}

/// Three decimals at most, without zeros at the end.
fn brief(value: f32) -> String {
    let scale = if value.abs() < 100.0 { 1000.0 } else { 1.0 };
    ((value * scale).round() / scale + 0.0).to_string()
}
