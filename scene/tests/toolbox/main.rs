//! Shapes, geometry processing and export, through the public API.

#[cfg(all(feature = "export", feature = "gltf"))]
mod export;
#[cfg(feature = "resize")]
mod images;
mod keys;
#[cfg(feature = "simplify")]
mod lods;
mod measure;
mod merge;
mod shapes;
#[cfg(feature = "tangents")]
mod tangents;
