//! What a model's clips do to its nodes, read from their keys without sampling any.

use glam::Vec3;
use rigwork_scene::{Channel, ChannelTarget, Clip, Interpolation, NodeId, NodeRef, Nodes, PointerTarget, Property};

use super::envelope::Envelope;
use crate::clip::pointer_target;

/// Keys closer than this to the rest pose are an exporter's rounding.
pub(super) const NOISE: f32 = 2e-6;

#[derive(Clone)]
pub(super) struct Survey {
    /// By node id.
    pub nodes: Vec<NodeSurvey>,
    pub clips: Vec<ClipSurvey>,
    /// The least and the greatest of each morph weight. They always take in 0 to 1, as most weights set by hand do.
    pub weights: [Vec<f32>; 2],
}

/// What all clips together do to one node.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct NodeSurvey {
    pub has_track: bool,
    /// Set if a clip turns or scales it: the greatest scale that one gives it.
    pub freedom: Option<f32>,
    /// The furthest that a clip takes it from its rest translation.
    pub shift: f32,
    /// How many of the clips take it from its rest pose.
    pub moving_clips: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct ClipSurvey {
    /// How far it takes nodes from their rest translations.
    pub shifts: Vec<(NodeId, f32)>,
    pub scalings: Vec<Scaling>,
    pub mirrors: bool,
    /// The furthest that it takes a morph weight from its rest value.
    pub weight_change: f32,
}

/// A node whose scale a clip changes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scaling {
    pub node: NodeId,
    /// The greatest size of each axis.
    pub most: Vec3,
    /// The scale of the clip's first frame.
    pub first: Vec3,
}

impl Survey {
    pub fn new(nodes: &Nodes, clips: &[Clip]) -> Self {
        let lows = nodes.morph_weights().iter().map(|weight| weight.min(0.0)).collect();
        let highs = nodes.morph_weights().iter().map(|weight| weight.max(1.0)).collect();
        let mut survey =
            Self { nodes: vec![NodeSurvey::default(); nodes.id_count()], clips: Vec::new(), weights: [lows, highs] };
        for clip in clips {
            survey.add_clip(nodes, clip);
        }
        survey
    }

    pub fn add_clip(&mut self, nodes: &Nodes, clip: &Clip) {
        let mut found = ClipSurvey::default();
        let mut moved = Vec::new();
        for channel in clip.channels.iter().filter(|channel| !channel.times.is_empty()) {
            if let ChannelTarget::Node { node, property } = channel.target
                && let Ok(node) = nodes.get(node)
            {
                if self.add_channel(&node, property, channel, &mut found) {
                    moved.push(node.id());
                }
            } else if let Some(PointerTarget::MorphWeight(node, target)) = pointer_target(channel)
                && let Some(weight) = nodes.get(node).ok().and_then(|node| node.morph_weight_range().nth(target))
            {
                self.add_weights(weight, &nodes.morph_weights()[weight..=weight], &Envelope::of(channel), &mut found);
            }
        }
        moved.sort_unstable();
        moved.dedup();
        for node in moved {
            self.nodes[node.index()].moving_clips += 1;
        }
        self.clips.push(found);
    }

    /// Adds the clips of another model's survey, whose nodes have these `counterparts` here.
    pub fn add_lent(&mut self, lent: &Self, counterparts: &[Option<NodeId>], has_same_morphs: bool) {
        for (node, counterpart) in lent.nodes.iter().zip(counterparts) {
            let Some(own) = counterpart.map(|own| &mut self.nodes[own.index()]) else { continue };
            own.has_track |= node.has_track;
            own.freedom = own.freedom.into_iter().chain(node.freedom).reduce(f32::max);
            own.shift = own.shift.max(node.shift);
        }
        for clip in &lent.clips {
            let own = |node: NodeId| counterparts[node.index()];
            self.clips.push(ClipSurvey {
                shifts: clip.shifts.iter().filter_map(|&(node, distance)| Some((own(node)?, distance))).collect(),
                scalings: clip
                    .scalings
                    .iter()
                    .filter_map(|&lent| Some(Scaling { node: own(lent.node)?, ..lent }))
                    .collect(),
                ..*clip
            });
        }
        if has_same_morphs {
            let [lows, highs] = &mut self.weights;
            for (weight, (low, high)) in lows.iter_mut().zip(highs).enumerate() {
                *low = low.min(lent.weights[0][weight]);
                *high = high.max(lent.weights[1][weight]);
            }
        }
    }

    /// For the morph weights from `first` on, which have these values at `rest`.
    fn add_weights(&mut self, first: usize, rest: &[f32], envelope: &Envelope, clip: &mut ClipSurvey) {
        clip.weight_change = clip.weight_change.max(envelope.furthest_component(rest));
        let [lows, highs] = &mut self.weights;
        for ((weight, low), high) in (first..first + rest.len()).zip(&envelope.low).zip(&envelope.high) {
            lows[weight] = lows[weight].min(*low);
            highs[weight] = highs[weight].max(*high);
        }
    }

    /// Says whether it takes the node's transform from its rest pose.
    fn add_channel(&mut self, node: &NodeRef, property: Property, channel: &Channel, clip: &mut ClipSurvey) -> bool {
        let envelope = Envelope::of(channel);
        if property == Property::MorphWeights {
            self.add_weights(node.morph_weight_range().start, node.morph_weights(), &envelope, clip);
            return false;
        }

        // Many exporters give every joint keys. Only those that leave the rest pose count as motion.
        let rest = node.transform();
        let differs = |from: &[f32], size: f32| envelope.distance_from(from) > NOISE * size;
        let own = &mut self.nodes[node.id().index()];
        own.has_track = true;
        match property {
            _ if node.matrix().is_some() => false,
            Property::Translation => {
                let distance = envelope.distance_from(rest.translation.as_ref());
                own.shift = own.shift.max(distance);
                clip.shifts.push((node.id(), distance));
                distance > NOISE * rest.translation.abs().max_element()
            }
            Property::Rotation if differs(rest.rotation.as_ref(), 1.0) && differs((-rest.rotation).as_ref(), 1.0) => {
                own.freedom.get_or_insert(0.0);
                true
            }
            Property::Scale if differs(rest.scale.as_ref(), rest.scale.abs().min_element()) => {
                let most = Vec3::from_slice(&envelope.low).abs().max(Vec3::from_slice(&envelope.high).abs());
                own.freedom = Some(own.freedom.unwrap_or(0.0).max(most.max_element()));
                clip.mirrors |= envelope.changes_sign_from(rest.scale.as_ref());
                clip.scalings.push(Scaling { node: node.id(), most, first: first_scale(channel) });
                true
            }
            _ => false,
        }
    }
}

/// The scale at time zero. If keys lie before that, or two at it, it is the least that the channel could give.
fn first_scale(channel: &Channel) -> Vec3 {
    if channel.times.get(1).is_some_and(|&second| second <= 0.0 || channel.times[0] < 0.0) {
        return Vec3::splat(f32::MIN_POSITIVE);
    }
    let first_value = if channel.interpolation == Interpolation::CubicSpline { 3 } else { 0 };
    Vec3::from_slice(&channel.values[first_value..])
}
