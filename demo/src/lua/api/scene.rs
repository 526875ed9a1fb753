//! The global `scene`.

use glam::Vec3;
use mlua::{Lua, Result, UserData, UserDataMethods};

use super::arguments::pass_by_value;
use super::math::Vector3;
use super::{events, with_world};

#[derive(Clone, Copy)]
pub struct Scene;

pass_by_value!(Scene);

impl UserData for Scene {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("update", |lua, _, seconds| update(lua, seconds));
        methods.add_method("screenshot", |lua, _, path: String| with_world(lua, |world| world.screenshot(&path)));
        #[cfg(feature = "viewer")]
        methods.add_method("show", |lua, _, on_frame| super::show::show(lua, on_frame));
        #[cfg(not(feature = "viewer"))]
        methods
            .add_method("show", |_, _, ()| Err::<(), _>(mlua::Error::runtime("this build of rigwork has no viewer")));
        methods.add_method("setCamera", |lua, _, (eye, target): (Vector3, Vector3)| {
            let (eye, target) = (Vec3::from(eye), Vec3::from(target));
            if (eye - target).try_normalize().is_none() {
                return Err(mlua::Error::runtime("a camera's eye and target must be finite, and apart"));
            }
            with_world(lua, |world| {
                world.flags.camera.aim(eye, target);
                Ok(())
            })
        });
    }
}

/// Lets `seconds` pass, and then calls the script's event handlers.
pub fn update(lua: &Lua, seconds: f32) -> Result<()> {
    let pending = with_world(lua, |world| {
        world.updates += 1;
        world.animators.advance(seconds, &mut world.scene)?;
        Ok(events::pending(world))
    })?;
    pending.iter().try_for_each(|events| events.deliver(lua))
}
