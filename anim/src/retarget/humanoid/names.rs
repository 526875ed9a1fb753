//! A humanoid from its bones' names.
//!
//! Each limb is found from its middle, the elbow or the knee, whose names are the least ambiguous. The bones above and
//! below then follow from the hierarchy.

use rigwork_scene::{NodeId, Nodes};

use super::words::{FINGERS, Meaning, SIDES, Word, finger_role};
use super::{Humanoid, Limb, trunk};
use crate::retarget::stance::Stance;
use crate::rig::lineage;

/// Rigify marks the bones that deform. Its controls have the same words in their names.
const DEFORMING_PREFIX: &str = "DEF-";

struct Named<'a> {
    nodes: &'a Nodes,
    /// By node.
    meanings: Vec<Meaning>,
}

pub(super) fn humanoid(nodes: &Nodes, has_skin: bool, is_bone: &[bool], stance: &Stance) -> Option<Humanoid> {
    let named = Named::new(nodes, has_skin);
    let arms = [named.arm(0)?, named.arm(1)?];
    let legs = [named.leg(0)?, named.leg(1)?];
    let head = named.first(None, &[Word::Head], |_| true);
    let top = head.or_else(|| named.top_of_spine())?;
    let trunk = trunk::between(named.nodes, stance, is_bone, &named.meanings, [&arms, &legs], top)?;
    let details = (0..SIDES.len()).flat_map(|side| named.fingers(side, arms[side].lower)).collect();
    Some(Humanoid { trunk, arms, legs, details })
}

impl<'a> Named<'a> {
    fn new(nodes: &'a Nodes, has_skin: bool) -> Self {
        let is_rigify = nodes.iter().any(|node| {
            node.name().starts_with(DEFORMING_PREFIX) && Meaning::of(node.name()).word == Some(Word::LowerArm)
        });
        let mut meanings = vec![Meaning::default(); nodes.id_count()];
        for node in nodes.iter() {
            // Beside a skeleton, a mesh named "Head" is not the bone.
            let is_mesh = has_skin && !node.parts().is_empty() && node.children().is_empty();
            if !is_mesh && (!is_rigify || node.name().starts_with(DEFORMING_PREFIX)) {
                meanings[node.id().index()] = Meaning::of(node.name());
            }
        }
        Self { nodes, meanings }
    }

    fn is(&self, node: NodeId, side: Option<usize>, words: &[Word]) -> bool {
        let meaning = self.meanings[node.index()];
        meaning.side == side && meaning.word.is_some_and(|word| words.contains(&word))
    }

    /// The first, parents before children, that has one of `words` and is `wanted`.
    fn first(&self, side: Option<usize>, words: &[Word], wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        self.nodes.parents_first().map(|node| node.id()).find(|&node| self.is(node, side, words) && wanted(node))
    }

    /// The ancestors that have one of `words`, nearest first.
    fn above(&self, node: NodeId, side: usize, words: &[Word]) -> impl Iterator<Item = NodeId> {
        lineage(self.nodes, node).skip(1).filter(move |&above| self.is(above, Some(side), words))
    }

    /// The nearest descendant that is `wanted`.
    fn below(&self, node: NodeId, wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let children = |node| self.nodes.get(node).map_or(&[][..], |node| node.children());
        let mut generation = children(node).to_vec();
        while !generation.is_empty() {
            if let Some(&found) = generation.iter().find(|&&node| wanted(node)) {
                return Some(found);
            }
            generation = generation.into_iter().flat_map(children).copied().collect();
        }
        None
    }

    /// A hand or a foot hangs from its limb, except in rigs that move it by IK.
    fn end(&self, lower: NodeId, side: usize, word: Word) -> Option<NodeId> {
        let attached = self.below(lower, |node| self.is(node, Some(side), &[word]));
        attached.or_else(|| {
            self.first(Some(side), &[word], |node| self.nodes.get(node).is_ok_and(|node| node.parts().is_empty()))
        })
    }

    fn arm(&self, side: usize) -> Option<Limb> {
        let lower = self.first(Some(side), &[Word::LowerArm], |node| self.upper_arm(node, side).is_some())?;
        let upper = self.upper_arm(lower, side)?;

        // The collarbone is above the arm, except in a rig that was flattened.
        let collars = [Word::Collar, Word::Shoulder];
        let collar = self.above(upper, side, &collars).last();
        let collar = collar
            .or_else(|| self.first(Some(side), &collars, |node| lineage(self.nodes, node).all(|above| above != upper)));
        Some(Limb { collar, upper, lower, end: self.end(lower, side, Word::Hand), toes: None })
    }

    fn upper_arm(&self, lower: NodeId, side: usize) -> Option<NodeId> {
        self.above(lower, side, &[Word::UpperArm]).last().or_else(|| self.above(lower, side, &[Word::Shoulder]).next())
    }

    fn leg(&self, side: usize) -> Option<Limb> {
        // Mixamo's shin is only called a leg, under a thigh that has a name of its own.
        let lower = self.first(Some(side), &[Word::LowerLeg], |node| self.upper_leg(node, side).is_some());
        let is_under_thigh = |node| self.above(node, side, &[Word::UpperLeg]).next().is_some();
        let lower = lower.or_else(|| self.first(Some(side), &[Word::Leg], is_under_thigh))?;
        let upper = self.upper_leg(lower, side)?;
        let end = self.end(lower, side, Word::Foot);
        let toes = end.and_then(|foot| {
            [Word::Toes, Word::Foot]
                .into_iter()
                .find_map(|word| self.below(foot, |node| self.is(node, Some(side), &[word])))
        });
        Some(Limb { collar: None, upper, lower, end, toes })
    }

    fn upper_leg(&self, lower: NodeId, side: usize) -> Option<NodeId> {
        let by_own_name = self.above(lower, side, &[Word::UpperLeg]).last();
        by_own_name.or_else(|| self.above(lower, side, &[Word::Leg, Word::Hips]).next())
    }

    /// Rigify calls its neck and head `spine.004` to `spine.006`.
    fn top_of_spine(&self) -> Option<NodeId> {
        let is_spine = |node| self.is(node, None, &[Word::Spine, Word::Neck]);
        let start = self.first(None, &[Word::Spine], |_| true);
        std::iter::successors(start, |&node| self.below(node, is_spine)).last()
    }

    fn fingers(&self, side: usize, forearm: NodeId) -> Vec<(String, NodeId)> {
        let mut roles = Vec::new();
        for finger in 0..FINGERS.len() {
            let next = |&above: &NodeId| {
                self.below(above, |node| self.meanings[node.index()].word == Some(Word::Finger(finger)))
            };
            let joints = std::iter::successors(next(&forearm), next).take(3);
            roles.extend(joints.enumerate().map(|(joint, node)| (finger_role(side, finger, joint), node)));
        }
        roles
    }
}
