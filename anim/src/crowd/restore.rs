//! Rolls a whole crowd back.

use super::Animators;
use super::members::Member;

impl Animators {
    /// Puts back the animators, attachments and followers of `saved`, each as by [`Animator::restore`](crate::Animator::restore).
    /// Animators that `saved` lacks are dropped. How the crowd is posed, as by its distant interval, stays as it is.
    ///
    /// It also takes a snapshot, as `saved.restore(&animators)`. While both have the same characters, neither way
    /// allocates. Placements belong to the scene, so roll those back too.
    pub fn restore(&mut self, saved: &Self) {
        let id = |member: &Member| member.id;
        if !self.members.list.iter().map(id).eq(saved.members.list.iter().map(id)) {
            // Those that are still here remember what they wrote to their instances.
            let mut before = std::mem::replace(&mut self.members, saved.members.clone());
            for member in &mut self.members.list {
                match before.remove(member.id) {
                    Some(own) => *member = own,
                    None => member.held = None,
                }
            }
        }

        // Both now have the same instances in the same seats.
        for (member, saved) in self.members.list.iter_mut().zip(&saved.members.list) {
            member.restore(saved);
        }
        self.attachments.restore(&saved.attachments);
        if self.leaders != saved.leaders {
            self.leaders.clone_from(&saved.leaders);
        }
    }
}

impl Member {
    fn restore(&mut self, saved: &Self) {
        // Only an animator of another rig is refused.
        if self.touched().animator.restore(&saved.animator).is_err() {
            self.animator.clone_from(&saved.animator);
        }
        // Either's nodes may hold a pose, as the scene is rolled back or not, and one more store puts that right.
        self.is_stored |= saved.is_stored;
        self.follows = saved.follows;
        self.has_led = saved.has_led;
    }
}
