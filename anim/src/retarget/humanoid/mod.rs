//! Which bone of a skeleton plays which role in a human body.

mod names;
mod shape;
mod trunk;
mod vrm;
pub(super) mod words;

use glam::{Quat, Vec3};
use rigwork_scene::{Avatar, NodeId, Nodes};

use super::stance::Stance;
use crate::same_bits::{self, Rotation};
use crate::simd::quaternion::least_single_turn;

/// The cosine of 45 degrees: what leans less than that from an axis counts as along it.
const ALONG: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// The cosine of 10 degrees. A figure that faces so nearly along an axis is only a little lopsided.
const SQUARELY_ALONG: f32 = 0.985;

/// Pairs are left, then right.
#[derive(Debug, Clone)]
pub(super) struct Humanoid {
    pub trunk: Trunk,
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
    /// Fingers, eyes and jaw, by their VRM 1.0 names.
    details: Vec<(String, NodeId)>,
}

/// Both chains run upward, and may be empty.
#[derive(Debug, Clone)]
pub(super) struct Trunk {
    pub hips: NodeId,
    spine: Vec<NodeId>,
    neck: Vec<NodeId>,
    head: Option<NodeId>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Limb {
    /// An arm's collarbone.
    pub collar: Option<NodeId>,
    pub upper: NodeId,
    pub lower: NodeId,
    /// The hand or the foot.
    pub end: Option<NodeId>,
    pub toes: Option<NodeId>,
}

impl Trunk {
    /// The bone that carries the arms.
    pub fn chest(&self) -> NodeId {
        self.spine.last().copied().unwrap_or(self.hips)
    }
}

impl Limb {
    /// The wrist or the ankle; without one, the elbow or the knee.
    pub fn tip(&self) -> NodeId {
        self.end.unwrap_or(self.lower)
    }

    pub fn length(&self, stance: &Stance) -> f32 {
        stance.span(self.upper, self.lower).length() + stance.span(self.lower, self.tip()).length()
    }

    pub fn bones(&self) -> [Option<NodeId>; 5] {
        [self.collar, Some(self.upper), Some(self.lower), self.end, self.toes]
    }

    fn map(&self, map: &impl Fn(NodeId) -> Option<NodeId>) -> Option<Self> {
        let [collar, upper, lower, end, toes] = self.bones().map(|bone| map(bone?));
        Some(Self { collar, upper: upper?, lower: lower?, end, toes })
    }
}

/// Where a pair of limbs starts.
pub(super) fn roots(limbs: &[Limb; 2]) -> [NodeId; 2] {
    limbs.map(|limb| limb.upper)
}

impl Humanoid {
    /// `is_bone` is by node, and `stance` is the model at rest.
    pub fn recognize(
        nodes: &Nodes,
        avatar: Option<&Avatar>,
        has_skin: bool,
        is_bone: &[bool],
        stance: &Stance,
    ) -> Option<Self> {
        let stated = avatar.and_then(|avatar| vrm::humanoid(avatar, nodes));
        stated
            .or_else(|| names::humanoid(nodes, has_skin, is_bone, stance))
            .or_else(|| shape::humanoid(nodes, is_bone, stance))
    }

    /// The same roles, given to other bones. `None` if the hips or a limb's two long bones get none.
    pub fn map(&self, map: impl Fn(NodeId) -> Option<NodeId>) -> Option<Self> {
        let chain = |bones: &[NodeId]| bones.iter().filter_map(|&bone| map(bone)).collect();
        let limbs = |[left, right]: &[Limb; 2]| Some([left.map(&map)?, right.map(&map)?]);
        let Trunk { hips, spine, neck, head } = &self.trunk;
        Some(Self {
            trunk: Trunk { hips: map(*hips)?, spine: chain(spine), neck: chain(neck), head: head.and_then(&map) },
            arms: limbs(&self.arms)?,
            legs: limbs(&self.legs)?,
            details: self.details.iter().filter_map(|(name, bone)| Some((name.clone(), map(*bone)?))).collect(),
        })
    }

    /// Each bone of `other`, after the bone of this one that has its role.
    pub fn pairs_with(&self, other: &Self) -> Vec<(NodeId, NodeId)> {
        let mut pairs = vec![(self.trunk.hips, other.trunk.hips)];
        pairs.extend(chain_pairs(&self.trunk.spine, &other.trunk.spine));
        pairs.extend(chain_pairs(&self.trunk.neck, &other.trunk.neck));
        pairs.extend(self.trunk.head.zip(other.trunk.head));
        for (own, other) in self.limbs().zip(other.limbs()) {
            pairs.extend(own.bones().into_iter().zip(other.bones()).filter_map(|(own, other)| own.zip(other)));
        }
        for (name, bone) in &self.details {
            pairs.extend(other.details.iter().find(|(role, _)| role == name).map(|&(_, other)| (*bone, other)));
        }
        pairs
    }

    pub fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.arms.iter().chain(&self.legs)
    }

    /// The axis along which it stands in `stance`. `None` unless its legs and its back are roughly in one line.
    pub fn up(&self, stance: &Stance) -> Option<Vec3> {
        let back = (stance.midpoint(roots(&self.arms)) - stance.midpoint(roots(&self.legs))).try_normalize()?;
        let up = nearest_axis(back);
        let stands = |leg: &Limb| stance.span(leg.tip(), leg.upper).normalize_or_zero().dot(up) > ALONG;
        (back.dot(up) > ALONG && self.legs.iter().all(stands)).then_some(up)
    }

    /// The turn that makes it stand along +Y and face +Z. `None` unless it [stands](Self::up).
    pub fn facing(&self, stance: &Stance) -> Option<Quat> {
        // Stand it up, and then find its left from the lines across its hips and its shoulders.
        let upright = least_single_turn(self.up(stance)?, Vec3::Y);
        let across = |limbs: &[Limb; 2]| stance.span(limbs[1].upper, limbs[0].upper);
        let mut left = upright.turn(across(&self.legs) + across(&self.arms)).with_y(0.0).try_normalize()?;
        if left.dot(nearest_axis(left)) > SQUARELY_ALONG {
            left = nearest_axis(left);
        }
        // The half-angle form of a turn about Y, which is all zeros for a half turn.
        let yaw = same_bits::try_unit(glam::Vec4::new(0.0, left.z, 0.0, 1.0 + left.x)).unwrap_or(glam::Vec4::Y);
        Some(Quat::from_vec4(yaw).after(upright))
    }
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// Pairs two chains of any lengths, so that each follower ends about where its leader does, and the last follows the last.
fn chain_pairs(leaders: &[NodeId], followers: &[NodeId]) -> impl Iterator<Item = (NodeId, NodeId)> {
    followers.iter().enumerate().filter_map(move |(index, &follower)| {
        let leaders_passed = ((index + 1) * leaders.len()).div_ceil(followers.len());
        Some((leaders[leaders_passed.checked_sub(1)?], follower))
    })
}
