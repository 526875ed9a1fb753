//! The kernels on every path, against values worked out by hand or by plain double-precision code.

mod allocation;
mod carriers;
mod compression;
mod copies;
mod errors;
mod long_lists;
mod mix;
mod morphing;
mod node_edits;
mod oracle;
mod palettes;
mod pipeline;
mod queries;
mod random;
mod reference;
mod sampling;
mod skinning;
mod stock;
