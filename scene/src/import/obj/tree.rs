//! Objects and groups become nodes, and their faces are sorted by material.

use std::collections::HashMap;

use glam::DVec3;
use rigwork_obj::{Obj, Part};

use super::OVERHEAD_BYTES;
use crate::import::Context;
use crate::{Material, MaterialId, ModelBuilder, ModelScene, Node, NodeId, Result};

/// What the format calls the group of faces that are in none. It serves for their material too.
const DEFAULT_NAME: &str = "default";

/// All that one node draws with one material, wherever in the file it stands.
pub(super) struct FaceSet {
    pub node: NodeId,
    pub material: MaterialId,
    /// Rising indices into [`Obj::parts`]. There are none in a file that is a point cloud.
    pub parts: Vec<usize>,
    /// Where the node stands in the file's coordinates.
    pub origin: DVec3,
}

/// Adds the nodes, as yet without parts. The builder's materials must be those of [`Obj::materials`].
pub(super) fn add_nodes(obj: &Obj, builder: &mut ModelBuilder, context: &Context<'_>) -> Result<Vec<FaceSet>> {
    // Objects come first, so that a node's id is its object's index.
    for object in obj.objects() {
        add_node(&object.to_text(), None, builder, context)?;
    }

    // Give each part its node, and put it in the face set of that node and its material.
    let material_id = |index: Option<usize>| MaterialId::new(index.unwrap_or(obj.materials().len()));
    let mut node_of = HashMap::new();
    let mut set_of = HashMap::new();
    let mut sets = Vec::new();
    let mut has_node = vec![false; obj.groups().len()];
    for (index, part) in obj.parts().iter().enumerate() {
        let key = (part.object(), part.group());
        let node = node_of.get(&key).copied().map_or_else(|| node_for(part, obj, builder, context), Ok)?;
        node_of.insert(key, node);
        if let Some(group) = part.group() {
            has_node[group] = true;
        }
        let material = material_id(part.material());
        let set = *set_of.entry((node, material)).or_insert_with(|| {
            sets.push(FaceSet { node, material, parts: Vec::new(), origin: DVec3::ZERO });
            sets.len() - 1
        });
        sets[set].parts.push(index);
    }

    // A group without faces is still a node.
    for (group, _) in obj.groups().iter().zip(has_node).filter(|(_, has_node)| !has_node) {
        add_node(&group.to_text(), None, builder, context)?;
    }

    // A file of positions alone is a point cloud.
    if sets.is_empty() && !obj.positions().is_empty() {
        let node =
            if builder.nodes.is_empty() { add_node(DEFAULT_NAME, None, builder, context)? } else { NodeId::new(0) };
        sets.push(FaceSet { node, material: MaterialId::new(0), parts: Vec::new(), origin: DVec3::ZERO });
    }
    if sets.iter().any(|set| set.material == material_id(None)) {
        builder.add_material(Material::new(DEFAULT_NAME));
    }
    let roots = builder.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none());
    builder.add_scene(ModelScene::new("", roots.map(|(index, _)| NodeId::new(index)).collect()));
    Ok(sets)
}

/// A group is a child of each object that it appears in.
fn node_for(part: &Part, obj: &Obj, builder: &mut ModelBuilder, context: &Context<'_>) -> Result<NodeId> {
    let group = part.group().map(|group| &obj.groups()[group]);
    match part.object() {
        // 3ds Max repeats each object's name as a group.
        Some(object) if group.is_none_or(|group| group.as_bytes() == obj.objects()[object].as_bytes()) => {
            Ok(NodeId::new(object))
        }
        object => add_node(&group.map_or(DEFAULT_NAME.into(), |group| group.to_text()), object, builder, context),
    }
}

fn add_node(name: &str, parent: Option<usize>, builder: &mut ModelBuilder, context: &Context<'_>) -> Result<NodeId> {
    context.spend(OVERHEAD_BYTES + name.len() as u64)?;
    Ok(builder.add_node(Node { parent: parent.map(NodeId::new), ..Node::new(name) }))
}
