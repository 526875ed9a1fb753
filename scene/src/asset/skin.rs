//! Skins.

use crate::error::ensure;
use crate::{Extras, Mat3x4, NodeId, Result};

/// The nodes that deform a mesh. The joint indices of a mesh's vertices index `joints`.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Skin {
    /// Need not be unique.
    pub name: String,
    /// The joint nodes.
    pub joints: Vec<NodeId>,
    /// For each joint, the transform from the mesh's space to the joint's space in the bind pose.
    pub inverse_binds: Vec<Mat3x4>,
    /// The node that the author named as the skeleton's root. Posing does not use it.
    pub root: Option<NodeId>,
    /// Application data.
    pub extras: Extras,
}

impl Skin {
    /// A skin with one inverse bind matrix for each joint.
    pub fn new(name: impl Into<String>, joints: Vec<NodeId>, inverse_binds: Vec<Mat3x4>) -> Self {
        Self { name: name.into(), joints, inverse_binds, ..Self::default() }
    }

    pub(crate) fn validate(&self, node_count: usize) -> Result<()> {
        let joints = self.joints.len();
        let matrices = self.inverse_binds.len();
        ensure!(joints == matrices, "has {joints} joints but {matrices} inverse bind matrices");
        ensure!(self.inverse_binds.iter().all(Mat3x4::is_finite), "an inverse bind matrix is not finite");
        for node in self.joints.iter().chain(&self.root) {
            ensure!(node.index() < node_count, "uses {node}, but there are {node_count} nodes");
        }
        Ok(())
    }
}
