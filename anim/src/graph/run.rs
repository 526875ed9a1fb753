//! Where one character is in a graph, and which transition it takes next. Playing the states is left to the animator.

use smallvec::SmallVec;

use super::plan::{Exit, LayerPlan};
use super::{Graph, Index, Interruption};
use crate::animator_error::Result;
use crate::reuse::clone_by_field;
use crate::{AnimatorError, EventKind, LoopMode};

/// What one layer of a graph is doing. Its indices are into that [`Layer`](super::Layer)'s lists.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// The state that it is in, which is never a machine.
    pub state: usize,
    /// How many cycles of that state have played.
    pub progress: f32,
    /// The transition that led there and how far it has faded, from 0 to 1, until that ends.
    pub transition: Option<(usize, f32)>,
    /// The state that it is [travelling](crate::Animator::travel) to.
    pub destination: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct GraphRun {
    pub graph: Graph,
    /// The [number](super::Value::number) of each parameter.
    pub values: SmallVec<[f64; 8]>,
    pub layers: SmallVec<[LayerRun; 2]>,
    /// How many updates it has had, as far as they are counted. The first one reports the states that it started in.
    pub updates: u8,
}

clone_by_field!(GraphRun { graph, values, layers, updates });

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LayerRun {
    /// In cycles, before and after the last update.
    pub progress: [f64; 2],
    /// How many ends the state's clip has reached.
    pub cycles: u32,
    pub leaf: Index,
    /// What led to the leaf, and the seconds left of its fade.
    pub transition: Option<Index>,
    pub fade_left: f32,
    pub request: Option<Request>,
    /// Whether the leaf was entered only to pass through it.
    pub is_on_its_way: bool,
    /// If the last update changed the state: the leaf before, and how many of its outermost machines it stayed in.
    pub left: Option<(Index, u8)>,
}

/// What the game asked of a layer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Request {
    Travel { destination: Index, next: Index },
    Jump { state: Index, fade: f32 },
}

/// A change of state that is due.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Move {
    pub to: Index,
    /// `None` for a jump.
    pub transition: Option<Index>,
    pub fade: f32,
}

impl GraphRun {
    /// Enough to tell the first update from all later ones.
    pub(super) const MOST_COUNTED_UPDATES: u8 = 2;

    pub fn new(graph: &Graph) -> Self {
        let at_entry = |plan: &LayerPlan| LayerRun { leaf: plan.states[0].leaf, ..LayerRun::default() };
        Self {
            graph: graph.clone(),
            values: graph.description().parameters.iter().map(|parameter| parameter.initial.number()).collect(),
            layers: graph.data.layers.iter().map(at_entry).collect(),
            updates: 0,
        }
    }

    #[inline]
    pub fn count_update(&mut self) {
        self.updates = (self.updates + 1).min(Self::MOST_COUNTED_UPDATES);
    }

    #[inline]
    pub fn float(&self, parameter: Index) -> f32 {
        self.values[usize::from(parameter)] as f32
    }

    pub fn status(&self, layer: usize) -> Option<Status> {
        let run = self.layers.get(layer)?;
        let faded = |index: Index| (index.into(), 1.0 - run.fade_left / self.graph.transition(layer, index).fade);
        Some(Status {
            state: run.leaf.into(),
            progress: run.progress[1] as f32,
            transition: run.transition.filter(|_| run.fade_left > 0.0).map(faded),
            destination: match run.request {
                Some(Request::Travel { destination, .. }) => Some(destination.into()),
                _ => None,
            },
        })
    }

    pub fn travel(&mut self, name: &str) -> Result<()> {
        let (layer, destination) = self.graph.state(name)?;
        let plan = &self.graph.data.layers[layer];
        let run = &mut self.layers[layer];
        if plan.holds(destination, run.leaf) {
            run.request = None;
        } else if !matches!(run.request, Some(Request::Travel { destination: known, .. }) if known == destination) {
            let next = plan.first_transition(run.leaf, destination).ok_or_else(|| {
                let here = &self.graph.description().layers[layer].states[usize::from(run.leaf)].name;
                AnimatorError::invalid(format_args!("no transitions lead from state {here:?} to {name:?}"))
            })?;
            run.request = Some(Request::Travel { destination, next });
        }
        Ok(())
    }

    /// The change that a layer is to make now, if any.
    #[inline]
    pub fn due(&self, layer: usize) -> Option<Move> {
        let plan = &self.graph.data.layers[layer];
        let run = &self.layers[layer];

        // A jump is made at once. A travel has a transition planned.
        let planned = match run.request {
            Some(Request::Jump { state, fade }) => return Some(Move { to: state, transition: None, fade }),
            Some(Request::Travel { next, .. }) => plan.exits(run.leaf).flatten().find(|exit| exit.transition == next),
            None => None,
        };

        // Each list has its best first, so take the first open exit of each and the best of those. Only a higher
        // priority than that of the planned transition takes a layer off its way.
        let mut best: Option<&Exit> = None;
        for exits in plan.exits(run.leaf) {
            for exit in exits {
                if exit.tests.iter().all(|test| test.holds(&self.values))
                    && !exit.travel_only
                    && planned.is_none_or(|planned| exit.priority > planned.priority)
                    && self.is_open(layer, exit, !exit.tests.is_empty())
                {
                    best = best.filter(|best| best.rank() < exit.rank()).or(Some(exit));
                    break;
                }
            }
        }
        let exit =
            best.or_else(|| planned.filter(|exit| self.is_open(layer, exit, true) && !run.is_between_steps()))?;
        let fade = self.graph.transition(layer, exit.transition).fade;
        Some(Move { to: exit.to, transition: Some(exit.transition), fade })
    }

    /// Whether all but its conditions let a transition start. If it `waits_for_a_passing`, a loop is left only at its exit time.
    fn is_open(&self, layer: usize, exit: &Exit, waits_for_a_passing: bool) -> bool {
        let plan = &self.graph.data.layers[layer];
        let run = &self.layers[layer];

        // The exit time has come, or in a loop has been passed in the last update.
        let [before, now] = run.progress;
        let is_time = exit.exit_time.map(f64::from).is_none_or(|time| {
            match waits_for_a_passing && time <= 1.0 && plan.state(run.leaf).mode != LoopMode::Once {
                true => (now - time).floor() > (before - time).floor(),
                false => now >= time,
            }
        });

        // The transition that is still fading allows it.
        let may_interrupt = run.transition.filter(|_| run.fade_left > 0.0).is_none_or(|fading| {
            let fading = self.graph.transition(layer, fading);
            match fading.interruption {
                Interruption::Always => true,
                Interruption::ByPriority => exit.priority > fading.priority,
                Interruption::Never => false,
            }
        });

        // One from a machine or from any state does not lead to where the layer is already.
        let is_meant_to_restart = exit.from == Some(run.leaf) || exit.from == Some(exit.to);
        is_time && may_interrupt && (is_meant_to_restart || !plan.holds(exit.to, run.leaf))
    }

    /// Puts a layer in its new state, with this share of that played already.
    pub fn arrive(&mut self, layer: usize, Move { to, transition, fade }: Move, progress: f32) {
        let plan = &self.graph.data.layers[layer];
        let run = &mut self.layers[layer];
        let leaf = plan.state(to).leaf;

        // A travel goes on if this was its transition, and has not arrived.
        let request = match run.request {
            Some(Request::Travel { destination, next })
                if transition == Some(next) && !plan.holds(destination, leaf) =>
            {
                plan.first_transition(leaf, destination).map(|next| Request::Travel { destination, next })
            }
            _ => None,
        };
        // The state that was named is entered even if the layer was in it.
        let kept = plan.lineage(to).skip(1).filter(|&machine| plan.holds(machine, run.leaf)).count();
        *run = LayerRun {
            progress: [progress.into(); 2],
            cycles: 0,
            leaf,
            transition,
            fade_left: fade,
            is_on_its_way: request.is_some(),
            request,
            left: Some((run.leaf, kept as u8)),
        };
    }

    /// Turns off the triggers of the transitions that were just taken. Until then every layer sees them.
    pub fn use_up_triggers(&mut self) {
        for (plan, run) in self.graph.data.layers.iter().zip(&self.layers) {
            let Some((before, _)) = run.left else { continue };
            let taken = plan.exits(before).flatten().filter(|exit| Some(exit.transition) == run.transition);
            for test in taken.flat_map(|exit| &exit.tests).filter(|test| test.is_of_trigger) {
                self.values[usize::from(test.parameter)] = 0.0;
            }
        }
    }

    /// What the last update did to a layer, each with the leaf that it was done from or to.
    pub fn events(&self, layer: usize) -> impl Iterator<Item = (EventKind<'_>, Index)> {
        let plan = &self.graph.data.layers[layer];
        let run = &self.layers[layer];
        let name = move |state: Index| &*self.graph.description().layers[layer].states[usize::from(state)].name;

        // The machines around a leaf from the outside in, without the `kept` outermost, and then the leaf.
        let entered = move |leaf: Index, kept: u8| {
            let steps_up = (0..=plan.state(leaf).depth.saturating_sub(kept)).rev();
            let inward = steps_up.filter_map(move |steps| plan.lineage(leaf).nth(steps.into()));
            inward.map(move |state| (EventKind::Enter(name(state)), leaf))
        };
        let at_start = (self.updates == 1).then(|| entered(plan.states[0].leaf, 0));
        let changed = run.left.map(|(before, kept)| {
            let outward = plan.lineage(before).filter(move |&state| plan.state(state).depth >= kept);
            outward.map(move |state| (EventKind::Leave(name(state)), before)).chain(entered(run.leaf, kept))
        });
        at_start.into_iter().flatten().chain(changed.into_iter().flatten())
    }
}

impl LayerRun {
    /// Each step of a travel fades in fully before the next is taken, or the states on the way would not show.
    fn is_between_steps(&self) -> bool {
        self.is_on_its_way && self.fade_left > 0.0
    }
}
