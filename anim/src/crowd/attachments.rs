//! Instances that ride on another's bone: a sword in a hand, a rider on a horse.
//!
//! Riders are moved in order of their depth in the chain of carriers. A carrier whose nodes hold its pose has the
//! bone's matrix ready. Of the others, only that bone's chain is posed, a block of carriers at a time.

use std::collections::BTreeMap;

use rigwork_scene::internal::prefetch_instance;
use rigwork_scene::{InstanceId, Mat3x4, NodeId, Scene};

use super::evaluate::GROUPED;
use super::head_start::HeadStarts;
use super::members::{LOOKAHEAD, Members, prefetch_blocks};
use super::store::StoreQueue;
use super::{Animators, of_instance};
use crate::animator::{Subject, Wanted, Workspace, pose_block};
use crate::animator_error::Result;
use crate::simd::TILE;
use crate::{AnimatorError, AnimatorErrorKind, BoneSelector};

#[derive(Debug, Clone, Copy, PartialEq)]
struct Attachment {
    rider: InstanceId,
    carrier: InstanceId,
    bone: NodeId,
    offset: Mat3x4,
    /// How many of its carriers ride in turn. It holds only in [`Attachments::ordered`].
    depth: usize,
}

impl Attachment {
    /// `global` is the bone's model-space matrix.
    #[inline]
    fn place_rider(&self, global: Mat3x4, scene: &mut Scene) {
        let placement = *scene[self.carrier].placement() * global * self.offset;
        scene[self.rider].set_placement(placement);
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Attachments {
    by_rider: BTreeMap<InstanceId, Attachment>,
    /// The same by rising depth, so that each is placed after its carrier. Empty when it has to be worked out again.
    ordered: Vec<Attachment>,
    to_pose: Vec<BoneToPose>,
}

/// A bone that must be posed before its rider can be moved.
#[derive(Debug, Clone, Copy)]
pub(super) struct BoneToPose {
    /// The id of the carrier's body, and the carrier's seat.
    pub body: u64,
    pub seat: usize,
    pub bone: NodeId,
    /// An index into [`Attachments::ordered`].
    attachment: usize,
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
        let bone = self.get(carrier).ok_or_else(unknown)?.rig().bone(bone)?;
        let offset = offset.into();
        if !offset.is_finite() {
            return Err(AnimatorError::invalid("an attachment's offset must be finite"));
        }
        if self.attachments.carriers_from(carrier).any(|above| above == rider) {
            return Err(AnimatorError::invalid("an instance cannot be attached to itself, or to one that it carries"));
        }
        self.attachments.by_rider.insert(rider, Attachment { rider, carrier, bone, offset, depth: 0 });
        self.attachments.ordered.clear();
        Ok(())
    }

    /// Leaves `rider` where it is from now on. Returns whether it was attached.
    pub fn detach_from_bone(&mut self, rider: InstanceId) -> bool {
        let was_attached = self.attachments.by_rider.remove(&rider).is_some();
        if was_attached {
            self.attachments.ordered.clear();
        }
        was_attached
    }
}

impl Attachments {
    pub fn restore(&mut self, saved: &Self) {
        if self.by_rider != saved.by_rider {
            self.by_rider.clone_from(&saved.by_rider);
            self.ordered.clear();
        }
    }

    pub fn len(&self) -> usize {
        self.by_rider.len()
    }

    pub fn has_carrier(&self, is_wanted: impl Fn(InstanceId) -> bool) -> bool {
        self.ordered.iter().any(|attachment| is_wanted(attachment.carrier))
    }

    /// `first`, then its carrier, and so on.
    fn carriers_from(&self, first: InstanceId) -> impl Iterator<Item = InstanceId> {
        std::iter::successors(Some(first), |rider| Some(self.by_rider.get(rider)?.carrier))
    }

    /// Fills `ordered`, which must be empty.
    fn put_in_order(&mut self) {
        const UNKNOWN: usize = usize::MAX;
        let ordered = &mut self.ordered;
        ordered.extend(self.by_rider.values().map(|&attachment| Attachment { depth: UNKNOWN, ..attachment }));

        // The list is still sorted by rider, so this finds the attachment by which a carrier rides.
        let above = |ordered: &[Attachment], index: usize| {
            ordered.binary_search_by_key(&ordered[index].carrier, |other| other.rider).ok()
        };
        for first in 0..ordered.len() {
            // Climb to a depth that is known, and then fill in those on the way, so that each is worked out once.
            let mut unknown = 0;
            let mut next = Some(first);
            while let Some(index) = next.filter(|&index| ordered[index].depth == UNKNOWN) {
                unknown += 1;
                next = above(ordered, index);
            }
            let shallowest = next.map_or(0, |known| ordered[known].depth + 1);
            let mut index = first;
            for depth in (shallowest..shallowest + unknown).rev() {
                ordered[index].depth = depth;
                index = above(ordered, index).unwrap_or(index);
            }
        }
        ordered.sort_unstable_by_key(|attachment| (attachment.depth, attachment.carrier, attachment.rider));
    }

    /// Moves every rider, and gives the first error. Carriers must have been bound, and stored if they are to be.
    pub fn move_riders(
        &mut self,
        members: &mut Members,
        to_store: &mut StoreQueue,
        head_starts: &mut HeadStarts,
        scene: &mut Scene,
    ) -> Result<()> {
        if self.ordered.is_empty() {
            self.put_in_order();
        }
        let mut outcome = Ok(());
        let mut start = 0;
        while let Some(first) = self.ordered.get(start) {
            // Take a group of one depth, none of which carries another.
            let is_beside_it = |other: &&Attachment| other.depth == first.depth;
            let end = start + self.ordered[start..].iter().take(GROUPED).take_while(is_beside_it).count();
            for index in start..end {
                if let Err(error) = self.move_or_queue(index, members, scene) {
                    outcome = outcome.and(Err(error));
                }
            }
            self.move_queued(members, head_starts, scene);

            // Goals are in world space, so a pose that is kept has to be solved again where the rider now stands.
            for attachment in &self.ordered[start..end] {
                if let Some(seat) = members.seat(attachment.rider)
                    && members.list[seat].is_stored
                    && !members.list[seat].animator.goals().is_empty()
                {
                    to_store.push(seat, &members.list[seat], scene);
                }
            }
            to_store.flush(members, scene);
            start = end;
        }

        // Forget those that have ended.
        if self.ordered.len() != self.by_rider.len() {
            self.ordered.retain(|attachment| self.by_rider.contains_key(&attachment.rider));
        }
        outcome
    }

    /// Moves a rider at once if its carrier's nodes hold the pose. It ends an attachment that has lost either side.
    #[inline]
    fn move_or_queue(&mut self, index: usize, members: &Members, scene: &mut Scene) -> Result<()> {
        if let Some(later) = self.ordered.get(index + LOOKAHEAD) {
            members.prefetch_by_id(later.carrier, scene);
            prefetch_instance(scene, later.rider.index());
        }
        let Attachment { rider, carrier, bone, .. } = self.ordered[index];
        let (Some(seat), Some(instance), Some(_)) = (members.seat(carrier), scene.get(carrier), scene.get(rider))
        else {
            self.by_rider.remove(&rider);
            return Ok(());
        };
        let member = &members.list[seat];
        let binding = member.animator.binding(instance.nodes());

        // An edit may have removed the bone.
        if binding.is_none_or(|binding| !binding.body.is_whole) {
            member.animator.bone_of(bone.into(), instance).map_err(|error| of_instance(rider, &error))?;
        }
        match binding {
            Some(binding) if !member.is_stored => {
                self.to_pose.push(BoneToPose { body: binding.body.id, seat, bone, attachment: index })
            }
            _ => {
                let Some(&global) = instance.nodes().globals().get(bone.index()) else { return Ok(()) };
                self.ordered[index].place_rider(global, scene);
            }
        }
        Ok(())
    }

    fn move_queued(&mut self, members: &mut Members, head_starts: &mut HeadStarts, scene: &mut Scene) {
        let place = |wanted: &BoneToPose, global, scene: &mut Scene| {
            self.ordered[wanted.attachment].place_rider(global, scene);
        };
        let served = head_starts.make(&mut self.to_pose, &mut members.list, scene, place);

        // Of the other carriers, only the chains of the bones are posed.
        let left = &mut self.to_pose[served..];
        left.sort_unstable_by_key(|wanted| (wanted.body, wanted.bone, wanted.attachment));
        let members = &members.list;
        let mut globals = [Mat3x4::IDENTITY; TILE];
        for alike in left.chunk_by(|a, b| a.body == b.body && a.bone == b.bone) {
            let BoneToPose { bone, seat: first, .. } = alike[0];
            let width = members[first].animator.rig().path().width();
            for (index, lanes) in alike.chunks(width).enumerate() {
                let subjects = lanes.iter().map(|wanted| members[wanted.seat].subject(scene, Wanted::Bone(bone)));
                let Subject { animator, binding, .. } = members[first].subject(scene, Wanted::Whole);
                Workspace::with(|Workspace { block, .. }| {
                    prefetch_blocks(block, width, members, scene, |ahead| Some(alike.get(index * width + ahead)?.seat));
                    pose_block(block, subjects);
                    let skeleton = &animator.rig().skeleton().data;
                    block.globals_of_joint(skeleton, &binding.body.tree, bone.index(), &mut globals);
                });
                for (wanted, &global) in lanes.iter().zip(&globals) {
                    place(wanted, global, scene);
                }
            }
        }
        self.to_pose.clear();
    }
}
