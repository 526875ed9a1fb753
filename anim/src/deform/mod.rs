//! Skinning and morphing on the CPU.
//!
//! A mesh is rearranged once, by [`skin_weights`] and [`morph_targets`]. The [`Deformer`] then runs the kernels in
//! [`skinning`] and [`morphing`] over it.

mod deformer;
mod morph_targets;
mod morphing;
mod patches;
mod skin_palette;
mod skin_weights;
mod skinning;
mod vertices;

pub use deformer::Deformer;
pub use morph_targets::PreparedMorphs;
pub use skin_weights::PreparedSkin;
pub use vertices::{Vertices, VerticesMut};
