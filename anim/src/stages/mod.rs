//! The one way from clips to poses: a pipeline of stages, each skipped by a character that does not use it.
//!
//! ```text
//! each character, a joint in each lane       a block of characters, one in each lane
//! sample > layers > inertia > overrides >    goals > springs > hierarchy > palettes
//! ```
//!
//! Sampling is widest across joints, whose keys lie side by side. The hierarchy is widest across characters, which do
//! not depend on each other. So each character goes through a [`Staging`] alone, and a [`Block`] of them is then
//! transposed and finished together.
//!
//! | stage | is in |
//! | --- | --- |
//! | sample | [`playlist`] and [`sample`], with a [`mixing`] and perhaps a [`patch`] |
//! | layers | [`layer`] and [`additive`] |
//! | inertia | [`inertia`] |
//! | overrides, and the turns that springs ask for | [`pull`] |
//! | goals | [`solve`], which calls [`two_bone`], [`chain`], [`look_at`] and [`limit`] |
//! | hierarchy and palettes | [`walk`], or [`single`] for one pose |

mod additive;
mod batch;
mod block;
mod chain;
mod errands;
mod goal;
mod ik;
mod inertia;
mod joints;
mod layer;
mod limit;
mod look_at;
mod mixing;
mod patch;
mod playlist;
mod poser;
mod pull;
mod sample;
mod single;
mod solve;
mod staging;
mod transposed;
mod two_bone;
mod walk;

pub(crate) use batch::Palettes;
pub use batch::PoseBatch;
pub(crate) use block::Block;
pub use goal::Goal;
pub use ik::{ChainIk, JointLimit, LookAt, TwoBoneIk};
pub(crate) use inertia::{MOMENT, Moments, Offsets};
pub(crate) use joints::Joints;
pub use layer::LayerBlend;
pub(crate) use layer::LayerShare;
pub(crate) use playlist::Playlist;
pub use poser::Poser;
pub(crate) use single::write_palette;
pub(crate) use staging::{Scope, Staging};
