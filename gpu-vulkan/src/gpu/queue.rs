//! The queue of a device of our own, and submissions to it.

use std::sync::Arc;

use ash::vk;

use super::{Commands, Gpu, Owned};
use crate::error::{During, Result};

pub(crate) struct Queue {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) raw: vk::Queue,
    pub(crate) family: u32,
}

impl Queue {
    /// # Safety
    /// The device must have been made with a queue in `family`, which nothing else wraps.
    pub(super) unsafe fn new(gpu: Arc<Gpu>, family: u32) -> Self {
        // SAFETY: the caller's promise.
        Self { raw: unsafe { gpu.device().get_device_queue(family, 0) }, gpu, family }
    }
}

/// A command buffer that is recorded, submitted and waited for, again and again.
pub(crate) struct Submission {
    pool: Owned<vk::CommandPool>,
    buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    pending: bool,
}

impl Submission {
    pub(crate) fn new(queue: &Queue) -> Result<Self> {
        let gpu = &queue.gpu;
        let device = queue.gpu.device();
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(queue.family);
        // SAFETY: the family is the queue's, and the buffer is freed with its pool.
        unsafe {
            let pool = Owned::new(gpu, device.create_command_pool(&info, None).during("create a command pool")?);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw()).command_buffer_count(1);
            let buffer = device.allocate_command_buffers(&info).during("allocate a command buffer")?[0];
            let fence = Owned::new(gpu, device.create_fence(&Default::default(), None).during("create a fence")?);
            Ok(Self { pool, buffer, fence, pending: false })
        }
    }

    /// Waits for the last submission, and says whether there was one to wait for.
    pub(crate) fn wait(&mut self) -> Result<bool> {
        if self.pending {
            let device = self.pool.gpu.device();
            let fence = [self.fence.raw()];
            // SAFETY: the fence was submitted, so the wait ends; after it the fence is no longer in use.
            unsafe {
                device.wait_for_fences(&fence, true, u64::MAX).during("wait for a frame")?;
                device.reset_fences(&fence).during("reset a fence")?;
            }
        }
        Ok(std::mem::take(&mut self.pending))
    }

    /// Records and submits. `semaphores` are waited for before, and signalled after, writing colour attachments.
    pub(crate) fn submit(
        &mut self,
        queue: &mut Queue,
        semaphores: Option<[vk::Semaphore; 2]>,
        record: impl FnOnce(&Commands),
    ) -> Result<()> {
        self.wait()?;
        let device = queue.gpu.device();
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let at_output = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let [wait, signal] = [0, 1].map(|index| semaphores.map(|pair| at_output.semaphore(pair[index])));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.buffer)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: the buffer's last submission has finished, and `&mut` keeps other threads from it and the queue.
        unsafe {
            device.reset_command_pool(self.pool.raw(), Default::default()).during("reset a command pool")?;
            device.begin_command_buffer(self.buffer, &begin).during("begin a command buffer")?;
            record(&Commands::new(&queue.gpu, self.buffer));
            device.end_command_buffer(self.buffer).during("record a frame")?;
            device.queue_submit2(queue.raw, &[submit], self.fence.raw()).during("submit a frame")?;
        }
        self.pending = true;
        Ok(())
    }
}
