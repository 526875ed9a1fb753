//! Chains checked against a rig, and put in the order in which they are swung.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rigwork_scene::{Avatar, NodeId};

use super::chain::Tail;
use super::{Collider, Spring, SpringChain};
use crate::animator_error::{Result, finite_vector, not_negative, require};
use crate::rig::lineage;
use crate::saved::{Saved, fingerprint, put_list};
use crate::{AnimatorError, Rig, Skeleton};

/// The length of a leaf's tail in VRM 0.x, in metres.
const LEAF_TAIL: f32 = 0.07;
/// Faster than a car in town, and slower than a jump of one metre at 60 frames a second.
const TELEPORT_SPEED: f32 = 40.0;

/// [`SpringChain`]s that have been checked against a [`Rig`], for [`Animator::set_springs`](crate::Animator::set_springs).
///
/// It is read-only, and clones share it.
#[derive(Clone)]
pub struct Springs {
    pub(super) plan: Arc<SpringPlan>,
}

#[derive(Clone)]
pub(super) struct SpringPlan {
    pub skeleton: Skeleton,
    /// Each after any that it hangs from.
    pub chains: Vec<Chain>,
    pub joints: Vec<SpringJoint>,
    pub teleport_speed: f32,
}

#[derive(Clone)]
pub(super) struct Chain {
    /// Never empty.
    pub joints: Range<usize>,
    /// The index of the nearest joint above it that swings.
    pub hangs_from: Option<usize>,
    pub center: Option<NodeId>,
    pub colliders: Vec<Collider>,
}

#[derive(Clone)]
pub(super) struct SpringJoint {
    pub bone: usize,
    pub place: usize,
    /// What it points at: a bone, and a point of that bone's space.
    pub tail: (usize, Vec3),
    pub spring: Spring,
}

impl Springs {
    /// Checks `chains`. One may hang from another, as strands do from a ponytail.
    ///
    /// # Errors
    /// A chain has no bone, one that is not below the one before or that another chain has, or a number that is out of range.
    pub fn new(rig: &Rig, chains: &[SpringChain]) -> Result<Self> {
        let mut has_spring = vec![false; rig.skeleton().joint_count()];
        for (index, chain) in chains.iter().enumerate() {
            check(rig, chain, &mut has_spring).map_err(|error| error.within(format_args!("spring chain {index}")))?;
        }

        // Depth first, a chain comes after any that it hangs from.
        let mut in_order: Vec<_> = chains.iter().collect();
        in_order.sort_by_key(|chain| rig.skeleton().data.tree.step_index(chain.joints[0].0.index()));

        let mut plan = SpringPlan {
            skeleton: rig.skeleton().clone(),
            chains: Vec::new(),
            joints: Vec::new(),
            teleport_speed: TELEPORT_SPEED,
        };

        // By bone, its index in the plan. Each bone points at the next of its chain, and the last at the chain's tail.
        let mut indices = vec![None; has_spring.len()];
        for chain in in_order {
            plan.chains.push(Chain {
                joints: plan.joints.len()..plan.joints.len() + chain.joints.len(),
                hangs_from: lineage(rig.nodes(), chain.joints[0].0).find_map(|above| indices[above.index()]),
                center: chain.center,
                colliders: chain.colliders.clone(),
            });
            for (index, &(bone, spring)) in chain.joints.iter().enumerate() {
                let tail = match chain.joints.get(index + 1).map(|&(next, _)| Tail::Bone(next)).or(chain.tail) {
                    Some(Tail::Bone(below)) => (below.index(), Vec3::ZERO),
                    Some(Tail::Point(point)) => (bone.index(), point),
                    None => (bone.index(), leaf_tail(rig, bone)),
                };
                indices[bone.index()] = Some(plan.joints.len());
                plan.joints.push(SpringJoint {
                    bone: bone.index(),
                    place: rig.skeleton().place(bone.index()),
                    tail,
                    spring,
                });
            }
        }
        Ok(Self { plan: Arc::new(plan) })
    }

    /// The springs of a VRM model, whose [`avatar`](rigwork_scene::Model::avatar) this is. A chain is cut short at a
    /// bone that an earlier chain has, or that is not under the one before.
    ///
    /// # Errors
    /// `rig` is of another model.
    pub fn of_avatar(rig: &Rig, avatar: &Avatar) -> Result<Self> {
        let tree = &rig.skeleton().data.tree;
        let mut is_taken = vec![false; rig.skeleton().joint_count()];
        let mut chains = Vec::new();
        for described in avatar.springs() {
            let mut chain = SpringChain { center: described.center, ..SpringChain::new([]) };
            let is_below = |chain: &SpringChain, bone: NodeId| {
                chain.joints.last().is_none_or(|&(above, _)| above != bone && tree.carries(above.index(), bone.index()))
            };
            let mut tail = described.tail;
            for joint in &described.joints {
                if !is_below(&chain, joint.node)
                    || std::mem::replace(&mut is_taken[rig.bone(joint.node)?.index()], true)
                {
                    tail = Some(joint.node);
                    break;
                }
                let spring = Spring {
                    stiffness: joint.stiffness,
                    drag: joint.drag,
                    gravity: joint.gravity,
                    radius: joint.radius,
                };
                chain.joints.push((joint.node, spring));
            }
            chain.tail = tail.filter(|&bone| is_below(&chain, bone)).map(Tail::Bone);
            let colliders = described.colliders.iter().filter_map(|&index| avatar.colliders().get(index));
            chain.colliders.extend(colliders.map(|own| Collider::capsule(own.node, own.ends, own.radius)));
            chains.extend((!chain.joints.is_empty()).then_some(chain));
        }
        Self::new(rig, &chains)
    }

    /// Takes a chain whose top moves faster than `speed` to have been teleported, and brings it along as it hangs. The
    /// default is 40 of the model's units a second.
    ///
    /// # Errors
    /// The speed is negative or not finite.
    pub fn with_teleport_speed(mut self, speed: f32) -> Result<Self> {
        Arc::make_mut(&mut self.plan).teleport_speed = not_negative("a teleport's speed", speed)?;
        Ok(self)
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.plan.skeleton
    }

    /// The bones that swing, with their places.
    pub(crate) fn joints(&self) -> impl Iterator<Item = (usize, usize)> {
        self.plan.joints.iter().map(|joint| (joint.bone, joint.place))
    }

    /// Of its bones. The numbers can be tuned without losing a save.
    pub(super) fn fingerprint(&self) -> u64 {
        fingerprint(|out| {
            put_list(out, &self.plan.chains, |chain, out| (chain.joints.end, chain.center).put(out));
            put_list(out, &self.plan.joints, |joint, out| joint.bone.put(out));
        })
    }
}

fn check(rig: &Rig, chain: &SpringChain, has_spring: &mut [bool]) -> Result<()> {
    if chain.joints.is_empty() {
        return Err(AnimatorError::invalid("it has no bone"));
    }
    for &(bone, Spring { stiffness, drag, gravity, radius }) in &chain.joints {
        if std::mem::replace(&mut has_spring[rig.bone(bone)?.index()], true) {
            return Err(AnimatorError::invalid(format_args!("{bone} has a spring already")));
        }
        not_negative("a stiffness", stiffness)?;
        require("a drag", drag, (0.0..=1.0).contains(&drag), "from 0 to 1")?;
        finite_vector("gravity", gravity)?;
        not_negative("a radius", radius)?;
    }
    let mut bones: Vec<_> = chain.joints.iter().map(|&(bone, _)| bone).collect();
    match chain.tail {
        Some(Tail::Bone(bone)) => bones.push(rig.bone(bone)?),
        Some(Tail::Point(point)) => _ = finite_vector("a tail", point)?,
        None => {}
    }
    for &[above, below] in bones.array_windows() {
        if above == below || !rig.skeleton().data.tree.carries(above.index(), below.index()) {
            return Err(AnimatorError::invalid(format_args!("{below} is not under {above}")));
        }
    }
    for &Collider { bone, ends, radius } in &chain.colliders {
        rig.bone(bone)?;
        finite_vector("a collider's extent", ends[1] - ends[0])?;
        not_negative("a radius", radius)?;
    }
    chain.center.map_or(Ok(()), |center| rig.bone(center).map(drop))
}

/// In the bone's own space, a point straight on from its parent.
fn leaf_tail(rig: &Rig, bone: NodeId) -> Vec3 {
    let global = |node: NodeId| rig.nodes().globals()[node.index()];
    let above = lineage(rig.nodes(), bone).nth(1).map_or(Vec3::ZERO, |parent| global(parent).translation());
    let along = (global(bone).translation() - above).normalize_or(Vec3::NEG_Y);
    global(bone).try_inverse().map_or(Vec3::ZERO, |inverse| inverse.transform_vector(along * LEAF_TAIL))
}

impl fmt::Debug for Springs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SpringPlan { chains, joints, .. } = &*self.plan;
        f.debug_struct("Springs").field("chains", &chains.len()).field("joints", &joints.len()).finish_non_exhaustive()
    }
}
