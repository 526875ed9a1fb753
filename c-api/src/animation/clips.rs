//! One character's clips and layers.

use bytemuck::Zeroable;
use rigwork_anim::{BoneMask, LayerBlend, LayerId, LoopMode};

use super::change_animator;
use crate::failure::RigworkResult;
use crate::pointers::{Out, Text, growable};
use crate::scene::{RigworkInstance, RigworkScene, change_scene, read_scene};
use crate::values::{RigworkString, constant, meaning, optional_index};

/// What a clip does at its end.
pub const RIGWORK_LOOP_REPEAT: u32 = 0;
pub const RIGWORK_LOOP_ONCE: u32 = 1;
pub const RIGWORK_LOOP_PING_PONG: u32 = 2;

const LOOP_MODES: [(u32, LoopMode); 3] = [
    (RIGWORK_LOOP_REPEAT, LoopMode::Loop),
    (RIGWORK_LOOP_ONCE, LoopMode::Once),
    (RIGWORK_LOOP_PING_PONG, LoopMode::PingPong),
];

/// How a layer joins those below: it replaces them, or adds how its clips differ from their first frame or from rest.
pub const RIGWORK_BLEND_OVERRIDE: u32 = 0;
pub const RIGWORK_BLEND_ADDITIVE: u32 = 1;
pub const RIGWORK_BLEND_ADDITIVE_FROM_REST: u32 = 2;

const BLENDS: [(u32, LayerBlend); 3] = [
    (RIGWORK_BLEND_OVERRIDE, LayerBlend::Override),
    (RIGWORK_BLEND_ADDITIVE, LayerBlend::Additive),
    (RIGWORK_BLEND_ADDITIVE_FROM_REST, LayerBlend::AdditiveFromRest),
];

/// How one character is playing one clip.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkClipState {
    pub size: usize,
    pub name: RigworkString,
    pub duration: f32,
    pub time: f32,
    pub weight: f32,
    pub speed: f32,
    /// A RIGWORK_LOOP constant.
    pub loop_mode: u32,
    pub playing: bool,
    pub paused: bool,
    pub finished: bool,
}
growable!(RigworkClipState);

fn layer_id(layer: u32) -> LayerId {
    LayerId::new(layer as usize)
}

/// Fades a clip in over `fade` seconds, and the layer's others out. Layer 0 is the one that every animator has.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_crossfade(
    scene: RigworkScene,
    instance: RigworkInstance,
    layer: u32,
    clip: u32,
    fade: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.layer_mut(layer_id(layer))?.crossfade(clip as usize, fade))
}

/// Fades a clip to `weight`, beside the layer's others.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_start(
    scene: RigworkScene,
    instance: RigworkInstance,
    layer: u32,
    clip: u32,
    weight: f32,
    fade: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.layer_mut(layer_id(layer))?.start(clip as usize, weight, fade))
}

/// Fades a clip out, or with RIGWORK_NONE all of the layer's.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_stop(
    scene: RigworkScene,
    instance: RigworkInstance,
    layer: u32,
    clip: u32,
    fade: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| {
        let mut layer = animator.layer_mut(layer_id(layer))?;
        match optional_index(clip) {
            Some(clip) => layer.stop(clip, fade),
            None => layer.stop_all(fade),
        }
    })
}

/// Moves a clip that is playing to `time` seconds.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_seek(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    time: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.seek(clip as usize, time))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_set_clip_paused(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    paused: bool,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.set_clip_paused(clip as usize, paused))
}

/// Sets the speed of a clip, or with RIGWORK_NONE of the whole character. A negative speed plays backward.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_set_speed(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    speed: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| match optional_index(clip) {
        Some(clip) => animator.set_clip_speed(clip, speed),
        None => animator.set_speed(speed),
    })
}

/// `mode` is a RIGWORK_LOOP constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_set_loop_mode(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    mode: u32,
) -> RigworkResult {
    change_scene(scene, |world| {
        Ok(world.animator_mut(instance)?.set_loop_mode(clip as usize, meaning(&LOOP_MODES, mode, "mode")?)?)
    })
}

/// Asks for an event whenever the clip passes `time`.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_add_marker(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    time: f32,
    name: Text,
) -> RigworkResult {
    change_scene(scene, |world| Ok(world.animator_mut(instance)?.add_marker(clip as usize, time, name.get("name")?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_clip(
    scene: RigworkScene,
    instance: RigworkInstance,
    clip: u32,
    state: Out<RigworkClipState>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let clip = world.animator(instance)?.clip(clip as usize)?;
        let described = RigworkClipState {
            size: 0,
            name: clip.name().into(),
            duration: clip.duration(),
            time: clip.time(),
            weight: clip.weight(),
            speed: clip.speed(),
            loop_mode: constant(&LOOP_MODES, &clip.loop_mode()),
            playing: clip.is_playing(),
            paused: clip.is_paused(),
            finished: clip.is_finished(),
        };
        state.describe("state", &described)
    })
}

/// Adds a layer that moves `branch` and the bones below it, or with RIGWORK_NONE all. `blend` is a RIGWORK_BLEND constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_add_layer(
    scene: RigworkScene,
    instance: RigworkInstance,
    blend: u32,
    branch: u32,
    layer: Out<u32>,
) -> RigworkResult {
    change_scene(scene, |world| {
        let animator = world.animator_mut(instance)?;
        let mask =
            optional_index(branch).map(|bone| BoneMask::new(animator.rig()).with_branch(bone, 1.0)).transpose()?;
        layer.put("layer", || Ok(animator.add_layer(meaning(&BLENDS, blend, "blend")?, mask.as_ref())?.index() as u32))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_set_layer_weight(
    scene: RigworkScene,
    instance: RigworkInstance,
    layer: u32,
    weight: f32,
    fade: f32,
) -> RigworkResult {
    change_animator(scene, instance, |animator| animator.layer_mut(layer_id(layer))?.set_weight(weight, fade))
}
