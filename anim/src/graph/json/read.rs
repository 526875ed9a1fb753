//! Reads a description.

use glam::Vec2;
use rigwork_json::Value as Json;

use super::place::Place;
use super::{BLENDS, COMPARISONS, INTERRUPTIONS, LAYER_BLENDS, LOOP_MODES, TYPES, VERSION};
use crate::AnimatorError;
use crate::animator_error::Result;
use crate::graph::{ClipMarker, Condition, Description, Layer, Motion, Parameter, State, Transition, Value};

impl Description {
    /// Reads the text of a graph file. Its names are checked later, by [`Graph::new`](crate::Graph::new).
    ///
    /// # Errors
    /// It is not JSON, is of a later version, or has a key or a value that a graph has no use for. The message gives
    /// the line or the JSON pointer.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self> {
        let text = text.as_ref();
        let json = Json::parse(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
        let json = json.map_err(AnimatorError::invalid)?;
        let root = Place::root(&json);
        root.required("rigwork_graph", |version| match version.json.as_u64() {
            Some(1..=VERSION) => Ok(()),
            _ => Err(version.error(format_args!("this version of Rigwork reads only version {VERSION} of a graph"))),
        })?;
        root.check_keys(&["rigwork_graph", "parameters", "markers", "layers"])?;
        Ok(Self {
            parameters: root.list("parameters", parameter)?,
            layers: root.list("layers", layer)?,
            markers: root.list("markers", marker)?,
        })
    }
}

fn parameter(place: &Place) -> Result<Parameter> {
    place.check_keys(&["name", "type", "value"])?;
    let zero = place.required("type", |word| word.word(TYPES))?;
    let initial = place.optional("value", |given| {
        let unsuited = || given.error(format_args!("does not suit the type {}", zero.type_name()));
        Ok(zero.with_number(zero.accept(value(given)?).ok_or_else(unsuited)?))
    })?;
    Ok(Parameter::new(place.required("name", Place::text)?, initial.unwrap_or(zero)))
}

/// A number without a fraction is an int, which a float takes too.
fn value(place: &Place) -> Result<Value> {
    if let Some(is_on) = place.json.as_bool() {
        return Ok(Value::Bool(is_on));
    }
    place.int().map(Value::Int).or_else(|_| place.float().map(Value::Float))
}

fn marker(place: &Place) -> Result<ClipMarker> {
    place.check_keys(&["clip", "time", "name", "sync"])?;
    Ok(ClipMarker {
        clip: place.required("clip", Place::text)?,
        time: place.required("time", Place::float)?,
        name: place.required("name", Place::text)?,
        is_sync: place.optional("sync", Place::switch)?.unwrap_or_default(),
    })
}

fn layer(place: &Place) -> Result<Layer> {
    place.check_keys(&["name", "blend", "mask", "weight", "weight_parameter", "states", "transitions"])?;
    let branch = |place: &Place| {
        place.check_keys(&["bone", "weight"])?;
        Ok((place.required("bone", Place::text)?, place.optional("weight", Place::float)?.unwrap_or(1.0)))
    };
    Ok(Layer {
        name: place.required("name", Place::text)?,
        blend: place.optional("blend", |word| word.word(LAYER_BLENDS))?.unwrap_or_default(),
        mask: place.list("mask", branch)?,
        weight: place.optional("weight", Place::float)?.unwrap_or(1.0),
        weight_parameter: place.optional("weight_parameter", Place::text)?,
        states: place.list("states", state)?,
        transitions: place.list("transitions", transition)?,
    })
}

fn state(place: &Place) -> Result<State> {
    place.check_keys(&["name", "in", "clip", "blend_space", "entry", "loop", "speed", "speed_parameter"])?;
    let motions = [
        place.optional("clip", Place::text)?.map(Motion::Clip),
        place.optional("blend_space", blend_space)?,
        place.optional("entry", Place::text)?.map(|entry| Motion::Machine { entry }),
    ];
    if motions.iter().flatten().count() > 1 {
        return Err(place.error(r#"can have only one of "clip", "blend_space" and "entry""#));
    }
    Ok(State {
        name: place.required("name", Place::text)?,
        parent: place.optional("in", Place::text)?,
        motion: motions.into_iter().flatten().next().unwrap_or(Motion::Nothing),
        loop_mode: place.optional("loop", |word| word.word(LOOP_MODES))?.unwrap_or_default(),
        speed: place.optional("speed", Place::float)?.unwrap_or(1.0),
        speed_parameter: place.optional("speed_parameter", Place::text)?,
    })
}

fn blend_space(place: &Place) -> Result<Motion> {
    place.check_keys(&["parameters", "clips", "glide"])?;
    let member = |place: &Place| {
        place.check_keys(&["clip", "at"])?;
        Ok((place.required("clip", Place::text)?, place.required("at", position)?))
    };
    Ok(Motion::BlendSpace {
        parameters: place.list("parameters", Place::text)?,
        clips: place.list("clips", member)?,
        glide: place.optional("glide", Place::float)?.unwrap_or_default(),
    })
}

fn position(place: &Place) -> Result<Vec2> {
    match place.items().as_deref() {
        Ok([x, y]) => Ok(Vec2::new(x.float()?, y.float()?)),
        _ => place.float().map(|x| Vec2::new(x, 0.0)).map_err(|_| place.error("must be a number, or an array of two")),
    }
}

fn transition(place: &Place) -> Result<Transition> {
    place.check_keys(&[
        "from",
        "to",
        "when",
        "exit_time",
        "fade",
        "blend",
        "in_step",
        "start",
        "priority",
        "interruption",
        "travel_only",
    ])?;
    Ok(Transition {
        from: place.optional("from", Place::text)?,
        to: place.required("to", Place::text)?,
        conditions: place.list("when", condition)?,
        exit_time: place.optional("exit_time", Place::float)?,
        fade: place.optional("fade", Place::float)?.unwrap_or_default(),
        blend: place.optional("blend", |word| word.word(BLENDS))?.unwrap_or_default(),
        in_step: place.optional("in_step", Place::switch)?.unwrap_or_default(),
        start: place.optional("start", Place::float)?,
        priority: place.optional("priority", Place::int)?.unwrap_or_default(),
        interruption: place.optional("interruption", |word| word.word(INTERRUPTIONS))?.unwrap_or_default(),
        travel_only: place.optional("travel_only", Place::switch)?.unwrap_or_default(),
    })
}

fn condition(place: &Place) -> Result<Condition> {
    if let Some(name) = place.json.as_str() {
        return Ok(Condition::on(name));
    }
    match place.items().as_deref() {
        Ok([name, comparison, other]) => Ok(Condition::new(name.text()?, comparison.word(COMPARISONS)?, value(other)?)),
        _ => Err(place.error(r#"must be a parameter's name, or an array such as ["speed", ">", 0.1]"#)),
    }
}
