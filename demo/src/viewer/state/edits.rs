//! What the user paints and hides: making those changes, undoing them, and carrying them to a new version of the model.

use std::collections::{BTreeSet, HashMap};
use std::mem;

use rigwork_scene::{InstanceId, Model, NodeId, Nodes};

use super::history::{Direction, Step, Visibility};
use super::paint::Paint;
use super::world::World;
use crate::Result;

impl World {
    /// Hides or shows a node of the focused instance.
    pub fn toggle_visible(&mut self, node: NodeId) -> Result<()> {
        let Some(now) = self.focus.and_then(|instance| self.visibility(instance, node)) else { return Ok(()) };
        let toggled = Visibility { is_visible: !now.is_visible, is_hidden_by_user: now.is_visible, ..now };
        self.change(Step::Visibility(vec![toggled]))
    }

    pub fn has_hidden_nodes(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// The nodes of one instance that the user has hidden.
    pub fn hidden_in(&self, instance: InstanceId) -> impl Iterator<Item = NodeId> {
        self.hidden.iter().filter(move |(owner, _)| *owner == instance).map(|&(_, node)| node)
    }

    /// Shows what the user hid. What the file hides stays hidden.
    pub fn show_hidden_nodes(&mut self) -> Result<()> {
        if !self.has_hidden_nodes() {
            return Ok(());
        }
        let show = |&(instance, node): &(InstanceId, NodeId)| Visibility {
            instance,
            node,
            is_visible: true,
            is_hidden_by_user: false,
        };
        self.change(Step::Visibility(self.hidden.iter().map(show).collect()))
    }

    pub fn painted_instances(&self) -> impl Iterator<Item = InstanceId> {
        self.scene.iter().filter(|(_, instance)| instance.is_painted()).map(|(id, _)| id)
    }

    pub fn clear_paint(&mut self) -> Result<()> {
        let bare = self.painted_instances().map(|id| (id, Paint::default())).collect();
        self.change(Step::Paint(bare))
    }

    /// Call this before each dab. The dabs up to [`end_stroke`](Self::end_stroke) are undone as one.
    pub fn extend_stroke(&mut self, instance: InstanceId) {
        self.has_unsaved_paint = true;
        if self.before_stroke.iter().all(|(touched, _)| *touched != instance) {
            self.before_stroke.extend(self.scene.get(instance).map(|painted| (instance, Paint::of(painted))));
        }
    }

    pub fn end_stroke(&mut self) {
        if !self.before_stroke.is_empty() {
            self.history.record(Step::Paint(mem::take(&mut self.before_stroke)));
        }
    }

    /// Undoes or redoes one step, if there is one.
    pub fn retrace(&mut self, direction: Direction) -> Result<()> {
        self.end_stroke();
        let Some(step) = self.history.take(direction) else { return Ok(()) };
        let replaced = self.restore(step)?;
        self.history.keep_way_back(direction, replaced);
        Ok(())
    }

    fn change(&mut self, step: Step) -> Result<()> {
        self.end_stroke();
        let replaced = self.restore(step)?;
        self.history.record(replaced);
        Ok(())
    }

    /// Returns what `step` replaced. It passes over instances that a script or a smaller crowd has removed.
    fn restore(&mut self, step: Step) -> Result<Step> {
        match step {
            Step::Paint(instances) => {
                let mut replaced = Vec::new();
                for (id, paint) in instances {
                    let Some(instance) = self.scene.get_mut(id) else { continue };
                    replaced.push((id, Paint::of(instance)));
                    paint.lay_on(instance, Some)?;
                    self.has_unsaved_paint = true;
                }
                Ok(Step::Paint(replaced))
            }
            Step::Visibility(nodes) => {
                let mut replaced = Vec::new();
                for Visibility { instance, node, is_visible, is_hidden_by_user } in nodes {
                    let before = self.visibility(instance, node);
                    self.hidden.remove(&(instance, node));
                    let Some(before) = before else { continue };
                    replaced.push(before);
                    self.scene[instance].nodes_mut().set_visible(node, is_visible)?;
                    self.hidden.extend(is_hidden_by_user.then_some((instance, node)));
                }
                Ok(Step::Visibility(replaced))
            }
        }
    }

    fn visibility(&self, instance: InstanceId, node: NodeId) -> Option<Visibility> {
        let is_visible = self.scene.get(instance)?.nodes().get(node).ok()?.is_visible();
        Some(Visibility { instance, node, is_visible, is_hidden_by_user: self.hidden.contains(&(instance, node)) })
    }

    /// Takes over what was selected, hidden and painted in an earlier version, for the instances and nodes that are still
    /// there. `unmerged` is that version's model, if this one has since been merged.
    pub fn take_edits_of(&mut self, mut previous: Self, unmerged: Option<&Model>) -> Result<()> {
        let Some((old, new)) = previous.instance().zip(self.instance()) else { return Ok(()) };
        let old_nodes = old.nodes().clone();
        let new_nodes = new.nodes().clone();
        let successors = successors(&old_nodes, &new_nodes);
        let successor = |node: NodeId| successors.get(&node).copied();

        // Every stage numbers its instances alike, so their ids carry over.
        self.focus = previous.focus.filter(|&id| self.scene.get(id).is_some()).or(self.focus);
        self.selected = previous.selected.and_then(successor);

        let still_hidden: BTreeSet<_> =
            previous.hidden.iter().filter_map(|&(instance, node)| Some((instance, successor(node)?))).collect();
        for (id, node) in still_hidden {
            let Some(instance) = self.scene.get_mut(id) else { continue };
            instance.nodes_mut().set_visible(node, false)?;
            self.hidden.insert((id, node));
        }

        for id in previous.painted_instances() {
            let Some(instance) = self.scene.get_mut(id) else { continue };
            match unmerged {
                Some(model) => Paint::once_merged(model, &previous.scene[id])?.lay_on(instance, Some)?,
                None => Paint::of(&previous.scene[id]).lay_on(instance, successor)?,
            }
        }
        self.has_unsaved_paint = previous.has_unsaved_paint;

        // The steps name nodes by id, so they hold only for the same nodes.
        if new_nodes.len() == old_nodes.len() && old_nodes.iter().all(|node| successor(node.id()) == Some(node.id())) {
            previous.end_stroke();
            self.history = previous.history;
        }
        Ok(())
    }
}

/// For each old node, the new one of the same name: under the same id if it can be.
fn successors(old: &Nodes, new: &Nodes) -> HashMap<NodeId, NodeId> {
    let by_name: HashMap<_, _> = new.iter().map(|node| (node.name(), node.id())).collect();
    let mut successors = HashMap::new();
    for node in old.iter() {
        let same = new.get(node.id()).ok().filter(|same| same.name() == node.name()).map(|same| same.id());
        successors.extend(same.or_else(|| by_name.get(node.name()).copied()).map(|found| (node.id(), found)));
    }
    successors
}
