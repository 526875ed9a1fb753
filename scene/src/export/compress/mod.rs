//! Rounds geometry and keys so that meshopt's codecs can make them small.
//!
//! Positions, UVs, translations and scales stay floats, rounded to multiples of a power of two and stored through the
//! extension's exponential filter. Integers would be no smaller, and would need a transform on every node, skin and
//! texture to undo them, so that nodes would no longer be where the game expects.

mod grid;
mod keys;
mod vertices;

use std::collections::HashMap;

use self::grid::Grid;
pub(super) use self::vertices::with_weights_in_bytes;
use crate::error::ensure;
use crate::process::stretch::Stretches;
use crate::{Aabb, AlphaMode, MaterialId, Mesh, Model, Result, Stamp, TextureSlot};

/// A node's own parts get at most this many bits fewer than the model, so that a cup in a landscape keeps its shape.
const BITS_LOST_BY_SMALL_NODES: u32 = 4;
/// The UVs of a material that span less than this, as on a palette, are as fine as if they spanned this much.
const LEAST_UV_SPAN: f32 = 1.0 / 16.0;
/// Rounding is off by half a step, so this keeps a UV within a quarter of a texel.
const UV_STEP_IN_TEXELS: f32 = 0.5;

/// A humanoid's fingertip is about this far down its tree. Keys get one more bit each time that a model doubles it.
const USUAL_DEPTH: u32 = 16;
/// All that the quaternion filter holds.
const MOST_ROTATION_BITS: u32 = 16;

/// Settings for [`Model::to_compressed_glb`]. Each is a number of bits, and one more halves that error.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Compression {
    /// For positions and their morph offsets, across the model's longest side; from 8 to 22. Translation keys get 2 more.
    pub position_bits: u32,
    /// For UVs, across one image; from 8 to 22. More are used where that would be off by over a quarter of a texel.
    pub uv_bits: u32,
    /// For normals and tangents; from 4 to 16. Over 8 take twice the room.
    pub normal_bits: u32,
    /// For each number of a rotation key; from 8 to 16.
    pub rotation_bits: u32,
}

impl Default for Compression {
    /// 14, 12, 8 and 13 bits.
    fn default() -> Self {
        Self { position_bits: 14, uv_bits: 12, normal_bits: 8, rotation_bits: 13 }
    }
}

/// How one mesh is treated.
#[derive(Clone, Copy)]
struct Treatment {
    positions: Grid,
    uvs: Grid,
    /// The order of blended triangles shows.
    is_blended: bool,
    /// Its tangents were made at load, and a reader can make them again.
    drops_tangents: bool,
}

/// The settings, worked out for one model.
pub(super) struct Quantizer {
    settings: Compression,
    /// By the stamp of a mesh that has its own vertices.
    treatments: HashMap<Stamp, Treatment>,
    /// For a mesh that is not listed there.
    usual: Treatment,
    /// By node id, the longest side of the model in the units of the node's translation.
    reaches: Vec<f32>,
    /// What keys get beyond the settings, since the errors of a long chain of joints add up.
    more_key_bits: u32,
}

impl Quantizer {
    pub fn new(model: &Model, settings: &Compression) -> Result<Self> {
        let Compression { position_bits, uv_bits, normal_bits, rotation_bits } = *settings;
        for (name, bits, range) in [
            ("position", position_bits, 8..=22),
            ("UV", uv_bits, 8..=22),
            ("normal", normal_bits, 4..=16),
            ("rotation", rotation_bits, 8..=MOST_ROTATION_BITS),
        ] {
            ensure!(range.contains(&bits), "{name} bits must be from {} to {}, not {bits}", range.start(), range.end());
        }

        // Meshes that share a grid still meet where they did.
        let all_meshes = model.assets().meshes().iter().fold(Aabb::EMPTY, |all, mesh| all.union(mesh.bounds()));
        let positions = Grid::across(longest_side(all_meshes), position_bits);
        let usual = Treatment { positions, uvs: Grid::across(1.0, uv_bits), is_blended: false, drops_tangents: false };

        // Keys are as fine as the model's size in each node's own units asks, and finer in a deep tree.
        let stretches = Stretches::new(model);
        let size = longest_side(model.bounds());
        let mut reaches = vec![size; model.nodes().id_count()];
        let mut depths = vec![1_u32; reaches.len()];
        for node in model.nodes().parents_first() {
            depths[node.id().index()] += node.parent().map_or(0, |parent| depths[parent.index()]);
            reaches[node.id().index()] /= node.parent().map_or(1.0, |parent| stretches.of_node(parent));
        }
        let doublings = (depths.into_iter().max().unwrap_or(0) / USUAL_DEPTH).checked_ilog2().unwrap_or(0);
        let more_key_bits = doublings.min(MOST_ROTATION_BITS - rotation_bits);

        let mut quantizer =
            Self { settings: settings.clone(), treatments: HashMap::new(), usual, reaches, more_key_bits };
        quantizer.refine_positions(model, &stretches, size);
        quantizer.follow_materials(model);
        Ok(quantizer)
    }

    fn treatment(&self, mesh: &Mesh) -> Treatment {
        self.treatments.get(&mesh.stamp()).copied().unwrap_or(self.usual)
    }

    fn treatment_mut(&mut self, mesh: &Mesh) -> &mut Treatment {
        let owner = mesh.shared_vertices().map_or(mesh, |(owner, _)| owner);
        self.treatments.entry(owner.stamp()).or_insert(self.usual)
    }

    /// Gives a finer grid to the meshes of nodes that are small, or that are scaled up.
    fn refine_positions(&mut self, model: &Model, stretches: &Stretches<'_>, size: f32) {
        let meshes = model.assets().meshes();
        let bits = self.settings.position_bits;
        for node in model.nodes().iter() {
            let drawn =
                || node.parts().iter().flat_map(|part| part.levels.iter().flatten().map(move |at| (part, at.mesh)));
            let own = drawn().fold(Aabb::EMPTY, |all, (_, mesh)| all.union(meshes[mesh.index()].bounds()));
            let stretch =
                drawn().map(|(part, mesh)| stretches.of_part(node, part, &meshes[mesh.index()])).fold(0.0, f32::max);
            let grid = Grid::across(size / stretch, bits)
                .min(Grid::across(longest_side(own), bits - BITS_LOST_BY_SMALL_NODES));
            for (_, mesh) in drawn() {
                let treatment = self.treatment_mut(&meshes[mesh.index()]);
                treatment.positions = treatment.positions.min(grid);
            }
        }
    }

    /// Gives each mesh the UV grid, the order and the tangents that its materials need.
    fn follow_materials(&mut self, model: &Model) {
        // List each material's meshes.
        let assets = model.assets();
        let mut uses: Vec<(&Mesh, MaterialId)> = Vec::new();
        for part in model.nodes().iter().flat_map(|node| node.parts()) {
            for level in part.levels.iter().flatten() {
                let materials = part.variants.iter().map(|&(_, material)| material).chain([level.material]);
                uses.extend(materials.map(|material| (&assets.meshes()[level.mesh.index()], material)));
            }
        }
        uses.sort_by_key(|&(mesh, material)| (material, mesh.stamp()));
        uses.dedup_by_key(|&mut (mesh, material)| (material, mesh.stamp()));

        // Without a normal map, nothing tells a reader that it has tangents to make.
        let needs_given_tangents = (assets.materials().iter())
            .any(|material| material.tangent_uv_set().is_some() && material.texture(TextureSlot::Normal).is_none());
        for uses in uses.chunk_by(|a, b| a.1 == b.1) {
            let material = &assets.materials()[uses[0].1.index()];

            // UVs must be fine enough for its largest image, and for the little of one that a palette uses.
            let mut uvs = self.usual.uvs;
            for (_, texture) in material.textures() {
                let image = &assets.images()[texture.image.index()];
                let texels = image.width().max(image.height()) as f32 * texture.transform.scale.abs().max_element();
                uvs = uvs.min(Grid::across(UV_STEP_IN_TEXELS / texels, 0));
            }
            if material.textures().next().is_some() {
                uvs = uvs.min(Grid::across(uv_span(uses).max(LEAST_UV_SPAN), self.settings.uv_bits));
            }
            for &(mesh, _) in uses {
                let treatment = self.treatment_mut(mesh);
                treatment.uvs = treatment.uvs.min(uvs);
                treatment.is_blended |= material.alpha_mode == AlphaMode::Blend;
                treatment.drops_tangents |=
                    !needs_given_tangents && model.notes.source.generated_tangents.contains(&mesh.stamp());
            }
        }
    }
}

fn longest_side(bounds: Aabb) -> f32 {
    if bounds.is_empty() { 0.0 } else { bounds.size().max_element() }
}

/// The longest side of the box around these meshes' UVs.
fn uv_span(uses: &[(&Mesh, MaterialId)]) -> f32 {
    let uvs =
        uses.iter().filter_map(|(mesh, _)| mesh.vertices().ok()).flat_map(|geometry| geometry.uv_sets.iter().flatten());
    longest_side(Aabb::from_points(uvs.map(|&[u, v]| glam::Vec3::new(u, v, 0.0))))
}
