//! Steering the graph that the focused model runs. Every instance of that model follows.

use rigwork_anim::Graph;
use rigwork_anim::graph::Value;

use super::playback::Playback;
use super::world::World;
use crate::Result;

impl World {
    pub fn graph(&self) -> Option<&Graph> {
        self.animator()?.graph()
    }
}

impl Playback {
    pub fn set_parameter(&mut self, world: &mut World, name: &str, value: Value) -> Result<()> {
        if !matches!(value, Value::Trigger(_)) {
            self.held_parameters.insert(name.to_owned(), value);
        }
        for (_, animator) in world.troupe() {
            // In a script's scene, an instance may run another graph or none.
            if animator.parameter(name).is_ok() {
                animator.set_parameter(name, value)?;
            }
        }
        Ok(())
    }

    /// Gives a graph that has started anew the values that the user set, for the parameters that it still has.
    pub fn restore_parameters(&self, world: &mut World) {
        for (_, animator) in world.troupe() {
            for (name, &value) in &self.held_parameters {
                _ = animator.set_parameter(name.as_str(), value);
            }
        }
    }

    /// Travels to a state, or fades straight to one that no transition leads to.
    pub fn go_to_state(&mut self, world: &mut World, state: &str) -> Result<()> {
        self.is_paused = false;
        for (_, animator) in world.troupe() {
            if animator.is_in_state(state).is_ok() && animator.travel(state).is_err() {
                animator.jump_to(state, self.fade)?;
            }
        }
        Ok(())
    }
}
