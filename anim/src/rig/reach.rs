//! Bounds that hold for every blend of a model's clips, found without sampling any.
//!
//! A blend can swing a limb outside the bounds of each of its clips, so bounds of sampled poses are not safe. Here a
//! joint that any clip turns is taken to turn every way, and all below it lies within the length of its chain.
//! Translations differ most from clip to clip, so each clip has its own slack for them.

use glam::Vec3;
use rigwork_scene::{
    Aabb, Assets, ChannelTarget, Clip, DrawPart, Layout, Mat3x4, NodeId, NodeRef, Nodes, Property, Sphere,
};

use super::envelope::Envelope;
use super::lineage;

/// Keys closer than this to the rest pose are an exporter's rounding. [`MARGIN`] covers them.
const NOISE: f32 = 2e-6;
const MARGIN: f32 = 1.002;

#[derive(Debug, Clone)]
pub(super) struct Reach {
    /// By node id.
    anchors: Vec<Anchor>,
    /// The range of each morph weight. It always includes 0 to 1, which covers most weights set by hand.
    weights: [Vec<f32>; 2],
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

    /// The anchor of a child. `freedom` is its greatest scale, if a clip turns or scales it.
    fn child(&self, local: Mat3x4, freedom: Option<f32>) -> Self {
        if let (Self::Fixed(matrix), None) = (self, freedom) {
            return Self::Fixed(*matrix * local);
        }
        let own = local.max_stretch().max(freedom.unwrap_or(0.0));
        Self::Loose { origin: self.sphere_of(local.translation()), stretch: self.stretch() * own }
    }
}

/// How one clip moves nodes from their rest translations.
#[derive(Default)]
struct Shifts {
    distances: Vec<(NodeId, f32)>,
    mirrors: bool,
}

impl Reach {
    /// Also gives each clip's slack.
    pub fn new(nodes: &Nodes, clips: &[Clip]) -> (Self, Vec<f32>) {
        let rest = nodes.morph_weights().iter();
        let weights = [rest.clone().map(|weight| weight.min(0.0)).collect(), rest.map(|at| at.max(1.0)).collect()];
        let mut reach = Self { anchors: vec![Anchor::Fixed(Mat3x4::IDENTITY); nodes.id_count()], weights };
        let mut freedoms = vec![None; nodes.id_count()];
        let shifts: Vec<_> = clips.iter().map(|clip| reach.survey(nodes, clip, &mut freedoms)).collect();
        for node in nodes.parents_first() {
            let index = node.id().index();
            reach.anchors[index] = reach.above(&node).child(node.local(), freedoms[index]);
        }
        let spans = drawn_spans(nodes);
        let slacks = shifts.iter().map(|shifts| reach.slack(nodes, &spans, shifts)).collect();
        (reach, slacks)
    }

    fn above(&self, node: &NodeRef) -> Anchor {
        node.parent().map_or(Anchor::Fixed(Mat3x4::IDENTITY), |parent| self.anchors[parent.index()])
    }

    /// Widens `freedoms` and the weights' ranges to what `clip` does.
    fn survey(&mut self, nodes: &Nodes, clip: &Clip, freedoms: &mut [Option<f32>]) -> Shifts {
        let mut shifts = Shifts::default();
        for channel in &clip.channels {
            let ChannelTarget::Node { node: id, property } = channel.target else { continue };
            let Ok(node) = nodes.get(id) else { continue };
            let (envelope, rest) = (Envelope::of(channel), node.transform());
            let differs = |from: &[f32], size: f32| envelope.distance_from(from) > NOISE * size;
            let mut free = |scale: f32| freedoms[id.index()] = Some(scale.max(freedoms[id.index()].unwrap_or(0.0)));
            match property {
                Property::MorphWeights => self.widen_weights(&node, &envelope),
                _ if node.matrix().is_some() => {}
                Property::Translation => shifts.distances.push((id, envelope.distance_from(rest.translation.as_ref()))),
                Property::Rotation if [1.0, -1.0].iter().all(|&sign| differs((rest.rotation * sign).as_ref(), 1.0)) => {
                    free(0.0);
                }
                Property::Scale if differs(rest.scale.as_ref(), rest.scale.abs().min_element()) => {
                    free(envelope.magnitude());
                    shifts.mirrors |= envelope.changes_sign_from(rest.scale.as_ref());
                }
                _ => {}
            }
        }
        shifts
    }

    fn widen_weights(&mut self, node: &NodeRef, envelope: &Envelope) {
        let [lows, highs] = &mut self.weights;
        for ((weight, low), high) in node.morph_weight_range().zip(&envelope.low).zip(&envelope.high) {
            (lows[weight], highs[weight]) = (lows[weight].min(*low), highs[weight].max(*high));
        }
    }

    /// The most that the shifts along any one chain add up to, in model space.
    fn slack(&self, nodes: &Nodes, spans: &[Option<(usize, usize)>], shifts: &Shifts) -> f32 {
        if shifts.mirrors {
            return f32::INFINITY;
        }
        let in_model_space = |&(id, distance): &(NodeId, f32)| {
            Some((spans[id.index()]?, distance * self.above(&nodes.get(id).ok()?).stretch()))
        };
        let mut shifted: Vec<_> = shifts.distances.iter().filter_map(in_model_space).collect();
        shifted.sort_by_key(|&(span, _)| span);
        let (mut ancestors, mut most) = (Vec::<(usize, f32)>::new(), 0.0_f32);
        for ((start, end), distance) in shifted {
            while ancestors.pop_if(|(end, _)| *end <= start).is_some() {}
            let total = distance + ancestors.last().map_or(0.0, |&(_, total)| total);
            ancestors.push((end, total));
            most = most.max(total);
        }
        most * MARGIN
    }

    /// A model-space sphere around all that `layout` draws, while every translation is at rest.
    pub fn sphere(&self, layout: &Layout, assets: &Assets) -> Sphere {
        let mut extent = Aabb::EMPTY;
        self.visit_corners(layout, assets, |sphere| extent = extent.union(sphere.aabb()));
        let (center, mut radius) = (extent.center(), 0.0_f32);
        self.visit_corners(layout, assets, |sphere| {
            radius = radius.max(sphere.center.distance(center) + sphere.radius)
        });
        Sphere { center, radius: radius * MARGIN }
    }

    /// A skinned vertex is a mean of its rigid positions, so whatever holds the corners of the joints' boxes holds it.
    fn visit_corners(&self, layout: &Layout, assets: &Assets, mut visit: impl FnMut(Sphere)) {
        for part in (0..layout.level_count()).flat_map(|level| layout.parts(level)) {
            for (slot, bounds) in self.slot_boxes(part, assets) {
                let (anchor, offset) = (self.anchors[layout.slot_nodes()[slot].index()], layout.slot_offsets()[slot]);
                for corner in bounds.corners() {
                    visit(anchor.sphere_of(offset.transform_point(corner)));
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

/// For each node that moves something drawn, where its subtree starts and ends in depth-first order.
fn drawn_spans(nodes: &Nodes) -> Vec<Option<(usize, usize)>> {
    let mut spans = vec![None; nodes.id_count()];
    for &node in nodes.layout().slot_nodes() {
        lineage(nodes, node).find(|above| spans[above.index()].replace((0, 0)).is_some());
    }
    let order: Vec<_> = nodes.parents_first().collect();
    let mut sizes = vec![1; nodes.id_count()];
    for (start, node) in order.iter().enumerate().rev() {
        let index = node.id().index();
        spans[index] = spans[index].map(|_| (start, start + sizes[index]));
        if let Some(parent) = node.parent() {
            sizes[parent.index()] += sizes[index];
        }
    }
    spans
}
