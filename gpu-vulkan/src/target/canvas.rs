//! The HDR attachments that the models are drawn into, and the pictures of the scene that are made on the way.

use std::sync::Arc;

use ash::vk;

use super::occlusion::Occlusion;
use crate::error::{Error, Result};
use crate::gpu::{self, Attachment, Attachments, Commands, DescriptorSet, Gpu, Image, ImageDescription, Load, Use};
use crate::light::ScreenMaps;

const COLOR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// Frames in flight share it, ordered by barriers.
pub(super) struct Canvas {
    color: Image,
    depth: Image,
    /// The colour, for the output pass.
    pub(super) set: DescriptorSet,
    samples: u32,
    /// The opaque scene with its mip levels, from the first frame with glass on.
    copy: Option<Image>,
    pub(super) occlusion: Option<Occlusion>,
}

impl Canvas {
    /// `bind` makes the set through which the output pass reads the colour.
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        size: [u32; 2],
        samples: u32,
        bind: impl FnOnce(vk::ImageView) -> Result<DescriptorSet>,
    ) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        Self::check_samples(gpu, samples)?;
        let image = |format, usage| {
            Image::new(gpu, &ImageDescription { samples, ..ImageDescription::new("the picture", size, format, usage) })
        };
        let color = image(COLOR_FORMAT, Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC)?;
        let depth = image(gpu.depth_format, Usage::DEPTH_STENCIL_ATTACHMENT)?;
        Ok(Self { set: bind(color.view())?, color, depth, samples, copy: None, occlusion: None })
    }

    pub(super) fn check_samples(gpu: &Gpu, samples: u32) -> Result<()> {
        let counts = gpu.limits.framebuffer_color_sample_counts
            & gpu.limits.framebuffer_depth_sample_counts
            & gpu.limits.sampled_image_color_sample_counts;
        if !matches!(samples, 1 | 2 | 4 | 8) || counts.as_raw() & samples == 0 {
            return Err(Error::Unsupported(format!(
                "the device cannot draw {samples} samples a pixel; 1 and 4 always work"
            )));
        }
        Ok(())
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.color.size
    }

    pub(super) fn matches(&self, size: [u32; 2], samples: u32) -> bool {
        (self.size(), self.samples) == (size, samples)
    }

    pub(super) fn attachments(gpu: &Gpu, samples: u32) -> Attachments {
        Attachments::new(COLOR_FORMAT, gpu.depth_format).with_samples(vk::SampleCountFlags::from_raw(samples))
    }

    /// Makes the pictures that a frame needs, and returns whether any came or went.
    pub(super) fn provide(&mut self, gpu: &Arc<Gpu>, copy: bool, occlusion: bool) -> Result<bool> {
        let had = (self.copy.is_some(), self.occlusion.is_some());
        if copy && self.copy.is_none() {
            let description = ImageDescription::texture("the scene behind glass", self.size(), COLOR_FORMAT);
            self.copy = Some(Image::new(gpu, &description)?);
        }
        if occlusion != self.occlusion.is_some() {
            self.occlusion = occlusion.then(|| Occlusion::new(gpu, self.size())).transpose()?;
        }
        Ok(had != (self.copy.is_some(), self.occlusion.is_some()))
    }

    pub(super) fn screen_maps(&self) -> ScreenMaps {
        ScreenMaps {
            ambient_occlusion: self.occlusion.as_ref().map(|occlusion| occlusion.map.view()),
            scene_color: self.copy.as_ref().map(Image::view),
        }
    }

    /// Runs `views`, which [records](Self::record_view) them, and leaves the colour ready to be read.
    pub(super) fn record(&self, commands: &Commands, views: impl FnOnce()) {
        commands.reuse(self.color.raw(), self.color.whole, Use::Sampled, Use::ColorTarget);
        commands.reuse(self.depth.raw(), self.depth.whole, Use::DepthTarget, Use::DepthTarget);
        views();
        commands.transition_whole(&self.color, Use::ColorTarget, Use::Sampled);
    }

    /// Runs `behind` and then `in_front` after clearing an inset, or for the first view everything. If `copies`, the
    /// second finds the result of the first in the copy; otherwise they are one pass.
    pub(super) fn record_view(
        &self,
        commands: &Commands,
        inset: Option<vk::Rect2D>,
        copies: bool,
        behind: impl FnOnce(),
        in_front: impl FnOnce(),
    ) {
        if inset.is_some() {
            commands.transition_whole(&self.color, Use::ColorTarget, Use::ColorTarget);
            commands.transition_whole(&self.depth, Use::DepthTarget, Use::DepthTarget);
        }
        let area = inset.unwrap_or(gpu::area(self.size()));
        // Zero is both transparent and, in reversed Z, farthest.
        let clear = Load::Clear(vk::ClearValue::default());
        if let Some(copy) = self.copy.as_ref().filter(|_| copies) {
            self.pass(commands, area, clear, true, behind);
            self.record_copy(commands, copy);
            self.pass(commands, area, Load::Kept, false, in_front);
        } else {
            self.pass(commands, area, clear, false, || {
                behind();
                in_front();
            });
        }
    }

    fn pass(&self, commands: &Commands, area: vk::Rect2D, load: Load, keeps_depth: bool, draw: impl FnOnce()) {
        let color = Attachment { view: self.color.view(), load, keep: true };
        let depth = Attachment { view: self.depth.view(), load, keep: keeps_depth };
        commands.pass_within(area, Some(color), Some(depth), draw);
    }

    fn record_copy(&self, commands: &Commands, copy: &Image) {
        commands.transition_whole(&self.color, Use::ColorTarget, Use::CopySource);
        commands.reuse(copy.raw(), copy.whole, Use::Sampled, Use::CopyTarget);
        commands.copy_image(&self.color, self.samples, copy);
        commands.finish_levels(copy, 1);
        commands.transition_whole(&self.color, Use::CopySource, Use::ColorTarget);
        commands.transition_whole(&self.depth, Use::DepthTarget, Use::DepthTarget);
    }
}
