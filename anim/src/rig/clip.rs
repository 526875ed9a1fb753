//! A prepared clip, with what an animator needs to know about it.

use std::ops::{BitOrAssign, Range};

use rigwork_scene::Transform;

use crate::{PreparedClip, TrackTarget};

/// A set of a joint's translation, rotation and scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Properties(u8);

impl Properties {
    pub const NONE: Self = Self(0);
    pub const TRANSLATION: Self = Self(1);
    pub const ROTATION: Self = Self(2);
    pub const SCALE: Self = Self(4);
    pub const ALL: Self = Self(7);

    /// All three at once, or if they must be told `apart`, one at a time.
    pub fn groups(apart: bool) -> &'static [Self] {
        if apart { &[Self::TRANSLATION, Self::ROTATION, Self::SCALE] } else { &[Self::ALL] }
    }

    #[inline]
    pub fn has(self, property: Self) -> bool {
        self.0 & property.0 != 0
    }

    /// These properties from `inside`, and the others from `outside`.
    #[inline]
    pub fn select(self, inside: &Transform, outside: &Transform) -> Transform {
        let source = |property| if self.has(property) { inside } else { outside };
        Transform {
            translation: source(Self::TRANSLATION).translation,
            rotation: source(Self::ROTATION).rotation,
            scale: source(Self::SCALE).scale,
        }
    }
}

impl BitOrAssign for Properties {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Debug, Clone)]
pub(crate) struct RigClip {
    pub prepared: PreparedClip,
    /// How far its translations can take a vertex outside the rig's sphere. Infinite when it can mirror a node, since
    /// a renderer reads the winding from the instance's nodes, where the pose must then be kept.
    pub slack: f32,
    pub name: String,
    /// The joints that it drives, by rising index.
    pub joints: Vec<(usize, Properties)>,
    /// The morph weights that it drives, without overlaps.
    pub weights: Vec<Range<usize>>,
}

impl RigClip {
    pub fn new(name: &str, prepared: PreparedClip, slack: f32) -> Self {
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        for target in prepared.targets() {
            match target {
                TrackTarget::Translation(joint) => joints.push((joint, Properties::TRANSLATION)),
                TrackTarget::Rotation(joint) => joints.push((joint, Properties::ROTATION)),
                TrackTarget::Scale(joint) => joints.push((joint, Properties::SCALE)),
                TrackTarget::MorphWeights { first, count } => weights.push(first..first + count),
            }
        }
        joints.sort_by_key(|&(joint, _)| joint);
        joints.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 |= later.1).is_some());
        weights.sort_by_key(|range| (range.start, usize::MAX - range.end));
        weights.dedup_by_key(|range| range.start);
        Self { prepared, slack, name: name.to_owned(), joints, weights }
    }

    #[inline]
    pub fn duration(&self) -> f32 {
        self.prepared.duration()
    }

    /// What it drives of `joint`.
    pub fn properties(&self, joint: usize) -> Properties {
        let found = self.joints.binary_search_by_key(&joint, |&(joint, _)| joint);
        found.map_or(Properties::NONE, |index| self.joints[index].1)
    }

    /// What it drives of the morph weights of the node whose first weight is `first`.
    pub fn weights_from(&self, first: usize) -> Range<usize> {
        let found = self.weights.binary_search_by_key(&first, |range| range.start);
        found.map_or(0..0, |index| self.weights[index].clone())
    }
}
