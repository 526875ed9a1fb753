//! All of the crate's `unsafe` code: per-CPU kernels, and viewing bytes as numbers.

#[cfg(target_arch = "x86_64")]
mod base64_avx2;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod base64_neon;
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", target_feature = "simd128")))]
mod base64_nibbles;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod base64_wasm;
mod cast;

pub use cast::Plain;
pub(crate) use cast::{cast_slice, copy_to_vec};

/// Appends the bytes of as much leading base64 as this CPU can take in wide steps, and returns the characters used.
///
/// It stops at a multiple of four characters, before anything outside the alphabet or `output`'s capacity.
#[allow(unused_variables, unreachable_code, clippy::ptr_arg, reason = "each CPU takes one branch, or none")]
pub(crate) fn decode_base64_prefix(text: &[u8], output: &mut Vec<u8>) -> usize {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the CPU has AVX2.
        return unsafe { base64_avx2::decode_prefix(text, output) };
    }
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    return base64_neon::decode_prefix(text, output);
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return base64_wasm::decode_prefix(text, output);
    0
}
