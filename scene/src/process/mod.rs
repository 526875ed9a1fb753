//! Geometry processing: each file holds one algorithm.

mod bake;
#[cfg(feature = "simplify")]
mod fingerprint;
mod gather;
pub(crate) mod keys;
#[cfg(feature = "simplify")]
mod lods;
mod merge;
#[cfg(feature = "tangents")]
mod morph_tangents;
#[cfg(feature = "simplify")]
pub(crate) mod order;
#[cfg(feature = "resize")]
mod shrink;
#[cfg(feature = "simplify")]
pub(crate) mod stretch;
#[cfg(feature = "tangents")]
mod tangents;

#[cfg(feature = "simplify")]
pub use lods::LodGeneration;

/// What `work` makes of each item, in order. With the `rayon` feature this uses every core.
#[cfg(any(feature = "simplify", feature = "resize"))]
pub(crate) fn map_on_every_core<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};

        return items.into_par_iter().map(work).collect();
    }
    items.into_iter().map(work).collect()
}
