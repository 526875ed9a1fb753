//! Rigwork for C and C++. The manual is docs/c.md, and `scripts/c-header` makes the header from this source.
//!
//! Every function checks its [`handles`], reads its arguments through [`pointers`], and runs inside [`failure::guard`].
//! Doc comments are written for the header's reader.

// The modules form layers, and each uses only those listed before it.

mod failure;
mod handles;
mod pointers;
mod values;

mod model;

mod scene;

mod animation;
mod view;

mod batcher;
#[cfg(feature = "vulkan")]
mod drawing;
