//! Makes one instance's paint part of a model, which is what export writes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::error::ensure;
use crate::shared::Shared;
use crate::{Mesh, MeshId, Model, ModelInstance, NodeId, Result, Stamp};

impl Model {
    /// A separate model whose vertex colours are the paint of `instance`, at every level of detail. It shares the
    /// images and the other meshes with this one, and an edit to either leaves the other alone.
    ///
    /// A mesh that several nodes draw is copied for each node on which it was painted.
    ///
    /// # Errors
    /// When `instance` is of another model, or a painted mesh's CPU copy was released.
    pub fn with_paint(&self, instance: &ModelInstance) -> Result<Self> {
        ensure!(instance.model_key() == self.key(), "the painted instance is of another model");
        let mut copy = Self {
            shared: Arc::new(Shared::new(Arc::clone(&self.assets))),
            assets: Arc::clone(&self.assets),
            nodes: self.nodes.clone(),
            scenes: self.scenes.clone(),
            chosen_scene: self.chosen_scene,
            notes: self.notes.clone(),
        };
        let mut painted_meshes = HashMap::<(NodeId, Stamp), Mesh>::new();
        for (mesh, nodes) in self.nodes_by_mesh() {
            let mut nodes_left = nodes.len();
            for node in nodes {
                let Some(paint) = instance.paint_on(&self.assets, node, mesh) else { continue };
                let original = &self.assets.meshes[mesh.index()];
                // A level that shared the vertices of a finer mesh shares its painted ones.
                let shared = original.shared_vertices().and_then(|(owner, indices)| {
                    painted_meshes.get(&(node, owner.stamp())).map(|owner| owner.with_triangles(indices.to_vec()))
                });
                let painted = shared.unwrap_or_else(|| with_colors(original, paint))?;
                painted_meshes.insert((node, original.stamp()), painted.clone());

                // The last node to draw a mesh keeps its id, so that no mesh is left unused.
                if nodes_left == 1 {
                    copy.replace_mesh(mesh, painted)?;
                } else {
                    let painted = copy.add_mesh(painted);
                    copy.swap_mesh_on(node, mesh, painted)?;
                    nodes_left -= 1;
                }
            }
        }
        Ok(copy)
    }

    /// The nodes that draw each mesh, at any level.
    fn nodes_by_mesh(&self) -> BTreeMap<MeshId, BTreeSet<NodeId>> {
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for node in self.nodes.iter() {
            for level in node.parts().iter().flat_map(|part| part.levels.iter().flatten()) {
                users.entry(level.mesh).or_default().insert(node.id());
            }
        }
        users
    }

    fn swap_mesh_on(&mut self, node: NodeId, old: MeshId, new: MeshId) -> Result<()> {
        let parts = self.nodes.get(node)?.parts().to_vec();
        let mut nodes = self.nodes_mut();
        for (index, mut part) in parts.into_iter().enumerate() {
            for level in part.levels.iter_mut().flatten().filter(|level| level.mesh == old) {
                level.mesh = new;
            }
            nodes.replace_part(node, index, part)?;
        }
        Ok(())
    }
}

fn with_colors(mesh: &Mesh, colors: &[[u8; 4]]) -> Result<Mesh> {
    let mut geometry = mesh.geometry()?.clone();
    geometry.colors = colors.iter().map(|color| color.map(|byte| f32::from(byte) / 255.0)).collect();
    Mesh::new(geometry)
}
