//! Skins and scenes, the two things that glTF wants tied to true roots.
//!
//! A model may list any node in a scene, and may spread a skin's joints over several trees. In glTF a scene lists only
//! nodes without a parent, a skin's joints have one root, and that root is in the scene of whatever uses the skin.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use glam::Mat4;

use super::Document;

use super::elements::{Elements, Usage};
use super::extras::Additions;
use super::hierarchy::{Hierarchy, PlannedNode};
use super::table::{object, unless};
use crate::{ModelScene, NodeId, Nodes, Skin, SkinId, WarningKind};

impl Document<'_> {
    pub fn note_lost_skins(&mut self) {
        let nodes = self.model.nodes();
        let skins = self.model.assets().skins();
        let is_lost =
            |skin: &Skin| skin.joints.is_empty() || skin.joints.iter().any(|&joint| nodes.get(joint).is_err());
        if let Some(lost) = skins.iter().position(is_lost) {
            self.moves
                .add(lost..skins.len(), format_args!("skin {lost} has lost its joints, which moves the later skins"));
        }
    }

    /// Returns each skin's index in the file. One that has lost a joint is in no use, and is left out.
    pub fn add_skins(&mut self, hierarchy: &mut Hierarchy<'_>) -> Vec<Option<usize>> {
        let skins = self.model.assets().skins();
        let spans = subtree_spans(self.model.nodes());
        let joints: Vec<_> = skins.iter().map(|skin| distinct_joints(skin, hierarchy)).collect();
        join_roots(hierarchy, joints.iter().flatten());

        let add = |(index, (skin, joints)): (usize, (&Skin, Option<Vec<usize>>))| {
            let joints = joints?;

            // glTF allows as the skeleton only a node that is above all the joints.
            let holds_joints = |root: &NodeId| {
                skin.joints.iter().all(|joint| spans[root.index()].contains(&spans[joint.index()].start))
            };
            let matrices: Vec<f32> =
                skin.inverse_binds.iter().flat_map(|&bind| Mat4::from(bind).to_cols_array()).collect();
            let entry = object(|entry| {
                entry.optional("name", unless(skin.name.as_str(), "")).member("joints", joints);
                entry.optional("skeleton", skin.root.filter(holds_joints).and_then(|root| hierarchy.index(root)));
                let notes = self.accessor_notes(skin.extras.inner("inverseBindMatrices"), SkinId::new(index));
                entry.member(
                    "inverseBindMatrices",
                    self.buffer.add(Elements::floats(&matrices, 16), Usage::Other, &notes),
                );
                self.write_extras(entry, &skin.extras, SkinId::new(index), Additions::default());
            });
            Some(self.tables.skins.push(entry))
        };
        skins.iter().zip(joints).enumerate().map(add).collect()
    }

    pub fn add_scenes(&mut self, hierarchy: &mut Hierarchy<'_>) {
        let mut scenes = self.model.scenes();
        if scenes.is_empty() && !hierarchy.nodes.is_empty() {
            // A model with no scene shows every node, but a file with none shows nothing in most programs.
            let roots = self.model.nodes().iter().filter(|node| node.parent().is_none());
            scenes.push(ModelScene::new("", roots.map(|node| node.id()).collect()));
        }
        for scene in &mut scenes {
            scene.roots.retain(|&root| !hierarchy.is_stand_in(root));
        }
        let forest = Forest::new(self, hierarchy, &scenes);
        let mut listed_anywhere = HashSet::<usize>::new();
        for (index, scene) in scenes.iter().enumerate() {
            let place = format!("scene {index}");
            let listed = forest.true_roots(scene, hierarchy);
            if listed.iter().map(|&root| forest.drawing[root]).sum::<usize>() > forest.drawing_in(scene) {
                let message = "it lists only true roots now, and so shows more nodes than it did";
                self.warn(WarningKind::Approximated, &place, message);
            }
            listed_anywhere.extend(&listed);
            let entry = object(|entry| {
                entry.optional("name", unless(scene.name.as_str(), "")).optional("nodes", unless(listed, Vec::new()));
                self.write_extras(entry, &scene.extras, place, Additions::default());
            });
            self.tables.scenes.push(entry);
        }
        // Listing a whole tree must not bring into view what no scene held.
        hierarchy.hide_draws(|index, owner| {
            !forest.in_some_scene[owner.index()] && listed_anywhere.contains(&forest.roots[index])
        });
    }
}

/// For each node id, the range that it and its descendants take in depth-first order.
fn subtree_spans(nodes: &Nodes) -> Vec<Range<usize>> {
    let order: Vec<_> = nodes.parents_first().collect();
    let mut spans = vec![0..0; nodes.id_count()];
    for (start, node) in order.iter().enumerate().rev() {
        let end = node.children().iter().map(|child| spans[child.index()].end).fold(start + 1, usize::max);
        spans[node.id().index()] = start..end;
    }
    spans
}

/// glTF lists no joint twice, so a repeat becomes a child that moves with it.
fn distinct_joints(skin: &Skin, hierarchy: &mut Hierarchy<'_>) -> Option<Vec<usize>> {
    let mut joints: Vec<usize> = skin.joints.iter().map(|&joint| hierarchy.index(joint)).collect::<Option<_>>()?;
    let mut seen = HashSet::new();
    for joint in joints.iter_mut().filter(|joint| !seen.insert(**joint)) {
        *joint = hierarchy.add_child(*joint, "joint");
    }
    unless(joints, Vec::new())
}

/// glTF wants a skin's joints in one tree, so trees that share a skin get a common root.
fn join_roots<'j>(hierarchy: &mut Hierarchy<'_>, skins: impl Iterator<Item = &'j Vec<usize>>) {
    let roots = hierarchy.roots();

    // Unite the trees of each skin, by union-find. Trees that no skin ties together stay apart, since they may belong
    // to different scenes.
    let mut leaders: Vec<usize> = (0..roots.len()).collect();
    let mut scattered = BTreeSet::new();
    for pair in skins.flat_map(|joints| joints.windows(2)) {
        let trees = [roots[pair[0]], roots[pair[1]]];
        if trees[0] != trees[1] {
            scattered.extend(trees);
            let [first, second] = trees.map(|tree| leader(&mut leaders, tree));
            leaders[second] = first;
        }
    }

    // Hang the trees of each union under one new node.
    let mut common_roots = HashMap::new();
    for tree in scattered {
        let common = common_roots
            .entry(leader(&mut leaders, tree))
            .or_insert_with(|| hierarchy.push(PlannedNode { name: "Joints".to_owned(), ..PlannedNode::default() }));
        hierarchy.nodes[tree].parent = Some(*common);
    }
}

/// Follows `leaders` to the tree that leads itself, and halves the way for the next time.
fn leader(leaders: &mut [usize], mut tree: usize) -> usize {
    while leaders[tree] != tree {
        leaders[tree] = leaders[leaders[tree]];
        tree = leaders[tree];
    }
    tree
}

/// For each node id, whether one of `scenes` lists it or an ancestor.
fn in_some_scene(nodes: &Nodes, scenes: &[ModelScene]) -> Vec<bool> {
    let mut held = vec![false; nodes.id_count()];
    for root in scenes.iter().flat_map(|scene| &scene.roots) {
        held[root.index()] = true;
    }
    for node in nodes.parents_first() {
        held[node.id().index()] |= node.parent().is_some_and(|parent| held[parent.index()]);
    }
    held
}

/// The file's trees, and what decides which of them a scene must list.
struct Forest {
    roots: Vec<usize>,
    /// For each root, the trees that hold the joints of its skins.
    joint_trees: HashMap<usize, BTreeSet<usize>>,
    in_some_scene: Vec<bool>,
    /// For each root, how many of the model's nodes under it have parts that some scene shows.
    drawing: Vec<usize>,
    spans: Vec<Range<usize>>,
    /// For each index in depth-first order, how many nodes before it have parts.
    drawing_before: Vec<usize>,
}

impl Forest {
    fn new(document: &Document<'_>, hierarchy: &Hierarchy<'_>, scenes: &[ModelScene]) -> Self {
        let nodes = document.model.nodes();
        let skins = document.model.assets().skins();
        let roots = hierarchy.roots();
        let root_of = |id: NodeId| hierarchy.index(id).map(|index| roots[index]);
        let mut joint_trees = HashMap::<_, BTreeSet<_>>::new();
        let mut drawing = vec![0; roots.len()];
        let in_some_scene = in_some_scene(nodes, scenes);
        let mut drawing_before = vec![0];
        for (node, root) in nodes.parents_first().filter_map(|node| Some((node, root_of(node.id())?))) {
            let draws = usize::from(!node.parts().is_empty() && in_some_scene[node.id().index()]);
            drawing[root] += draws;
            drawing_before.push(drawing_before[drawing_before.len() - 1] + draws);
            for joint in node.parts().iter().filter_map(|part| skins[part.skin?.index()].joints.first()) {
                joint_trees.entry(root).or_default().extend(root_of(*joint));
            }
        }
        Self { roots, joint_trees, in_some_scene, drawing, spans: subtree_spans(nodes), drawing_before }
    }

    /// The trees that hold a scene's nodes, and then those that hold their joints.
    fn true_roots(&self, scene: &ModelScene, hierarchy: &Hierarchy<'_>) -> Vec<usize> {
        let mut seen = HashSet::new();
        let own = scene.roots.iter().filter_map(|&node| hierarchy.index(node)).map(|index| self.roots[index]);
        let mut listed: Vec<usize> = own.filter(|&root| seen.insert(root)).collect();

        // A tree of joints may have skinned parts too, so the list grows as it is walked.
        let mut next = 0;
        while let Some(root) = listed.get(next) {
            listed.extend(self.joint_trees.get(root).into_iter().flatten().filter(|&&tree| seen.insert(tree)));
            next += 1;
        }
        listed
    }

    /// How many nodes with parts the model shows in `scene`.
    fn drawing_in(&self, scene: &ModelScene) -> usize {
        let mut spans: Vec<_> = scene.roots.iter().map(|root| self.spans[root.index()].clone()).collect();
        spans.sort_by_key(|span| span.start);

        // A subtree within another counts once.
        spans.dedup_by(|later, earlier| later.start < earlier.end);
        spans.into_iter().map(|span| self.drawing_before[span.end] - self.drawing_before[span.start]).sum()
    }
}
