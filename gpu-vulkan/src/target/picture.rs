//! The finished picture on the device, and reading it back.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::Pixels;

use super::canvas::Canvas;
use super::output::OutputPass;
use crate::error::Result;
use crate::gpu::{
    Buffer, BufferDescription, Commands, Gpu, Image, ImageDescription, MemoryKind, Queue, Submission, Use,
};

pub(super) struct Picture {
    gpu: Arc<Gpu>,
    image: Image,
    /// Whether it holds the frame that is in the canvas. A window's frames skip it.
    pub(super) current: bool,
}

impl Picture {
    pub(super) const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

    /// The picture in `held`, made anew if it has another size.
    pub(super) fn of_size<'a>(held: &'a mut Option<Self>, gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<&'a mut Self> {
        let picture = match held.take().filter(|picture| picture.image.size == size) {
            Some(picture) => picture,
            None => {
                let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
                let image = Image::new(gpu, &ImageDescription::new("the picture", size, Self::FORMAT, usage))?;
                Self { gpu: gpu.clone(), image, current: false }
            }
        };
        Ok(held.insert(picture))
    }

    pub(super) fn record(&mut self, commands: &Commands, pass: &OutputPass, canvas: &Canvas) {
        commands.reuse(self.image.raw(), self.image.whole, Use::CopySource, Use::ColorTarget);
        pass.record(commands, canvas, self.image.view());
        commands.transition_whole(&self.image, Use::ColorTarget, Use::CopySource);
        self.current = true;
    }

    pub(super) fn read(
        &mut self,
        queue: &mut Queue,
        submission: &mut Submission,
        pass: &OutputPass,
        canvas: &Canvas,
    ) -> Result<Pixels> {
        let [width, height] = self.image.size;
        let size = u64::from(width) * u64::from(height) * 4;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let mut buffer =
            Buffer::new(&self.gpu, &BufferDescription { name: "read-back", size, usage, memory: MemoryKind::Host })?;
        submission.submit(queue, None, |commands| {
            if !self.current {
                self.record(commands, pass, canvas);
            }
            commands.read_image(&self.image, &buffer);
            commands.buffer_barrier(Use::CopyTarget, Use::HostRead);
        })?;
        submission.wait()?;
        Ok(Pixels::new(width, height, buffer.mapped()[..size as usize].to_vec())?)
    }
}
