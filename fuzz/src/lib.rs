//! What the targets share.

#[cfg(feature = "images")]
pub mod images;
#[cfg(feature = "models")]
pub mod models;
#[cfg(feature = "models")]
pub mod mutate;
