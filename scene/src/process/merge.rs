//! Decides which parts never move relative to each other, and merges them.
//!
//! Every node follows an *anchor*: the nearest node above it that can move or be switched by itself, or else the model.
//! Parts with the same anchor, cell and materials form a set. Each set is baked into one part, on a new child of the
//! anchor.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};

use super::bake::{bake, list_mode};
use crate::{
    Assets, ChannelTarget, Mat3x4, MaterialId, Mesh, MeshId, Model, Node, NodeId, NodePart, NodeRef, PartLevel,
    PrimitiveMode, Property, Result, Transform, VariantId,
};

/// A mesh that many nodes draw is copied for each. This many vertices may be added to those that the model had.
const MOST_ADDED_VERTICES: usize = 1 << 24;

/// Merged meshes count from the middle of a cube of this side, where floats are still finer than a millimetre.
const CELL: f32 = 8192.0;

/// Where a node stands, relative to the nearest node that it must follow.
#[derive(Clone, Copy)]
struct Anchored {
    /// `None` for the model itself.
    anchor: Option<NodeId>,
    matrix: Mat3x4,
}

/// What parts must agree on at one level to be drawn as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LevelKey {
    material: MaterialId,
    mode: PrimitiveMode,
    /// Whether it has the directions that its shading depends on, where missing ones cannot be filled in.
    has_directions: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MergeKey {
    anchor: Option<NodeId>,
    /// In steps of [`CELL`] from the anchor.
    cell: [i32; 3],
    levels: Vec<Option<LevelKey>>,
    variants: Vec<(VariantId, MaterialId)>,
}

/// A part that may be merged: its node, its index there, and its matrix in its cell.
struct StaticPart {
    node: NodeId,
    index: usize,
    drawn: NodePart,
    matrix: Mat3x4,
}

impl Model {
    /// Bakes the transforms of static nodes into one part for each material, so that a model of many nodes takes
    /// few draws. Every level of detail is merged.
    ///
    /// The merged parts go on new nodes named "Merged". The old nodes keep their ids, but no longer move what they
    /// drew. Parts that are skinned, morphed, disabled or drawn as [copies](Node::copies) stay as they are, as do
    /// those of animated nodes and joints; static nodes under these merge among themselves and still follow.
    /// Parts merge within cubes of 8 km, so that those far from the origin keep their shape.
    /// Parts that would add over 16 million vertices also stay. Existing instances are not changed.
    ///
    /// # Errors
    /// After [`release_cpu_copies`](Self::release_cpu_copies), or when a baked position is not finite. Nothing
    /// changes then.
    pub fn merge_static(&mut self) -> Result<()> {
        // Bake every set before anything is changed, since baking may fail.
        let sets = affordable(self.static_sets()?, self.assets());
        let mut meshes = Vec::new();
        let mut merged = Vec::new();
        for (key, parts) in &sets {
            merged.push(((key.anchor, key.cell), merged_part(key, parts, self.assets(), &mut meshes)?));
        }
        self.edit_assets(|assets| assets.meshes.extend(meshes));

        // Take the old parts away, last first, so that the indices of the others hold.
        let mut nodes = self.nodes_mut();
        let mut taken: Vec<_> = sets.iter().flat_map(|(_, parts)| parts).map(|part| (part.node, part.index)).collect();
        taken.sort_unstable();
        for (node, index) in taken.into_iter().rev() {
            nodes.remove_part(node, index)?;
        }

        // Add a node for each anchor and cell.
        merged.sort_by_key(|&(site, _)| site);
        for siblings in merged.chunk_by(|a, b| a.0 == b.0) {
            let parts = siblings.iter().map(|(_, part)| part.clone()).collect();
            let (parent, cell) = siblings[0].0;
            let transform = Transform::from_translation(middle_of(cell));
            nodes.add(Node { parent, parts, transform, ..Node::new("Merged") })?;
        }
        Ok(())
    }

    /// The sets of two or more parts that can be one, in the order of their first.
    fn static_sets(&self) -> Result<Vec<(MergeKey, Vec<StaticPart>)>> {
        let assets = self.assets();
        let moving = moving_nodes(self.assets());
        let anchored = self.anchored(&moving);
        let level_count =
            self.nodes().iter().flat_map(|node| node.parts()).map(|part| part.levels.len()).max().unwrap_or(0);
        let mut sets = Vec::new();
        let mut index_of = HashMap::new();
        for node in self.nodes().iter().filter(|node| !moving.contains(&node.id()) && node.copies().is_empty()) {
            let Anchored { anchor, matrix } = anchored[node.id().index()];
            if anchor.is_none() && !node.is_in_scene() {
                continue;
            }
            let cell = (matrix.translation() / CELL).round().as_ivec3().to_array();
            let matrix = Mat3x4::from_translation(-middle_of(cell)) * matrix;
            for (index, part) in node.parts().iter().enumerate().filter(|(_, part)| is_rigid(part, assets)) {
                let levels =
                    (0..level_count).map(|level| part.level(level).map(|drawn| level_key(drawn, assets)).transpose());
                let key =
                    MergeKey { anchor, cell, levels: levels.collect::<Result<_>>()?, variants: part.variants.clone() };
                let set = *index_of.entry(key).or_insert_with_key(|key| {
                    sets.push((key.clone(), Vec::new()));
                    sets.len() - 1
                });
                sets[set].1.push(StaticPart { node: node.id(), index, drawn: part.clone(), matrix });
            }
        }
        sets.retain(|(_, parts)| parts.len() > 1);
        Ok(sets)
    }

    /// Indexed by node id. An anchor is a node that may move, or be shown or hidden, apart from its parent.
    fn anchored(&self, moving: &HashSet<NodeId>) -> Vec<Anchored> {
        let others = self.scenes().into_iter().enumerate().filter(|&(index, _)| Some(index) != self.chosen_scene());
        let roots_elsewhere: HashSet<NodeId> = others.flat_map(|(_, scene)| scene.roots).collect();
        let enters_scene = |node: &NodeRef<'_>| {
            let parent = node.parent().and_then(|parent| self.nodes().get(parent).ok());
            node.is_in_scene() && parent.is_some_and(|parent| !parent.is_in_scene())
        };
        let at = |anchor: Option<NodeId>| Anchored { anchor, matrix: Mat3x4::IDENTITY };
        let mut anchored = vec![at(None); self.nodes().id_count()];
        for node in self.nodes().parents_first() {
            let id = node.id();
            let above = node.parent().map_or(at(None), |parent| anchored[parent.index()]);
            let own = Anchored { matrix: above.matrix * node.local(), ..above };
            let is_switched_off = !(node.is_visible() && node.is_selectable() && node.is_hoverable());
            let is_anchor =
                moving.contains(&id) || roots_elsewhere.contains(&id) || is_switched_off || enters_scene(&node);
            anchored[id.index()] = if is_anchor { at(Some(id)) } else { own };
        }
        anchored
    }
}

fn middle_of(cell: [i32; 3]) -> Vec3 {
    IVec3::from(cell).as_vec3() * CELL
}

/// The nodes that a clip moves or hides, and the joints, which are there to be posed.
fn moving_nodes(assets: &Assets) -> HashSet<NodeId> {
    let moved = |target: &ChannelTarget| match target {
        ChannelTarget::Node { node, property } => (*property != Property::MorphWeights).then_some(*node),
        ChannelTarget::Pointer(pointer) => {
            pointer.strip_prefix("/nodes/")?.split('/').next()?.parse().ok().map(NodeId::new)
        }
    };
    let channels = assets.clips().iter().flat_map(|clip| &clip.channels);
    let joints = assets.skins().iter().flat_map(|skin| &skin.joints).copied();
    channels.filter_map(|channel| moved(&channel.target)).chain(joints).collect()
}

fn is_rigid(part: &NodePart, assets: &Assets) -> bool {
    let has_weights = |level: &PartLevel| assets.meshes()[level.mesh.index()].joint_count() > 0;
    let is_skinned = part.skin.is_some() && part.levels.iter().flatten().any(has_weights);
    // An extension's attributes, such as the shapes of splats, may mean something that a transform would change.
    let has_foreign_attributes = |level: &PartLevel| {
        let geometry = assets.meshes()[level.mesh.index()].vertices();
        geometry.is_ok_and(|geometry| geometry.attributes.iter().any(|attribute| attribute.name.contains(':')))
    };
    part.enabled
        && !is_skinned
        && !part.levels.iter().flatten().any(has_foreign_attributes)
        && part.morph_count(assets) == 0
}

fn level_key(PartLevel { mesh, material }: PartLevel, assets: &Assets) -> Result<LevelKey> {
    let geometry = assets.meshes()[mesh.index()].geometry().map_err(|error| error.at(mesh))?;
    let mode = list_mode(geometry.mode);
    let has_normals = !geometry.normals.is_empty();
    let uses_tangents = assets.materials()[material.index()].tangent_uv_set().is_some();
    let has_directions = match mode {
        PrimitiveMode::Triangles => uses_tangents && has_normals && !geometry.tangents.is_empty(),
        _ => has_normals,
    };
    Ok(LevelKey { material, mode, has_directions })
}

/// In vertices. A mesh with more corners than a closed surface has is charged for those, be they of triangles or lines.
fn baked_size(mesh: &Mesh) -> usize {
    /// A closed surface has two triangles for each vertex.
    const CORNERS_A_VERTEX: usize = 6;
    let corners = mesh.geometry().map_or(0, |geometry| geometry.corner_count()).max(mesh.triangle_count() * 3);
    mesh.vertex_count().max(corners / CORNERS_A_VERTEX)
}

/// The sets that fit within [`MOST_ADDED_VERTICES`].
fn affordable(mut sets: Vec<(MergeKey, Vec<StaticPart>)>, assets: &Assets) -> Vec<(MergeKey, Vec<StaticPart>)> {
    let own: usize = assets.meshes().iter().map(baked_size).sum();
    let mut budget = own.saturating_add(MOST_ADDED_VERTICES);
    sets.retain(|(_, parts)| {
        // A part with few levels is baked again into each further level of its set.
        let level_count = parts.iter().map(|part| part.drawn.levels.len()).max().unwrap_or(0);
        let meshes = parts.iter().flat_map(|part| (0..level_count).filter_map(|level| part.drawn.level(level)));
        let cost = meshes.map(|level| baked_size(&assets.meshes()[level.mesh.index()])).fold(0, usize::saturating_add);
        let fits = cost <= budget;
        if fits {
            budget -= cost;
        }
        fits
    });
    sets
}

/// Adds the part's meshes to `new_meshes`, which will follow those in `assets`.
fn merged_part(key: &MergeKey, parts: &[StaticPart], assets: &Assets, new_meshes: &mut Vec<Mesh>) -> Result<NodePart> {
    let level_count = parts.iter().map(|part| part.drawn.levels.len()).max().unwrap_or(0);
    let mut merge_level = |level: usize, LevelKey { material, .. }: LevelKey| {
        let drawn = parts.iter().filter_map(|part| Some((part.drawn.level(level)?.mesh, part.matrix)));
        let sources = drawn.map(|(mesh, matrix)| Ok((assets.meshes()[mesh.index()].geometry()?, matrix)));
        let geometry = bake(&assets.materials()[material.index()].name, &sources.collect::<Result<Vec<_>>>()?);
        new_meshes.push(Mesh::new(geometry).map_err(|error| error.at(format_args!("the merged mesh of {material}")))?);
        Ok(PartLevel { mesh: MeshId::new(assets.meshes().len() + new_meshes.len() - 1), material })
    };
    let levels = (0..level_count).map(|level| key.levels[level].map(|drawn| merge_level(level, drawn)).transpose());
    Ok(NodePart { levels: levels.collect::<Result<_>>()?, skin: None, variants: key.variants.clone(), enabled: true })
}
