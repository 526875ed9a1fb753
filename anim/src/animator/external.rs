//! A whole pose from outside, such as a ragdoll's.

use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::bones::unit_rotation;
use super::evaluation::Scope;
use super::{Animator, Workspace};
use crate::AnimatorError;
use crate::animator_error::{Result, fade_time, unit_weight};
use crate::playback::Fade;

#[derive(Debug, Clone, Default)]
pub(super) struct ExternalPose {
    /// By joint. Empty until a pose is written.
    pub locals: Vec<Transform>,
    pub weight: Fade,
}

impl ExternalPose {
    pub fn clear(&mut self) {
        self.locals.clear();
        self.weight = Fade::default();
    }
}

impl Animator {
    /// Takes a pose from outside: each bone's transform relative to its parent, indexed by node id. It shows as far as
    /// it has been [faded to](Self::fade_written_pose), over clips, overrides and IK.
    ///
    /// # Errors
    /// There are fewer transforms than the rig has node ids.
    pub fn write_pose(&mut self, locals: &[Transform]) -> Result<()> {
        let (given, needed) = (locals.len(), self.rig.nodes().id_count());
        let too_short = || AnimatorError::invalid(format_args!("a pose needs {needed} transforms, not {given}"));
        let locals = locals.get(..needed).ok_or_else(too_short)?;
        if let Some(bone) = locals.iter().position(|local| !local.is_finite() || unit_rotation(local.rotation).is_err())
        {
            return Err(AnimatorError::invalid(format_args!("the transform of bone {bone} is not finite or valid")));
        }
        let written = &mut self.advanced_mut().external.locals;
        written.clear();
        written.extend(locals.iter().map(|local| Transform { rotation: local.rotation.normalize(), ..*local }));
        Ok(())
    }

    /// As [`write_pose`](Self::write_pose), from the world matrices of some bones, as a physics engine has them. The
    /// other bones keep the local transforms that they have now.
    ///
    /// # Errors
    /// The instance is of another model, or has lost one of the bones or one that IK needs.
    pub fn write_world_pose(&mut self, bones: &[(NodeId, Mat3x4)], instance: &ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        for &(bone, _) in bones {
            self.bone_of(self.rig.bone(bone)?.into(), instance)?;
        }
        Workspace::with(|workspace| {
            workspace.evaluate(self, instance, Scope::Whole)?;
            self.write_pose(workspace.pin_in_world(bones, instance))
        })
    }

    /// Fades the [written pose](Self::write_pose) to `weight`: 1 to go limp, and 0 to hand back to the clips, which
    /// play on underneath.
    ///
    /// # Errors
    /// The weight is above zero, and no pose has been written.
    pub fn fade_written_pose(&mut self, weight: f32, fade: f32) -> Result<()> {
        let (weight, fade) = (unit_weight(weight)?, fade_time(fade)?);
        let external = &mut self.advanced_mut().external;
        if weight > 0.0 && external.locals.is_empty() {
            return Err(AnimatorError::invalid("there is no written pose to fade to"));
        }
        external.weight.go_to(weight, fade);
        Ok(())
    }
}
