//! The animators of a scene: cheap clocks for all, and poses only for what is drawn.
//!
//! A character in a crowd is a *member*, and its *seat* is its index among the [`members`]. On each frame [`advance`]
//! goes over all members in that order. Then [`recipes`] and [`evaluate`] answer a renderer for those that it draws.

mod advance;
mod attachments;
mod distant;
mod evaluate;
mod followers;
mod head_start;
mod members;
#[cfg(feature = "rayon")]
mod parallel;
mod recipes;
mod restore;
mod room;
mod store;

use attachments::Attachments;
use distant::Distant;
use followers::Leaders;
use head_start::HeadStarts;
use members::Members;
use recipes::KnownTables;
use rigwork_scene::{InstanceId, Scene};
use store::StoreQueue;

use crate::{Animator, AnimatorError, Event, Rig};

/// An [`Animator`] for each of any number of instances in one [`Scene`].
///
/// Each frame, [`advance`](Self::advance) runs every clock, and [`evaluate`](Self::evaluate) poses the characters that
/// a renderer is about to draw, straight into its memory. Culling goes by bounds that hold for any pose that a character
/// can take with what it is using, so one that is culled costs only its clocks.
///
/// By default, `advance` also keeps the poses of some characters in their nodes, seen or not. A game that does not read
/// them there should [turn that off](Self::set_storing_poses).
#[derive(Debug, Clone, Default)]
pub struct Animators {
    members: Members,
    attachments: Attachments,
    head_starts: HeadStarts,
    leaders: Leaders,
    distant: Distant,
    tables: KnownTables,
    to_store: StoreQueue,
    stores_only_if_needed: bool,
    #[cfg(feature = "rayon")]
    stays_on_one_thread: bool,
    #[cfg(feature = "rayon")]
    leftovers: Vec<parallel::Leftovers>,
}

impl Animators {
    /// No animators yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives an instance a new animator, in place of any that it had. `rig` must be of the instance's model.
    ///
    /// The animator of an instance that was removed from the scene drives nothing, and is soon dropped.
    pub fn attach(&mut self, instance: InstanceId, rig: &Rig) -> &mut Animator {
        &mut self.members.insert(instance, rig).animator
    }

    /// Takes an instance's animator away, and leaves the instance standing in its current pose.
    ///
    /// The animator of an instance that was removed from the scene needs no detaching: `advance` drops it.
    pub fn detach(&mut self, instance: InstanceId, scene: &mut Scene) -> Option<Animator> {
        let mut animator = self.members.remove(instance)?.animator;
        if let Some(instance) = scene.get_mut(instance) {
            instance.set_animated_bounds(None);
            // A pose that cannot be stored is no reason to keep the animator, and `advance` has reported why.
            let _ = animator.store_pose(instance);
        }
        Some(animator)
    }

    /// [Moves](Animator::set_rig) every animator whose rig `rig` was grown from to it, and gives how many that were.
    pub fn set_rig(&mut self, rig: &Rig) -> usize {
        let of_smaller_rigs = self.members.list.iter_mut().filter(|member| rig.extends(member.animator.rig()));
        of_smaller_rigs.filter_map(|member| member.touched().animator.set_rig(rig).ok()).count()
    }

    /// An instance's animator.
    pub fn get(&self, instance: InstanceId) -> Option<&Animator> {
        Some(&self.members.get(instance)?.animator)
    }

    /// An instance's animator, to drive it.
    pub fn get_mut(&mut self, instance: InstanceId) -> Option<&mut Animator> {
        Some(&mut self.members.get_mut(instance)?.animator)
    }

    /// The number of animators.
    pub fn len(&self) -> usize {
        self.members.list.len()
    }

    /// Whether there is no animator.
    pub fn is_empty(&self) -> bool {
        self.members.list.is_empty()
    }

    /// Every animator with its instance, in no promised order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Animator)> {
        self.members.list.iter().map(|member| (member.id, &member.animator))
    }

    /// Every animator with its instance, to drive them.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (InstanceId, &mut Animator)> {
        self.members.iter_mut().map(|member| (member.id, &mut member.touched().animator))
    }

    /// The [events](Animator::events) of the last `advance`, of culled characters too.
    pub fn events(&self) -> impl Iterator<Item = (InstanceId, Event<'_>)> {
        self.iter().flat_map(|(id, animator)| animator.events().map(move |event| (id, event)))
    }
}

/// Says which instance an error is of.
fn of_instance(id: InstanceId, error: &AnimatorError) -> AnimatorError {
    AnimatorError::new(error.kind(), format_args!("instance {}: {error}", id.index()))
}
