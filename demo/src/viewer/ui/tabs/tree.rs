//! The tree of nodes, which stays quick with any number of them, at any depth.

use std::collections::HashMap;

use egui::{Align2, Color32, Rect, ScrollArea, Sense, TextEdit, Ui, Vec2};
use rigwork_scene::{Assets, NodeId, NodeRef, Nodes};

use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, Icon, ROW_HEIGHT, theme};

/// A tree of so few nodes starts wholly open, and needs no search.
const FEW_NODES: usize = 16;
const OPEN_LEVELS: usize = 3;
const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct Tree {
    search: String,
    /// The branches that differ from how they started.
    opened: HashMap<NodeId, bool>,
    revealed: Option<NodeId>,
}

struct Row<'a> {
    node: NodeRef<'a>,
    depth: usize,
    /// `None` when it has no children to show.
    is_open: Option<bool>,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer) {
        let Some(instance) = viewer.world.instance() else { return };
        let nodes = instance.nodes().clone();
        let assets = instance.assets();
        if nodes.len() > FEW_NODES {
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY).margin(5));
        }
        let newly_selected = viewer.world.selected.filter(|&id| self.revealed != Some(id));
        self.revealed = viewer.world.selected;
        let parent_of = |id: &NodeId| nodes.get(*id).ok()?.parent();
        self.opened.extend(std::iter::successors(newly_selected, parent_of).skip(1).map(|id| (id, true)));

        let rows = self.rows(&nodes);
        let is_joint = joints(&nodes, &assets);
        let reveal = newly_selected.and_then(|id| rows.iter().position(|row| row.node.id() == id));
        let area = ScrollArea::vertical().id_salt("tree").auto_shrink(false);
        kit::list_rows(ui, area, (rows.len(), ROW_HEIGHT), reveal, |ui, index| {
            self.row(ui, &rows[index], is_joint[rows[index].node.id().index()], viewer);
        });
    }

    /// The nodes that match the search, or else those whose ancestors are open.
    fn rows<'a>(&self, nodes: &'a Nodes) -> Vec<Row<'a>> {
        let in_scene = nodes.parents_first().filter(NodeRef::is_in_scene);
        let search = self.search.trim().to_lowercase();
        if !search.is_empty() {
            let found = in_scene.filter(|node| node.name().to_lowercase().contains(&search));
            return found.map(|node| Row { node, depth: 0, is_open: None }).collect();
        }
        // The depth of each open node's children.
        let mut depths = vec![None; nodes.id_count()];
        let row = |node: NodeRef<'a>| {
            let parent = node.parent().filter(|&id| nodes.get(id).is_ok_and(|parent| parent.is_in_scene()));
            let depth = parent.map_or(Some(0), |id| depths[id.index()])?;
            let is_open = *self.opened.get(&node.id()).unwrap_or(&(depth < OPEN_LEVELS || nodes.len() <= FEW_NODES));
            depths[node.id().index()] = is_open.then_some(depth + 1);
            Some(Row { node, depth, is_open: (!node.children().is_empty()).then_some(is_open) })
        };
        in_scene.filter_map(row).collect()
    }

    fn row(&mut self, ui: &mut Ui, &Row { node, depth, is_open }: &Row<'_>, is_joint: bool, viewer: &mut Viewer) {
        let id = node.id();
        let is_selected = viewer.world.selected == Some(id);
        let (row, response) = kit::list_row(ui, ROW_HEIGHT, is_selected);
        if response.clicked() {
            viewer.world.selected = Some(id);
        }
        if let Some(bounds) = response.double_clicked().then(|| viewer.world.selection_bounds()).flatten() {
            viewer.camera.frame(&bounds);
        }
        let start = row.left_center() + Vec2::X * ((depth as f32 * INDENT).min(row.width() * 0.55) + 3.0);
        if let Some(is_open) = is_open
            && small_button(ui, start, if is_open { Icon::DOWN } else { Icon::RIGHT }, "fold")
        {
            self.opened.insert(id, !is_open);
        }
        let fade = |color: Color32| if node.is_shown() { color } else { color.gamma_multiply(0.4) };
        let (icon, color) = icon_of(node, is_joint);
        icon.paint(ui.painter(), start + Vec2::X * 17.0, 13.0, fade(color));
        let room = row.with_min_x(start.x + 30.0).with_max_x(row.right() - 26.0);
        kit::paint_text(
            ui,
            room,
            Align2::LEFT_CENTER,
            &kit::name_or(node.name(), "Node", id.index()),
            theme::BODY,
            fade(theme::TEXT),
        );

        let eye = if node.is_visible() { Icon::SHOWN } else { Icon::HIDDEN };
        let offers_eye = is_selected || response.contains_pointer() || !node.is_visible() || !node.parts().is_empty();
        if offers_eye && small_button(ui, row.right_center() - Vec2::X * 12.0, eye, "eye") {
            viewer.edit(|_, world| world.toggle_visible(id));
        }
    }
}

fn small_button(ui: &Ui, center: egui::Pos2, icon: Icon, name: &str) -> bool {
    let button = ui.interact(Rect::from_center_size(center, Vec2::splat(20.0)), ui.id().with(name), Sense::click());
    icon.paint(ui.painter(), center, 14.0, if button.hovered() { theme::BRIGHT } else { theme::MUTED });
    button.clicked()
}

/// By node id.
pub fn joints(nodes: &Nodes, assets: &Assets) -> Vec<bool> {
    let mut is_joint = vec![false; nodes.id_count()];
    for joint in assets.skins().iter().flat_map(|skin| &skin.joints) {
        if let Some(is_joint) = is_joint.get_mut(joint.index()) {
            *is_joint = true;
        }
    }
    is_joint
}

fn icon_of(node: NodeRef<'_>, is_joint: bool) -> (Icon, Color32) {
    match node {
        _ if !node.parts().is_empty() => (Icon::CUBE, theme::ACCENT),
        _ if node.camera().is_some() => (Icon::CAMERA, theme::TEXT),
        _ if node.light().is_some() => (Icon::LIGHT, theme::TEXT),
        _ if is_joint => (Icon::BONE, theme::WARNING),
        _ => (Icon::NODE, theme::MUTED),
    }
}
