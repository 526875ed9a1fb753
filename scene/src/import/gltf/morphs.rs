//! Morph targets.

use rigwork_glb::{self as glb, AccessorIndex, Semantic, Shape};

use super::vertices::Source;
use super::{Importer, json_tree, spend_on};
use crate::{MorphTarget, Result, WarningKind};

/// The accessors of a target's position, normal and tangent offsets.
type Offsets = [Option<AccessorIndex>; 3];

const KEPT: [Semantic; 3] = [Semantic::Position, Semantic::Normal, Semantic::Tangent];

/// The names in the extras of a mesh or, as some exporters have it, of a primitive.
pub(super) fn target_names(extra: &glb::Extra<'_>) -> Vec<String> {
    let tree = extra.extras().map(json_tree).unwrap_or_default();
    let names = tree.get("targetNames").and_then(|names| names.as_array()).unwrap_or_default();
    names.iter().map(|name| name.as_str().unwrap_or_default().to_owned()).collect()
}

impl Importer<'_, '_> {
    pub(super) fn read_morph_targets(
        &mut self,
        source: &Source<'_>,
        mesh_names: &[String],
        place: std::fmt::Arguments<'_>,
    ) -> Result<Vec<MorphTarget>> {
        let primitive = source.primitive;
        spend_on::<MorphTarget>(self.context, primitive.targets.len())?;
        let uses_own_names = mesh_names.is_empty() && !primitive.targets.is_empty();
        let names = if uses_own_names { &target_names(&primitive.extra) } else { mesh_names };
        let mut targets = Vec::with_capacity(primitive.targets.len());
        for (index, attributes) in primitive.targets.iter().enumerate() {
            for (semantic, _) in attributes.iter().filter(|(semantic, _)| !KEPT.contains(semantic)) {
                self.warn(WarningKind::Skipped, place, format!("morphing of {:?} is not kept", semantic.to_string()));
            }
            // Offsets to an attribute that the primitive lacks have nothing to move.
            let offsets = KEPT.map(|semantic| {
                let accessor = primitive.attributes.get(&semantic).and(attributes.get(&semantic));
                accessor.filter(|&accessor| self.document[accessor].shape == Shape::Vec3)
            });
            let is_sparse = offsets.iter().flatten().all(|&accessor| self.document[accessor].buffer_view.is_none());
            let target =
                if is_sparse { self.sparse_target(source, offsets) } else { self.dense_target(source, offsets) };
            let name = names.get(index).map_or("", String::as_str);
            spend_on::<u16>(self.context, name.len())?;
            targets.push(MorphTarget { name: name.to_owned(), ..target? });
        }
        Ok(targets)
    }

    fn dense_target(&self, source: &Source<'_>, offsets: Offsets) -> Result<MorphTarget> {
        let [positions, normals, tangents] =
            offsets.map(|accessor| accessor.map_or(Ok(Vec::new()), |accessor| self.elements(source, accessor)));
        Ok(MorphTarget { positions: positions?, normals: normals?, tangents: tangents?, ..MorphTarget::default() })
    }

    /// A target whose accessors start from zeros, read without ever holding those zeros.
    fn sparse_target(&self, source: &Source<'_>, offsets: Offsets) -> Result<MorphTarget> {
        let [positions, normals, tangents] = offsets.map(|accessor| self.sparse_offsets(source, accessor));
        let lists = [positions?, normals?, tangents?];
        let mut vertices: Vec<u32> = lists.iter().flatten().map(|&(vertex, _)| vertex).collect();
        vertices.sort();
        vertices.dedup();
        let [positions, normals, tangents] = lists.map(|list| {
            let mut spread = vec![[0.0; 3]; if list.is_empty() { 0 } else { vertices.len() }];
            list.into_iter().for_each(|(vertex, by)| spread[vertices.partition_point(|&other| other < vertex)] = by);
            spread
        });
        Ok(MorphTarget { vertices: Some(vertices), positions, normals, tangents, ..MorphTarget::default() })
    }

    /// Each moved vertex of the source, with its offset.
    fn sparse_offsets(&self, source: &Source<'_>, accessor: Option<AccessorIndex>) -> Result<Vec<(u32, [f32; 3])>> {
        let sparse = accessor.map(|accessor| self.accessors.read_sparse::<[f32; 3]>(accessor, self.context));
        let Some(sparse) = sparse.transpose()?.flatten() else { return Ok(Vec::new()) };
        let number_of = |vertex: u32| match &source.subset {
            Some(subset) => subset.binary_search(&vertex).ok().map(|number| number as u32),
            None => Some(vertex).filter(|&vertex| (vertex as usize) < source.count),
        };
        let pairs = sparse.indices.iter().zip(&*sparse.values);
        Ok(pairs.filter_map(|(&vertex, &by)| Some((number_of(vertex)?, by))).collect())
    }
}
