//! Shares the start of a frame.
//!
//! Only one thread can change the scene, but most characters have nothing to tell it. So the threads run the clocks of
//! a share each, and list the few members that need more. Those are then finished in the order of their seats.

use rayon::prelude::*;
use rigwork_scene::{InstanceId, Mat3x4, Scene};

use crate::Animators;
use crate::animator_error::Result;
use crate::crowd::advance::Pass;
use crate::crowd::members::{LOOKAHEAD, Member, prefetch_ahead};
use crate::crowd::of_instance;
use crate::crowd::room::KnownBounds;

/// Advancing this many characters takes several times longer than waking another thread.
const SHARE: usize = 2048;

/// What one share has left for the thread that can change the scene. It is kept for its memory.
#[derive(Debug, Clone, Default)]
pub(in crate::crowd) struct Leftovers {
    /// The seats of the members whose instances are gone.
    vacant: Vec<usize>,
    /// Where root motion has taken instances.
    moved: Vec<(InstanceId, Mat3x4)>,
    unsettled: Vec<InstanceId>,
}

impl Animators {
    pub(in crate::crowd) fn is_worth_sharing(&self) -> bool {
        self.members.list.len() >= 2 * SHARE && self.may_use_threads()
    }

    /// As [`visit_members`](Self::visit_members).
    pub(in crate::crowd) fn visit_on_all_cores(
        &mut self,
        pass: Pass,
        scene: &mut Scene,
        known: &mut KnownBounds,
    ) -> Result<()> {
        let mut shares = std::mem::take(&mut self.leftovers);
        shares.resize_with(self.members.list.len().div_ceil(SHARE), Leftovers::default);
        let stores_steered = !self.stores_only_if_needed;
        self.members.list.par_chunks_mut(SHARE).zip(&mut shares).enumerate().for_each(|(index, (members, left))| {
            left.visit(members, index * SHARE, pass, scene, stores_steered);
        });

        // The member that takes a vacant seat may be gone as well. This leaves all in the seats that one thread would.
        for &seat in shares.iter().flat_map(|left| &left.vacant) {
            while let Some(gone) = self.members.list.get(seat).filter(|member| scene.get(member.id).is_none()) {
                self.members.remove(gone.id);
            }
        }
        for &(id, placement) in shares.iter().flat_map(|left| &left.moved) {
            scene[id].set_placement(placement);
        }

        let mut failure = None;
        for left in &shares {
            for (turn, &id) in left.unsettled.iter().enumerate() {
                left.unsettled.get(turn + LOOKAHEAD).inspect(|&&later| self.members.prefetch_by_id(later, scene));
                let seat = self.members.seat(id).expect("only members without an instance were removed");
                if let Err(error) = self.settle_member(seat, scene, known) {
                    failure.get_or_insert_with(|| of_instance(id, &error));
                }
            }
        }
        self.leftovers = shares;
        failure.map_or(Ok(()), Err)
    }
}

impl Leftovers {
    fn visit(&mut self, members: &mut [Member], first_seat: usize, pass: Pass, scene: &Scene, stores_steered: bool) {
        self.vacant.clear();
        self.moved.clear();
        self.unsettled.clear();
        let mut known = KnownBounds::default();
        for index in 0..members.len() {
            prefetch_ahead(members, index, Some(scene));
            let member = &mut members[index];
            let Some(instance) = scene.get(member.id) else {
                self.vacant.push(first_seat + index);
                continue;
            };
            member.run_clocks(pass, instance);
            if let Some(placement) = member.moved_placement(pass, instance) {
                self.moved.push((member.id, placement));
            }
            if member.must_settle(pass, instance, &mut known, stores_steered) {
                self.unsettled.push(member.id);
            }
        }
    }
}
