//! Little-endian bytes as numbers, without converting them one by one.

/// A number, or an array of them.
///
/// # Safety
/// The type must have no padding, and every bit pattern must be a valid value.
pub unsafe trait Plain: Copy + 'static {}

// SAFETY: numbers have no padding and no invalid values.
unsafe impl Plain for u8 {}
// SAFETY: as for `u8`.
unsafe impl Plain for u16 {}
// SAFETY: as for `u8`.
unsafe impl Plain for u32 {}
// SAFETY: as for `u8`.
unsafe impl Plain for f32 {}
// SAFETY: an array adds no padding to its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The whole values in `bytes`, if they are aligned and the CPU is little-endian.
pub(crate) fn cast_slice<T: Plain>(bytes: &[u8]) -> Option<&[T]> {
    let start = bytes.as_ptr().cast::<T>();
    let count = bytes.len().checked_div(size_of::<T>())?;
    // SAFETY: `start` is aligned, `count` values lie within `bytes`, and any bits are a valid `T`.
    (cfg!(target_endian = "little") && start.is_aligned()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

/// Appends the value at the start of each `stride` bytes. Returns false, and does nothing, on a big-endian CPU.
pub(crate) fn copy_to_vec<T: Plain>(bytes: &[u8], stride: usize, output: &mut Vec<T>) -> bool {
    if cfg!(target_endian = "little") {
        output.extend(bytes.chunks(stride).map(|element| {
            let element = &element[..size_of::<T>()];
            // SAFETY: `element` has the size of a `T`, the read needs no alignment, and any bits are a valid `T`.
            unsafe { element.as_ptr().cast::<T>().read_unaligned() }
        }));
    }
    cfg!(target_endian = "little")
}
