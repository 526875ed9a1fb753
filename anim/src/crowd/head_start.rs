//! Samples a carrier's clips once a frame, for both its riders and its palette.
//!
//! Riders are placed before culling, which takes the chain of a bone. Most of that work is the same for a few joints as
//! for all. So a carrier that is likely to be drawn is sampled in full then, and keeps the result as a *head start*.
//! The poses are the same either way.

use rigwork_scene::{NodeId, PoseRequest, Scene, Stamp};

use super::Animators;
use super::members::Member;
use crate::animator::{Start, Wanted};
use crate::pose::{Extent, Planes};
use crate::rig::Binding;

/// The head starts of more carriers would leave the cache before they are used.
const MOST_CARRIERS: usize = 4096;

/// A pose before its goals.
#[derive(Debug, Clone, Default)]
pub(super) struct HeadStart {
    planes: Planes,
    room: Extent,
    /// How many places were sampled.
    places: usize,
    /// Of the nodes that it was sampled for.
    nodes: Option<Stamp>,
}

/// What has become of a member since its riders were last moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Carrying {
    /// It has none, or it may have changed.
    Unknown,
    Unchanged,
    /// It is unchanged, and has a head start.
    Ahead,
}

/// Guesses which step is the last before a frame is drawn, since a game with a fixed time step takes several.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Steps {
    in_this_frame: u32,
    in_last_frame: u32,
}

impl Steps {
    /// Counts one, and says whether it is likely to be the last.
    fn take(&mut self) -> bool {
        self.in_this_frame = self.in_this_frame.saturating_add(1);
        self.in_this_frame == self.in_last_frame
    }

    pub fn end_frame(&mut self) {
        if self.in_this_frame > 0 {
            self.in_last_frame = std::mem::take(&mut self.in_this_frame);
        }
    }
}

/// What carriers do about head starts while their riders are moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum HeadStarts {
    Never,
    Later,
    Now,
}

impl Animators {
    /// Counts a step.
    pub(super) fn plan_head_starts(&mut self) -> HeadStarts {
        // Riders are moved on one thread, which must not take over work that all would share.
        #[cfg(feature = "rayon")]
        if self.shares_posing(self.len()) {
            return HeadStarts::Never;
        }
        match self.steps.take() {
            _ if self.attachments.len() > MOST_CARRIERS => HeadStarts::Never,
            true => HeadStarts::Now,
            false => HeadStarts::Later,
        }
    }

    /// Notes the carriers that would have gained from a head start in this frame.
    pub(super) fn note_drawn_carriers(&mut self, requests: &[PoseRequest]) {
        if !(1..=MOST_CARRIERS).contains(&self.attachments.len()) {
            return;
        }
        for request in requests.iter().filter(|request| !self.distant.covers(request)) {
            let Some(seat) = self.members.seat(request.instance) else { continue };
            let member = &mut self.members.list[seat];
            let skeleton = member.animator.rig().skeleton();
            member.wants_head_start = member.carrying != Carrying::Unknown
                && self.distant.places_to_sample(request, skeleton) >= skeleton.data.ranked_places();
        }
    }
}

impl HeadStart {
    pub fn keep(&mut self, pose: &Planes) {
        self.planes.extent = Extent::NOTHING;
        self.planes.cover(pose, pose.extent);
    }

    pub fn start(&self) -> Start<'static> {
        Start::ClipsAhead { places: self.places }
    }
}

impl Member {
    /// Gets a bound carrier ready for `bone` to be posed. Lends out its head start if that is to be [kept](HeadStart::keep)
    /// now, to be [given back](Self::take_head_start).
    #[inline]
    pub(super) fn get_ready_to_carry(
        &mut self,
        bone: NodeId,
        scene: &Scene,
        plan: HeadStarts,
    ) -> Option<Box<HeadStart>> {
        // A follower is posed again after its leader.
        if plan == HeadStarts::Never || self.follows {
            return None;
        }
        if self.carrying == Carrying::Unknown {
            self.carrying = Carrying::Unchanged;
        }

        // Memory is taken now, so that a frame in which it comes into view takes none.
        let head_start = self.head_start.get_or_insert_default();
        let whole = self.animator.rig().skeleton().data.whole();
        if whole.exceeds(head_start.room) {
            head_start.room = head_start.room.max(whole);
            head_start.planes.make_room(whole);
        }
        if plan != HeadStarts::Now || !std::mem::take(&mut self.wants_head_start) {
            return None;
        }
        let binding = self.animator.binding(scene[self.id].nodes())?;
        head_start.places = self.animator.places_ahead(binding, bone);
        head_start.nodes = Some(binding.pose);
        self.head_start.take()
    }

    pub(super) fn take_head_start(&mut self, head_start: Box<HeadStart>) {
        self.head_start = Some(head_start);
        self.carrying = Carrying::Ahead;
    }

    #[inline(always)]
    fn fresh_head_start(&self) -> Option<&HeadStart> {
        self.head_start.as_deref().filter(|_| self.carrying == Carrying::Ahead)
    }

    /// Its head start, if that holds all that is `wanted` of it as it is now.
    #[inline(always)]
    pub(super) fn head_start(&self, binding: &Binding, wanted: Wanted) -> Option<&Planes> {
        let head_start = self.fresh_head_start()?;
        let tree = &binding.body.tree;
        let needed = match wanted {
            // With fewer places, the others are to be at rest.
            Wanted::Drawn { places } if places >= tree.drawn_places => tree.drawn_places,
            Wanted::Bone(bone) => tree.step(bone.index())?.chain_places as usize,
            _ => return None,
        };
        (needed <= head_start.places && head_start.nodes == Some(binding.pose)).then_some(&head_start.planes)
    }

    #[inline(always)]
    pub(super) fn prefetch_head_start(&self) {
        if let Some(head_start) = self.fresh_head_start() {
            head_start.planes.prefetch();
        }
    }
}
