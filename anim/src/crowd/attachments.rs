//! Instances that ride on another's bone: a sword in a hand, a rider on a horse.

use std::collections::{BTreeMap, BTreeSet};

use rigwork_scene::{InstanceId, Mat3x4, NodeId, Scene};

use super::members::Members;
use super::{Animators, of_instance};
use crate::animator_error::Result;
use crate::{AnimatorError, AnimatorErrorKind, BoneSelector};

#[derive(Debug, Clone, Copy)]
struct Attachment {
    carrier: InstanceId,
    bone: NodeId,
    offset: Mat3x4,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Attachments {
    by_rider: BTreeMap<InstanceId, Attachment>,
    /// The riders, each after its carrier. Empty when it has to be worked out again.
    order: Vec<InstanceId>,
}

impl Animators {
    /// Has each [`advance`](Self::advance) place `rider` at a bone of `carrier`, seen or not. `offset` leads from the
    /// rider's model space to the bone's. A rider may carry others in turn.
    ///
    /// It ends when either leaves the scene, or the carrier loses its animator.
    ///
    /// # Errors
    /// The carrier has no animator or no such bone, the offset is not finite, or the rider would carry itself.
    pub fn attach_to_bone<'k>(
        &mut self,
        rider: InstanceId,
        carrier: InstanceId,
        bone: impl Into<BoneSelector<'k>>,
        offset: impl Into<Mat3x4>,
    ) -> Result<()> {
        let unknown = || AnimatorError::new(AnimatorErrorKind::NotFound, "the carrier has no animator");
        let (bone, offset) = (self.get(carrier).ok_or_else(unknown)?.rig().bone(bone)?, offset.into());
        if !offset.is_finite() {
            return Err(AnimatorError::invalid("an attachment's offset must be finite"));
        }
        if self.attachments.carriers_from(carrier).any(|above| above == rider) {
            return Err(AnimatorError::invalid("an instance cannot be attached to itself, or to one that it carries"));
        }
        let earlier = self.attachments.by_rider.insert(rider, Attachment { carrier, bone, offset });
        if earlier.is_none_or(|earlier| earlier.carrier != carrier) {
            self.attachments.order.clear();
        }
        Ok(())
    }

    /// Leaves `rider` where it is from now on. Returns whether it was attached.
    pub fn detach_from_bone(&mut self, rider: InstanceId) -> bool {
        self.attachments.by_rider.remove(&rider).is_some()
    }
}

impl Attachments {
    /// `first`, then its carrier, and so on.
    fn carriers_from(&self, first: InstanceId) -> impl Iterator<Item = InstanceId> {
        std::iter::successors(Some(first), |rider| Some(self.by_rider.get(rider)?.carrier))
    }

    fn carriers_first(&self) -> Vec<InstanceId> {
        let (mut order, mut seen) = (Vec::with_capacity(self.by_rider.len()), BTreeSet::new());
        for &rider in self.by_rider.keys() {
            let start = order.len();
            order.extend(self.carriers_from(rider).take_while(|id| self.by_rider.contains_key(id) && seen.insert(*id)));
            order[start..].reverse();
        }
        order
    }

    /// Places every rider, and gives the first error.
    pub fn follow(&mut self, members: &mut Members, scene: &mut Scene) -> Result<()> {
        if self.order.is_empty() {
            self.order = self.carriers_first();
        }
        let mut failure = None;
        self.order.retain(|&rider| {
            let placed = self.by_rider.get(&rider).and_then(|attachment| attachment.place(rider, members, scene));
            if let Some(Err(error)) = &placed {
                failure.get_or_insert_with(|| of_instance(rider, error));
            } else if placed.is_none() {
                self.by_rider.remove(&rider);
            }
            placed.is_some()
        });
        failure.map_or(Ok(()), Err)
    }
}

impl Attachment {
    /// Gives `None` when the attachment has ended.
    fn place(&self, rider: InstanceId, members: &mut Members, scene: &mut Scene) -> Option<Result<()>> {
        let (member, carrier) = (members.get(self.carrier)?, scene.get(self.carrier)?);
        let bone = match carrier.nodes().get(self.bone) {
            Ok(node) if member.is_stored => Ok(*carrier.placement() * node.global()),
            _ => member.animator.world_transform(self.bone, carrier),
        };
        let instance = scene.get_mut(rider)?;
        Some(bone.and_then(|bone| {
            instance.set_placement(bone * self.offset);
            // Goals are in world space, so they have to be solved again from the new place.
            let with_goals = members.get_mut(rider).filter(|member| member.animator.has_ik());
            with_goals.map_or(Ok(()), |member| member.animator.store_pose(instance))
        }))
    }
}
