//! Where an animator's state lies, for a crowd that asks for it ahead of time.
//!
//! The state is up to two pointers away, and each must have arrived before what it leads to is asked for.

use std::mem::offset_of;

use rigwork_scene::internal::{Spot, prefetch};

use super::{Addons, Animator};
use crate::rig::Binding;

impl Animator {
    /// Calls `fetch` with the memory that lies one pointer away.
    #[inline(always)]
    pub(crate) fn visit_boxes(&self, mut fetch: impl FnMut(Spot)) {
        self.binding.as_deref().inspect(|&binding| fetch(Spot::new(binding, size_of::<Binding>())));
        self.addons.as_deref().inspect(|&addons| fetch(Spot::new(addons, offset_of!(Addons, inertia))));
    }

    /// Calls `fetch` with the memory that lies behind [that](Self::visit_boxes). Only a pose needs the goals.
    #[inline(always)]
    pub(crate) fn visit_lists(&self, with_goals: bool, mut fetch: impl FnMut(Spot)) {
        let Some(addons) = self.addons.as_deref() else { return };
        // As many as most characters have. A loop over each list would cost more than it saves.
        addons.spaces.first().inspect(|&space| fetch(Spot::new(space, size_of_val(space))));
        for index in 0..3 {
            addons.layers.get(index).inspect(|layer| fetch(layer.spot()));
        }
        if with_goals {
            addons.visit_goals(&mut fetch);
        }
        if addons.steady.is_none() {
            fetch(Spot::new(&addons.inertia, size_of::<Addons>() - offset_of!(Addons, inertia)));
            fetch(Spot::new(&*self.base.voices, size_of_val(&*self.base.voices)));
            addons.visit_graph(&mut fetch);
        }
    }

    /// Asks for the pointers to its [inputs](Self::prefetch_inputs).
    #[inline(always)]
    pub(crate) fn prefetch_way_to_inputs(&self) {
        if let Some(addons) = self.addons.as_deref() {
            // Setting a parameter drops `steady`, and `graph` shares a cache line with `goals`.
            prefetch(&addons.steady);
            prefetch(&addons.goals);
        }
    }

    /// Asks for what games set on every frame: goals, and a graph's parameters.
    #[inline(always)]
    pub(crate) fn prefetch_inputs(&self) {
        if let Some(addons) = self.addons.as_deref() {
            addons.visit_goals(Spot::fetch);
            addons.visit_graph(Spot::fetch);
        }
    }
}

impl Addons {
    /// Two feet and a head.
    #[inline(always)]
    fn visit_goals(&self, fetch: impl FnOnce(Spot)) {
        self.goals.first().inspect(|&first| fetch(Spot::new(first, 3 * size_of_val(first))));
    }

    #[inline(always)]
    fn visit_graph(&self, fetch: impl FnOnce(Spot)) {
        self.graph.as_deref().inspect(|&graph| fetch(Spot::new(graph, size_of_val(graph))));
    }
}
