//! Keeps the poses of many characters in their instances' nodes, a block at a time.

use rigwork_scene::{ModelInstance, Scene, Sphere};

use super::evaluate::GROUPED;
use super::members::{Member, Members};
use super::{Animators, of_instance};
use crate::animator::Workspace;
use crate::animator_error::Result;
use crate::rig::SAFETY;

/// Storing touches an instance's nodes as well as its animator, so fewer fit the cache than when posing to draw.
const MOST_WAITING: usize = GROUPED / 4;

/// Characters that wait to be stored: the id of each one's body, and its seat.
#[derive(Debug, Clone, Default)]
pub(super) struct StoreQueue(Vec<(u64, usize)>);

impl Animators {
    /// Whether [`advance`](Self::advance) keeps a character's pose in its nodes, seen or not, when it has bone overrides,
    /// IK, springs, an additive layer, a written or followed pose, a morph weight set outside 0 to 1, or nodes that differ
    /// from its rig's. By default it does.
    ///
    /// Turned off, such a character is posed only when it is drawn or asked about, which is several times faster. Read
    /// its bones through [`Animator::world_transform`](crate::Animator::world_transform), or call
    /// [`store_poses`](Self::store_poses). A pose that can mirror a node, or whose bounds only posing can tell, is always
    /// kept.
    pub fn set_storing_poses(&mut self, stores: bool) {
        self.stores_only_if_needed = !stores;
    }

    /// Keeps every character's current pose in its instance's nodes, for code that reads them: ray casts, exact bounds,
    /// lights and cameras on bones. It takes time and memory for each;
    /// [`Animator::store_pose`](crate::Animator::store_pose) does it for one.
    ///
    /// # Errors
    /// The first that `store_pose` gives; the others are then stored all the same.
    pub fn store_poses(&mut self, scene: &mut Scene) -> Result<()> {
        let mut outcome = Ok(());
        for seat in 0..self.members.list.len() {
            let member = &mut self.members.list[seat];
            if member.animator.has_pointers()
                && let Some(instance) = scene.get_mut(member.id)
            {
                member.animator.play_pointers(instance);
            }
            let Some(instance) = scene.get(member.id) else { continue };
            let mut checked = member.animator.bind(instance);
            if let Some(binding) = member.animator.binding(instance.nodes()) {
                checked = member.animator.check_goals(binding);
                self.to_store.push(seat, member, scene);
            }
            outcome = outcome.and(checked.map_err(|error| of_instance(member.id, &error)));
            self.to_store.flush_if_full(&mut self.members, scene);
        }
        self.to_store.flush(&mut self.members, scene);
        outcome
    }
}

impl StoreQueue {
    /// Passes over a member that is not bound to an instance of `scene`. It must keep its seat until the next flush.
    #[inline]
    pub fn push(&mut self, seat: usize, member: &Member, scene: &Scene) {
        if let Some(binding) = scene.get(member.id).and_then(|instance| member.animator.binding(instance.nodes())) {
            self.0.push((binding.body.id, seat));
        }
    }

    /// Stores the waiting characters while they are still in the cache.
    #[inline]
    pub fn flush_if_full(&mut self, members: &mut Members, scene: &mut Scene) {
        if self.0.len() >= MOST_WAITING {
            self.flush(members, scene);
        }
    }

    /// Poses and stores all that wait, a block of characters with one body at a time.
    pub fn flush(&mut self, members: &mut Members, scene: &mut Scene) {
        self.0.sort_unstable();
        for alike in self.0.chunk_by(|a, b| a.0 == b.0) {
            for lanes in alike.chunks(members.list[alike[0].1].animator.rig().path().width()) {
                Workspace::with(|workspace| {
                    let characters = lanes.iter().map(|&(_, seat)| &members.list[seat]);
                    workspace.pose_to_store(characters.map(|member| (&member.animator, &scene[member.id])));
                    for (lane, &(_, seat)) in lanes.iter().enumerate() {
                        let member = &mut members.list[seat];
                        let instance = &mut scene[member.id];
                        workspace.store(lane, &mut member.animator, instance);
                        member.is_up_to_date = true;
                        if member.is_measured {
                            instance.set_animated_bounds(measured_bounds(instance));
                        }
                    }
                });
            }
        }
        self.0.clear();
    }
}

/// With any bounds at all a renderer asks for the pose, and so draws goals that are set after the store.
fn measured_bounds(instance: &ModelInstance) -> Option<Sphere> {
    let sphere = Some(instance.model_bounds()).filter(|bounds| !bounds.is_empty())?.sphere();
    Some(Sphere { radius: sphere.radius * SAFETY, ..sphere })
}
