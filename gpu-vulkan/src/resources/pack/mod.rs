//! Packs a mesh into the streams that the vertex shader reads. No Vulkan calls.
//!
//! What most vertices have goes in vertex streams of a fixed size. What has no bound (further joints and UV sets, and
//! morph targets) goes in a storage buffer, so that a mesh may have any number of them.

mod bytes;
mod morphs;
mod quantize;

use bytemuck::Pod;
use rigwork_scene::{Geometry, PrimitiveMode};

use self::bytes::{QUAD, WORD, append, put, reserve};
use crate::layouts::{MeshData, SkinVertex, SurfaceVertex};
use crate::variant::{Primitive, Variant, When};

/// Where a mesh lies in the buffers that it shares with others.
#[derive(Clone, Copy)]
pub(crate) struct PackedMesh {
    /// In the vertex bytes: positions, surface, wide UVs, colours and skin. A stream that the mesh lacks is never read,
    /// but must be bound, so it lies on the surface stream.
    pub(crate) streams: [u64; 5],
    /// In the vertex bytes.
    pub(crate) indices: u64,
    pub(crate) index_count: u32,
    pub(crate) short_indices: bool,
    pub(crate) primitive: Primitive,
    pub(crate) variant: Variant,
    pub(crate) data: MeshData,
}

/// The bytes of several meshes.
#[derive(Default)]
pub(super) struct Packer {
    pub(super) vertices: Vec<u8>,
    /// What the shader reads from a storage buffer.
    pub(super) storage: Vec<u8>,
}

impl Packer {
    /// `texels` is the most texels that one unit of UV may span.
    pub(super) fn add(&mut self, geometry: &Geometry, texels: f32) -> PackedMesh {
        let count = geometry.positions.len();
        let uv = |set: usize, vertex: usize| uv_of(geometry, set, vertex);

        // The streams that every mesh has.
        let positions = append(&mut self.vertices, geometry.positions.iter().copied());
        let surface = (0..count).map(|vertex| SurfaceVertex {
            uv0: uv(0, vertex).map(quantize::half),
            normal: geometry.normals.get(vertex).map_or(0, |&normal| quantize::direction(normal)),
            tangent: geometry.tangents.get(vertex).map_or(0, |&tangent| quantize::tangent(tangent)),
            uv1: uv(1, vertex).map(quantize::half),
        });
        let surface = append(&mut self.vertices, surface);

        // Those that it may need.
        let mut first_uv_sets = geometry.uv_sets.iter().take(2);
        let wide = first_uv_sets.any(|uvs| !uvs.is_empty() && quantize::half_would_damage(geometry, uvs, texels));
        let wide_uvs =
            wide.then(|| append(&mut self.vertices, (0..count).map(|vertex| [uv(0, vertex), uv(1, vertex)])));
        let colors = (!geometry.colors.is_empty())
            .then(|| append(&mut self.vertices, geometry.colors.iter().map(quantize::color)));

        // What goes to storage, in whole or in part.
        let mut data = MeshData { vertex_count: count as u32, ..MeshData::default() };
        let skin = self.add_influences(geometry, &mut data);
        self.add_more_uvs(geometry, &mut data);
        let morphs = morphs::add(&mut self.storage, geometry, &mut data);

        // Tell the shader what it will find.
        let has_normals = !geometry.normals.is_empty();
        let variant = Variant::NORMALS.when(has_normals)
            | Variant::TANGENTS.when(has_normals && !geometry.tangents.is_empty())
            | Variant::COLORS.when(colors.is_some())
            | Variant::WIDE_UVS.when(wide)
            | Variant::MORE_UVS.when(data.more_uv_sets > 0)
            | Variant::MORE_JOINTS.when(data.more_joint_sets > 0)
            | morphs;
        let [wide_uvs, colors, skin] = [wide_uvs, colors, skin].map(|stream| stream.unwrap_or(surface));

        // The indices.
        let short_indices = count <= usize::from(u16::MAX);
        let (primitive, indices, index_count) = match geometry.mode {
            PrimitiveMode::Points => {
                let corners = 0..geometry.corner_count();
                let points = corners.map(|corner| [geometry.indices.as_ref().map_or(corner as u32, |all| all[corner])]);
                self.add_indices(Primitive::Points, points, short_indices)
            }
            PrimitiveMode::Lines | PrimitiveMode::LineLoop | PrimitiveMode::LineStrip => {
                self.add_indices(Primitive::Lines, geometry.lines(), short_indices)
            }
            _ => self.add_indices(Primitive::Triangles, geometry.triangles(), short_indices),
        };
        let streams = [positions, surface, wide_uvs, colors, skin];
        PackedMesh { streams, indices, index_count, short_indices, primitive, variant, data }
    }

    /// Adds a list of triangles over the vertices of `owner`, which must be among these meshes.
    pub(super) fn add_level(&mut self, owner: &PackedMesh, indices: &[u32]) -> PackedMesh {
        let triangles = indices.as_chunks::<3>().0.iter().copied();
        let (primitive, indices, index_count) = self.add_indices(Primitive::Triangles, triangles, owner.short_indices);
        PackedMesh { primitive, indices, index_count, ..*owner }
    }

    /// Strips, fans and loops become lists, which every device draws.
    fn add_indices<const N: usize>(
        &mut self,
        primitive: Primitive,
        primitives: impl ExactSizeIterator<Item = [u32; N]>,
        short: bool,
    ) -> (Primitive, u64, u32)
    where
        [u32; N]: Pod,
        [u16; N]: Pod,
    {
        let count = (primitives.len() * N) as u32;
        let start = if short {
            append(&mut self.vertices, primitives.map(|corners| corners.map(|index| index as u16)))
        } else {
            append(&mut self.vertices, primitives)
        };
        (primitive, start, count)
    }

    /// The four heaviest influences go in a vertex stream, whose offset is returned, and the rest in storage.
    fn add_influences(&mut self, geometry: &Geometry, data: &mut MeshData) -> Option<u64> {
        let count = geometry.positions.len();
        let more_sets = geometry.influences.len().checked_sub(1)?;
        let first = reserve::<SkinVertex>(&mut self.vertices, count);
        let more = reserve::<SkinVertex>(&mut self.storage, count * more_sets);
        data.more_joints = (more / QUAD) as u32;
        data.more_joint_sets = more_sets as u32;
        let mut influences = Vec::new();
        for vertex in 0..count {
            quantize::influences(geometry, vertex, &mut influences);
            for (set, four) in influences.as_chunks::<4>().0.iter().enumerate() {
                let packed =
                    SkinVertex { weights: four.map(|(weight, _)| weight), joints: four.map(|(_, joint)| joint) };
                match set {
                    0 => put(&mut self.vertices, first, vertex, packed),
                    _ => put(&mut self.storage, more, (set - 1) * count + vertex, packed),
                }
            }
        }
        Some(first as u64)
    }

    fn add_more_uvs(&mut self, geometry: &Geometry, data: &mut MeshData) {
        let more = geometry.uv_sets.get(2..).unwrap_or_default();
        data.more_uvs = (reserve::<u8>(&mut self.storage, 0) / WORD) as u32;
        data.more_uv_sets = more.len() as u32;
        for set in 2..geometry.uv_sets.len() {
            let uvs = (0..geometry.positions.len()).map(|vertex| uv_of(geometry, set, vertex));
            self.storage.extend(uvs.flatten().flat_map(f32::to_ne_bytes));
        }
    }
}

/// Zero in a set that the mesh lacks or skips.
fn uv_of(geometry: &Geometry, set: usize, vertex: usize) -> [f32; 2] {
    geometry.uv_sets.get(set).and_then(|uvs| uvs.get(vertex)).copied().unwrap_or_default()
}
