//! Asks the CPU for memory ahead of time.
//!
//! Most hints are for the nearest cache. With hints for the second level, a Zen 5 has spells in which a crowd waits for
//! its memory all the same, and takes a fifth longer.

#![allow(unsafe_code)]

use std::ops::Range;

const CACHE_LINE: usize = 64;

/// Hints that `value` will soon be read or written. It does not touch it, and uncached GPU memory ignores the hint.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_lines::<true>(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// Hints that whatever follows `item` in its slice will soon be read.
#[inline(always)]
pub fn prefetch_next<T>(item: &T) {
    prefetch_lines::<true>(std::ptr::from_ref(item).wrapping_add(1).cast(), size_of::<T>());
}

/// The start of a small value, to be asked for now or later. It borrows nothing, since a hint may be of any address.
#[derive(Debug, Clone, Copy)]
pub struct Spot {
    start: usize,
    third: usize,
}

impl Spot {
    /// The first so many `bytes` from `value` on, and no more than three lines' worth.
    #[inline(always)]
    pub fn new<T: ?Sized>(value: &T, bytes: usize) -> Self {
        Self { start: std::ptr::from_ref(value).addr(), third: (bytes.saturating_sub(1) / 3).min(CACHE_LINE) }
    }

    /// Only its first line.
    #[inline(always)]
    pub fn fetch_start(self) {
        prefetch_line::<true>(std::ptr::without_provenance(self.start));
    }

    /// Four hints at even steps meet every line, wherever in one it starts.
    #[inline(always)]
    pub fn fetch(self) {
        for step in 0..4 {
            prefetch_line::<true>(std::ptr::without_provenance(self.start.wrapping_add(step * self.third)));
        }
    }
}

/// Memory that is asked for a little at a time, between other work.
#[derive(Debug, Clone, Copy, Default)]
pub struct Upcoming {
    next: usize,
    end: usize,
}

impl Upcoming {
    /// All of `items`.
    #[inline]
    pub fn new<T>(items: &[T]) -> Self {
        let Range { start, end } = items.as_ptr_range();
        Self { next: start.addr(), end: end.addr() }
    }

    /// Takes `items` in place of its own, unless those are the rest of them.
    #[inline]
    pub fn go_on_with<T>(&mut self, items: &[T]) {
        let all = Self::new(items);
        if all.end != self.end {
            *self = all;
        }
    }

    /// Asks for the next so many `bytes`, if any are left.
    #[inline(always)]
    pub fn fetch(&mut self, bytes: usize) {
        if self.next < self.end {
            prefetch_lines::<true>(std::ptr::without_provenance(self.next), bytes);
            self.next = self.next.wrapping_add(bytes);
        }
    }
}

#[inline(always)]
fn prefetch_lines<const NEAREST: bool>(start: *const u8, bytes: usize) {
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        prefetch_line::<NEAREST>(start.wrapping_add(line * CACHE_LINE));
    }
}

/// [`prefetch`] for one item of a slice, which need not exist.
#[inline(always)]
pub fn prefetch_at<T>(items: &[T], index: usize) {
    if let Some(item) = items.get(index) {
        prefetch(item);
    }
}

/// [`prefetch`] into the second level of cache, which is quicker for a pass that does little but wait for memory.
#[inline(always)]
pub(crate) fn prefetch_far<T: ?Sized>(value: &T) {
    prefetch_lines::<false>(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// [`prefetch_far`] for one item of a slice, which need not exist.
#[inline(always)]
pub(crate) fn prefetch_far_at<T>(items: &[T], index: usize) {
    if let Some(item) = items.get(index) {
        prefetch_far(item);
    }
}

/// Asks for a line in the second level of cache, or with `NEAREST` in the first.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line<const NEAREST: bool>(address: *const u8) {
    use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 CPU has this instruction, and it never faults, whatever the address.
    unsafe {
        if NEAREST { _mm_prefetch::<_MM_HINT_T0>(address.cast()) } else { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn prefetch_line<const NEAREST: bool>(address: *const u8) {
    use std::arch::asm;
    // SAFETY: every aarch64 CPU has this instruction. It never faults, whatever the address, and changes nothing.
    unsafe {
        if NEAREST {
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        } else {
            asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[inline(always)]
fn prefetch_line<const NEAREST: bool>(_address: *const u8) {}
