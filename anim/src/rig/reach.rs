//! Where each joint can be in any pose that a character can take, found without posing it.
//!
//! A blend can swing a limb outside the bounds of each of its clips, so bounds of sampled poses are not safe. Here a
//! joint that any clip turns is taken to turn every way, and all below it lies within the length of its chain. That is
//! its [`Tether`]. A second one does the same for every joint, and holds whatever goals and overrides turn. All else is
//! in a [`Margin`].

use glam::Vec3;
use rigwork_scene::{Mat3x4, Nodes, Sphere, Transform};

use super::Margin;
use super::survey::{NOISE, Survey};
use crate::pose::Property;

/// Covers rounding, and the keys that a survey takes for noise.
pub(crate) const SAFETY: f32 = 1.002;

#[derive(Debug)]
pub(crate) struct Reach {
    /// By node id.
    pub(super) joints: Vec<JointReach>,
    /// The least and the greatest of each morph weight.
    pub(super) weights: [Vec<f32>; 2],
}

#[derive(Debug, Clone, Copy)]
pub(super) struct JointReach {
    /// While only clips turn joints, and while all may turn.
    pub tethers: [Tether; 2],
    /// The most that its ancestors stretch any length, and that it does itself.
    stretch_above: f32,
    own_stretch: f32,
    rest: Transform,
}

/// Where a node can be while every translation is at rest.
#[derive(Debug, Clone, Copy)]
pub(super) enum Tether {
    /// Nothing turns or scales it, so this is its model-space matrix.
    Fixed(Mat3x4),
    /// Its origin is in `origin`, and it stretches no length by more than `stretch`.
    Loose { origin: Sphere, stretch: f32 },
}

impl Tether {
    pub const MODEL: Self = Self::Fixed(Mat3x4::IDENTITY);

    pub fn stretch(&self) -> f32 {
        match self {
            Self::Fixed(matrix) => matrix.max_stretch(),
            Self::Loose { stretch, .. } => *stretch,
        }
    }

    /// Holds `point` of the node's space.
    pub fn sphere_of(&self, point: Vec3) -> Sphere {
        match *self {
            Self::Fixed(matrix) => Sphere { center: matrix.transform_point(point), radius: 0.0 },
            Self::Loose { origin, stretch } => Sphere { radius: origin.radius + stretch * point.length(), ..origin },
        }
    }

    /// The tether of a child that stretches by `own_stretch` at most.
    fn child(&self, local: Mat3x4, own_stretch: f32, is_free: bool) -> Self {
        match self {
            Self::Fixed(matrix) if !is_free => Self::Fixed(*matrix * local),
            _ => Self::Loose { origin: self.sphere_of(local.translation()), stretch: self.stretch() * own_stretch },
        }
    }
}

impl Reach {
    pub(super) fn new(nodes: &Nodes, survey: &Survey) -> Self {
        let unplaced =
            JointReach { tethers: [Tether::MODEL; 2], stretch_above: 1.0, own_stretch: 1.0, rest: Transform::IDENTITY };
        let mut joints = vec![unplaced; nodes.id_count()];

        // From the roots down, a joint stays fixed until one that is free to turn lets all below it swing.
        for node in nodes.parents_first() {
            let [by_clips, by_all] = node.parent().map_or(unplaced, |parent| joints[parent.index()]).tethers;
            let freedom = survey.nodes[node.id().index()].freedom;
            let local = node.local();
            let own_stretch = local.max_stretch().max(freedom.unwrap_or(0.0));
            joints[node.id().index()] = JointReach {
                tethers: [
                    by_clips.child(local, own_stretch, freedom.is_some()),
                    by_all.child(local, own_stretch, true),
                ],
                stretch_above: by_all.stretch(),
                own_stretch,
                rest: Transform { translation: local.translation(), ..node.transform() },
            };
        }
        Self { joints, weights: survey.weights.clone() }
    }

    /// The most that a joint's ancestors stretch any length.
    pub(super) fn stretch_above(&self, joint: usize) -> f32 {
        self.joints[joint].stretch_above
    }

    /// The most that a length in a joint's own space is stretched.
    pub(super) fn stretch(&self, joint: usize) -> f32 {
        self.joints[joint].stretch_above * self.joints[joint].own_stretch
    }

    /// For turning a joint in any way.
    #[inline]
    pub fn turn_margin(&self, joint: usize) -> Margin {
        Margin { is_loose: matches!(self.joints[joint].tethers[0], Tether::Fixed(_)), ..Margin::NONE }
    }

    /// For taking one property of a joint any part of the way to that of `target`.
    pub fn pull_margin(&self, joint: usize, property: Property, target: &Transform) -> Margin {
        let JointReach { rest, stretch_above, .. } = self.joints[joint];
        match property {
            Property::Translation => {
                // Zero times an overflow must not become a NaN.
                let distance = target.translation.distance(rest.translation).min(f32::MAX);
                Margin { shift: distance * stretch_above * SAFETY, ..Margin::NONE }
            }
            Property::Rotation if target.rotation != rest.rotation => self.turn_margin(joint),
            Property::Scale if target.scale != rest.scale => Margin {
                mirrors: target.scale.is_negative_bitmask() != rest.scale.is_negative_bitmask(),
                ..self.stretch_margin(joint, target.scale.abs().max_element())
            },
            _ => Margin::NONE,
        }
    }

    /// For adding up to `size` to a joint's translation or scale, or to a morph weight.
    pub fn offset_margin(&self, joint: usize, property: Property, size: f32) -> Margin {
        match property {
            Property::Translation => {
                Margin { shift: size.min(f32::MAX) * self.stretch_above(joint) * SAFETY, ..Margin::NONE }
            }
            Property::Rotation => self.turn_margin(joint),
            Property::Scale => self.stretch_margin(joint, self.joints[joint].own_stretch + size),
            Property::MorphWeight => Margin { morph_excess: size, ..Margin::NONE },
        }
    }

    /// For taking a joint any part of the way to `target`.
    pub fn transform_margin(&self, joint: usize, target: &Transform) -> Margin {
        let margins = Property::OF_JOINTS.map(|property| self.pull_margin(joint, property, target));
        margins.into_iter().fold(Margin::NONE, Margin::plus)
    }

    /// For a joint whose local matrix is fixed.
    pub(super) fn matrix_margin(&self, joint: usize, matrix: &Mat3x4) -> Margin {
        let moved = self.pull_margin(joint, Property::Translation, &Transform::from_translation(matrix.translation()));
        moved.plus(self.stretch_margin(joint, matrix.max_stretch()))
    }

    fn stretch_margin(&self, joint: usize, stretch: f32) -> Margin {
        let growth = (stretch / self.joints[joint].own_stretch).max(1.0);
        Margin { growth, is_loose: growth > 1.0 + NOISE || self.turn_margin(joint).is_loose, ..Margin::NONE }
    }
}
