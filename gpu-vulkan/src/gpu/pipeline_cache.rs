//! The driver's cache of compiled pipelines, as bytes that can be kept between runs.
//!
//! Drivers have crashed on damaged caches, so ours starts with a header of its own: a signature that holds the format's
//! version, the driver's identity, and a checksum of the rest.

use ash::vk;

use super::Gpu;
use crate::error::{During, Result};

const SIGNATURE: &[u8] = b"Rigwork pipelines 1\n";

/// FNV-1a, which is the same in every version of everything.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    bytes.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME)).to_le_bytes()
}

impl Gpu {
    fn cache_header(&self) -> Vec<u8> {
        // SAFETY: the handles are alive.
        let device = unsafe { self.handles.instance.get_physical_device_properties(self.handles.physical_device) };
        let numbers = [device.vendor_id, device.device_id, device.driver_version].map(u32::to_le_bytes);
        [SIGNATURE, numbers.as_flattened(), &device.pipeline_cache_uuid].concat()
    }

    pub(crate) fn save_pipelines(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache lives as long as `self`.
        let data =
            unsafe { self.device().get_pipeline_cache_data(self.pipeline_cache) }.during("read the pipeline cache")?;
        Ok([&self.cache_header()[..], &checksum(&data), &data].concat())
    }

    /// Says whether the bytes were whole and for this driver.
    ///
    /// # Safety
    /// Bytes that pass for a saved cache must be one, and no other thread may be using this device's cache.
    pub(crate) unsafe fn restore_pipelines(&self, saved: &[u8]) -> Result<bool> {
        let body = saved.strip_prefix(&self.cache_header()[..]).and_then(<[u8]>::split_first_chunk);
        let Some((_, data)) = body.filter(|(sum, data)| **sum == checksum(data)) else { return Ok(false) };
        let device = self.device();
        // SAFETY: this driver wrote the data, and the new cache is used by nothing but the merge.
        unsafe {
            let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
            let restored = device.create_pipeline_cache(&info, None).during("restore a pipeline cache")?;
            let merged = device.merge_pipeline_caches(self.pipeline_cache, &[restored]);
            device.destroy_pipeline_cache(restored, None);
            merged.during("merge pipeline caches").map(|()| true)
        }
    }
}
