//! Spheres that hold a character in every pose.
//!
//! Each joint has a box around the vertices that it moves, and its [`Reach`] says where each corner of that box can be. A
//! sphere around all of those holds the character.

use rigwork_scene::{Aabb, Assets, DrawPart, Mat3x4, NodeId, Nodes, Sphere};

use super::reach::Tether;
use super::{Margin, Reach, SAFETY};

/// What holds all that some nodes draw, before a [`Margin`] is added.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// While only clips turn joints, and while all may turn.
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

    /// For picking a level of detail.
    #[inline]
    pub fn typical_radius(&self, margin: &Margin) -> f32 {
        if margin.scaled_radius > self.rest_radius { margin.scaled_radius } else { self.rest_radius }
    }

    pub(super) fn grown(mut self, distance: f32) -> Self {
        for sphere in &mut self.spheres {
            sphere.radius += distance;
        }
        self
    }
}

impl Reach {
    /// For `nodes` in which the rig's joints have their own parents, and whose morph weights lie as the rig's do.
    pub(super) fn bounds(&self, nodes: &Nodes, assets: &Assets) -> Bounds {
        let mut bounds = Bounds::default();
        for (kind, sphere) in bounds.spheres.iter_mut().enumerate() {
            // One pass finds the middle of all that a corner can reach, and a second the radius about that.
            let mut extent = Aabb::EMPTY;
            self.visit_corners(nodes, assets, kind, |corner| extent = extent.union(corner.aabb()));
            let center = extent.center();
            let mut radius = 0.0_f32;
            self.visit_corners(nodes, assets, kind, |corner| {
                radius = radius.max(corner.center.distance(center) + corner.radius)
            });
            *sphere = Sphere { center, radius: radius * SAFETY };
        }

        // How far morph targets can move a vertex in model space, for weights beyond their ranges.
        for part in drawn_parts(nodes).filter(|part| !part.weights.is_empty()) {
            // The greatest weights are one at least.
            let greatest = &self.weights[1][part.weights.clone()];
            let reach = assets.meshes()[part.mesh.index()].morph_reach(greatest).size().length();
            for slot in part.palette.clone() {
                let ([_, tether], offset) = self.carrier(nodes, slot);
                bounds.morph_reach = bounds.morph_reach.max(reach * offset.max_stretch() * tether.stretch());
            }
        }
        bounds
    }

    /// The tethers of the rig's joint that carries a slot, and the matrix that leads from the slot's space to its.
    fn carrier(&self, nodes: &Nodes, slot: usize) -> ([Tether; 2], Mat3x4) {
        let mut offset = nodes.layout().slot_offsets()[slot];
        let mut next: Option<NodeId> = Some(nodes.layout().slot_nodes()[slot]);
        while let Some(node) = next.and_then(|id| nodes.get(id).ok()) {
            if let Some(joint) = self.joints.get(node.id().index()) {
                return (joint.tethers, offset);
            }
            offset = node.local() * offset;
            next = node.parent();
        }
        ([Tether::MODEL; 2], offset)
    }

    /// A skinned vertex is a mean of its rigid positions, so whatever holds the corners of the joints' boxes holds it.
    fn visit_corners(&self, nodes: &Nodes, assets: &Assets, kind: usize, mut visit: impl FnMut(Sphere)) {
        for part in drawn_parts(nodes) {
            for (slot, bounds) in self.slot_boxes(part, assets) {
                let (tethers, offset) = self.carrier(nodes, slot);
                for corner in bounds.corners() {
                    visit(tethers[kind].sphere_of(offset.transform_point(corner)));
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
