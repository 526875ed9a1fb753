//! How much a file may ask for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Image, Result};

/// Bounds on what one file may make the loader do. The defaults are above real use; lower them for strangers' files.
///
/// A file past a limit is refused with [`ErrorKind::Limit`] and the limit's name, before that memory is allocated.
///
/// ```
/// let mut limits = rigwork_scene::Limits::default();
/// limits.max_decoded_bytes = 256 << 20;
/// limits.max_image_side = 4096;
/// let loader = rigwork_scene::Loader::new().limits(limits);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// How deeply JSON or Lua values may nest. Node trees may have any depth. Default: 256.
    pub max_depth: usize,
    /// The most entries in one table or array: nodes, an accessor's elements, an OBJ's corners. Default:
    /// 2<sup>29</sup>.
    pub max_elements: usize,
    /// The most bytes of geometry, keys and decoded images, all together. Default: 16 GiB.
    pub max_decoded_bytes: u64,
    /// How many bytes of geometry and keys each byte of the files may become, beyond the first 256 MiB. This keeps a
    /// tiny file from claiming gigabytes of zeros. Default: 256.
    pub max_expansion: u64,
    /// The longest side of an image, in pixels. Default: 16,384.
    pub max_image_side: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_depth: 256,
            max_elements: 1 << 29,
            max_decoded_bytes: 16 << 30,
            max_expansion: 256,
            max_image_side: Image::DEFAULT_MAX_SIDE,
        }
    }
}

/// What any file may expand to, however small it is.
const FREE_EXPANSION: u64 = 256 << 20;

/// What one load has allocated so far, over all its files.
#[derive(Debug)]
pub(super) struct Budget {
    limits: Limits,
    input: AtomicU64,
    expanded: AtomicU64,
    pixels: AtomicU64,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, input: 0.into(), expanded: 0.into(), pixels: 0.into() }
    }

    pub fn note_input(&self, bytes: usize) {
        add(&self.input, bytes as u64);
    }

    #[inline]
    pub fn spend(&self, bytes: u64) -> Result<()> {
        let expanded = add(&self.expanded, bytes);
        self.check_decoded(expanded.saturating_add(self.pixels.load(Relaxed)))?;
        self.check_expanded(expanded)
    }

    #[inline]
    pub fn check_expanded(&self, total: u64) -> Result<()> {
        if total > self.most_expanded() {
            let input = self.input.load(Relaxed);
            let factor = self.limits.max_expansion;
            return Err(past_limit(format_args!(
                "{input} bytes would become {total}, past the limit max_expansion of {factor} times"
            )));
        }
        Ok(())
    }

    #[cfg(feature = "fbx")]
    pub fn room(&self) -> (u64, &'static str) {
        let expanded = self.expanded.load(Relaxed);
        let by_total = self.limits.max_decoded_bytes.saturating_sub(self.pixels.load(Relaxed));
        let by_expansion = self.most_expanded();
        let (limit, name) = (by_total, "max_decoded_bytes").min((by_expansion, "max_expansion"));
        (limit.saturating_sub(expanded), name)
    }

    #[inline]
    fn most_expanded(&self) -> u64 {
        self.input.load(Relaxed).saturating_mul(self.limits.max_expansion).saturating_add(FREE_EXPANSION)
    }

    /// Plain images compress without bound, so they count only toward the total.
    pub fn spend_on_pixels(&self, bytes: u64) -> Result<()> {
        self.check_decoded(add(&self.pixels, bytes).saturating_add(self.expanded.load(Relaxed)))
    }

    #[inline]
    pub fn check_decoded(&self, total: u64) -> Result<()> {
        let limit = self.limits.max_decoded_bytes;
        if total > limit {
            return Err(past_limit(format_args!(
                "the model needs {total} bytes or more, past the limit max_decoded_bytes of {limit}"
            )));
        }
        Ok(())
    }
}

#[cold]
fn past_limit(message: std::fmt::Arguments<'_>) -> Error {
    Error::new(ErrorKind::Limit, message.to_string())
}

/// Gives the new total, which saturates.
#[inline]
fn add(total: &AtomicU64, bytes: u64) -> u64 {
    let (Ok(before) | Err(before)) = total.fetch_update(Relaxed, Relaxed, |total| Some(total.saturating_add(bytes)));
    before.saturating_add(bytes)
}
