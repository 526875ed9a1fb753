//! Checks a description against a rig, and turns it into a plan. Each error says which layer, state or transition it is in.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::plan::{Exit, LayerPlan, Plan, StatePlan, Test};
use super::{Comparison, Condition, Description, Graph, Index, Layer, Motion, Source, State, Transition, Value};
use crate::animator_error::{Result, fade_time, finite, not_negative, require, unit_weight};
use crate::playback::{Library, Marker, Settings, SpaceLayout};
use crate::{AnimatorError, BlendSpace, JointMask, LayerBlend, LoopMode, Rig};

/// Machines inside machines. Each level is searched for transitions on every update.
const DEEPEST: u8 = 16;
/// Each is a mask to keep, and a stage of every pose.
const MOST_LAYERS: usize = 256;
/// Weighing a blend space compares every clip with every other.
const MOST_CLIPS_A_SPACE: usize = 256;

impl Graph {
    /// Checks `description`, whose clips and bones are named as in `rig`.
    ///
    /// # Errors
    /// A name names nothing or is given twice, a number is out of range, a condition does not suit its parameter's type,
    /// or a transition can never be taken. The message names the state or the transition.
    pub fn new(rig: &Rig, description: Description) -> Result<Self> {
        if description.layers.is_empty() {
            return Err(AnimatorError::invalid("a graph needs a layer"));
        }
        check_count("layers", description.layers.len(), MOST_LAYERS)?;
        let mut compiler = Compiler {
            rig,
            description: &description,
            parameters: index_parameters(&description)?,
            states: index_states(&description)?,
            settings: marker_settings(rig, &description)?,
            spaces: Vec::new(),
        };
        let mut layers = Vec::new();
        for (index, layer) in description.layers.iter().enumerate() {
            layers.push(
                compiler.layer(index, layer).map_err(|error| error.within(format_args!("layer {:?}", layer.name)))?,
            );
        }
        let Compiler { states, settings, spaces, .. } = compiler;
        let plan = Plan {
            layers: layers.into(),
            rig: rig.clone(),
            settings: (!settings.0.is_empty()).then(|| rig.data.shared.share(Arc::new(settings))),
            spaces,
            states_by_name: states,
            description,
        };
        Ok(Self { data: Arc::new(plan) })
    }
}

fn check_count(what: &str, count: usize, most: usize) -> Result<()> {
    if count <= most {
        Ok(())
    } else {
        Err(AnimatorError::invalid(format_args!("{count} {what} are more than {most}")))
    }
}

fn index_parameters(description: &Description) -> Result<HashMap<&str, Index>> {
    check_count("parameters", description.parameters.len(), Index::MAX.into())?;
    let mut indices = HashMap::new();
    for (parameter, index) in description.parameters.iter().zip(0..=Index::MAX) {
        let name = parameter.name.as_str();
        if !parameter.initial.number().is_finite() {
            return Err(AnimatorError::invalid(format_args!("parameter {name:?} must start at a finite number")));
        }
        if indices.insert(name, index).is_some() {
            return Err(AnimatorError::invalid(format_args!("there are two parameters called {name:?}")));
        }
    }
    Ok(indices)
}

fn index_states(description: &Description) -> Result<HashMap<String, (usize, Index)>> {
    let mut indices = HashMap::new();
    for (layer, Layer { states, .. }) in description.layers.iter().enumerate() {
        check_count("states", states.len(), Index::MAX.into())?;
        for (State { name, .. }, index) in states.iter().zip(0..=Index::MAX) {
            if indices.insert(name.clone(), (layer, index)).is_some() {
                return Err(AnimatorError::invalid(format_args!("there are two states called {name:?}")));
            }
        }
    }
    Ok(indices)
}

fn marker_settings(rig: &Rig, description: &Description) -> Result<Settings> {
    let library = Library { rig, spaces: &[], settings: None };
    let mut by_clip = BTreeMap::<usize, Vec<Marker>>::new();
    for marker in &description.markers {
        let clip = library.resolve((&marker.clip).into());
        let clip = clip.map_err(|error| error.within(format_args!("marker {:?}", marker.name)))?;
        let marker = Marker { time: marker.time, name: marker.name.as_str().into(), is_sync: marker.is_sync };
        by_clip.entry(clip).or_default().push(marker);
    }
    let mut settings = Settings::default();
    for (clip, markers) in by_clip {
        let checked = settings.of_mut(clip).set_markers(markers, library.length(clip));
        checked.map_err(|error| error.within(format_args!("clip {:?}", library.name(clip))))?;
    }
    Ok(settings)
}

struct Compiler<'a> {
    rig: &'a Rig,
    description: &'a Description,
    parameters: HashMap<&'a str, Index>,
    states: HashMap<String, (usize, Index)>,
    settings: Settings,
    spaces: Vec<Arc<SpaceLayout>>,
}

impl Compiler<'_> {
    fn layer(&mut self, index: usize, layer: &Layer) -> Result<LayerPlan> {
        let is_plain = layer.blend == LayerBlend::Override && layer.mask.is_empty();
        if index == 0 && !(is_plain && layer.weight == 1.0 && layer.weight_parameter.is_none()) {
            return Err(AnimatorError::invalid("the base layer has no blend, mask or weight to set"));
        }
        if layer.states.is_empty() {
            return Err(AnimatorError::invalid("a layer needs a state"));
        }
        unit_weight(layer.weight)?;
        check_count("transitions", layer.transitions.len(), Index::MAX.into())?;
        let in_state = |state: &State, error: AnimatorError| error.within(format_args!("state {:?}", state.name));

        // A machine is listed before its states, so each finds its parent done.
        let mut states = Vec::with_capacity(layer.states.len());
        for state in &layer.states {
            states.push(self.state(index, state, &states).map_err(|error| in_state(state, error))?);
        }
        // An entry comes after its machine, so going backwards finds its own leaf known.
        for (own, state) in layer.states.iter().enumerate().rev() {
            if let Motion::Machine { entry } = &state.motion {
                let inner =
                    &states[usize::from(self.find_state(index, entry).map_err(|error| in_state(state, error))?)];
                if inner.parent != Some(own as Index) {
                    return Err(in_state(
                        state,
                        AnimatorError::invalid(format_args!("its entry {entry:?} is not inside it")),
                    ));
                }
                states[own].leaf = inner.leaf;
            }
        }

        // Hand each transition to the state that it leaves, and put the best of each list first.
        let mut exits_of_any = Vec::new();
        for (transition, own) in layer.transitions.iter().zip(0..=Index::MAX) {
            let exit = self.exit(index, own, transition, &states).map_err(|error| match &transition.from {
                Some(from) => error.within(format_args!("the transition from {from:?} to {:?}", transition.to)),
                None => error.within(format_args!("the transition from any state to {:?}", transition.to)),
            })?;
            exit.from.map_or(&mut exits_of_any, |from| &mut states[usize::from(from)].exits).push(exit);
        }
        for exits in states.iter_mut().map(|state| &mut state.exits).chain([&mut exits_of_any]) {
            exits.sort_by_key(Exit::rank);
        }
        Ok(LayerPlan {
            states: states.into(),
            exits_of_any,
            mask: self.mask(layer)?,
            weight_parameter: layer.weight_parameter.as_deref().map(|name| self.find_float(name)).transpose()?,
        })
    }

    fn mask(&self, layer: &Layer) -> Result<Option<JointMask>> {
        let mut mask = JointMask::new(self.rig.skeleton());
        for (bone, weight) in &layer.mask {
            mask = mask.with_branch(self.rig.bone(bone)?.index(), *weight).map_err(AnimatorError::invalid)?;
        }
        Ok((!layer.mask.is_empty()).then_some(mask))
    }

    fn state(&mut self, layer: usize, state: &State, earlier: &[StatePlan]) -> Result<StatePlan> {
        let parent = state.parent.as_deref().map(|name| self.find_machine(layer, name, earlier.len())).transpose()?;
        let depth = parent.map_or(0, |parent| earlier[usize::from(parent)].depth + 1);
        check_count("machines inside each other", depth.into(), DEEPEST.into())?;
        let source = self.source(state)?;
        let has_playback = state.loop_mode != LoopMode::Loop || state.speed != 1.0 || state.speed_parameter.is_some();
        if has_playback && matches!(source, Source::Nothing) {
            return Err(AnimatorError::invalid("it has no clip of its own, and so no loop mode or speed"));
        }
        Ok(StatePlan {
            parent,
            depth,
            leaf: earlier.len() as Index,
            source,
            mode: state.loop_mode,
            speed: finite("a speed", state.speed)?,
            speed_parameter: state.speed_parameter.as_deref().map(|name| self.find_float(name)).transpose()?,
            exits: Vec::new(),
        })
    }

    fn source(&mut self, state: &State) -> Result<Source> {
        let of_rig = Library { rig: self.rig, spaces: &[], settings: None };
        let (parameters, clips, glide) = match &state.motion {
            Motion::Nothing | Motion::Machine { .. } => return Ok(Source::Nothing),
            Motion::Clip(clip) => return Ok(Source::Clip(of_rig.resolve(clip.into())?)),
            Motion::BlendSpace { parameters, clips, glide } => (parameters, clips, fade_time(*glide)?),
        };
        let axes = match &parameters[..] {
            [x] => [Some(self.find_float(x)?), None],
            [x, y] => [Some(self.find_float(x)?), Some(self.find_float(y)?)],
            _ => return Err(AnimatorError::invalid("a blend space needs one parameter or two")),
        };
        check_count("clips in a blend space", clips.len(), MOST_CLIPS_A_SPACE)?;
        let resolved = clips.iter().map(|(clip, position)| Ok((of_rig.resolve(clip.into())?, *position)));
        let space = BlendSpace::plane(resolved.collect::<Result<Vec<_>>>()?);
        let layout = SpaceLayout::new(&space, Library { settings: Some(&self.settings), ..of_rig })?;

        // An animator knows it as one more clip, after the rig's, by the name of its state.
        let index = self.spaces.len();
        self.spaces.push(self.rig.data.shared.share(Arc::new(layout)));
        self.settings.of_mut(self.rig.clip_count() + index).name = Some(state.name.as_str().into());
        Ok(Source::Space { index, axes, glide })
    }

    fn exit(&self, layer: usize, index: Index, transition: &Transition, states: &[StatePlan]) -> Result<Exit> {
        let from = transition.from.as_deref().map(|name| self.find_state(layer, name)).transpose()?;
        fade_time(transition.fade)?;
        if let Some(start) = transition.start {
            require("its start", start, (0.0..=1.0).contains(&start), "from 0 to 1")?;
            if transition.in_step {
                return Err(AnimatorError::invalid("it cannot both keep step and have a start"));
            }
        }
        if let Some(cycles) = transition.exit_time {
            not_negative("its exit time", cycles)?;
            let plays_once = from.is_some_and(|from| states[usize::from(from)].mode == LoopMode::Once);
            require("its exit time", cycles, cycles <= 1.0 || !plays_once, "at most 1 for a state that plays once")?;
        }
        Ok(Exit {
            transition: index,
            from,
            to: self.find_state(layer, &transition.to)?,
            priority: transition.priority,
            exit_time: transition.exit_time,
            travel_only: transition.travel_only,
            tests: transition.conditions.iter().map(|condition| self.test(condition)).collect::<Result<_>>()?,
        })
    }

    fn test(&self, condition: &Condition) -> Result<Test> {
        let (parameter, initial) = self.find_parameter(&condition.parameter)?;
        let is_equality = matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual);
        let suits_type = match initial {
            Value::Float(_) => !is_equality,
            Value::Int(_) => true,
            Value::Bool(_) | Value::Trigger(_) => is_equality,
        };
        let value = initial.accept(condition.value).filter(|_| suits_type).ok_or_else(|| {
            AnimatorError::invalid(format_args!("the condition `{condition}` does not suit a {}", initial.type_name()))
        })?;
        let is_of_trigger = matches!(initial, Value::Trigger(_));
        Ok(Test { parameter, is_of_trigger, outcomes: condition.comparison.outcomes(), value })
    }

    fn find_parameter(&self, name: &str) -> Result<(Index, Value)> {
        let all = &self.description.parameters;
        let names = all.iter().map(|parameter| parameter.name.as_str()).enumerate();
        let index = self.parameters.get(name);
        let &index = index.ok_or_else(|| AnimatorError::not_found("parameter", format_args!("{name:?}"), names))?;
        Ok((index, all[usize::from(index)].initial))
    }

    fn find_float(&self, name: &str) -> Result<Index> {
        match self.find_parameter(name)? {
            (index, Value::Float(_)) => Ok(index),
            _ => Err(AnimatorError::invalid(format_args!("parameter {name:?} must be a float"))),
        }
    }

    fn find_state(&self, layer: usize, name: &str) -> Result<Index> {
        let names = self.description.layers[layer].states.iter().map(|state| state.name.as_str()).enumerate();
        let found = self.states.get(name).filter(|(own_layer, _)| *own_layer == layer);
        Ok(found.ok_or_else(|| AnimatorError::not_found("state", format_args!("{name:?}"), names))?.1)
    }

    /// One that is listed before the state at index `before`, so that no machine can hold itself.
    fn find_machine(&self, layer: usize, name: &str, before: usize) -> Result<Index> {
        let index = self.find_state(layer, name)?;
        match self.description.layers[layer].states[..before].get(usize::from(index)) {
            Some(State { motion: Motion::Machine { .. }, .. }) => Ok(index),
            _ => Err(AnimatorError::invalid(format_args!("{name:?} must be a machine, and be listed before it"))),
        }
    }
}
