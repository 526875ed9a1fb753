//! Geometry processing: each file holds one algorithm.

#[cfg(feature = "tangents")]
mod gather;
#[cfg(feature = "tangents")]
mod tangents;
