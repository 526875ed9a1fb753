//! GPU timestamps.

use std::time::Duration;

use ash::vk;

use super::{Commands, Owned, Queue};
use crate::error::{During, Result};

/// `MARKS` timestamps in one command buffer.
pub(crate) struct Timer<const MARKS: usize> {
    pool: Owned<vk::QueryPool>,
    /// The bits of a timestamp that count; zero where the queue has no clock.
    mask: u64,
}

impl<const MARKS: usize> Timer<MARKS> {
    pub(crate) fn new(queue: &Queue) -> Result<Self> {
        let handles = &queue.gpu.handles;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MARKS as u32);
        // SAFETY: the handles are alive and the description is complete.
        let (pool, families) = unsafe {
            (
                handles.device.create_query_pool(&info, None).during("create a query pool")?,
                handles.instance.get_physical_device_queue_family_properties(handles.physical_device),
            )
        };
        let bits = families[queue.family as usize].timestamp_valid_bits;
        Ok(Self { pool: Owned::new(&queue.gpu, pool), mask: u64::MAX.checked_shr(64 - bits).unwrap_or(0) })
    }

    /// Notes when everything recorded so far has finished. Marks are set in order, from zero, outside passes.
    pub(crate) fn mark(&self, commands: &Commands, mark: u32) {
        if self.mask == 0 {
            return;
        }
        // SAFETY: see `Commands`; the queries are reset before the first is written.
        unsafe {
            if mark == 0 {
                commands.device.cmd_reset_query_pool(commands.raw, self.pool.raw(), 0, MARKS as u32);
            }
            commands.device.cmd_write_timestamp2(
                commands.raw,
                vk::PipelineStageFlags2::ALL_COMMANDS,
                self.pool.raw(),
                mark,
            );
        }
    }

    /// The time from each mark's predecessor to it, once a submission that set them all has finished.
    pub(crate) fn read(&self) -> Option<[Duration; MARKS]> {
        if self.mask == 0 {
            return None;
        }
        let gpu = &self.pool.gpu;
        let mut ticks = [0u64; MARKS];
        // SAFETY: the pool has `MARKS` queries, and `ticks` room for each as 64 bits.
        unsafe { gpu.device().get_query_pool_results(self.pool.raw(), 0, &mut ticks, vk::QueryResultFlags::TYPE_64) }
            .ok()?;
        Some(std::array::from_fn(|mark| {
            let elapsed = ticks[mark].wrapping_sub(ticks[mark.saturating_sub(1)]) & self.mask;
            // A later mark can be written a moment before an earlier one, which would wrap around.
            let elapsed = if elapsed > self.mask / 2 { 0 } else { elapsed };
            Duration::from_nanos((elapsed as f64 * f64::from(gpu.limits.timestamp_period)) as u64)
        }))
    }
}
