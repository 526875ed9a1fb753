//! The general way from an animator to a pose. It serves any state and any edited instance, for all bones or a few.

mod base;
mod layer;
mod sampler;

use std::cell::RefCell;

use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Nodes, Transform};
use sampler::Sampler;

use super::{Advanced, Animator};
use crate::animator_error::Result;
use crate::ik::PosedTree;
use crate::rig::{Properties, RestPose, lineage};
use crate::{Pose, Poser, Rig};

/// How much of a pose is wanted. Morph weights are always worked out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Whole,
    /// A bone and its ancestors, without IK.
    Lineage(NodeId),
    Weights,
}

/// What a pose holds that is not the rest pose, by the rig's joints and morph weights.
#[derive(Debug, Clone, Default)]
pub(super) struct Driven {
    pub joints: Vec<Properties>,
    pub weights: Vec<bool>,
}

/// Scratch memory, and the last pose worked out in it. Transforms are indexed by node id, and valid only in its scope.
#[derive(Default)]
pub(crate) struct Workspace {
    sampler: Sampler,
    /// The rig's joints that are in scope.
    joints: Vec<usize>,
    rest: RestPose,
    locals: Vec<Transform>,
    weights: Vec<f32>,
    driven: Driven,
    /// The pose under the layer that is being applied.
    below: RestPose,
    globals: Vec<Mat3x4>,
    pinned: Vec<bool>,
}

thread_local! {
    /// One for each thread rather than each animator, which keeps animators small and the memory in the cache.
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Workspace {
    /// Lends this thread's workspace. `work` must not ask for it again.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        WORKSPACE.with_borrow_mut(work)
    }

    /// A poser on the path that `rig` asks for, and a spare pose of its skeleton.
    pub fn tools(&mut self, rig: &Rig) -> (&mut Poser, &mut Pose) {
        self.sampler.tools(rig)
    }

    /// Works out the pose of `animator` on an instance of its model. When IK fails, all else is still done.
    pub fn evaluate(&mut self, animator: &Animator, instance: &ModelInstance, scope: Scope) -> Result<()> {
        self.start_from_rest(animator, instance.nodes(), scope);
        self.blend_base(animator);
        let Some(advanced) = &animator.advanced else { return Ok(()) };
        for layer in advanced.layers.iter().filter(|layer| layer.counts()) {
            self.apply_layer(animator, layer);
        }
        self.apply_overrides(advanced, animator);
        let solved = if scope == Scope::Whole { self.solve_ik(advanced, instance) } else { Ok(()) };
        self.apply_external_pose(advanced);
        solved
    }

    fn start_from_rest(&mut self, animator: &Animator, nodes: &Nodes, scope: Scope) {
        let joint_count = animator.rig.skeleton().joint_count();
        let id_count = joint_count.max(nodes.id_count());
        self.joints.clear();
        self.joints.reserve(id_count);
        match scope {
            Scope::Whole => self.joints.extend(0..id_count),
            Scope::Lineage(bone) => self.joints.extend(lineage(nodes, bone).map(NodeId::index)),
            Scope::Weights => {}
        }
        for transforms in [&mut self.rest.locals, &mut self.locals, &mut self.below.locals] {
            transforms.resize(id_count, Transform::IDENTITY);
        }
        for &joint in &self.joints {
            self.rest.locals[joint] = animator.rest_local(joint, nodes);
            self.locals[joint] = self.rest.locals[joint];
        }
        self.joints.retain(|&joint| joint < joint_count);
        animator.rest_morph_weights(nodes, &mut self.rest.weights);
        self.weights.clone_from(&self.rest.weights);
        self.below.weights.clone_from(&self.rest.weights);
        refill(&mut self.driven.joints, joint_count, Properties::NONE);
        refill(&mut self.driven.weights, self.weights.len(), false);
        self.sampler.prepare(&animator.rig, scope == Scope::Whole);
    }

    fn apply_overrides(&mut self, advanced: &Advanced, animator: &Animator) {
        for pull in &advanced.overrides {
            let local = &mut self.locals[pull.joint];
            *local = pull.property.select(&mix(local, &pull.value, pull.weight), local);
            self.driven.joints[pull.joint] |= pull.property;
        }
        for (weight, value) in animator.held_weights() {
            (self.weights[weight], self.driven.weights[weight]) = (value, true);
        }
    }

    fn solve_ik(&mut self, advanced: &Advanced, instance: &ModelInstance) -> Result<()> {
        let mut tree = PosedTree { nodes: instance.nodes(), locals: &mut self.locals };
        let mut outcome = Ok(());
        for constraint in &advanced.constraints {
            outcome = outcome.and(constraint.solve(&mut tree, instance.placement()));
            for bone in constraint.turned_bones() {
                self.driven.joints[bone.index()] |= Properties::ROTATION;
            }
        }
        outcome
    }

    fn apply_external_pose(&mut self, Advanced { external, .. }: &Advanced) {
        if external.weight.value > 0.0 {
            for &joint in &self.joints {
                self.locals[joint] = mix(&self.locals[joint], &external.locals[joint], external.weight.value);
            }
            self.driven.joints.fill(Properties::ALL);
        }
    }

    pub(super) fn rest(&self) -> &RestPose {
        &self.rest
    }

    pub(super) fn driven(&self) -> &Driven {
        &self.driven
    }

    pub(super) fn locals(&self) -> &[Transform] {
        &self.locals
    }

    /// The morph weights, placed as in the rig.
    pub(super) fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub(super) fn tree<'a>(&'a mut self, nodes: &'a Nodes) -> PosedTree<'a> {
        PosedTree { nodes, locals: &mut self.locals }
    }

    /// Changes a whole pose so that `bones` have these world matrices, and returns it.
    pub(super) fn pin_in_world(&mut self, bones: &[(NodeId, Mat3x4)], instance: &ModelInstance) -> &[Transform] {
        self.globals.resize(self.locals.len(), Mat3x4::IDENTITY);
        refill(&mut self.pinned, self.locals.len(), false);
        for &(bone, world) in bones {
            (self.globals[bone.index()], self.pinned[bone.index()]) = (world, true);
        }
        for node in instance.nodes().parents_first() {
            let joint = node.id().index();
            let above = node.parent().map_or(*instance.placement(), |parent| self.globals[parent.index()]);
            if let Some(inverse) = self.pinned[joint].then(|| above.try_inverse()).flatten() {
                self.locals[joint] = Transform::from_matrix_lossy(&(inverse * self.globals[joint]));
            }
            self.globals[joint] = above * node.matrix().unwrap_or_else(|| self.locals[joint].into());
        }
        &self.locals
    }

    /// Writes the pose of `animator` as the layout of `instance` has it. The outputs are never read.
    pub fn write_pose(
        &mut self,
        animator: &Animator,
        instance: &ModelInstance,
        palette: &mut [Mat3x4],
        weights: &mut [f32],
    ) {
        // A limb whose IK is broken is drawn without it, and the next update says so.
        let _ = self.evaluate(animator, instance, Scope::Whole);
        let (rig, nodes) = (&animator.rig, instance.nodes());
        self.globals.resize(self.locals.len(), Mat3x4::IDENTITY);
        for node in nodes.parents_first() {
            let local = node.matrix().unwrap_or_else(|| self.locals[node.id().index()].into());
            self.globals[node.id().index()] =
                node.parent().map_or(local, |parent| self.globals[parent.index()] * local);
        }
        let slots = nodes.layout().slot_nodes().iter().zip(nodes.layout().slot_offsets());
        palette.iter_mut().zip(slots).for_each(|(out, (node, &offset))| *out = self.globals[node.index()] * offset);
        weights.copy_from_slice(nodes.morph_weights());
        for (node, range) in &rig.data.morphs.nodes {
            let placed = nodes.get(*node).map_or(0..0, |node| node.morph_weight_range());
            placed.zip(range.clone()).for_each(|(out, posed)| weights[out] = self.weights[posed]);
        }
    }
}

fn refill<T: Clone>(scratch: &mut Vec<T>, len: usize, value: T) {
    scratch.clear();
    scratch.resize(len, value);
}

/// The transform that is `fraction` of the way from one to another, turning the short way.
fn mix(from: &Transform, to: &Transform, fraction: f32) -> Transform {
    if fraction == 1.0 {
        return *to;
    }
    Transform {
        translation: from.translation.lerp(to.translation, fraction),
        rotation: from.rotation.slerp(to.rotation, fraction),
        scale: from.scale.lerp(to.scale, fraction),
    }
}
