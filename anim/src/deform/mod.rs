//! Skinning and morphing on the CPU.

mod deformer;
mod morph_targets;
mod morphing;
mod skin_palette;
mod skin_weights;
mod skinning;
mod vertices;

pub use deformer::Deformer;
pub use morph_targets::PreparedMorphs;
pub use skin_weights::PreparedSkin;
pub use vertices::{Vertices, VerticesMut};
