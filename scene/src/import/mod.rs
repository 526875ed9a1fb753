//! Files to models.
//!
//! The [`Loader`] reads a file through a [`Resolver`] and finds its [`Format`]. That format's importer fills a
//! [`ModelBuilder`](crate::ModelBuilder), and reaches side files, warnings and the budget through a `Context`.

mod context;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
mod limits;
mod loader;
#[cfg(feature = "obj")]
mod obj;
mod reference;
mod resolver;

use context::Context;
pub use format::Format;
pub use limits::Limits;
pub use loader::Loader;
pub use resolver::{DiskResolver, FileData, MemoryResolver, Resolver};
