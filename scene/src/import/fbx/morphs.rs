//! Blend shapes to morph targets.
//!
//! An FBX channel has one weight, and may pass through in-between shapes on its way to its last. Each shape becomes a
//! target of its own, whose weight rises from the shape before and falls toward the shape after.

use glam::Vec3;

use super::polygons::Polygons;
use super::{Importer, convert};
use crate::{MorphTarget, Result};

/// What a target adds to a position and to its normal.
pub(super) type Offset = [Vec3; 2];

/// One frame of a geometry cache.
pub(super) struct CacheFrame {
    /// In seconds of the file's time.
    pub time: f64,
    /// By control point.
    pub offsets: Vec<Offset>,
}

/// One shape of a channel.
pub(super) struct BlendShape<'a> {
    deformer: &'a ufbx::BlendDeformer,
    pub channel: &'a ufbx::BlendChannel,
    /// Its index among the channel's keyframes.
    keyframe: usize,
}

/// In the order of the mesh's morph targets.
pub(super) fn shapes(mesh: &ufbx::Mesh) -> Vec<BlendShape<'_>> {
    let mut shapes = Vec::new();
    for deformer in &mesh.blend_deformers {
        for channel in &deformer.channels {
            shapes.extend((0..channel.keyframes.len()).map(|keyframe| BlendShape { deformer, channel, keyframe }));
        }
    }
    shapes
}

impl BlendShape<'_> {
    /// The target's weight when its channel has `channel_weight`. Past the outermost shapes, the line goes on.
    pub fn weight_at(&self, channel_weight: f64) -> f32 {
        // The undeformed mesh is one more stop, at zero, among the keyframes' rising weights.
        let keyframes = self.channel.keyframes.as_ref();
        let neutral = keyframes.partition_point(|keyframe| keyframe.target_weight < 0.0);
        let keyframe_at = |stop: usize| (stop != neutral).then(|| stop - usize::from(stop > neutral));
        let weight_of = |stop| keyframe_at(stop).map_or(0.0, |keyframe| keyframes[keyframe].target_weight);

        // Find the stops on either side of the weight. Only their shapes count.
        let passed = keyframes.partition_point(|keyframe| keyframe.target_weight <= channel_weight);
        let after = (passed + usize::from(channel_weight >= 0.0)).clamp(1, keyframes.len());
        let before = after - 1;
        let along = (channel_weight - weight_of(before)) / (weight_of(after) - weight_of(before));
        let weight = match Some(self.keyframe) {
            own if own == keyframe_at(after) => along,
            own if own == keyframe_at(before) => 1.0 - along,
            _ => 0.0,
        };
        Some(weight as f32).filter(|weight| weight.is_finite()).unwrap_or(0.0)
    }

    /// The channel's name, without the deformer's that Maya puts before it. An in-between has its shape's name.
    fn name(&self) -> &str {
        if self.keyframe + 1 < self.channel.keyframes.len() {
            return &self.channel.keyframes[self.keyframe].shape.element.name;
        }
        let name: &str = &self.channel.element.name;
        name.strip_prefix(&*self.deformer.element.name).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
    }
}

/// How much of a control point's offset goes to a vertex.
struct Share {
    point: u32,
    vertex: u32,
    weight: f32,
}

impl Importer<'_, '_> {
    /// A target for each of `shapes` and then of `frames`, for vertices that have these `points` of `polygons`.
    pub(super) fn morph_targets(
        &self,
        shapes: &[BlendShape<'_>],
        frames: &[CacheFrame],
        polygons: &Polygons,
        points: &[u32],
    ) -> Result<Vec<MorphTarget>> {
        if shapes.is_empty() && frames.is_empty() {
            return Ok(Vec::new());
        }
        let mut shares = Vec::new();
        for (vertex, &point) in (0..).zip(points) {
            shares.extend(polygons.sources_of(point).map(|(point, weight)| Share { point, vertex, weight }));
        }
        shares.sort_by_key(|share| share.point);

        let mut targets = Vec::new();
        for shape in shapes {
            let source = &shape.channel.keyframes[shape.keyframe].shape;
            self.spend(source.num_offsets, size_of::<u32>(), "offsets")?;
            targets.push(self.morph_target(shape.name(), offsets_of(source), &shares)?);
        }
        for (index, frame) in frames.iter().enumerate() {
            let offsets = (0..).zip(frame.offsets.iter().copied());
            targets.push(self.morph_target(&format!("Frame {index}"), offsets, &shares)?);
        }
        Ok(targets)
    }

    /// `offsets` are those of control points, and `shares` are in the order of their points.
    fn morph_target(
        &self,
        name: &str,
        offsets: impl Iterator<Item = (u32, Offset)>,
        shares: &[Share],
    ) -> Result<MorphTarget> {
        // Hand each offset to the vertices that have a share in it.
        let mut handed: Vec<(u32, Offset)> = Vec::new();
        for (point, offset) in offsets {
            let from_point = &shares[shares.partition_point(|share| share.point < point)..];
            let own = &from_point[..from_point.partition_point(|share| share.point == point)];
            self.context.spend((own.len() * size_of::<(u32, Offset)>()) as u64)?;
            handed.extend(own.iter().map(|share| (share.vertex, offset.map(|part| part * share.weight))));
        }

        // Sum them for each vertex.
        handed.sort_by_key(|&(vertex, _)| vertex);
        self.context.spend((size_of::<MorphTarget>() + name.len()) as u64)?;
        let mut target = MorphTarget::new(name, Vec::new());
        let mut vertices = Vec::new();
        for of_vertex in handed.chunk_by(|a, b| a.0 == b.0) {
            let sum = |part: usize| of_vertex.iter().map(|(_, offset)| offset[part]).sum::<Vec3>().to_array();
            vertices.push(of_vertex[0].0);
            target.positions.push(sum(0));
            target.normals.push(sum(1));
        }
        target.vertices = Some(vertices);
        if target.normals.iter().all(|&normal| normal == [0.0; 3]) {
            target.normals = Vec::new();
        }
        Ok(target)
    }
}

/// Each with its control point.
fn offsets_of(shape: &ufbx::BlendShape) -> impl Iterator<Item = (u32, Offset)> {
    shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate().map(|(entry, (&point, &position))| {
        let weight = shape.offset_weights.get(entry).map_or(1.0, |&weight| weight as f32);
        let normal = shape.normal_offsets.get(entry).map_or(Vec3::ZERO, |&normal| convert::vector(normal));
        (point, [convert::vector(position) * weight, normal * weight])
    })
}
