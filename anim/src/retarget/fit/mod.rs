//! Compares two rest poses: how each matched bone is turned against its leader, and how the sizes differ.

mod rests;
mod tree;

use std::collections::HashMap;

use glam::Quat;
use rigwork_scene::{NodeId, NodeRef, Nodes, Transform};

use self::rests::Rests;
use self::tree::MatchedTree;
use super::grounding::Grounding;
use super::humanoid::Humanoid;
use super::matching::Matching;
use super::player::Player;
use super::stance::Stance;
use super::twist::{self, Twist};
use crate::same_bits::Rotation;
use crate::simd::quaternion::least_single_turn;

pub(super) struct Fit<'a> {
    pub nodes: &'a Nodes,
    source_rest: Stance,
    pub target_rest: Stance,
    /// By target node.
    pub links: Vec<Option<Link>>,
    twists: HashMap<NodeId, Twist>,
    grounding: Option<Grounding>,
    /// The target's size over the source's.
    size_ratio: f32,
}

/// How a bone follows its leader.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub leader: NodeId,
    /// The turn that points the bone, at rest, the way that its leader points at rest.
    pub alignment: Quat,
    /// Whether it also slides and grows as its leader does.
    pub stretches: bool,
    /// The source node that the leader's sliding is measured against; `None` for the model's space.
    anchor: Option<NodeId>,
}

impl<'a> Fit<'a> {
    /// Leaves `player` facing the way that the fit expects.
    pub fn new(matching: &'a Matching, keeps_stance: bool, player: &mut Player, times: &[f32]) -> Self {
        let rests = match matching.uses_roles {
            true => Rests::by_roles(matching, keeps_stance, player, times),
            false => Rests::by_names(matching, player),
        };
        let tree = MatchedTree::new(matching, &rests.target);
        let alignments = match keeps_stance {
            true => vec![Quat::IDENTITY; matching.target.nodes.id_count()],
            false => alignments(matching, &rests, &tree),
        };

        // Link each matched bone to its leader. One that a matrix holds cannot follow.
        let mut links = vec![None; alignments.len()];
        for bone in matching.target.nodes.iter().filter(|node| node.matrix().is_none()).map(|node| node.id()) {
            links[bone.index()] = matching.leader(bone).map(|leader| Link {
                leader,
                alignment: alignments[bone.index()],
                // Between different rigs, a sliding joint is more often a quirk of the source than a motion.
                stretches: rests.humanoids.is_none() || matching.are_namesakes(leader, bone),
                // The body goes wherever unmatched bones above take it, but a limb must not come apart.
                anchor: match tree.above(bone) {
                    Some(_) if !tree.carries_body(bone) => matching.source.parent(leader),
                    above => above.and_then(|above| matching.leader(above)),
                },
            });
        }

        // Only a humanoid has twist bones, and hips and feet to be placed.
        let Rests { source: source_rest, target: target_rest, humanoids, rise } = rests;
        let nodes = &matching.target.nodes;
        let twists =
            humanoids.as_ref().map(|[_, target]| twist::find(matching, target, &target_rest)).unwrap_or_default();
        let grounding =
            humanoids.map(|humanoids| Grounding::new(matching, humanoids, [&source_rest, &target_rest], &links, rise));
        let size_ratio = match &grounding {
            Some(grounding) => grounding.size_ratio,
            None => tree.size_ratio(matching, [&source_rest, &target_rest]),
        };
        Self { nodes, source_rest, target_rest, links, twists, grounding, size_ratio }
    }

    /// Whether [`follow`](Self::follow) gives the node a motion of its own.
    pub fn moves(&self, node: NodeId) -> bool {
        self.links[node.index()].is_some() || self.twists.contains_key(&node)
    }

    /// Puts `target` in the pose of `source`.
    pub fn follow(&self, source: &Stance, target: &mut Stance) {
        target.pose(|node, above| self.local(node, source, above));
        if let Some(grounding) = &self.grounding {
            grounding.place([&self.source_rest, &self.target_rest], source, target);
        }
    }

    fn local(&self, node: &NodeRef, source: &Stance, above: &Stance) -> Transform {
        let bone = node.id();
        let mut local = self.target_rest.local(bone);

        // The bone turns from its rest in model space as its leader has, or a twist bone by its share.
        let turn = |bone: NodeId| {
            let link = self.links[bone.index()]?;
            Some(source.turn_since(&self.source_rest, link.leader).after(link.alignment))
        };
        if let Some(turn) = turn(bone).or_else(|| self.twists.get(&bone)?.turn(turn)) {
            local.rotation =
                above.rotation(node.parent()).inverse().after(turn).after(self.target_rest.rotation(bone)).unit();
        }

        // It slides as far as its leader has from where that one's anchor would carry it, and grows by the same factor.
        if let Some(link) = self.links[bone.index()].filter(|link| link.stretches) {
            let position = source.position(link.leader);
            let carried = source.carried(&self.source_rest, link.anchor, self.source_rest.position(link.leader));
            local.translation +=
                above.vector_in(node.parent(), (position - carried.unwrap_or(position)) * self.size_ratio);
            let growth = source.local(link.leader).scale / self.source_rest.local(link.leader).scale;
            local.scale *= glam::Vec3::select(growth.is_finite_mask(), growth, glam::Vec3::ONE);
        }
        local
    }
}

/// By target node, the turn that makes up for the difference between the rest poses, as of an A-pose from a T-pose.
fn alignments(matching: &Matching, rests: &Rests, tree: &MatchedTree) -> Vec<Quat> {
    // Goes on from the turn that the bone has inherited, until it points at `next` as its leader does.
    let aimed = |inherited: Quat, bone: NodeId, next: NodeId| {
        let Some((leader, next_leader)) = matching.leader(bone).zip(matching.leader(next)) else { return inherited };
        least_single_turn(inherited.turn(rests.target.span(bone, next)), rests.source.span(leader, next_leader))
            .after(inherited)
    };

    // Every humanoid rests upright on flat feet, wherever its rigger put the joints of the back. So only its limbs are
    // aimed, and the fingers on them.
    let mut of_limbs = HashMap::new();
    let humanoid: Option<&Humanoid> = rests.humanoids.as_ref().map(|[_, target]| target);
    for limb in humanoid.into_iter().flat_map(Humanoid::limbs) {
        let upper = aimed(Quat::IDENTITY, limb.upper, limb.lower);
        let lower = limb.end.map_or(upper, |end| aimed(upper, limb.lower, end));
        of_limbs.extend([(limb.upper, upper), (limb.lower, lower)]);
        of_limbs.extend(limb.end.map(|end| (end, lower)));
    }
    for foot in humanoid.into_iter().flat_map(|humanoid| &humanoid.legs).filter_map(|leg| leg.end) {
        of_limbs.insert(foot, Quat::IDENTITY);
    }
    let is_hand = |node: NodeId| humanoid.is_some_and(|humanoid| humanoid.arms.iter().any(|arm| arm.tip() == node));

    let nodes = &matching.target.nodes;

    // Any other bone inherits its parent's turn. A finger, or a creature's bone, is then aimed at its only child.
    let mut alignments = vec![Quat::IDENTITY; nodes.id_count()];
    let mut is_free = vec![humanoid.is_none(); nodes.id_count()];
    for node in nodes.parents_first() {
        let bone = node.id();
        let inherited = node.parent().map_or(Quat::IDENTITY, |parent| alignments[parent.index()]);
        is_free[bone.index()] |= node.parent().is_some_and(|parent| is_free[parent.index()] || is_hand(parent));
        alignments[bone.index()] = match (of_limbs.get(&bone), tree.below(bone)) {
            (Some(&alignment), _) => alignment,
            (None, &[next]) if is_free[bone.index()] && !tree.carries_body(bone) => aimed(inherited, bone, next),
            _ => inherited,
        };
    }
    alignments
}
