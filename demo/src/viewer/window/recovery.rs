//! Decides whether a frame that failed is tried again.
//!
//! A swapchain or a picture may fail to be made while a window is resized, a display is unplugged or another program
//! holds the memory. Closing then would lose the user's work.

use std::time::Duration;

use rigwork_vulkan::Error;

use crate::{Failure, Result, output};

const PAUSE: Duration = Duration::from_millis(250);
/// Nobody is there to close the window of a run that closes itself.
const MOST_UNATTENDED_TRIES: u32 = 8;

pub struct Recovery {
    is_unattended: bool,
    /// Since a frame last reached the window.
    failures: u32,
}

impl Recovery {
    pub fn new(is_unattended: bool) -> Self {
        Self { is_unattended, failures: 0 }
    }

    /// How long to wait before the next try. Gives `failure` back if there should be none.
    pub fn pause_after(&mut self, failure: Failure) -> Result<Duration> {
        let may_pass = matches!(failure.downcast_ref(), Some(Error::OutOfMemory { .. } | Error::Vulkan { .. }));
        if !may_pass || self.is_unattended && self.failures >= MOST_UNATTENDED_TRIES {
            return Err(failure);
        }
        if self.failures == 0 {
            output::note(format_args!("warning: a frame could not be drawn, and will be tried again: {failure}"));
        }
        self.failures = self.failures.saturating_add(1);
        Ok(PAUSE)
    }

    pub fn succeed(&mut self) {
        self.failures = 0;
    }
}
