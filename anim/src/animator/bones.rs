//! Reads single bones, by posing only their chains.

use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::{Animator, Wanted, Workspace};
use crate::BoneSelector;
use crate::animator_error::Result;
use crate::rig::find_bone;

impl Animator {
    /// A bone's transform relative to its parent in the current pose, with every change since the last update.
    ///
    /// Only the bone's chain is worked out, with the goals that bear on it. The instance need not have been posed, so
    /// this also serves culled characters. A matrix set on the node is given without its shear.
    ///
    /// # Errors
    /// The instance is of another model, or has lost the bone or one that IK needs.
    pub fn local_transform<'k>(
        &self,
        bone: impl Into<BoneSelector<'k>>,
        instance: &ModelInstance,
    ) -> Result<Transform> {
        let bone = self.bone_of(bone.into(), instance)?;
        Workspace::pose_one(self, instance, Wanted::Bone(bone), |block, binding| {
            self.check_goals(binding)?;
            block.normalise(&self.rig.skeleton().data);
            Ok(self.posed_local(block, binding, bone, instance.nodes()))
        })
    }

    /// As [`local_transform`](Self::local_transform), from the bone's space to the model's.
    pub fn model_transform<'k>(&self, bone: impl Into<BoneSelector<'k>>, instance: &ModelInstance) -> Result<Mat3x4> {
        self.bone_global(bone.into(), instance, Wanted::Bone)
    }

    /// As [`local_transform`](Self::local_transform), from the bone's space to the world.
    pub fn world_transform<'k>(&self, bone: impl Into<BoneSelector<'k>>, instance: &ModelInstance) -> Result<Mat3x4> {
        Ok(*instance.placement() * self.model_transform(bone, instance)?)
    }

    /// As [`world_transform`](Self::world_transform), where the clips, layers and overrides have the bone before any IK
    /// or written pose. Cast a ray from a foot here to find the goal to set for it.
    pub fn world_transform_before_ik<'k>(
        &self,
        bone: impl Into<BoneSelector<'k>>,
        instance: &ModelInstance,
    ) -> Result<Mat3x4> {
        Ok(*instance.placement() * self.bone_global(bone.into(), instance, Wanted::BoneBeforeGoals)?)
    }

    fn bone_global(
        &self,
        selector: BoneSelector,
        instance: &ModelInstance,
        wanted: fn(NodeId) -> Wanted,
    ) -> Result<Mat3x4> {
        let bone = self.bone_of(selector, instance)?;
        Workspace::pose_one(self, instance, wanted(bone), |block, binding| {
            self.check_goals(binding)?;
            Ok(block.global_of_joint(&self.rig.skeleton().data, &binding.body.tree, bone.index()))
        })
    }

    /// Finds a bone that the instance still has, or a node that it has gained.
    pub(crate) fn bone_of(&self, selector: BoneSelector, instance: &ModelInstance) -> Result<NodeId> {
        self.check_model(instance)?;
        let nodes = instance.nodes();
        let in_rig = |name: &str| self.rig.find_bone(name).filter(|&bone| nodes.get(bone).is_ok());
        find_bone(nodes, selector, |name| in_rig(name).or_else(|| nodes.find(name)))
    }
}
