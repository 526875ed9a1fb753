//! Finds what one pixel shows, by drawing the ids of that pixel alone.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::DepthDirection;

use crate::draw::{Drawer, PassPlan, Phase, ReadyPass};
use crate::error::Result;
use crate::gpu::{
    self, Attachment, Attachments, Buffer, BufferDescription, Commands, Gpu, Image, ImageDescription, Load, MemoryKind,
    Use,
};
use crate::pipelines::Purpose;

const FORMAT: vk::Format = vk::Format::R32G32_UINT;

/// The one pixel's attachments, and the buffer that it is copied to.
pub(super) struct Picker {
    id: Image,
    depth: Image,
    result: Buffer,
}

/// One frame's work.
pub(super) struct PickPass {
    /// Each pick has its own, so no frame in flight shares it.
    pub(super) picker: Picker,
    /// With the area of the view that has the pixel, if any has, counted from that pixel.
    ids: Option<(ReadyPass, vk::Rect2D)>,
}

impl Picker {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let image = |format, usage| Image::new(gpu, &ImageDescription::new("the picked pixel", [1, 1], format, usage));
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let mut result =
            Buffer::new(gpu, &BufferDescription { name: "the picked id", size: 8, usage, memory: MemoryKind::Host })?;
        result.mapped::<u32>().fill(0);
        Ok(Self {
            id: image(FORMAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?,
            depth: image(gpu.depth_format, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            result,
        })
    }

    /// The frame must have finished.
    pub(super) fn id(&mut self) -> [u32; 2] {
        self.result.mapped()[0]
    }
}

impl PickPass {
    pub(super) fn new(drawer: &mut Drawer, pixel: [u32; 2]) -> Result<Self> {
        let picker = Picker::new(&drawer.resources.gpu)?;
        let [x, y] = pixel.map(|along| along.min(i32::MAX as u32) as i32);
        let has_pixel = |vk::Rect2D { offset, extent }| {
            (0..extent.width as i32).contains(&(x - offset.x)) && (0..extent.height as i32).contains(&(y - offset.y))
        };
        // Later views lie over earlier ones.
        let Some(view) = drawer.cameras.iter().rposition(|camera| camera.makes_picture && has_pixel(camera.area))
        else {
            return Ok(Self { picker, ids: None });
        };
        let area = drawer.cameras[view].area;
        let area = area.offset(vk::Offset2D { x: area.offset.x - x, y: area.offset.y - y });
        let plain = drawer.plain_pass(
            Purpose::Pick,
            Attachments::new(FORMAT, drawer.resources.gpu.depth_format),
            DepthDirection::Reversed,
        );
        let plan =
            PassPlan { phases: &[Phase::Opaque, Phase::Transmissive, Phase::Blended], ..drawer.in_view(plain, view) };
        Ok(Self { picker, ids: Some((drawer.ready(plan)?, area)) })
    }

    pub(super) fn record(&self, commands: &Commands, drawer: &Drawer) {
        let Picker { id, depth, result } = &self.picker;
        commands.transition_whole(id, Use::Nothing, Use::ColorTarget);
        commands.transition_whole(depth, Use::Nothing, Use::DepthTarget);
        let cleared = |image: &Image, keep| {
            Some(Attachment { view: image.view(), load: Load::Clear(vk::ClearValue::default()), keep })
        };
        commands.pass([1, 1], cleared(id, true), cleared(depth, false), || {
            if let Some((pass, area)) = &self.ids {
                commands.set_area_within(*area, gpu::area([1, 1]));
                drawer.record(commands, pass);
            }
        });
        commands.transition_whole(id, Use::ColorTarget, Use::CopySource);
        commands.read_image(id, result);
        commands.buffer_barrier(Use::CopyTarget, Use::HostRead);
    }
}
