//! A graph in the form that is run: every name is an index, and each state lists its ways out.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::{Description, ParameterSelector, Transition};
use crate::animator_error::Result;
use crate::playback::{Settings, SpaceLayout};
use crate::{AnimatorError, JointMask, LoopMode, Rig};

/// Of a parameter, or of a state or a transition in its layer.
pub(crate) type Index = u16;

/// A [`Description`] that has been checked against a [`Rig`], for [`Animator::set_graph`](crate::Animator::set_graph).
///
/// It is read-only, and clones share it. Two graphs are equal when one is a clone of the other.
#[derive(Clone)]
pub struct Graph {
    pub(crate) data: Arc<Plan>,
}

pub(crate) struct Plan {
    pub layers: Box<[LayerPlan]>,
    pub description: Description,
    pub rig: Rig,
    /// The markers, and the names of the blend spaces.
    pub settings: Option<Arc<Settings>>,
    pub spaces: Vec<Arc<SpaceLayout>>,
    /// The layer and the index of each state.
    pub(super) states_by_name: HashMap<String, (usize, Index)>,
}

pub(crate) struct LayerPlan {
    pub states: Box<[StatePlan]>,
    /// The transitions from any state, best first.
    pub(super) exits_of_any: Vec<Exit>,
    pub mask: Option<JointMask>,
    pub weight_parameter: Option<Index>,
}

pub(crate) struct StatePlan {
    pub parent: Option<Index>,
    /// The number of machines around it.
    pub depth: u8,
    /// The state that a layer is in after entering it: itself, unless it is a machine.
    pub leaf: Index,
    pub source: Source,
    pub mode: LoopMode,
    pub speed: f32,
    pub speed_parameter: Option<Index>,
    /// Best first.
    pub(super) exits: Vec<Exit>,
}

/// What a state plays.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Source {
    Nothing,
    Clip(usize),
    Space { index: usize, axes: [Option<Index>; 2], glide: f32 },
}

impl Source {
    /// Its index among the clips of an animator of `rig`.
    #[inline]
    pub fn clip(self, rig: &Rig) -> Option<usize> {
        match self {
            Self::Nothing => None,
            Self::Clip(clip) => Some(clip),
            Self::Space { index, .. } => Some(rig.clip_count() + index),
        }
    }
}

/// What it takes to choose a transition.
pub(super) struct Exit {
    pub transition: Index,
    pub from: Option<Index>,
    pub to: Index,
    pub priority: i32,
    pub exit_time: Option<f32>,
    pub travel_only: bool,
    pub tests: Box<[Test]>,
}

impl Exit {
    /// Less is better.
    #[inline]
    pub fn rank(&self) -> (std::cmp::Reverse<i32>, Index) {
        (std::cmp::Reverse(self.priority), self.transition)
    }
}

pub(super) struct Test {
    pub parameter: Index,
    pub is_of_trigger: bool,
    /// For a parameter that is below, at and above `value`.
    pub outcomes: [bool; 3],
    pub value: f64,
}

impl Test {
    #[inline]
    pub fn holds(&self, values: &[f64]) -> bool {
        let number = values[usize::from(self.parameter)];
        self.outcomes[usize::from(number >= self.value) + usize::from(number > self.value)]
    }
}

impl LayerPlan {
    #[inline]
    pub fn state(&self, index: Index) -> &StatePlan {
        &self.states[usize::from(index)]
    }

    /// A state, then the machine around it, and so on.
    #[inline]
    pub fn lineage(&self, state: Index) -> impl Iterator<Item = Index> + Clone {
        std::iter::successors(Some(state), |&inner| self.state(inner).parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn holds(&self, outer: Index, inner: Index) -> bool {
        self.lineage(inner).any(|state| state == outer)
    }

    /// The lists of the ways out of a leaf: its own, its machines', and those of any state.
    #[inline]
    pub(super) fn exits(&self, leaf: Index) -> impl Iterator<Item = &[Exit]> {
        self.lineage(leaf).map(|state| &*self.state(state).exits).chain([&*self.exits_of_any])
    }
}

impl Graph {
    /// What it was made from. The indices of a [`Status`](super::Status) are those of its lists.
    pub fn description(&self) -> &Description {
        &self.data.description
    }

    /// The rig that it was checked against.
    pub fn rig(&self) -> &Rig {
        &self.data.rig
    }

    /// The index of a parameter, which saves looking up its name again.
    ///
    /// # Errors
    /// There is no such parameter.
    #[inline]
    pub fn parameter<'k>(&self, parameter: impl Into<ParameterSelector<'k>>) -> Result<usize> {
        let selector = parameter.into();
        let parameters = &self.description().parameters;
        let names = || parameters.iter().map(|parameter| parameter.name.as_str());
        selector
            .index(|index| index < parameters.len(), |name| names().position(|other| other == name))
            .ok_or_else(|| AnimatorError::not_found("parameter", selector, names().enumerate()))
    }

    /// The layer and the index of a state.
    pub(crate) fn state(&self, name: &str) -> Result<(usize, Index)> {
        self.data.states_by_name.get(name).copied().ok_or_else(|| {
            let states = self.description().layers.iter().flat_map(|layer| &layer.states);
            AnimatorError::not_found("state", format_args!("{name:?}"), states.map(|state| &*state.name).enumerate())
        })
    }

    #[inline]
    pub(crate) fn transition(&self, layer: usize, index: Index) -> &Transition {
        &self.description().layers[layer].transitions[usize::from(index)]
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl Eq for Graph {}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("layers", &self.data.layers.len())
            .field("states", &self.data.states_by_name.len())
            .finish_non_exhaustive()
    }
}
