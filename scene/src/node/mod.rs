//! The node tree that a model and each of its instances own.

mod description;
mod edit;
mod entry;
mod layout;
mod node_ref;
mod nodes;
mod part;
mod part_list;
pub(crate) mod pointing;
mod pool;
mod pose;
mod topology;

pub use description::Node;
pub use edit::NodesMut;
pub(crate) use entry::NewNode;
pub use layout::{DrawPart, Layout};
pub use node_ref::NodeRef;
pub use nodes::{Nodes, pose_note};
pub use part::{NodePart, PartLevel};
pub(crate) use part_list::{PartTable, SharedParts};
pub(crate) use pool::TopologyPool;
pub use pose::{PoseMut, PoseNote};
