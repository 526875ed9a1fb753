//! Reading nodes, skins and what is drawn, in place.

use bytemuck::Zeroable;
use rigwork_scene::{DrawPart, NodeId};

use super::RigworkModel;
use crate::failure::{Failure, RigworkResult, guard};
use crate::handles::Handle;
use crate::pointers::{Out, growable};
use crate::values::{RigworkMatrix, RigworkString, RigworkTransform, entry, index_or_none, start_of};

// C reads a table of ids as one of numbers.
const _: () = assert!(size_of::<NodeId>() == size_of::<u32>() && align_of::<NodeId>() == align_of::<u32>());

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkNodeInfo {
    pub size: usize,
    pub name: RigworkString,
    pub child_count: usize,
    pub children: *const u32,
    /// RIGWORK_NONE for a root.
    pub parent: u32,
    /// Relative to the parent.
    pub transform: RigworkTransform,
    /// From the node's space to the model's.
    pub global: RigworkMatrix,
    pub visible: bool,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkSkinInfo {
    pub size: usize,
    pub name: RigworkString,
    pub joint_count: usize,
    /// The joints' nodes.
    pub joints: *const u32,
    pub inverse_binds: *const RigworkMatrix,
}

/// One mesh that a model draws, and where its share of a pose lies.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkPart {
    pub node: u32,
    pub mesh: u32,
    pub material: u32,
    /// RIGWORK_NONE for a rigid mesh.
    pub skin: u32,
    /// A skinned mesh has a matrix for each joint. A rigid one is drawn once with each.
    pub first_matrix: u32,
    pub matrix_count: u32,
    pub first_weight: u32,
    pub weight_count: u32,
}

growable!(RigworkNodeInfo, RigworkSkinInfo);

/// Merging removes nodes, and their indices then give RIGWORK_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_node(model: RigworkModel, node: u32, info: Out<RigworkNodeInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let node = model.nodes().get(NodeId::new(node as usize))?;
            let described = RigworkNodeInfo {
                size: 0,
                name: node.name().into(),
                child_count: node.children().len(),
                children: start_of(node.children()),
                parent: index_or_none(node.parent().map(NodeId::index)),
                transform: node.transform().into(),
                global: node.global().into(),
                visible: node.is_visible(),
            };
            info.describe("info", &described)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_skin(model: RigworkModel, skin: u32, info: Out<RigworkSkinInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let skin = entry(model.assets().skins(), skin, "skin")?;
            let described = RigworkSkinInfo {
                size: 0,
                name: skin.name.as_str().into(),
                joint_count: skin.joints.len(),
                joints: start_of(&skin.joints),
                inverse_binds: start_of(&skin.inverse_binds),
            };
            info.describe("info", &described)
        })
    })
}

/// Lists what the model draws at a level of detail.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_parts(
    model: RigworkModel,
    level: u32,
    mut parts: Out<RigworkPart>,
    capacity: usize,
    count: Out<usize>,
) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let layout = model.nodes().layout();
            if level as usize >= layout.level_count() {
                return Err(Failure::not_found(format_args!("level {level}; there are {}", layout.level_count())));
            }
            let skin =
                |part: &DrawPart| model.nodes().get(part.node).ok()?.parts()[part.part].skin.filter(|_| part.skinned);
            let listed = layout.parts(level as usize).iter().map(|part| RigworkPart {
                node: part.node.index() as u32,
                mesh: part.mesh.index() as u32,
                material: part.material.index() as u32,
                skin: index_or_none(skin(part).map(|skin| skin.index())),
                first_matrix: part.palette.start as u32,
                matrix_count: part.palette.len() as u32,
                first_weight: part.weights.start as u32,
                weight_count: part.weights.len() as u32,
            });
            parts.list(capacity, "parts", &count, listed)
        })
    })
}
