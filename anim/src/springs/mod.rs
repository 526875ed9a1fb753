//! Bones that swing behind a character's motion: hair, tails, ears and cloth. The model is that of `VRMC_springBone` 1.0.

mod chain;
mod plan;
mod rigid;
mod swing;

pub use chain::{Collider, Spring, SpringChain};
pub use plan::Springs;
pub(crate) use swing::{Swing, SwingScratch};
