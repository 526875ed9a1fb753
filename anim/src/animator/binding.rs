//! Keeps a pose in an instance's nodes, and tells the caller's edits there from what was written.

use std::sync::Arc;

use rigwork_scene::{ModelInstance, Nodes, Transform};

use super::evaluation::{Driven, Scope};
use super::{Animator, Workspace};
use crate::animator_error::Result;
use crate::rig::{Properties, RestPose, RigData};

/// What an animator remembers of the last pose that it stored.
#[derive(Debug, Clone)]
pub(super) struct Binding {
    /// What lay under that pose. It is the rig's own until the instance is edited.
    rest: Arc<RestPose>,
    written: Driven,
}

impl Animator {
    /// Keeps the current pose in the instance's nodes, without letting time pass.
    ///
    /// # Errors
    /// The instance is of another model. Or an edit has broken a limb that has IK: all else is then posed.
    pub fn store_pose(&mut self, instance: &mut ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        Workspace::with(|workspace| {
            let solved = workspace.evaluate(self, instance, Scope::Whole);
            let rig = &*self.rig.data;
            let unbound = || Box::new(Binding { rest: Arc::clone(&rig.rest), written: Driven::default() });
            let binding = self.binding.get_or_insert_with(unbound);
            // Writing gives an instance a pose of its own, which one that plays nothing can do without.
            if workspace.driven().any() || binding.written.any() {
                write(workspace, rig, instance);
            }
            binding.remember(workspace, rig);
            let nodes = instance.nodes();
            let is_unedited = Arc::ptr_eq(&binding.rest, &rig.rest) && nodes.matrices().eq(rig.nodes.matrices());
            self.unedited_pose = if is_unedited { nodes.pose_stamp() } else { rig.nodes.pose_stamp() };
            solved
        })
    }

    /// What `joint` shows when nothing drives it. It is a joint of the rig, or a node of `nodes`, or both.
    #[inline]
    pub(super) fn rest_local(&self, joint: usize, nodes: &Nodes) -> Transform {
        let Some(standing) = nodes.transforms().get(joint) else { return self.rig.data.rest.locals[joint] };
        let written = self.binding.as_ref().and_then(|binding| Some((binding, binding.written.joints.get(joint)?)));
        written.map_or(*standing, |(binding, properties)| properties.select(&binding.rest.locals[joint], standing))
    }

    /// Writes the morph weights that show when nothing drives them, placed as in the rig.
    pub(super) fn rest_morph_weights(&self, nodes: &Nodes, out: &mut Vec<f32>) {
        out.clone_from(&self.rig.data.rest.weights);
        for (node, range) in &self.rig.data.morphs.nodes {
            let standing = nodes.get(*node).map_or(&[][..], |node| node.morph_weights());
            for (weight, &standing) in range.clone().zip(standing) {
                let written = self.binding.as_ref().filter(|binding| binding.written.weights[weight]);
                out[weight] = written.map_or(standing, |binding| binding.rest.weights[weight]);
            }
        }
    }
}

impl Binding {
    fn remember(&mut self, workspace: &Workspace, rig: &RigData) {
        let (locals, weights) = (&workspace.rest().locals[..rig.rest.locals.len()], &workspace.rest().weights);
        if locals != self.rest.locals || *weights != self.rest.weights {
            let rest = Arc::make_mut(&mut self.rest);
            rest.locals.copy_from_slice(locals);
            rest.weights.copy_from_slice(weights);
        }
        self.written.joints.clone_from(&workspace.driven().joints);
        self.written.weights.clone_from(&workspace.driven().weights);
    }
}

fn write(workspace: &Workspace, rig: &RigData, instance: &mut ModelInstance) {
    let mut nodes = instance.nodes_mut();
    let transforms = nodes.transforms_mut();
    transforms.copy_from_slice(&workspace.locals()[..transforms.len()]);
    for (node, range) in &rig.morphs.nodes {
        let standing = nodes.node_morph_weights_mut(*node).unwrap_or_default();
        standing.iter_mut().zip(&workspace.weights()[range.clone()]).for_each(|(standing, posed)| *standing = *posed);
    }
}

impl Driven {
    fn any(&self) -> bool {
        self.joints.iter().any(|&properties| properties != Properties::NONE) || self.weights.contains(&true)
    }
}
