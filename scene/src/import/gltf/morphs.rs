//! Morph targets.

use rigwork_glb::{self as glb, AccessorIndex, Semantic, Shape};

use super::vertices::VertexSource;
use super::{Importer, json_tree, spend_on};
use crate::{Attribute, MorphTarget, Result, WarningKind};

/// One of a target's attributes, and the accessor of its offsets.
type Offsets<'a> = (&'a Semantic, AccessorIndex);

/// The names in the extras of a mesh or, as some exporters have it, of a primitive.
pub(super) fn target_names(extra: &glb::Extra<'_>) -> Vec<String> {
    let tree = extra.extras().map(json_tree).unwrap_or_default();
    let names = tree.get("targetNames").and_then(|names| names.as_array()).unwrap_or_default();
    names.iter().map(|name| name.as_str().unwrap_or_default().to_owned()).collect()
}

impl Importer<'_, '_> {
    pub(super) fn read_morph_targets(
        &mut self,
        source: &VertexSource<'_>,
        uv_set_count: usize,
        mesh_names: &[String],
        place: std::fmt::Arguments<'_>,
    ) -> Result<Vec<MorphTarget>> {
        let primitive = source.primitive;
        spend_on::<MorphTarget>(self.context, primitive.targets.len())?;
        let uses_own_names = mesh_names.is_empty() && !primitive.targets.is_empty();
        let names = if uses_own_names { &target_names(&primitive.extra) } else { mesh_names };
        let mut targets = Vec::with_capacity(primitive.targets.len());
        for (index, attributes) in primitive.targets.iter().enumerate() {
            // Choose the offsets that have something to move.
            let mut kept = Vec::new();
            for (semantic, accessor) in attributes.iter() {
                match (semantic, self.document[accessor].shape) {
                    // Offsets to an attribute that the primitive lacks have nothing to move.
                    _ if primitive.attributes.get(semantic).is_none() => {}
                    // Nor have offsets that are all zero, which files give so that every target has the same
                    // attributes.
                    _ if self.document[accessor].buffer_view.is_none() && self.document[accessor].sparse.is_none() => {}
                    (Semantic::Position | Semantic::Normal | Semantic::Tangent, Shape::Vec3)
                    | (Semantic::Color(0), Shape::Vec3 | Shape::Vec4) => kept.push((semantic, accessor)),
                    (&Semantic::TexCoord(set), Shape::Vec2) if (set as usize) < uv_set_count => {
                        spend_on::<Vec<u8>>(self.context, set as usize + 1)?;
                        kept.push((semantic, accessor));
                    }
                    _ if self.is_carried(semantic, accessor) => kept.push((semantic, accessor)),
                    _ => {
                        let message = format!("morphing of {:?} is not kept", semantic.to_string());
                        self.warn(WarningKind::Skipped, place, message);
                    }
                }
            }

            // Read them, sparse if they all start from zeros.
            let is_sparse = kept.iter().all(|&(_, accessor)| self.document[accessor].buffer_view.is_none());
            let target = if is_sparse { self.sparse_target(source, &kept) } else { self.dense_target(source, &kept) };
            let name = names.get(index).map_or("", String::as_str);
            spend_on::<u16>(self.context, name.len())?;
            targets.push(MorphTarget { name: name.to_owned(), ..target? });
        }
        Ok(targets)
    }

    fn dense_target(&self, source: &VertexSource<'_>, kept: &[Offsets<'_>]) -> Result<MorphTarget> {
        let mut target = MorphTarget::default();
        for &(semantic, accessor) in kept {
            let numbers = match self.document[accessor].shape {
                Shape::Scalar => self.elements::<f32>(source, accessor)?,
                Shape::Vec2 => self.elements::<[f32; 2]>(source, accessor)?.into_flattened(),
                Shape::Vec3 => self.elements::<[f32; 3]>(source, accessor)?.into_flattened(),
                _ => self.elements::<[f32; 4]>(source, accessor)?.into_flattened(),
            };
            store(&mut target, semantic, numbers, self.document[accessor].shape);
        }
        Ok(target)
    }

    /// A target whose accessors start from zeros, read without ever holding those zeros.
    fn sparse_target(&self, source: &VertexSource<'_>, kept: &[Offsets<'_>]) -> Result<MorphTarget> {
        let read = |&(_, accessor): &Offsets<'_>| match self.document[accessor].shape {
            Shape::Scalar => self.sparse_offsets::<1>(source, accessor),
            Shape::Vec2 => self.sparse_offsets::<2>(source, accessor),
            Shape::Vec3 => self.sparse_offsets::<3>(source, accessor),
            _ => self.sparse_offsets::<4>(source, accessor),
        };
        let lists: Vec<_> = kept.iter().map(read).collect::<Result<_>>()?;
        let mut vertices: Vec<u32> = lists.iter().flat_map(|(moved, _)| moved).copied().collect();
        vertices.sort();
        vertices.dedup();

        // Each attribute gets an entry for every vertex that any of them moves.
        let mut target = MorphTarget::default();
        for (&(semantic, accessor), (moved, numbers)) in kept.iter().zip(lists).filter(|(_, list)| !list.0.is_empty()) {
            let shape = self.document[accessor].shape;
            let width = shape.components();
            spend_on::<f32>(self.context, vertices.len() * width)?;
            let mut spread = vec![0.0; vertices.len() * width];
            for (vertex, offset) in moved.into_iter().zip(numbers.chunks_exact(width)) {
                spread[vertices.partition_point(|&other| other < vertex) * width..][..width].copy_from_slice(offset);
            }
            store(&mut target, semantic, spread, shape);
        }
        Ok(MorphTarget { vertices: Some(vertices), ..target })
    }

    /// The moved vertices of the source, and `N` numbers for each.
    fn sparse_offsets<const N: usize>(
        &self,
        source: &VertexSource<'_>,
        accessor: AccessorIndex,
    ) -> Result<(Vec<u32>, Vec<f32>)> {
        let Some(sparse) = self.accessors.read_sparse::<[f32; N]>(accessor, self.context)? else {
            return Ok(Default::default());
        };
        let number_of = |vertex: u32| match &source.subset {
            Some(subset) => subset.binary_search(&vertex).ok().map(|number| number as u32),
            None => Some(vertex).filter(|&vertex| (vertex as usize) < source.count),
        };
        let pairs = sparse.indices.iter().zip(&*sparse.values);
        let (moved, offsets): (_, Vec<_>) = pairs.filter_map(|(&vertex, &by)| Some((number_of(vertex)?, by))).unzip();
        Ok((moved, offsets.into_flattened()))
    }
}

/// `numbers` are vectors of a `shape` that suits the attribute.
fn store(target: &mut MorphTarget, semantic: &Semantic, numbers: Vec<f32>, shape: Shape) {
    fn vectors<const N: usize>(numbers: Vec<f32>) -> Vec<[f32; N]>
    where
        [f32; N]: bytemuck::Pod,
    {
        bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| numbers.as_chunks().0.to_vec())
    }
    match *semantic {
        Semantic::Position => target.positions = vectors(numbers),
        Semantic::Normal => target.normals = vectors(numbers),
        Semantic::Tangent => target.tangents = vectors(numbers),
        Semantic::TexCoord(set) => {
            target.uv_sets.resize(target.uv_sets.len().max(set as usize + 1), Vec::new());
            target.uv_sets[set as usize] = vectors(numbers);
        }
        Semantic::Color(0) if shape == Shape::Vec4 => target.colors = vectors(numbers),
        Semantic::Color(0) => {
            target.colors = numbers.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 0.0]).collect();
        }
        _ => target.attributes.push(Attribute::new(semantic.to_string(), shape.components(), numbers)),
    }
}
