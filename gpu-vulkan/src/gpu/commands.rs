//! Recording into a command buffer.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;
use rigwork_scene::internal::PoseCopy;

use super::{Buffer, Gpu, Image, Use};

/// A command buffer that is being recorded.
///
/// Its methods are sound because it exists only between a begin and an end on one thread, and because the objects
/// passed to it are destroyed only after the frame has finished.
pub(crate) struct Commands<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) raw: vk::CommandBuffer,
}

/// What a pass finds in an attachment.
#[derive(Clone, Copy)]
pub(crate) enum Load {
    /// Anything: the pass covers every pixel.
    Nothing,
    Clear(vk::ClearValue),
    /// What an earlier pass kept.
    Kept,
}

/// An attachment and what happens to it at the edges of a pass.
pub(crate) struct Attachment {
    pub(crate) view: vk::ImageView,
    pub(crate) load: Load,
    pub(crate) keep: bool,
}

impl Attachment {
    fn info(&self, usage: Use) -> vk::RenderingAttachmentInfo<'static> {
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(usage.layout())
            .store_op(if self.keep { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE });
        match self.load {
            Load::Nothing => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
            Load::Clear(value) => info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value),
            Load::Kept => info.load_op(vk::AttachmentLoadOp::LOAD),
        }
    }
}

pub(crate) fn area([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}

impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` must be a command buffer of this device in the recording state, that no other thread is using.
    pub(crate) unsafe fn new(gpu: &'a Gpu, raw: vk::CommandBuffer) -> Self {
        Self { device: gpu.device(), raw }
    }

    #[cfg(feature = "window")]
    pub(crate) fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    pub(crate) fn copy_buffer(&self, source: &Buffer, bytes: Range<u64>, target: &Buffer, offset: u64) {
        let region = vk::BufferCopy { src_offset: bytes.start, dst_offset: offset, size: bytes.end - bytes.start };
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_copy_buffer(self.raw, source.raw(), target.raw(), &[region]) }
    }

    /// Copies runs of elements that have this many bytes each.
    pub(crate) fn copy_runs(&self, source: &Buffer, target: &Buffer, runs: &[PoseCopy], element_bytes: usize) {
        /// A warm frame allocates nothing, so the regions go through an array.
        const AT_ONCE: usize = 256;
        let mut regions = [vk::BufferCopy::default(); AT_ONCE];
        for runs in runs.chunks(AT_ONCE) {
            for (region, run) in regions.iter_mut().zip(runs) {
                let [src_offset, dst_offset, size] =
                    [run.from, run.to, run.len].map(|count| (count * element_bytes) as u64);
                assert!(
                    src_offset + size <= source.size() && dst_offset + size <= target.size(),
                    "a copy lies in its buffers"
                );
                *region = vk::BufferCopy { src_offset, dst_offset, size };
            }
            // SAFETY: see `Commands`.
            unsafe { self.device.cmd_copy_buffer(self.raw, source.raw(), target.raw(), &regions[..runs.len()]) }
        }
    }

    /// Copies tightly packed rows of pixels into one level.
    pub(crate) fn copy_rows(&self, source: &Buffer, target: &Image, level: u32, rows: Range<u32>) {
        let region = rows_region(target, level, rows);
        let layout = Use::CopyTarget.layout();
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_copy_buffer_to_image(self.raw, source.raw(), target.raw(), layout, &[region]) }
    }

    pub(crate) fn read_image(&self, source: &Image, target: &Buffer) {
        let region = rows_region(source, 0, 0..source.size[1]);
        let layout = Use::CopySource.layout();
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_copy_image_to_buffer(self.raw, source.raw(), layout, target.raw(), &[region]) }
    }

    /// Fills the first level of `target`, which has the same size and format, with the mean of each pixel's samples.
    pub(crate) fn copy_image(&self, source: &Image, samples: u32, target: &Image) {
        let layers = source.level_layers(0);
        let extent = area(source.size).extent.into();
        let from = Use::CopySource.layout();
        let to = Use::CopyTarget.layout();
        if samples == 1 {
            let region = vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(extent);
            // SAFETY: see `Commands`.
            unsafe { self.device.cmd_copy_image(self.raw, source.raw(), from, target.raw(), to, &[region]) }
        } else {
            let region = vk::ImageResolve::default().src_subresource(layers).dst_subresource(layers).extent(extent);
            // SAFETY: see `Commands`.
            unsafe { self.device.cmd_resolve_image(self.raw, source.raw(), from, target.raw(), to, &[region]) }
        }
    }

    /// Makes the levels after the `given` ones that were copied in, each from the one before, and readies all for
    /// sampling.
    pub(crate) fn finish_levels(&self, image: &Image, given: u32) {
        let count = image.whole.level_count;
        if given == count {
            return self.transition_whole(image, Use::CopyTarget, Use::Sampled);
        }
        self.transition(image.raw(), image.levels(0..given), Use::CopyTarget, Use::CopySource);
        for level in given..count {
            self.downsample(image, level);
            self.transition(image.raw(), image.levels(level..level + 1), Use::CopyTarget, Use::CopySource);
        }
        self.transition_whole(image, Use::CopySource, Use::Sampled);
    }

    /// Fills `level` by filtering the one before it.
    fn downsample(&self, image: &Image, level: u32) {
        let corners = |level| {
            let [x, y] = image.level_size(level).map(|side| side as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let blit = vk::ImageBlit {
            src_subresource: image.level_layers(level - 1),
            src_offsets: corners(level - 1),
            dst_subresource: image.level_layers(level),
            dst_offsets: corners(level),
        };
        let raw = image.raw();
        let from = Use::CopySource.layout();
        let to = Use::CopyTarget.layout();
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_blit_image(self.raw, raw, from, raw, to, &[blit], vk::Filter::LINEAR) }
    }

    /// Runs `draw` inside a pass over the whole of the attachments.
    pub(crate) fn pass<T>(
        &self,
        size: [u32; 2],
        color: Option<Attachment>,
        depth: Option<Attachment>,
        draw: impl FnOnce() -> T,
    ) -> T {
        self.pass_within(area(size), color, depth, draw)
    }

    /// The same over a part of them, which is all that it clears.
    pub(crate) fn pass_within<T>(
        &self,
        area: vk::Rect2D,
        color: Option<Attachment>,
        depth: Option<Attachment>,
        draw: impl FnOnce() -> T,
    ) -> T {
        let color = color.map(|color| color.info(Use::ColorTarget));
        let depth = depth.map(|depth| depth.info(Use::DepthTarget));
        let mut info =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_begin_rendering(self.raw, &info) }
        self.set_area(area);
        let result = draw();
        // SAFETY: the pass began above.
        unsafe { self.device.cmd_end_rendering(self.raw) }
        result
    }

    /// Sets the viewport and the scissor.
    pub(crate) fn set_area(&self, area: vk::Rect2D) {
        self.set_area_within(area, area);
    }

    /// Sets a viewport of which only the part in `scissor` is drawn.
    pub(crate) fn set_area_within(&self, area: vk::Rect2D, scissor: vk::Rect2D) {
        let viewport = vk::Viewport {
            x: area.offset.x as f32,
            y: area.offset.y as f32,
            width: area.extent.width as f32,
            height: area.extent.height as f32,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        // SAFETY: see `Commands`.
        unsafe {
            self.device.cmd_set_viewport(self.raw, 0, &[viewport]);
            self.device.cmd_set_scissor(self.raw, 0, &[scissor]);
        }
    }

    pub(crate) fn set_faces(&self, cull: vk::CullModeFlags, front: vk::FrontFace) {
        // SAFETY: see `Commands`.
        unsafe {
            self.device.cmd_set_cull_mode(self.raw, cull);
            self.device.cmd_set_front_face(self.raw, front);
        }
    }

    pub(crate) fn bind_pipeline(&self, pipeline: vk::Pipeline) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) }
    }

    pub(crate) fn bind_set(&self, layout: vk::PipelineLayout, index: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_bind_descriptor_sets(self.raw, point, layout, index, &[set], offsets) }
    }

    pub(crate) fn push(
        &self,
        layout: vk::PipelineLayout,
        stages: vk::ShaderStageFlags,
        offset: usize,
        constants: &impl Pod,
    ) {
        // SAFETY: see `Commands`.
        unsafe {
            self.device.cmd_push_constants(self.raw, layout, stages, offset as u32, bytemuck::bytes_of(constants))
        }
    }

    pub(crate) fn bind_vertices<const N: usize>(&self, first: u32, buffer: vk::Buffer, offsets: [u64; N]) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_bind_vertex_buffers(self.raw, first, &[buffer; N], &offsets) }
    }

    pub(crate) fn bind_indices(&self, buffer: vk::Buffer, offset: u64, kind: vk::IndexType) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_bind_index_buffer(self.raw, buffer, offset, kind) }
    }

    pub(crate) fn draw_indexed(&self, indices: u32, instances: Range<u32>) {
        // SAFETY: see `Commands`; a mesh's indices were checked against its vertices when it was built.
        unsafe {
            self.device.cmd_draw_indexed(self.raw, indices, instances.end - instances.start, 0, 0, instances.start)
        }
    }

    /// Draws vertices that the shader makes up from their index.
    pub(crate) fn draw_generated(&self, vertices: u32) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_draw(self.raw, vertices, 1, 0, 0) }
    }

    /// Draws a mesh's vertices in their order, for one item.
    pub(crate) fn draw_unindexed(&self, vertices: u32, item: u32) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_draw(self.raw, vertices, 1, 0, item) }
    }

    pub(crate) fn dispatch(
        &self,
        pipeline: vk::Pipeline,
        layout: vk::PipelineLayout,
        sets: &[vk::DescriptorSet],
        [x, y, z]: [u32; 3],
    ) {
        let point = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: see `Commands`.
        unsafe {
            self.device.cmd_bind_pipeline(self.raw, point, pipeline);
            self.device.cmd_bind_descriptor_sets(self.raw, point, layout, 0, sets, &[]);
            self.device.cmd_dispatch(self.raw, x, y, z);
        }
    }
}

fn rows_region(image: &Image, level: u32, rows: Range<u32>) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(image.level_layers(level))
        .image_offset(vk::Offset3D { x: 0, y: rows.start as i32, z: 0 })
        .image_extent(vk::Extent3D { width: image.level_size(level)[0], height: rows.end - rows.start, depth: 1 })
}
