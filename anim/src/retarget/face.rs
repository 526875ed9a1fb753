//! Carries morph weights across: by the targets' names, and from a VRMA file's expressions.

use rigwork_scene::{Avatar, NodeId};

use super::figure::Figure;
use super::player::Player;
use crate::pose::Property;

pub(super) struct Face<'a> {
    target: &'a Figure,
    /// By morph weight of the target, the source's that it copies.
    leaders: Vec<Option<usize>>,
    /// The expressions that the clip has keys for, each with the node that holds its weight.
    expressions: Vec<(&'a str, NodeId)>,
    /// By morph weight of the target, whether the clip sets it.
    is_driven: Vec<bool>,
}

/// Whether any clip of `source` could move the face of `target`.
pub(super) fn can_follow(source: &Figure, target: &Figure) -> bool {
    let expressions = drivers(source).map(|(name, _)| (name, 1.0)).collect::<Vec<_>>();
    target.morphs.names.iter().any(|name| source.morphs.indices.contains_key(name))
        || !shares(target, &expressions).is_empty()
}

fn drivers(source: &Figure) -> impl Iterator<Item = (&str, NodeId)> {
    let expressions = source.avatar.iter().flat_map(Avatar::expressions);
    let drivers = expressions.filter_map(|expression| Some((expression.name(), expression.driver()?)));
    drivers.filter(|&(_, node)| source.nodes.get(node).is_ok())
}

/// What `expressions` add to the target's morph weights, leaving out zeros. Without VRM data, an expression is the morph
/// target of its name.
fn shares(target: &Figure, expressions: &[(&str, f32)]) -> Vec<(usize, f32)> {
    let mut shares = Vec::new();
    if let Some(avatar) = &target.avatar {
        for (node, index, share) in avatar.morph_shares(expressions) {
            let weight = target.nodes.get(node).ok().and_then(|node| node.morph_weight_range().nth(index));
            shares.extend(weight.map(|weight| (weight, share)));
        }
    } else {
        for &(name, share) in expressions {
            let weights = target.morphs.indices.get(name).map_or(&[][..], |&index| &target.morphs.weights[index]);
            shares.extend(weights.iter().map(|&weight| (weight, share.clamp(0.0, 1.0))));
        }
    }
    shares.retain(|&(_, share)| share != 0.0);
    shares
}

impl<'a> Face<'a> {
    pub fn new(source: &'a Figure, target: &'a Figure, player: &Player) -> Self {
        let mut leaders = vec![None; target.nodes.morph_weights().len()];
        for (name, weights) in target.morphs.names.iter().zip(&target.morphs.weights) {
            let namesakes = source.morphs.indices.get(name).map_or(&[][..], |&index| &source.morphs.weights[index]);
            let leader = namesakes.iter().copied().find(|&weight| player.drives_morph_weight(weight));
            for &weight in weights {
                leaders[weight] = leader;
            }
        }
        let expressions = drivers(source).filter(|&(_, node)| player.drives(node, Property::Translation)).collect();
        Self { target, is_driven: leaders.iter().map(Option::is_some).collect(), leaders, expressions }
    }

    /// All the target's morph weights, at the time that `player` has sought.
    pub fn weights(&mut self, player: &Player) -> Vec<f32> {
        let defaults = self.target.nodes.morph_weights().iter();
        let copy = |(leader, &default): (&Option<usize>, &f32)| {
            leader.map_or(default, |leader| player.morph_weights()[leader])
        };
        let mut weights: Vec<f32> = self.leaders.iter().zip(defaults).map(copy).collect();
        if !self.expressions.is_empty() {
            let weight_of = |&(name, node): &(&'a str, NodeId)| (name, player.stance.local(node).translation.x);
            for (weight, share) in shares(self.target, &self.expressions.iter().map(weight_of).collect::<Vec<_>>()) {
                weights[weight] += share;
                self.is_driven[weight] = true;
            }
        }
        weights
    }

    /// The keys of each node whose weights the clip sets, from the [`weights`](Self::weights) at every time.
    pub fn keys(&self, frames: &[Vec<f32>]) -> impl Iterator<Item = (NodeId, Vec<f32>)> {
        let driven = self.target.morphs.nodes.iter().filter(|(_, range)| self.is_driven[range.clone()].contains(&true));
        driven
            .map(|(node, range)| (*node, frames.iter().flat_map(|weights| &weights[range.clone()]).copied().collect()))
    }
}
