//! The order in which a skeleton stores its joints.
//!
//! Joints fall into tiers by how much of the character they move, and each tier is depth first. So parents come before
//! their children, a limb's joints lie together, and any number of the first tiers is a skeleton with fewer joints.
//!
//! A clip is sampled only up to the last joint that it moves. So the last tier, which has the fingers and an editor's
//! controls, ends with the joints that few clips move.

use glam::Vec3;

/// The tiers of joints that move something drawn.
pub(super) const TIERS: usize = 4;
/// Each tier but the last holds the joints whose branch spans at least this share of the widest branch. On a human
/// figure that is about limbs, then hands and feet, then fingers.
pub(super) const LEAST_SPANS: [f32; TIERS - 1] = [1.0 / 8.0, 1.0 / 32.0, 1.0 / 128.0];
/// Joints that are drawn but never moved, and after them those that move nothing drawn.
const STILL: usize = TIERS;
const UNSEEN: usize = TIERS + 1;

/// What is known of a joint beyond its place in the hierarchy.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Importance {
    /// How far from its rest position what it carries can lie, in model space.
    pub span: f32,
    /// Whether a clip may drive it.
    pub is_animated: bool,
    /// Zero if most clips take it from its rest pose, and one more for each halving of that share.
    pub rarity: u32,
}

impl Default for Importance {
    fn default() -> Self {
        Self { span: 0.0, is_animated: true, rarity: 0 }
    }
}

/// One joint of a list in which parents come first, depth first.
pub(super) struct Branch {
    /// An index into that list.
    pub parent: Option<usize>,
    /// In model space, at rest.
    pub position: Vec3,
    pub is_drawn: bool,
    pub importance: Importance,
}

/// The indices of `branches` in the order to store them in, and where each of the [`TIERS`] ends.
pub(super) fn arrange(mut branches: Vec<Branch>) -> (Vec<usize>, [usize; TIERS]) {
    let has_spans = branches.iter().any(|branch| branch.is_drawn && branch.importance.span > 0.0);

    // Hand each joint's importance up to its parent, so that none falls into a later tier than its children.
    for index in (0..branches.len()).rev() {
        let Branch { parent: Some(parent), position, is_drawn, importance } = branches[index] else { continue };
        let parent = &mut branches[parent];
        parent.importance.is_animated |= importance.is_animated;
        parent.importance.rarity = parent.importance.rarity.min(importance.rarity);
        // A bone that only controls others in an editor carries nothing, however far out it lies.
        if is_drawn && (importance.span > 0.0 || !has_spans) {
            parent.importance.span = parent.importance.span.max(importance.span + position.distance(parent.position));
        }
    }

    // Give each joint a tier: one later for each threshold that its span falls below.
    let drawn = branches.iter().filter(|branch| branch.is_drawn);
    let widest = drawn.map(|branch| branch.importance.span).fold(0.0, f32::max);
    let tier = |index: usize| match &branches[index] {
        Branch { is_drawn: false, .. } => UNSEEN,
        Branch { importance: Importance { is_animated: false, .. }, .. } => STILL,
        branch => LEAST_SPANS.iter().filter(|&&share| branch.importance.span < share * widest).count(),
    };
    let mut tiers: Vec<usize> = (0..branches.len()).map(tier).collect();
    // A span that overflowed could break the rule above.
    for (index, branch) in branches.iter().enumerate() {
        tiers[index] = tiers[index].max(branch.parent.map_or(0, |parent| tiers[parent]));
    }

    // The sort is stable, so joints that are alike stay depth first.
    let rarity = |index: usize| if tiers[index] == TIERS - 1 { branches[index].importance.rarity } else { 0 };
    let mut order: Vec<usize> = (0..branches.len()).collect();
    order.sort_by_key(|&index| (tiers[index], rarity(index)));
    let ends = std::array::from_fn(|last| order.partition_point(|&index| tiers[index] <= last));
    (order, ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_tier_ends_with_what_seldom_moves_and_parents_still_come_first() {
        let joint = |parent, span, rarity| Branch {
            parent,
            position: Vec3::ZERO,
            is_drawn: true,
            importance: Importance { span, is_animated: true, rarity },
        };
        let limbs = [joint(None, 1.0, 5), joint(Some(0), 1.0, 5), joint(Some(0), 1.0, 0)];
        let controls = [joint(Some(0), 0.0, 3), joint(Some(0), 0.0, 1), joint(Some(0), 0.0, 4), joint(Some(5), 0.0, 0)];
        assert_eq!(arrange(limbs.into_iter().chain(controls).collect()), (vec![0, 1, 2, 5, 6, 4, 3], [3, 3, 3, 7]));
    }
}
