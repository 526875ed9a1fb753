//! A whole pose from outside, such as a ragdoll's.

use std::cell::RefCell;

use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::overrides::unit_rotation;
use super::{Animator, Wanted, Workspace};
use crate::AnimatorError;
use crate::animator_error::{Result, fade_time, unit_weight};
use crate::playback::Fade;
use crate::pose::Planes;
use crate::reuse::clone_by_field;
use crate::rig::{Margin, RigData};
use crate::same_bits::Rotation;

#[derive(Debug, Default)]
pub(super) struct WrittenPose {
    pub weight: Fade,
    /// `None` until a pose is written.
    pub pose: Option<Box<WrittenPlanes>>,
}

#[derive(Debug)]
pub(super) struct WrittenPlanes {
    pub planes: Planes,
    pub margin: Margin,
}

clone_by_field!(WrittenPose { weight, pose });
clone_by_field!(WrittenPlanes { planes, margin });

impl WrittenPlanes {
    pub fn measure_margin(&mut self, rig: &RigData) {
        let of_joint = |joint| rig.reach.transform_margin(joint, &self.planes.transform(rig.skeleton.place(joint)));
        self.margin = (0..rig.skeleton.joint_count()).map(of_joint).fold(Margin::NONE, Margin::plus);
    }
}

impl WrittenPose {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// The pose, unless it has no weight.
    #[inline]
    pub fn showing(&self) -> Option<&WrittenPlanes> {
        self.pose.as_deref().filter(|_| self.weight.value > 0.0)
    }
}

impl Animator {
    /// Takes a pose from outside: each bone's transform relative to its parent, indexed by node id. It shows as far as
    /// it has been [faded to](Self::fade_written_pose), over clips, overrides and IK.
    ///
    /// # Errors
    /// There are fewer transforms than the rig has node ids.
    pub fn write_pose(&mut self, locals: &[Transform]) -> Result<()> {
        let given = locals.len();
        let needed = self.rig.nodes().id_count();
        let too_short = || AnimatorError::invalid(format_args!("a pose needs {needed} transforms, not {given}"));
        let locals = locals.get(..needed).ok_or_else(too_short)?;
        if let Some(bone) = locals.iter().position(|local| !local.is_finite() || unit_rotation(local.rotation).is_err())
        {
            return Err(AnimatorError::invalid(format_args!("the transform of bone {bone} is not finite or valid")));
        }
        let rig = &*self.rig.data;
        let written = &mut self.addons.get_or_insert_default().written.pose;
        let at_rest = || Box::new(WrittenPlanes { planes: rig.skeleton.data.rest.clone(), margin: Margin::NONE });
        let written = written.get_or_insert_with(at_rest);
        for (joint, local) in locals.iter().enumerate() {
            let local = Transform { rotation: local.rotation.unit(), ..*local };
            written.planes.set_transform(rig.skeleton.place(joint), &local);
        }
        written.measure_margin(rig);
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
        PINNING.with_borrow_mut(|scratch| {
            Workspace::pose_one(self, instance, Wanted::BeforeSprings, |block, binding| {
                self.check_goals(binding)?;
                block.normalise(&self.rig.skeleton().data);
                let ids = (0..self.rig.nodes().id_count().max(instance.nodes().id_count())).map(NodeId::new);
                scratch.locals.clear();
                scratch.locals.extend(ids.map(|bone| self.posed_local(block, binding, bone, instance.nodes())));
                Ok(())
            })?;
            scratch.pin_in_world(bones, instance);
            self.write_pose(&scratch.locals)
        })
    }

    /// Fades the [written pose](Self::write_pose) to `weight`: 1 to go limp, and 0 to hand back to the clips, which
    /// play on underneath.
    ///
    /// # Errors
    /// The weight is above zero, and no pose has been written.
    pub fn fade_written_pose(&mut self, weight: f32, fade: f32) -> Result<()> {
        let weight = unit_weight(weight)?;
        let fade = fade_time(fade)?;
        let written = &mut self.addons_mut().written;
        if weight > 0.0 && written.pose.is_none() {
            return Err(AnimatorError::invalid("there is no written pose to fade to"));
        }
        written.weight.go_to(weight, fade);
        Ok(())
    }
}

/// Scratch memory for turning world matrices into a pose, by node id.
#[derive(Default)]
struct Pinning {
    locals: Vec<Transform>,
    /// The world matrix of each pinned bone, and in the end of every node.
    worlds: Vec<Option<Mat3x4>>,
}

thread_local! {
    static PINNING: RefCell<Pinning> = RefCell::default();
}

impl Pinning {
    /// Changes `locals` so that `bones` have these world matrices.
    fn pin_in_world(&mut self, bones: &[(NodeId, Mat3x4)], instance: &ModelInstance) {
        self.worlds.clear();
        self.worlds.resize(self.locals.len(), None);
        for &(bone, world) in bones {
            self.worlds[bone.index()] = Some(world);
        }

        // Going down the tree, a pinned bone takes whatever transform leads from its parent to its matrix.
        for node in instance.nodes().parents_first() {
            let joint = node.id().index();
            let above = node.parent().and_then(|parent| self.worlds[parent.index()]).unwrap_or(*instance.placement());
            if let Some(world) = self.worlds[joint]
                && let Some(inverse) = above.try_inverse()
            {
                self.locals[joint] = Transform::from_matrix_lossy(&(inverse * world));
            }
            self.worlds[joint] = Some(above * node.matrix().unwrap_or_else(|| self.locals[joint].into()));
        }
    }
}
