//! Files to models.
//!
//! The [`Loader`] reads a file through a [`Resolver`] and finds its [`Format`]. That format's importer fills a
//! [`ModelBuilder`](crate::ModelBuilder), and reaches side files, warnings and the budget through a `Context`.

#[cfg(any(feature = "obj", feature = "recoil"))]
mod baking;
#[cfg(feature = "bvh")]
mod bvh;
mod context;
#[cfg(feature = "obj")]
mod coverage;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
mod limits;
mod loader;
#[cfg(feature = "obj")]
mod obj;
#[cfg(feature = "recoil")]
mod recoil;
mod reference;
mod resolver;
#[cfg(feature = "gltf")]
mod text;

use context::Context;
pub use format::Format;
pub use limits::Limits;
pub use loader::{Loader, Profile};

pub use resolver::{DiskResolver, FileData, MemoryResolver, Resolver};
