//! Arrays of any type, laid one after another in a buffer of bytes.

use bytemuck::Pod;

/// The two units in which shaders address storage, in bytes.
pub(super) const WORD: usize = 4;
pub(super) const QUAD: usize = 16;

/// Appends `count` zeroed items at the next whole quad, and returns that offset.
pub(super) fn reserve<T>(bytes: &mut Vec<u8>, count: usize) -> usize {
    let start = bytes.len().next_multiple_of(QUAD);
    bytes.resize(start + count * size_of::<T>(), 0);
    start
}

pub(super) fn put<T: Pod>(bytes: &mut [u8], start: usize, index: usize, item: T) {
    bytes[start + index * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&item));
}

pub(super) fn append<T: Pod>(bytes: &mut Vec<u8>, items: impl ExactSizeIterator<Item = T>) -> u64 {
    let start = reserve::<T>(bytes, items.len());
    for (index, item) in items.enumerate() {
        put(bytes, start, index, item);
    }
    start as u64
}
