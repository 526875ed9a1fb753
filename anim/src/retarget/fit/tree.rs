//! The target's matched bones as a tree of their own, and what its shape says of a creature of any kind.

use rigwork_scene::NodeId;

use crate::retarget::matching::Matching;
use crate::retarget::stance::Stance;
use crate::rig::lineage;

/// A fork below this share of the highest bone's height is on the ground.
const GROUND: f32 = 0.05;
/// Hips below this share of all the bones' lengths are not held up by legs.
const LOWEST_HIPS: f32 = 0.005;

/// All lists are by target node.
pub(super) struct MatchedTree {
    above: Vec<Option<NodeId>>,
    below: Vec<Vec<NodeId>>,
    /// The bone from which most of the body branches. One on the ground is a root with controls, and comes last.
    hips: Option<NodeId>,
    carries_body: Vec<bool>,
}

impl MatchedTree {
    pub fn new(matching: &Matching, rest: &Stance) -> Self {
        let nodes = &matching.target.nodes;
        let counts = |node: NodeId| matching.leader(node).is_some() && matching.target.is_bone(node);

        // Link each matched bone to the nearest matched one above it.
        let mut above = vec![None; nodes.id_count()];
        let mut below = vec![Vec::new(); nodes.id_count()];
        for node in nodes.parents_first() {
            let nearest = node.parent().and_then(|parent| counts(parent).then_some(parent).or(above[parent.index()]));
            above[node.id().index()] = nearest;
            if let Some(nearest) = nearest.filter(|_| counts(node.id())) {
                below[nearest.index()].push(node.id());
            }
        }

        // The hips are the fork with the most bones below it.
        let order: Vec<_> = nodes.parents_first().map(|node| node.id()).filter(|&node| counts(node)).collect();
        let mut sizes = vec![0_usize; nodes.id_count()];
        for bone in order.iter().rev() {
            sizes[bone.index()] = 1 + below[bone.index()].iter().map(|next| sizes[next.index()]).sum::<usize>();
        }
        // A branch that ends at once is a helper, such as a control or a socket, and not a limb.
        let limbs = |bone: &NodeId| below[bone.index()].iter().filter(|next| !below[next.index()].is_empty()).count();
        let height = |bone: &NodeId| rest.position(*bone).y;
        let ground = order.iter().map(height).fold(0.0, f32::max) * GROUND;
        let forks = order.into_iter().filter(|bone| limbs(bone) > 1);
        let hips = forks.max_by_key(|bone| (height(bone) > ground, sizes[bone.index()]));

        let mut carries_body = vec![false; nodes.id_count()];
        for bone in hips.into_iter().flat_map(|hips| lineage(nodes, hips)) {
            carries_body[bone.index()] = true;
        }
        Self { above, below, hips, carries_body }
    }

    pub fn above(&self, node: NodeId) -> Option<NodeId> {
        self.above[node.index()]
    }

    pub fn below(&self, node: NodeId) -> &[NodeId] {
        &self.below[node.index()]
    }

    /// Whether it is the hips or above them.
    pub fn carries_body(&self, node: NodeId) -> bool {
        self.carries_body[node.index()]
    }

    /// The target's size over the source's: by the hips' heights, which keeps feet from sliding, or else by the bones' lengths.
    pub fn size_ratio(&self, matching: &Matching, [source, target]: [&Stance; 2]) -> f32 {
        let mut source_length = 0.0;
        let mut target_length = 0.0;
        for from in (0..self.below.len()).map(NodeId::new) {
            for &to in self.below(from) {
                let leaders = matching.leader(from).zip(matching.leader(to));
                source_length += leaders.map_or(0.0, |(from, to)| source.span(from, to).length());
                target_length += target.span(from, to).length();
            }
        }
        let by_height = self.hips.and_then(|hips| {
            let source_height = source.position(matching.leader(hips)?).y;
            let target_height = target.position(hips).y;
            let stand = source_height > source_length * LOWEST_HIPS && target_height > target_length * LOWEST_HIPS;
            stand.then_some(target_height / source_height)
        });
        Some(by_height.unwrap_or(target_length / source_length)).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
    }
}
