//! Reading single bones, and steering them by overrides and IK.

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::evaluation::Scope;
use super::{Animator, Workspace};
use crate::animator_error::{Result, finite_vector, require, unit_weight};
use crate::ik::{Constraint, PosedTree};
use crate::rig::{Properties, find_bone};
use crate::{BoneSelector, LookAt, TwoBoneIk};

/// Pulls one property of a bone toward that property of `value`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Override {
    pub joint: usize,
    pub property: Properties,
    pub value: Transform,
    pub weight: f32,
}

impl Animator {
    /// A bone's transform relative to its parent in the current pose, with every change since the last update.
    ///
    /// Only the bone and its ancestors are sampled, unless IK is at work. The instance need not have been posed, so
    /// this also serves culled characters. A matrix set on the node is given without its shear.
    ///
    /// # Errors
    /// The instance is of another model, or has lost the bone or one that IK needs.
    pub fn local_transform<'k>(
        &self,
        bone: impl Into<BoneSelector<'k>>,
        instance: &ModelInstance,
    ) -> Result<Transform> {
        self.read_bone(bone.into(), instance, |tree, bone| tree.transform(bone))
    }

    /// As [`local_transform`](Self::local_transform), from the bone's space to the model's.
    pub fn model_transform<'k>(&self, bone: impl Into<BoneSelector<'k>>, instance: &ModelInstance) -> Result<Mat3x4> {
        self.read_bone(bone.into(), instance, |tree, bone| tree.global(bone))
    }

    /// As [`local_transform`](Self::local_transform), from the bone's space to the world.
    pub fn world_transform<'k>(&self, bone: impl Into<BoneSelector<'k>>, instance: &ModelInstance) -> Result<Mat3x4> {
        Ok(*instance.placement() * self.model_transform(bone, instance)?)
    }

    fn read_bone<T>(
        &self,
        selector: BoneSelector,
        instance: &ModelInstance,
        read: impl Fn(&PosedTree, NodeId) -> T,
    ) -> Result<T> {
        self.check_model(instance)?;
        let bone = self.bone_of(selector, instance)?;
        let scope = if self.has_ik() { Scope::Whole } else { Scope::Lineage(bone) };
        Workspace::with(|workspace| {
            workspace.evaluate(self, instance, scope)?;
            Ok(read(&workspace.tree(instance.nodes()), bone))
        })
    }

    /// Finds a bone that the instance still has, or a node that it has gained.
    pub(super) fn bone_of(&self, selector: BoneSelector, instance: &ModelInstance) -> Result<NodeId> {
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
        self.set_override(bone.into(), Properties::TRANSLATION, value, weight)
    }

    /// As [`override_translation`](Self::override_translation), for the rotation. It need not have unit length.
    pub fn override_rotation<'k>(
        &mut self,
        bone: impl Into<BoneSelector<'k>>,
        rotation: Quat,
        weight: f32,
    ) -> Result<()> {
        self.set_override(bone.into(), Properties::ROTATION, Transform::from_rotation(unit_rotation(rotation)?), weight)
    }

    /// As [`override_translation`](Self::override_translation), for the scale.
    pub fn override_scale<'k>(&mut self, bone: impl Into<BoneSelector<'k>>, scale: Vec3, weight: f32) -> Result<()> {
        let value = Transform::from_scale(finite_vector("a scale", scale)?);
        self.set_override(bone.into(), Properties::SCALE, value, weight)
    }

    /// Ends all overrides of a bone.
    pub fn clear_overrides<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        self.set_override(bone.into(), Properties::ALL, Transform::IDENTITY, 0.0)
    }

    fn set_override(&mut self, bone: BoneSelector, property: Properties, value: Transform, weight: f32) -> Result<()> {
        let (joint, weight) = (self.rig.bone(bone)?.index(), unit_weight(weight)?);
        let overrides = &mut self.advanced_mut().overrides;
        overrides.retain(|earlier| !(earlier.joint == joint && property.has(earlier.property)));
        overrides.extend((weight > 0.0).then_some(Override { joint, property, value, weight }));
        Ok(())
    }

    /// Bends a limb so that its tip reaches a point, until [cleared](Self::clear_ik). It replaces an earlier one for
    /// the same tip. Goals are solved in the order that they were first set.
    ///
    /// # Errors
    /// The three bones do not descend from one another.
    pub fn set_two_bone_ik(&mut self, ik: TwoBoneIk) -> Result<()> {
        ik.bind(&self.rig).map(|constraint| self.set_constraint(constraint))
    }

    /// Turns a bone toward a point, until [cleared](Self::clear_ik). It replaces an earlier one for the same bone.
    pub fn set_look_at(&mut self, look_at: LookAt) -> Result<()> {
        look_at.bind(&self.rig).map(|constraint| self.set_constraint(constraint))
    }

    /// Ends the look-at of a bone, and the two-bone IK whose tip it is.
    pub fn clear_ik<'k>(&mut self, bone: impl Into<BoneSelector<'k>>) -> Result<()> {
        let bone = self.rig.bone(bone)?;
        self.advanced.iter_mut().for_each(|advanced| advanced.constraints.retain(|earlier| earlier.bone() != bone));
        Ok(())
    }

    fn set_constraint(&mut self, constraint: Constraint) {
        let constraints = &mut self.advanced_mut().constraints;
        match constraints.iter_mut().find(|earlier| constraint.replaces(earlier)) {
            Some(earlier) => *earlier = constraint,
            None => constraints.push(constraint),
        }
    }

    /// Whether the pose depends on where the instance stands.
    pub(crate) fn has_ik(&self) -> bool {
        self.advanced.as_ref().is_some_and(|advanced| !advanced.constraints.is_empty())
    }
}

pub(super) fn unit_rotation(rotation: Quat) -> Result<Quat> {
    let is_valid = rotation.length_squared().is_normal();
    require("a rotation", rotation, is_valid, "finite and not zero").map(Quat::normalize)
}
