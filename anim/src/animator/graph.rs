//! Runs a graph: takes its transitions, and plays its states on the layers.
//!
//! Which transition is due is for `graph::run` to say. This is the side that has the clips.

use std::sync::Arc;

use glam::Vec2;
use rigwork_scene::ClipId;

use super::Animator;
use super::layers::Layer;
use crate::animator_error::{Result, fade_time};
use crate::graph::{Blend, GraphRun, Index, Move, ParameterSelector, Request, Source, Status, Value};
use crate::playback::{Cue, FURTHEST_POSITION, Fade, SpaceState};
use crate::{AnimatorError, AnimatorErrorKind, Event, Graph, LayerBlend, LayerId, LoopMode};

impl Animator {
    /// Hands the choice of clips to a graph, which starts at once in the first state of each of its layers.
    ///
    /// Its layers, blend spaces and markers replace the animator's, as do its clips and their settings; more can be
    /// added afterwards. With `None`, the graph stops and its clips play on.
    ///
    /// # Errors
    /// The graph was made for another rig than this one, or than one that this was [grown from](crate::Rig::with_clips).
    pub fn set_graph(&mut self, graph: Option<&Graph>) -> Result<()> {
        let Some(graph) = graph else {
            if let Some(addons) = self.addons.as_deref_mut() {
                addons.graph = None;
            }
            return Ok(());
        };
        if !self.rig.extends(graph.rig()) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the graph was made for another rig"));
        }
        self.take_layers_of(graph);
        let mut run = Box::new(GraphRun::new(graph));
        for layer in 0..run.layers.len() {
            let leaf = run.layers[layer].leaf;
            let progress = self.play_state(&run, layer, Move { to: leaf, transition: None, fade: 0.0 }, 0.0);
            run.layers[layer].progress = [progress.into(); 2];
            self.apply_parameters(&run, layer);
        }
        self.addons_mut().graph = Some(run);
        Ok(())
    }

    /// Also takes all the memory that the graph's states will need.
    fn take_layers_of(&mut self, graph: &Graph) {
        let layers = || graph.description().layers.iter().zip(&graph.data.layers);
        self.settings.clone_from(&graph.data.settings);
        self.shift_space_settings(graph.rig().clip_count(), self.rig.clip_count());
        self.base.voices.clear();
        let addons = self.addons_mut();
        addons.spaces = graph.data.spaces.iter().map(|layout| SpaceState::new(Arc::clone(layout))).collect();
        addons.layers =
            layers().skip(1).map(|(layer, plan)| Layer::new(layer.blend, plan.mask.clone(), layer.weight)).collect();
        addons.inertia = None;

        // Inertial switches and additive clips would otherwise allocate when they first play.
        if layers().flat_map(|(layer, _)| &layer.transitions).any(|transition| transition.blend == Blend::Inertial) {
            self.inertia_mut();
        }
        for (_, plan) in layers().filter(|(layer, _)| layer.blend == LayerBlend::Additive) {
            for clip in plan.states.iter().filter_map(|state| state.source.clip(&self.rig)) {
                self.library().prepare_additive(clip);
            }
        }
    }

    /// The graph that it runs.
    pub fn graph(&self) -> Option<&Graph> {
        Some(&self.graph_run()?.graph)
    }

    /// Sets a parameter of the graph, for the next update to act on. An int may be given for a float.
    ///
    /// # Errors
    /// There is no graph, or the value is of another type.
    #[inline]
    pub fn set_parameter<'k>(
        &mut self,
        parameter: impl Into<ParameterSelector<'k>>,
        value: impl Into<Value>,
    ) -> Result<()> {
        let run = self.graph_run_mut()?;
        let value = value.into();
        let index = run.graph.parameter(parameter)?;
        let described = &run.graph.description().parameters[index];
        run.values[index] = described.initial.accept(value).ok_or_else(|| {
            let name = &described.name;
            let kind = described.initial.type_name();
            AnimatorError::invalid(format_args!("parameter {name:?} is of type {kind}, and cannot be {value:?}"))
        })?;
        Ok(())
    }

    /// Turns a trigger on. It stays so until a transition takes it, or it is [set](Self::set_parameter) to false.
    ///
    /// # Errors
    /// There is no graph, or the parameter is no trigger.
    pub fn trigger<'k>(&mut self, parameter: impl Into<ParameterSelector<'k>>) -> Result<()> {
        let selector = parameter.into();
        match self.parameter(selector)? {
            Value::Trigger(_) => self.set_parameter(selector, true),
            _ => Err(AnimatorError::invalid(format_args!("parameter {selector} is not a trigger"))),
        }
    }

    /// What a parameter of the graph holds.
    ///
    /// # Errors
    /// There is no graph.
    pub fn parameter<'k>(&self, parameter: impl Into<ParameterSelector<'k>>) -> Result<Value> {
        let run = self.graph_run().ok_or_else(no_graph)?;
        let index = run.graph.parameter(parameter)?;
        Ok(run.graph.description().parameters[index].initial.with_number(run.values[index]))
    }

    /// Sets out for a state by the fewest transitions, whatever their conditions say. It may be called on every frame.
    ///
    /// Exit times and rules for interruption hold, and each state on the way fades in fully. A transition from any state
    /// is used only to arrive. Another transition is taken meanwhile only if it has a higher priority than the next on
    /// the way, and that ends the travel.
    ///
    /// # Errors
    /// There is no graph, no such state, or no way there.
    pub fn travel(&mut self, state: &str) -> Result<()> {
        self.graph_run_mut()?.travel(state)
    }

    /// Has the next update crossfade to a state, whether or not a transition leads there.
    ///
    /// # Errors
    /// There is no graph, or no such state.
    pub fn jump_to(&mut self, state: &str, fade: f32) -> Result<()> {
        let run = self.graph_run_mut()?;
        let (layer, state) = run.graph.state(state)?;
        run.layers[layer].request = Some(Request::Jump { state, fade: fade_time(fade)? });
        Ok(())
    }

    /// Whether the graph is in a state, or in one inside it.
    ///
    /// # Errors
    /// There is no graph, or no such state.
    pub fn is_in_state(&self, state: &str) -> Result<bool> {
        let run = self.graph_run().ok_or_else(no_graph)?;
        let (layer, state) = run.graph.state(state)?;
        Ok(run.graph.data.layers[layer].holds(state, run.layers[layer].leaf))
    }

    /// What the graph is doing on a layer, or `None` if it has no such layer.
    pub fn graph_status(&self, layer: LayerId) -> Option<Status> {
        self.graph_run()?.status(layer.index())
    }

    pub(super) fn graph_run(&self) -> Option<&GraphRun> {
        self.addons.as_ref()?.graph.as_deref()
    }

    #[inline]
    fn graph_run_mut(&mut self) -> Result<&mut GraphRun> {
        self.addons.as_mut().and_then(|addons| addons.graph.as_deref_mut()).ok_or_else(no_graph)
    }

    pub(super) fn graph_events(&self) -> impl Iterator<Item = Event<'_>> {
        let layers = self.graph_run().into_iter().flat_map(|run| (0..run.layers.len()).map(move |layer| (run, layer)));
        layers.flat_map(move |(run, layer)| {
            run.events(layer).map(move |(kind, leaf)| {
                let clip = run.graph.data.layers[layer].state(leaf).source.clip(&self.rig);
                Event { kind, clip: ClipId::new(clip.unwrap_or(usize::MAX)), layer: LayerId::new(layer), weight: 1.0 }
            })
        })
    }

    /// One update. `run` has been taken out of the animator for it, and is put back.
    pub(super) fn run_graph(&mut self, mut run: Box<GraphRun>, seconds: f32) {
        run.count_update();

        // Each layer takes at most one transition, and all see the same triggers.
        let mut has_moved = false;
        for layer in 0..run.layers.len() {
            run.layers[layer].left = None;
            if let Some(due) = run.due(layer).filter(|_| !self.paused) {
                self.make_move(&mut run, layer, due);
                has_moved = true;
            }
            self.apply_parameters(&run, layer);
        }
        if has_moved {
            run.use_up_triggers();
        }

        // The new states play in this same update. How far they get decides the exit times of the next.
        self.run_clocks(seconds);
        if !self.paused {
            for layer in 0..run.layers.len() {
                self.note_progress(&mut run, layer, seconds);
            }
        }
        self.addons_mut().graph = Some(run);
    }

    #[inline(never)]
    fn make_move(&mut self, run: &mut GraphRun, layer: usize, due: Move) {
        let blend = due.transition.map(|index| run.graph.transition(layer, index).blend);
        let progress = match blend {
            Some(Blend::Inertial) => {
                self.switch_inertially(due.fade, |animator| animator.play_state(run, layer, due, 0.0))
            }
            _ => self.play_state(run, layer, due, due.fade),
        };
        run.arrive(layer, due, progress);
    }

    /// Crossfades to the state that `due` leads to, and gives the share of its clip that it starts at.
    fn play_state(&mut self, run: &GraphRun, layer: usize, due: Move, fade: f32) -> f32 {
        let plan = &run.graph.data.layers[layer];
        let leaf = plan.state(due.to).leaf;
        let state = plan.state(leaf);
        if let Some(upper) = self.upper_layer_mut(layer) {
            upper.fade_out = None;
        }
        let Some(clip) = state.source.clip(&self.rig) else {
            self.mixer_with_library(layer).0.stop(None, fade);
            return 0.0;
        };
        // A blend space that does not show has no position to glide from.
        if let Source::Space { index, axes, .. } = state.source
            && self.mixer(layer).newest(clip).is_none()
        {
            self.addons_mut().spaces[index].glide_to(position(run, axes), 0.0);
        }

        // A state that is entered from itself starts again, unless the transition says where.
        let transition = due.transition.map(|index| run.graph.transition(layer, index));
        let keeps_step = transition.is_some_and(|transition| transition.in_step);
        let restarts = leaf == run.layers[layer].leaf && !keeps_step;
        let start = transition.and_then(|transition| transition.start).or(restarts.then_some(0.0));
        let cue =
            Cue { clip, mode: state.mode, speed: speed(run, state.speed, state.speed_parameter), start, keeps_step };
        let own_speed = self.speed;
        let (mixer, library) = self.mixer_with_library(layer);
        let voice = mixer.cue(cue, fade, own_speed, library);
        if voice.end > 0.0 { voice.share_played(own_speed) } else { 0.0 }
    }

    /// Gives a layer the weight, the speed and the blend position that its parameters ask for.
    #[inline]
    fn apply_parameters(&mut self, run: &GraphRun, layer: usize) {
        let plan = &run.graph.data.layers[layer];
        let state = plan.state(run.layers[layer].leaf);
        if let Source::Space { index, axes, glide } = state.source {
            self.addons_mut().spaces[index].glide_to(position(run, axes), glide);
        }
        if state.speed_parameter.is_some() {
            let clip = state.source.clip(&self.rig);
            let voices = self.mixer_with_library(layer).0.voices.iter_mut();
            for voice in voices.filter(|voice| voice.is_wanted() && Some(voice.clip()) == clip) {
                voice.speed = speed(run, state.speed, state.speed_parameter);
            }
        }
        if let Some(parameter) = plan.weight_parameter
            && let Some(upper) = self.upper_layer_mut(layer)
        {
            upper.weight =
                Fade::at(run.graph.description().layers[layer].weight * run.float(parameter).clamp(0.0, 1.0));
        }
    }

    /// Notes how many cycles of a layer's state have played. One without a clip of any length counts seconds.
    #[inline]
    fn note_progress(&self, run: &mut GraphRun, layer: usize, seconds: f32) {
        let own = &mut run.layers[layer];
        let clip = run.graph.data.layers[layer].state(own.leaf).source.clip(&self.rig);
        let mut voices = self.mixer(layer).voices.iter();
        let before = own.progress[1];
        let now = match voices.rfind(|voice| Some(voice.clip()) == clip && voice.is_wanted() && voice.end > 0.0) {
            Some(voice) if voice.sweep.moved => {
                if voice.clock.mode() != LoopMode::Once {
                    own.cycles = own.cycles.wrapping_add(voice.sweep.arrivals);
                }
                f64::from(own.cycles) + f64::from(voice.share_played(self.speed))
            }
            Some(_) => before,
            None => before + f64::from(seconds),
        };
        own.progress = [before, now];
        own.fade_left = (own.fade_left - seconds).max(0.0);
    }
}

#[inline]
fn position(run: &GraphRun, axes: [Option<Index>; 2]) -> Vec2 {
    let along =
        |axis: Option<Index>| axis.map_or(0.0, |axis| run.float(axis).clamp(-FURTHEST_POSITION, FURTHEST_POSITION));
    Vec2::from_array(axes.map(along))
}

#[inline]
fn speed(run: &GraphRun, base: f32, parameter: Option<Index>) -> f32 {
    parameter.map_or(base, |parameter| (base * run.float(parameter)).clamp(f32::MIN, f32::MAX))
}

#[cold]
fn no_graph() -> AnimatorError {
    AnimatorError::invalid("the animator runs no graph")
}
