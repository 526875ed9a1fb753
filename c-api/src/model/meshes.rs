//! Reading meshes in place.

use bytemuck::Zeroable;
use rigwork_scene::Geometry;

use super::RigworkModel;
use super::kinds::MODES;
use crate::failure::{Result, RigworkResult, guard};
use crate::handles::Handle;
use crate::pointers::{Out, growable};
use crate::values::{RigworkBounds, RigworkString, constant, entry, start_of};

/// An array that the mesh lacks is null.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkMeshInfo {
    pub size: usize,
    pub name: RigworkString,
    pub vertex_count: usize,
    /// Zero where the vertices are taken in order.
    pub index_count: usize,
    pub indices: *const u32,
    /// Three numbers a vertex.
    pub positions: *const f32,
    /// Three numbers a vertex.
    pub normals: *const f32,
    /// Four numbers a vertex.
    pub tangents: *const f32,
    /// Linear RGBA.
    pub colors: *const f32,
    /// A RIGWORK_MODE constant.
    pub mode: u32,
    pub uv_set_count: u32,
    pub influence_set_count: u32,
    pub morph_target_count: u32,
    pub bounds: RigworkBounds,
}

/// Four of the joints that move each vertex, and their weights. Over all sets, a vertex's weights sum to one.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkInfluenceInfo {
    pub size: usize,
    pub joints: *const u16,
    pub weights: *const f32,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkMorphTargetInfo {
    pub size: usize,
    pub name: RigworkString,
    /// How many vertices it lists.
    pub count: usize,
    /// Those vertices, rising; null if it lists them all.
    pub vertices: *const u32,
    /// Three numbers for each listed vertex, or null.
    pub position_offsets: *const f32,
    /// Likewise.
    pub normal_offsets: *const f32,
    /// Likewise.
    pub tangent_offsets: *const f32,
}

growable!(RigworkMeshInfo, RigworkInfluenceInfo, RigworkMorphTargetInfo);

fn with_geometry(model: RigworkModel, mesh: u32, work: impl FnOnce(&Geometry) -> Result) -> RigworkResult {
    guard(|| model.read(|model| work(entry(model.assets().meshes(), mesh, "mesh")?.geometry()?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_mesh(model: RigworkModel, mesh: u32, info: Out<RigworkMeshInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let mesh = entry(model.assets().meshes(), mesh, "mesh")?;
            let geometry = mesh.geometry()?;
            let indices = geometry.indices.as_deref().unwrap_or_default();
            let described = RigworkMeshInfo {
                size: 0,
                name: geometry.name.as_str().into(),
                vertex_count: geometry.positions.len(),
                index_count: indices.len(),
                indices: start_of(indices),
                positions: start_of(&geometry.positions),
                normals: start_of(&geometry.normals),
                tangents: start_of(&geometry.tangents),
                colors: start_of(&geometry.colors),
                mode: constant(&MODES, &geometry.mode),
                uv_set_count: geometry.uv_sets.len() as u32,
                influence_set_count: geometry.influences.len() as u32,
                morph_target_count: geometry.morph_targets.len() as u32,
                bounds: mesh.bounds().into(),
            };
            info.describe("info", &described)
        })
    })
}

/// Two numbers a vertex, with the origin at the top left.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_uvs(model: RigworkModel, mesh: u32, set: u32, uvs: Out<*const f32>) -> RigworkResult {
    with_geometry(model, mesh, |geometry| uvs.put("uvs", || Ok(start_of(entry(&geometry.uv_sets, set, "UV set")?))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_influences(
    model: RigworkModel,
    mesh: u32,
    set: u32,
    info: Out<RigworkInfluenceInfo>,
) -> RigworkResult {
    with_geometry(model, mesh, |geometry| {
        let set = entry(&geometry.influences, set, "influence set")?;
        info.describe(
            "info",
            &RigworkInfluenceInfo { size: 0, joints: start_of(&set.joints), weights: start_of(&set.weights) },
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_morph_target(
    model: RigworkModel,
    mesh: u32,
    target: u32,
    info: Out<RigworkMorphTargetInfo>,
) -> RigworkResult {
    with_geometry(model, mesh, |geometry| {
        let target = entry(&geometry.morph_targets, target, "morph target")?;
        let described = RigworkMorphTargetInfo {
            size: 0,
            name: target.name.as_str().into(),
            count: target.vertices.as_ref().map_or(geometry.positions.len(), Vec::len),
            vertices: start_of(target.vertices.as_deref().unwrap_or_default()),
            position_offsets: start_of(&target.positions),
            normal_offsets: start_of(&target.normals),
            tangent_offsets: start_of(&target.tangents),
        };
        info.describe("info", &described)
    })
}
