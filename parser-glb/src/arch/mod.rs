//! All of the crate's `unsafe` code: per-CPU kernels, and viewing bytes as numbers.

#[cfg(target_arch = "x86_64")]
mod base64_avx2;
mod cast;

pub use cast::Plain;
pub(crate) use cast::{cast_slice, copy_to_vec};

/// Appends the bytes of as much leading base64 as this CPU can take in wide steps, and returns the characters used.
///
/// It stops at a multiple of four characters, before anything outside the standard alphabet or `output`'s capacity.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, clippy::ptr_arg))]
pub(crate) fn decode_base64_prefix(text: &[u8], output: &mut Vec<u8>) -> usize {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { base64_avx2::decode_prefix(text, output) };
    }
    0
}
