//! glTF meshes: the parts of one node, as primitives. Those of the model's file come first, in its order.

use std::collections::{BTreeMap, HashMap, HashSet};

use rigwork_json::{ObjectWriter, Raw, Style, write_value};

use super::Document;
use super::buffer::AccessorNotes;
use super::elements::Elements;
use super::extras::Additions;
use super::hierarchy::{Draw, Hierarchy};
use super::part_sets::draws_something;
use super::table::{Table, object, unless};
use crate::{MaterialId, Mesh, NodePart, PartLevel, PrimitiveMode, Result, Stamp, VariantId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Primitive<'a> {
    drawn: PartLevel,
    variants: &'a [(VariantId, MaterialId)],
}

#[derive(Default)]
pub(super) struct Meshes<'a> {
    pub table: Table,
    /// The file's meshes that are written, each with its default weights.
    kept: Vec<(Vec<Primitive<'a>>, &'a [f32])>,
    /// Where each of the file's meshes went.
    by_source_index: Vec<Option<usize>>,
    written: HashMap<Vec<Primitive<'a>>, usize>,
    /// By the stamp of a mesh, the levels that share its vertices.
    levels: HashMap<Stamp, Vec<&'a Mesh>>,
}

impl<'a> Meshes<'a> {
    pub fn default_weights(&self, index: usize) -> &'a [f32] {
        self.kept.get(index).map_or(&[], |&(_, weights)| weights)
    }

    pub fn moved(&self, source_index: usize) -> Option<usize> {
        *self.by_source_index.get(source_index)?
    }
}

impl<'a> Document<'a> {
    /// Decides which of the file's meshes are written, and what is in each. One that an edit has put out of use is left
    /// out, unless an extension may still name it.
    pub fn plan_meshes(&mut self, hierarchy: &Hierarchy<'a>) {
        let source = self.source;
        let meshes = self.model.assets().meshes();
        // The first node that still draws a mesh says what its materials are now.
        let mut drawn: Vec<Option<Vec<Primitive>>> = vec![None; source.meshes.len()];
        for (index, draw) in hierarchy.nodes.iter().filter_map(|node| node.source_mesh.zip(node.draw.as_ref())) {
            let first_mesh = |part: &NodePart| part.level(0).map(|level| level.mesh);
            if drawn[index].is_none()
                && source.meshes[index].parts.first().map(first_mesh) == Some(first_mesh(draw.parts[0]))
            {
                drawn[index] = Some(self.primitives(draw.parts.iter().copied(), 0));
            }
        }

        // Keep those, and the others that are wanted. All primitives of a mesh must have as many morph targets.
        for (index, (mesh, drawn)) in source.meshes.iter().zip(drawn).enumerate() {
            let is_wanted = source.has_foreign_indices || !mesh.was_drawn;
            let mut primitives =
                drawn.or_else(|| is_wanted.then(|| self.primitives(&*mesh.parts, 0))).unwrap_or_default();
            let morph_count = |primitive: &Primitive<'_>| meshes[primitive.drawn.mesh.index()].morph_names().len();
            let Some(count) = primitives.first().map(morph_count) else {
                if source.has_foreign_indices && self.meshes.kept.len() == index {
                    self.moves.add(
                        index..source.meshes.len(),
                        format_args!("mesh {index} is empty, which moves the later meshes"),
                    );
                }
                self.meshes.by_source_index.push(None);
                continue;
            };
            primitives.retain(|primitive| morph_count(primitive) == count);
            self.meshes.by_source_index.push(Some(self.meshes.kept.len()));
            self.meshes.kept.push((primitives, if mesh.weights.len() == count { &mesh.weights } else { &[] }));
        }

        // Note the levels that share each mesh's vertices, which must be written with them.
        let kept = self.meshes.kept.iter().flat_map(|(primitives, _)| primitives).map(|primitive| primitive.drawn);
        let mut seen = HashSet::new();
        for mesh in kept.chain(hierarchy.drawn_levels()).map(|level| &meshes[level.mesh.index()]) {
            if let Some((owner, _)) = mesh.shared_vertices().filter(|_| seen.insert(mesh.stamp())) {
                self.meshes.levels.entry(owner.stamp()).or_default().push(mesh);
            }
        }
    }

    fn primitives(&self, parts: impl IntoIterator<Item = &'a NodePart>, level: usize) -> Vec<Primitive<'a>> {
        let meshes = self.model.assets().meshes();
        let primitive = |part: &'a NodePart| {
            let drawn = part.level(level).filter(|drawn| draws_something(&meshes[drawn.mesh.index()]))?;
            Some(Primitive { drawn, variants: &part.variants })
        };
        parts.into_iter().filter_map(primitive).collect()
    }

    pub fn add_source_meshes(&mut self) -> Result<()> {
        for index in 0..self.meshes.kept.len() {
            let (primitives, weights) = self.meshes.kept[index].clone();
            self.push_mesh(primitives, weights)?;
        }
        Ok(())
    }

    /// Returns the index of the mesh for `draw`, which every node that draws the same shares. `source_mesh` is the one
    /// that the file gave the node.
    pub fn add_mesh(&mut self, draw: &Draw<'a>, source_mesh: Option<usize>) -> Result<usize> {
        let primitives = self.primitives(draw.parts.iter().copied(), draw.level);
        let own =
            source_mesh.and_then(|mesh| self.meshes.moved(mesh)).filter(|&own| self.meshes.kept[own].0 == primitives);
        match own.or_else(|| self.meshes.written.get(&primitives).copied()) {
            Some(index) => Ok(index),
            None => self.push_mesh(primitives, &[]),
        }
    }

    fn push_mesh(&mut self, primitives: Vec<Primitive<'a>>, weights: &[f32]) -> Result<usize> {
        let entries: Vec<String> =
            primitives.iter().map(|&primitive| self.primitive(primitive)).collect::<Result<_>>()?;
        let first = primitives[0].drawn.mesh;
        let mesh = &self.model.assets().meshes()[first.index()];
        let geometry = mesh.vertices()?;
        let names = mesh.morph_names();
        let mut additions = Additions::default();
        if names.iter().any(|name| !name.is_empty()) {
            additions.extra = Some(("targetNames", write_value(Style::Compact, names)));
        }
        let entry = object(|entry| {
            entry.optional("name", unless(geometry.name.as_str(), ""));
            entry.values("primitives", entries.iter().map(|primitive| Raw(primitive)));
            entry.optional("weights", unless(weights, &[]));
            self.write_extras(entry, &geometry.group_extras, first, additions);
        });
        let index = self.meshes.table.push(entry);
        self.meshes.written.entry(primitives).or_insert(index);
        Ok(index)
    }

    fn primitive(&mut self, Primitive { drawn, variants }: Primitive<'_>) -> Result<String> {
        let mesh = &self.model.assets().meshes()[drawn.mesh.index()];
        let owner = mesh.shared_vertices().map_or(mesh, |(owner, _)| owner);
        let geometry = owner.geometry().map_err(|error| error.at(drawn.mesh))?;

        // The vertices are written once, for all primitives that draw them.
        let mut arrays = match self.written_arrays.remove(&owner.stamp()) {
            Some(arrays) => arrays,
            None => {
                let levels = self.meshes.levels.remove(&owner.stamp()).unwrap_or_default();
                self.add_arrays(drawn.mesh, owner, &levels).map_err(|error| error.at(drawn.mesh))?
            }
        };

        let materials = variants.iter().map(|&(_, material)| material).chain([drawn.material]);
        // glTF wants every UV set that a material reads. Those that the mesh lacks read as zero.
        let needed = materials.clone().map(|material| self.uv_sets_read_by(material)).max().unwrap_or(0);
        while arrays.uv_sets.len() < needed {
            arrays.uv_sets.push(self.buffer.add_sparse(
                arrays.vertex_count,
                &[],
                Elements::floats(&[], 2),
                &AccessorNotes::default(),
            ));
        }
        if geometry.tangents.is_empty() || geometry.normals.is_empty() {
            self.lacking_tangents.extend(materials);
        }

        let mut additions = Additions::default();
        if !variants.is_empty() {
            additions.extension("KHR_materials_variants", |extension| write_mappings(extension, variants));
        }
        let entry = object(|entry| {
            let mode = arrays.write(entry, mesh.stamp(), needed.max(geometry.uv_sets.len()));
            entry.optional("material", (self.implied_material != Some(drawn.material)).then(|| drawn.material.index()));
            entry.optional("mode", mode_code(mode));
            self.write_extras(entry, &geometry.extras, drawn.mesh, additions);
        });
        self.written_arrays.insert(owner.stamp(), arrays);
        Ok(entry)
    }
}

/// Where a variant is listed twice, the first counts.
fn write_mappings(extension: &mut ObjectWriter<'_>, variants: &[(VariantId, MaterialId)]) {
    let mut by_material = BTreeMap::<usize, Vec<usize>>::new();
    let mut seen = HashSet::new();
    for (variant, material) in variants.iter().filter(|(variant, _)| seen.insert(*variant)) {
        by_material.entry(material.index()).or_default().push(variant.index());
    }
    extension.objects("mappings", by_material, |mapping, (material, variants)| {
        mapping.member("material", material).member("variants", variants);
    });
}

fn mode_code(mode: PrimitiveMode) -> Option<u32> {
    match mode {
        PrimitiveMode::Points => Some(0),
        PrimitiveMode::Lines => Some(1),
        PrimitiveMode::LineLoop => Some(2),
        PrimitiveMode::LineStrip => Some(3),
        PrimitiveMode::Triangles => None,
        PrimitiveMode::TriangleStrip => Some(5),
        PrimitiveMode::TriangleFan => Some(6),
    }
}
