//! Rigs and graphs, which characters share, and what all calls on one animator have in common.

mod bones;
mod clips;
mod crowd;
mod state;

use bytemuck::Zeroable;
use rigwork_anim::graph::Description;
use rigwork_anim::{Animator, AnimatorError, Graph, Rig};

use crate::failure::{Failure, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::model::RigworkModel;
use crate::model::kinds::{
    RIGWORK_NAMED_CLIP, RIGWORK_NAMED_MORPH, RIGWORK_NAMED_NODE, RIGWORK_NAMED_PARAMETER, found,
};
use crate::pointers::{In, Out, Text};
use crate::scene::{RigworkInstance, RigworkScene, change_scene, read_scene};

/// A model's skeleton and clips, prepared for playing. Animators keep theirs after the handle is destroyed.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkRig {
    pub bits: u64,
}
handle!(RigworkRig, Rig, "rig");

/// A state machine for the characters of one rig. Animators keep theirs after the handle is destroyed.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkGraph {
    pub bits: u64,
}
handle!(RigworkGraph, Graph, "graph");

fn change_animator(
    scene: RigworkScene,
    instance: RigworkInstance,
    change: impl FnOnce(&mut Animator) -> Result<(), AnimatorError>,
) -> RigworkResult {
    change_scene(scene, |world| Ok(change(world.animator_mut(instance)?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_rig_create(model: RigworkModel, rig: Out<RigworkRig>) -> RigworkResult {
    guard(|| model.read(|model| rig.put("rig", || Ok(RigworkRig::create(Rig::new(model))))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_rig_destroy(rig: RigworkRig) -> RigworkResult {
    guard(|| rig.destroy())
}

/// Reads and checks the JSON of a graph file, which need not end in a zero.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_graph_create(
    rig: RigworkRig,
    json: In<std::ffi::c_char>,
    length: usize,
    graph: Out<RigworkGraph>,
) -> RigworkResult {
    guard(|| {
        rig.read(|rig| {
            let description = Description::from_json(bytemuck::cast_slice::<_, u8>(json.slice(length, "json")?))?;
            graph.put("graph", || Ok(RigworkGraph::create(Graph::new(rig, description)?)))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_graph_destroy(graph: RigworkGraph) -> RigworkResult {
    guard(|| graph.destroy())
}

/// The index of a bone, a clip, a morph target or a parameter. `kind` is a RIGWORK_NAMED constant. The index holds for
/// every character with the same rig, or for a parameter the same graph.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_animator_find(
    scene: RigworkScene,
    instance: RigworkInstance,
    kind: u32,
    name: Text,
    index: Out<u32>,
) -> RigworkResult {
    read_scene(scene, |world| {
        let animator = world.animator(instance)?;
        let name = name.get("name")?;
        index.put("index", || match kind {
            RIGWORK_NAMED_NODE => Ok(animator.rig().bone(name)?.index() as u32),
            RIGWORK_NAMED_CLIP => Ok(animator.clip(name)?.id().index() as u32),
            RIGWORK_NAMED_MORPH => found(animator.rig().find_morph(name), "morph target", name),
            RIGWORK_NAMED_PARAMETER => {
                Ok(animator.graph().ok_or_else(|| Failure::not_found("graph"))?.parameter(name)? as u32)
            }
            _ => Err(Failure::invalid("an animator finds only nodes, clips, morph targets and parameters")),
        })
    })
}
