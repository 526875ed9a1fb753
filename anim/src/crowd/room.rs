//! The bounds that hold any pose of a character, remembered for the length of one pass over a crowd.

use rigwork_scene::{ModelInstance, Sphere};

use crate::Animator;
use crate::rig::{Binding, Bounds, Margin};

/// The room that a character takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    /// `None` if only its pose can tell.
    pub sphere: Option<Sphere>,
    /// For picking its level of detail.
    pub radius: Option<f32>,
    pub mirrors: bool,
}

impl Room {
    #[inline]
    pub fn is_known_to(&self, instance: &ModelInstance) -> bool {
        instance.animated_bounds() == self.sphere && instance.animated_radius() == self.radius
    }
}

/// What one frame has worked out so far, in two small caches. An entry replaces any other that falls into its slot.
pub(super) struct KnownBounds {
    /// By the body's id, since asking a body takes locks.
    bodies: [(u64, Bounds); Self::SLOTS],
    /// Of unedited characters that play one clip, by the body's id and the clip.
    rooms: [((u64, usize), Room); Self::ROOM_SLOTS],
}

impl KnownBounds {
    /// Ids count up, so bodies that were made together take different slots.
    const SLOTS: usize = 251;
    const ROOM_SLOTS: usize = 64;
    /// Leaves a few slots for the clips of each body, and has no factor in common with the number of slots.
    const ROOM_STRIDE: usize = 7;

    #[inline(always)]
    pub fn room(&mut self, animator: &Animator, binding: &Binding, instance: &ModelInstance) -> Room {
        let Some((clip, _)) = animator.lone_clip().filter(|_| !binding.is_edited) else {
            return self.with_margin(animator.margin(binding), animator, binding, instance);
        };
        let key = (binding.body.id, clip);
        let slot = (binding.body.id as usize).wrapping_mul(Self::ROOM_STRIDE).wrapping_add(clip) % Self::ROOM_SLOTS;
        if self.rooms[slot].0 != key {
            self.rooms[slot] = (key, self.with_margin(animator.margin(binding), animator, binding, instance));
        }
        self.rooms[slot].1
    }

    /// The bounds of the character's body, grown by the margin of all that it uses.
    #[inline(always)]
    pub fn with_margin(
        &mut self,
        margin: Margin,
        animator: &Animator,
        binding: &Binding,
        instance: &ModelInstance,
    ) -> Room {
        let (id, bounds) = &mut self.bodies[(binding.body.id as u32 % Self::SLOTS as u32) as usize];
        if *id != binding.body.id {
            *id = binding.body.id;
            *bounds = bounds_of_body(animator, binding, instance);
        }
        let sphere = Some(bounds.sphere(&margin)).filter(|sphere| sphere.radius.is_finite());
        // The scene measures nodes that were resized by hand as they stand.
        let keeps_rig_size = binding.rest.is_none() && binding.margin.growth == 1.0 && sphere.is_some();
        Room { sphere, radius: keeps_rig_size.then_some(bounds.typical_radius(&margin)), mirrors: margin.mirrors }
    }
}

#[cold]
fn bounds_of_body(animator: &Animator, binding: &Binding, instance: &ModelInstance) -> Bounds {
    binding.body.bounds(&animator.rig().data, instance.nodes(), &instance.assets())
}

impl Default for KnownBounds {
    fn default() -> Self {
        Self { bodies: [Default::default(); Self::SLOTS], rooms: [Default::default(); Self::ROOM_SLOTS] }
    }
}
