//! The calls of `Model` that load and steer a graph.

use mlua::{Error, IntoLua, Lua, Result, UserDataMethods, Value};
use rigwork_anim::{LayerId, graph};

use super::arguments::{Whole, expected};
use super::math::as_written;
use super::model::Model;
use super::with_world;

pub fn add_to_model(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("setGraph", |lua, this, path: Option<String>| {
        let Some(path) = path else { return this.drive(lua, |animator| animator.set_graph(None)) };
        with_world(lua, |world| {
            let path = world.path(&path);
            let asset = world.asset_of(this.0)?;
            let loading = world.flags.loading.clone();
            let (animator, _) = world.character(world.instance_of(this.0)?)?;
            let graph = asset.borrow_mut().graph(&path, animator.rig(), &loading)?;
            Ok(animator.set_graph(Some(&graph))?)
        })
    });
    methods.add_method("getParameter", |lua, this, name: String| {
        match this.look_up(lua, |_, animator, _| animator.parameter(name.as_str()).ok())? {
            Some(graph::Value::Float(number)) => as_written(number).into_lua(lua),
            Some(graph::Value::Int(number)) => number.into_lua(lua),
            Some(graph::Value::Bool(is_on) | graph::Value::Trigger(is_on)) => is_on.into_lua(lua),
            _ => Ok(Value::Nil),
        }
    });
    methods.add_method("setParameter", |lua, this, (name, value): (String, Value)| {
        let value = parameter_value(lua, value)?;
        this.drive(lua, |animator| animator.set_parameter(name.as_str(), value))
    });
    methods
        .add_method("trigger", |lua, this, name: String| this.drive(lua, |animator| animator.trigger(name.as_str())));
    methods.add_method("travel", |lua, this, state: String| this.drive(lua, |animator| animator.travel(&state)));
    methods.add_method("jumpTo", |lua, this, (state, fade): (String, Option<f32>)| {
        this.drive(lua, |animator| animator.jump_to(&state, fade.unwrap_or(0.0)))
    });
    methods
        .add_method("isInState", |lua, this, state: String| this.drive(lua, |animator| animator.is_in_state(&state)));
    methods.add_method("getState", |lua, this, layer: Option<Whole>| {
        let layer = layer.map_or(0, |Whole(layer)| layer);
        let found = this.look_up(lua, |_, animator, _| {
            let states = &animator.graph()?.description().layers.get(layer)?.states;
            let status = animator.graph_status(LayerId::new(layer))?;
            Some((states[status.state].name.clone(), status.progress))
        });
        Ok(found?.unzip())
    });
}

/// A whole number serves an int and a float alike, whether Lua holds it as 2 or as 2.0.
fn parameter_value(lua: &Lua, value: Value) -> Result<graph::Value> {
    match value {
        Value::Boolean(is_on) => Ok(is_on.into()),
        Value::Integer(_) | Value::Number(_) => {
            let number: f64 = lua.unpack(value)?;
            if !(number as f32).is_finite() {
                return Err(Error::runtime(format!("a parameter cannot be {number}")));
            }
            Ok(if f64::from(number as i32) == number { (number as i32).into() } else { (number as f32).into() })
        }
        _ => Err(expected("number or boolean", &value)),
    }
}
