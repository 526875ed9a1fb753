//! Takes animators through the stages. Every pose comes from here, whether it is drawn, stored or asked about.
//!
//! [`pose_block`] is the pipeline from end to end. For each character, `plan` works out how little of the pose will do.
//! Its clips are then [listed](super::staging), and each stage takes the whole block in turn, which keeps its code in the
//! CPU's cache.

use arrayvec::ArrayVec;
use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};

use super::Animator;
use super::staging::own_time;
use crate::Goal;
use crate::pose::{Extent, Property, Selection, SkeletonData, Tree};
use crate::rig::Binding;
use crate::simd::TILE;
use crate::stages::{Block, Playlist, Scope};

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

/// A character that has stages beside its listed clips and its goals.
struct Unfinished<'a> {
    lane: usize,
    subject: Subject<'a>,
    /// How many of its layers were listed.
    listed: usize,
    has_goals: bool,
}

/// Fills `block` with the finished local poses of characters that share a body, at most one for each lane.
pub(crate) fn pose_block<'a>(block: &mut Block, subjects: impl Iterator<Item = Subject<'a>>) {
    // The first character begins the block. Peeking at it would keep `subjects` from being inlined.
    let mut body = None;
    let mut list = Playlist::default();
    let mut lent: [&[Goal]; TILE] = [&[]; TILE];
    let mut unfinished = ArrayVec::<Unfinished, TILE>::new();
    for (lane, subject) in subjects.enumerate() {
        let Subject { animator, binding, placement, wanted } = subject;
        let (skeleton, _) = *body.get_or_insert_with(|| {
            let skeleton = &*animator.rig.skeleton().data;
            block.begin(animator.rig.path(), skeleton, &binding.body.tree);
            (skeleton, &binding.body.tree)
        });

        let goals = block.next_goals();
        let Plan { scope, turned, lends_goals } = animator.plan(binding, wanted, goals);
        let has_goals = lends_goals || !goals.is_empty();
        if lends_goals {
            lent[lane] = animator.goals();
        }
        block.add(skeleton, scope);
        if has_goals {
            block.place_goals(placement, turned);
        }
        let listed = animator.list_clips(&mut list, lane, binding);
        if listed < animator.layer_count() || animator.has_further_stages() {
            unfinished.push(Unfinished { lane, subject, listed, has_goals });
        }
    }

    let Some((skeleton, tree)) = body else { return };
    block.play(&mut list, skeleton);
    finish(block, skeleton, tree, lent, &unfinished);
}

/// Solves the goals across the lanes, after and before the stages that some characters have.
fn finish(block: &mut Block, skeleton: &SkeletonData, tree: &Tree, lent: [&[Goal]; TILE], unfinished: &[Unfinished]) {
    let has_last_stages =
        |subject: &Subject| subject.animator.has_stages_after_goals() && !subject.wanted.is_before_goals();
    for &Unfinished { lane, ref subject, listed, has_goals } in unfinished {
        let Subject { animator, binding, wanted, .. } = *subject;
        let staging = &mut block.restage(lane, skeleton);
        if listed < animator.layer_count() {
            animator.stage_layers(staging, binding, listed, own_time);
        }
        animator.stage_adjustments(staging, wanted);
        // A character without goals has its last stages now, which spares transposing back.
        if !has_goals && has_last_stages(subject) {
            animator.stage_after_goals(staging, wanted);
        }
    }
    block.solve_lent_goals(skeleton, tree, lent);
    for Unfinished { lane, subject, .. } in
        unfinished.iter().filter(|own| own.has_goals && has_last_stages(&own.subject))
    {
        subject.animator.stage_after_goals(&mut block.restage(*lane, skeleton), subject.wanted);
    }
}

/// How little of a character's pose will do.
struct Plan {
    scope: Scope,
    /// How many places its goals may turn.
    turned: u32,
    /// Whether those are all that it has, and so were not listed.
    lends_goals: bool,
}

impl Plan {
    /// A goal reads the whole chain above its bone, even where that is not wanted for itself.
    #[inline]
    fn with_goals(scope: Scope, goals: &[Goal], tree: &Tree) -> Self {
        let chains = goals.iter().fold(NO_JOINTS, |chains, goal| with_chain(chains, tree, goal.joint()));
        Self { scope: scope | chains, turned: chains.limit[Property::Rotation], lends_goals: false }
    }
}

impl Animator {
    /// Also lists the goals that bear on what is wanted, in order.
    #[inline(always)]
    fn plan(&self, binding: &Binding, wanted: Wanted, goals: &mut Vec<Goal>) -> Plan {
        let skeleton = &*self.rig.skeleton().data;
        let drawn_places = binding.body.tree.drawn_places;
        let places = match wanted {
            Wanted::Drawn { places } => places.max(self.rig.data.least_places).min(drawn_places),
            Wanted::DrawnAnd { places } => places.max(drawn_places),
            Wanted::Whole | Wanted::BeforeSprings => skeleton.by_place.len(),
            _ => return self.plan_part(binding, wanted, goals),
        };
        if self.goals().is_empty() {
            return Plan { scope: Scope::first(places, skeleton.weight_count), turned: 0, lends_goals: false };
        }

        let has_rig_joints = binding.body.is_whole && !binding.has_own_body;
        if let Some(turned) = self.steady().and_then(|steady| steady.goal_places).filter(|_| has_rig_joints) {
            return Plan {
                scope: Scope::first(places.max(turned as usize), skeleton.weight_count),
                turned,
                lends_goals: true,
            };
        }
        goals.extend(self.active_goals(binding));
        Plan::with_goals(Scope::first(places, skeleton.weight_count), goals, &binding.body.tree)
    }

    /// For a few bones, or the morph weights.
    #[inline(never)]
    fn plan_part(&self, binding: &Binding, wanted: Wanted, goals: &mut Vec<Goal>) -> Plan {
        let tree = &binding.body.tree;
        let scope = match wanted {
            Wanted::BoneBeforeGoals(bone) => with_chain(NO_JOINTS, tree, bone.index()),
            Wanted::FeetBeforeGoals => {
                let feet = self.feet().into_iter().flat_map(|feet| feet.bones());
                feet.fold(NO_JOINTS, |scope, foot| with_chain(scope, tree, foot))
            }
            Wanted::Bone(bone) => {
                // A goal matters if it turns an ancestor of the bone, or of the tip of a later goal that matters. Any
                // limit may hold back a chain.
                for goal in self.active_goals(binding).rev() {
                    let is_turned = |joint: usize| tree.carries(goal.top_joint(), joint);
                    if goal.is_limit() || is_turned(bone.index()) || goals.iter().any(|later| is_turned(later.joint()))
                    {
                        goals.push(*goal);
                    }
                }
                goals.reverse();
                with_chain(NO_JOINTS, tree, bone.index())
            }
            _ => Scope::first(0, self.rig.skeleton().data.weight_count),
        };
        Plan::with_goals(scope, goals, tree)
    }

    #[inline(always)]
    fn active_goals(&self, binding: &Binding) -> impl DoubleEndedIterator<Item = &Goal> {
        self.goals().iter().filter(|goal| goal.counts() && (binding.body.is_whole || goal.fits(&binding.body.tree)))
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
