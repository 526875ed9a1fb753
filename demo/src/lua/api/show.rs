//! `scene:show`: lends the scene to the viewer, and takes it back for each call into the script.

use std::mem::{replace, swap, take};
use std::ops::ControlFlow;

use mlua::{Error, Function, Lua, Result, Value};

use super::clock::update;
use super::with_world;
use crate::lua::scenery::Scenery;
use crate::viewer::{self, Loan, Show};

pub fn show(lua: &Lua, on_frame: Option<Function>) -> Result<()> {
    let (flags, frames) = with_world(lua, |world| {
        world.ready_to_draw()?;
        if replace(&mut world.is_showing, true) {
            return Err("the scene is already being shown".into());
        }
        world.scenery.place_camera(&mut world.flags.camera);
        Ok((world.flags.clone(), world.frames))
    })?;
    let mut scene = with_world(lua, |world| Ok(take(&mut world.scene)))?;
    let mut animators = with_world(lua, |world| Ok(take(&mut world.animators)))?;

    // A Lua error cannot cross threads, so it waits here rather than passing through the viewer.
    let mut mistake = None;
    let mut shown_scenery = Scenery::default();
    let mut step = |mut loan: Loan<'_>, seconds: f32| {
        let flow = exchange(lua, &mut loan).and_then(|()| {
            let flow = frame(lua, on_frame.as_ref(), seconds);
            exchange(lua, &mut loan)?;
            let scenery = with_world(lua, |world| Ok(world.scenery))?;
            dress(loan, &scenery.since(&replace(&mut shown_scenery, scenery)));
            flow
        });
        Ok(flow.unwrap_or_else(|error| {
            mistake = Some(error);
            ControlFlow::Break(())
        }))
    };
    let shown = viewer::show(Show {
        title: "script",
        flags: &flags,
        frames,
        scene: &mut scene,
        animators: &mut animators,
        on_frame: &mut step,
    });

    with_world(lua, |world| {
        world.scene = scene;
        world.animators = animators;
        world.is_showing = false;
        Ok(())
    })?;
    mistake.map_or_else(|| shown.map_err(Error::runtime), Err)
}

fn exchange(lua: &Lua, loan: &mut Loan<'_>) -> Result<()> {
    with_world(lua, |world| {
        swap(&mut world.scene, loan.scene);
        swap(&mut world.animators, loan.animators);
        Ok(())
    })
}

/// Passes on what the script has changed about the camera, the sun and the floor.
fn dress(loan: Loan<'_>, changes: &Scenery) {
    changes.place_camera(&mut loan.camera.flags);
    if changes.eye_and_target.is_some() {
        loan.camera.go_home();
    }
    changes.bias_levels(&mut loan.camera.view.lod);
    changes.light(loan.settings);
    *loan.ground_height = changes.ground_height.or(*loan.ground_height);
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
