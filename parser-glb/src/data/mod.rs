//! The binary side of a file: URIs, buffers and accessor values.

mod accessor;
mod base64;
mod buffers;
mod element;
mod uri;

pub use accessor::SparseValues;
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", target_feature = "simd128")))]
pub(crate) use base64::ALPHABET as BASE64_ALPHABET;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
pub(crate) use base64::VALUES as BASE64_VALUES;
pub use buffers::Buffers;
pub use element::Element;
pub use uri::Uri;
