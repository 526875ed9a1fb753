//! Poses the source at each key time, makes the target follow, and records that as channels.

use std::sync::Arc;

use glam::{Quat, Vec3};
use rigwork_scene::{Channel, Interpolation, Mat3x4, NodeId, NodeRef, Nodes, Property, Transform};

use super::Retarget;
use super::fit::{Fit, Link, accumulate_rotations, rest_local};
use crate::{Pose, Poser, PreparedClip, Sample, pose};

/// A difference from the rest pose that rounding explains, relative to the value's size.
const ROUNDING: f32 = 1e-5;

/// Each node's place in model space at one moment.
struct Frames {
    matrices: Vec<Mat3x4>,
    rotations: Vec<Quat>,
}

impl Frames {
    fn new(nodes: &Nodes) -> Self {
        Self { matrices: nodes.globals().to_vec(), rotations: vec![Quat::IDENTITY; nodes.id_count()] }
    }

    fn of(&self, node: Option<NodeId>) -> (Mat3x4, Quat) {
        node.map_or_else(Default::default, |node| (self.matrices[node.index()], self.rotations[node.index()]))
    }
}

struct Baker<'a> {
    retarget: &'a Retarget,
    fit: &'a Fit,
    clip: PreparedClip,
    poser: Poser,
    pose: Pose,
    source: Frames,
    target: Frames,
    /// By target node, its transform at each time so far.
    locals: Vec<Vec<Transform>>,
    /// The source's morph weights at each time so far.
    weights: Vec<Vec<f32>>,
}

pub(super) fn channels(retarget: &Retarget, fit: &Fit, clip: PreparedClip, times: Vec<f32>) -> Vec<Channel> {
    let mut baker = Baker {
        retarget,
        fit,
        clip,
        poser: Poser::new(),
        pose: Pose::new(&retarget.skeleton),
        source: Frames::new(&retarget.source.nodes),
        target: Frames::new(&retarget.target.nodes),
        locals: vec![Vec::new(); fit.links.len()],
        weights: Vec::new(),
    };
    for &time in &times {
        baker.pose_source(time);
        baker.pose_target();
    }
    let times: Arc<[f32]> = times.into();
    let channel = |(node, property, values)| Channel::new(node, property, Interpolation::Linear, times.clone(), values);
    let bones = retarget.target.nodes.iter().flat_map(|node| baker.bone_keys(&node));
    bones.chain(baker.morph_keys()).map(channel).collect()
}

type Keys = (NodeId, Property, Vec<f32>);

impl Baker<'_> {
    fn pose_source(&mut self, time: f32) {
        let sampled = self.poser.sample([Sample::new(&self.clip, time, 1.0)], &mut self.pose);
        sampled
            .and(self.poser.globals(&self.pose, &mut self.source.matrices))
            .expect("all is of the source's skeleton");
        let local = |node: &NodeRef| match node.matrix() {
            Some(_) => rest_local(node).rotation,
            None => self.pose.local(node.id().index()).rotation,
        };
        accumulate_rotations(&self.retarget.source.nodes, local, &mut self.source.rotations);
        self.weights.push(self.pose.morph_weights().to_vec());
    }

    fn pose_target(&mut self) {
        for node in self.retarget.target.nodes.parents_first() {
            let (index, above, mut local) = (node.id().index(), self.target.of(node.parent()), rest_local(&node));
            if let Some(link) = self.fit.links[index].filter(|_| node.matrix().is_none()) {
                local = self.follow(link, local, above);
                self.locals[index].push(local);
            }
            self.target.matrices[index] = above.0 * node.matrix().unwrap_or_else(|| local.into());
            self.target.rotations[index] = above.1 * local.rotation;
        }
    }

    /// The transform of a bone with this `rest` and parent, when it follows its leader.
    fn follow(&self, link: Link, rest: Transform, (parent, parent_rotation): (Mat3x4, Quat)) -> Transform {
        let (nodes, leader) = (&self.retarget.source.nodes, link.leader.index());
        let (now, rotation) = self.source.of(Some(link.leader));
        let anchor_at_rest = link.anchor.map_or(Mat3x4::IDENTITY, |anchor| nodes.globals()[anchor.index()]);
        let carried = anchor_at_rest
            .try_inverse()
            .map(|inverse| self.source.of(link.anchor).0 * inverse * nodes.globals()[leader]);
        let travel = (now.translation() - carried.unwrap_or(now).translation()) * self.fit.size_ratio;
        let growth = self.pose.local(leader).scale / nodes.transforms()[leader].scale;
        Transform {
            translation: rest.translation + parent.try_inverse().map_or(Vec3::ZERO, |to| to.transform_vector(travel)),
            rotation: (parent_rotation.inverse() * rotation * link.offset).normalize(),
            scale: rest.scale * Vec3::select(growth.is_finite_mask(), growth, Vec3::ONE),
        }
    }

    /// A property gets keys if the leader has some, or if it has to leave the rest pose.
    fn bone_keys(&self, node: &NodeRef) -> Vec<Keys> {
        let (locals, rest) = (&self.locals[node.id().index()], node.transform());
        let Some(link) = self.fit.links[node.id().index()].filter(|_| !locals.is_empty()) else { return Vec::new() };
        let leader = self.clip.skeleton().place(link.leader.index());
        let keys = |property, plane, value: fn(&Transform) -> &[f32]| {
            let moves =
                || locals.iter().any(|local| differs(value(local), value(&rest), property == Property::Rotation));
            let values = || locals.iter().flat_map(value).copied().collect();
            (self.clip.data.drives(plane, leader) || moves()).then(|| (node.id(), property, values()))
        };
        let all = [
            keys(Property::Translation, pose::Property::Translation, |local| local.translation.as_ref()),
            keys(Property::Rotation, pose::Property::Rotation, |local| local.rotation.as_ref()),
            keys(Property::Scale, pose::Property::Scale, |local| local.scale.as_ref()),
        ];
        all.into_iter().flatten().collect()
    }

    fn morph_keys(&self) -> Vec<Keys> {
        let Retarget { source, target, .. } = self.retarget;
        let mut leaders = vec![None; target.nodes.morph_weights().len()];
        for (name, weights) in target.morphs.names.iter().zip(&target.morphs.weights) {
            let namesakes = source.morphs.indices.get(name).map_or(&[][..], |&index| &source.morphs.weights[index]);
            let leader =
                namesakes.iter().copied().find(|&weight| self.clip.data.drives(pose::Property::MorphWeight, weight));
            weights.iter().for_each(|&weight| leaders[weight] = leader);
        }
        let value =
            |weights: &[f32], own: usize| leaders[own].map_or(target.nodes.morph_weights()[own], |at| weights[at]);
        let driven = target.morphs.nodes.iter().filter(|(_, range)| leaders[range.clone()].iter().any(Option::is_some));
        let keys = driven.map(|(node, range)| {
            let values = self.weights.iter().flat_map(|weights| range.clone().map(|own| value(weights, own)));
            (*node, Property::MorphWeights, values.collect())
        });
        keys.collect()
    }
}

fn differs(value: &[f32], rest: &[f32], either_sign: bool) -> bool {
    let noise = ROUNDING * rest.iter().fold(1.0, |size: f32, at| size.max(at.abs()));
    let differs_from = |sign: f32| value.iter().zip(rest).any(|(value, at)| (value - at * sign).abs() > noise);
    differs_from(1.0) && (!either_sign || differs_from(-1.0))
}
