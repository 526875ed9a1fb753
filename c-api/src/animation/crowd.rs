//! Calls that take many characters at once.

use bytemuck::Zeroable;
use rigwork_anim::graph::Value;
use rigwork_anim::{Animator, AnimatorError, EventKind};
use rigwork_scene::{Mat3x4, PoseRequest, PoseTargets};

use super::{RigworkGraph, RigworkRig};
use crate::failure::{Failure, Result, RigworkResult};
use crate::handles::Handle;
use crate::pointers::{In, Out};
use crate::scene::{RigworkInstance, RigworkScene, World, change_scene, read_scene};
use crate::values::{RIGWORK_NONE, RigworkMatrix, RigworkString};

/// What happened in the last advance: a clip passed a marker, looped or ended, or a graph entered or left a state.
pub const RIGWORK_EVENT_MARKER: u32 = 0;
pub const RIGWORK_EVENT_LOOP: u32 = 1;
pub const RIGWORK_EVENT_END: u32 = 2;
pub const RIGWORK_EVENT_ENTER: u32 = 3;
pub const RIGWORK_EVENT_LEAVE: u32 = 4;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkEvent {
    pub instance: RigworkInstance,
    /// The marker's or the state's name. It lasts until the scene is next changed.
    pub name: RigworkString,
    /// A RIGWORK_EVENT constant.
    pub kind: u32,
    pub clip: u32,
    pub layer: u32,
    /// The clip's weight, for telling the footsteps of a clip that is fading out from those that show.
    pub weight: f32,
}

/// One clip for one character to play beside any others.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkPlayback {
    pub clip: u32,
    pub weight: f32,
    /// Seconds into the clip.
    pub time: f32,
}

/// Gives each of `instances` its own one of `values`.
fn change_each<T: Copy>(
    world: &mut World,
    instances: &[RigworkInstance],
    values: &[T],
    change: impl Fn(&mut Animator, T) -> std::result::Result<(), AnimatorError>,
) -> Result {
    for (&instance, &value) in instances.iter().zip(values) {
        change(world.animator_mut(instance)?, value)?;
    }
    Ok(())
}

/// Gives each instance a new animator, in place of any that it had. The rig must be of the instances' model.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_attach(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    rig: RigworkRig,
) -> RigworkResult {
    change_scene(scene, |world| {
        rig.read(|rig| {
            for instance in world.instances(&instances, count)? {
                world.animators.attach(instance.id(), rig);
            }
            Ok(())
        })
    })
}

/// Takes the animators away, and leaves the instances standing in their poses.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_detach(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
) -> RigworkResult {
    change_scene(scene, |world| {
        for instance in world.instances(&instances, count)? {
            world.animators.detach(instance.id(), &mut world.scene);
        }
        Ok(())
    })
}

/// Fades one clip in for each character, over `fade` seconds, and leaves its other clips playing.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_start(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    playbacks: In<RigworkPlayback>,
    fade: f32,
) -> RigworkResult {
    change_scene(scene, |world| {
        let instances = world.instances(&instances, count)?;
        change_each(world, instances, playbacks.slice(count, "playbacks")?, |animator, playback| {
            animator.start(playback.clip as usize, playback.weight, fade)?;
            animator.seek(playback.clip as usize, playback.time)
        })
    })
}

/// Fades one clip in for each character, over `fade` seconds, and all its others out.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_crossfade(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    clips: In<u32>,
    fade: f32,
) -> RigworkResult {
    change_scene(scene, |world| {
        let instances = world.instances(&instances, count)?;
        change_each(world, instances, clips.slice(count, "clips")?, |animator, clip| {
            animator.crossfade(clip as usize, fade)
        })
    })
}

/// Starts a graph on each character.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_set_graph(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    graph: RigworkGraph,
) -> RigworkResult {
    change_scene(scene, |world| {
        graph.read(|graph| {
            let instances = world.instances(&instances, count)?;
            change_each(world, instances, instances, |animator, _| animator.set_graph(Some(graph)))
        })
    })
}

/// Sets a parameter of each character's graph. An integer is rounded. Anything but zero is true, and fires a trigger.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_set_parameter(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    parameter: u32,
    values: In<f32>,
) -> RigworkResult {
    let parameter = parameter as usize;
    change_scene(scene, |world| {
        let instances = world.instances(&instances, count)?;
        change_each(world, instances, values.slice(count, "values")?, |animator, number| {
            match animator.parameter(parameter)? {
                Value::Trigger(_) if number == 0.0 => Ok(()),
                Value::Trigger(_) => animator.trigger(parameter),
                Value::Bool(_) => animator.set_parameter(parameter, number != 0.0),
                Value::Int(_) => animator.set_parameter(parameter, number.round() as i32),
                _ => animator.set_parameter(parameter, number),
            }
        })
    })
}

/// Lets time pass for every character: clocks, graphs, fades, root motion and bounds. It poses nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_advance(scene: RigworkScene, seconds: f32) -> RigworkResult {
    change_scene(scene, |world| Ok(world.animators.advance(seconds, &mut world.scene)?))
}

/// Lists what happened in the last advance.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_events(
    scene: RigworkScene,
    mut events: Out<RigworkEvent>,
    capacity: usize,
    count: Out<usize>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let listed = world.animators.events().map(|(instance, event)| {
            let (kind, name) = match event.kind {
                EventKind::Marker(name) => (RIGWORK_EVENT_MARKER, name),
                EventKind::Loop => (RIGWORK_EVENT_LOOP, ""),
                EventKind::End => (RIGWORK_EVENT_END, ""),
                EventKind::Enter(state) => (RIGWORK_EVENT_ENTER, state),
                EventKind::Leave(state) => (RIGWORK_EVENT_LEAVE, state),
                _ => (RIGWORK_NONE, ""),
            };
            let clip = event.clip.index() as u32;
            RigworkEvent {
                instance: instance.into(),
                name: name.into(),
                kind,
                clip,
                layer: event.layer.index() as u32,
                weight: event.weight,
            }
        });
        events.list(capacity, "events", &count, listed)
    })
}

/// Poses characters into the caller's memory, which is only written and so may be mapped from a GPU. Character `i` gets
/// the model-space matrices from `palettes[i * palette_length]` on, and the morph weights from `weights[i * weight_count]`
/// on. Both numbers must be at least those of its RigworkModelInfo. An instance with no animator is given as it stands.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_pose(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    mut palettes: Out<RigworkMatrix>,
    palette_length: u32,
    mut weights: Out<f32>,
    weight_count: u32,
) -> RigworkResult {
    let palette_length = palette_length as usize;
    let weight_count = weight_count as usize;
    change_scene(scene, |world| {
        // Check that every pose fits before any is written.
        let instances = instances.slice(count, "instances")?;
        world.requests.clear();
        for (index, &instance) in instances.iter().enumerate() {
            let layout = world.instance(instance)?.nodes().layout();
            if layout.palette_len() > palette_length || layout.weight_count() > weight_count {
                let needed = format_args!("{} matrices and {} weights", layout.palette_len(), layout.weight_count());
                return Err(Failure::invalid(format_args!("the pose of `instances[{index}]` has {needed}")));
            }
            world.requests.push(PoseRequest::new(
                instance.id(),
                index * palette_length,
                index * weight_count,
                f32::INFINITY,
            ));
        }

        // The animators pose those that they have.
        let palettes: &mut [Mat3x4] =
            bytemuck::cast_slice_mut(palettes.slice(count.saturating_mul(palette_length), "palettes")?);
        let weights = weights.slice(count.saturating_mul(weight_count), "weights")?;
        world.animators.evaluate(PoseTargets::new(&world.scene, &mut world.requests, palettes, weights));

        // The rest are copied as they stand.
        for request in world.requests.iter().filter(|request| !request.written) {
            let nodes = world.scene[request.instance].nodes();
            for (slot, matrix) in palettes[request.palette_start..].iter_mut().zip(nodes.palette()) {
                *slot = matrix;
            }
            weights[request.weights_start..][..nodes.morph_weights().len()].copy_from_slice(nodes.morph_weights());
        }
        Ok(())
    })
}

/// Where one bone of each character is in the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_crowd_bone_matrices(
    scene: RigworkScene,
    instances: In<RigworkInstance>,
    count: usize,
    bone: u32,
    mut matrices: Out<RigworkMatrix>,
) -> RigworkResult {
    read_scene(scene, |world| {
        for (&instance, matrix) in world.instances(&instances, count)?.iter().zip(matrices.slice(count, "matrices")?) {
            *matrix = world.animator(instance)?.world_transform(bone as usize, world.instance(instance)?)?.into();
        }
        Ok(())
    })
}
