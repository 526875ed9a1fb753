//! A device binds only so much of a buffer at a time, so each buffer is cut into *windows* of that size.
//! Nothing straddles two windows, and a batch reads one window of each buffer.

use std::num::NonZeroU32;

use crate::{Error, ErrorKind, Result};

/// How many elements of each buffer a device binds at a time. Window `n` of a buffer starts at `n` times its size.
/// By default there is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct WindowSizes {
    /// Records.
    pub records: NonZeroU32,
    /// Palette matrices.
    pub matrices: NonZeroU32,
    /// Morph weights.
    pub weights: NonZeroU32,
    /// Paint colours.
    pub paint: NonZeroU32,
}

impl Default for WindowSizes {
    fn default() -> Self {
        Self { records: NonZeroU32::MAX, matrices: NonZeroU32::MAX, weights: NonZeroU32::MAX, paint: NonZeroU32::MAX }
    }
}

impl WindowSizes {
    /// For bindings of at most `bytes` and records of `record_bytes`. Each window starts at a multiple of 256 bytes,
    /// which is the most that any device asks, and so holds 256 elements at least.
    pub fn for_bindings_of(bytes: u32, record_bytes: usize) -> Self {
        const ALIGNMENT: NonZeroU32 = NonZeroU32::new(256).unwrap();
        let fitting = |element_bytes: usize| {
            let count = (bytes as usize / element_bytes.max(1)) as u32;
            NonZeroU32::new(count - count % ALIGNMENT).unwrap_or(ALIGNMENT)
        };
        Self {
            records: fitting(record_bytes),
            matrices: fitting(size_of::<crate::Mat3x4>()),
            weights: fitting(size_of::<f32>()),
            paint: fitting(size_of::<[u8; 4]>()),
        }
    }
}

/// Which window of each buffer a batch reads. See [`WindowSizes`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Windows {
    /// Of the records.
    pub records: u32,
    /// Of the palette matrices.
    pub matrices: u32,
    /// Of the morph weights.
    pub weights: u32,
    /// Of the paint.
    pub paint: u32,
}

/// Where some elements start.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Address {
    pub window: u32,
    pub offset: u32,
}

/// Where a pose lies in the frame's buffers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PoseAddress {
    pub palette: Address,
    pub weights: Address,
}

/// Hands out consecutive parts of a buffer.
#[derive(Debug)]
pub(super) struct Cursor {
    next: Address,
    window_size: u32,
    /// What the elements are, for the error.
    what: &'static str,
}

impl Cursor {
    pub fn new(window_size: NonZeroU32, what: &'static str) -> Self {
        Self { next: Address::default(), window_size: window_size.get(), what }
    }

    pub fn rewind(&mut self) {
        self.next = Address::default();
    }

    /// Room for `count` elements, in the next window if this one has too little left.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<Address> {
        if count > (self.window_size - self.next.offset) as usize {
            self.open_window(count)?;
        }
        let address = self.next;
        self.next.offset += count as u32;
        Ok(address)
    }

    #[cold]
    fn open_window(&mut self, count: usize) -> Result<()> {
        let Self { window_size, what, .. } = *self;
        let next = self.next.window.checked_add(1).filter(|_| count <= window_size as usize);
        let message = || format!("an instance has {count} {what}, and the device binds {window_size}");
        self.next = Address { window: next.ok_or_else(|| Error::new(ErrorKind::Limit, message()))?, offset: 0 };
        Ok(())
    }

    /// The index in the whole buffer.
    #[inline]
    pub fn index(&self, address: Address) -> usize {
        address.window as usize * self.window_size as usize + address.offset as usize
    }

    /// How long the whole buffer must be.
    pub fn len(&self) -> usize {
        self.index(self.next)
    }
}
