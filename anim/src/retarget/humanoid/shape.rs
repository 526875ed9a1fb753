//! A humanoid from the shape of a skeleton that stands along +Y, for one whose names say too little.
//!
//! Limbs come in pairs that leave one fork and mirror each other. The legs are the pair that reaches lowest, and the arms
//! the longest pair above them. The feet then tell the front from the back, and so left from right.

use glam::Vec3;
use rigwork_scene::{NodeId, Nodes};

use super::words::Meaning;
use super::{ALONG, Humanoid, Limb, roots, trunk};
use crate::retarget::stance::Stance;

/// Only this many of a fork's longest branches can be limbs, which keeps the search linear.
const MOST_BRANCHES: usize = 8;
/// The most short bones, such as a collarbone, between a fork and a limb's upper bone.
const MOST_STUBS: usize = 2;
/// How far mirrored limbs may differ in their lengths and heights, as a share of their length.
const MOST_LOPSIDED: f32 = 0.15;
/// The shoulders are above the thighs by this share of a leg at least.
const SHORTEST_BACK: f32 = 0.2;
/// Toes or knees that stick out less than this share of a leg do not show where the front is.
const LEAST_POINTING: f32 = 0.02;
/// The joints of a limb after its stubs: the upper, the lower, the end and the toes.
const LIMB_JOINTS: usize = 4;
/// The neck's bones and the head.
const LONGEST_NECK: usize = 3;

struct Branches<'a> {
    stance: &'a Stance,
    /// By node, the children that are bones or lead to some, the one with the longest reach first.
    children: Vec<Vec<NodeId>>,
}

/// Two limbs that mirror each other.
struct LimbPair {
    fork: NodeId,
    /// The fork's children that lead to them.
    starts: [NodeId; 2],
    limbs: [Limb; 2],
}

pub(super) fn humanoid(nodes: &Nodes, is_bone: &[bool], stance: &Stance) -> Option<Humanoid> {
    let branches = Branches::new(nodes, is_bone, stance);
    let pairs: Vec<_> = nodes.iter().flat_map(|fork| branches.pairs(fork.id())).collect();
    let length = |pair: &LimbPair| pair.limbs[0].length(stance);

    // The legs hang down, and reach lowest.
    let hangs = |pair: &&LimbPair| stance.span(pair.limbs[0].tip(), pair.limbs[0].upper).y > ALONG * length(pair);
    let depth = |pair: &LimbPair| -stance.position(pair.limbs[0].tip()).y;
    let legs = pairs.iter().filter(hangs).max_by(|a, b| depth(a).total_cmp(&depth(b)))?;

    // The arms are above them. The back is upright, which a four-legged animal's is not.
    let is_above = |pair: &&LimbPair| {
        let back = stance.midpoint(roots(&pair.limbs)) - stance.midpoint(roots(&legs.limbs));
        back.y > ALONG * back.length() && back.y > SHORTEST_BACK * length(legs)
    };
    let arms = pairs.iter().filter(is_above).max_by(|a, b| length(a).total_cmp(&length(b)))?;

    // Put each pair's left limb first, and find the trunk between them.
    let top = branches.head(arms).unwrap_or(arms.fork);
    let left = left(nodes, stance, &legs.limbs);
    let left_first = |[a, b]: [Limb; 2]| if stance.span(b.upper, a.upper).dot(left) > 0.0 { [a, b] } else { [b, a] };
    let legs = left_first(legs.limbs).map(|leg| Limb { collar: None, ..leg });
    let arms = left_first(arms.limbs).map(|arm| Limb { toes: None, ..arm });
    let trunk = trunk::between(nodes, stance, is_bone, &vec![Meaning::default(); is_bone.len()], [&arms, &legs], top)?;
    Some(Humanoid { trunk, arms, legs, details: Vec::new() })
}

/// A vector toward the figure's left.
fn left(nodes: &Nodes, stance: &Stance, [first, second]: &[Limb; 2]) -> Vec3 {
    let across = stance.span(second.upper, first.upper).with_y(0.0).normalize_or_zero();
    // Suppose that the first leg is the left one, and look for evidence.
    let front = across.cross(Vec3::Y);
    let by_name = nodes.get(first.upper).ok().and_then(|node| Meaning::of(node.name()).side);
    let by_name = by_name.map(|side| if side == 0 { 1.0 } else { -1.0 });
    let toes = first.toes.map_or(Vec3::ZERO, |toes| stance.span(first.tip(), toes));
    let knee = stance.position(first.lower) - stance.midpoint([first.upper, first.tip()]);
    let least = LEAST_POINTING * first.length(stance);
    let by_pointing = [toes, knee].into_iter().map(|pointing| pointing.dot(front)).find(|ahead| ahead.abs() > least);
    // With none, it faces +Z as glTF asks, or failing that +X.
    across * by_name.or(by_pointing).unwrap_or(front.x + 2.0 * front.z)
}

impl<'a> Branches<'a> {
    fn new(nodes: &Nodes, is_bone: &[bool], stance: &'a Stance) -> Self {
        let mut children = vec![Vec::<NodeId>::new(); nodes.id_count()];
        // By node, the length of the longest way from its parent, through it, to a leaf.
        let mut reaches = vec![0.0_f32; nodes.id_count()];
        for node in nodes.parents_first().collect::<Vec<_>>().into_iter().rev() {
            let index = node.id().index();
            children[index].sort_by(|a, b| reaches[b.index()].total_cmp(&reaches[a.index()]));
            children[index].truncate(MOST_BRANCHES);
            let onward = children[index].first().map(|child| reaches[child.index()]);
            if let Some(parent) = node.parent().filter(|_| is_bone[index] || onward.is_some()) {
                reaches[index] = stance.span(parent, node.id()).length() + onward.unwrap_or(0.0);
                children[parent.index()].push(node.id());
            }
        }
        Self { stance, children }
    }

    /// The bones from `start` on, along the longest branch.
    fn path(&self, start: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(start), |node| self.children[node.index()].first().copied())
    }

    /// A limb's two long bones are the longest two neighbours near the start of its path.
    fn limb(&self, start: NodeId) -> Option<Limb> {
        let path: Vec<_> = self.path(start).take(MOST_STUBS + LIMB_JOINTS).collect();
        let length = |index: usize| self.stance.span(path[index], path[index + 1]).length();
        let shorter = |index: usize| length(index).min(length(index + 1));
        let upper =
            (0..path.len().saturating_sub(2).min(MOST_STUBS + 1)).max_by(|&a, &b| shorter(a).total_cmp(&shorter(b)))?;
        let collar = upper.checked_sub(1).map(|before| path[before]);
        let toes = path.get(upper + 3).copied();
        Some(Limb { collar, upper: path[upper], lower: path[upper + 1], end: Some(path[upper + 2]), toes })
    }

    fn pairs(&self, fork: NodeId) -> Vec<LimbPair> {
        let limbs: Vec<_> =
            self.children[fork.index()].iter().filter_map(|&start| Some((start, self.limb(start)?))).collect();
        let mut pairs = Vec::new();
        for (index, &(start, limb)) in limbs.iter().enumerate() {
            for &(other_start, other) in limbs[..index].iter().filter(|(_, other)| self.are_mirrored(&limb, other)) {
                pairs.push(LimbPair { fork, starts: [start, other_start], limbs: [limb, other] });
            }
        }
        pairs
    }

    fn are_mirrored(&self, a: &Limb, b: &Limb) -> bool {
        let slack = MOST_LOPSIDED * a.length(self.stance);
        let is_level = |a: NodeId, b: NodeId| self.stance.span(a, b).y.abs() < slack;
        (a.length(self.stance) - b.length(self.stance)).abs() < slack
            && is_level(a.upper, b.upper)
            && is_level(a.tip(), b.tip())
    }

    /// Follows the branch that rises highest from between the arms, until it forks into a face's bones.
    fn head(&self, arms: &LimbPair) -> Option<NodeId> {
        let height = |start: &NodeId| {
            self.path(*start).take(LONGEST_NECK).map(|bone| self.stance.position(bone).y).fold(f32::MIN, f32::max)
        };
        let others = self.children[arms.fork.index()].iter().copied().filter(|start| !arms.starts.contains(start));
        let start = others.max_by(|a, b| height(a).total_cmp(&height(b)))?;
        let only_child = |node: &NodeId| {
            self.children[node.index()].first().copied().filter(|_| self.children[node.index()].len() == 1)
        };
        let mut neck: Vec<_> = std::iter::successors(Some(start), only_child).take(LONGEST_NECK + 1).collect();
        // After a neck and a head, a leaf marks the crown.
        if neck.len() > 2 {
            neck.pop_if(|last| self.children[last.index()].is_empty());
        }
        neck.truncate(LONGEST_NECK);
        neck.pop()
    }
}
