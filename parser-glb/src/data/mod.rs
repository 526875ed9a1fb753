//! The binary side of a file: buffers and accessor values.

mod accessor;
mod buffers;
mod element;

pub use accessor::SparseValues;
pub use buffers::Buffers;
pub use element::Element;
