//! Instances that take another's placement and pose: armour on a body, hair on a head.

use std::collections::BTreeMap;

use rigwork_scene::{InstanceId, Scene};

use super::room::KnownBounds;
use super::{Animators, of_instance};
use crate::animator_error::Result;
use crate::{AnimatorError, AnimatorErrorKind};

/// Each follower's leader.
pub(super) type Leaders = BTreeMap<InstanceId, InstanceId>;

impl Animators {
    /// Has each [`advance`](Self::advance) give `follower` the placement of `leader`, and [its pose](crate::Animator::follow).
    /// Both need an animator. The leader is then posed whether it is seen or not.
    ///
    /// It ends when either loses its animator or is given a new one.
    ///
    /// # Errors
    /// One has no animator, no bone has a namesake, or the leader follows or the follower leads.
    pub fn follow_skeleton(&mut self, follower: InstanceId, leader: InstanceId) -> Result<()> {
        let unknown = |who| AnimatorError::new(AnimatorErrorKind::NotFound, format_args!("the {who} has no animator"));
        let leading = self.members.get(leader).ok_or_else(|| unknown("leader"))?;
        let following = self.members.get(follower).ok_or_else(|| unknown("follower"))?;
        let leads = following.has_led && self.leaders.values().any(|&other| other == follower);
        if follower == leader || leading.follows || leads {
            return Err(AnimatorError::invalid("an instance cannot both follow a skeleton and be followed"));
        }
        let rig = leading.animator.rig().clone();
        if let Some(member) = self.members.get_mut(follower) {
            member.animator.link_to(&rig)?;
            member.follows = true;
        }
        if let Some(member) = self.members.get_mut(leader) {
            member.has_led = true;
        }
        self.leaders.insert(follower, leader);
        Ok(())
    }

    /// Ends [`follow_skeleton`](Self::follow_skeleton). Returns whether `follower` had a leader.
    pub fn stop_following(&mut self, follower: InstanceId) -> bool {
        if let Some(member) = self.members.get_mut(follower).filter(|member| member.follows) {
            member.follows = false;
            member.animator.stop_following();
        }
        self.leaders.remove(&follower).is_some()
    }

    /// Settles the followers, which the first pass leaves out. Gives the first error.
    pub(super) fn settle_followers(&mut self, scene: &mut Scene, known: &mut KnownBounds) -> Result<()> {
        let mut outcome = Ok(());

        // A pair is dropped once either has lost the animator that it was made with.
        let mut leaders = std::mem::take(&mut self.leaders);
        leaders.retain(|&follower, &mut leader| {
            let Some(seat) = self.members.seat(follower).filter(|&seat| self.members.list[seat].follows) else {
                return false;
            };
            let leading = self.members.seat(leader).filter(|&seat| self.members.list[seat].has_led);
            let mut copied = Ok(());
            match leading.and_then(|leading| self.members.list.get_disjoint_mut([seat, leading]).ok()) {
                Some([member, leading]) => {
                    let placement = *scene[leader].placement();
                    copied = member.touched().animator.follow(&leading.animator, &scene[leader]);
                    scene[follower].set_placement(placement);
                }
                None => _ = self.stop_following(follower),
            }
            let settled = copied.and(self.settle_member(seat, scene, known));
            if outcome.is_ok() {
                outcome = settled.map_err(|error| of_instance(follower, &error));
            }
            leading.is_some()
        });
        self.leaders = leaders;
        self.to_store.flush(&mut self.members, scene);
        outcome
    }
}
