//! Poses in the device's own memory: this frame's, and for motion vectors those of the frame before.
//!
//! Vertex shaders read each matrix many times, so what the CPU writes is copied here first. Frames in flight share
//! these buffers, ordered by barriers. A software device reads the CPU's poses where they are, unless it needs this.

use std::sync::Arc;

use ash::vk;
use rigwork_scene::internal::{PoseCopies, Trail};
use rigwork_scene::{Mat3x4, WindowSizes};

use super::growable::Growable;
use crate::error::Result;
use crate::gpu::{Buffer, Commands, Descriptors, Gpu, MemoryKind, Use};

pub(super) struct PoseBuffers {
    pub(super) palettes: Growable<Mat3x4>,
    pub(super) weights: Growable<f32>,
}

impl PoseBuffers {
    pub(super) fn new(gpu: &Arc<Gpu>, memory: MemoryKind) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Ok(Self {
            palettes: Growable::new(gpu, "palettes", usage, memory)?,
            weights: Growable::new(gpu, "morph weights", usage, memory)?,
        })
    }

    /// Returns the buffers that it outgrew.
    pub(super) fn grow(&mut self, [matrices, weights]: [usize; 2]) -> Result<[Option<Buffer>; 2]> {
        Ok([self.palettes.grow(matrices)?, self.weights.grow(weights)?])
    }

    /// Writes the bindings of the palettes and of the morph weights.
    pub(super) fn bind(&self, set: &mut Descriptors, windows: [u32; 2], sizes: WindowSizes) {
        set.storage(&self.palettes.buffer, self.palettes.window(windows[0], sizes.matrices));
        set.storage(&self.weights.buffer, self.weights.window(windows[1], sizes.weights));
    }

    pub(super) fn both(&self) -> [&Buffer; 2] {
        [&self.palettes.buffer, &self.weights.buffer]
    }

    fn copy_from(&self, commands: &Commands, [palettes, weights]: [&Buffer; 2], copies: &PoseCopies) {
        commands.copy_runs(palettes, &self.palettes.buffer, &copies.0[0], size_of::<Mat3x4>());
        commands.copy_runs(weights, &self.weights.buffer, &copies.0[1], size_of::<f32>());
    }
}

pub(super) struct DevicePoses {
    pub(super) current: PoseBuffers,
    /// At the same indices as `current`.
    pub(super) last: PoseBuffers,
    /// Whether this frame's draws read `current`.
    pub(super) is_used: bool,
    pub(super) has_motion: bool,
    /// Where each instance and its pose were in the frame before.
    pub(super) trail: Trail,
    /// Whether `current` holds the frame that the trail remembers.
    holds_trail: bool,
    /// What held it until `current` grew.
    outgrown: [Option<Buffer>; 2],
}

impl DevicePoses {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            current: PoseBuffers::new(gpu, MemoryKind::Device)?,
            last: PoseBuffers::new(gpu, MemoryKind::Device)?,
            is_used: false,
            has_motion: false,
            trail: Trail::default(),
            holds_trail: false,
            outgrown: [None, None],
        })
    }

    /// Makes room for a frame of these lengths. Says whether the frame before is known.
    pub(super) fn provide(&mut self, lengths: [usize; 2], is_wanted: bool, has_motion: bool) -> Result<bool> {
        let knows_last = std::mem::take(&mut self.holds_trail);
        if !knows_last {
            self.trail.forget();
        }
        self.is_used = is_wanted || has_motion;
        self.has_motion = has_motion;
        if self.is_used {
            self.outgrown = self.current.grow(lengths)?;
        }
        if has_motion {
            self.last.grow(lengths)?;
        }
        Ok(knows_last)
    }

    /// Fills the buffers from those that the CPU wrote, and through `pose`, which records the GPU's share.
    pub(super) fn record(
        &mut self,
        commands: &Commands,
        written: &PoseBuffers,
        copies: &PoseCopies,
        pose: impl FnOnce(),
    ) {
        let outgrown = std::mem::take(&mut self.outgrown);
        if !self.is_used {
            return;
        }
        let barrier = || commands.buffer_barrier(Use::Posing, Use::Posing);
        barrier();

        // Before the last frame's poses are overwritten, move each to where its instance's pose lies in this one.
        if self.has_motion {
            let sources = [0, 1].map(|kind| outgrown[kind].as_ref().unwrap_or(self.current.both()[kind]));
            self.last.copy_from(commands, sources, &self.trail.from_last_frame);
            barrier();
        }

        // This frame's poses: the CPU's, and then the GPU's.
        self.current.copy_from(commands, written.both(), copies);
        barrier();
        pose();

        // An instance that the last frame did not draw is taken to have stood still.
        if self.has_motion {
            self.last.copy_from(commands, self.current.both(), &self.trail.from_this_frame);
            barrier();
        }
        self.holds_trail = self.has_motion;
    }
}
