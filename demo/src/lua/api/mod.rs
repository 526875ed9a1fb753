//! The objects that a script sees, one module for each. They are handles into the [`World`].

mod animation;
mod arguments;
mod bone;
mod clock;
mod events;
mod feet;
mod graph;
mod layer;
mod light;
mod material;
mod math;
mod meshes;
mod model;
mod rays;
mod scene;
#[cfg(feature = "viewer")]
mod show;
mod springs;

use mlua::{Lua, Value, Variadic};
use rigwork_anim::{Animator, AnimatorError};
use rigwork_scene::InstanceId;

use super::world::World;
use crate::output;

pub fn install(lua: &Lua) -> mlua::Result<()> {
    let globals = lua.globals();
    globals.set("scene", scene::Scene)?;
    globals.set("Model", lua.create_function(model::create)?)?;
    globals.set("Light", lua.create_function(light::create)?)?;
    globals.set("Log", lua.create_table_from([("info", logger(lua, "")?), ("error", logger(lua, "error: ")?)])?)?;
    math::install(lua)
}

fn logger(lua: &Lua, prefix: &'static str) -> mlua::Result<mlua::Function> {
    lua.create_function(move |_, values: Variadic<Value>| {
        let words = values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?;
        output::note(format_args!("{prefix}{}", words.join(" ")));
        Ok(())
    })
}

/// Lends the world. `work` must not run Lua code, which might ask for it again.
fn with_world<T>(lua: &Lua, work: impl FnOnce(&mut World) -> crate::Result<T>) -> mlua::Result<T> {
    let world = lua.try_app_data_mut::<World>().ok().flatten();
    let mut world = world.ok_or_else(|| mlua::Error::runtime("the scene cannot be used from a finalizer"))?;
    work(&mut world).map_err(mlua::Error::runtime)
}

fn with_animator<T>(
    lua: &Lua,
    instance: InstanceId,
    work: impl FnOnce(&mut Animator) -> Result<T, AnimatorError>,
) -> mlua::Result<T> {
    with_world(lua, |world| Ok(work(world.character(instance)?.0)?))
}
