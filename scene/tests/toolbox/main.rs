//! Shapes, geometry processing and export, through the public API.

mod measure;
mod shapes;
#[cfg(feature = "tangents")]
mod tangents;
