//! Animators side by side in memory, found by their instance's id.

use rigwork_scene::internal::{prefetch_at, prefetch_instance};
use rigwork_scene::{InstanceId, Scene};

use super::distant::HeldPose;
use crate::animator::{Subject, Wanted};
use crate::{Animator, Rig};

#[derive(Debug, Clone)]
#[repr(C)] // Keeps the small fields beside the part of the animator that is read with them.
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
    pub held: Option<Box<HeldPose>>,
    pub animator: Animator,
}

impl Member {
    /// For whatever may change the animator.
    #[inline]
    pub fn touched(&mut self) -> &mut Self {
        self.is_up_to_date = false;
        self
    }

    /// Its instance must be in `scene`, and it must be bound to that.
    #[inline]
    pub fn subject<'a>(&'a self, scene: &'a Scene, wanted: Wanted) -> Subject<'a> {
        let instance = &scene[self.id];
        let binding = self.animator.binding(instance.nodes()).expect("a character is bound before it is posed");
        Subject { animator: &self.animator, binding, placement: instance.placement(), wanted }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    /// By instance index, the place in `list`. Where there is no animator it is past the end.
    places: Vec<u32>,
    /// Stands in for the animator of an instance that is known to be gone.
    unplaced: Option<Member>,
}

const NOWHERE: u32 = u32::MAX;

/// How many members ahead a loop over them fetches memory.
pub(super) const LOOKAHEAD: usize = 16;

/// Fetches the state of the animators that a loop comes to next, a pointer at a time. `ahead` gives the place of the member
/// that is so many turns away.
#[inline(always)]
pub(super) fn prefetch_animators(members: &[Member], ahead: impl Fn(usize) -> Option<usize>) {
    if let Some(place) = ahead(10) {
        prefetch_at(members, place);
    }
    for (turns, depth) in [(6, 1), (3, 2)] {
        if let Some(member) = ahead(turns).and_then(|place| members.get(place)) {
            member.animator.prefetch(depth);
        }
    }
}

impl Members {
    /// Fetches the instance of the member at `place`, and a later member for a later call.
    #[inline]
    pub fn prefetch(&self, place: usize, scene: &Scene) {
        prefetch_at(&self.list, place + LOOKAHEAD);
        self.list.get(place).inspect(|member| prefetch_instance(scene, member.id.index()));
    }

    /// Fetches an instance and its member.
    #[inline]
    pub fn prefetch_by_id(&self, id: InstanceId, scene: &Scene) {
        prefetch_instance(scene, id.index());
        self.places.get(id.index()).inspect(|&&place| prefetch_at(&self.list, place as usize));
    }

    #[inline]
    pub fn place(&self, id: InstanceId) -> Option<usize> {
        let place = *self.places.get(id.index())? as usize;
        (self.list.get(place)?.id == id).then_some(place)
    }

    #[inline]
    pub fn get(&self, id: InstanceId) -> Option<&Member> {
        self.place(id).map(|place| &self.list[place])
    }

    #[inline]
    pub fn get_mut(&mut self, id: InstanceId) -> Option<&mut Member> {
        self.place(id).map(|place| self.list[place].touched())
    }

    pub fn insert(&mut self, id: InstanceId, rig: &Rig) -> &mut Member {
        if let Some(place) = self.place(id) {
            let member = self.list[place].touched();
            member.animator.restart(rig);
            (member.follows, member.has_led) = (false, false);
            return member;
        }
        self.places.resize(self.places.len().max(id.index() + 1), NOWHERE);
        let fresh = Member {
            id,
            is_stored: false,
            is_measured: false,
            is_up_to_date: false,
            follows: false,
            has_led: false,
            held: None,
            animator: Animator::new(rig),
        };
        let mut place = self.places[id.index()] as usize;
        match self.list.get_mut(place) {
            // The later generation of an index is the one that can still be in the scene.
            Some(successor) if successor.id > id => return self.unplaced.insert(fresh),
            // Its instance was removed, and this one has taken the index.
            Some(stale) => *stale = fresh,
            None => {
                place = self.list.len();
                self.places[id.index()] = place as u32;
                self.list.push(fresh);
            }
        }
        &mut self.list[place]
    }

    /// The last member takes the freed place.
    pub fn remove(&mut self, id: InstanceId) -> Option<Member> {
        let place = self.place(id)?;
        self.places[self.list.last()?.id.index()] = place as u32;
        self.places[id.index()] = NOWHERE;
        Some(self.list.swap_remove(place))
    }
}
