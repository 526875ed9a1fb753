//! Reading single bones, and steering them by overrides and IK.

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::{Animator, Wanted, Workspace};
use crate::animator_error::{Result, finite_vector, require, unit_weight};
use crate::pose::Property;
use crate::rig::{Binding, Margin, RigData, find_bone};
use crate::same_bits::{self, Rotation};
use crate::simd::STORED;
use crate::{BoneSelector, ChainIk, Goal, JointLimit, LookAt, TwoBoneIk};

/// Pulls one property of a bone toward that property of `value`, or as an offset adds that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Override {
    pub place: usize,
    pub property: Property,
    pub is_offset: bool,
    pub value: Transform,
    pub weight: f32,
    pub margin: Margin,
}

impl Override {
    pub fn measure_margin(&mut self, rig: &RigData) {
        let joint = rig.skeleton.data.by_place[self.place] as usize;
        self.margin = match self.is_offset {
            true => rig.reach.offset_margin(joint, self.property, self.value.translation.length()),
            false => rig.reach.pull_margin(joint, self.property, &self.value),
        };
    }
}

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
            let mut globals = [Mat3x4::IDENTITY; STORED];
            block.globals_of_joint(&self.rig.skeleton().data, &binding.body.tree, bone.index(), &mut globals);
            Ok(globals[0])
        })
    }

    /// Finds a bone that the instance still has, or a node that it has gained.
    pub(crate) fn bone_of(&self, selector: BoneSelector, instance: &ModelInstance) -> Result<NodeId> {
        self.check_model(instance)?;
        let nodes = instance.nodes();
        let in_rig = |name: &str| self.rig.find_bone(name).filter(|&bone| nodes.get(bone).is_ok());
        find_bone(nodes, selector, |name| in_rig(name).or_else(|| nodes.find(name)))
    }

    /// Pulls a bone's translation, relative to its parent, toward `translation` while the clips play on. A `weight` of 1
    /// replaces it, and 0 ends the override.
    pub fn override_translation<'k>(
        &mut self,
        bone: impl Into<BoneSelector<'k>>,
        translation: Vec3,
        weight: f32,
    ) -> Result<()> {
        let value = Transform::from_translation(finite_vector("a translation", translation)?);
        self.set_override(bone.into(), Property::Translation, false, value, weight)
    }

    /// As [`override_translation`](Self::override_translation), for the rotation. It need not have unit length.
    pub fn override_rotation<'k>(
        &mut self,
        bone: impl Into<BoneSelector<'k>>,
        rotation: Quat,
        weight: f32,
    ) -> Result<()> {
        self.set_override(
            bone.into(),
            Property::Rotation,
            false,
            Transform::from_rotation(unit_rotation(rotation)?),
            weight,
        )
    }

    /// As [`override_translation`](Self::override_translation), for the scale.
    pub fn override_scale<'k>(&mut self, bone: impl Into<BoneSelector<'k>>, scale: Vec3, weight: f32) -> Result<()> {
        let value = Transform::from_scale(finite_vector("a scale", scale)?);
        self.set_override(bone.into(), Property::Scale, false, value, weight)
    }

    /// Moves a bone by `offset`, in its parent's space, from where the clips and overrides have it. It replaces an earlier
    /// such offset, and a `weight` of 0 ends it.
    pub fn offset_translation<'k>(
        &mut self,
        bone: impl Into<BoneSelector<'k>>,
        offset: Vec3,
        weight: f32,
    ) -> Result<()> {
        let value = Transform::from_translation(finite_vector("an offset", offset)?);
        self.set_override(bone.into(), Property::Translation, true, value, weight)
    }

    /// As [`offset_translation`](Self::offset_translation), turning the bone about its own axes, as for a recoil.
    pub fn offset_rotation<'k>(&mut self, bone: impl Into<BoneSelector<'k>>, offset: Quat, weight: f32) -> Result<()> {
        self.set_override(
            bone.into(),
            Property::Rotation,
            true,
            Transform::from_rotation(unit_rotation(offset)?),
            weight,
        )
    }

    /// Ends all overrides and offsets of a bone.
    pub fn clear_overrides<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        let place = self.rig.skeleton().place(self.rig.bone(bone)?.index());
        if let Some(advanced) = &mut self.advanced {
            advanced.overrides.retain(|earlier| earlier.place != place);
        }
        Ok(())
    }

    fn set_override(
        &mut self,
        bone: BoneSelector,
        property: Property,
        is_offset: bool,
        value: Transform,
        weight: f32,
    ) -> Result<()> {
        let joint = self.rig.bone(bone)?.index();
        let weight = unit_weight(weight)?;
        let place = self.rig.skeleton().place(joint);
        let mut pull = Override { place, property, is_offset, value, weight, margin: Margin::NONE };
        pull.measure_margin(&self.rig.data);
        let overrides = &mut self.advanced_mut().overrides;
        overrides
            .retain(|earlier| (earlier.place, earlier.property, earlier.is_offset) != (place, property, is_offset));
        if weight > 0.0 {
            // Offsets come after overrides, which would undo them.
            overrides.insert(if is_offset { overrides.len() } else { 0 }, pull);
        }
        Ok(())
    }

    /// Bends a limb so that its tip reaches a point, until [cleared](Self::clear_ik). It replaces an earlier one for
    /// the same tip. Goals are solved in the order that they were first set, and only when a pose is needed.
    ///
    /// # Errors
    /// The three bones do not descend from one another.
    #[inline]
    pub fn set_two_bone_ik(&mut self, ik: TwoBoneIk) -> Result<()> {
        self.rig.check_bone(ik.tip)?;
        ik.joints.into_iter().flatten().try_for_each(|bone| self.rig.check_bone(bone))?;
        self.set_goal(Goal::two_bone(self.rig.skeleton(), ik)?);
        Ok(())
    }

    /// Turns a bone toward a point, until [cleared](Self::clear_ik). It replaces an earlier one for the same bone.
    #[inline]
    pub fn set_look_at(&mut self, look_at: LookAt) -> Result<()> {
        self.rig.check_bone(look_at.bone)?;
        look_at.top.map_or(Ok(()), |top| self.rig.check_bone(top))?;
        self.set_goal(Goal::look_at(self.rig.skeleton(), look_at)?);
        Ok(())
    }

    /// As [`set_two_bone_ik`](Self::set_two_bone_ik), for any number of bones.
    ///
    /// # Errors
    /// The tip is not under the top.
    pub fn set_chain_ik(&mut self, ik: ChainIk) -> Result<()> {
        self.rig.check_bone(ik.top)?;
        self.rig.check_bone(ik.tip)?;
        self.set_goal(Goal::chain(self.rig.skeleton(), ik)?);
        Ok(())
    }

    /// Keeps a bone within a limit, whatever turns it before the springs do. It replaces an earlier one for that bone.
    ///
    /// A [chain](Self::set_chain_ik) bends its other bones to make up for it. Other goals fall short.
    pub fn set_joint_limit(&mut self, limit: JointLimit) -> Result<()> {
        self.rig.check_bone(limit.bone)?;
        self.set_goal(Goal::limit(self.rig.skeleton(), limit)?);
        Ok(())
    }

    /// Ends the limit of a bone.
    pub fn clear_joint_limit<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        self.clear_goals(bone.into(), true)
    }

    /// Ends the look-at of a bone, and the IK whose tip it is.
    pub fn clear_ik<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        self.clear_goals(bone.into(), false)
    }

    fn clear_goals(&mut self, bone: BoneSelector, limits: bool) -> Result<()> {
        let bone = self.rig.bone(bone)?;
        if let Some(advanced) = &mut self.advanced {
            advanced.goals.retain(|earlier| earlier.joint() != bone.index() || earlier.is_limit() != limits);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn set_goal(&mut self, goal: Goal) {
        let goals = &mut self.advanced_mut().goals;
        match goals.iter_mut().find(|earlier| goal.replaces(earlier)) {
            Some(earlier) => *earlier = goal,
            // Limits have the last word.
            None => goals.insert(goals.partition_point(|earlier| goal.is_limit() || !earlier.is_limit()), goal),
        }
    }

    #[inline]
    pub(crate) fn goals(&self) -> &[Goal] {
        self.advanced.as_ref().map_or(&[], |advanced| &advanced.goals)
    }

    /// Fails when an edit has broken a limb that has IK. The pose then goes without that goal.
    #[inline]
    pub(crate) fn check_goals(&self, binding: &Binding) -> Result<()> {
        if binding.body.is_whole {
            return Ok(());
        }
        self.goals().iter().try_for_each(|goal| goal.check(&binding.body.tree))
    }
}

pub(super) fn unit_rotation(rotation: Quat) -> Result<Quat> {
    let is_valid = same_bits::dot(rotation, rotation).is_normal();
    require("a rotation", rotation, is_valid, "finite and not zero").map(Rotation::unit)
}
