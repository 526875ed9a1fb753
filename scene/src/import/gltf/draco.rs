//! `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use rigwork_glb::{self as glb, Accessor, ComponentType, Semantic};

use super::{Importer, glb_error, spend_on};
use crate::error::ensure;
use crate::{Error, Result};

/// The most that one value of an attribute takes: four floats.
const VALUE_BYTES: u64 = 16;
/// A face's corners, in the decoder and in the copy that is taken.
const FACE_BYTES: u64 = 24;
/// Some exporters count the vertices before the encoder has split them at seams. A vertex has about this many corners,
/// so splitting them all multiplies the count by this.
const CORNERS_A_VERTEX: u64 = 6;
/// On top of each limit, so that no small mesh fails by a little.
const SPARE_ELEMENTS: u64 = 1024;
const SPARE_BYTES: u64 = 1 << 16;

/// A decoded stream.
pub(super) struct DracoMesh<'i> {
    mesh: draco_core::Mesh,
    ids: &'i glb::Attributes<u32>,
}

impl<'i> DracoMesh<'i> {
    pub fn decode(
        importer: &Importer<'_, '_>,
        primitive: &glb::Primitive<'_>,
        stream: &'i glb::Draco<'_>,
        vertex_count: u64,
    ) -> Result<Self> {
        // The accessors state the size, so the stream cannot ask for much more than the budget has been charged.
        let corners = primitive.indices.map_or(vertex_count, |indices| importer.document[indices].count.into());
        let faces = if primitive.mode == glb::Mode::Triangles { corners / 3 } else { corners };
        let bytes = vertex_count * VALUE_BYTES * (stream.attributes.iter().len() as u64 + 1);
        importer.context.spend(bytes + faces * FACE_BYTES)?;
        let limits = DecodeLimits::default()
            .with_max_points(CORNERS_A_VERTEX * vertex_count + SPARE_ELEMENTS)
            .with_max_faces(2 * faces + SPARE_ELEMENTS)
            .with_max_decoded_bytes(CORNERS_A_VERTEX * bytes + SPARE_BYTES);
        let source = importer.accessors.buffers.view(stream.buffer_view).map_err(glb_error)?;
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(source).with_limits(limits), &mut mesh)
            .map_err(|error| Error::invalid(format!("the Draco stream cannot be decoded: {error}")))?;
        spend_on::<[u32; 3]>(importer.context, mesh.num_faces())?;
        Ok(Self { mesh, ids: &stream.attributes })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// An attribute's numbers, scaled as its `accessor` says, or `None` if the stream does not hold it.
    pub fn floats(&self, semantic: &Semantic, accessor: &Accessor<'_>) -> Result<Option<Vec<f32>>> {
        let Some(id) = self.ids.get(semantic) else { return Ok(None) };
        let missing = || Error::invalid(format!("the Draco stream has no attribute {id} for {semantic}"));
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(missing)?;
        let stored = usize::from(attribute.num_components());
        let needed = accessor.shape.components();
        ensure!(stored == needed, "the Draco stream has {stored} components for {semantic}, not {needed}");
        let mut numbers = attribute.read_f32s(self.vertex_count(), needed);
        let one = match accessor.component_type {
            ComponentType::I8 => f32::from(i8::MAX),
            ComponentType::U8 => f32::from(u8::MAX),
            ComponentType::I16 => f32::from(i16::MAX),
            ComponentType::U16 => f32::from(u16::MAX),
            _ => return Ok(Some(numbers)),
        };
        if accessor.normalized && attribute.data_type() != draco_core::DataType::Float32 {
            for number in &mut numbers {
                *number = (*number / one).max(-1.0);
            }
        }
        Ok(Some(numbers))
    }
}
