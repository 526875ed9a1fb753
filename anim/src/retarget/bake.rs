//! Poses the source at each key time, makes the target follow, and records that as channels.

use std::sync::Arc;

use rigwork_scene::{Channel, Interpolation, NodeRef, Property, Transform};

use super::face::Face;
use super::fit::Fit;
use super::player::Player;
use crate::pose;
use crate::same_bits;

/// A difference from the saved pose that rounding explains, relative to the value's size.
const ROUNDING: f32 = 1e-5;

type Components = fn(&Transform) -> &[f32];

const PROPERTIES: [(Property, pose::Property, Components); 3] = [
    (Property::Translation, pose::Property::Translation, |local| local.translation.as_ref()),
    (Property::Rotation, pose::Property::Rotation, |local| local.rotation.as_ref()),
    (Property::Scale, pose::Property::Scale, |local| local.scale.as_ref()),
];

pub(super) fn channels(fit: &Fit<'_>, mut face: Face<'_>, mut player: Player, times: Vec<f32>) -> Vec<Channel> {
    let bones = recorded_bones(fit);
    let mut tracks: Vec<Vec<Transform>> = vec![Vec::with_capacity(times.len()); bones.len()];
    let mut weights = Vec::with_capacity(times.len());
    let mut target = fit.target_rest.clone();

    // Record the target's pose at each time.
    for &time in &times {
        fit.follow(player.seek(time), &mut target);
        for (bone, track) in bones.iter().zip(&mut tracks) {
            let mut local = target.local(bone.id());
            // Neighbouring keys get the same sign, for players that do not take the short arc.
            if track.last().is_some_and(|last| same_bits::dot(last.rotation, local.rotation) < 0.0) {
                local.rotation = -local.rotation;
            }
            track.push(local);
        }
        weights.push(face.weights(&player));
    }

    // Turn what was recorded into channels.
    let times: Arc<[f32]> = times.into();
    let channel =
        |node, property, values: Vec<f32>| Channel::new(node, property, Interpolation::Linear, times.clone(), values);
    let mut channels = Vec::new();
    for (bone, track) in bones.iter().zip(&tracks) {
        let link = fit.links[bone.id().index()];
        let saved = bone.transform();
        // A property gets keys if it copies some of the leader's, or if it has to leave the saved pose.
        for (property, plane, components) in PROPERTIES {
            let is_rotation = property == Property::Rotation;
            let is_copied =
                link.is_some_and(|link| (is_rotation || link.stretches) && player.drives(link.leader, plane));
            if is_copied || track.iter().any(|local| differs(components(local), components(&saved), is_rotation)) {
                channels.push(channel(bone.id(), property, track.iter().flat_map(components).copied().collect()));
            }
        }
    }
    channels.extend(face.keys(&weights).map(|(node, values)| channel(node, Property::MorphWeights, values)));
    channels
}

/// The bones that move, and those above them, which may have to go from their saved pose to their bound one.
fn recorded_bones<'a>(fit: &Fit<'a>) -> Vec<NodeRef<'a>> {
    let mut is_recorded = vec![false; fit.nodes.id_count()];
    for node in fit.nodes.parents_first().collect::<Vec<_>>().into_iter().rev() {
        is_recorded[node.id().index()] |= fit.moves(node.id());
        if let Some(parent) = node.parent() {
            is_recorded[parent.index()] |= is_recorded[node.id().index()];
        }
    }
    fit.nodes.iter().filter(|node| is_recorded[node.id().index()] && node.matrix().is_none()).collect()
}

fn differs(value: &[f32], saved: &[f32], either_sign: bool) -> bool {
    let noise = ROUNDING * saved.iter().fold(1.0, |size: f32, at| size.max(at.abs()));
    let differs_from = |sign: f32| value.iter().zip(saved).any(|(value, at)| (value - at * sign).abs() > noise);
    differs_from(1.0) && (!either_sign || differs_from(-1.0))
}
