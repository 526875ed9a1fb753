//! A prepared clip, with what an animator needs to know about it.

use glam::Vec3;
use rigwork_scene::{NodeId, Nodes};

use super::flesh::Flesh;
use super::margin::ClipMargins;
use super::reach::SAFETY;
use super::survey::{ClipSurvey, Scaling};
use super::{Margin, Reach};
use crate::PreparedClip;
use crate::pose::Tree;

#[derive(Debug, Clone)]
pub(crate) struct RigClip {
    pub prepared: PreparedClip,
    /// The prepared clip's, kept where the clocks read it.
    pub duration: f32,
    pub margins: ClipMargins,
    pub name: String,
}

impl RigClip {
    /// Its margins are measured once the rig has all its clips.
    pub(super) fn new(name: &str, prepared: PreparedClip) -> Self {
        let margins = ClipMargins { plain: Margin::NONE, additive: Margin::NONE, additive_from_rest: Margin::NONE };
        Self { duration: prepared.duration(), prepared, margins, name: name.to_owned() }
    }
}

/// What turns the survey of a clip into its margins.
pub(super) struct Measures<'a> {
    pub nodes: &'a Nodes,
    pub tree: &'a Tree,
    pub reach: &'a Reach,
    pub flesh: &'a Flesh,
    pub rest_radius: f32,
}

impl Measures<'_> {
    pub fn margins(&self, clip: &ClipSurvey) -> ClipMargins {
        // Translations add up along a chain, so the clip's shift is that of its worst chain.
        let shifts =
            clip.shifts.iter().map(|&(node, distance)| (node, distance * self.reach.stretch_above(node.index())));
        let shift =
            self.along_chains(shifts, 0.0, |above, own| above + own).map(|(_, total)| total).fold(0.0, f32::max);
        let scaled_radius = self.scaled_radius(clip);
        let plain = Margin { shift: shift * SAFETY, scaled_radius, mirrors: clip.mirrors, ..Margin::NONE };

        // Added to another pose, a clip moves it by its difference from the reference. That is twice as far from its
        // first frame as from rest, since two moments of it can lie on opposite sides of the rest pose.
        let added = |reach: f32, growth: f32| Margin {
            shift: plain.shift * reach,
            morph_excess: clip.weight_change * reach,
            growth,
            is_loose: growth > 1.0,
            ..plain
        };
        ClipMargins {
            plain,
            additive: added(2.0, self.growth(clip, |scaling| scaling.first)),
            additive_from_rest: added(1.0, self.growth(clip, |scaling| self.rest_scale(scaling.node))),
        }
    }

    fn rest_scale(&self, node: NodeId) -> Vec3 {
        self.nodes.transforms()[node.index()].scale
    }

    /// The most that a clip's scales along any one chain exceed those of a reference pose.
    fn growth(&self, clip: &ClipSurvey, reference: impl Fn(&Scaling) -> Vec3) -> f32 {
        let factors =
            clip.scalings.iter().map(|scaling| (scaling.node, ratio(scaling.most, reference(scaling)).max(1.0)));
        self.along_chains(factors, 1.0, |above, own| above * own).map(|(_, total)| total).fold(1.0, f32::max)
    }

    /// About the radius of the model when the clip's scales are at their largest, if that is more than at rest.
    fn scaled_radius(&self, clip: &ClipSurvey) -> f32 {
        let factors =
            clip.scalings.iter().map(|scaling| (scaling.node, ratio(scaling.most, self.rest_scale(scaling.node))));
        let mut widest = 0.0_f32;
        for (node, factor) in self.along_chains(factors, 1.0, |above, own| above * own) {
            let branch = self.flesh.branch[node.index()];
            let at_rest = branch * self.nodes.globals()[node.index()].max_stretch();
            // A branch that is flat at rest can only be measured in the clip.
            let grown = if at_rest > 0.0 {
                at_rest.min(self.rest_radius) * factor
            } else {
                branch * self.reach.stretch(node.index())
            };
            widest = widest.max(grown);
        }
        if widest > self.rest_radius { widest } else { 0.0 }
    }

    /// For each of `values`, its combination with those of its node's ancestors.
    fn along_chains(
        &self,
        values: impl Iterator<Item = (NodeId, f32)>,
        neutral: f32,
        combine: fn(f32, f32) -> f32,
    ) -> impl Iterator<Item = (NodeId, f32)> {
        let mut values: Vec<_> = values.map(|(node, value)| (self.tree.branch(node.index()), node, value)).collect();
        values.sort_by_key(|(steps, ..)| steps.start);
        // Going depth first, these are the ends and totals of the branches that hold the current node.
        let mut open: Vec<(usize, f32)> = Vec::new();
        values.into_iter().map(move |(steps, node, value)| {
            while open.pop_if(|(end, _)| *end <= steps.start).is_some() {}
            let total = combine(open.last().map_or(neutral, |&(_, total)| total), value);
            open.push((steps.end, total));
            (node, total)
        })
    }
}

/// The greatest factor from an axis of `reference` to that of `scale`. Nothing leads from a scale of zero to another.
fn ratio(scale: Vec3, reference: Vec3) -> f32 {
    Vec3::select(reference.cmpeq(Vec3::ZERO), Vec3::ONE, scale / reference.abs()).max_element()
}
