//! The checks that span several values. Indices have been checked while reading.

mod content;
mod hierarchy;
mod storage;

pub(crate) use content::content;
pub(crate) use hierarchy::hierarchy;
pub(crate) use storage::storage;
