//! Compares two rest poses: how each matched bone is turned against its counterpart, and how the sizes differ.

use glam::{Quat, Vec3};
use rigwork_scene::{NodeId, NodeRef, Nodes, Transform};

use super::Retarget;
use crate::rig::lineage;
use crate::simd::quaternion::least_turn;

pub(super) struct Fit {
    /// By target node.
    pub links: Vec<Option<Link>>,
    /// The target's size over the source's.
    pub size_ratio: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub leader: NodeId,
    /// The bone's model-space rotation is its leader's times this.
    pub offset: Quat,
    /// The source node that the leader's travel is measured against; `None` for the model's space.
    pub anchor: Option<NodeId>,
}

/// The target's matched bones, as a tree of their own. Both lists are by target node.
struct MatchedTree {
    above: Vec<Option<NodeId>>,
    below: Vec<Vec<NodeId>>,
    /// The bone from which most of the body branches. One on the ground is a root with controls, and comes last.
    hips: Option<NodeId>,
}

impl MatchedTree {
    fn new(Retarget { target, leaders, .. }: &Retarget) -> Self {
        let (mut above, mut below) = (vec![None; leaders.len()], vec![Vec::new(); leaders.len()]);
        let counts = |node: NodeId| leaders[node.index()].is_some() && target.is_bone[node.index()];
        for node in target.nodes.parents_first() {
            let nearest = node.parent().and_then(|parent| counts(parent).then_some(parent).or(above[parent.index()]));
            above[node.id().index()] = nearest;
            if let Some(nearest) = nearest.filter(|_| counts(node.id())) {
                below[nearest.index()].push(node.id());
            }
        }
        // A branch that ends at once is a helper, such as a control or a socket, and not a limb.
        let limbs = |bone: &NodeId| below[bone.index()].iter().filter(|next| !below[next.index()].is_empty()).count();
        let order: Vec<_> = target.nodes.parents_first().map(|node| node.id()).filter(|&node| counts(node)).collect();
        let mut sizes = vec![0_usize; leaders.len()];
        for bone in order.iter().rev() {
            sizes[bone.index()] = 1 + below[bone.index()].iter().map(|next| sizes[next.index()]).sum::<usize>();
        }
        let height = |bone: &NodeId| target.nodes.globals()[bone.index()].translation().y;
        let ground = order.iter().map(height).fold(0.0, f32::max) * 0.05;
        let forks = order.into_iter().filter(|bone| limbs(bone) > 1);
        let hips = forks.max_by_key(|bone| (height(bone) > ground, sizes[bone.index()]));
        Self { above, below, hips }
    }
}

impl Fit {
    pub fn new(retarget: &Retarget) -> Self {
        let Retarget { source, target, leaders, .. } = retarget;
        let tree = MatchedTree::new(retarget);
        let mut carries_body = vec![false; leaders.len()];
        tree.hips
            .iter()
            .flat_map(|&hips| lineage(&target.nodes, hips))
            .for_each(|bone| carries_body[bone.index()] = true);
        let [source_rotations, target_rotations] = [source, target].map(|side| rest_rotations(&side.nodes));

        let (mut links, mut alignments) = (vec![None; leaders.len()], vec![Quat::IDENTITY; leaders.len()]);
        for node in target.nodes.parents_first() {
            let index = node.id().index();
            let mut alignment = node.parent().map_or(Quat::IDENTITY, |parent| alignments[parent.index()]);
            if let [next] = tree.below[index][..]
                && retarget.aligns_rest_poses
                && !carries_body[index]
            {
                let [wanted, own] = spans(retarget, node.id(), next);
                alignment = Quat::from_array(least_turn((alignment * own).into(), wanted.into())) * alignment;
            }
            alignments[index] = alignment;
            links[index] = leaders[index].map(|leader| Link {
                leader,
                offset: source_rotations[leader.index()].inverse() * alignment * target_rotations[index],
                // The body goes wherever unmatched bones above take it, but a limb must not come apart.
                anchor: match tree.above[index] {
                    Some(_) if !carries_body[index] => source.nodes.get(leader).ok().and_then(|node| node.parent()),
                    above => above.and_then(|above| leaders[above.index()]),
                },
            });
        }
        Self { links, size_ratio: size_ratio(retarget, &tree) }
    }
}

/// Where a matched bone's leader and the bone itself rest, in model space.
fn positions(Retarget { source, target, leaders, .. }: &Retarget, bone: NodeId) -> [Vec3; 2] {
    let leader = leaders[bone.index()].map(|leader| source.nodes.globals()[leader.index()]).unwrap_or_default();
    [leader.translation(), target.nodes.globals()[bone.index()].translation()]
}

/// The way from one matched bone to another, in the source and in the target.
fn spans(retarget: &Retarget, from: NodeId, to: NodeId) -> [Vec3; 2] {
    let (from, to) = (positions(retarget, from), positions(retarget, to));
    [0, 1].map(|side| to[side] - from[side])
}

/// By the hips' heights, which keeps feet from sliding; failing that, by the bones' lengths.
fn size_ratio(retarget: &Retarget, tree: &MatchedTree) -> f32 {
    let mut lengths = [0.0; 2];
    for (from, below) in tree.below.iter().enumerate() {
        for &to in below {
            let [source, target] = spans(retarget, NodeId::new(from), to).map(Vec3::length);
            lengths = [lengths[0] + source, lengths[1] + target];
        }
    }
    let heights = tree.hips.map(|hips| positions(retarget, hips).map(|position| position.y));
    let standing = heights.filter(|heights| (0..2).all(|side| heights[side] > lengths[side] * 0.005));
    let [source, target] = standing.unwrap_or(lengths);
    Some(target / source).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
}

/// The transform in force at rest.
pub(super) fn rest_local(node: &NodeRef) -> Transform {
    node.matrix().map_or(node.transform(), |matrix| Transform::from_matrix_lossy(&matrix))
}

fn rest_rotations(nodes: &Nodes) -> Vec<Quat> {
    let mut rotations = vec![Quat::IDENTITY; nodes.id_count()];
    accumulate_rotations(nodes, |node| rest_local(node).rotation, &mut rotations);
    rotations
}

/// Writes each node's model-space rotation, given the local ones.
pub(super) fn accumulate_rotations(nodes: &Nodes, local: impl Fn(&NodeRef) -> Quat, out: &mut [Quat]) {
    for node in nodes.parents_first() {
        let above = node.parent().map_or(Quat::IDENTITY, |parent| out[parent.index()]);
        out[node.id().index()] = (above * local(&node)).normalize();
    }
}
