//! Chooses the two poses that are taken to mean the same, and turns two humanoids to face the same way.

use glam::Vec3;
use rigwork_scene::{NodeId, Transform};

use crate::retarget::floor;
use crate::retarget::humanoid::Humanoid;
use crate::retarget::matching::Matching;
use crate::retarget::player::Player;
use crate::retarget::stance::Stance;
use crate::same_bits;

/// Two skeletons are of one build if their joints' offsets agree within this share of the mean bone.
const SAME_BUILD: f32 = 0.02;
/// Fewer bones could agree by chance.
const FEWEST_COMPARED: usize = 4;
/// The cosine of half a degree: what two unit quaternions a degree apart have for their dot product.
const SAME_ROTATION: f32 = 0.999_96;

pub(super) struct Rests {
    pub source: Stance,
    pub target: Stance,
    /// The source and the target, if both are humanoids that stand and are matched by role. Both stances then face +Z.
    pub humanoids: Option<[Humanoid; 2]>,
    /// How far the source's rest pose is below the floor of the clip.
    pub rise: f32,
}

impl Rests {
    /// For a match by names: the saved poses. Two humanoids are turned to face alike, and no more.
    pub fn by_names(matching: &Matching, player: &mut Player) -> Self {
        let mut rests = Self::of(saved_stances(matching));
        if let Some(humanoids) = matching.humanoids() {
            rests.face_alike(humanoids, rests.source.clone(), player);
        }
        rests
    }

    /// For a match by roles: the bound poses, unless it `keeps_stance`. Two humanoids also get a floor to stand on.
    pub fn by_roles(matching: &Matching, keeps_stance: bool, player: &mut Player, times: &[f32]) -> Self {
        let mut rests = Self::of(if keeps_stance { saved_stances(matching) } else { bound_stances(matching) });
        let Some(humanoids @ [source, _]) = matching.humanoids() else { return rests };
        let standing = standing(source, &rests.source, player.seek(0.0));
        if !rests.face_alike(humanoids, standing, player) {
            return rests;
        }

        // Motion capture rests anywhere and anyhow, so its floor and its stance come from the clip.
        if !floor::is_on_the_ground(source, &rests.source) {
            if matching.source.bound.is_none() && !keeps_stance {
                floor::close_legs(source, &mut rests.source);
                floor::level_feet(source, &mut rests.source, player, times);
            }
            rests.rise = floor::rise(source, &rests.source, player, times);
        }
        rests.humanoids = Some(humanoids.clone());
        rests
    }

    fn of([source, target]: [Stance; 2]) -> Self {
        Self { source, target, humanoids: None, rise: 0.0 }
    }

    /// Takes `standing` for the source's rest pose, and turns both poses and the `player` to face +Z. Unless both
    /// humanoids stand, it changes nothing and gives false.
    fn face_alike(&mut self, [source, target]: &[Humanoid; 2], standing: Stance, player: &mut Player) -> bool {
        let Some(source_facing) = source.facing(&standing) else { return false };
        let Some(target_facing) = target.facing(&self.target) else { return false };
        self.source = standing;
        self.source.set_facing(source_facing);
        self.target.set_facing(target_facing);
        player.stance.set_facing(source_facing);
        true
    }
}

/// Some motion libraries lay every bone along one axis at rest, and others rest along an axis that the clips do not
/// stand on. The clip's `first` frame then helps out.
fn standing(humanoid: &Humanoid, rest: &Stance, first: &Stance) -> Stance {
    let Some(facing) = humanoid.facing(rest) else { return first.clone() };
    let mut standing = rest.clone();
    if humanoid.up(rest) != Some(Vec3::Y) && humanoid.up(first) == Some(Vec3::Y) {
        standing.turn(humanoid.trunk.hips, facing);
    }
    standing
}

fn saved_stances(matching: &Matching) -> [Stance; 2] {
    [&matching.source, &matching.target].map(|figure| Stance::saved(&figure.nodes))
}

/// A model with no skin may also have been saved in mid-motion. If it is of the other's build, the two can be compared
/// joint by joint, whatever the pose.
fn bound_stances(matching: &Matching) -> [Stance; 2] {
    let [mut source, target] = saved_stances(matching);
    match (&matching.source.bound, &matching.target.bound) {
        (Some(source), Some(target)) => [source.clone(), target.clone()],
        (Some(bound), None) if build_ratio(matching, &source, &target).is_none() => [bound.clone(), target],
        (None, Some(bound)) => {
            if let Some(ratio) = build_ratio(matching, &source, bound) {
                imitate(matching, &mut source, bound, ratio);
            }
            [source, bound.clone()]
        }
        _ => [source, target],
    }
}

/// Whether the parent of a matched bone is matched to its leader's parent.
fn is_jointed_alike(matching: &Matching, leader: NodeId, bone: NodeId) -> bool {
    let parent = matching.target.parent(bone).filter(|&parent| matching.target.is_bone(parent));
    parent.and_then(|parent| matching.leader(parent)).is_some_and(|above| Some(above) == matching.source.parent(leader))
}

/// The source's size over the target's, if nearly all their joints sit alike on their parents. Hips under a root may not.
fn build_ratio(matching: &Matching, source: &Stance, target: &Stance) -> Option<f32> {
    let pairs = matching.target.bones().filter_map(|bone| Some((matching.leader(bone)?, bone)));
    let offsets: Vec<[Vec3; 2]> = pairs
        .filter(|&(leader, bone)| is_jointed_alike(matching, leader, bone))
        .map(|(leader, bone)| [source.local(leader).translation, target.local(bone).translation])
        .collect();

    // The median ratio of the offsets' lengths is that of the sizes.
    let mut ratios: Vec<f32> = offsets
        .iter()
        .map(|[source, target]| source.length() / target.length())
        .filter(|ratio| ratio.is_normal())
        .collect();
    if ratios.len() < FEWEST_COMPARED {
        return None;
    }
    ratios.sort_by(f32::total_cmp);
    let ratio = ratios[ratios.len() / 2];

    // At that ratio, all offsets but one must agree.
    let slack = SAME_BUILD * offsets.iter().map(|[source, _]| source.length()).sum::<f32>() / offsets.len() as f32;
    let differing = offsets.iter().filter(|[source, target]| source.distance(*target * ratio) > slack).count();
    (differing <= 1).then_some(ratio)
}

/// Puts `source` in the pose of `target`, as far as their joints have the same axes.
fn imitate(matching: &Matching, source: &mut Stance, target: &Stance, ratio: f32) {
    let followers = matching.followers();
    source.pose(|node, above| {
        let shares_axes = |&bone: &NodeId| {
            let parents = same_bits::dot(above.rotation(node.parent()), target.rotation(matching.target.parent(bone)));
            matching.target.is_bone(bone)
                && (is_jointed_alike(matching, node.id(), bone) || parents.abs() > SAME_ROTATION)
        };
        followers[node.id().index()].filter(shares_axes).map_or(node.transform(), |bone| {
            let local = target.local(bone);
            Transform { translation: local.translation * ratio, rotation: local.rotation, ..node.transform() }
        })
    });
}
