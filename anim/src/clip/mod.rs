//! Clips in the form that is fastest to sample.
//!
//! A caller's [`Track`]s are split into [`curve`]s, gathered on shared timelines in a [`Draft`], and [`pack`]ed into
//! [`table`]s. A value then lives in one of three ways: the clip *holds* it if it never changes, it has keys in the
//! clip's main table, or it is in a *strand* with a timeline of its own.

mod course;
mod curve;
mod displacement;
mod draft;
mod from_scene;
mod heading;
mod keys;
mod pack;
mod prepared;
mod root_path;
mod sample;
pub(crate) mod slerp;
mod table;
mod timeline;
mod track;

pub(crate) use displacement::Displacement;
pub(crate) use draft::{Column, Constant, Draft};
pub(crate) use from_scene::pointer_target;
pub(crate) use pack::Precision;
pub use prepared::PreparedClip;
pub(crate) use prepared::{ClipData, ClipTile, Tiling};
pub use root_path::{RootMotion, RootPath};
pub use sample::Sample;
pub(crate) use table::{AtTime, KeyFormat, Keys, Rows, Run, Shorts, WholeFloats};
pub(crate) use timeline::Between;
pub use track::{Track, TrackTarget};
