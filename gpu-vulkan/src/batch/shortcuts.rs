//! A cache from what culling found to a group, which spares most instances a look-up in a hash map.

use rigwork_scene::internal::Visible;

/// Shapes are numbered from zero, so 128 of them at four levels never collide.
const SLOTS: usize = 4096;

#[derive(Debug)]
pub(super) struct Shortcuts<T> {
    /// Each with its key.
    slots: Box<[(u64, T); SLOTS]>,
    filled: Vec<u16>,
}

/// No key has its top bit set.
const EMPTY: u64 = u64::MAX;

/// Its slot, and a key that is exact. There is none for the few windows that do not fit in a key.
#[inline(always)]
fn locate(visible: &Visible, window: u16) -> Option<(usize, u64)> {
    let passes = u32::from(visible.casts) | u32::from(visible.mirrored) << 1;
    let slot = (visible.shape << 2 | u32::from(visible.level) & 3) ^ passes << 10 ^ u32::from(visible.in_view) << 9;
    let flags = u64::from(window) << 3 | u64::from(passes << 1 | u32::from(visible.in_view));
    let key = flags << 48 | u64::from(visible.level) << 32 | u64::from(visible.shape);
    (window < 1 << 12).then_some((slot as usize % SLOTS, key))
}

impl<T: Copy + Default> Default for Shortcuts<T> {
    fn default() -> Self {
        let slots = vec![(EMPTY, T::default()); SLOTS].try_into().ok().expect("the length is right");
        Self { slots, filled: Vec::with_capacity(SLOTS) }
    }
}

impl<T: Copy> Shortcuts<T> {
    pub(super) fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.slots[usize::from(slot)].0 = EMPTY);
    }

    /// `window` is that of the instance data.
    #[inline(always)]
    pub(super) fn get(&self, visible: &Visible, window: u16) -> Option<T> {
        let (slot, key) = locate(visible, window)?;
        (self.slots[slot].0 == key).then_some(self.slots[slot].1)
    }

    pub(super) fn insert(&mut self, visible: &Visible, window: u16, value: T) {
        if let Some((slot, key)) = locate(visible, window) {
            self.filled.extend((self.slots[slot].0 == EMPTY).then_some(slot as u16));
            self.slots[slot] = (key, value);
        }
    }
}
