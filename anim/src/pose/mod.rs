//! From keys to palettes: skeletons, clips, sampling, blending and the hierarchy.

mod batch;
mod block;
mod clip;
mod from_scene;
mod hierarchy;
mod key_table;
mod local_pose;
mod poser;
mod sampling;
mod skeleton;
pub(crate) mod slerp;
mod track;
mod walk;

pub use batch::PoseBatch;
pub use clip::PreparedClip;
pub use local_pose::Pose;
pub use poser::Poser;
pub use sampling::Sample;
pub use skeleton::{Joint, PaletteSlot, Skeleton};
pub use track::{Track, TrackTarget};
