//! The ways in which resources are used, and the barriers between them.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::{Commands, Image};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Nothing,
    CopySource,
    CopyTarget,
    /// Vertices, indices and the storage buffers of vertex shaders.
    Geometry,
    /// Any step from a frame's recipes to the palettes that its vertex shaders read.
    Posing,
    /// The storage buffers that vertex shaders write.
    VertexTarget,
    /// Whatever an engine does.
    Anything,
    Sampled,
    ComputeTarget,
    ColorTarget,
    DepthTarget,
    HostRead,
    #[cfg(feature = "window")]
    Present,
}

impl Use {
    fn scope(self) -> (Stage, Access, Layout) {
        match self {
            Self::Nothing => (Stage::NONE, Access::NONE, Layout::UNDEFINED),
            Self::CopySource => (Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::CopyTarget => (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::Geometry => (
                Stage::VERTEX_INPUT | Stage::VERTEX_SHADER,
                Access::INDEX_READ | Access::VERTEX_ATTRIBUTE_READ | Access::SHADER_READ,
                Layout::UNDEFINED,
            ),
            Self::Posing => (
                Stage::ALL_TRANSFER | Stage::COMPUTE_SHADER | Stage::VERTEX_SHADER,
                Access::TRANSFER_READ | Access::TRANSFER_WRITE | Access::SHADER_READ | Access::SHADER_WRITE,
                Layout::UNDEFINED,
            ),
            Self::VertexTarget => (Stage::VERTEX_SHADER, Access::SHADER_WRITE, Layout::UNDEFINED),
            Self::Anything => (Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE, Layout::UNDEFINED),
            Self::Sampled => (
                Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Access::SHADER_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ),
            Self::ComputeTarget => (Stage::COMPUTE_SHADER, Access::SHADER_WRITE, Layout::GENERAL),
            Self::ColorTarget => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::DepthTarget => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::HostRead => (Stage::HOST, Access::HOST_READ, Layout::UNDEFINED),
            // The stage at which a submission waits for, and signals, the swapchain's semaphores.
            #[cfg(feature = "window")]
            Self::Present => (Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }

    pub(super) fn layout(self) -> Layout {
        self.scope().2
    }
}

fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: Use,
    to: Use,
) -> vk::ImageMemoryBarrier2<'static> {
    let (from_stage, from_access, from_layout) = from.scope();
    let (to_stage, to_access, to_layout) = to.scope();
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(from_stage)
        .src_access_mask(from_access)
        .old_layout(from_layout)
        .dst_stage_mask(to_stage)
        .dst_access_mask(to_access)
        .new_layout(to_layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}

impl Commands<'_> {
    /// Orders one use of buffers before another.
    pub(crate) fn buffer_barrier(&self, from: Use, to: Use) {
        let (src_stage_mask, src_access_mask, _) = from.scope();
        let (dst_stage_mask, dst_access_mask, _) = to.scope();
        let barrier = vk::MemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            ..Default::default()
        };
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&[barrier]));
    }

    /// Moves part of an image from one use to another, keeping its contents.
    pub(crate) fn transition(&self, image: vk::Image, range: vk::ImageSubresourceRange, from: Use, to: Use) {
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&[image_barrier(image, range, from, to)]));
    }

    pub(crate) fn transition_whole(&self, image: &Image, from: Use, to: Use) {
        self.transition(image.raw(), image.whole, from, to);
    }

    /// Waits for an image's last use, if it had one, and discards its contents.
    pub(crate) fn reuse(&self, image: vk::Image, range: vk::ImageSubresourceRange, last: Use, to: Use) {
        let barrier = image_barrier(image, range, last, to).old_layout(Layout::UNDEFINED);
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&[barrier]));
    }

    fn barrier(&self, dependency: &vk::DependencyInfo) {
        // SAFETY: see `Commands`.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, dependency) }
    }
}
