//! What a pose is made of: skeletons, the planes that hold local transforms, and masks.
//!
//! A joint has three numbers. Its *index* is the caller's, and a rig's is its node's id. Its *place* is where a pose
//! stores it, in the order of [`order`]. Its *step* is where a depth-first walk of the [`tree`] meets it.

mod local_pose;
mod mask;
mod order;
mod planes;
mod skeleton;
mod tree;

pub use local_pose::Pose;
pub use mask::JointMask;
pub(crate) use mask::Weights;
pub(crate) use order::Importance;
pub(crate) use planes::{Coverage, Extent, PerProperty, Planes, Property, Selection, Tile, tile_of, tile_of_mut};
pub(crate) use skeleton::SkeletonData;
pub use skeleton::{Joint, PaletteSlot, Skeleton};
pub(crate) use tree::{Slot, Step, Tree, TreeJoint};
