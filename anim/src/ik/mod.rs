//! Inverse kinematics: turning bones to meet goals in the world.

mod look_at;
mod posed_tree;
mod two_bone;

use look_at::Aim;
pub use look_at::LookAt;
pub(crate) use posed_tree::{PosedTree, least_turn};
use rigwork_scene::{Mat3x4, NodeId};
use two_bone::Limb;
pub use two_bone::TwoBoneIk;

use crate::animator_error::Result;

/// A goal that has been checked against a rig.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Constraint {
    TwoBone(Limb),
    LookAt(Aim),
}

impl Constraint {
    /// The bone that it is known by.
    pub fn bone(&self) -> NodeId {
        match self {
            Self::TwoBone(limb) => limb.bones[2],
            Self::LookAt(aim) => aim.bone,
        }
    }

    pub fn replaces(&self, earlier: &Self) -> bool {
        self.bone() == earlier.bone() && std::mem::discriminant(self) == std::mem::discriminant(earlier)
    }

    pub fn turned_bones(&self) -> &[NodeId] {
        match self {
            Self::TwoBone(limb) => limb.turned_bones(),
            Self::LookAt(aim) => std::slice::from_ref(&aim.bone),
        }
    }

    /// Turns the bones of an instance that stands at `placement`.
    pub fn solve(&self, tree: &mut PosedTree, placement: &Mat3x4) -> Result<()> {
        match self {
            Self::TwoBone(limb) => return limb.solve(tree, placement),
            Self::LookAt(aim) => aim.solve(tree, placement),
        }
        Ok(())
    }
}
