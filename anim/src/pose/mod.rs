//! What a pose is made of: skeletons, the planes that hold local transforms, and masks.

mod local_pose;
mod mask;
mod order;
mod planes;
mod skeleton;
mod tree;

pub use local_pose::Pose;
pub use mask::JointMask;
pub(crate) use order::Importance;
pub(crate) use planes::{Extent, Groups, PerProperty, Planes, Property, Selection, Tile};
pub(crate) use skeleton::SkeletonData;
pub use skeleton::{Joint, PaletteSlot, Skeleton};
pub(crate) use tree::{Slot, Step, Tree, TreeJoint};
