//! The HDR attachments, and the pass that turns them into a picture.

use std::sync::Arc;

use ash::vk;
use glam::{Vec3, Vec4};

use crate::error::{Error, Result};
use crate::gpu::{self, Attachment, Attachments, Commands, DescriptorSet, Gpu, GraphicsDescription, Image};
use crate::gpu::{ImageDescription, Owned, Use};
use crate::settings::{Background, PictureChannel, Settings, Tonemap};
use crate::shaders;
use crate::shaders::variant::{self, when};

const COLOR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The linear colours of the background's centre and corners. The first one's `w` is the strength of the dither.
type BackgroundData = [Vec4; 2];
/// The background, then the pixel of the target at which the canvas starts.
type PushData = [Vec4; 3];

/// What the models are drawn into. Frames in flight share it, ordered by barriers.
pub(super) struct Canvas {
    color: Image,
    depth: Image,
    set: DescriptorSet,
    samples: u32,
}

impl Canvas {
    pub(super) fn size(&self) -> [u32; 2] {
        self.color.size
    }

    pub(super) fn matches(&self, size: [u32; 2], samples: u32) -> bool {
        (self.size(), self.samples) == (size, samples)
    }

    pub(super) fn attachments(&self) -> Attachments {
        Attachments::new(COLOR_FORMAT, DEPTH_FORMAT).with_samples(vk::SampleCountFlags::from_raw(self.samples))
    }

    /// Runs `draw` in a pass over the cleared attachments, and leaves the colour ready to be read.
    pub(super) fn record(&self, commands: &Commands, draw: impl FnOnce()) {
        commands.reuse(self.color.raw(), self.color.whole, Use::Sampled, Use::ColorTarget);
        commands.reuse(self.depth.raw(), self.depth.whole, Use::DepthTarget, Use::DepthTarget);
        // Zero is both transparent and, in reversed Z, farthest.
        let clear = Some(vk::ClearValue::default());
        let color = Attachment { view: self.color.view(), clear, keep: true };
        let depth = Attachment { view: self.depth.view(), clear, keep: false };
        commands.pass(self.size(), Some(color), Some(depth), draw);
        commands.transition_whole(&self.color, Use::ColorTarget, Use::Sampled);
    }
}

/// How a canvas becomes a picture.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    variant: u32,
    background: BackgroundData,
}

impl Finish {
    pub(super) fn new(settings: &Settings) -> Self {
        let encodes = settings.channel.is_color();
        let stored = |color: [u8; 3]| {
            let value = color.map(|byte| f32::from(byte) / 255.0);
            Vec3::from(if encodes { value.map(decode_srgb) } else { value })
        };
        let background = match settings.background {
            Background::Studio => [stored([96, 102, 114]).extend(1.0 / 255.0), stored([44, 47, 55]).extend(0.0)],
            Background::Transparent => [Vec4::ZERO; 2],
            Background::Color(color) => [stored(color).extend(0.0); 2],
        };
        let tonemaps = settings.channel == PictureChannel::Shaded && settings.tonemap == Tonemap::Neutral;
        let variant = settings.samples
            | when(tonemaps, variant::OUTPUT_TONEMAP)
            | when(encodes, variant::OUTPUT_ENCODE)
            | when(settings.background == Background::Transparent, variant::OUTPUT_TRANSPARENT);
        Self { variant, background }
    }

    /// The same over black where it was transparent.
    #[cfg(feature = "window")]
    pub(super) fn opaque(self) -> Self {
        Self { variant: self.variant & !variant::OUTPUT_TRANSPARENT, ..self }
    }
}

pub(super) fn is_srgb(format: vk::Format) -> bool {
    matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB)
}

fn decode_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub(super) struct Output {
    gpu: Arc<Gpu>,
    sampler: Owned<vk::Sampler>,
    set_layout: Owned<vk::DescriptorSetLayout>,
    layout: Owned<vk::PipelineLayout>,
    pipelines: Vec<((u32, vk::Format), Owned<vk::Pipeline>)>,
}

/// The output pass with its pipeline built, so that recording cannot fail.
pub(super) struct OutputPass {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    background: BackgroundData,
}

impl Output {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let stage = vk::ShaderStageFlags::FRAGMENT;
        let set_layout = gpu::set_layout(gpu, stage, &[vk::DescriptorType::COMBINED_IMAGE_SAMPLER], None)?;
        Ok(Self {
            gpu: gpu.clone(),
            sampler: gpu::sampler(gpu, &vk::SamplerCreateInfo::default())?,
            layout: gpu::pipeline_layout::<PushData>(gpu, &[set_layout.raw()], stage)?,
            set_layout,
            pipelines: Vec::new(),
        })
    }

    pub(super) fn canvas(&self, size: [u32; 2], samples: u32) -> Result<Canvas> {
        use vk::ImageUsageFlags as Usage;
        let limits = &self.gpu.limits;
        let counts = limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            & limits.sampled_image_color_sample_counts;
        if !matches!(samples, 1 | 2 | 4 | 8) || counts.as_raw() & samples == 0 {
            return Err(Error::Unsupported(format!(
                "the device cannot draw {samples} samples a pixel; 1 and 4 always work"
            )));
        }
        let image = |format, usage| {
            Image::new(
                &self.gpu,
                &ImageDescription { samples, ..ImageDescription::new("the picture", size, format, usage) },
            )
        };
        let color = image(COLOR_FORMAT, Usage::COLOR_ATTACHMENT | Usage::SAMPLED)?;
        let depth = image(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?;
        let set = DescriptorSet::new(&self.set_layout, |set| set.texture(color.view(), self.sampler.raw()))?;
        Ok(Canvas { color, depth, set, samples })
    }

    pub(super) fn pass(&mut self, finish: Finish, format: vk::Format) -> Result<OutputPass> {
        let key = (finish.variant | when(is_srgb(format), variant::OUTPUT_SRGB_TARGET), format);
        let pipeline = match self.pipelines.iter().find(|(built, _)| *built == key) {
            Some((_, pipeline)) => pipeline.raw(),
            None => self.build(key)?,
        };
        Ok(OutputPass { pipeline, layout: self.layout.raw(), background: finish.background })
    }

    fn build(&mut self, (variant, format): (u32, vk::Format)) -> Result<vk::Pipeline> {
        let single_sample = variant & 1 == 1;
        let fragment = if single_sample { shaders::OUTPUT_FRAGMENT } else { shaders::OUTPUT_MULTISAMPLED_FRAGMENT };
        let (vertex, fragment) = (shaders::SCREEN_VERTEX.load(&self.gpu)?, fragment.load(&self.gpu)?);
        let plain =
            GraphicsDescription::new(self.layout.raw(), &vertex, Attachments::new(format, vk::Format::UNDEFINED));
        let pipeline = gpu::graphics_pipeline(&GraphicsDescription { fragment: Some(&fragment), variant, ..plain })?;
        Ok(self.pipelines.push_mut(((variant, format), pipeline)).1.raw())
    }
}

impl OutputPass {
    /// Draws the canvas into `target`, which has its size.
    pub(super) fn record(&self, commands: &Commands, canvas: &Canvas, target: vk::ImageView) {
        self.record_within(commands, canvas, (target, canvas.size()), vk::Offset2D::default(), || {});
    }

    /// Draws the canvas at `origin` of a target of any `size`, and runs `overlay` before the pass ends.
    pub(super) fn record_within(
        &self,
        commands: &Commands,
        canvas: &Canvas,
        (target, size): (vk::ImageView, [u32; 2]),
        origin: vk::Offset2D,
        overlay: impl FnOnce(),
    ) {
        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let clear = (size != canvas.size()).then_some(black);
        let [centre, corner] = self.background;
        let data: PushData = [centre, corner, Vec4::new(origin.x as f32, origin.y as f32, 0.0, 0.0)];
        commands.pass(size, Some(Attachment { view: target, clear, keep: true }), None, || {
            commands.set_area(gpu::area(canvas.size()).offset(origin));
            commands.bind_pipeline(self.pipeline);
            commands.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
            commands.bind_set(self.layout, 0, canvas.set.raw(), &[]);
            commands.push(self.layout, vk::ShaderStageFlags::FRAGMENT, 0, &data);
            commands.draw_generated(3);
            overlay();
        });
    }
}
