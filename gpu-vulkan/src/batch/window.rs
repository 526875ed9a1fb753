//! A device binds only so much of a storage buffer at a time, so each buffer is cut into *windows* of that size.
//! Nothing straddles two windows, and a batch reads one window of each buffer.

use rigwork_scene::Mat3x4;

use super::InstanceData;
use crate::error::{Error, Result};

/// No device needs a binding's offset aligned to more than this many bytes.
const ALIGNMENT: u32 = 256;

/// Which window of each buffer a batch reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Windows {
    /// Of the instance data.
    pub instances: u16,
    /// Of the palettes.
    pub palettes: u16,
    /// Of the morph weights.
    pub weights: u16,
    /// Of the paint.
    pub paint: u16,
}

impl std::hash::Hash for Windows {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(bytemuck::cast([self.instances, self.palettes, self.weights, self.paint]));
    }
}

/// How many items a window of each buffer holds.
#[derive(Clone, Copy, Debug)]
pub struct Capacities {
    /// Instance records.
    pub instances: u32,
    /// Matrices.
    pub palettes: u32,
    /// Morph weights or paint colours.
    pub words: u32,
}

impl Capacities {
    pub(super) fn new(storage_range: u32) -> Self {
        let fitting = |size: usize| (storage_range / size as u32 / ALIGNMENT).max(1) * ALIGNMENT;
        Self {
            instances: fitting(size_of::<InstanceData>()),
            palettes: fitting(size_of::<Mat3x4>()),
            words: fitting(4),
        }
    }
}

/// Where a run of items starts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) window: u16,
    pub(super) offset: u32,
}

/// Hands out consecutive runs of a buffer.
#[derive(Debug)]
pub(super) struct Cursor {
    next: Place,
    capacity: u32,
    what: &'static str,
}

impl Cursor {
    pub(super) fn new(capacity: u32, what: &'static str) -> Self {
        Self { next: Place::default(), capacity, what }
    }

    pub(super) fn rewind(&mut self) {
        self.next = Place::default();
    }

    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Result<Place> {
        if count > (self.capacity - self.next.offset) as usize {
            self.open_window(count)?;
        }
        let place = self.next;
        self.next.offset += count as u32;
        Ok(place)
    }

    /// The window that one more item would go to.
    #[inline]
    pub(super) fn next_window(&self) -> u16 {
        self.next.window.wrapping_add(u16::from(self.next.offset == self.capacity))
    }

    #[cold]
    fn open_window(&mut self, count: usize) -> Result<()> {
        let Self { capacity, what, .. } = *self;
        if count > capacity as usize {
            return Err(Error::Unsupported(format!("an instance has {count} {what}, and the device binds {capacity}")));
        }
        let window = self.next.window.checked_add(1).ok_or_else(|| Error::OutOfMemory { what: what.to_owned() })?;
        self.next = Place { window, offset: 0 };
        Ok(())
    }

    /// The position in the whole buffer.
    #[inline]
    pub(super) fn index(&self, place: Place) -> usize {
        usize::from(place.window) * self.capacity as usize + place.offset as usize
    }

    /// How long the whole buffer must be.
    pub(super) fn len(&self) -> usize {
        self.index(self.next)
    }
}
