//! Packs a mesh into the streams that the vertex shader reads. No Vulkan calls.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use half::f16;
use rigwork_scene::{Geometry, MorphTarget, PrimitiveMode};

use crate::layouts::MeshData;
use crate::shaders::shared;
use crate::variant::{Variant, When};

/// The 16-byte stream that every mesh has beside its positions.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SurfaceVertex {
    pub(crate) uv0: [u16; 2],
    pub(crate) normal: u32,
    pub(crate) tangent: u32,
    pub(crate) uv1: [u16; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SkinVertex {
    pub(crate) joints: [u16; 4],
    pub(crate) weights: [u16; 4],
}

/// What one target does to the shape at one vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MorphDelta {
    position: [f32; 3],
    target: u32,
    normal: [u16; 4],
    tangent: [u16; 4],
}

/// What one target adds to one UV or to the colour of one vertex. It takes the room of a [`MorphDelta`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SurfaceDelta {
    offset: [f32; 4],
    target: u32,
    /// The UV set, or `RIGWORK_MORPH_OF_COLOR`.
    subject: u32,
    unused: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Points,
    Lines,
    Triangles,
}

/// Where a mesh lies in its block.
#[derive(Clone, Copy)]
pub(crate) struct PackedMesh {
    /// In the vertex bytes: positions, surface, wide UVs, colours and skin. A stream that the mesh lacks is never read,
    /// but must be bound, so it lies on the surface stream.
    pub(crate) streams: [u64; 5],
    /// In the vertex bytes.
    pub(crate) indices: u64,
    pub(crate) index_count: u32,
    pub(crate) short_indices: bool,
    pub(crate) shape: Shape,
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

/// Appends `count` zeroed items at a multiple of 16 bytes, and returns that offset.
fn reserve<T>(bytes: &mut Vec<u8>, count: usize) -> usize {
    let start = bytes.len().next_multiple_of(16);
    bytes.resize(start + count * size_of::<T>(), 0);
    start
}

fn put<T: Pod>(bytes: &mut [u8], start: usize, index: usize, item: T) {
    bytes[start + index * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&item));
}

fn append<T: Pod>(bytes: &mut Vec<u8>, items: impl ExactSizeIterator<Item = T>) -> u64 {
    let start = reserve::<T>(bytes, items.len());
    for (index, item) in items.enumerate() {
        put(bytes, start, index, item);
    }
    start as u64
}

impl Packer {
    /// `texels` is the most texels that one unit of UV may span.
    pub(super) fn add(&mut self, geometry: &Geometry, texels: f32) -> PackedMesh {
        let count = geometry.positions.len();
        let uv = |set: usize, vertex: usize| uv_of(geometry, set, vertex);
        let wide =
            geometry.uv_sets.iter().take(2).any(|uvs| !uvs.is_empty() && half_would_damage(geometry, uvs, texels));
        let positions = append(&mut self.vertices, geometry.positions.iter().copied());
        let surface = (0..count).map(|vertex| SurfaceVertex {
            uv0: uv(0, vertex).map(half),
            normal: geometry.normals.get(vertex).map_or(0, |&normal| direction(normal)),
            tangent: geometry
                .tangents
                .get(vertex)
                .map_or(0, |&[x, y, z, w]| direction([x, y, z]) | if w >= 0.0 { 3 << 30 } else { 0 }),
            uv1: uv(1, vertex).map(half),
        });
        let surface = append(&mut self.vertices, surface);
        let wide_uvs =
            wide.then(|| append(&mut self.vertices, (0..count).map(|vertex| [uv(0, vertex), uv(1, vertex)])));
        let colors =
            (!geometry.colors.is_empty()).then(|| append(&mut self.vertices, geometry.colors.iter().map(color)));

        let mut data = MeshData { vertex_count: count as u32, ..MeshData::default() };
        let skin = self.add_influences(geometry, &mut data);
        self.add_more_uvs(geometry, &mut data);
        let morphs = self.add_morphs(geometry, &mut data);
        let has_normals = !geometry.normals.is_empty();
        let variant = Variant::NORMALS.when(has_normals)
            | Variant::TANGENTS.when(has_normals && !geometry.tangents.is_empty())
            | Variant::COLORS.when(colors.is_some())
            | Variant::WIDE_UVS.when(wide)
            | Variant::MORE_UVS.when(data.more_uv_sets > 0)
            | Variant::MORE_JOINTS.when(data.more_joint_sets > 0)
            | morphs;
        let [wide_uvs, colors, skin] = [wide_uvs, colors, skin].map(|stream| stream.unwrap_or(surface));
        let short_indices = count <= usize::from(u16::MAX);
        let (shape, indices, index_count) = match geometry.mode {
            PrimitiveMode::Points => {
                let corners = 0..geometry.corner_count();
                let points = corners.map(|corner| [geometry.indices.as_ref().map_or(corner as u32, |all| all[corner])]);
                self.add_indices(Shape::Points, points, short_indices)
            }
            PrimitiveMode::Lines | PrimitiveMode::LineLoop | PrimitiveMode::LineStrip => {
                self.add_indices(Shape::Lines, geometry.lines(), short_indices)
            }
            _ => self.add_indices(Shape::Triangles, geometry.triangles(), short_indices),
        };
        let streams = [positions, surface, wide_uvs, colors, skin];
        PackedMesh { streams, indices, index_count, short_indices, shape, variant, data }
    }

    /// Adds a list of triangles over the vertices of `owner`, which must be among these meshes.
    pub(super) fn add_level(&mut self, owner: &PackedMesh, indices: &[u32]) -> PackedMesh {
        let triangles = indices.as_chunks::<3>().0.iter().copied();
        let (shape, indices, index_count) = self.add_indices(Shape::Triangles, triangles, owner.short_indices);
        PackedMesh { shape, indices, index_count, ..*owner }
    }

    /// Strips, fans and loops become lists, which every device draws.
    fn add_indices<const N: usize>(
        &mut self,
        shape: Shape,
        shapes: impl ExactSizeIterator<Item = [u32; N]>,
        short: bool,
    ) -> (Shape, u64, u32)
    where
        [u32; N]: Pod,
        [u16; N]: Pod,
    {
        let count = (shapes.len() * N) as u32;
        let start = if short {
            append(&mut self.vertices, shapes.map(|corners| corners.map(|index| index as u16)))
        } else {
            append(&mut self.vertices, shapes)
        };
        (shape, start, count)
    }

    /// The four heaviest influences go in a vertex stream, whose offset is returned, and the rest in storage.
    fn add_influences(&mut self, geometry: &Geometry, data: &mut MeshData) -> Option<u64> {
        let count = geometry.positions.len();
        let more_sets = geometry.influences.len().checked_sub(1)?;
        let first = reserve::<SkinVertex>(&mut self.vertices, count);
        let more = reserve::<SkinVertex>(&mut self.storage, count * more_sets);
        data.more_joints = (more / 16) as u32;
        data.more_joint_sets = more_sets as u32;
        let mut influences = Vec::new();
        for vertex in 0..count {
            quantize_influences(geometry, vertex, &mut influences);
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
        data.more_uvs = (reserve::<u8>(&mut self.storage, 0) / 4) as u32;
        data.more_uv_sets = more.len() as u32;
        for set in 2..geometry.uv_sets.len() {
            let uvs = (0..geometry.positions.len()).map(|vertex| uv_of(geometry, set, vertex));
            self.storage.extend(uvs.flatten().flat_map(f32::to_ne_bytes));
        }
    }

    /// Lists, vertex by vertex, the targets that move it. Those of UVs and colours, if there are any, are a second
    /// round of lists. Returns the bits that say which it has.
    fn add_morphs(&mut self, geometry: &Geometry, data: &mut MeshData) -> Variant {
        let count = geometry.positions.len();
        let targets = || (0..).zip(&geometry.morph_targets);
        let of_surface = || targets().flat_map(|(index, target)| surface_deltas(index, target));
        let all = || {
            let second_round = of_surface().map(|(vertex, delta)| (count + vertex, bytemuck::cast(delta)));
            targets().flat_map(|(index, target)| deltas(index, target)).chain(second_round)
        };
        if all().next().is_none() {
            return Variant::empty();
        }
        let changes_surface = of_surface().next().is_some();
        let mut starts = vec![0u32; if changes_surface { 2 * count } else { count } + 1];
        for (list, _) in all() {
            starts[list] += 1;
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += std::mem::replace(start, total);
        }
        data.morph_starts = (append(&mut self.storage, starts.iter().copied()) / 4) as u32;
        let first = reserve::<MorphDelta>(&mut self.storage, total as usize);
        data.morph_deltas = (first / 16) as u32;
        for (list, delta) in all() {
            put(&mut self.storage, first, starts[list] as usize, delta);
            starts[list] += 1;
        }
        Variant::MORPHED | Variant::SURFACE_MORPHS.when(changes_surface)
    }
}

/// The vertices that a target moves, and how.
fn deltas(index: u32, target: &MorphTarget) -> impl Iterator<Item = (usize, MorphDelta)> {
    let arrays = [&target.positions, &target.normals, &target.tangents];
    (0..arrays.map(Vec::len).into_iter().max().unwrap_or(0)).filter_map(move |entry| {
        let offsets @ [position, normal, tangent] =
            arrays.map(|offsets| offsets.get(entry).copied().unwrap_or_default());
        let halves = |[x, y, z]: [f32; 3]| [x, y, z, 0.0].map(half);
        let delta = || MorphDelta { position, target: index, normal: halves(normal), tangent: halves(tangent) };
        (offsets != [[0.0; 3]; 3]).then(|| (target.vertex(entry), delta()))
    })
}

/// The vertices whose UVs or colour a target changes, and how.
fn surface_deltas(index: u32, target: &MorphTarget) -> impl Iterator<Item = (usize, SurfaceDelta)> {
    let uvs = (0..).zip(&target.uv_sets).flat_map(|(set, offsets)| {
        offsets.iter().enumerate().map(move |(entry, &[u, v])| (entry, set, [u, v, 0.0, 0.0]))
    });
    let colors =
        target.colors.iter().enumerate().map(|(entry, &offset)| (entry, const { shared("MORPH_OF_COLOR") }, offset));
    uvs.chain(colors).filter(|&(.., offset)| offset != [0.0; 4]).map(move |(entry, subject, offset)| {
        (target.vertex(entry), SurfaceDelta { offset, target: index, subject, unused: [0; 2] })
    })
}

/// Fills `out` with a vertex's weights and joints, heaviest first. The weights sum to exactly `u16::MAX`.
fn quantize_influences(geometry: &Geometry, vertex: usize, out: &mut Vec<(u16, u16)>) {
    out.clear();
    for set in &geometry.influences {
        let weights = set.weights[vertex].map(|weight| (weight * f32::from(u16::MAX) + 0.5) as u16);
        out.extend(weights.into_iter().zip(set.joints[vertex]));
    }
    out.sort_unstable_by(|a, b| b.cmp(a));
    let others: u32 = out[1..].iter().map(|&(weight, _)| u32::from(weight)).sum();
    out[0].0 = u32::from(u16::MAX).saturating_sub(others) as u16;
}

fn half(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

/// Ten bits a component, from 0 to 1022.
fn direction(vector: [f32; 3]) -> u32 {
    let [x, y, z] = (Vec3::from(vector).normalize_or_zero() * 511.0 + 511.5).to_array().map(|value| value as u32);
    x | y << 10 | z << 20
}

/// The shader squares red, green and blue again.
fn color(&[red, green, blue, alpha]: &[f32; 4]) -> [u8; 4] {
    [red.sqrt(), green.sqrt(), blue.sqrt(), alpha].map(|value| (value * 255.0 + 0.5) as u8)
}

/// Zero in a set that the mesh lacks or skips.
fn uv_of(geometry: &Geometry, set: usize, vertex: usize) -> [f32; 2] {
    geometry.uv_sets.get(set).and_then(|uvs| uvs.get(vertex)).copied().unwrap_or_default()
}

/// Whether half floats would shift the texture by more than half a texel, or warp it across a small triangle.
fn half_would_damage(geometry: &Geometry, uvs: &[[f32; 2]], texels: f32) -> bool {
    let error =
        |uv: [f32; 2]| (Vec2::from(uv.map(|value| f16::from_f32(value).to_f32())) - Vec2::from(uv)).abs().max_element();
    let worst = uvs.iter().copied().map(error).fold(0.0, f32::max);
    worst * texels > 0.5
        || geometry.triangles().any(|corners| {
            let [a, b, c] = corners.map(|vertex| Vec2::from(uvs[vertex as usize]));
            let extent = (a.max(b).max(c) - a.min(b).min(c)).max_element();
            // Under a texel, there is no detail to warp.
            extent * texels > 1.0 && worst > extent / 8.0
        })
}
