//! Which bones a layer reaches.

use std::sync::Arc;

use crate::animator_error::{Result, unit_weight};
use crate::{BoneSelector, Rig};

/// A weight from 0 to 1 for each bone of a rig. Clones share it, so one mask can serve a crowd.
///
/// Morph weights follow the weight of the node that has the mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct BoneMask {
    rig: Rig,
    weights: Arc<[f32]>,
}

impl BoneMask {
    /// A mask that reaches no bone.
    pub fn new(rig: &Rig) -> Self {
        Self { rig: rig.clone(), weights: vec![0.0; rig.nodes().id_count()].into() }
    }

    /// With one bone at `weight`.
    ///
    /// # Errors
    /// There is no such bone, or the weight is not from 0 to 1.
    pub fn with_bone<'k>(mut self, bone: impl Into<BoneSelector<'k>>, weight: f32) -> Result<Self> {
        Arc::make_mut(&mut self.weights)[self.rig.bone(bone)?.index()] = unit_weight(weight)?;
        Ok(self)
    }

    /// With a bone and all its descendants at `weight`.
    ///
    /// # Errors
    /// As for [`with_bone`](Self::with_bone).
    pub fn with_branch<'k>(mut self, bone: impl Into<BoneSelector<'k>>, weight: f32) -> Result<Self> {
        let (mut pending, weight) = (vec![self.rig.bone(bone)?], unit_weight(weight)?);
        let weights = Arc::make_mut(&mut self.weights);
        while let Some(bone) = pending.pop() {
            weights[bone.index()] = weight;
            pending.extend(self.rig.nodes().get(bone).iter().flat_map(|node| node.children()));
        }
        Ok(self)
    }

    pub(super) fn rig(&self) -> &Rig {
        &self.rig
    }

    #[inline]
    pub(super) fn weight(&self, joint: usize) -> f32 {
        self.weights[joint]
    }
}
