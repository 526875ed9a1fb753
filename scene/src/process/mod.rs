//! Geometry processing: each file holds one algorithm.

mod bake;
mod gather;
#[cfg(feature = "simplify")]
mod lods;
mod merge;
#[cfg(feature = "tangents")]
mod morph_tangents;
#[cfg(feature = "simplify")]
mod simplify;
#[cfg(feature = "tangents")]
mod tangents;
#[cfg(feature = "simplify")]
mod weld;

#[cfg(feature = "simplify")]
pub use lods::LodGeneration;
