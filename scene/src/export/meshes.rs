//! glTF meshes: the parts of one node, as primitives.

use std::collections::{BTreeMap, HashSet};

use rigwork_json::{ObjectWriter, Raw, Style, write_value};

use super::buffer::Usage;
use super::document::{Document, object, unless};
use super::extras::Additions;
use super::hierarchy::Draw;
use crate::{Geometry, MaterialId, NodePart, PartLevel, PrimitiveMode, Result, VariantId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Primitive<'a> {
    drawn: PartLevel,
    variants: &'a [(VariantId, MaterialId)],
}

impl<'a> Document<'a> {
    /// Returns the index of the mesh for `draw`, which every node that draws the same shares.
    pub fn add_mesh(&mut self, draw: &Draw<'a>) -> Result<usize> {
        let primitive =
            |&part: &&'a NodePart| Some(Primitive { drawn: part.level(draw.level)?, variants: &part.variants });
        let primitives: Vec<Primitive> = draw.parts.iter().filter_map(primitive).collect();
        if let Some(&index) = self.written_meshes.get(&primitives) {
            return Ok(index);
        }
        let entries: Vec<String> =
            primitives.iter().map(|&primitive| self.primitive(primitive)).collect::<Result<_>>()?;
        let first = primitives[0].drawn.mesh;
        let mesh = &self.model.assets().meshes()[first.index()];
        let (geometry, names) = (mesh.geometry()?, mesh.morph_names());
        let mut additions = Additions::default();
        if names.iter().any(|name| !name.is_empty()) {
            additions.extra = Some(("targetNames", write_value(Style::Compact, names)));
        }
        let entry = object(|entry| {
            entry.optional("name", unless(geometry.name.as_str(), ""));
            entry.values("primitives", entries.iter().map(|primitive| Raw(primitive)));
            self.write_extras(entry, &geometry.group_extras, first, additions);
        });
        let index = self.tables.meshes.push(entry);
        self.written_meshes.insert(primitives, index);
        Ok(index)
    }

    fn primitive(&mut self, Primitive { drawn, variants }: Primitive<'_>) -> Result<String> {
        let mesh = &self.model.assets().meshes()[drawn.mesh.index()];
        let geometry = mesh.geometry().map_err(|error| error.at(drawn.mesh))?;
        let mut arrays =
            self.written_arrays.remove(&mesh.stamp()).unwrap_or_else(|| self.add_arrays(drawn.mesh, geometry));

        let materials = variants.iter().map(|&(_, material)| material).chain([drawn.material]);
        // glTF wants every UV set that a material reads. Those that the mesh lacks read as zero.
        let needed = materials.clone().map(|material| self.uv_sets_read_by(material)).max().unwrap_or(0);
        while arrays.uv_sets.len() < needed {
            arrays.uv_sets.push(self.buffer.add_sparse(geometry.positions.len(), &[], &[], 2, Usage::Vertices));
        }
        if geometry.tangents.is_empty() || geometry.normals.is_empty() {
            self.lacking_tangents.extend(materials);
        }

        let mut additions = Additions::default();
        if !variants.is_empty() {
            additions.extension("KHR_materials_variants", |extension| write_mappings(extension, variants));
        }
        let entry = object(|entry| {
            arrays.write(entry, needed.max(geometry.uv_sets.len()));
            entry.member("material", drawn.material.index()).optional("mode", mode_code(geometry));
            self.write_extras(entry, &geometry.extras, drawn.mesh, additions);
        });
        self.written_arrays.insert(mesh.stamp(), arrays);
        Ok(entry)
    }
}

/// Where a variant is listed twice, the first counts.
fn write_mappings(extension: &mut ObjectWriter<'_>, variants: &[(VariantId, MaterialId)]) {
    let (mut by_material, mut seen) = (BTreeMap::<usize, Vec<usize>>::new(), HashSet::new());
    for (variant, material) in variants.iter().filter(|(variant, _)| seen.insert(*variant)) {
        by_material.entry(material.index()).or_default().push(variant.index());
    }
    extension.objects("mappings", by_material, |mapping, (material, variants)| {
        mapping.member("material", material).member("variants", variants);
    });
}

fn mode_code(geometry: &Geometry) -> Option<u32> {
    match geometry.mode {
        PrimitiveMode::Points => Some(0),
        PrimitiveMode::Lines => Some(1),
        PrimitiveMode::LineLoop => Some(2),
        PrimitiveMode::LineStrip => Some(3),
        PrimitiveMode::Triangles => None,
        PrimitiveMode::TriangleStrip => Some(5),
        PrimitiveMode::TriangleFan => Some(6),
    }
}
