//! The start of a frame: clocks, root motion and bounds for every character, without posing any.

use rigwork_scene::{ModelInstance, Scene, Sphere};

use super::members::{LOOKAHEAD, Member, prefetch_animators};
use super::{Animators, of_instance};
use crate::Animator;
use crate::animator::check_step;
use crate::animator_error::Result;
use crate::rig::{Binding, Bounds};

impl Animators {
    /// Lets `seconds` pass for every character: clocks, fades, events, root motion, bounds and attachments.
    ///
    /// It is [`advance_clocks`](Self::advance_clocks) and then [`settle`](Self::settle), in one pass.
    ///
    /// # Errors
    /// `seconds` is negative or not finite. Or the first error that [`Animator::update`](crate::Animator::update) would
    /// give for a character; the others have then advanced all the same.
    pub fn advance(&mut self, seconds: f32, scene: &mut Scene) -> Result<()> {
        self.visit_all(Some(check_step(seconds)?), true, scene)
    }

    /// The first half of [`advance`](Self::advance): clocks, fades, events and root motion.
    ///
    /// The game can then see [where each foot will be](crate::Animator::world_transform_before_ik), cast rays, set goals
    /// and move instances, and must call [`settle`](Self::settle) before drawing.
    ///
    /// # Errors
    /// `seconds` is negative or not finite.
    pub fn advance_clocks(&mut self, seconds: f32, scene: &mut Scene) -> Result<()> {
        self.visit_all(Some(check_step(seconds)?), false, scene)
    }

    /// The second half of [`advance`](Self::advance): swings springs, gives each instance its bounds, [stores](Self::set_storing_poses)
    /// poses and places attachments. The events and the root motion of the last step stay as they are.
    ///
    /// # Errors
    /// The first that [`Animator::store_pose`](crate::Animator::store_pose) would give for a character; the others are
    /// then settled all the same.
    pub fn settle(&mut self, scene: &mut Scene) -> Result<()> {
        self.visit_all(None, true, scene)
    }

    /// One pass over the members. It runs their clocks if it is given `seconds`, and settles them if it `settles`.
    fn visit_all(&mut self, seconds: Option<f32>, settles: bool, scene: &mut Scene) -> Result<()> {
        let mut known_bounds = KnownBounds::default();
        let mut failure = None;
        let mut seat = 0;
        while seat < self.members.list.len() {
            self.members.prefetch(seat + LOOKAHEAD, scene);
            prefetch_animators(&self.members.list, |turns| Some(seat + turns));
            let member = &mut self.members.list[seat];
            let id = member.id;
            let Some(instance) = scene.get(id) else {
                // Its instance is gone. Only a later member takes its seat, so those that wait to be stored keep theirs.
                self.members.remove(id);
                continue;
            };
            if let Some(seconds) = seconds {
                member.touched().animator.run(seconds);
                if !settles {
                    // The game's questions then find the edits taken up. A fault is for `settle` to report.
                    _ = member.animator.bind(instance);
                }
                if let Some(placement) = member.animator.moved_placement(instance) {
                    scene[id].set_placement(placement);
                }
            }
            // A follower is settled after its leader.
            if settles
                && !member.follows
                && let Err(error) = self.settle_member(seat, scene, &mut known_bounds)
            {
                failure.get_or_insert_with(|| of_instance(id, &error));
            }
            seat += 1;
        }

        if seconds.is_some() {
            self.distant.count_frame();
        }
        if !settles {
            return Ok(());
        }

        // Riders and followers come last, since they need the finished poses of others.
        self.to_store.flush(&mut self.members, scene);
        let mut outcome = self.attachments.move_riders(&mut self.members, &mut self.to_store, scene);
        if !self.leaders.is_empty() {
            // A leader may ride on a bone, and a follower may carry riders.
            outcome = outcome.and(self.settle_followers(scene, &mut known_bounds));
            if self.attachments.has_carrier(|carrier| self.members.get(carrier).is_some_and(|member| member.follows)) {
                outcome = outcome.and(self.attachments.move_riders(&mut self.members, &mut self.to_store, scene));
            }
        }
        failure.map_or(outcome, Err)
    }

    /// Its instance must be in `scene`.
    #[inline(always)]
    pub(super) fn settle_member(&mut self, seat: usize, scene: &mut Scene, known: &mut KnownBounds) -> Result<()> {
        let member = &mut self.members.list[seat];
        // One last store takes overrides and mirrors out of the nodes, which still give the winding.
        let was_stored = member.is_stored;
        let outcome = member.settle(scene, known, !self.stores_only_if_needed);
        if was_stored || member.is_stored {
            self.to_store.push(seat, member, scene);
            self.to_store.flush_if_full(&mut self.members, scene);
        }
        outcome
    }
}

impl Member {
    /// Gives the instance its bounds, and decides whether its pose is stored.
    #[inline(always)]
    fn settle(&mut self, scene: &mut Scene, known: &mut KnownBounds, stores_steered: bool) -> Result<()> {
        if self.animator.has_pointers() {
            self.animator.play_pointers(&mut scene[self.id]);
        }

        // Take up edits to the nodes. An instance of another model cannot be bound, and is drawn as it stands.
        let instance = &scene[self.id];
        let bound = self.animator.bind(instance);
        self.animator.swing_springs(instance);
        let Some(binding) = self.animator.binding(instance.nodes()) else {
            scene[self.id].set_animated_bounds(None);
            return bound;
        };

        let room = known.room(&self.animator, binding, instance);
        self.is_measured = room.sphere.is_none();

        // The nodes must hold a pose that has no bounds or can mirror one of them. Others are the caller's choice.
        self.is_stored =
            self.is_measured || room.mirrors || stores_steered && (binding.is_edited || self.animator.is_steered());
        // The scene has work to do for an instance that changes, and bounds seldom do.
        if instance.animated_bounds() != room.sphere || instance.animated_radius() != room.radius {
            let instance = &mut scene[self.id];
            instance.set_animated_bounds(room.sphere);
            instance.set_animated_radius(room.radius);
        }
        self.animator.check_goals(binding)
    }
}

/// The room that a character takes.
#[derive(Clone, Copy, Default)]
struct Room {
    /// `None` if only its pose can tell.
    sphere: Option<Sphere>,
    /// For picking its level of detail.
    radius: Option<f32>,
    mirrors: bool,
}

/// What one frame has worked out so far, in two small caches. An entry replaces any other that falls into its slot.
pub(super) struct KnownBounds {
    /// By the body's id, since asking a body takes locks.
    bodies: [(u64, Bounds); Self::SLOTS],
    /// Of unedited characters that play one clip, by the body's id and the clip.
    rooms: [((u64, usize), Room); Self::ROOM_SLOTS],
    /// Of the latest other character. Rooms are lent, since a copy of one takes longer than reading it.
    latest: Room,
}

impl KnownBounds {
    /// Ids count up, so bodies that were made together take different slots.
    const SLOTS: usize = 251;
    const ROOM_SLOTS: usize = 64;
    /// Leaves a few slots for the clips of each body, and has no factor in common with the number of slots.
    const ROOM_STRIDE: usize = 7;

    #[inline(always)]
    fn room(&mut self, animator: &Animator, binding: &Binding, instance: &ModelInstance) -> &Room {
        let Some((clip, _)) = animator.lone_clip().filter(|_| !binding.is_edited) else {
            self.latest = self.measure(animator, binding, instance);
            return &self.latest;
        };
        let key = (binding.body.id, clip);
        let slot = (binding.body.id as usize).wrapping_mul(Self::ROOM_STRIDE).wrapping_add(clip) % Self::ROOM_SLOTS;
        if self.rooms[slot].0 != key {
            self.rooms[slot] = (key, self.measure(animator, binding, instance));
        }
        &self.rooms[slot].1
    }

    /// The bounds of the character's body, grown by the margin of all that it uses.
    #[inline(always)]
    fn measure(&mut self, animator: &Animator, binding: &Binding, instance: &ModelInstance) -> Room {
        let (id, bounds) = &mut self.bodies[(binding.body.id % Self::SLOTS as u64) as usize];
        if *id != binding.body.id {
            *id = binding.body.id;
            *bounds = binding.body.bounds(&animator.rig().data, instance.nodes(), &instance.assets());
        }
        let margin = animator.margin(binding);
        let sphere = Some(bounds.sphere(&margin)).filter(|sphere| sphere.radius.is_finite());
        // The scene measures nodes that were resized by hand as they stand.
        let keeps_rig_size = binding.rest.is_none() && binding.margin.growth == 1.0 && sphere.is_some();
        Room {
            sphere,
            radius: keeps_rig_size.then(|| bounds.rest_radius.max(margin.scaled_radius)),
            mirrors: margin.mirrors,
        }
    }
}

impl Default for KnownBounds {
    fn default() -> Self {
        Self {
            bodies: [Default::default(); Self::SLOTS],
            rooms: [Default::default(); Self::ROOM_SLOTS],
            latest: Room::default(),
        }
    }
}
