//! `scene:show`: lends the scene to the viewer, and takes it back for each call into the script.

use std::mem::{replace, swap, take};
use std::ops::ControlFlow;

use mlua::{Error, Function, Lua, Result, Value};
use rigwork_anim::Animators;
use rigwork_scene::Scene;

use super::scene::update;
use super::with_world;
use crate::viewer::{self, Show};

pub fn show(lua: &Lua, on_frame: Option<Function>) -> Result<()> {
    let (mut scene, mut animators, flags, frames) = with_world(lua, |world| {
        world.settle()?;
        if replace(&mut world.is_showing, true) {
            return Err("the scene is already being shown".into());
        }
        Ok((take(&mut world.scene), take(&mut world.animators), world.flags.clone(), world.frames))
    })?;
    // A Lua error cannot cross threads, so it waits here rather than passing through the viewer.
    let mut mistake = None;
    let mut step = |scene: &mut Scene, animators: &mut Animators, seconds: f32| {
        let flow = exchange(lua, scene, animators).and_then(|()| {
            let flow = frame(lua, on_frame.as_ref(), seconds);
            exchange(lua, scene, animators).and(flow)
        });
        Ok(flow.unwrap_or_else(|error| {
            mistake = Some(error);
            ControlFlow::Break(())
        }))
    };
    let (title, on_frame) = ("script", &mut step);
    let shown =
        viewer::show(Show { title, flags: &flags, frames, scene: &mut scene, animators: &mut animators, on_frame });
    with_world(lua, |world| {
        (world.scene, world.animators, world.is_showing) = (scene, animators, false);
        Ok(())
    })?;
    mistake.map_or_else(|| shown.map_err(Error::runtime), Err)
}

fn exchange(lua: &Lua, scene: &mut Scene, animators: &mut Animators) -> Result<()> {
    with_world(lua, |world| {
        swap(&mut world.scene, scene);
        swap(&mut world.animators, animators);
        Ok(())
    })
}

/// Calls the script, and lets the frame's time pass unless the script has done so itself.
fn frame(lua: &Lua, on_frame: Option<&Function>, seconds: f32) -> Result<ControlFlow<()>> {
    let updates = || with_world(lua, |world| Ok(world.updates));
    let before = updates()?;
    let answer = on_frame.map_or(Ok(Value::Nil), |on_frame| on_frame.call(seconds))?;
    if updates()? == before {
        update(lua, seconds)?;
    }
    with_world(lua, |world| world.settle())?;
    Ok(if answer == Value::Boolean(false) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}
