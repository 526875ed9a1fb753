//! Plays one clip of the source.

use rigwork_scene::{NodeId, Nodes};

use super::stance::Stance;
use crate::pose::Property;
use crate::{Pose, Poser, PreparedClip, Sample, SimdPath, Skeleton};

pub(super) struct Player {
    clip: PreparedClip,
    poser: Poser,
    pose: Pose,
    /// The nodes at the last time sought.
    pub stance: Stance,
}

impl Player {
    /// `clip` must have been prepared for `skeleton`, which must be that of `nodes`.
    pub fn new(nodes: &Nodes, skeleton: &Skeleton, clip: PreparedClip) -> Self {
        // Lockstep peers that each retarget a clip must get the same one.
        let poser = Poser::with_path(SimdPath::PORTABLE);
        Self { clip, poser, pose: Pose::new(skeleton), stance: Stance::saved(nodes) }
    }

    pub fn seek(&mut self, time: f32) -> &Stance {
        let sampled = self.poser.sample([Sample::new(&self.clip, time, 1.0)], &mut self.pose);
        sampled.expect("the clip and the pose are of one skeleton");
        self.stance.pose(|node, _| self.pose.local(node.id().index()));
        &self.stance
    }

    pub fn morph_weights(&self) -> &[f32] {
        self.pose.morph_weights()
    }

    /// Whether the clip has keys for this property of a node.
    pub fn drives(&self, node: NodeId, property: Property) -> bool {
        self.clip.data.drives(property, self.clip.skeleton().place(node.index()))
    }

    pub fn drives_morph_weight(&self, weight: usize) -> bool {
        self.clip.data.drives(Property::MorphWeight, weight)
    }
}
