//! What a node tree draws, and the matrices that drawing needs.

use std::collections::HashMap;
use std::ops::Range;

use super::entry::Entry;
use crate::{Aabb, Assets, LightId, Mat3x4, MaterialId, MeshId, NodeId, SkinId};

/// The contract between animation and drawing for one node tree.
///
/// A pose is drawn from a *palette* of model-space matrices and an array of morph weights. Slot `i` of the palette
/// is the global transform of `slot_nodes()[i]` times `slot_offsets()[i]`. Skins take one slot a joint, with its
/// inverse bind matrix as the offset; other nodes take one for each copy that they draw.
#[derive(Debug, Clone)]
pub struct Layout {
    slot_nodes: Vec<NodeId>,
    slot_offsets: Vec<Mat3x4>,
    weight_count: usize,
    /// Never empty.
    levels: Vec<Vec<DrawPart>>,
    /// The parts of all levels that take more than one slot, sorted by their slots, and without those that would give
    /// the same bounds as another.
    wide_parts: Vec<DrawPart>,
    /// Those that have a part at some level, by rising id.
    drawing_nodes: Vec<NodeId>,
    lights: Vec<(NodeId, LightId)>,
}

/// An enabled part of a shown node, at one level of detail.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawPart {
    /// The node that has the part.
    pub node: NodeId,
    /// The part's index among that node's parts.
    pub part: usize,
    /// What is drawn.
    pub mesh: MeshId,
    /// Its slot. [`ModelInstance::material_of`](crate::ModelInstance::material_of) applies variants and overrides.
    pub material: MaterialId,
    /// Whether `palette` holds the joints of a skin. If not, the mesh is drawn once for each of its slots.
    pub skinned: bool,
    /// Its slots in the palette.
    pub palette: Range<usize>,
    /// Its morph weights, one for each of the mesh's targets.
    pub weights: Range<usize>,
}

impl DrawPart {
    /// How many times the mesh is drawn.
    pub fn copy_count(&self) -> usize {
        if self.skinned { 1 } else { self.palette.len() }
    }
}

impl Layout {
    pub(super) fn empty() -> Self {
        Self {
            slot_nodes: Vec::new(),
            slot_offsets: Vec::new(),
            weight_count: 0,
            levels: vec![Vec::new()],
            wide_parts: Vec::new(),
            drawing_nodes: Vec::new(),
            lights: Vec::new(),
        }
    }

    pub(super) fn new<'a>(
        shown: impl Iterator<Item = (NodeId, &'a Entry)> + Clone,
        assets: &Assets,
        weight_count: usize,
    ) -> Self {
        let mut level_count = 1;
        let mut part_count = 0;
        for part in shown.clone().flat_map(|(_, entry)| entry.parts.iter()) {
            level_count = level_count.max(part.levels.len());
            part_count += 1;
        }

        // Most parts are drawn at the finest level, and take one slot.
        let mut layout = Self { weight_count, levels: vec![Vec::new(); level_count], ..Self::empty() };
        layout.levels[0].reserve_exact(part_count);
        layout.slot_nodes.reserve_exact(part_count);
        layout.slot_offsets.reserve_exact(part_count);
        let mut skin_slots = HashMap::new();
        for (node, entry) in shown {
            layout.lights.extend(entry.light.map(|light| (node, light)));
            layout.add_parts(node, entry, assets, &mut skin_slots);
        }

        // Skins and copies cost the most to measure, so list each distinct one once for `bounds`.
        let source = |part: &DrawPart| (part.palette.start, part.mesh, part.weights.clone().next());
        layout.wide_parts.extend(layout.levels.iter().flatten().filter(|part| part.palette.len() > 1).cloned());
        layout.wide_parts.sort_unstable_by_key(source);
        layout.wide_parts.dedup_by_key(|part| source(part));
        layout
    }

    fn add_parts(
        &mut self,
        node: NodeId,
        entry: &Entry,
        assets: &Assets,
        skin_slots: &mut HashMap<SkinId, Range<usize>>,
    ) {
        let mut rigid_slots = None;
        for (index, part) in entry.parts.iter().enumerate().filter(|(_, part)| part.enabled) {
            for level in 0..self.levels.len() {
                let Some(drawn) = part.level(level) else { continue };
                let mesh = &assets.meshes[drawn.mesh.index()];
                let skin = part.skin.filter(|_| mesh.joint_count() > 0);

                // All users of a skin share its slots, and all rigid parts of a node share the node's.
                let palette = match skin {
                    Some(id) => skin_slots.entry(id).or_insert_with(|| {
                        let skin = &assets.skins[id.index()];
                        self.add_slots(skin.joints.iter().copied().zip(skin.inverse_binds.iter().copied()))
                    }),
                    None => rigid_slots.get_or_insert_with(|| {
                        let copies = entry.copies.iter().map(|&copy| Mat3x4::from(copy));
                        let itself = entry.copies.is_empty().then_some(Mat3x4::IDENTITY);
                        self.add_slots(copies.chain(itself).map(|offset| (node, offset)))
                    }),
                };
                if self.drawing_nodes.last() != Some(&node) {
                    self.drawing_nodes.push(node);
                }
                let first_weight = entry.weight_range().start;
                // Most nodes have no weights, and need not wait for their mesh to say so.
                let weight_count = if entry.weights.is_empty() { 0 } else { mesh.morph_names().len() };
                self.levels[level].push(DrawPart {
                    node,
                    part: index,
                    mesh: drawn.mesh,
                    material: drawn.material,
                    skinned: skin.is_some(),
                    palette: palette.clone(),
                    weights: first_weight..first_weight + weight_count,
                });
            }
        }
    }

    fn add_slots(&mut self, slots: impl Iterator<Item = (NodeId, Mat3x4)>) -> Range<usize> {
        let start = self.slot_nodes.len();
        for (node, offset) in slots {
            self.slot_nodes.push(node);
            self.slot_offsets.push(offset);
        }
        start..self.slot_nodes.len()
    }

    /// The number of matrices in a palette.
    #[inline]
    pub fn palette_len(&self) -> usize {
        self.slot_nodes.len()
    }

    /// The node behind each slot.
    pub fn slot_nodes(&self) -> &[NodeId] {
        &self.slot_nodes
    }

    /// The matrix that each slot applies before its node's global transform.
    pub fn slot_offsets(&self) -> &[Mat3x4] {
        &self.slot_offsets
    }

    /// The number of morph weights in a pose.
    #[inline]
    pub fn weight_count(&self) -> usize {
        self.weight_count
    }

    /// The number of levels of detail; one at least.
    #[inline]
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    /// What is drawn at `level`, in node order. A level past the last gives the last.
    #[inline]
    pub fn parts(&self, level: usize) -> &[DrawPart] {
        &self.levels[level.min(self.levels.len() - 1)]
    }

    pub(super) fn drawing_nodes(&self) -> &[NodeId] {
        &self.drawing_nodes
    }

    /// The lights of the shown nodes.
    pub fn lights(&self) -> &[(NodeId, LightId)] {
        &self.lights
    }

    /// A model-space box that holds every level in the given pose.
    ///
    /// # Panics
    /// When `palette` or `weights` is shorter than this layout says, or `assets` are another model's.
    pub fn bounds(&self, assets: &Assets, palette: &[Mat3x4], weights: &[f32]) -> Aabb {
        self.bounds_with(assets, |slot| palette[slot], weights)
    }

    /// As [`bounds`](Self::bounds), asking `slot` only for the matrices that count.
    pub(super) fn bounds_with(&self, assets: &Assets, slot: impl Fn(usize) -> Mat3x4, weights: &[f32]) -> Aabb {
        let mesh_of = |part: &DrawPart| &assets.meshes[part.mesh.index()];
        let posed = |part: &DrawPart| {
            // A mesh uses few of its skin's joints, and the matrices of the others need not be worked out.
            let is_idle = |joint: usize| part.skinned && mesh_of(part).joint_bounds()[joint].is_empty();
            let matrix = |(joint, index)| if is_idle(joint) { Mat3x4::IDENTITY } else { slot(index) };
            mesh_of(part).posed_bounds(
                part.skinned,
                part.palette.clone().enumerate().map(matrix),
                &weights[part.weights.clone()],
            )
        };
        let unplaced = |part: &DrawPart| {
            mesh_of(part).posed_bounds(false, std::iter::once(Mat3x4::IDENTITY), &weights[part.weights.clone()])
        };

        // Parts with one matrix are measured one by one, and the others together where they share their slots.
        let mut total = union(self.levels.iter().flatten().filter(|part| part.palette.len() <= 1).map(posed));
        for parts in self.wide_parts.chunk_by(|a, b| a.palette == b.palette) {
            total = total.union(if parts[0].skinned {
                union(parts.iter().map(posed))
            } else {
                // One box for all of a node's parts is copied, or this would take their number times that of the
                // copies.
                let one_copy = union(parts.iter().map(unplaced));
                union(parts[0].palette.clone().map(|copy| one_copy.transformed(&slot(copy))))
            });
        }
        total
    }
}

fn union(boxes: impl Iterator<Item = Aabb>) -> Aabb {
    boxes.fold(Aabb::EMPTY, Aabb::union)
}
