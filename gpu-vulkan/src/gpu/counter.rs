//! Counts the vertex shader's invocations, with a pipeline statistics query.

use std::sync::Arc;

use ash::vk;

use super::{Commands, Gpu, Owned};
use crate::error::{During, Result};

pub(crate) struct VertexCounter {
    /// `None` on a device without the feature.
    pool: Option<Owned<vk::QueryPool>>,
    /// Whether the last submission ran the query.
    has_counted: bool,
}

impl VertexCounter {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        if !gpu.features.pipeline_statistics {
            return Ok(Self { pool: None, has_counted: false });
        }
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(vk::QueryPipelineStatisticFlags::VERTEX_SHADER_INVOCATIONS)
            .query_count(1);
        // SAFETY: the feature is enabled, and the description is complete.
        let pool = unsafe { gpu.device().create_query_pool(&info, None) }.during("create a query pool")?;
        Ok(Self { pool: Some(Owned::new(gpu, pool)), has_counted: false })
    }

    /// Counts what `record` records, which starts and ends outside passes.
    pub(crate) fn count(&mut self, commands: &Commands, has_draws: bool, record: impl FnOnce()) {
        // Debian 12's lavapipe crashes on a query that has no draw in it.
        self.has_counted = has_draws;
        let Some(pool) = self.pool.as_ref().map(Owned::raw).filter(|_| has_draws) else { return record() };
        // SAFETY: see `Commands`; the query is reset before it begins.
        unsafe {
            commands.device.cmd_reset_query_pool(commands.raw, pool, 0, 1);
            commands.device.cmd_begin_query(commands.raw, pool, 0, vk::QueryControlFlags::empty());
            record();
            commands.device.cmd_end_query(commands.raw, pool, 0);
        }
    }

    /// The count, once a submission that made one has finished.
    pub(crate) fn read(&self) -> Option<u64> {
        let pool = self.pool.as_ref()?;
        if !self.has_counted {
            return Some(0);
        }
        let mut count = [0u64];
        // SAFETY: the query has one result, and `count` room for it as 64 bits.
        unsafe { pool.gpu.device().get_query_pool_results(pool.raw(), 0, &mut count, vk::QueryResultFlags::TYPE_64) }
            .ok()?;
        Some(count[0])
    }
}
