//! Which bones a layer reaches.

use crate::animator_error::{Result, unit_weight};
use crate::{BoneSelector, JointMask, Rig};

const CHECKED: &str = "a rig's bones are its skeleton's joints, and the weight is in range";

/// A weight from 0 to 1 for each bone of a rig. Clones share it, so one mask can serve a crowd.
///
/// Morph weights follow the weight of the node that has the mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct BoneMask {
    rig: Rig,
    joints: JointMask,
}

impl BoneMask {
    /// A mask that reaches no bone.
    pub fn new(rig: &Rig) -> Self {
        Self { rig: rig.clone(), joints: JointMask::new(rig.skeleton()) }
    }

    /// With one bone at `weight`.
    ///
    /// # Errors
    /// There is no such bone, or the weight is not from 0 to 1.
    pub fn with_bone<'k>(mut self, bone: impl Into<BoneSelector<'k>>, weight: f32) -> Result<Self> {
        self.joints = self.joints.with_joint(self.rig.bone(bone)?.index(), unit_weight(weight)?).expect(CHECKED);
        Ok(self)
    }

    /// With a bone and all its descendants at `weight`.
    ///
    /// # Errors
    /// As for [`with_bone`](Self::with_bone).
    pub fn with_branch<'k>(mut self, bone: impl Into<BoneSelector<'k>>, weight: f32) -> Result<Self> {
        self.joints = self.joints.with_branch(self.rig.bone(bone)?.index(), unit_weight(weight)?).expect(CHECKED);
        Ok(self)
    }

    pub(super) fn rig(&self) -> &Rig {
        &self.rig
    }

    pub(super) fn joints(&self) -> &JointMask {
        &self.joints
    }
}
