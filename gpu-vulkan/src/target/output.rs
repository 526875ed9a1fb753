//! The pass that turns a canvas into a picture.

use std::sync::Arc;

use ash::vk;
use glam::{Vec3, Vec4};

use super::canvas::Canvas;
use crate::error::Result;
use crate::gpu::{self, Attachment, Attachments, Commands, DescriptorSet, Gpu, GraphicsDescription, Load, Owned};
use crate::settings::{Background, PictureChannel, Settings, Tonemap};
use crate::shaders;
use crate::variant::{OutputVariant, When};

/// The linear colours of the background's centre and corners. The first one's `w` is the strength of the dither.
type BackgroundData = [Vec4; 2];
/// The background, then the pixel of the target at which the canvas starts.
type PushData = [Vec4; 3];

/// The sRGB colours of [`Background::Studio`].
const STUDIO_CENTRE: [u8; 3] = [96, 102, 114];
const STUDIO_CORNER: [u8; 3] = [44, 47, 55];
/// Noise of one step of eight bits hides the bands of its gradient.
const STUDIO_DITHER: f32 = 1.0 / 255.0;

/// How a canvas becomes a picture.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    variant: OutputVariant,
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
            Background::Studio | Background::Environment => {
                [stored(STUDIO_CENTRE).extend(STUDIO_DITHER), stored(STUDIO_CORNER).extend(0.0)]
            }
            Background::Transparent => [Vec4::ZERO; 2],
            Background::Color(color) => [stored(color).extend(0.0); 2],
        };
        let tonemaps = settings.channel == PictureChannel::Shaded && settings.tonemap == Tonemap::Neutral;
        let variant = OutputVariant::from_bits_truncate(settings.samples)
            | OutputVariant::TONEMAP.when(tonemaps)
            | OutputVariant::ENCODE.when(encodes)
            | OutputVariant::TRANSPARENT.when(settings.background == Background::Transparent);
        Self { variant, background }
    }

    /// The light in the canvas that would come out as the background's centre and corners, premultiplied by alpha.
    pub(super) fn background_light(&self) -> [[f32; 4]; 2] {
        let alpha = f32::from(!self.variant.contains(OutputVariant::TRANSPARENT));
        let tonemaps = self.variant.contains(OutputVariant::TONEMAP);
        self.background.map(|color| {
            let light = if tonemaps { before_tonemap(color.truncate()) } else { color.truncate() };
            light.extend(alpha).into()
        })
    }

    /// The same over black where it was transparent.
    #[cfg(feature = "window")]
    pub(super) fn opaque(self) -> Self {
        Self { variant: self.variant & !OutputVariant::TRANSPARENT, ..self }
    }
}

pub(super) fn is_srgb(format: vk::Format) -> bool {
    matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB)
}

/// The light that `rigwork_tonemap` turns into `color`, but for the little saturation that it takes from highlights.
fn before_tonemap(color: Vec3) -> Vec3 {
    // As in shaders/rigwork/color.glsl.
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    // No light at all is mapped to white, so this much stands in for it.
    const BRIGHTEST: f32 = 0.97;

    // Undo the squeeze of the brightest component above the knee.
    let peak = color.max_element().max(KNEE);
    let unsqueezed = (1.0 - KNEE).powi(2) / (1.0 - peak.min(BRIGHTEST)) - 1.0 + 2.0 * KNEE;
    let color = color * (unsqueezed / peak);

    // Undo the subtraction of what a non-metal reflects, which is a parabola in the darkest component.
    let darkest = color.min_element().min(FRESNEL);
    color + ((4.0 * FRESNEL * darkest).sqrt() - darkest)
}

fn decode_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub(super) struct Output {
    gpu: Arc<Gpu>,
    sampler: Owned<vk::Sampler>,
    set_layout: Owned<vk::DescriptorSetLayout>,
    layout: Owned<vk::PipelineLayout>,
    pipelines: Vec<((OutputVariant, vk::Format), Owned<vk::Pipeline>)>,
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
        let set_layout = gpu::set_layout(gpu, stage, &[vk::DescriptorType::COMBINED_IMAGE_SAMPLER])?;
        Ok(Self {
            gpu: gpu.clone(),
            sampler: gpu::sampler(gpu, &vk::SamplerCreateInfo::default())?,
            layout: gpu::pipeline_layout::<PushData>(gpu, &[set_layout.raw()], stage)?,
            set_layout,
            pipelines: Vec::new(),
        })
    }

    pub(super) fn canvas(&self, size: [u32; 2], samples: u32) -> Result<Canvas> {
        Canvas::new(&self.gpu, size, samples, |color| {
            DescriptorSet::new(&self.set_layout, |set| set.texture(color, self.sampler.raw()))
        })
    }

    pub(super) fn pass(&mut self, finish: Finish, format: vk::Format) -> Result<OutputPass> {
        let key = (finish.variant | OutputVariant::SRGB_TARGET.when(is_srgb(format)), format);
        let pipeline = match self.pipelines.iter().find(|(built, _)| *built == key) {
            Some((_, pipeline)) => pipeline.raw(),
            None => self.build(key)?,
        };
        Ok(OutputPass { pipeline, layout: self.layout.raw(), background: finish.background })
    }

    fn build(&mut self, (variant, format): (OutputVariant, vk::Format)) -> Result<vk::Pipeline> {
        let single_sample = (variant & OutputVariant::SAMPLES).bits() == 1;
        let fragment = if single_sample { shaders::OUTPUT_FRAGMENT } else { shaders::OUTPUT_MULTISAMPLED_FRAGMENT };
        let vertex = shaders::SCREEN_VERTEX.load(&self.gpu)?;
        let fragment = fragment.load(&self.gpu)?;
        let plain =
            GraphicsDescription::new(self.layout.raw(), &vertex, Attachments::new(format, vk::Format::UNDEFINED));
        let pipeline = gpu::graphics_pipeline(&GraphicsDescription {
            fragment: Some(&fragment),
            constants: [variant.bits(), 0],
            ..plain
        })?;
        let raw = pipeline.raw();
        self.pipelines.push(((variant, format), pipeline));
        Ok(raw)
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
        let load = if size == canvas.size() { Load::Nothing } else { Load::Clear(black) };
        let [centre, corner] = self.background;
        let data: PushData = [centre, corner, Vec4::new(origin.x as f32, origin.y as f32, 0.0, 0.0)];
        commands.pass(size, Some(Attachment { view: target, load, keep: true }), None, || {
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
