//! What one pass draws, and into what.

use glam::Mat4;
use rigwork_scene::DepthDirection;

use super::phase::Phase;
use crate::gpu::Attachments;
use crate::pipelines::{PipelineKey, Purpose};
use crate::variant::{Features, Primitive, TextureSlots, Variant};

#[derive(Clone, Copy)]
pub(crate) struct PassPlan {
    pub(crate) purpose: Purpose,
    /// The batcher's view whose draws it has, and the viewport whose uniforms.
    pub(crate) view: usize,
    pub(crate) camera: usize,
    pub(crate) phases: &'static [Phase],
    /// The bits of lighting and output, for colour.
    pub(crate) variant: Variant,
    /// For colour. Ambient occlusion is only for opaque parts and the ground.
    pub(crate) features: Features,
    pub(crate) attachments: Attachments,
    pub(crate) depth: DepthDirection,
    /// From positions relative to the eye to Vulkan's clip space.
    pub(crate) view_projection: Mat4,
}

impl PassPlan {
    /// The pipeline of plain triangles.
    pub(super) fn key(&self) -> PipelineKey {
        let Self { purpose, variant, features, attachments, depth, .. } = *self;
        let primitive = Primitive::Triangles;
        PipelineKey {
            purpose,
            variant,
            features,
            slots: TextureSlots::Core,
            primitive,
            shader: None,
            attachments,
            depth,
        }
    }

    /// Whether the projection turns anticlockwise faces clockwise. Reversing depth flips the determinant's sign too.
    pub(super) fn mirrors(&self) -> bool {
        (self.view_projection.as_dmat4().determinant() < 0.0) != (self.depth == DepthDirection::Reversed)
    }
}
