//! Bounds that hold for every pose that a character can take, found without posing it.
//!
//! A blend can swing a limb outside the bounds of each of its clips, so bounds of sampled poses are not safe. Here a
//! joint that any clip turns is taken to turn every way, and all below it lies within the length of its chain. A second
//! sphere does the same for every joint, and holds whatever goals and overrides turn. All else is in a [`Margin`].

use glam::Vec3;
use rigwork_scene::{Aabb, Assets, DrawPart, Mat3x4, NodeId, Nodes, Sphere, Transform};

use super::Margin;
use super::survey::{NOISE, Survey};
use crate::pose::Property;

/// Covers rounding, and the keys that a survey takes for noise.
pub(crate) const SAFETY: f32 = 1.002;

#[derive(Debug)]
pub(crate) struct Reach {
    /// By node id.
    joints: Vec<JointReach>,
    weights: [Vec<f32>; 2],
}

#[derive(Debug, Clone, Copy)]
struct JointReach {
    /// While only clips turn joints, and while all may turn.
    anchors: [Anchor; 2],
    /// The most that its ancestors stretch any length, and that it does itself.
    stretch_above: f32,
    own_stretch: f32,
    rest: Transform,
}

/// What holds all that some nodes draw, before a [`Margin`] is added.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// As [`JointReach::anchors`].
    spheres: [Sphere; 2],
    /// How far a vertex can move when every morph weight changes by one.
    morph_reach: f32,
    /// The radius of the rig's own nodes as they stand.
    pub rest_radius: f32,
}

impl Bounds {
    /// Its radius is not finite for a margin that has no bound.
    #[inline]
    pub fn sphere(&self, margin: &Margin) -> Sphere {
        let Sphere { center, radius } = self.spheres[usize::from(margin.is_loose)];
        Sphere { center, radius: (radius + margin.shift + margin.morph_excess * self.morph_reach) * margin.growth }
    }

    pub(super) fn grown(mut self, distance: f32) -> Self {
        for sphere in &mut self.spheres {
            sphere.radius += distance;
        }
        self
    }
}

/// Where a node can be while every translation is at rest.
#[derive(Debug, Clone, Copy)]
enum Anchor {
    /// Nothing turns or scales it, so this is its model-space matrix.
    Fixed(Mat3x4),
    /// Its origin is in `origin`, and it stretches no length by more than `stretch`.
    Loose { origin: Sphere, stretch: f32 },
}

impl Anchor {
    const MODEL: Self = Self::Fixed(Mat3x4::IDENTITY);

    fn stretch(&self) -> f32 {
        match self {
            Self::Fixed(matrix) => matrix.max_stretch(),
            Self::Loose { stretch, .. } => *stretch,
        }
    }

    /// Holds `point` of the node's space.
    fn sphere_of(&self, point: Vec3) -> Sphere {
        match *self {
            Self::Fixed(matrix) => Sphere { center: matrix.transform_point(point), radius: 0.0 },
            Self::Loose { origin, stretch } => Sphere { radius: origin.radius + stretch * point.length(), ..origin },
        }
    }

    /// The anchor of a child that stretches by `own_stretch` at most.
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
            JointReach { anchors: [Anchor::MODEL; 2], stretch_above: 1.0, own_stretch: 1.0, rest: Transform::IDENTITY };
        let mut joints = vec![unplaced; nodes.id_count()];
        for node in nodes.parents_first() {
            let [by_clips, by_all] = node.parent().map_or(unplaced, |parent| joints[parent.index()]).anchors;
            let freedom = survey.nodes[node.id().index()].freedom;
            let local = node.local();
            let own_stretch = local.max_stretch().max(freedom.unwrap_or(0.0));
            joints[node.id().index()] = JointReach {
                anchors: [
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
        Margin { is_loose: matches!(self.joints[joint].anchors[0], Anchor::Fixed(_)), ..Margin::NONE }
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

    /// For `nodes` in which the rig's joints have their own parents, and whose morph weights lie as the rig's do.
    pub(super) fn bounds(&self, nodes: &Nodes, assets: &Assets) -> Bounds {
        let mut bounds = Bounds::default();
        for (kind, sphere) in bounds.spheres.iter_mut().enumerate() {
            let mut extent = Aabb::EMPTY;
            self.visit_corners(nodes, assets, kind, |corner| extent = extent.union(corner.aabb()));
            let center = extent.center();
            let mut radius = 0.0_f32;
            self.visit_corners(nodes, assets, kind, |corner| {
                radius = radius.max(corner.center.distance(center) + corner.radius)
            });
            *sphere = Sphere { center, radius: radius * SAFETY };
        }

        for part in drawn_parts(nodes).filter(|part| !part.weights.is_empty()) {
            // The greatest weights are one at least.
            let greatest = &self.weights[1][part.weights.clone()];
            let reach = assets.meshes()[part.mesh.index()].morph_reach(greatest).size().length();
            for slot in part.palette.clone() {
                let ([_, anchor], offset) = self.carrier(nodes, slot);
                bounds.morph_reach = bounds.morph_reach.max(reach * offset.max_stretch() * anchor.stretch());
            }
        }
        bounds
    }

    /// The anchors of the rig's joint that carries a slot, and the matrix that leads from the slot's space to its.
    fn carrier(&self, nodes: &Nodes, slot: usize) -> ([Anchor; 2], Mat3x4) {
        let mut offset = nodes.layout().slot_offsets()[slot];
        let mut next: Option<NodeId> = Some(nodes.layout().slot_nodes()[slot]);
        while let Some(node) = next.and_then(|id| nodes.get(id).ok()) {
            if let Some(joint) = self.joints.get(node.id().index()) {
                return (joint.anchors, offset);
            }
            offset = node.local() * offset;
            next = node.parent();
        }
        ([Anchor::MODEL; 2], offset)
    }

    /// A skinned vertex is a mean of its rigid positions, so whatever holds the corners of the joints' boxes holds it.
    fn visit_corners(&self, nodes: &Nodes, assets: &Assets, kind: usize, mut visit: impl FnMut(Sphere)) {
        for part in drawn_parts(nodes) {
            for (slot, bounds) in self.slot_boxes(part, assets) {
                let (anchors, offset) = self.carrier(nodes, slot);
                for corner in bounds.corners() {
                    visit(anchors[kind].sphere_of(offset.transform_point(corner)));
                }
            }
        }
    }

    /// For each slot that moves some of `part`, the box around those vertices under any morph weights.
    fn slot_boxes(&self, part: &DrawPart, assets: &Assets) -> impl Iterator<Item = (usize, Aabb)> {
        let mesh = &assets.meshes()[part.mesh.index()];
        let [low, high] = self.weights.each_ref().map(|ends| mesh.morph_reach(&ends[part.weights.clone()]));
        let slot_count = if part.skinned { mesh.joint_count() } else { part.palette.len() };
        part.palette.clone().take(slot_count).filter_map(move |slot| {
            let rest = if part.skinned { mesh.joint_bounds()[slot - part.palette.start] } else { mesh.bounds() };
            let morphed = Aabb { min: rest.min + low.min + high.min, max: rest.max + low.max + high.max };
            (!rest.is_empty()).then_some((slot, morphed))
        })
    }
}

/// Those of every level of detail.
fn drawn_parts(nodes: &Nodes) -> impl Iterator<Item = &DrawPart> {
    (0..nodes.layout().level_count()).flat_map(|level| nodes.layout().parts(level))
}
