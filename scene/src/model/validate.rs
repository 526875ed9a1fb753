//! The rules that every model obeys.

use std::collections::HashSet;
use std::fmt::Display;

use rustc_hash::FxHashSet;

use crate::error::ensure;
use crate::{
    Assets, ClipId, Error, MaterialId, Mesh, MeshId, Model, ModelScene, Node, NodeId, NodeRef, Result, SkinId,
};

/// Far more than rounding explains, even over hundreds of influences.
const WEIGHT_SUM_TOLERANCE: f32 = 1e-4;

/// Checks every item of a table, and names the one at fault.
pub(super) fn each<T, Id: Display>(
    table: &[T],
    id: impl Fn(usize) -> Id,
    mut check: impl FnMut(&T) -> Result<()>,
) -> Result<()> {
    for (index, item) in table.iter().enumerate() {
        check(item).map_err(|error| error.at(id(index)))?;
    }
    Ok(())
}

/// All but the clips.
pub(super) fn assets(assets: &Assets, node_count: usize) -> Result<()> {
    each(&assets.materials, MaterialId::new, |material| material.validate(assets.images.len()))?;
    each(&assets.skins, SkinId::new, |skin| skin.validate(node_count))?;
    lod_screen_sizes(&assets.lod_screen_sizes)
}

pub(super) fn clips(assets: &Assets, node_count: usize) -> Result<()> {
    each(&assets.clips, ClipId::new, |clip| clip.validate(node_count))
}

pub(super) fn lod_screen_sizes(sizes: &[f32]) -> Result<()> {
    let usable = sizes.iter().all(|size| size.is_finite() && *size >= 0.0);
    ensure!(usable && sizes.is_sorted_by(|a, b| a >= b), "LOD screen sizes must fall toward zero, not be {sizes:?}");
    Ok(())
}

pub(super) fn scenes(scenes: &[ModelScene], node_count: usize) -> Result<()> {
    each(
        scenes,
        |index| format!("scene {index}"),
        |scene| {
            scene.roots.iter().find(|root| root.index() >= node_count).map_or(Ok(()), |id| Err(Error::not_found(id)))
        },
    )
}

pub(super) fn scene_roots(scenes: &[ModelScene], index: usize) -> Result<FxHashSet<NodeId>> {
    let missing = || Error::not_found(format_args!("scene {index}; the model has {}", scenes.len()));
    Ok(scenes.get(index).ok_or_else(missing)?.roots.iter().copied().collect())
}

pub(super) fn nodes(nodes: &[Node], assets: &Assets) -> Result<()> {
    let mut parent_of = Vec::with_capacity(nodes.len());
    each(nodes, NodeId::new, |node| {
        parent_of.push(node.parent);
        node.validate(assets)
    })?;
    parents(&parent_of)
}

/// Checks that every parent exists and that no node is its own ancestor.
fn parents(parent_of: &[Option<NodeId>]) -> Result<()> {
    // Each walk marks the nodes that it passes and stops at a marked one, so all walks together are linear.
    let mut first_walk = vec![usize::MAX; parent_of.len()];
    for start in 0..parent_of.len() {
        let mut current = NodeId::new(start);
        while first_walk[current.index()] == usize::MAX {
            first_walk[current.index()] = start;
            let Some(parent) = parent_of[current.index()] else { break };
            match first_walk.get(parent.index()) {
                None => return Err(Error::not_found(format_args!("{parent} to be its parent")).at(current)),
                Some(&walk) if walk == start => return Err(Error::invalid("it is its own ancestor").at(current)),
                Some(_) => current = parent,
            }
        }
    }
    Ok(())
}

impl Model {
    /// Checks from scratch every rule that a model is meant to keep, for tests and fuzzers.
    ///
    /// # Errors
    /// Names the first rule that is broken. For a model as loaded or built, that is a fault in Rigwork.
    pub fn validate(&self) -> Result<()> {
        assets(&self.assets, self.nodes.id_count())?;
        clips(&self.assets, self.nodes.id_count())?;
        scenes(&self.scenes, self.nodes.id_count())?;
        each(&self.assets.meshes, MeshId::new, validate_mesh)?;
        let mut seen = HashSet::new();
        for node in self.nodes.parents_first() {
            let follows_parent = node.parent().is_none_or(|parent| seen.contains(&parent));
            ensure!(follows_parent && seen.insert(node.id()), "{} is out of order", node.id());
            self.validate_node(node).map_err(|error| error.at(node.id()))?;
        }
        ensure!(seen.len() == self.nodes.iter().count(), "some nodes hang from no root");
        self.validate_layout()
    }

    fn validate_node(&self, node: NodeRef<'_>) -> Result<()> {
        node.to_node().validate(&self.assets)?;
        for &child in node.children() {
            ensure!(self.nodes.get(child)?.parent() == Some(node.id()), "its child, {child}, has another parent");
        }
        let above = node.parent().map(|parent| self.nodes.get(parent)).transpose()?;
        let expected = above.map_or(node.local(), |above| above.global() * node.local());
        ensure!(expected == node.global() || !expected.is_finite(), "its global transform is stale");
        Ok(())
    }

    fn validate_layout(&self) -> Result<()> {
        let layout = self.nodes.layout();
        for &node in layout.slot_nodes() {
            self.nodes.get(node)?;
        }
        ensure!(layout.weight_count() == self.nodes.morph_weights().len(), "the layout miscounts the morph weights");
        for part in (0..layout.level_count()).flat_map(|level| layout.parts(level)) {
            let joints = if part.skinned { self.assets.meshes[part.mesh.index()].joint_count() } else { 1 };
            let fits = part.palette.end <= layout.palette_len() && part.weights.end <= layout.weight_count();
            ensure!(fits && part.palette.len() >= joints, "part {} of {} reads past the pose", part.part, part.node);
        }
        Ok(())
    }
}

fn validate_mesh(mesh: &Mesh) -> Result<()> {
    let Ok(geometry) = mesh.vertices() else { return Ok(()) };
    geometry.validate()?;
    if !geometry.influences.is_empty() {
        for vertex in 0..mesh.vertex_count() {
            let sum: f32 = geometry.influences_of(vertex).map(|(_, weight)| weight).sum();
            ensure!((sum - 1.0).abs() < WEIGHT_SUM_TOLERANCE, "the weights of vertex {vertex} sum to {sum}");
        }
    }
    Ok(())
}
