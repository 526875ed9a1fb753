//! The animators of a scene: cheap clocks for all, and poses only for what is drawn.

mod attachments;
mod distant;
mod evaluate;
mod members;
#[cfg(feature = "rayon")]
mod parallel;

use attachments::Attachments;
use distant::Distant;
use members::{LOOKAHEAD, Member, Members};
use rigwork_scene::{InstanceId, ModelInstance, Scene, Sphere};

use crate::animator::check_step;
use crate::animator_error::Result;
use crate::{Animator, AnimatorError, Event, Rig};

/// An [`Animator`] for each of any number of instances in one [`Scene`].
///
/// Each frame, [`advance`](Self::advance) runs every clock, and [`evaluate`](Self::evaluate) poses the characters that
/// a renderer is about to draw, straight into its memory. The instances' nodes are left alone, and culling goes by
/// bounds that hold for any blend of the clips that are playing.
///
/// No such bounds exist for a character with bone overrides, IK, an additive layer, a written pose, a morph weight set
/// outside 0 to 1, a clip that mirrors a node, or nodes that differ from its rig's. Each `advance` keeps the pose of
/// such a character in its nodes, seen or not.
#[derive(Debug, Clone, Default)]
pub struct Animators {
    members: Members,
    attachments: Attachments,
    distant: Distant,
    #[cfg(feature = "rayon")]
    stays_on_one_thread: bool,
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
        self.members.list.iter_mut().map(|member| (member.id, &mut member.animator))
    }

    /// The [events](Animator::events) of the last `advance`, of culled characters too.
    pub fn events(&self) -> impl Iterator<Item = (InstanceId, Event<'_>)> {
        self.iter().flat_map(|(id, animator)| animator.events().map(move |event| (id, event)))
    }

    /// Lets `seconds` pass for every character: clocks, fades, events, root motion, bounds and attachments.
    ///
    /// # Errors
    /// `seconds` is negative or not finite. Or the first error that [`Animator::update`] would give for a character;
    /// the others have then advanced all the same.
    pub fn advance(&mut self, seconds: f32, scene: &mut Scene) -> Result<()> {
        let seconds = check_step(seconds)?;
        let (mut spheres, mut failure) = (RigSpheres::default(), None);
        let mut place = 0;
        while place < self.members.list.len() {
            self.members.prefetch(place + LOOKAHEAD, scene);
            let member = &mut self.members.list[place];
            let id = member.id;
            let Some(instance) = scene.get_mut(id) else {
                self.members.remove(id);
                continue;
            };
            member.animator.run(seconds);
            if let Err(error) = member.settle(instance, &mut spheres) {
                failure.get_or_insert_with(|| of_instance(id, &error));
            }
            place += 1;
        }
        self.distant.count_frame();
        let followed = self.attachments.follow(&mut self.members, scene);
        failure.map_or(followed, Err)
    }

    /// Keeps every character's current pose in its instance's nodes, for code that reads them: ray casts, exact bounds,
    /// lights and cameras on bones. It takes time and memory for each; [`Animator::store_pose`] does it for one.
    ///
    /// # Errors
    /// The first that [`Animator::store_pose`] gives; the others are then stored all the same.
    pub fn store_poses(&mut self, scene: &mut Scene) -> Result<()> {
        let store = |Member { id, animator, .. }: &mut Member| match scene.get_mut(*id) {
            Some(instance) => animator.store_pose(instance).map_err(|error| of_instance(*id, &error)),
            None => Ok(()),
        };
        self.members.list.iter_mut().map(store).fold(Ok(()), Result::and)
    }
}

impl Member {
    /// Moves the instance, and gives it either bounds or a pose.
    #[inline]
    fn settle(&mut self, instance: &mut ModelInstance, spheres: &mut RigSpheres) -> Result<()> {
        self.animator.move_instance(instance);
        let bounds = self.animator.matches(instance.nodes()).then(|| {
            let sphere = spheres.get(self.animator.rig(), instance);
            Sphere { radius: sphere.radius + self.animator.slack(), ..sphere }
        });
        let bounds = bounds.filter(|bounds| bounds.radius.is_finite());
        instance.set_animated_bounds(bounds);
        // One last store takes overrides and mirrors out of the nodes, which still give the winding and the size.
        let was_stored = std::mem::replace(&mut self.is_stored, bounds.is_none());
        if was_stored || self.is_stored { self.animator.store_pose(instance) } else { Ok(()) }
    }
}

/// The spheres of the rigs met in one frame, since asking a rig takes locks.
struct RigSpheres([(usize, Sphere); Self::SLOTS]);

impl RigSpheres {
    const SLOTS: usize = 256;

    #[inline]
    fn get(&mut self, rig: &Rig, instance: &ModelInstance) -> Sphere {
        let mixed = (rig.address() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = &mut self.0[(mixed >> (u64::BITS - Self::SLOTS.ilog2())) as usize];
        if slot.0 != rig.address() {
            *slot = (rig.address(), rig.sphere(&instance.assets()));
        }
        slot.1
    }
}

impl Default for RigSpheres {
    fn default() -> Self {
        Self([Default::default(); Self::SLOTS])
    }
}

fn of_instance(id: InstanceId, error: &AnimatorError) -> AnimatorError {
    AnimatorError::new(error.kind(), format_args!("instance {}: {error}", id.index()))
}
