//! Takes animators through the stages. Every pose comes from here, whether it is drawn, stored or asked about.
//!
//! [`pose_block`] is the pipeline from end to end. For each character, `plan` works out how little of the pose will do,
//! and `stage` runs the stages before the goals. The block then solves its goals together, and the few characters that
//! have a written pose or springs go through `stage_after_goals`.

use std::iter::once;

use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};
use smallvec::SmallVec;

use super::Animator;
use crate::playback::{Mixer, Voice};
use crate::pose::{Extent, Planes, Property, Selection, Tree};
use crate::rig::Binding;
use crate::simd::TILE;
use crate::stages::{Block, LayerShare, Scope, Staging};
use crate::{Goal, LayerBlend, Sample};

/// A layer that blends more clips than this at once takes memory from the heap.
pub(super) const INLINE_SAMPLES: usize = 16;

type Samples<'a> = SmallVec<[Sample<'a>; INLINE_SAMPLES]>;

/// How much of a pose is needed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Whole,
    BeforeSprings,
    /// What is drawn, with clips sampled only for the joints at the first so many places.
    Drawn {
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
    fn is_before_goals(self) -> bool {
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
    /// Its pose before its goals, if that is [known already](Animator::stage_ahead).
    pub staged: Option<&'a Planes>,
}

impl<'a> Subject<'a> {
    #[inline(always)]
    pub fn new(animator: &'a Animator, binding: &'a Binding, placement: &'a Mat3x4, wanted: Wanted) -> Self {
        Self { animator, binding, placement, wanted, staged: None }
    }
}

/// Fills `block` with the finished local poses of characters that share a body, at most one for each lane.
pub(crate) fn pose_block<'a>(block: &mut Block, subjects: impl Iterator<Item = Subject<'a>>) {
    // The first character begins the block. Peeking at it would keep `subjects` from being inlined.
    let mut body = None;

    // Stage each character alone. One without goals can go straight on to the stages that follow them.
    let mut unfinished = SmallVec::<[_; TILE]>::new();
    for (lane, Subject { animator, binding, placement, wanted, staged }) in subjects.enumerate() {
        let (skeleton, tree) = *body.get_or_insert_with(|| {
            let skeleton = &*animator.rig.skeleton().data;
            block.begin(animator.rig.path(), skeleton, &binding.body.tree);
            (skeleton, &binding.body.tree)
        });
        let goals = block.next_goals();
        let scope = animator.plan(binding, wanted, goals);

        // A goal reads the whole chain above its bone, even where that is not wanted for itself.
        let has_goals = !goals.is_empty();
        let chains = goals.iter().fold(NO_JOINTS, |chains, goal| with_chain(chains, tree, goal.joint()));
        let scope = if has_goals { scope | chains } else { scope };
        let mut staging = block.add(skeleton, scope);
        match staged {
            Some(staged) => staging.start_from(staged, staged.extent.min(scope.limit)),
            None => animator.stage(&mut staging, binding, wanted),
        }
        if animator.has_stages_after_goals() && !wanted.is_before_goals() {
            match has_goals {
                true => unfinished.push((lane, scope, animator, wanted)),
                false => animator.stage_after_goals(&mut staging, wanted),
            }
        }
        if has_goals {
            staging.get_ready_to_turn(chains.limit[Property::Rotation]);
            block.place_goals(placement);
        }
    }

    // Solve the goals across the lanes, and finish those that had to wait for that.
    let Some((skeleton, tree)) = body else { return };
    block.solve_goals(skeleton, tree);
    for &(lane, scope, animator, wanted) in &unfinished {
        animator.stage_after_goals(&mut block.restage(lane, skeleton, scope), wanted);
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
                    let turned = tree.branch(goal.top_joint());
                    let is_turned = |joint: usize| tree.step_index(joint).is_some_and(|step| turned.contains(&step));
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

    /// Runs the stages before the goals into `pose`, for all that is drawn and for `bone`. Gives how many places that is.
    pub(crate) fn stage_ahead(&self, block: &mut Block, binding: &Binding, bone: NodeId, pose: &mut Planes) -> usize {
        let skeleton = &*self.rig.skeleton().data;
        let tree = &binding.body.tree;
        let steps = self.goals().iter().map(Goal::joint).chain([bone.index()]).filter_map(|joint| tree.step(joint));
        let places = steps.fold(tree.drawn_places, |most, step| most.max(step.chain_places as usize));
        block.begin(self.rig.path(), skeleton, tree);
        pose.extent = Extent::NOTHING;
        let mut staging = block.stage_apart(skeleton, Scope::first(places, skeleton.weight_count), pose);
        self.stage(&mut staging, binding, Wanted::Drawn { places });
        places
    }

    /// The stages before the goals.
    #[inline(always)]
    fn stage(&self, staging: &mut Staging, binding: &Binding, wanted: Wanted) {
        // Most of a crowd plays one clip, which needs no list of samples and no balancing.
        match self.lone_clip().filter(|_| binding.rest.is_none()) {
            Some((clip, time)) => staging.blend(once(Sample::new(&self.rig.data.clips[clip].prepared, time, 1.0))),
            None => self.stage_mix(staging, binding, wanted),
        }
    }

    #[inline(never)]
    fn stage_mix(&self, staging: &mut Staging, binding: &Binding, wanted: Wanted) {
        self.stage_clips(staging, binding, |voice| voice.clock.time);
        let Some(addons) = &self.addons else { return };
        if let Some(inertia) = addons.fading_inertia() {
            inertia.stage(staging, 0.0);
        }

        // A followed skeleton replaces the clips, and overrides and offsets go on top of both.
        for (place, local) in addons.followed.iter().flat_map(|followed| followed.locals()) {
            for property in Property::OF_JOINTS {
                staging.pull(place, property, local, 1.0);
            }
        }
        for pull in &addons.overrides {
            match pull.is_offset {
                true => staging.offset(pull.place, pull.property, &pull.value, pull.weight),
                false => staging.pull(pull.place, pull.property, &pull.value, pull.weight),
            }
        }
        if let Some(feet) = addons.feet.as_ref().filter(|_| !wanted.is_before_goals()) {
            let shift = Transform::from_translation(feet.pelvis_shift);
            staging.offset(self.rig.skeleton().place(feet.pelvis()), Property::Translation, &shift, 1.0);
        }
        self.visit_held_weights(|index, value| staging.set_morph_weight(index, value));
    }

    #[inline]
    fn has_stages_after_goals(&self) -> bool {
        self.addons.as_ref().is_some_and(|addons| addons.written.showing().is_some() || addons.swing.is_some())
    }

    /// A written pose, and then springs.
    fn stage_after_goals(&self, staging: &mut Staging, wanted: Wanted) {
        let Some(addons) = &self.addons else { return };
        if let Some(written) = addons.written.showing() {
            staging.pull_all(&written.planes, addons.written.weight.value);
        }
        if let Some(swing) = addons.swing.as_ref().filter(|_| wanted != Wanted::BeforeSprings) {
            for (place, turn) in swing.turns() {
                staging.turn(place, turn);
            }
        }
    }

    /// The clips of every layer, with each voice at the time that `time_of` gives.
    #[inline(always)]
    pub(super) fn stage_clips(&self, staging: &mut Staging, binding: &Binding, time_of: impl Fn(&Voice) -> f32 + Copy) {
        let mut samples = Samples::new();
        self.list_samples(&self.base, time_of, &mut samples);
        if binding.rest.is_none() && !self.base.is_overfull() {
            // The usual case is one blend, in which the rest pose takes the weight that the clips leave.
            let (_, left) = self.base.balance();
            if left > 0.0 {
                samples.push(Sample::new(&self.rig.data.rest_clip, 0.0, left));
            }
            staging.blend(samples.iter().copied());
        } else {
            // The first stage knows only the rig's rest pose, and weighs all joints alike.
            if let Some(rest) = &binding.rest {
                staging.start_from(&rest.planes, rest.changes);
            }
            staging.layer(LayerBlend::Override, &LayerShare { samples: &samples, weight: 1.0, mask: None });
        }

        for layer in self.upper_layers().iter().filter(|layer| layer.counts()) {
            samples.clear();
            self.list_samples(&layer.mixer, time_of, &mut samples);
            staging.layer(
                layer.blend,
                &LayerShare { samples: &samples, weight: layer.weight.value, mask: layer.mask.as_ref() },
            );
        }
    }

    #[inline(always)]
    fn list_samples<'a>(&'a self, mixer: &Mixer, time_of: impl Fn(&Voice) -> f32, samples: &mut Samples<'a>) {
        let clips = &self.rig.data.clips[..];
        let paths = self.root_track().map_or(&[][..], |root| &root.paths);
        mixer.visit_clips_at(
            self.library(),
            time_of,
            #[inline(always)]
            |clip, time, weight| {
                samples.push(Sample { root: paths.get(clip), ..Sample::new(&clips[clip].prepared, time, weight) });
            },
        );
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
