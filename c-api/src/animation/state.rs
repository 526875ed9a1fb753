//! One character's place in its graph, and its state as a whole.

use crate::failure::RigworkResult;
use crate::pointers::{In, Out, Text};
use crate::scene::{RigworkInstance, RigworkScene, change_scene, read_scene};

/// Heads for a state of the graph, along the shortest way.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_travel(
    scene: RigworkScene,
    instance: RigworkInstance,
    state: Text,
) -> RigworkResult {
    change_scene(scene, |world| Ok(world.animator_mut(instance)?.travel(state.get("state")?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_is_in_state(
    scene: RigworkScene,
    instance: RigworkInstance,
    state: Text,
    answer: Out<bool>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let is_in_state = world.animator(instance)?.is_in_state(state.get("state")?)?;
        answer.put("answer", || Ok(is_in_state))
    })
}

/// Stops every clip, and clears overrides, IK and morph weights.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_reset(scene: RigworkScene, instance: RigworkInstance) -> RigworkResult {
    change_scene(scene, |world| world.animator_mut(instance).map(|animator| animator.reset_to_rest_pose()))
}

/// Writes the animator's whole state, for a saved game or the network. It carries a version.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_save(
    scene: RigworkScene,
    instance: RigworkInstance,
    mut bytes: Out<u8>,
    capacity: usize,
    count: Out<usize>,
) -> RigworkResult {
    read_scene(scene, |world| bytes.list(capacity, "bytes", &count, world.animator(instance)?.save().into_iter()))
}

/// Takes on a saved state. The animator must have the same rig and graph as the one that was saved.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_load(
    scene: RigworkScene,
    instance: RigworkInstance,
    bytes: In<u8>,
    length: usize,
) -> RigworkResult {
    change_scene(scene, |world| Ok(world.animator_mut(instance)?.load(bytes.slice(length, "bytes")?)?))
}
