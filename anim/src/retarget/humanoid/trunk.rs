//! Finds the hips, the spine and the neck on the way from the legs to the head.

use std::collections::HashSet;

use rigwork_scene::{NodeId, Nodes};

use super::words::{Meaning, Word};
use super::{Limb, Trunk, roots};
use crate::retarget::stance::Stance;
use crate::rig::lineage;

/// The hips are within this share of a leg's length of the thighs. A root on the ground is a whole leg away.
const HIPS_REACH: f32 = 0.6;

/// `top` is the head, or the highest bone of a back that has none. `is_bone` and `meanings` are by node.
pub(super) fn between(
    nodes: &Nodes,
    stance: &Stance,
    is_bone: &[bool],
    meanings: &[Meaning],
    [arms, legs]: [&[Limb; 2]; 2],
    top: NodeId,
) -> Option<Trunk> {
    let word = |node: NodeId| meanings[node.index()].word;
    let mut line: Vec<_> = lineage(nodes, top).filter(|&node| word(node) != Some(Word::Helper)).collect();
    line.reverse();

    // The hips carry the legs, unless the export has flattened the rig: then they are where the back starts.
    let carriers = &line[..carrier_count(nodes, &line, legs)];
    let thighs = stance.midpoint(roots(legs));
    let is_near = |node: &NodeId| stance.position(*node).distance(thighs) <= HIPS_REACH * legs[0].length(stance);
    let hips = (carriers.iter().rposition(|&node| word(node) == Some(Word::Hips)))
        .or_else(|| carriers.last().filter(|node| is_near(node)).map(|_| carriers.len() - 1))
        .or_else(|| line.iter().position(|&node| matches!(word(node), Some(Word::Hips | Word::Spine))))?;
    let mut spine: Vec<_> =
        line[hips + 1..].iter().copied().filter(|&node| is_bone[node.index()] || word(node).is_some()).collect();

    // The neck starts where it says so, else after the bone that carries the arms, else above the shoulders.
    let up = stance.span(line[hips], top);
    let shoulders = stance.midpoint(roots(arms));
    let neck_start = (spine.iter().position(|&node| word(node) == Some(Word::Neck)))
        .or_else(|| Some(carrier_count(nodes, &spine, arms)).filter(|&count| count > 0))
        .or_else(|| spine.iter().position(|&node| (stance.position(node) - shoulders).dot(up) >= 0.0))
        .unwrap_or(spine.len());
    let mut neck = spine.split_off(neck_start);
    let head = if neck.is_empty() { spine.pop_if(|&mut last| word(last) == Some(Word::Head)) } else { neck.pop() };
    Some(Trunk { hips: line[hips], spine, neck, head })
}

/// How many bones at the start of `line`, which runs away from the root, are ancestors of both `limbs`.
fn carrier_count(nodes: &Nodes, line: &[NodeId], limbs: &[Limb; 2]) -> usize {
    let [left, right] = roots(limbs).map(|root| lineage(nodes, root).collect::<HashSet<_>>());
    line.iter().take_while(|node| left.contains(node) && right.contains(node)).count()
}
