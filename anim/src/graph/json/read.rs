//! Reads a description.

use glam::Vec2;
use rigwork_json::Value as Json;

use super::located::Located;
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
        let root = Located::root(&json);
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

fn parameter(at: &Located) -> Result<Parameter> {
    at.check_keys(&["name", "type", "value"])?;
    let zero = at.required("type", |word| word.word(TYPES))?;
    let initial = at.optional("value", |given| {
        let unsuited = || given.error(format_args!("does not suit the type {}", zero.type_name()));
        Ok(zero.with_number(zero.accept(value(given)?).ok_or_else(unsuited)?))
    })?;
    Ok(Parameter::new(at.required("name", Located::text)?, initial.unwrap_or(zero)))
}

/// A number without a fraction is an int, which a float takes too.
fn value(at: &Located) -> Result<Value> {
    if let Some(is_on) = at.json.as_bool() {
        return Ok(Value::Bool(is_on));
    }
    at.int().map(Value::Int).or_else(|_| at.float().map(Value::Float))
}

fn marker(at: &Located) -> Result<ClipMarker> {
    at.check_keys(&["clip", "time", "name", "sync"])?;
    Ok(ClipMarker {
        clip: at.required("clip", Located::text)?,
        time: at.required("time", Located::float)?,
        name: at.required("name", Located::text)?,
        is_sync: at.optional("sync", Located::switch)?.unwrap_or_default(),
    })
}

fn layer(at: &Located) -> Result<Layer> {
    at.check_keys(&["name", "blend", "mask", "weight", "weight_parameter", "states", "transitions"])?;
    let branch = |at: &Located| {
        at.check_keys(&["bone", "weight"])?;
        Ok((at.required("bone", Located::text)?, at.optional("weight", Located::float)?.unwrap_or(1.0)))
    };
    Ok(Layer {
        name: at.required("name", Located::text)?,
        blend: at.optional("blend", |word| word.word(LAYER_BLENDS))?.unwrap_or_default(),
        mask: at.list("mask", branch)?,
        weight: at.optional("weight", Located::float)?.unwrap_or(1.0),
        weight_parameter: at.optional("weight_parameter", Located::text)?,
        states: at.list("states", state)?,
        transitions: at.list("transitions", transition)?,
    })
}

fn state(at: &Located) -> Result<State> {
    at.check_keys(&["name", "in", "clip", "blend_space", "entry", "loop", "speed", "speed_parameter"])?;
    let motions = [
        at.optional("clip", Located::text)?.map(Motion::Clip),
        at.optional("blend_space", blend_space)?,
        at.optional("entry", Located::text)?.map(|entry| Motion::Machine { entry }),
    ];
    if motions.iter().flatten().count() > 1 {
        return Err(at.error(r#"can have only one of "clip", "blend_space" and "entry""#));
    }
    Ok(State {
        name: at.required("name", Located::text)?,
        parent: at.optional("in", Located::text)?,
        motion: motions.into_iter().flatten().next().unwrap_or(Motion::Nothing),
        loop_mode: at.optional("loop", |word| word.word(LOOP_MODES))?.unwrap_or_default(),
        speed: at.optional("speed", Located::float)?.unwrap_or(1.0),
        speed_parameter: at.optional("speed_parameter", Located::text)?,
    })
}

fn blend_space(at: &Located) -> Result<Motion> {
    at.check_keys(&["parameters", "clips", "glide"])?;
    let member = |at: &Located| {
        at.check_keys(&["clip", "at"])?;
        Ok((at.required("clip", Located::text)?, at.required("at", position)?))
    };
    Ok(Motion::BlendSpace {
        parameters: at.list("parameters", Located::text)?,
        clips: at.list("clips", member)?,
        glide: at.optional("glide", Located::float)?.unwrap_or_default(),
    })
}

fn position(at: &Located) -> Result<Vec2> {
    match at.items().as_deref() {
        Ok([x, y]) => Ok(Vec2::new(x.float()?, y.float()?)),
        _ => at.float().map(|x| Vec2::new(x, 0.0)).map_err(|_| at.error("must be a number, or an array of two")),
    }
}

fn transition(at: &Located) -> Result<Transition> {
    at.check_keys(&[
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
        from: at.optional("from", Located::text)?,
        to: at.required("to", Located::text)?,
        conditions: at.list("when", condition)?,
        exit_time: at.optional("exit_time", Located::float)?,
        fade: at.optional("fade", Located::float)?.unwrap_or_default(),
        blend: at.optional("blend", |word| word.word(BLENDS))?.unwrap_or_default(),
        in_step: at.optional("in_step", Located::switch)?.unwrap_or_default(),
        start: at.optional("start", Located::float)?,
        priority: at.optional("priority", Located::int)?.unwrap_or_default(),
        interruption: at.optional("interruption", |word| word.word(INTERRUPTIONS))?.unwrap_or_default(),
        travel_only: at.optional("travel_only", Located::switch)?.unwrap_or_default(),
    })
}

fn condition(at: &Located) -> Result<Condition> {
    if let Some(name) = at.json.as_str() {
        return Ok(Condition::on(name));
    }
    match at.items().as_deref() {
        Ok([name, comparison, other]) => Ok(Condition::new(name.text()?, comparison.word(COMPARISONS)?, value(other)?)),
        _ => Err(at.error(r#"must be a parameter's name, or an array such as ["speed", ">", 0.1]"#)),
    }
}
