//! The binary side of a file: URIs, buffers and accessor values.

mod accessor;
mod base64;
mod buffers;
mod element;
mod uri;

pub use accessor::SparseValues;
#[cfg(target_arch = "x86_64")]
pub(crate) use base64::ALPHABET as BASE64_ALPHABET;
pub use buffers::Buffers;
pub use element::Element;
pub use uri::Uri;
