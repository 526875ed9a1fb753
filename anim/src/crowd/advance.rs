//! The start of a frame: clocks, root motion and bounds for every character, without posing any.

use rigwork_scene::{Mat3x4, ModelInstance, Scene};

use super::members::{Member, prefetch_ahead};
use super::room::{KnownBounds, Room};
use super::{Animators, of_instance};
use crate::animator::check_step;
use crate::animator_error::Result;
use crate::rig::Binding;

/// What one pass over the members does.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// For how long it runs their clocks, if at all.
    seconds: Option<f32>,
    settles: bool,
}

impl Animators {
    /// Lets `seconds` pass for every character: clocks, fades, events, root motion, bounds and attachments.
    ///
    /// It is [`advance_clocks`](Self::advance_clocks) and then [`settle`](Self::settle), in one pass.
    ///
    /// # Errors
    /// `seconds` is negative or not finite. Or the first error that [`Animator::update`](crate::Animator::update) would
    /// give for a character; the others have then advanced all the same.
    pub fn advance(&mut self, seconds: f32, scene: &mut Scene) -> Result<()> {
        self.run_pass(Pass { seconds: Some(check_step(seconds)?), settles: true }, scene)
    }

    /// The first half of [`advance`](Self::advance): clocks, fades, events and root motion.
    ///
    /// The game can then see [where each foot will be](crate::Animator::world_transform_before_ik), cast rays, set goals
    /// and move instances, and must call [`settle`](Self::settle) before drawing.
    ///
    /// # Errors
    /// `seconds` is negative or not finite.
    pub fn advance_clocks(&mut self, seconds: f32, scene: &mut Scene) -> Result<()> {
        self.run_pass(Pass { seconds: Some(check_step(seconds)?), settles: false }, scene)
    }

    /// The second half of [`advance`](Self::advance): swings springs, gives each instance its bounds, [stores](Self::set_storing_poses)
    /// poses and places attachments. The events and the root motion of the last step stay as they are.
    ///
    /// # Errors
    /// The first that [`Animator::store_pose`](crate::Animator::store_pose) would give for a character; the others are
    /// then settled all the same.
    pub fn settle(&mut self, scene: &mut Scene) -> Result<()> {
        self.run_pass(Pass { seconds: None, settles: true }, scene)
    }

    fn run_pass(&mut self, pass: Pass, scene: &mut Scene) -> Result<()> {
        let known = &mut KnownBounds::default();
        let mut outcome = self.visit_members(pass, scene, known);
        if pass.seconds.is_some() {
            self.distant.count_frame();
        }
        if !pass.settles {
            return outcome;
        }

        // Riders and followers come last, since they need the finished poses of others.
        self.to_store.flush(&mut self.members, scene);
        self.plan_head_starts();
        outcome = outcome.and(self.move_riders(scene));
        if !self.leaders.is_empty() {
            // A leader may ride on a bone, and a follower may carry riders.
            outcome = outcome.and(self.settle_followers(scene, known));
            if self.attachments.has_carrier(|carrier| self.members.get(carrier).is_some_and(|member| member.follows)) {
                self.head_starts.make_no_more();
                outcome = outcome.and(self.move_riders(scene));
            }
        }
        outcome
    }

    fn move_riders(&mut self, scene: &mut Scene) -> Result<()> {
        self.attachments.move_riders(&mut self.members, &mut self.to_store, &mut self.head_starts, scene)
    }

    /// Takes each member through `pass`, and drops those whose instances are gone.
    fn visit_members(&mut self, pass: Pass, scene: &mut Scene, known: &mut KnownBounds) -> Result<()> {
        #[cfg(feature = "rayon")]
        if self.is_worth_sharing() {
            return self.visit_on_all_cores(pass, scene, known);
        }
        let mut failure = None;
        let mut seat = 0;
        while seat < self.members.list.len() {
            prefetch_ahead(&self.members.list, seat, Some(scene));
            let member = &mut self.members.list[seat];
            let id = member.id;
            let Some(instance) = scene.get(id) else {
                // Only a later member takes its seat, so those that wait to be stored keep theirs.
                self.members.remove(id);
                continue;
            };
            member.run_clocks(pass, instance);
            let must_settle = member.must_settle(pass, instance, known, !self.stores_only_if_needed);
            if let Some(placement) = member.moved_placement(pass, instance) {
                scene[id].set_placement(placement);
            }
            if must_settle && let Err(error) = self.settle_member(seat, scene, known) {
                failure.get_or_insert_with(|| of_instance(id, &error));
            }
            seat += 1;
        }
        failure.map_or(Ok(()), Err)
    }

    /// Its instance must be in `scene`.
    #[inline(never)]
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
    #[inline(always)]
    pub(super) fn run_clocks(&mut self, pass: Pass, instance: &ModelInstance) {
        let Some(seconds) = pass.seconds else { return };
        self.touched().animator.run(seconds);
        if !pass.settles {
            // The game's questions then find the edits taken up. A fault is for `settle` to report.
            _ = self.animator.bind(instance);
        }
    }

    /// Where root motion has taken its instance in this pass, if it has any.
    #[inline(always)]
    pub(super) fn moved_placement(&self, pass: Pass, instance: &ModelInstance) -> Option<Mat3x4> {
        pass.seconds?;
        self.animator.moved_placement(instance)
    }

    /// Most members have nothing to tell the scene. A follower is settled later, after its leader.
    #[inline(always)]
    pub(super) fn must_settle(
        &self,
        pass: Pass,
        instance: &ModelInstance,
        known: &mut KnownBounds,
        stores_steered: bool,
    ) -> bool {
        pass.settles && !self.follows && !self.stays_settled(instance, known, stores_steered)
    }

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

        let room = &known.room(&self.animator, binding, instance);
        self.is_measured = room.sphere.is_none();
        self.is_stored = self.needs_storing(room, binding, stores_steered);
        // The scene has work to do for an instance that changes, and bounds seldom do.
        if !room.is_known_to(instance) {
            let instance = &mut scene[self.id];
            instance.set_animated_bounds(room.sphere);
            instance.set_animated_radius(room.radius);
        }
        self.animator.check_goals(binding)
    }

    /// Whether [`settle`](Self::settle) would change nothing, and find no fault.
    #[inline(always)]
    fn stays_settled(&self, instance: &ModelInstance, known: &mut KnownBounds, stores_steered: bool) -> bool {
        let animator = &self.animator;
        if self.is_stored || animator.has_pointers() {
            return false;
        }
        let Some(binding) = animator.binding(instance.nodes()) else { return false };
        match animator.steady_margin(binding) {
            Some(margin) => {
                self.fits(&known.with_margin(margin, animator, binding, instance), binding, instance, stores_steered)
            }
            None => {
                !animator.has_springs_due()
                    && self.fits(&known.room(animator, binding, instance), binding, instance, stores_steered)
            }
        }
    }

    /// Whether the instance knows of `room`, which is all that it needs to.
    #[inline(always)]
    fn fits(&self, room: &Room, binding: &Binding, instance: &ModelInstance, stores_steered: bool) -> bool {
        !self.needs_storing(room, binding, stores_steered)
            && room.is_known_to(instance)
            && self.animator.check_goals(binding).is_ok()
    }

    /// The nodes must hold a pose that has no bounds or can mirror one of them. Others are the caller's choice.
    #[inline(always)]
    fn needs_storing(&self, room: &Room, binding: &Binding, stores_steered: bool) -> bool {
        room.sphere.is_none() || room.mirrors || stores_steered && (binding.is_edited || self.animator.is_steered())
    }
}
