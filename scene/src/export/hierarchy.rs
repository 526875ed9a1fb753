//! Plans the file's nodes: the model's own, in order, and then helpers for what one glTF node cannot say.
//!
//! A glTF node has one mesh, one skin and no shear, and its levels of detail are other nodes. So a model's node may
//! need:
//!
//! - a child to *carry* parts that are disabled, or are deformed in another way than its first,
//! - a parent that takes its shear,
//! - a *stand-in* for each coarser level, which `MSFT_lod` names.

use std::collections::{HashMap, HashSet};

use super::moves::Moves;
use super::part_sets::{Deformation, PartSet, part_sets};
use super::shear;
use super::written_levels::WrittenLevels;
use crate::error::ensure;
use crate::{Assets, ChannelTarget, Extras, Model, NodeId, NodePart, NodeRef, PartLevel, Result, Transform};

#[derive(Default)]
pub(super) struct PlannedNode<'a> {
    /// `None` for a helper.
    pub source: Option<NodeRef<'a>>,
    pub name: String,
    pub parent: Option<usize>,
    pub transform: Transform,
    pub hidden: bool,
    pub draw: Option<Draw<'a>>,
    /// The nodes that stand in for it at each coarser level of detail.
    pub coarser: Vec<usize>,
    /// Their `MSFT_screencoverage` as the file had it; `None` takes the model's screen sizes.
    pub coverage: Option<Option<&'a str>>,
    /// The extras of a stand-in that is no longer one of the model's nodes.
    pub extras: Extras,
    /// The mesh that the file gave it.
    pub source_mesh: Option<usize>,
}

/// Parts of one node that can be one glTF mesh, at one level of detail.
#[derive(Clone)]
pub(super) struct Draw<'a> {
    pub owner: NodeRef<'a>,
    pub parts: Vec<&'a NodePart>,
    pub level: usize,
    pub deformation: Deformation,
}

pub(super) struct Hierarchy<'a> {
    pub nodes: Vec<PlannedNode<'a>>,
    /// By node id; `None` where a node was removed.
    index_of: Vec<Option<usize>>,
    /// The planned nodes that a node's morph weights reach, and how many weights each takes.
    morphed: HashMap<NodeId, Vec<(usize, usize)>>,
    /// What each planned node draws at its coarser levels, in order.
    coarser_draws: Vec<(usize, Option<Draw<'a>>)>,
    written_levels: WrittenLevels<'a>,
}

impl<'a> Hierarchy<'a> {
    /// Notes in `moves` which nodes an index would no longer find.
    pub fn new(model: &'a Model, moves: &mut Moves) -> Result<Self> {
        // Number the nodes that are left. Removing one moves all that follow.
        let sources = model.nodes();
        let mut index_of = vec![None; sources.id_count()];
        for (index, node) in sources.iter().enumerate() {
            index_of[node.id().index()] = Some(index);
        }
        let written_levels = WrittenLevels::of(model, moves);
        if let Some(removed) = index_of.iter().position(Option::is_none) {
            let reason = format_args!("node {removed} was removed, which moves the later nodes");
            moves.add(removed..index_of.len().max(model.notes.source.node_meshes.len()), reason);
        }

        // Plan a node for each, as yet without its parts.
        let mut hierarchy =
            Self { nodes: Vec::new(), index_of, morphed: HashMap::new(), coarser_draws: Vec::new(), written_levels };
        for node in sources.iter() {
            let finite = node.transform().is_finite() && node.morph_weights().iter().all(|weight| weight.is_finite());
            ensure!(finite, "{} has a transform or a morph weight that is not finite", node.id());
            let parent = node.parent().filter(|_| !hierarchy.is_stand_in(node.id()));
            hierarchy.push(PlannedNode {
                source: Some(node),
                name: node.name().to_owned(),
                parent: parent.and_then(|parent| hierarchy.index(parent)),
                transform: node.transform(),
                source_mesh: source_mesh(model, node.id().index()),
                hidden: !node.is_visible(),
                ..PlannedNode::default()
            });
        }
        let dropped = hierarchy.restore_written_levels(model)?;

        // Give each its matrix and its parts, with helpers where they need them.
        let animated = animated_nodes(model.assets());
        for (index, node) in sources.iter().enumerate() {
            let (owner, parts) = hierarchy.written_levels.parts_of(node, sources)?;
            hierarchy.nodes[index].transform = owner.transform();
            hierarchy.plan_matrix(index, owner);
            hierarchy.plan_parts(index, owner, parts, model.assets(), animated.contains(&node.id()));
            let is_carrier = hierarchy.nodes[index].draw.as_ref().is_some_and(|draw| draw.deformation.morph_count > 0);
            if !node.morph_weights().is_empty() && !is_carrier {
                let id = node.id();
                moves.add(
                    id.index()..id.index() + 1,
                    format_args!("the morph targets of {id} are now on a child of it"),
                );
            }
        }
        for (index, owner, parts) in dropped {
            hierarchy.plan_parts(index, owner, parts, model.assets(), false);
        }
        Ok(hierarchy)
    }

    /// Adds the stand-ins that import took off the end of the nodes, and links each chain. Returns the index, the owner
    /// and the parts of each that was added.
    fn restore_written_levels(&mut self, model: &'a Model) -> Result<Vec<(usize, NodeRef<'a>, &'a [NodePart])>> {
        let Some(levels) = self.written_levels.levels else { return Ok(Vec::new()) };
        let mut dropped = Vec::new();
        for (file_index, (node, owner)) in (levels.first_dropped..).zip(&levels.dropped) {
            let owner = model.nodes().get(*owner)?;
            let index = self.push(PlannedNode {
                name: node.name.clone(),
                transform: owner.transform(),
                extras: node.extras.clone(),
                source_mesh: source_mesh(model, file_index),
                ..PlannedNode::default()
            });
            dropped.push((index, owner, &node.parts[..]));
        }
        let has_same_sizes = levels.screen_sizes == model.assets().lod_screen_sizes;
        for chain in &levels.chains {
            let index_of = |id: &NodeId| match id.index().checked_sub(levels.first_dropped) {
                Some(index) => Some(dropped[index].0),
                None => self.index(*id),
            };
            let coarser = chain.stand_ins.iter().filter_map(index_of).collect();
            if let Some(owner) = self.index(chain.owner) {
                self.nodes[owner].coarser = coarser;
                self.nodes[owner].coverage = has_same_sizes.then_some(chain.coverage.as_deref());
            }
        }
        Ok(dropped)
    }

    /// Whether the node is written as a level of another, and so belongs to no parent and no scene.
    pub fn is_stand_in(&self, id: NodeId) -> bool {
        self.written_levels.is_stand_in(id)
    }

    /// The meshes of every level that will be written.
    pub fn drawn_levels(&self) -> impl Iterator<Item = PartLevel> {
        let draws = self.nodes.iter().filter_map(|node| node.draw.as_ref());
        let draws = draws.chain(self.coarser_draws.iter().filter_map(|(_, draw)| draw.as_ref()));
        draws.flat_map(|draw| draw.parts.iter().filter_map(|part| part.level(draw.level)))
    }

    pub fn index(&self, id: NodeId) -> Option<usize> {
        *self.index_of.get(id.index())?
    }

    pub fn morphed_by(&self, id: NodeId) -> &[(usize, usize)] {
        self.morphed.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn push(&mut self, node: PlannedNode<'a>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a helper that stands where `parent` does.
    pub fn add_child(&mut self, parent: usize, role: &str) -> usize {
        let name = format!("{} {role}", self.nodes[parent].name).trim_start().to_owned();
        self.push(PlannedNode { name, parent: Some(parent), ..PlannedNode::default() })
    }

    /// The topmost ancestor of every node.
    pub fn roots(&self) -> Vec<usize> {
        let mut roots: Vec<usize> =
            self.nodes.iter().enumerate().map(|(index, node)| node.parent.unwrap_or(index)).collect();
        // Each round doubles the distance jumped, so even one long chain takes few.
        while roots.iter().any(|&above| roots[above] != above) {
            roots = roots.iter().map(|&above| roots[above]).collect();
        }
        roots
    }

    /// glTF allows only matrices that split into a transform, so shear takes a second node above.
    fn plan_matrix(&mut self, index: usize, node: NodeRef<'_>) {
        let Some(matrix) = node.matrix() else { return };
        self.nodes[index].transform = Transform::try_from_matrix(&matrix).unwrap_or_else(|| {
            let (outer, inner) = shear::split(&matrix);
            let helper = self.add_child(index, "shear");
            self.nodes[helper].parent = self.nodes[index].parent.replace(helper);
            self.nodes[helper].transform = outer;
            inner
        });
    }

    fn plan_parts(
        &mut self,
        index: usize,
        node: NodeRef<'a>,
        parts: &'a [NodePart],
        assets: &Assets,
        is_animated: bool,
    ) {
        let sets = part_sets(parts, assets);
        // A stand-in replaces a whole subtree and is not animated with it, so only a bare, still node can have one.
        let is_bare =
            sets.len() == 1 && node.children().is_empty() && node.camera().is_none() && node.light().is_none();
        let may_have_stand_ins = is_bare && !is_animated;
        for set in sets {
            let enabled = set.parts[0].enabled;
            let fits =
                enabled && self.nodes[index].draw.is_none() && (set.deformations.len() == 1 || may_have_stand_ins);
            let carrier = if fits { index } else { self.add_child(index, "parts") };
            self.nodes[carrier].hidden |= !enabled;
            self.plan_levels(carrier, node, &set);
        }
    }

    fn plan_levels(&mut self, carrier: usize, owner: NodeRef<'a>, set: &PartSet<'a>) {
        let draw =
            |level: usize| Some(Draw { owner, parts: set.parts.clone(), level, deformation: set.deformations[level]? });
        self.nodes[carrier].draw = draw(0);
        self.coarser_draws.extend((1..set.deformations.len()).map(|level| (carrier, draw(level))));
        if let Some(deformation) = set.deformations[0].filter(|deformation| deformation.morph_count > 0) {
            self.morphed.entry(owner.id()).or_default().push((carrier, deformation.morph_count));
        }
    }

    /// Moves to a hidden child what a planned node draws, if `is_unwanted` picks its index and the parts' owner.
    pub fn hide_draws(&mut self, is_unwanted: impl Fn(usize, NodeId) -> bool) {
        // Move the draws.
        let mut carriers: Vec<usize> = (0..self.nodes.len()).collect();
        for (index, carrier) in carriers.iter_mut().enumerate() {
            if let Some(draw) = self.nodes[index].draw.take_if(|draw| is_unwanted(index, draw.owner.id())) {
                *carrier = self.add_child(index, "parts");
                self.nodes[*carrier].draw = Some(draw);
                self.nodes[*carrier].hidden = true;
            }
        }

        // Morph weights and coarser levels follow them.
        let morphed = self.morphed.values_mut().flatten().map(|(carrier, _)| carrier);
        for carrier in morphed.chain(self.coarser_draws.iter_mut().map(|(carrier, _)| carrier)) {
            *carrier = carriers[*carrier];
        }
    }

    /// Adds a node for each coarser level. They come last, where a loader can drop them and shift no other.
    pub fn add_stand_ins(&mut self) {
        for (carrier, draw) in std::mem::take(&mut self.coarser_draws) {
            let PlannedNode { name, transform, coarser, .. } = &self.nodes[carrier];
            let name = format!("{name} LOD{}", coarser.len() + 1).trim_start().to_owned();
            let stand_in = self.push(PlannedNode { name, transform: *transform, draw, ..PlannedNode::default() });
            self.nodes[carrier].coarser.push(stand_in);
        }
    }
}

fn source_mesh(model: &Model, file_index: usize) -> Option<usize> {
    model.notes.source.node_meshes.get(file_index)?.map(|mesh| mesh as usize)
}

fn animated_nodes(assets: &Assets) -> HashSet<NodeId> {
    let channels = assets.clips().iter().flat_map(|clip| &clip.channels);
    let node_of = |target: &ChannelTarget| match *target {
        ChannelTarget::Node { node, .. } => Some(node),
        ChannelTarget::Pointer(_) => None,
    };
    channels.filter_map(|channel| node_of(&channel.target)).collect()
}
