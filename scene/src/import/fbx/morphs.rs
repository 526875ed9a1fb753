//! Blend shapes to morph targets.
//!
//! An FBX channel has one weight, and may pass through in-between shapes on its way to its last. Each shape becomes a
//! target of its own, whose weight rises from the shape before and falls toward the shape after.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Importer, convert};
use crate::{MorphTarget, Result};

/// One shape of a channel.
pub(super) struct Shape<'a> {
    deformer: &'a ufbx::BlendDeformer,
    pub channel: &'a ufbx::BlendChannel,
    /// Its index among the channel's keyframes.
    keyframe: usize,
}

/// In the order of the mesh's morph targets.
pub(super) fn shapes(mesh: &ufbx::Mesh) -> Vec<Shape<'_>> {
    let mut shapes = Vec::new();
    for deformer in &mesh.blend_deformers {
        for channel in &deformer.channels {
            shapes.extend((0..channel.keyframes.len()).map(|keyframe| Shape { deformer, channel, keyframe }));
        }
    }
    shapes
}

impl Shape<'_> {
    /// The target's weight when its channel has `channel_weight`. Past the outermost shapes, the line goes on.
    pub fn weight_at(&self, channel_weight: f64) -> f32 {
        // The undeformed mesh is one more stop, at zero, among the keyframes' rising weights.
        let keyframes = self.channel.keyframes.as_ref();
        let neutral = keyframes.partition_point(|keyframe| keyframe.target_weight < 0.0);
        let keyframe_at = |stop: usize| (stop != neutral).then(|| stop - usize::from(stop > neutral));
        let weight_of = |stop| keyframe_at(stop).map_or(0.0, |keyframe| keyframes[keyframe].target_weight);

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

impl Importer<'_, '_> {
    /// The targets of a mesh whose vertices have these control `points`.
    pub(super) fn morph_targets(&self, shapes: &[Shape<'_>], points: &[u32]) -> Result<Vec<MorphTarget>> {
        if shapes.is_empty() {
            return Ok(Vec::new());
        }
        let mut vertices_by_point: Vec<(u32, u32)> = points.iter().copied().zip(0..).collect();
        vertices_by_point.sort_unstable();

        let mut targets = Vec::new();
        for shape in shapes {
            let source = &shape.channel.keyframes[shape.keyframe].shape;
            self.spend(source.num_offsets, size_of::<u32>(), "offsets")?;
            // By vertex, its position's and its normal's offset.
            let mut offsets: BTreeMap<u32, [Vec3; 2]> = BTreeMap::new();
            for (entry, (&point, &position)) in source.offset_vertices.iter().zip(&source.position_offsets).enumerate()
            {
                let share = source.offset_weights.get(entry).map_or(1.0, |&share| share as f32);
                let normal = source.normal_offsets.get(entry).map_or(Vec3::ZERO, |&normal| convert::vector(normal));
                let first = vertices_by_point.partition_point(|&(other, _)| other < point);
                for &(_, vertex) in vertices_by_point[first..].iter().take_while(|&&(other, _)| other == point) {
                    self.context.spend(size_of::<(u32, [Vec3; 2])>() as u64)?;
                    let sum = offsets.entry(vertex).or_default();
                    sum[0] += convert::vector(position) * share;
                    sum[1] += normal * share;
                }
            }
            self.context.spend((size_of::<MorphTarget>() + shape.name().len()) as u64)?;
            let mut target = MorphTarget::new(shape.name(), offsets.values().map(|sum| sum[0].to_array()).collect());
            target.vertices = Some(offsets.keys().copied().collect());
            if offsets.values().any(|sum| sum[1] != Vec3::ZERO) {
                target.normals = offsets.values().map(|sum| sum[1].to_array()).collect();
            }
            targets.push(target);
        }
        Ok(targets)
    }
}
