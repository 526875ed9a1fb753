//! A buffer that is filled anew on each frame, and is as large as any frame has needed.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::error::Result;
use crate::gpu::{Buffer, BufferDescription, Gpu, MemoryKind};

/// In bytes. No buffer can be empty, and every one is bound whether or not it is used.
const FIRST_SIZE: u64 = 4096;

/// A buffer that grows, and keeps nothing when it does. Since it never shrinks, its size tells whether it was replaced.
pub(super) struct Growable<T> {
    gpu: Arc<Gpu>,
    name: &'static str,
    usage: vk::BufferUsageFlags,
    memory: MemoryKind,
    pub(super) buffer: Buffer,
    item: PhantomData<T>,
}

impl<T: Pod> Growable<T> {
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        name: &'static str,
        usage: vk::BufferUsageFlags,
        memory: MemoryKind,
    ) -> Result<Self> {
        let buffer = Buffer::new(gpu, &BufferDescription { name, size: FIRST_SIZE, usage, memory })?;
        Ok(Self { gpu: gpu.clone(), name, usage, memory, buffer, item: PhantomData })
    }

    /// Makes room for `count` items, and returns the buffer that it outgrew, if it did.
    pub(super) fn grow(&mut self, count: usize) -> Result<Option<Buffer>> {
        let needed = count as u64 * size_of::<T>() as u64;
        if needed <= self.buffer.size() {
            return Ok(None);
        }
        // The spare quarter keeps a crowd that is walking into view from growing it every frame.
        let Self { name, usage, memory, .. } = *self;
        let grown = Buffer::new(&self.gpu, &BufferDescription { name, size: needed + needed / 4, usage, memory })?;
        Ok(Some(std::mem::replace(&mut self.buffer, grown)))
    }

    /// The first `count` items, after growing for them. It must be of a mapped kind.
    pub(super) fn room(&mut self, count: usize) -> Result<&mut [T]> {
        self.grow(count)?;
        Ok(&mut self.all()[..count])
    }

    pub(super) fn all(&mut self) -> &mut [T] {
        self.buffer.mapped()
    }

    /// The bytes of one *window*: a piece of `size` items, which is the most that the device binds at once. An unused
    /// last window can lie past the end, and then the first stands in.
    pub(super) fn window(&self, window: u32, size: NonZeroU32) -> Range<u64> {
        let length = u64::from(size.get()) * size_of::<T>() as u64;
        let start = Some(u64::from(window) * length).filter(|&start| start < self.buffer.size()).unwrap_or(0);
        start..self.buffer.size().min(start + length)
    }
}
