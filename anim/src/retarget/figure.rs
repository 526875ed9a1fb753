//! What retargeting needs to know of one model.

use std::sync::OnceLock;

use rigwork_scene::{Avatar, ChannelTarget, Model, NodeId, Nodes, Property};

use super::bind_pose;
use super::humanoid::Humanoid;
use super::stance::Stance;
use crate::rig::Morphs;

#[derive(Debug, Clone)]
pub(super) struct Figure {
    pub nodes: Nodes,
    pub morphs: Morphs,
    pub avatar: Option<Avatar>,
    /// The pose in which its skins were bound, if it has any.
    pub bound: Option<Stance>,
    humanoid: OnceLock<Option<Humanoid>>,
    /// By node, whether it is a joint or is moved by a clip. In a model with no skin, every node is.
    is_bone: Vec<bool>,
}

impl Figure {
    pub fn new(model: &Model) -> Self {
        let nodes = model.nodes();
        Self {
            nodes: nodes.clone(),
            morphs: Morphs::new(nodes, model.assets()),
            avatar: model.avatar().cloned(),
            bound: bind_pose::bound(nodes, model.assets().skins()),
            humanoid: OnceLock::new(),
            is_bone: bones(model),
        }
    }

    /// Its bones' roles, if it is a humanoid. They are looked for when first asked for.
    pub fn humanoid(&self) -> Option<&Humanoid> {
        let recognize = || {
            let stance = self.bound.clone().unwrap_or_else(|| Stance::saved(&self.nodes));
            let has_skin = self.bound.is_some();
            Humanoid::recognize(&self.nodes, self.avatar.as_ref(), has_skin, &self.is_bone, &stance)
        };
        self.humanoid.get_or_init(recognize).as_ref()
    }

    pub fn is_bone(&self, node: NodeId) -> bool {
        self.is_bone[node.index()]
    }

    pub fn bones(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().map(|node| node.id()).filter(|&node| self.is_bone(node))
    }

    pub fn name(&self, node: NodeId) -> &str {
        self.nodes.get(node).map_or("", |node| node.name())
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node).ok()?.parent()
    }
}

fn bones(model: &Model) -> Vec<bool> {
    let assets = model.assets();
    let mut is_bone = vec![assets.skins().is_empty(); model.nodes().id_count()];
    for joint in assets.skins().iter().flat_map(|skin| &skin.joints) {
        is_bone[joint.index()] = true;
    }
    for channel in assets.clips().iter().flat_map(|clip| &clip.channels) {
        if let ChannelTarget::Node { node, property } = channel.target {
            is_bone[node.index()] |= property != Property::MorphWeights;
        }
    }
    // A VRMA file keeps each expression's weight in a node.
    for driver in model.avatar().into_iter().flat_map(Avatar::expressions).filter_map(|expression| expression.driver())
    {
        is_bone[driver.index()] = false;
    }
    is_bone
}
