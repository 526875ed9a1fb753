//! The passing of a script's time.

use mlua::{Lua, Result};

use super::{events, feet, with_world};

/// Lets `seconds` pass, and then calls the script's event handlers.
pub fn update(lua: &Lua, seconds: f32) -> Result<()> {
    with_world(lua, |world| {
        world.updates += 1;
        Ok(world.animators.advance_clocks(seconds, &mut world.scene)?)
    })?;
    feet::place_all(lua)?;
    let pending = with_world(lua, |world| {
        world.settle()?;
        Ok(events::pending(world))
    })?;
    for events in pending {
        events.deliver(lua)?;
    }
    Ok(())
}
