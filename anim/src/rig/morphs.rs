//! Morph targets by name.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use rigwork_scene::{Assets, NodeId, Nodes};

#[derive(Debug, Clone, Default)]
pub(crate) struct Morphs {
    pub names: Vec<String>,
    pub indices: HashMap<String, usize>,
    /// For each name, the morph weights that it stands for; one at least.
    pub weights: Vec<Vec<usize>>,
    /// The nodes that have morph weights, and where those lie. An edited instance may keep them elsewhere.
    pub nodes: Vec<(NodeId, Range<usize>)>,
}

impl Morphs {
    pub fn new(nodes: &Nodes, assets: &Assets) -> Self {
        let mut morphs = Self::default();
        for node in nodes.iter().filter(|node| !node.morph_weights().is_empty()) {
            let levels = node.parts().iter().flat_map(|part| part.levels.iter().flatten());
            for names in levels.map(|level| assets.meshes()[level.mesh.index()].morph_names()) {
                for ((target, name), weight) in names.iter().enumerate().zip(node.morph_weight_range()) {
                    let name = if name.is_empty() { Cow::Owned(target.to_string()) } else { name.into() };
                    morphs.add(&name, weight);
                }
            }
            morphs.nodes.push((node.id(), node.morph_weight_range()));
        }
        morphs
    }

    fn add(&mut self, name: &str, weight: usize) {
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.to_owned(), self.names.len());
            self.names.push(name.to_owned());
            self.weights.push(Vec::new());
            self.names.len() - 1
        });
        if self.weights[index].last() != Some(&weight) {
            self.weights[index].push(weight);
        }
    }
}
