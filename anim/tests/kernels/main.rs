//! The kernels on every path, against values worked out by hand or by plain double-precision code.

mod allocation;
mod errors;
mod morphing;
mod node_edits;
mod palettes;
mod queries;
mod random;
mod reference;
mod sampling;
mod skinning;
