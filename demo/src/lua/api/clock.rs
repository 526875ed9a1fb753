//! The passing of a script's time.

use mlua::{Lua, Result};

use super::{events, with_world};

/// Lets `seconds` pass, and then calls the script's event handlers.
pub fn update(lua: &Lua, seconds: f32) -> Result<()> {
    let pending = with_world(lua, |world| {
        world.updates += 1;
        world.animators.advance(seconds, &mut world.scene)?;
        Ok(events::pending(world))
    })?;
    for events in pending {
        events.deliver(lua)?;
    }
    Ok(())
}
