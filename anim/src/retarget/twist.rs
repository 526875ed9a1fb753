//! Twist bones that the source lacks. Each takes a share of its limb's twist, so that the skin does not wring at a joint.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use rigwork_scene::NodeId;

use super::humanoid::Humanoid;
use super::humanoid::words::{Meaning, Word};
use super::matching::Matching;
use super::stance::{Stance, twist_about};
use crate::same_bits::Rotation;

#[derive(Clone, Copy)]
pub(super) struct Twist {
    /// The long bone that it lies on.
    limb: NodeId,
    /// The bone at the joint that wrings: the hand or the foot for a lower bone, and the body for an upper one.
    neighbour: NodeId,
    /// Along the limb at rest.
    axis: Vec3,
    /// How far it goes with the neighbour.
    share: f32,
}

impl Twist {
    /// Its turn from the rest pose, given that of other bones.
    pub fn turn(&self, turn_of: impl Fn(NodeId) -> Option<Quat>) -> Option<Quat> {
        let limb = turn_of(self.limb)?;
        let wringing = twist_about(limb.inverse().after(turn_of(self.neighbour)?), self.axis);
        Some(limb.after(wringing.part(self.share)))
    }
}

/// The target's unmatched twist bones.
pub(super) fn find(matching: &Matching, humanoid: &Humanoid, rest: &Stance) -> HashMap<NodeId, Twist> {
    let target = &matching.target;
    // By long bone: the joint that it reaches to, its neighbour, and whether it is a lower bone.
    let mut long_bones = HashMap::new();
    let arms = humanoid.arms.iter().map(|arm| (arm, arm.collar.unwrap_or(humanoid.trunk.chest())));
    for (limb, body) in arms.chain(humanoid.legs.iter().map(|leg| (leg, humanoid.trunk.hips))) {
        long_bones.insert(limb.upper, (limb.lower, body, false));
        long_bones.extend(limb.end.map(|end| (limb.lower, (end, end, true))));
    }

    // Look for unmatched bones whose nearest matched ancestor is a long bone.
    let mut twists = HashMap::new();
    let mut matched_above = vec![None; target.nodes.id_count()];
    for node in target.nodes.parents_first() {
        let bone = node.id();
        let above = node
            .parent()
            .and_then(|parent| matching.leader(parent).and(Some(parent)).or(matched_above[parent.index()]));
        matched_above[bone.index()] = above;
        let Some(limb) = above.filter(|_| target.is_bone(bone) && matching.leader(bone).is_none()) else { continue };
        let Some(&(joint, neighbour, is_lower)) = long_bones.get(&limb) else { continue };
        // Rigify cuts a forearm in two, and names the halves alike.
        let is_half = is_lower && target.parent(joint) == Some(bone);
        if is_half || Meaning::of(node.name()).word == Some(Word::Twist) {
            // The nearer it lies to the joint that wrings, the more it goes with that.
            let span = rest.span(limb, joint);
            let along = (rest.span(limb, bone).dot(span) / span.length_squared()).clamp(0.0, 1.0);
            let share = if is_lower { along } else { 1.0 - along };
            twists.extend(span.try_normalize().map(|axis| (bone, Twist { limb, neighbour, axis, share })));
        }
    }
    twists
}
