//! Finds each bone's mirror image, and the plane between them.
//!
//! Going down the tree, a bone's partner is the first there is of: the bone with the other side's name, itself if it
//! lies on the plane, the bone at its mirrored position, and itself if its name has no side.

use std::collections::HashMap;

use glam::Vec3;
use rigwork_scene::{NodeId, NodeRef, Nodes};

/// How far from a bone's mirrored position its partner may lie, as a share of the skeleton's size.
const TOLERANCE: f32 = 0.01;
/// Pairing by position compares every sibling with every other, and so is left out among more than this.
const MOST_SIBLINGS: usize = 256;
const SIDES: [[&str; 2]; 5] = [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["L", "R"], ["l", "r"]];

pub(super) struct Pairs {
    /// By node id. A bone in the middle is its own partner. Partners' parents are partners, unless the caller paired them.
    pub partners: Vec<Option<NodeId>>,
    /// The model's axis that is reversed.
    pub axis: usize,
}

impl Pairs {
    pub fn new(nodes: &Nodes, given: &[[NodeId; 2]]) -> Self {
        let position = |node: NodeId| nodes.globals()[node.index()].translation();

        // The caller's pairs are settled from the start.
        let mut named = by_name(nodes);
        let mut partners = vec![None; nodes.id_count()];
        for &[one, other] in given {
            for list in [&mut named, &mut partners] {
                [list[one.index()], list[other.index()]] = [Some(other), Some(one)];
            }
        }

        // Partners lie apart across the body. The first of equal axes, X, is that of a model that faces +Z.
        let gaps =
            nodes.iter().filter_map(|node| Some((position(named[node.id().index()]?) - position(node.id())).abs()));
        let axis = gaps.sum::<Vec3>().max_position();
        let tolerance = TOLERANCE * nodes.iter().map(|node| position(node.id()).length()).fold(0.0, f32::max);

        let mut children = HashMap::<_, Vec<NodeId>>::new();
        for node in nodes.iter() {
            children.entry(node.parent()).or_default().push(node.id());
        }
        for node in nodes.parents_first() {
            // Only a child of its parent's partner can be its own.
            let Some(above) = node.parent().map_or(Some(None), |parent| partners[parent.index()].map(Some)) else {
                continue;
            };
            let is_free = |other: &NodeId| partners[other.index()].is_none();
            let is_below = |other: &NodeId| nodes.get(*other).is_ok_and(|other| other.parent() == above);
            let mut image = position(node.id());
            image[axis] = -image[axis];
            let miss = |other: &NodeId| position(*other).distance(image);
            let by_position = || {
                let siblings = children.get(&above).filter(|siblings| siblings.len() <= MOST_SIBLINGS)?;
                let unnamed = siblings.iter().copied().filter(is_free).filter(|other| named[other.index()].is_none());
                unnamed.filter(|other| miss(other) <= tolerance).min_by(|a, b| miss(a).total_cmp(&miss(b)))
            };
            // A bone under the spine that has no other side is of the spine, even if it stands a little off it.
            let itself = Some(node.id()).filter(is_below);
            let partner = (named[node.id().index()].filter(is_below).filter(is_free))
                .or(itself.filter(|own| miss(own) <= tolerance))
                .or_else(by_position)
                .or(itself.filter(|_| other_side(node.name()).is_empty()));
            if let Some(partner) = partner.filter(|_| is_free(&node.id())) {
                [partners[node.id().index()], partners[partner.index()]] = [Some(partner), Some(node.id())];
            }
        }
        Self { partners, axis }
    }
}

/// By node id, the node whose name differs only in its side.
fn by_name(nodes: &Nodes) -> Vec<Option<NodeId>> {
    let mut ids = HashMap::new();
    for node in nodes.iter() {
        ids.entry(node.name()).or_insert(node.id());
    }
    let partner = |node: NodeRef| other_side(node.name()).iter().find_map(|name| ids.get(name.as_str()).copied());
    (0..nodes.id_count()).map(|index| nodes.get(NodeId::new(index)).ok().and_then(partner)).collect()
}

/// What the other side of `name` could be called. A single letter counts only as a word of its own, as in `hand.l` or `lHand`.
fn other_side(name: &str) -> Vec<String> {
    /// No real name has more, and each makes a copy of the name.
    const MOST_MATCHES: usize = 4;

    let mut names = Vec::new();
    for (own, other) in SIDES.into_iter().flat_map(|[left, right]| [(left, right), (right, left)]) {
        let around = name.match_indices(own).map(|(start, _)| (&name[..start], &name[start + own.len()..]));
        let stands_alone = |(before, after): &(&str, &str)| {
            let follows_word = if own == own.to_lowercase() { char::is_alphabetic } else { char::is_uppercase };
            own.len() > 1 || !before.ends_with(follows_word) && !after.starts_with(char::is_lowercase)
        };
        let swapped = around.filter(stands_alone).map(|(before, after)| format!("{before}{other}{after}"));
        names.extend(swapped.take(MOST_MATCHES));
    }
    names
}
