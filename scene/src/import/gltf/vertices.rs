//! One primitive's arrays.

use rigwork_glb::{self as glb, AccessorIndex, Element, Semantic, Shape};

use super::accessors::storage_of;
#[cfg(feature = "draco")]
use super::draco::DracoMesh;
use super::subset::renumber;
use super::{Importer, spend_on};
use crate::error::ensure;
use crate::{Attribute, Geometry, InfluenceSet, PrimitiveMode, Result, WarningKind};

/// Sets that a primitive skips are kept as empty ones, up to this many.
const MOST_SKIPPED_UV_SETS: usize = 8;

/// Where a primitive's vertices come from.
pub(super) struct VertexSource<'i> {
    pub primitive: &'i glb::Primitive<'i>,
    /// How many the accessors or the Draco stream hold.
    pub count: usize,
    /// The ones to take, in rising order; `None` takes all.
    pub subset: Option<Vec<u32>>,
    #[cfg(feature = "draco")]
    draco: Option<DracoMesh<'i>>,
}

impl<'i> Importer<'i, '_> {
    /// Geometry with its mode and indices, and the source of the vertices that they refer to.
    ///
    /// Some exporters give many primitives one `shared` set of vertices. Each then takes only those that it uses.
    pub(super) fn read_indices(
        &self,
        primitive: &'i glb::Primitive<'i>,
        positions: AccessorIndex,
        shared: bool,
    ) -> Result<(Geometry, VertexSource<'i>)> {
        let count = self.document[positions].count as usize;
        let mut geometry = Geometry::new(mode(primitive.mode), Vec::new());
        #[cfg(feature = "draco")]
        if let Some(stream) = &primitive.draco {
            let mesh = DracoMesh::decode(self, primitive, stream, count as u64)?;
            geometry.mode = PrimitiveMode::Triangles;
            geometry.indices = Some(mesh.indices());
            return Ok((
                geometry,
                VertexSource { primitive, count: mesh.vertex_count(), subset: None, draco: Some(mesh) },
            ));
        }
        #[cfg(not(feature = "draco"))]
        if primitive.draco.is_some() && self.document[positions].buffer_view.is_none() {
            return Err(super::feature_needed("KHR_draco_mesh_compression", "draco"));
        }
        let indices = primitive.indices.map(|indices| self.accessors.read::<u32>(indices, self.context)).transpose()?;
        geometry.indices = indices.map(|indices| indices.into_owned());
        let subset = geometry.indices.as_mut().filter(|_| shared).and_then(|indices| renumber(indices, count));
        let source = VertexSource {
            primitive,
            count,
            subset,
            #[cfg(feature = "draco")]
            draco: None,
        };
        Ok((geometry, source))
    }

    pub(super) fn read_attributes(
        &mut self,
        source: &VertexSource<'_>,
        geometry: &mut Geometry,
        place: std::fmt::Arguments<'_>,
    ) -> Result<()> {
        let attributes = &source.primitive.attributes;
        let mut joint_sets = Vec::new();
        for (semantic, accessor) in attributes.iter() {
            match (semantic, self.document[accessor].shape) {
                (Semantic::Position, _) => geometry.positions = self.floats(source, semantic, accessor)?,
                (Semantic::Normal, Shape::Vec3) => geometry.normals = self.floats(source, semantic, accessor)?,
                (Semantic::Tangent, Shape::Vec4) => geometry.tangents = self.floats(source, semantic, accessor)?,
                (Semantic::Color(0), Shape::Vec3 | Shape::Vec4) => {
                    geometry.colors = self.resized(source, semantic, accessor, 1.0)?;
                }
                (&Semantic::TexCoord(set), Shape::Vec2 | Shape::Vec3)
                    if (set as usize) < attributes.iter().len() + MOST_SKIPPED_UV_SETS =>
                {
                    geometry.uv_sets.resize(geometry.uv_sets.len().max(set as usize + 1), Vec::new());
                    geometry.uv_sets[set as usize] = self.resized(source, semantic, accessor, 0.0)?;
                }
                (&Semantic::Joints(set), _) if attributes.get(&Semantic::Weights(set)).is_some() => {
                    joint_sets.push((set, accessor));
                }
                (&Semantic::Weights(set), _) if attributes.get(&Semantic::Joints(set)).is_some() => {}
                _ if self.is_carried(semantic, accessor) => {
                    let values = match self.document[accessor].shape {
                        Shape::Scalar => self.floats::<1>(source, semantic, accessor)?.into_flattened(),
                        Shape::Vec2 => self.floats::<2>(source, semantic, accessor)?.into_flattened(),
                        Shape::Vec3 => self.floats::<3>(source, semantic, accessor)?.into_flattened(),
                        _ => self.floats::<4>(source, semantic, accessor)?.into_flattened(),
                    };
                    let width = self.document[accessor].shape.components();
                    let storage = storage_of(&self.document[accessor]);
                    geometry.attributes.push(Attribute { name: semantic.to_string(), width, values, storage });
                }
                _ => {
                    self.warn(WarningKind::Skipped, place, format!("attribute {:?} is not kept", semantic.to_string()))
                }
            }
        }
        joint_sets.sort_unstable();
        for (set, joints) in joint_sets {
            let semantic = Semantic::Weights(set);
            let Some(weights) = attributes.get(&semantic) else { continue };
            let weights = self.resized(source, &semantic, weights, 0.0)?;
            geometry.influences.push(InfluenceSet { joints: self.joints(source, set, joints)?, weights });
        }
        Ok(())
    }

    /// Whether it becomes an [`Attribute`].
    pub(super) fn is_carried(&self, semantic: &Semantic, accessor: AccessorIndex) -> bool {
        let shape = self.document[accessor].shape;
        matches!(shape, Shape::Scalar | Shape::Vec2 | Shape::Vec3 | Shape::Vec4)
            && Attribute::is_allowed(&semantic.to_string(), shape.components())
    }

    /// The source's vertices of an accessor that is not in a Draco stream.
    pub(super) fn elements<T: Element>(&self, source: &VertexSource<'_>, accessor: AccessorIndex) -> Result<Vec<T>> {
        let given = self.document[accessor].count as usize;
        let needed = source.count;
        ensure!(given >= needed, "accessor {accessor} has {given} elements for {needed} vertices");
        if let Some(subset) = &source.subset {
            return self.accessors.gather(accessor, subset, self.context);
        }
        let mut elements = self.accessors.read(accessor, self.context)?.into_owned();
        elements.truncate(needed);
        Ok(elements)
    }

    #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
    fn floats<const N: usize>(
        &self,
        source: &VertexSource<'_>,
        semantic: &Semantic,
        accessor: AccessorIndex,
    ) -> Result<Vec<[f32; N]>> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &source.draco {
            spend_on::<[f32; N]>(self.context, source.count)?;
            if let Some(numbers) = draco.floats(semantic, &self.document[accessor])? {
                return Ok(numbers.as_chunks().0.to_vec());
            }
        }
        self.elements(source, accessor)
    }

    /// Reads a vector of any length as one of `N`, dropping components or adding `filler`.
    fn resized<const N: usize>(
        &self,
        source: &VertexSource<'_>,
        semantic: &Semantic,
        accessor: AccessorIndex,
        filler: f32,
    ) -> Result<Vec<[f32; N]>> {
        let numbers = match self.document[accessor].shape.components() {
            given if given == N => return self.floats(source, semantic, accessor),
            1 => self.floats::<1>(source, semantic, accessor)?.into_flattened(),
            2 => self.floats::<2>(source, semantic, accessor)?.into_flattened(),
            _ => self.floats::<3>(source, semantic, accessor)?.into_flattened(),
        };
        let vectors = numbers.chunks_exact(self.document[accessor].shape.components());
        spend_on::<[f32; N]>(self.context, vectors.len())?;
        Ok(vectors.map(|given| std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(filler))).collect())
    }

    fn joints(&self, source: &VertexSource<'_>, set: u32, accessor: AccessorIndex) -> Result<Vec<[u16; 4]>> {
        if self.document[accessor].shape == Shape::Vec4 && source.primitive.draco.is_none() {
            return self.elements(source, accessor);
        }
        let numbers = self.resized::<4>(source, &Semantic::Joints(set), accessor, 0.0)?;
        // Some Draco encoders quantise joints like any other floats, which leaves them near whole numbers.
        let in_range =
            numbers.as_flattened().iter().all(|&number| (f32::from(number.round() as u16) - number).abs() <= 0.5);
        ensure!(in_range, "JOINTS_{set} holds a number that is not a joint's index");
        Ok(numbers.into_iter().map(|joints| joints.map(|joint| joint.round() as u16)).collect())
    }
}

fn mode(mode: glb::Mode) -> PrimitiveMode {
    match mode {
        glb::Mode::Points => PrimitiveMode::Points,
        glb::Mode::Lines => PrimitiveMode::Lines,
        glb::Mode::LineLoop => PrimitiveMode::LineLoop,
        glb::Mode::LineStrip => PrimitiveMode::LineStrip,
        glb::Mode::TriangleStrip => PrimitiveMode::TriangleStrip,
        glb::Mode::TriangleFan => PrimitiveMode::TriangleFan,
        _ => PrimitiveMode::Triangles,
    }
}
