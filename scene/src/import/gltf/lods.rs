//! `MSFT_lod`, where other nodes stand in for a node at coarser levels.
//!
//! Stand-ins that are bare meshes become levels of the node's own parts. Others are whole subtrees with their own
//! transforms or skins: each is hung beside the node, and its parts are drawn at its level alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use rigwork_glb::{self as glb, NodeIndex};
use rigwork_json::Value;

use super::nodes::node_id;
use super::{Importer, json_tree, spend_on};
use crate::model::source::{Chain, JoinedNode, Role};
use crate::{ChannelTarget, DrawPart, Extras, Node, NodeId, NodePart, Result, WarningKind};

const COVERAGE_KEY: &str = "MSFT_screencoverage";
/// Far past the whole picture. It only keeps a screen size finite.
const MOST_COVERAGE: f64 = 1e12;

/// The parts that nodes had in the file, and what became of each node.
type Written = BTreeMap<NodeIndex, (Vec<NodePart>, Role)>;

impl Importer<'_, '_> {
    /// Nodes and scenes must have been added.
    pub(super) fn join_lods(&mut self) -> Result<()> {
        let document = self.document;
        let indices = (0..document.nodes.len()).map(NodeIndex::new);
        let owners: Vec<NodeIndex> = indices.filter(|&node| !document[node].lods.is_empty()).collect();
        let Some(most_levels) = owners.iter().map(|&node| document[node].lods.len() + 1).max() else { return Ok(()) };
        self.take_screen_sizes(&owners);
        self.builder.unshare_parts();
        // Export undoes the joining, so each node that it touches is noted as it was.
        let mut written = Written::new();
        for &node in &owners {
            self.note(&mut written, node, Role::InTree);
        }

        // Bare stand-ins give their parts to their owners.
        let (bare, subtrees): (Vec<NodeIndex>, Vec<NodeIndex>) =
            owners.iter().partition(|&&node| self.has_bare_stand_ins(node));
        for &node in &bare {
            for &stand_in in &document[node].lods {
                self.note(&mut written, stand_in, Role::BareStandIn(node_id(node)));
            }
            self.merge_levels(node)?;
        }
        let merged: HashSet<NodeIndex> = bare.iter().flat_map(|&node| &document[node].lods).copied().collect();
        for node in &merged {
            self.builder.nodes[node.get()].parts.clear();
        }
        // The layout lists every part at every level.
        let parts: usize = self.builder.nodes.iter().map(|node| node.parts.len()).sum();
        spend_on::<DrawPart>(self.context, parts.saturating_mul(most_levels))?;

        // The others are hung beside theirs.
        self.hang_subtrees(&subtrees, &mut written)?;
        self.drop_trailing(&mut written);

        // Note what each node has now, by which export tells whether it was edited.
        let levels = &mut self.source.levels;
        levels.screen_sizes = self.builder.assets.lod_screen_sizes.clone();
        for (node, (written_parts, role)) in written {
            let joined_parts = self.builder.nodes[node.get()].parts.clone();
            levels.joined.push(JoinedNode { id: node_id(node), written_parts, joined_parts, role });
        }
        Ok(())
    }

    fn note(&self, written: &mut Written, node: NodeIndex, role: Role) {
        let (_, noted) = written.entry(node).or_insert_with(|| (self.builder.nodes[node.get()].parts.clone(), role));
        if *noted == Role::InTree {
            *noted = role;
        }
    }

    /// The model has one list of sizes, so the longest is taken. Coverage is a share of the picture's area.
    fn take_screen_sizes(&mut self, owners: &[NodeIndex]) {
        let mut sizes = vec![1.0_f32];
        for &owner in owners {
            let described = &self.document[owner];
            let tree = described.extra.extras().map(json_tree).unwrap_or_default();
            self.source.levels.chains.push(Chain {
                owner: node_id(owner),
                stand_ins: described.lods.iter().copied().map(node_id).collect(),
                coverage: tree.get(COVERAGE_KEY).map(Value::to_string),
            });

            // Take the coverage out of the node's extras. Its square root is the size at which each level ends.
            let Value::Object(mut members) = tree else { continue };
            let Some((_, coverage)) = members.extract_if(.., |(key, _)| key == COVERAGE_KEY).last() else { continue };
            let ends = coverage.as_array().unwrap_or_default().iter().take(described.lods.len());
            let ends: Vec<f32> =
                ends.map_while(Value::as_f64).map(|area| area.clamp(0.0, MOST_COVERAGE).sqrt() as f32).collect();
            if ends.len() >= sizes.len() {
                sizes = [ends[0].max(1.0)].into_iter().chain(ends).collect();
            }
            self.builder.nodes[owner.get()].extras = with_members(&described.extra, members);
        }
        // `min` also replaces a size that is NaN.
        for level in 1..sizes.len() {
            sizes[level] = sizes[level].min(sizes[level - 1]);
        }
        if sizes.len() > 1 {
            self.builder.set_lod_screen_sizes(&sizes);
        }
    }

    fn has_bare_stand_ins(&self, owner: NodeIndex) -> bool {
        let document = self.document;
        let nodes = &self.builder.nodes;
        let described = &document[owner];
        let node = &nodes[owner.get()];
        described.lods.iter().all(|&index| {
            let other = &document[index];
            let stand_in = &nodes[index.get()];
            let same_transform = stand_in.transform == node.transform && stand_in.matrix == node.matrix;
            let same_skin = other.skin == described.skin || other.mesh.is_none();
            let is_loose = other.children.is_empty() && other.lods.is_empty() && document.parent(index).is_none();
            is_loose && same_skin && (same_transform || other.mesh.is_none())
        })
    }

    /// Pairs the parts of all levels by their indices. A part has one set of variants, so levels that differ in
    /// theirs stay apart.
    fn merge_levels(&mut self, owner: NodeIndex) -> Result<()> {
        let nodes = &self.builder.nodes;
        let levels = || [&owner].into_iter().chain(&self.document[owner].lods).map(|node| &nodes[node.get()].parts);
        let mut merged = Vec::new();
        for index in 0..levels().map(Vec::len).max().unwrap_or(0) {
            let paired = || levels().map(|parts| parts.get(index));
            let first_merged = merged.len();
            for part in paired().flatten() {
                let has_its_variants = |other: &&NodePart| other.variants == part.variants;
                if !merged[first_merged..].iter().any(|other| has_its_variants(&other)) {
                    spend_on::<NodePart>(self.context, levels().count().saturating_mul(1 + part.variants.len()))?;
                    let levels = paired().map(|other| other.filter(has_its_variants)?.level(0)).collect();
                    merged.push(NodePart { levels, ..part.clone() });
                }
            }
        }
        self.builder.nodes[owner.get()].parts = merged;
        Ok(())
    }

    fn hang_subtrees(&mut self, owners: &[NodeIndex], written: &mut Written) -> Result<()> {
        let document = self.document;
        let mut claimed = vec![false; document.nodes.len()];
        let mut beside: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        for &owner in owners {
            let lods = &document[owner].lods;
            let is_free = |&node: &NodeIndex| node != owner && !claimed[node.get()] && document.parent(node).is_none();
            if claimed[owner.get()] || !lods.iter().all(is_free) {
                let message = "levels of detail that are nested, shared or part of the node tree are skipped";
                self.warn(WarningKind::Skipped, format_args!("/nodes/{owner}/extensions/MSFT_lod"), message);
                continue;
            }
            for (level, &root) in [&owner].into_iter().chain(lods).enumerate() {
                if root != owner {
                    self.note(written, root, Role::HungStandIn(node_id(owner)));
                }
                self.confine_to_level(root, level, level == lods.len(), &mut claimed, written);
                self.builder.nodes[root.get()].parent = document.parent(owner).map(node_id);
            }
            beside.insert(node_id(owner), lods.iter().copied().map(node_id).collect());
        }
        for scene in &mut self.builder.scenes {
            let listed: HashSet<NodeId> = scene.roots.iter().copied().collect();
            let stand_ins = scene.roots.iter().filter_map(|root| beside.get(root)).flatten();
            let added: Vec<NodeId> = stand_ins.filter(|node| !listed.contains(node)).copied().collect();
            spend_on::<NodeId>(self.context, added.len())?;
            scene.roots.extend(added);
        }
        Ok(())
    }

    /// Makes the parts under `root` show only at `level`, and beyond it if it is the last.
    fn confine_to_level(
        &mut self,
        root: NodeIndex,
        level: usize,
        is_last: bool,
        claimed: &mut [bool],
        written: &mut Written,
    ) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut claimed[node.get()], true) {
                continue;
            }
            self.note(written, node, Role::InTree);
            for part in &mut self.builder.nodes[node.get()].parts {
                let hidden_after = (!is_last).then_some(None);
                part.levels = std::iter::repeat_n(None, level).chain([part.level(level)]).chain(hidden_after).collect();
            }
            pending.extend(&self.document[node].children);
        }
    }

    /// Removes emptied stand-ins from the end of the table, where no other id shifts. Otherwise each round of export
    /// and import would add more of them.
    fn drop_trailing(&mut self, written: &mut Written) {
        let builder = &mut self.builder;
        let roots = builder.scenes.iter().flat_map(|scene| &scene.roots);
        let joints = builder.assets.skins.iter().flat_map(|skin| skin.joints.iter().chain(&skin.root));
        let channels = builder.assets.clips.iter().flat_map(|clip| &clip.channels);
        let animated = channels.filter_map(|channel| match &channel.target {
            ChannelTarget::Node { node, .. } => Some(node),
            ChannelTarget::Pointer(_) => None,
        });
        let needed = roots.chain(joints).chain(animated).map(|node| node.index() + 1).max().unwrap_or(0);
        let levels = &mut self.source.levels;
        while builder.nodes.len() > needed
            && let Some(last) = written.last_entry().filter(|last| last.key().get() + 1 == builder.nodes.len())
            && let (_, Role::BareStandIn(owner)) = *last.get()
            && let Some(node) = builder.nodes.pop()
        {
            levels.dropped.push((Node { parts: last.remove().0, ..node }, owner));
        }
        levels.dropped.reverse();
        levels.first_dropped = builder.nodes.len();
    }
}

/// The extensions of `extra`, with `members` as the extras.
fn with_members(extra: &glb::Extra<'_>, members: Vec<(String, Value)>) -> Extras {
    let mut extras = Extras::default();
    for (name, json) in extra.extensions() {
        extras.add_extension(name, json);
    }
    if !members.is_empty() {
        extras.set_json(Value::Object(members).to_string());
    }
    extras
}
