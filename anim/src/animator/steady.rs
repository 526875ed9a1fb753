//! What a character remembers from frame to frame while only its clocks, its blend positions and its targets change.
//!
//! That is most frames of most characters. They then need not go over all their features to find their bounds, or the
//! stages that they can skip. Any other change drops it, since it borrows the [addons](super::addons) mutably. So does
//! reaching the base layer through `mixer_with_library` or `mixers_mut`.

use super::layers::Layer;
use super::{Addons, Animator};
use crate::rig::Margin;

#[derive(Debug, Clone, Copy)]
pub(super) struct Steady {
    /// Without that of any edits to its nodes.
    pub margin: Margin,
    /// How many of the rig's places its goals reach. `None` if any of them has no weight.
    pub goal_places: Option<u32>,
    /// Whether it has any stage but its clips and its goals.
    pub has_further_stages: bool,
}

impl Addons {
    /// Whether time changes nothing in them but the clocks of clips and the positions in blend spaces.
    fn are_settled(&self) -> bool {
        self.graph.is_none()
            && self.feet.is_none()
            && self.swing.is_none()
            && self.fading_inertia().is_none()
            && self.written.weight.is_settled()
            && self.layers.iter().all(Layer::is_settled)
    }
}

impl Animator {
    #[inline(always)]
    pub(super) fn steady(&self) -> Option<&Steady> {
        self.addons.as_ref()?.steady.as_ref()
    }

    /// Notes that it is steady, if it is.
    pub(super) fn note_if_steady(&mut self) {
        if !self.base.is_settled() || !self.addons.as_deref().is_some_and(Addons::are_settled) {
            return;
        }
        let tree = &self.rig.skeleton().data.tree;
        let goal_places = self.goals().iter().try_fold(0, |places, goal| {
            let step = tree.step(goal.joint()).filter(|_| goal.counts())?;
            Some(step.chain_places.max(places))
        });
        let steady = Steady {
            margin: self.measure_own_margin(),
            goal_places,
            has_further_stages: self.has_adjustments() || self.has_stages_after_goals(),
        };
        if let Some(addons) = self.addons.quietly() {
            addons.steady = Some(steady);
        }
    }
}
