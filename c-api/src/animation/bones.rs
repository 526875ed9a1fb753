//! One character's bones and morph weights.

use bytemuck::Zeroable;
use rigwork_anim::{LookAt, RootMotion, TwoBoneIk};
use rigwork_scene::{Mat3x4, NodeId};

use super::change_animator;
use crate::failure::RigworkResult;
use crate::pointers::{In, Out, growable};
use crate::scene::{RigworkInstance, RigworkScene, change_scene, read_scene};
use crate::values::{RigworkMatrix, RigworkQuat, RigworkTransform, RigworkVec3, finite, optional_index};

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkIkOptions {
    pub size: usize,
    /// A point in the world that the knee or the elbow faces, if `has_pole`.
    pub pole: RigworkVec3,
    pub has_pole: bool,
    /// Leaves the foot or the hand turned as the clips have it.
    pub keep_tip_rotation: bool,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkLookAtOptions {
    pub size: usize,
    /// The bone's own axis that is to point at the target; +Z by default.
    pub forward: RigworkVec3,
    /// The most that it turns, in radians; no limit by default.
    pub limit: f32,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkRootMotionOptions {
    pub size: usize,
    /// Also takes the bone's rise and fall.
    pub vertical: bool,
    /// Also takes its turning.
    pub turning: bool,
}

growable!(RigworkIkOptions, RigworkLookAtOptions, RigworkRootMotionOptions);

/// A bone's transform relative to its parent. For its place in the world, see rigwork_crowd_bone_matrices.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_transform(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    transform: Out<RigworkTransform>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let local = world.animator(instance)?.local_transform(bone as usize, world.instance(instance)?)?;
        transform.put("transform", || Ok(local.into()))
    })
}

/// Replaces what the clips give a bone, by a `weight` from 0 to 1, until it is cleared.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_override_translation(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    translation: RigworkVec3,
    weight: f32,
) -> RigworkResult {
    change_scene(scene, |world| {
        Ok(world.animator_mut(instance)?.override_translation(
            bone as usize,
            translation.checked("translation")?,
            weight,
        )?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_override_rotation(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    rotation: RigworkQuat,
    weight: f32,
) -> RigworkResult {
    change_scene(scene, |world| {
        Ok(world.animator_mut(instance)?.override_rotation(bone as usize, rotation.checked("rotation")?, weight)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_override_scale(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    scale: RigworkVec3,
    weight: f32,
) -> RigworkResult {
    change_scene(scene, |world| {
        Ok(world.animator_mut(instance)?.override_scale(bone as usize, scale.checked("scale")?, weight)?)
    })
}

/// Bends the two bones above `tip` so that it reaches a point in the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_reach(
    scene: RigworkScene,
    instance: RigworkInstance,
    tip: u32,
    target: RigworkVec3,
    weight: f32,
    options: In<RigworkIkOptions>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let animator = world.animator_mut(instance)?;
        let options = options.options("options")?;
        let mut ik = TwoBoneIk::new(NodeId::new(tip as usize), target.checked("target")?).with_weight(weight);
        if options.has_pole {
            ik = ik.with_pole(options.pole.checked("pole")?);
        }
        if options.keep_tip_rotation {
            ik = ik.keeping_tip_rotation();
        }
        Ok(animator.set_two_bone_ik(ik)?)
    })
}

/// Turns a bone toward a point in the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_look_at(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    target: RigworkVec3,
    weight: f32,
    options: In<RigworkLookAtOptions>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let animator = world.animator_mut(instance)?;
        let options = options.options("options")?;
        let mut look = LookAt::new(NodeId::new(bone as usize), target.checked("target")?).with_weight(weight);
        if let Some(forward) = options.forward.checked("forward")?.try_normalize() {
            look = look.with_forward(forward);
        }
        if options.limit != 0.0 {
            look = look.with_limit(options.limit);
        }
        Ok(animator.set_look_at(look)?)
    })
}

/// Hands a bone back to the clips: it ends its overrides, its reaching and its looking.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_clear(scene: RigworkScene, instance: RigworkInstance, bone: u32) -> RigworkResult {
    change_animator(scene, instance, |animator| {
        animator.clear_overrides(bone as usize)?;
        animator.clear_ik(bone as usize)
    })
}

/// Has `rider` follow a bone of `instance`, as a sword does a hand. `offset` is relative to the bone, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_attach(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    rider: RigworkInstance,
    offset: In<RigworkMatrix>,
) -> RigworkResult {
    change_scene(scene, |world| {
        world.instance(rider)?;
        world.animator(instance)?;
        let offset = offset.optional(1, "offset")?.unwrap_or_default();
        finite(offset, "offset")?;
        let offset = offset.first().map_or(Mat3x4::IDENTITY, |&offset| bytemuck::cast(offset));
        Ok(world.animators.attach_to_bone(rider.id(), instance.id(), bone as usize, offset)?)
    })
}

/// Leaves `rider` where it is.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_bone_detach(scene: RigworkScene, rider: RigworkInstance) -> RigworkResult {
    change_scene(scene, |world| {
        world.instance(rider)?;
        world.animators.detach_from_bone(rider.id());
        Ok(())
    })
}

/// Moves the instance by a bone's travel along the ground, and keeps the bone in place. RIGWORK_NONE ends that.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_set_root_motion(
    scene: RigworkScene,
    instance: RigworkInstance,
    bone: u32,
    options: In<RigworkRootMotionOptions>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let animator = world.animator_mut(instance)?;
        let options = options.options("options")?;
        let motion = optional_index(bone).map(|bone| {
            let motion = RootMotion::new(NodeId::new(bone)).moving_instance();
            let motion = if options.vertical { motion.with_vertical() } else { motion };
            if options.turning { motion.with_turning() } else { motion }
        });
        Ok(animator.set_root_motion(motion)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_morph_weight(
    scene: RigworkScene,
    instance: RigworkInstance,
    morph: u32,
    weight: Out<f32>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let current = world.animator(instance)?.morph_weight(morph as usize, world.instance(instance)?)?;
        weight.put("weight", || Ok(current))
    })
}

/// Sets every morph target of that name, whatever the clips say, until it is cleared.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_morph_set_weight(
    scene: RigworkScene,
    instance: RigworkInstance,
    morph: u32,
    weight: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.set_morph_weight(morph as usize, weight))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_morph_clear(scene: RigworkScene, instance: RigworkInstance, morph: u32) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.clear_morph_weight(morph as usize))
}
