//! Workloads shared by the criterion targets and the `ratios` table.

mod corpus;
pub mod host;
pub mod inputs;
mod row;
pub mod rows;
#[cfg(feature = "anim")]
pub mod simd;
pub mod timing;

pub use corpus::{corpus_files, corpus_path, gltf_corpus};
pub use row::{Case, Row, Side, Skipped, Work};
