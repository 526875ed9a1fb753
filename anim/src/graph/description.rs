//! A graph as plain data, with everything named. Nothing is checked until it meets a rig.

use glam::Vec2;

use super::{Parameter, Transition};
use crate::{LayerBlend, LoopMode};

/// What a [`Graph`](super::Graph) is made from.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Description {
    /// What a game can set.
    pub parameters: Vec<Parameter>,
    /// From the base upward. Each is in one state at a time.
    pub layers: Vec<Layer>,
    /// For the clips of the rig.
    pub markers: Vec<ClipMarker>,
}

impl Description {
    /// A graph without markers.
    pub fn new(parameters: impl IntoIterator<Item = Parameter>, layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { parameters: Vec::from_iter(parameters), layers: Vec::from_iter(layers), markers: Vec::new() }
    }

    /// With more markers.
    #[must_use]
    pub fn with_markers(mut self, markers: impl IntoIterator<Item = ClipMarker>) -> Self {
        self.markers.extend(markers);
        self
    }
}

/// A [marker](crate::Animator::add_marker) that a graph gives to a clip.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClipMarker {
    /// The clip's name.
    pub clip: String,
    /// In seconds.
    pub time: f32,
    /// What its events are called.
    pub name: String,
    /// Whether it is a [sync marker](crate::Animator::set_sync_markers).
    pub is_sync: bool,
}

impl ClipMarker {
    /// One that only fires events.
    pub fn new(clip: impl Into<String>, time: f32, name: impl Into<String>) -> Self {
        Self { clip: clip.into(), time, name: name.into(), is_sync: false }
    }

    /// One that also keeps clips in step.
    pub fn sync(clip: impl Into<String>, time: f32, name: impl Into<String>) -> Self {
        Self { is_sync: true, ..Self::new(clip, time, name) }
    }
}

/// One state machine, and the [layer](crate::Animator::add_layer) that it plays on. The base layer has no blend, mask or
/// weight of its own.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// For people.
    pub name: String,
    /// How it meets the pose below.
    pub blend: LayerBlend,
    /// Bones, each with a weight for it and its descendants. A later one wins. Empty reaches every bone.
    pub mask: Vec<(String, f32)>,
    /// From 0 to 1.
    pub weight: f32,
    /// A float that the weight is multiplied by, after it is clamped to 0 to 1.
    pub weight_parameter: Option<String>,
    /// It starts in the first. A machine comes before the states inside it.
    pub states: Vec<State>,
    /// Between any of its states, in or out of machines.
    pub transitions: Vec<Transition>,
}

impl Layer {
    /// A layer that overrides every bone, and has no state yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            blend: LayerBlend::Override,
            mask: Vec::new(),
            weight: 1.0,
            weight_parameter: None,
            states: Vec::new(),
            transitions: Vec::new(),
        }
    }

    /// With another way to meet the pose below.
    #[must_use]
    pub fn with_blend(self, blend: LayerBlend) -> Self {
        Self { blend, ..self }
    }

    /// With a bone and its descendants in its mask.
    #[must_use]
    pub fn with_branch(mut self, bone: impl Into<String>, weight: f32) -> Self {
        self.mask.push((bone.into(), weight));
        self
    }

    /// With a [`weight_parameter`](Self::weight_parameter).
    #[must_use]
    pub fn with_weight_parameter(self, parameter: impl Into<String>) -> Self {
        Self { weight_parameter: Some(parameter.into()), ..self }
    }

    /// With more states.
    #[must_use]
    pub fn with_states(mut self, states: impl IntoIterator<Item = State>) -> Self {
        self.states.extend(states);
        self
    }

    /// With more transitions.
    #[must_use]
    pub fn with_transitions(mut self, transitions: impl IntoIterator<Item = Transition>) -> Self {
        self.transitions.extend(transitions);
        self
    }
}

/// What a [`State`] plays.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Motion {
    /// Nothing, so that the layers below or the rest pose show.
    Nothing,
    /// The clip with this name.
    Clip(String),
    /// A [blend space](crate::BlendSpace), which the animator knows by the state's name.
    #[non_exhaustive]
    BlendSpace {
        /// The one or two floats that give the position.
        parameters: Vec<String>,
        /// Each clip's name and position.
        clips: Vec<(String, Vec2)>,
        /// The seconds that the position takes to follow its parameters.
        glide: f32,
    },
    /// The states that are [inside](State::inside) it.
    #[non_exhaustive]
    Machine {
        /// The one that it starts in.
        entry: String,
    },
}

/// Something that a layer can be doing.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Unique in the whole graph.
    pub name: String,
    /// The machine that it is inside.
    pub parent: Option<String>,
    /// What it plays.
    pub motion: Motion,
    /// What its clip does at its ends.
    pub loop_mode: LoopMode,
    /// The factor on its clip's speed.
    pub speed: f32,
    /// A float that the speed is multiplied by.
    pub speed_parameter: Option<String>,
}

impl State {
    fn new(name: impl Into<String>, motion: Motion) -> Self {
        Self { name: name.into(), parent: None, motion, loop_mode: LoopMode::Loop, speed: 1.0, speed_parameter: None }
    }

    /// A state that plays nothing.
    pub fn empty(name: impl Into<String>) -> Self {
        Self::new(name, Motion::Nothing)
    }

    /// A state that loops a clip.
    pub fn clip(name: impl Into<String>, clip: impl Into<String>) -> Self {
        Self::new(name, Motion::Clip(clip.into()))
    }

    /// A state that blends clips along one parameter, which it follows over `glide` seconds.
    pub fn line<'a>(
        name: impl Into<String>,
        parameter: &str,
        clips: impl IntoIterator<Item = (&'a str, f32)>,
        glide: f32,
    ) -> Self {
        let clips = clips.into_iter().map(|(clip, x)| (clip.to_owned(), Vec2::new(x, 0.0))).collect();
        Self::new(name, Motion::BlendSpace { parameters: vec![parameter.to_owned()], clips, glide })
    }

    /// As [`line`](Self::line), along two parameters.
    pub fn plane<'a>(
        name: impl Into<String>,
        parameters: [&str; 2],
        clips: impl IntoIterator<Item = (&'a str, Vec2)>,
        glide: f32,
    ) -> Self {
        let clips = clips.into_iter().map(|(clip, position)| (clip.to_owned(), position)).collect();
        Self::new(name, Motion::BlendSpace { parameters: parameters.map(str::to_owned).into(), clips, glide })
    }

    /// A state that holds others, and starts in `entry`.
    pub fn machine(name: impl Into<String>, entry: impl Into<String>) -> Self {
        Self::new(name, Motion::Machine { entry: entry.into() })
    }

    /// Inside a machine.
    #[must_use]
    pub fn inside(self, machine: impl Into<String>) -> Self {
        Self { parent: Some(machine.into()), ..self }
    }

    /// With another loop mode.
    #[must_use]
    pub fn with_loop_mode(self, loop_mode: LoopMode) -> Self {
        Self { loop_mode, ..self }
    }

    /// With another speed.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// With a [`speed_parameter`](Self::speed_parameter).
    #[must_use]
    pub fn with_speed_parameter(self, parameter: impl Into<String>) -> Self {
        Self { speed_parameter: Some(parameter.into()), ..self }
    }
}
