//! The `HIERARCHY` section: joints become nodes, and each lists what a frame holds for it.

use glam::Vec3;

use super::words::Words;
use crate::import::Context;
use crate::{Error, ErrorKind, ModelBuilder, Node, NodeId, Result};

/// Three for the position and three for the rotation.
const MOST_COLUMNS: usize = 6;

pub(super) struct Joint {
    pub node: NodeId,
    pub offset: Vec3,
    pub columns: Vec<Column>,
}

/// One number of each frame, with the index of its axis.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Position(usize),
    /// In degrees.
    Rotation(usize),
}

/// Reads up to and including the word `MOTION`. Gives the joints that have columns, in the columns' order.
pub(super) fn read(words: &mut Words<'_>, builder: &mut ModelBuilder, context: &Context<'_>) -> Result<Vec<Joint>> {
    words.expect("HIERARCHY")?;
    let mut joints: Vec<Joint> = Vec::new();
    let mut open: Vec<NodeId> = Vec::new();
    loop {
        let word = words.next();
        let keyword = word.unwrap_or_default().to_ascii_uppercase();
        match (keyword.as_str(), open.last().copied()) {
            ("ROOT", None) | ("JOINT", _) | ("END", Some(_)) => {
                let parent = open.last().copied();
                let mut node = Node::new(words.name());
                if let Some(parent) = parent.filter(|_| keyword == "END") {
                    node.name = format!("{}_end", builder.nodes[parent.index()].name);
                }
                node.parent = parent;
                check_room(builder, &node, context).map_err(|error| error.at(words.place()))?;
                words.expect("{")?;
                open.push(builder.add_node(node));
            }
            ("OFFSET", Some(node)) => {
                let offset = Vec3::from([words.number()?, words.number()?, words.number()?].map(|along| along as f32));
                builder.nodes[node.index()].transform.translation = offset;
            }
            ("CHANNELS", Some(node)) => {
                if joints.last().is_some_and(|last| last.node.index() >= node.index()) {
                    return Err(words.error("a joint's CHANNELS must come once, before its children"));
                }
                joints.push(Joint { node, offset: Vec3::ZERO, columns: read_columns(words)? });
            }
            ("}", Some(_)) => _ = open.pop(),
            ("MOTION", None) if !builder.nodes.is_empty() => break,
            (_, Some(_)) => return Err(words.unexpected(word, "OFFSET, CHANNELS, JOINT, End Site or `}`")),
            (_, None) if builder.nodes.is_empty() => return Err(words.unexpected(word, "ROOT")),
            (_, None) => return Err(words.unexpected(word, "ROOT or MOTION")),
        }
    }
    joints.retain(|joint| !joint.columns.is_empty());
    for joint in &mut joints {
        joint.offset = builder.nodes[joint.node.index()].transform.translation;
    }
    Ok(joints)
}

fn check_room(builder: &ModelBuilder, node: &Node, context: &Context<'_>) -> Result<()> {
    let limit = context.limits().max_elements;
    if builder.nodes.len() >= limit {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("there are more joints than the limit max_elements of {limit}"),
        ));
    }
    context.spend((size_of::<[Node; 2]>() + node.name.len()) as u64)
}

fn read_columns(words: &mut Words<'_>) -> Result<Vec<Column>> {
    let count = words.count()?;
    if count > MOST_COLUMNS {
        return Err(words.error(format!("a joint has {count} channels, and can have {MOST_COLUMNS} at most")));
    }
    let mut columns = Vec::with_capacity(count);
    for _ in 0..count {
        let word = words.next();
        columns.push(match word.unwrap_or_default().to_ascii_lowercase().as_bytes() {
            [axis @ b'x'..=b'z', kind @ ..] if kind == b"position" => Column::Position(usize::from(axis - b'x')),
            [axis @ b'x'..=b'z', kind @ ..] if kind == b"rotation" => Column::Rotation(usize::from(axis - b'x')),
            _ => return Err(words.unexpected(word, "a channel such as Xposition or Zrotation")),
        });
    }
    Ok(columns)
}
