//! Objects and groups become nodes, each with one part for each material and kind of primitive.

use std::collections::HashMap;

use rigwork_obj::{Obj, Part};

use super::geometry::Meshing;
use crate::import::Context;
use crate::{Geometry, Material, MaterialId, Mesh, ModelBuilder, ModelScene, Node, NodeId, NodePart, Result};

/// What the format calls the group of faces that are in none. It serves for their material too.
const DEFAULT_NAME: &str = "default";

/// About what a node or a mesh takes, apart from its name and arrays.
const OVERHEAD_BYTES: u64 = 512;

/// All that one node draws with one material, wherever in the file it stands.
struct Batch<'a> {
    node: NodeId,
    material: Option<usize>,
    parts: Vec<&'a Part>,
}

/// The builder's first materials must be those of [`Obj::materials`].
pub(super) fn add_nodes(obj: &Obj, builder: &mut ModelBuilder, context: &mut Context<'_>) -> Result<()> {
    let batches = add_empty_nodes(obj, builder, context)?;
    let mut meshing = Meshing::new(obj, context);
    let mut default_material = None;
    for Batch { node, material, parts } in batches {
        let add_default = || builder.add_material(Material::new(DEFAULT_NAME));
        let material = material.map_or_else(|| *default_material.get_or_insert_with(add_default), MaterialId::new);
        let geometries = meshing.geometries(&parts, &builder.assets.materials[material.index()], context)?;
        for geometry in geometries {
            let name = builder.nodes[node.index()].name.clone();
            context.spend(OVERHEAD_BYTES + name.len() as u64)?;
            let mesh = builder.add_mesh(Mesh::new(Geometry { name, ..geometry })?);
            builder.nodes[node.index()].parts.push(NodePart::new(mesh, material));
        }
    }
    let roots = builder.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none());
    builder.add_scene(ModelScene::new("", roots.map(|(index, _)| NodeId::new(index)).collect()));
    Ok(())
}

/// Objects come first, so that a node's id is its object's index. A group is a child of each object that it appears in.
fn add_empty_nodes<'a>(obj: &'a Obj, builder: &mut ModelBuilder, context: &Context<'_>) -> Result<Vec<Batch<'a>>> {
    let mut add_node = |name: &str, parent: Option<usize>| {
        context.spend(OVERHEAD_BYTES + name.len() as u64)?;
        Ok::<_, crate::Error>(builder.add_node(Node { parent: parent.map(NodeId::new), ..Node::new(name) }))
    };
    for object in obj.objects() {
        add_node(&object.to_text(), None)?;
    }
    let (mut node_of, mut batch_of, mut batches) = (HashMap::new(), HashMap::new(), Vec::new());
    let mut has_node = vec![false; obj.groups().len()];
    for part in obj.parts() {
        let key @ (object, group) = (part.object(), part.group());
        let node = match (node_of.get(&key), object, group.map(|group| &obj.groups()[group])) {
            (Some(&node), ..) => node,
            // 3ds Max repeats each object's name as a group.
            (_, Some(object), group) if group.is_none_or(|it| it.as_bytes() == obj.objects()[object].as_bytes()) => {
                NodeId::new(object)
            }
            (_, _, group) => add_node(&group.map_or(DEFAULT_NAME.into(), |group| group.to_text()), object)?,
        };
        node_of.insert(key, node);
        group.into_iter().for_each(|group| has_node[group] = true);
        let batch = *batch_of.entry((node, part.material())).or_insert_with(|| {
            batches.push(Batch { node, material: part.material(), parts: Vec::new() });
            batches.len() - 1
        });
        batches[batch].parts.push(part);
    }
    for (group, _) in obj.groups().iter().zip(has_node).filter(|(_, has_node)| !has_node) {
        add_node(&group.to_text(), None)?;
    }
    if batches.is_empty() && !obj.positions().is_empty() {
        let is_unnamed = obj.objects().is_empty() && obj.groups().is_empty();
        let node = if is_unnamed { add_node(DEFAULT_NAME, None)? } else { NodeId::new(0) };
        batches.push(Batch { node, material: (!obj.materials().is_empty()).then_some(0), parts: Vec::new() });
    }
    Ok(batches)
}
