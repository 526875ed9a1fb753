//! Animators side by side in memory, found by their instance's id.

use std::slice;

use rigwork_scene::internal::{Spot, prefetch_instance};
use rigwork_scene::{InstanceId, Scene};

use super::distant::HeldPose;
use super::head_start::Carrying;
use crate::animator::{Subject, Wanted};
use crate::playback::Mixer;
use crate::stages::Block;
use crate::{Animator, Rig};

#[derive(Debug, Clone)]
#[repr(C, align(64))] // Keeps the small fields beside the part of the animator that is read with them.
pub(super) struct Member {
    pub id: InstanceId,
    /// Whether the last frame kept its pose in its nodes.
    pub is_stored: bool,
    /// Whether only its stored pose can tell its bounds.
    pub is_measured: bool,
    /// Whether its nodes hold its pose, and nothing has had the chance to change the animator since.
    pub is_up_to_date: bool,
    /// Whether it follows another's skeleton, and whether one was ever asked to follow its own.
    pub follows: bool,
    pub has_led: bool,
    pub carrying: Carrying,
    /// Whether it was drawn in the last frame, as it was when its riders were moved.
    pub wants_head_start: bool,
    pub held: Option<Box<HeldPose>>,
    pub animator: Animator,
}

impl Member {
    /// Its memory, up to the first voice.
    #[inline(always)]
    fn spot(&self) -> Spot {
        Spot::new(self, size_of::<Self>() - Mixer::SPARE_BYTES)
    }

    /// For whatever may change the animator.
    #[inline]
    pub fn touched(&mut self) -> &mut Self {
        self.is_up_to_date = false;
        self.carrying = Carrying::Unknown;
        self
    }

    /// Its instance must be in `scene`, and it must be bound to that.
    #[inline(always)]
    pub fn subject<'a>(&'a self, scene: &'a Scene, wanted: Wanted) -> Subject<'a> {
        let instance = &scene[self.id];
        debug_assert!(self.animator.binding(instance.nodes()).is_some(), "a character is bound before it is posed");
        Subject::new(&self.animator, self.animator.last_binding(), instance.placement(), wanted)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    /// By instance index, the seat. Where there is no animator it is past the end.
    seats: Vec<u32>,
    /// Stands in for the animator of an instance that is known to be gone.
    unseated: Option<Member>,
}

const NOWHERE: u32 = u32::MAX;

/// How many members ahead a loop over them fetches memory.
pub(super) const LOOKAHEAD: usize = 16;

/// How many members ahead each link of the chain from a member to its state is fetched. The gaps give one link the time
/// to arrive before it is read for the next.
const MEMBER_AHEAD: usize = 2 * LOOKAHEAD;
const BOXES_AHEAD: usize = 10;
const LISTS_AHEAD: usize = 5;
/// The same, in a game's own loop, which spends less time on each member.
const WAY_TO_INPUTS_AHEAD: usize = 20;
const INPUTS_AHEAD: usize = 6;

/// Fetches what a loop over all `members`, and over their instances if it has a `scene`, needs after `seat`.
#[inline(always)]
pub(super) fn prefetch_ahead(members: &[Member], seat: usize, scene: Option<&Scene>) {
    // Leaving out the last few spares a test for each link.
    let Some(later) = members.get(seat..).and_then(<[_]>::first_chunk::<{ MEMBER_AHEAD + 1 }>) else { return };
    later[MEMBER_AHEAD].spot().fetch();
    scene.inspect(|scene| prefetch_instance(scene, later[LOOKAHEAD].id.index()));
    later[BOXES_AHEAD].animator.visit_boxes(Spot::fetch);
    later[LISTS_AHEAD].animator.visit_lists(false, Spot::fetch);
}

/// Has `block` fetch what the next three blocks need, a pointer at a time. `ahead` gives the seat of the member that is
/// so many lanes after the first of this one.
#[inline(always)]
pub(super) fn prefetch_blocks(
    block: &mut Block,
    width: usize,
    members: &[Member],
    scene: &Scene,
    ahead: impl Fn(usize) -> Option<usize>,
) {
    for lane in 0..width {
        let member = |blocks: usize| members.get(ahead(blocks * width + lane)?);
        let Some(next) = member(1) else { break };
        prefetch_instance(scene, next.id.index());
        next.animator.visit_lists(true, |spot| block.fetch_meanwhile(spot));
        member(2).inspect(|later| later.animator.visit_boxes(|spot| block.fetch_meanwhile(spot)));
        member(3).inspect(|later| later.spot().fetch());
    }
}

/// Members in the order of their seats, with the inputs of later ones on their way from memory.
struct Driven<'a>(slice::IterMut<'a, Member>);

impl<'a> Iterator for Driven<'a> {
    type Item = &'a mut Member;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(later) = self.0.as_slice().first_chunk::<{ MEMBER_AHEAD + 1 }>() {
            Spot::new(&later[MEMBER_AHEAD], 1).fetch_start();
            later[WAY_TO_INPUTS_AHEAD].animator.prefetch_way_to_inputs();
            later[INPUTS_AHEAD].animator.prefetch_inputs();
        }
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Driven<'_> {}

impl Members {
    /// For a game that goes over all of them, most often to aim goals or set parameters.
    #[inline]
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Member> {
        Driven(self.list.iter_mut())
    }

    /// Fetches an instance and its member.
    #[inline]
    pub fn prefetch_by_id(&self, id: InstanceId, scene: &Scene) {
        prefetch_instance(scene, id.index());
        self.seats
            .get(id.index())
            .and_then(|&seat| self.list.get(seat as usize))
            .inspect(|member| member.spot().fetch());
    }

    #[inline]
    pub fn seat(&self, id: InstanceId) -> Option<usize> {
        let seat = *self.seats.get(id.index())? as usize;
        (self.list.get(seat)?.id == id).then_some(seat)
    }

    #[inline]
    pub fn get(&self, id: InstanceId) -> Option<&Member> {
        self.seat(id).map(|seat| &self.list[seat])
    }

    #[inline]
    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut Member> {
        self.seat(id).map(|seat| self.list[seat].touched())
    }

    /// Gives an instance a fresh animator, in its old seat if it has one.
    pub fn insert(&mut self, id: InstanceId, rig: &Rig) -> &mut Member {
        if let Some(seat) = self.seat(id) {
            let member = self.list[seat].touched();
            member.animator.restart(rig);
            member.follows = false;
            member.has_led = false;
            return member;
        }
        self.seats.resize(self.seats.len().max(id.index() + 1), NOWHERE);
        let fresh = Member {
            id,
            is_stored: false,
            is_measured: false,
            is_up_to_date: false,
            follows: false,
            has_led: false,
            carrying: Carrying::Unknown,
            wants_head_start: false,
            held: None,
            animator: Animator::new(rig),
        };
        let mut seat = self.seats[id.index()] as usize;
        match self.list.get_mut(seat) {
            // The later generation of an index is the one that can still be in the scene.
            Some(successor) if successor.id > id => return self.unseated.insert(fresh),
            // Its instance was removed, and this one has taken the index.
            Some(stale) => *stale = fresh,
            None => {
                seat = self.list.len();
                self.seats[id.index()] = seat as u32;
                self.list.push(fresh);
            }
        }
        &mut self.list[seat]
    }

    /// The last member takes the freed seat.
    pub fn remove(&mut self, id: InstanceId) -> Option<Member> {
        let seat = self.seat(id)?;
        self.seats[self.list.last()?.id.index()] = seat as u32;
        self.seats[id.index()] = NOWHERE;
        Some(self.list.swap_remove(seat))
    }
}
