//! The engine's attachments and passes, made with plain ash.

use ash::vk;
use rigwork_scene::{DepthDirection, Pixels};
use rigwork_vulkan::Attachments;

use crate::common::Result;
use crate::engine::Engine;

const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
const MOTION: vk::Format = vk::Format::R16G16_SFLOAT;
const IDS: vk::Format = vk::Format::R32G32_UINT;
const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// An attachment, which stays in the general layout to keep this file short.
struct Image<'a> {
    device: &'a ash::Device,
    raw: vk::Image,
    view: vk::ImageView,
    memory: vk::DeviceMemory,
}

impl<'a> Image<'a> {
    fn new(engine: &'a Engine, size: vk::Extent2D, format: vk::Format, samples: vk::SampleCountFlags) -> Result<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let (usage, aspect) = match format {
            DEPTH => (Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, Aspect::DEPTH),
            _ => (Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::SAMPLED, Aspect::COLOR),
        };
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(size.into());
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let device = &engine.handles.device;
        // SAFETY: the image is bound to fitting memory before it is viewed or used.
        unsafe {
            let raw = device.create_image(&info.mip_levels(1).array_layers(1).samples(samples).usage(usage), None)?;
            let memory =
                engine.allocate(device.get_image_memory_requirements(raw), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device.bind_image_memory(raw, memory, 0)?;
            let info =
                vk::ImageViewCreateInfo::default().image(raw).view_type(vk::ImageViewType::TYPE_2D).format(format);
            let view = device.create_image_view(&info.subresource_range(range), None)?;
            let barrier = vk::ImageMemoryBarrier2::default()
                .image(raw)
                .subresource_range(range)
                .new_layout(vk::ImageLayout::GENERAL);
            let barriers = [barrier.dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
            let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
            engine.submit(|commands| {
                device.cmd_pipeline_barrier2(commands, &dependency);
                Ok(())
            })?;
            Ok(Self { device, raw, view, memory })
        }
    }

    fn attachment(&self, load: vk::AttachmentLoadOp) -> vk::RenderingAttachmentInfo<'static> {
        vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(vk::ImageLayout::GENERAL)
            .load_op(load)
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        // SAFETY: the queue is idle between submissions.
        unsafe {
            self.device.destroy_image_view(self.view, None);
            self.device.destroy_image(self.raw, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

/// A colour attachment, and what its samples are resolved to if it has several.
struct Layer<'a> {
    drawn: Image<'a>,
    resolved: Option<Image<'a>>,
}

impl<'a> Layer<'a> {
    fn new(engine: &'a Engine, size: vk::Extent2D, format: vk::Format, samples: vk::SampleCountFlags) -> Result<Self> {
        let single = vk::SampleCountFlags::TYPE_1;
        let resolved = (samples != single).then(|| Image::new(engine, size, format, single)).transpose()?;
        Ok(Self { drawn: Image::new(engine, size, format, samples)?, resolved })
    }

    fn result(&self) -> &Image<'a> {
        self.resolved.as_ref().unwrap_or(&self.drawn)
    }

    fn cleared_to(&self, float32: [f32; 4]) -> vk::RenderingAttachmentInfo<'static> {
        let value = vk::ClearValue { color: vk::ClearColorValue { float32 } };
        let attachment = self.drawn.attachment(vk::AttachmentLoadOp::CLEAR).clear_value(value);
        let Some(resolved) = &self.resolved else { return attachment };
        let attachment = attachment.resolve_mode(vk::ResolveModeFlags::AVERAGE).resolve_image_view(resolved.view);
        attachment.resolve_image_layout(vk::ImageLayout::GENERAL)
    }
}

/// What the engine draws into.
pub struct Target<'a> {
    engine: &'a Engine,
    size: vk::Extent2D,
    samples: vk::SampleCountFlags,
    direction: DepthDirection,
    color: Layer<'a>,
    motion: Option<Layer<'a>>,
    ids: Option<Layer<'a>>,
    depth: Image<'a>,
}

impl<'a> Target<'a> {
    pub fn new(
        engine: &'a Engine,
        size: vk::Extent2D,
        samples: vk::SampleCountFlags,
        direction: DepthDirection,
    ) -> Result<Self> {
        let color = Layer::new(engine, size, COLOR, samples)?;
        let depth = Image::new(engine, size, DEPTH, samples)?;
        Ok(Self { engine, size, samples, direction, color, motion: None, ids: None, depth })
    }

    pub fn with_motion(self) -> Result<Self> {
        Ok(Self { motion: Some(Layer::new(self.engine, self.size, MOTION, self.samples)?), ..self })
    }

    /// For a target of one sample.
    #[cfg(test)]
    pub fn with_ids(self) -> Result<Self> {
        Ok(Self { ids: Some(Layer::new(self.engine, self.size, IDS, self.samples)?), ..self })
    }

    pub fn depth_attachments(&self) -> Attachments {
        Attachments::depth_only(DEPTH).with_samples(self.samples)
    }

    pub fn color_attachments(&self) -> Attachments {
        let plain = Attachments::new(COLOR, DEPTH).with_samples(self.samples);
        let with_motion = if self.motion.is_some() { plain.with_motion(MOTION) } else { plain };
        if self.ids.is_some() { with_motion.with_ids(IDS) } else { with_motion }
    }

    /// Clears the depth of `area`, and runs `record` in a pass that has no colour.
    pub fn depth_pass<T>(
        &self,
        commands: vk::CommandBuffer,
        area: vk::Rect2D,
        record: impl FnOnce(Attachments) -> T,
    ) -> T {
        let farthest =
            vk::ClearDepthStencilValue { depth: f32::from(self.direction == DepthDirection::Forward), stencil: 0 };
        let depth =
            self.depth.attachment(vk::AttachmentLoadOp::CLEAR).clear_value(vk::ClearValue { depth_stencil: farthest });
        self.pass(commands, area, &[], &depth, || record(self.depth_attachments()))
    }

    /// Clears the colours of `area`, keeps the depth, and runs `record` in a pass over all of them.
    pub fn color_pass<T>(
        &self,
        commands: vk::CommandBuffer,
        area: vk::Rect2D,
        record: impl FnOnce(Attachments) -> T,
    ) -> T {
        let further = [&self.motion, &self.ids];
        let mut colors = vec![self.color.cleared_to([0.0, 0.0, 0.0, 1.0])];
        colors.extend(further.map(|layer| layer.as_ref().map(|layer| layer.cleared_to([0.0; 4])).unwrap_or_default()));
        colors.truncate(further.iter().rposition(|layer| layer.is_some()).map_or(1, |last| last + 2));
        let depth = self.depth.attachment(vk::AttachmentLoadOp::LOAD);
        self.pass(commands, area, &colors, &depth, || record(self.color_attachments()))
    }

    fn pass<T>(
        &self,
        commands: vk::CommandBuffer,
        area: vk::Rect2D,
        colors: &[vk::RenderingAttachmentInfo],
        depth: &vk::RenderingAttachmentInfo,
        record: impl FnOnce() -> T,
    ) -> T {
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1);
        let device = &self.engine.handles.device;
        self.barrier(commands);
        // SAFETY: `commands` comes from `Engine::submit`, and the attachments cover the area.
        unsafe {
            device.cmd_begin_rendering(commands, &info.color_attachments(colors).depth_attachment(depth));
            let result = record();
            device.cmd_end_rendering(commands);
            result
        }
    }

    /// The attachments are the engine's, and so are the barriers between its passes. This one orders everything.
    fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let barrier =
            vk::MemoryBarrier2::default().src_stage_mask(Stage::ALL_COMMANDS).src_access_mask(Access::MEMORY_WRITE);
        let barriers = [barrier
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        // SAFETY: `commands` comes from `Engine::submit`.
        unsafe {
            self.engine
                .handles
                .device
                .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&barriers))
        }
    }

    /// Readies what has been drawn for shaders to read. It can then no longer be drawn to.
    #[cfg(test)]
    pub fn as_texture(&self) -> Result<vk::ImageView> {
        self.share(self.color.result(), vk::ImageAspectFlags::COLOR)
    }

    /// The same for its depth.
    #[cfg(test)]
    pub fn as_shadow_map(&self) -> Result<vk::ImageView> {
        self.share(&self.depth, vk::ImageAspectFlags::DEPTH)
    }

    #[cfg(test)]
    fn share(&self, image: &Image, aspect: vk::ImageAspectFlags) -> Result<vk::ImageView> {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let whole = vk::ImageSubresourceRange::default().aspect_mask(aspect);
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(image.raw)
            .subresource_range(whole.level_count(1).layer_count(1))
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .old_layout(vk::ImageLayout::GENERAL)
            .dst_stage_mask(Stage::FRAGMENT_SHADER)
            .dst_access_mask(Access::SHADER_READ)
            .new_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        self.engine.submit(|commands| {
            // SAFETY: `commands` comes from `Engine::submit`, and the image is in the general layout.
            unsafe { image.device.cmd_pipeline_barrier2(commands, &dependency) };
            Ok(())
        })?;
        Ok(image.view)
    }

    pub fn read(&self) -> Result<Pixels> {
        Ok(Pixels::new(self.size.width, self.size.height, self.read_layer::<[u8; 4]>(&self.color)?.into_flattened())?)
    }

    /// Each pixel's motion, as shares of its view's width and height.
    pub fn read_motion(&self) -> Result<Vec<[f32; 2]>> {
        let halves = self.read_layer::<[u16; 2]>(self.motion.as_ref().ok_or("the target has no motion vectors")?)?;
        Ok(halves.into_iter().map(|pair| pair.map(|bits| half::f16::from_bits(bits).to_f32())).collect())
    }

    #[cfg(test)]
    pub fn read_ids(&self) -> Result<Vec<[u32; 2]>> {
        self.read_layer(self.ids.as_ref().ok_or("the target has no ids")?)
    }

    fn read_layer<T: bytemuck::Pod>(&self, layer: &Layer) -> Result<Vec<T>> {
        let device = &self.engine.handles.device;
        let count = (self.size.width * self.size.height) as usize;
        let info = vk::BufferCreateInfo::default()
            .size((count * size_of::<T>()) as u64)
            .usage(vk::BufferUsageFlags::TRANSFER_DST);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(self.size.into());
        let source = layer.result().raw;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the buffer holds the whole image, and is read and destroyed only after the copy has finished.
        unsafe {
            let buffer = device.create_buffer(&info, None)?;
            let memory = self.engine.allocate(device.get_buffer_memory_requirements(buffer), visible)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            self.engine.submit(|commands| {
                self.barrier(commands);
                device.cmd_copy_image_to_buffer(commands, source, vk::ImageLayout::GENERAL, buffer, &[region]);
                self.barrier(commands);
                Ok(())
            })?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let pixels = std::slice::from_raw_parts(mapped.cast::<T>(), count).to_vec();
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
            Ok(pixels)
        }
    }
}
