//! Hands an update's events to the script's handlers.

use mlua::{Function, Lua, Result};
use rigwork_anim::{Animator, EventKind};
use rigwork_scene::InstanceId;

use super::animation::Animation;
use super::layer::Layer;
use crate::lua::world::World;

/// One model's events. A handler may do anything to the model, so they are read from a copy of its animator.
pub struct Pending {
    handler: Function,
    instance: InstanceId,
    animator: Animator,
}

pub fn pending(world: &World) -> Vec<Pending> {
    let pending = world.actors.iter().filter_map(|actor| {
        let handler = actor.on_event.as_ref()?;
        let instance = actor.instance?;
        let animator = world.animators.get(instance).filter(|animator| animator.events().next().is_some())?;
        Some(Pending { handler: handler.clone(), instance, animator: animator.clone() })
    });
    pending.collect()
}

impl Pending {
    pub fn deliver(&self, lua: &Lua) -> Result<()> {
        for event in self.animator.events() {
            let (kind, name) = match event.kind {
                EventKind::Marker(name) => ("marker", Some(name)),
                EventKind::Loop => ("loop", None),
                EventKind::End => ("end", None),
                EventKind::Enter(state) => ("enter", Some(state)),
                EventKind::Leave(state) => ("leave", Some(state)),
                _ => continue,
            };
            let table = lua.create_table_from([("type", Some(kind)), ("name", name)])?;
            // A state may play nothing.
            let clip = self.animator.clip(event.clip).ok();
            table.set("animation", clip.map(|clip| Animation::new(self.instance, &self.animator, clip.id())))?;
            table.set("layer", Layer { instance: self.instance, id: event.layer })?;
            table.set("weight", event.weight)?;
            self.handler.call::<()>(table)?;
        }
        Ok(())
    }
}
