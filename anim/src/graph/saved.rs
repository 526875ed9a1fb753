//! A character's place in a graph, in a saved animator. The graph itself is only recognised.

use super::plan::LayerPlan;
use super::run::LayerRun;
use super::{Graph, GraphRun, Index, Request};
use crate::animator_error::Result;
use crate::saved::{Input, Saved, check, fingerprint, put_list, put_text, saved_struct};
use crate::{AnimatorError, AnimatorErrorKind};

saved_struct!(LayerRun { progress, cycles, leaf, transition, fade_left, request, is_on_its_way, left });

impl Saved for Request {
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Travel { destination, next } => (false, (destination, next)).put(out),
            Self::Jump { state, fade } => (true, (state, fade)).put(out),
        }
    }

    fn take(input: &mut Input) -> Result<Self> {
        Ok(match input.take()? {
            false => Self::Travel { destination: input.take()?, next: input.take()? },
            true => Self::Jump { state: input.take()?, fade: input.take()? },
        })
    }
}

impl Graph {
    /// Of its parameters, states and ways between them. Times and conditions can be tuned without losing a save.
    fn fingerprint(&self) -> u64 {
        fingerprint(|out| {
            put_list(out, &self.description().parameters, |parameter, out| {
                put_text(out, &parameter.name);
                put_text(out, parameter.initial.type_name());
            });
            put_list(out, &self.description().layers, |layer, out| {
                put_list(out, &layer.states, |state, out| {
                    put_text(out, &state.name);
                    put_text(out, state.parent.as_deref().unwrap_or_default());
                });
                put_list(out, &layer.transitions, |transition, out| {
                    put_text(out, transition.from.as_deref().unwrap_or_default());
                    put_text(out, &transition.to);
                });
            });
            self.data.spaces.len().put(out);
        })
    }
}

impl GraphRun {
    pub fn put(&self, out: &mut Vec<u8>) {
        self.graph.fingerprint().put(out);
        self.updates.put(out);
        for value in &self.values {
            value.put(out);
        }
        for layer in &self.layers {
            layer.put(out);
        }
    }

    /// `graph` is that of the animator which is being loaded into.
    pub fn take(input: &mut Input, graph: Option<&Graph>) -> Result<Self> {
        let saved: u64 = input.take()?;
        let graph = graph.filter(|graph| graph.fingerprint() == saved).ok_or_else(|| {
            AnimatorError::new(AnimatorErrorKind::OtherRig, "it ran a graph that this animator has not been given")
        })?;
        let mut run = Self { updates: input.take()?, ..Self::new(graph) };
        check(run.updates <= Self::MOST_COUNTED_UPDATES, "a count of updates")?;
        for (value, parameter) in run.values.iter_mut().zip(&graph.description().parameters) {
            *value = input.take()?;
            check(parameter.initial.with_number(*value).number() == *value, "a parameter")?;
        }
        for ((layer, plan), described) in run.layers.iter_mut().zip(&graph.data.layers).zip(&graph.description().layers)
        {
            *layer = input.take()?;
            check(layer.fits(plan, described.transitions.len()), "a state or a transition")?;
        }
        Ok(run)
    }
}

impl LayerRun {
    fn fits(&self, plan: &LayerPlan, transition_count: usize) -> bool {
        let is_state = |state: Index| usize::from(state) < plan.states.len();
        let is_leaf = |state: Index| is_state(state) && plan.state(state).leaf == state;
        let is_transition = |transition: Index| usize::from(transition) < transition_count;
        is_leaf(self.leaf)
            && self.fade_left >= 0.0
            && self.transition.is_none_or(is_transition)
            && self.left.is_none_or(|(before, _)| is_leaf(before))
            && self.request.is_none_or(|request| match request {
                Request::Travel { destination, next } => is_state(destination) && is_transition(next),
                Request::Jump { state, fade } => is_state(state) && fade >= 0.0,
            })
    }
}
