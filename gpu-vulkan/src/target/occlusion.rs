//! Ambient occlusion: the depth of the opaque parts, and from it a map of how open each pixel's surface is.
//!
//! It is made before the picture, so that shading can dim the environment's light alone and leave the sun's.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use rigwork_scene::DepthDirection;

use super::screen::ScreenShader;
use crate::draw::{Drawer, PassPlan, Phase, ReadyPass};
use crate::error::Result;
use crate::gpu::{self, Attachment, Attachments, Commands, Gpu, Image, ImageDescription, Load, Owned, Use};
use crate::pipelines::Purpose;
use crate::settings::AmbientOcclusion;
use crate::shaders;

const MAP_FORMAT: vk::Format = vk::Format::R8_UNORM;

/// The push constants of shaders/occlusion.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct OcclusionData {
    from_clip: [f32; 16],
    ground_height: f32,
    has_ground: f32,
    radius: f32,
    strength: f32,
}

/// One frame's work.
pub(super) struct OcclusionPass {
    depth: ReadyPass,
    data: OcclusionData,
}

impl OcclusionPass {
    pub(super) fn plain_plan(drawer: &Drawer) -> PassPlan {
        let attachments = Attachments::depth_only(drawer.resources.gpu.depth_format);
        PassPlan {
            phases: &[Phase::Opaque],
            ..drawer.plain_pass(Purpose::Depth, attachments, DepthDirection::Reversed)
        }
    }

    /// For the first view.
    pub(super) fn new(drawer: &mut Drawer, settings: AmbientOcclusion) -> Result<Self> {
        let plan = drawer.in_view(Self::plain_plan(drawer), 0);
        let data = OcclusionData {
            from_clip: plan.view_projection.as_dmat4().inverse().as_mat4().to_cols_array(),
            ground_height: drawer.light.ground.map_or(0.0, |disc| disc.center.y - drawer.cameras[0].eye.y),
            has_ground: f32::from(drawer.light.ground.is_some()),
            radius: settings.radius.map_or(0.0, |radius| radius.max(f32::MIN_POSITIVE)),
            strength: settings.strength.max(0.0),
        };
        Ok(Self { depth: drawer.ready(plan)?, data })
    }
}

/// The images, of the canvas's size, and the two shaders that go from each to the next.
pub(super) struct Occlusion {
    depth: Image,
    patterned: Image,
    pub(super) map: Image,
    estimate: ScreenShader<OcclusionData>,
    blur: ScreenShader<OcclusionData>,
    _sampler: Owned<vk::Sampler>,
}

impl Occlusion {
    pub(super) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let image = |format, usage| {
            Image::new(gpu, &ImageDescription::new("ambient occlusion", size, format, usage | Usage::SAMPLED))
        };
        let depth = image(gpu.depth_format, Usage::DEPTH_STENCIL_ATTACHMENT)?;
        let patterned = image(MAP_FORMAT, Usage::COLOR_ATTACHMENT)?;
        let sampler = gpu::sampler(gpu, &vk::SamplerCreateInfo::default())?;
        let pictures = [&depth, &patterned].map(|image| (image.view(), sampler.raw()));
        let attachments = Attachments::new(MAP_FORMAT, vk::Format::UNDEFINED);
        Ok(Self {
            estimate: ScreenShader::new(gpu, &shaders::OCCLUSION_FRAGMENT, &pictures[..1], attachments)?,
            blur: ScreenShader::new(gpu, &shaders::OCCLUSION_BLUR_FRAGMENT, &pictures, attachments)?,
            map: image(MAP_FORMAT, Usage::COLOR_ATTACHMENT)?,
            depth,
            patterned,
            _sampler: sampler,
        })
    }

    /// Leaves the map ready to be read.
    pub(super) fn record(&self, commands: &Commands, drawer: &Drawer, pass: &OcclusionPass) {
        commands.reuse(self.depth.raw(), self.depth.whole, Use::Sampled, Use::DepthTarget);
        let depth = Attachment { view: self.depth.view(), load: Load::Clear(vk::ClearValue::default()), keep: true };
        commands.pass(self.depth.size, None, Some(depth), || drawer.record(commands, &pass.depth));
        commands.transition_whole(&self.depth, Use::DepthTarget, Use::Sampled);

        for (shader, target) in [(&self.estimate, &self.patterned), (&self.blur, &self.map)] {
            commands.reuse(target.raw(), target.whole, Use::Sampled, Use::ColorTarget);
            let color = Attachment { view: target.view(), load: Load::Nothing, keep: true };
            commands.pass(target.size, Some(color), None, || shader.record(commands, &pass.data));
            commands.transition_whole(target, Use::ColorTarget, Use::Sampled);
        }
    }
}
