//! The nodes form a forest.

use crate::error::Warnings;
use crate::{Error, NodeIndex, Tables, WarningKind};

/// Returns each node's parent. A node that is listed twice in one place is kept once.
pub(crate) fn hierarchy(tables: &mut Tables<'_>, warnings: &mut Warnings) -> Result<Vec<Option<NodeIndex>>, Error> {
    let parents = link_parents(tables, warnings)?;
    refuse_cycles(&parents)?;

    // Each node remembers the last scene that listed it, which finds repeats without a set for each scene.
    let mut last_scene = vec![usize::MAX; parents.len()];
    for (index, scene) in tables.scenes.iter_mut().enumerate() {
        let pointer = format_args!("/scenes/{index}/nodes");
        scene.nodes.retain(|&root| {
            let repeated = std::mem::replace(&mut last_scene[root.get()], index) == index;
            if repeated {
                warnings.add(WarningKind::Hierarchy, pointer, format_args!("lists node {root} twice"));
            } else if let Some(parent) = parents[root.get()] {
                warnings.add(WarningKind::Hierarchy, pointer, format_args!("node {root} is a child of node {parent}"));
            }
            !repeated
        });
    }
    Ok(parents)
}

fn link_parents(tables: &mut Tables<'_>, warnings: &mut Warnings) -> Result<Vec<Option<NodeIndex>>, Error> {
    let mut parents = vec![None; tables.nodes.len()];
    for (index, node) in tables.nodes.iter_mut().enumerate().filter(|(_, node)| !node.children.is_empty()) {
        let parent = NodeIndex::new(index);
        let pointer = format_args!("/nodes/{index}/children");
        let mut shared = None;
        node.children.retain(|&child| {
            let earlier = parents[child.get()].replace(parent);
            match earlier {
                Some(other) if other != parent => shared = Some((child, other)),
                Some(_) => warnings.add(WarningKind::Hierarchy, pointer, format_args!("lists node {child} twice")),
                None => {}
            }
            earlier.is_none()
        });
        if let Some((child, other)) = shared {
            return Err(Error::invalid(pointer, format_args!("node {child} is already a child of node {other}")));
        }
    }
    Ok(parents)
}

/// Climbs from each node until it meets a root or an earlier climb, so each node is visited once.
fn refuse_cycles(parents: &[Option<NodeIndex>]) -> Result<(), Error> {
    let mut climbed_from = vec![None; parents.len()];
    for start in (0..parents.len()).map(NodeIndex::new) {
        let mut next = Some(start);
        while let Some(node) = next {
            match climbed_from[node.get()] {
                Some(origin) if origin == start => {
                    return Err(Error::invalid(format_args!("/nodes/{node}"), "is its own ancestor, in a cycle"));
                }
                Some(_) => break,
                None => {
                    climbed_from[node.get()] = Some(start);
                    next = parents[node.get()];
                }
            }
        }
    }
    Ok(())
}
