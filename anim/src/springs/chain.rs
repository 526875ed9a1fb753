//! Chains and colliders, as a game describes them.

use glam::Vec3;
use rigwork_scene::NodeId;

use crate::animator_error::Result;
use crate::rig::lineage;
use crate::{AnimatorError, BoneSelector, Rig};

/// How one bone swings. The numbers mean what VRM's do at 60 frames a second, and are in the model's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spring {
    pub(super) stiffness: f32,
    pub(super) drag: f32,
    pub(super) gravity: Vec3,
    pub(super) radius: f32,
}

impl Default for Spring {
    /// VRM's defaults: a stiffness of 1, a drag of 0.5, and neither gravity nor a radius.
    fn default() -> Self {
        Self { stiffness: 1.0, drag: 0.5, gravity: Vec3::ZERO, radius: 0.0 }
    }
}

impl Spring {
    /// How hard it pulls back to where the clips have it: the speed that its tip gains in a sixtieth of a second.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness, ..self }
    }

    /// The share of its speed that it loses in a sixtieth of a second, from 0 to 1.
    #[must_use]
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// A steady pull in world space, in the unit of the stiffness: VRM's direction times its power.
    #[must_use]
    pub fn with_gravity(self, gravity: Vec3) -> Self {
        Self { gravity, ..self }
    }

    /// How far its tip keeps from colliders.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }
}

/// A shape on a bone, which the tips of springs keep out of. Points are in the bone's space, and radii in the model's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Collider {
    pub(super) bone: NodeId,
    pub(super) ends: [Vec3; 2],
    pub(super) radius: f32,
}

impl Collider {
    /// All within `radius` of `center`.
    pub fn sphere(bone: NodeId, center: Vec3, radius: f32) -> Self {
        Self::capsule(bone, [center; 2], radius)
    }

    /// All within `radius` of the line between its `ends`.
    pub fn capsule(bone: NodeId, ends: [Vec3; 2], radius: f32) -> Self {
        Self { bone, ends, radius }
    }
}

/// Bones that swing, each below the one before and pointing at the next.
#[derive(Debug, Clone, PartialEq)]
pub struct SpringChain {
    pub(super) joints: Vec<(NodeId, Spring)>,
    pub(super) tail: Option<Tail>,
    pub(super) colliders: Vec<Collider>,
    pub(super) center: Option<NodeId>,
}

/// What the last bone points at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Tail {
    Bone(NodeId),
    /// In the last bone's space.
    Point(Vec3),
}

impl SpringChain {
    /// Bones with a spring each. Unless told otherwise, the last has a tail of 7 cm that goes on the way its bone does.
    pub fn new(joints: impl IntoIterator<Item = (NodeId, Spring)>) -> Self {
        Self { joints: Vec::from_iter(joints), tail: None, colliders: Vec::new(), center: None }
    }

    /// Every bone from `first` down to `last`, all with one spring.
    ///
    /// # Errors
    /// There is no such bone, or `last` does not descend from `first`.
    pub fn between<'k>(
        rig: &Rig,
        first: impl Into<BoneSelector<'k>>,
        last: impl Into<BoneSelector<'k>>,
        spring: Spring,
    ) -> Result<Self> {
        let first = first.into();
        let last = last.into();
        let top = rig.bone(first)?;
        let upward: Vec<_> = lineage(rig.nodes(), rig.bone(last)?).collect();
        let steps = upward.iter().position(|&bone| bone == top);
        let steps =
            steps.ok_or_else(|| AnimatorError::invalid(format_args!("bone {last} does not descend from {first}")))?;
        Ok(Self::new(upward[..=steps].iter().rev().map(|&bone| (bone, spring))))
    }

    /// Has the last bone point at one of its descendants, which does not swing by itself.
    #[must_use]
    pub fn with_tail_bone(self, bone: NodeId) -> Self {
        Self { tail: Some(Tail::Bone(bone)), ..self }
    }

    /// Has the last bone point at a point of its own space.
    #[must_use]
    pub fn with_tail_point(self, point: Vec3) -> Self {
        Self { tail: Some(Tail::Point(point)), ..self }
    }

    /// Keeps it out of a group of colliders too.
    #[must_use]
    pub fn with_colliders(mut self, group: &[Collider]) -> Self {
        self.colliders.extend(group);
        self
    }

    /// Swings it only by motion relative to `bone`, so that running does not leave it streaming.
    #[must_use]
    pub fn with_center(self, bone: NodeId) -> Self {
        Self { center: Some(bone), ..self }
    }
}
