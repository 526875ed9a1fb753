//! Clips in the form that is fastest to sample.
//!
//! A caller's [`Track`]s are split into curves, gathered on shared timelines in a [`Draft`], and packed into tables.

mod curve;
mod draft;
mod from_scene;
mod keys;
mod pack;
mod prepared;
mod root_path;
mod sample;
pub(crate) mod slerp;
mod table;
mod timeline;
mod track;

pub(crate) use draft::{Column, Constant, Draft};
pub(crate) use from_scene::pointer_target;
pub(crate) use pack::Precision;
pub(crate) use prepared::ClipData;
pub use prepared::PreparedClip;
pub(crate) use root_path::{Hold, Motion};
pub use root_path::{RootMotion, RootPath};
pub use sample::Sample;
pub(crate) use table::{AtTime, KeyFormat, Keys, Rows, Run, Shorts, WholeFloats};
pub(crate) use timeline::Between;
pub use track::{Track, TrackTarget};
