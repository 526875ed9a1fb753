//! Takes animators through the stages. Every pose comes from here, whether it is drawn, stored or asked about.
//!
//! [`pose_block`] is the pipeline from end to end. For each character, `plan` works out how little of the pose will do.
//! The [stages](super::staging) then take the whole block in turn, which keeps each one's code in the CPU's cache.

use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};
use smallvec::SmallVec;

use super::Animator;
use crate::Goal;
use crate::pose::{Extent, Property, Selection, SkeletonData, Tree};
use crate::rig::Binding;
use crate::simd::TILE;
use crate::stages::{Block, Scope};

/// How much of a pose is needed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Whole,
    BeforeSprings,
    /// What is drawn, with clips sampled only for the joints at the first so many places.
    Drawn {
        places: usize,
    },
    /// All that is drawn, and the joints at the first so many places.
    DrawnAnd {
        places: usize,
    },
    Bone(NodeId),
    BoneBeforeGoals(NodeId),
    /// The bones of the foot placement.
    FeetBeforeGoals,
    MorphWeights,
}

impl Wanted {
    #[inline]
    pub(super) fn is_before_goals(self) -> bool {
        matches!(self, Self::BoneBeforeGoals(_) | Self::FeetBeforeGoals)
    }
}

/// One character of a block.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub animator: &'a Animator,
    pub binding: &'a Binding,
    pub placement: &'a Mat3x4,
    pub wanted: Wanted,
}

impl<'a> Subject<'a> {
    #[inline(always)]
    pub fn new(animator: &'a Animator, binding: &'a Binding, placement: &'a Mat3x4, wanted: Wanted) -> Self {
        Self { animator, binding, placement, wanted }
    }
}

/// A character that uses more than the clips of its base layer.
struct Lane<'a> {
    index: usize,
    animator: &'a Animator,
    wanted: Wanted,
    scope: Scope,
    /// How many places its goals may turn. `None` if it has none.
    turned: Option<u32>,
}

/// Fills `block` with the finished local poses of characters that share a body, at most one for each lane.
pub(crate) fn pose_block<'a>(block: &mut Block, subjects: impl Iterator<Item = Subject<'a>>) {
    // The first character begins the block. Peeking at it would keep `subjects` from being inlined.
    let mut body = None;
    let mut lanes = SmallVec::<[Lane; TILE]>::new();
    for (index, Subject { animator, binding, placement, wanted }) in subjects.enumerate() {
        let (skeleton, tree) = *body.get_or_insert_with(|| {
            let skeleton = &*animator.rig.skeleton().data;
            block.begin(animator.rig.path(), skeleton, &binding.body.tree);
            (skeleton, &binding.body.tree)
        });
        let goals = block.next_goals();
        let mut scope = animator.plan(binding, wanted, goals);

        // A goal reads the whole chain above its bone, even where that is not wanted for itself.
        let mut turned = None;
        if !goals.is_empty() {
            let chains = goals.iter().fold(NO_JOINTS, |chains, goal| with_chain(chains, tree, goal.joint()));
            scope = scope | chains;
            turned = Some(chains.limit[Property::Rotation]);
        }

        animator.stage_base(&mut block.add(skeleton, scope), binding);
        if animator.addons.is_some() {
            block.place_goals(placement);
            lanes.push(Lane { index, animator, wanted, scope, turned });
        }
    }

    let Some((skeleton, tree)) = body else { return };
    if lanes.is_empty() {
        return;
    }
    stage_up_to_goals(block, skeleton, &lanes);
    finish(block, skeleton, tree, &lanes);
}

/// Everyone's first layer, then everyone's second, and so on, and then the adjustments.
fn stage_up_to_goals(block: &mut Block, skeleton: &SkeletonData, lanes: &[Lane]) {
    for index in 0..lanes.iter().map(|lane| lane.animator.upper_layers().len()).max().unwrap_or(0) {
        for lane in lanes {
            if let Some(layer) = lane.animator.upper_layers().get(index).filter(|layer| layer.counts()) {
                lane.animator.stage_layer(&mut block.restage(lane.index, skeleton, lane.scope), layer);
            }
        }
    }
    for lane in lanes {
        lane.animator.stage_adjustments(&mut block.restage(lane.index, skeleton, lane.scope), lane.wanted);
    }
}

/// Solves the goals across the lanes. A character without any has its last stages first, which spares transposing back.
fn finish(block: &mut Block, skeleton: &SkeletonData, tree: &Tree, lanes: &[Lane]) {
    let has_last_stages = |lane: &Lane| lane.animator.has_stages_after_goals() && !lane.wanted.is_before_goals();
    for lane in lanes {
        let mut staging = block.restage(lane.index, skeleton, lane.scope);
        match lane.turned {
            Some(places) => staging.get_ready_to_turn(places),
            None if has_last_stages(lane) => lane.animator.stage_after_goals(&mut staging, lane.wanted),
            None => {}
        }
    }
    block.solve_goals(skeleton, tree);
    for lane in lanes.iter().filter(|lane| lane.turned.is_some() && has_last_stages(lane)) {
        lane.animator.stage_after_goals(&mut block.restage(lane.index, skeleton, lane.scope), lane.wanted);
    }
}

impl Animator {
    /// Lists the goals that bear on what is wanted, in order, and gives the joints that are wanted.
    #[inline(always)]
    fn plan(&self, binding: &Binding, wanted: Wanted, goals: &mut Vec<Goal>) -> Scope {
        let skeleton = &*self.rig.skeleton().data;
        let tree = &binding.body.tree;
        let is_active = |goal: &Goal| goal.counts() && (binding.body.is_whole || goal.fits(tree));
        let scope = match wanted {
            Wanted::MorphWeights => return Scope::first(0, skeleton.weight_count),
            Wanted::BoneBeforeGoals(bone) => return with_chain(NO_JOINTS, tree, bone.index()),
            Wanted::FeetBeforeGoals => {
                let feet = self.feet().into_iter().flat_map(|feet| feet.bones());
                return feet.fold(NO_JOINTS, |scope, foot| with_chain(scope, tree, foot));
            }
            Wanted::Bone(bone) => {
                // A goal matters if it turns an ancestor of the bone, or of the tip of a later goal that matters. Any
                // limit may hold back a chain.
                for goal in self.goals().iter().rev().filter(|goal| is_active(goal)) {
                    let is_turned = |joint: usize| tree.carries(goal.top_joint(), joint);
                    if goal.is_limit() || is_turned(bone.index()) || goals.iter().any(|later| is_turned(later.joint()))
                    {
                        goals.push(*goal);
                    }
                }
                goals.reverse();
                return with_chain(NO_JOINTS, tree, bone.index());
            }
            Wanted::Drawn { places } => {
                Scope::first(places.max(self.rig.data.least_places).min(tree.drawn_places), skeleton.weight_count)
            }
            Wanted::DrawnAnd { places } => Scope::first(places.max(tree.drawn_places), skeleton.weight_count),
            Wanted::Whole | Wanted::BeforeSprings => Scope::whole(skeleton),
        };
        if !self.goals().is_empty() {
            goals.extend_from_slice(self.goals());
            if !self.goals().iter().all(is_active) {
                goals.retain(is_active);
            }
        }
        scope
    }

    /// The transform in force for a bone of the first character of a normalised block.
    pub(super) fn posed_local(&self, block: &Block, binding: &Binding, bone: NodeId, nodes: &Nodes) -> Transform {
        if let Some(step) = binding.body.tree.step(bone.index()).filter(|step| step.is_posed()) {
            return block.local(0, step.place(), &self.rig.skeleton().data);
        }
        let Ok(node) = nodes.get(bone) else { return Transform::IDENTITY };
        node.matrix().map_or(node.transform(), |matrix| Transform::from_matrix_lossy(&matrix))
    }
}

const NO_JOINTS: Scope = Scope { limit: Extent::NOTHING, selection: Selection::NONE };

/// `scope`, grown to hold a joint and its ancestors.
#[inline]
fn with_chain(scope: Scope, tree: &Tree, joint: usize) -> Scope {
    let Some(step) = tree.step(joint) else { return scope };
    scope | Scope { limit: Extent::new(step.chain_places as usize, 0), selection: step.chain }
}
