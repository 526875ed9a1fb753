//! Overrides and offsets: single bones that the game steers while the clips play on.

use glam::{Quat, Vec3};
use rigwork_scene::Transform;

use super::Animator;
use crate::BoneSelector;
use crate::animator_error::{Result, finite_vector, require, unit_weight};
use crate::pose::Property;
use crate::rig::{Margin, RigData};
use crate::same_bits::{self, Rotation};

/// Pulls one property of a bone toward that property of `value`, or as an offset adds that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Override {
    pub place: usize,
    pub property: Property,
    pub is_offset: bool,
    pub value: Transform,
    pub weight: f32,
    /// Follows from the others.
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
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.overrides.retain(|earlier| earlier.place != place);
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
        let overrides = &mut self.addons_mut().overrides;
        overrides
            .retain(|earlier| (earlier.place, earlier.property, earlier.is_offset) != (place, property, is_offset));
        if weight > 0.0 {
            // Offsets come after overrides, which would undo them.
            overrides.insert(if is_offset { overrides.len() } else { 0 }, pull);
        }
        Ok(())
    }
}

pub(super) fn unit_rotation(rotation: Quat) -> Result<Quat> {
    let is_valid = same_bits::dot(rotation, rotation).is_normal();
    require("a rotation", rotation, is_valid, "finite and not zero").map(Rotation::unit)
}
