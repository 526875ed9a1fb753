//! Staged uploads, spread over frames under a byte budget.
//!
//! Bytes that may wait join a line. Each frame *stages* what the budget allows from its front, by copying that to
//! buffers that the device can read, and then records the copies from those to where the bytes belong.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

use ash::vk;

use crate::error::Result;
use crate::gpu::{Buffer, BufferDescription, Commands, Gpu, Image, MemoryKind, Use};

/// A large upload goes in pieces that fit the allocator's blocks.
const LARGEST_PIECE: u64 = 32 << 20;

/// BC7 stores each square of this side in this many bytes.
const BC7_SIDE: u32 = 4;
const BC7_BYTES: usize = 16;

/// Where bytes go. It is held weakly, so dropping a resource cancels its upload.
#[derive(Clone)]
pub(crate) enum Destination {
    Buffer(Weak<Buffer>),
    /// One level of an image. Levels are uploaded in order, and those after the last `given` one are made from it.
    Mip {
        image: Weak<Image>,
        level: u32,
        given: u32,
    },
}

/// The pixel rows that are stored together in a format, and their bytes for a given width.
fn stripe(format: vk::Format, width: u32) -> (u32, usize) {
    match format {
        vk::Format::BC7_UNORM_BLOCK | vk::Format::BC7_SRGB_BLOCK => {
            (BC7_SIDE, width.div_ceil(BC7_SIDE) as usize * BC7_BYTES)
        }
        vk::Format::R16G16B16A16_SFLOAT => (1, width as usize * 8),
        _ => (1, width as usize * 4),
    }
}

impl Destination {
    /// The fewest bytes that can be copied alone, or `None` if the destination is gone.
    fn granule(&self) -> Option<usize> {
        match self {
            Self::Buffer(buffer) => (buffer.strong_count() > 0).then_some(1),
            Self::Mip { image, level, .. } => {
                image.upgrade().map(|image| stripe(image.format, image.level_size(*level)[0]).1)
            }
        }
    }
}

/// Whether an upload may wait for later frames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    Now,
    UnderBudget,
}

/// A number in the line of uploads.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

struct Waiting {
    ticket: Ticket,
    destination: Destination,
    bytes: Vec<u8>,
    done: usize,
}

struct Staged {
    staging: Buffer,
    destination: Destination,
    bytes: Range<usize>,
}

pub(crate) struct Uploads {
    gpu: Arc<Gpu>,
    pub(crate) budget: Option<u64>,
    waiting: VecDeque<Waiting>,
    staged: Vec<Staged>,
    newest: Ticket,
}

impl Uploads {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), budget: None, waiting: VecDeque::new(), staged: Vec::new(), newest: Ticket(0) }
    }

    pub(crate) fn add(&mut self, destination: Destination, bytes: &[u8], urgency: Urgency) -> Result<()> {
        if urgency == Urgency::UnderBudget && self.budget.is_some() {
            self.newest.0 += 1;
            self.waiting.push_back(Waiting { ticket: self.newest, destination, bytes: bytes.to_vec(), done: 0 });
            return Ok(());
        }
        let mut done = 0;
        while done < bytes.len() {
            done = self.stage(&destination, bytes, done, u64::MAX)?;
        }
        Ok(())
    }

    /// The ticket of everything added so far.
    pub(crate) fn ticket(&self) -> Ticket {
        self.newest
    }

    /// Whether everything up to `ticket` will be on the device after the next [`record`](Self::record).
    pub(crate) fn has_reached(&self, ticket: Ticket) -> bool {
        self.waiting.front().is_none_or(|next| next.ticket > ticket)
    }

    pub(crate) fn pending_bytes(&self) -> u64 {
        self.waiting.iter().map(|waiting| (waiting.bytes.len() - waiting.done) as u64).sum()
    }

    pub(crate) fn staged_bytes(&self) -> u64 {
        self.staged.iter().map(|staged| staged.bytes.len() as u64).sum()
    }

    /// Lets go of the uploads of resources that were dropped.
    pub(crate) fn forget_cancelled(&mut self) {
        self.staged.retain(|staged| staged.destination.granule().is_some());
        self.waiting.retain(|waiting| waiting.destination.granule().is_some());
    }

    /// Stages what this frame's budget allows of what is waiting; at least one row, so that every upload ends.
    pub(crate) fn spend_budget(&mut self) -> Result<()> {
        let mut spent = self.staged_bytes();
        while let Some(mut next) = self.waiting.pop_front() {
            let Some(granule) = next.destination.granule() else { continue };
            let left = self.budget.unwrap_or(u64::MAX).saturating_sub(spent);
            if left < granule as u64 && spent > 0 {
                self.waiting.push_front(next);
                break;
            }

            // Whatever is left of it goes back to the front of the line, after a failure too.
            let result = self.stage(&next.destination, &next.bytes, next.done, left);
            if let Ok(done) = result {
                spent += (done - std::mem::replace(&mut next.done, done)) as u64;
            }
            if next.done < next.bytes.len() {
                self.waiting.push_front(next);
            }
            result?;
        }
        Ok(())
    }

    /// Stages the piece that starts at `start`, and returns where it ends.
    fn stage(&mut self, destination: &Destination, bytes: &[u8], start: usize, allowed: u64) -> Result<usize> {
        let Some(granule) = destination.granule() else { return Ok(bytes.len()) };
        let length = (allowed.min(LARGEST_PIECE) as usize / granule).max(1) * granule;
        let piece = start..bytes.len().min(start + length);
        let size = piece.len() as u64;
        let usage = vk::BufferUsageFlags::TRANSFER_SRC;
        // This is plain system memory. The scarce kind on the device that the CPU can write is left for the frames.
        let description = BufferDescription { name: "staging", size, usage, memory: MemoryKind::Host };
        let mut staging = Buffer::new(&self.gpu, &description)?;
        staging.mapped()[..piece.len()].copy_from_slice(&bytes[piece.clone()]);
        self.staged.push(Staged { staging, destination: destination.clone(), bytes: piece.clone() });
        Ok(piece.end)
    }

    /// Records the staged copies, and leaves their destinations ready for drawing.
    pub(crate) fn record(&mut self, commands: &Commands) {
        let mut wrote_buffers = false;
        for Staged { staging, destination, bytes } in self.staged.drain(..) {
            match destination {
                Destination::Buffer(buffer) => {
                    let Some(buffer) = buffer.upgrade() else { continue };
                    commands.copy_buffer(&staging, 0..bytes.len() as u64, &buffer, bytes.start as u64);
                    wrote_buffers = true;
                }
                Destination::Mip { image, level, given } => {
                    let Some(image) = image.upgrade() else { continue };
                    record_rows(commands, &staging, bytes, &image, level, given);
                }
            }
        }
        if wrote_buffers {
            commands.buffer_barrier(Use::CopyTarget, Use::Geometry);
        }
    }
}

/// Copies one piece of a mip level. The image's first piece readies it for copies, and its last for sampling.
fn record_rows(commands: &Commands, staging: &Buffer, bytes: Range<usize>, image: &Image, level: u32, given: u32) {
    let [width, height] = image.level_size(level);
    let (stripe_rows, stripe_bytes) = stripe(image.format, width);
    let [first, end] = [bytes.start, bytes.end].map(|at| ((at / stripe_bytes) as u32 * stripe_rows).min(height));
    if level == 0 && first == 0 {
        commands.transition_whole(image, Use::Nothing, Use::CopyTarget);
    } else if first > 0 {
        // Rows do not overlap, but drivers and validation track a level as a whole.
        commands.transition(image.raw(), image.levels(level..level + 1), Use::CopyTarget, Use::CopyTarget);
    }
    commands.copy_rows(staging, image, level, first..end);
    if level + 1 == given && end == height {
        commands.finish_levels(image, given);
    }
}
